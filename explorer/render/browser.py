"""The scripts and styles in static/, as the text that a widget or a page embeds.

They are here, beside the other painter, because exported pages and widgets both need them.
"""

import json
import re
from importlib.resources import files

from explorer.render.palette import PAINTS

_STATIC = files(__package__) / "static"
_STYLE_PAINTS = ("error", "warning", "note", "soft", "lit")


def static_text(name: str) -> str:
    return (_STATIC / name).read_text("utf-8")


def page_script(entry: str) -> str:
    """One module that runs the module `entry`."""
    return _loader_calling("await load", entry)  # not prose


def widget_script(entry: str) -> str:
    """One module for anywidget, which draws with the `render` of the module `entry`."""
    return _loader_calling("export default lazyWidget", entry)  # not prose


def _loader_calling(function: str, entry: str) -> str:
    arguments = inside_script_tag(f"{to_json(_with_imports(entry))}, {to_json(entry)}")
    return f"{static_text('loader.js')}{function}({arguments});"


def _with_imports(entry: str) -> dict[str, str]:
    """The text of a module and of all that it needs, by name."""
    sources: dict[str, str] = {}
    needed = [entry]
    while needed:
        if (name := needed.pop()) not in sources:
            sources[name] = static_text(name)
            needed += re.findall(r'(?m)^import .*"\./(.*)";$', sources[name])
    return sources


def style() -> str:
    colours = "".join(
        f"--bx-{name}:light-dark({PAINTS[name].light},{PAINTS[name].dark});"
        for name in _STYLE_PAINTS
    )
    sheets = map(static_text, ("player.css", "frame.css", "source.css"))
    return "".join((f".bx-panel,.bx-player{{{colours}}}\n", *sheets))


def to_json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), check_circular=False)


def inside_script_tag(json_text: str) -> str:
    """The same JSON, in which a name such as </script> cannot end the element."""
    return json_text.replace("<", "\\u003c")
