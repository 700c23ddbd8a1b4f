"""The scripts and styles in static/, as the text that a widget or a page embeds.

They are here, beside the other painter, because exported pages and widgets both need them.
"""

import json
from importlib.resources import files

_STATIC = files(__package__) / "static"
_LOADER = "loader.js"


def static_text(name: str) -> str:
    return (_STATIC / name).read_text("utf-8")


def page_script(entry: str) -> str:
    """One module that runs the module `entry`."""
    return _loader_calling("await load", entry)  # not prose


def widget_script(entry: str) -> str:
    """One module for anywidget, which draws with the `render` of the module `entry`."""
    return _loader_calling("export default lazyWidget", entry)  # not prose


def _loader_calling(function: str, entry: str) -> str:
    names = sorted(file.name for file in _STATIC.iterdir() if file.name.endswith(".js"))
    sources = {name: static_text(name) for name in names if name != _LOADER}
    arguments = inside_script_tag(f"{to_json(sources)}, {to_json(entry)}")
    return f"{static_text(_LOADER)}{function}({arguments});"


def style() -> str:
    return "".join(map(static_text, ("player.css", "frame.css", "source.css")))


def to_json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), check_circular=False)


def inside_script_tag(json_text: str) -> str:
    """The same JSON, in which a name such as </script> cannot end the element."""
    return json_text.replace("<", "\\u003c")
