"""Bring each catalogue's ids up to date with the source: python -m tools.update_catalog

New ids get an empty translation. One whose English has gone is kept at the end, as obsolete, to be
reused or deleted. The file has no line numbers and no dates, so it changes only with a message.
"""

import ast
import re
import sys
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from string import Formatter

from babel.messages import Catalog, Message, pofile

from explorer.ascendc.examples import COMMENT
from explorer.language import LANGUAGES, catalog_path
from tools.check_messages import MARKERS

PACKAGE = Path(__file__).parents[1] / "explorer"
TRANSLATED = [code for code in LANGUAGES if code != "en"]
_KEPT_HEADERS = ("Language", "Plural-Forms", "MIME-Version", "Content-Type")
_PERCENT_HOLE = re.compile(r"%(?:\(\w+\))?[sr]")  # as in argparse's own messages


class _UndatedCatalog(Catalog):
    @property
    def mime_headers(self) -> list[tuple[str, str]]:
        return [header for header in super().mime_headers if header[0] in _KEPT_HEADERS]


def extracted(package: Path = PACKAGE) -> Catalog:
    """Every id in the source, by file and then in order of appearance; the C++ examples' last."""
    template = Catalog()
    for path in sorted(package.rglob("*.py")):
        places = [(path.relative_to(package).as_posix(), None)]
        for marker, literals in _marked(path):
            context = literals.pop(0) if marker == "tr_in" else None
            message_id = tuple(literals) if marker == "tr_plural" else literals[0]
            template.add(message_id, locations=places, context=context)
    for path in sorted(package.glob("ascendc/examples/*.cpp")):
        for comment in COMMENT.findall(path.read_text("utf-8")):
            template.add(comment, locations=[(path.relative_to(package).as_posix(), None)])
    return template


def _marked(path: Path) -> Iterator[tuple[str, list[str]]]:
    calls = [node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.Call)]
    for call in sorted(calls, key=lambda call: (call.lineno, call.col_offset)):
        if (marker := getattr(call.func, "id", "")) in MARKERS:
            yield marker, list(map(ast.literal_eval, call.args[: MARKERS[marker]]))


def read_catalog(path: Path) -> Catalog:
    with path.open("rb") as file:
        return pofile.read_po(file, abort_invalid=True)


def merged(old: Catalog, template: Catalog) -> bytes:
    """The text of a catalogue that has the template's ids and the old one's translations."""
    new = _UndatedCatalog(old.locale, header_comment=old.header_comment, fuzzy=False)
    for message in filter(_has_id, [*old.obsolete.values(), *old]):
        new[message.id] = message
    new.update(template, no_fuzzy_matching=True)
    new.obsolete = {key: each for key, each in new.obsolete.items() if any(_forms(each.string))}
    for message in [*new, *new.obsolete.values()]:
        message.flags &= {"fuzzy"}  # Babel's guesses at a format differ between its versions.
    file = BytesIO()
    pofile.write_po(file, new, width=0, include_lineno=False)
    return file.getvalue().rstrip() + b"\n"


def problems(catalog: Catalog, template: Catalog) -> Iterator[str]:
    """What a reader would meet in English, or what would fail or mislead when it is filled in."""
    for wanted in filter(_has_id, template):
        found = catalog.get(wanted.id, wanted.context)
        if found is None or not all(_forms(found.string)):
            yield f"missing: {wanted.id!r}"
        elif found.fuzzy:
            yield f"fuzzy: {wanted.id!r}"
        elif any(_holes(form) != _holes(_forms(wanted.id)[-1]) for form in _forms(found.string)):
            yield f"placeholders differ: {wanted.id!r} is {found.string!r}"
    unused = [each for each in filter(_has_id, catalog) if not template.get(each.id, each.context)]
    for message in [*unused, *catalog.obsolete.values()]:
        yield f"obsolete: {message.id!r}"


def _has_id(message: Message) -> bool:
    """The header is an entry too, with an empty id."""
    return bool(message.id)


def _forms(text: str | tuple[str, ...] | list[str] | None) -> list[str]:
    """The singular and plural, or the only form."""
    return list(text) if isinstance(text, tuple | list) else [text or ""]


def _holes(text: str) -> set[object] | None:
    """Each placeholder with its format spec and conversion; None if a brace is unpaired."""
    try:
        braced = {tuple(hole) for _, *hole in Formatter().parse(text) if hole[0] is not None}
    except ValueError:
        return None
    return {*braced, *_PERCENT_HOLE.findall(text)}


def main() -> int:
    template, found = extracted(), []
    for path in map(catalog_path, TRANSLATED):
        path.write_bytes(merged(read_catalog(path), template))
        found += problems(read_catalog(path), template)
    print(*found, f"{len(template):,} messages, {len(found):,} to mend", sep="\n")
    return bool(found)


if __name__ == "__main__":
    sys.exit(main())
