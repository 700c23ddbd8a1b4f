"""One value on the command line: a number, an array in a file, an output, or some fields."""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from math import prod
from pathlib import Path
from typing import Any

import numpy as np

from explorer import Output
from explorer.engine.dtypes import Array, element_type
from explorer.engine.limits import check_gm_size
from explorer.errors import ExplorerError
from explorer.files import text_of
from explorer.messages import tr
from explorer.paths import as_path, unreadable
from explorer.text import counted

MAX_FIELDS_BYTES = 2**20

Fields = dict[str, Any]

_NULLS = ("null", "nullptr", "none")
_TRUTHS = {"true": True, "false": False}
_INTEGER = re.compile(r"([+-]?(?:(0x[\da-f]+|0b[01]+)|\d+))u?l{0,2}")
_FLOAT = re.compile(r"([+-]?(?:(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|inf|nan))f?")
_SHAPE = r"[\[(]?\s*\d+(?:\s*[x×*,]\s*\d+)*,?\s*[\])]?"
# The path has two characters at least, so that a drive's letter is not taken for one.
_TYPED = re.compile(rf"(?P<path>.{{2,}}?):(?P<type>[a-z]\w*)(?::(?P<shape>{_SHAPE}))?", re.I)
_ASSIGNMENT = re.compile(r"\s*(?P<name>[A-Za-z_][\w.]*)\s*[=:]\s*(?P<value>.*?)[\s,;]*")


def number(text: str) -> int | float | bool:
    """As C++ or Python writes it: 64, 0x40, 64u, 1e-5f, true."""
    plain = unicodedata.normalize("NFKC", text).strip().lower()
    if match := _INTEGER.fullmatch(plain):
        return int(match[1], 0 if match[2] else 10)
    if match := _FLOAT.fullmatch(plain):
        return float(match[1])
    if plain in _TRUTHS:
        return _TRUTHS[plain]
    raise ExplorerError(tr("{text} is not a number.", text=repr(text)))


def field_value(text: str) -> Any:
    """A number, or a list of them for an array: 1,2,3 or [1, 2, 3]."""
    items = text.strip().strip("[]{}").split(",")
    if len(items) == 1 and not text.strip().startswith(("[", "{")):
        return number(text)
    return [number(item) for item in items if item.strip()]


def memory_value(text: str) -> Array | Output | Fields | bytes | None:
    """What a pointer or a struct is given, as `Kernel.run` takes it."""
    text = text.strip()
    if text.lower() in _NULLS:
        return None
    if text.startswith("{"):
        return _json_fields(text)
    if re.fullmatch(r"(?i)out(:[^\\/]*)?", text):
        return _output(text)
    if typed := _TYPED.fullmatch(text):
        return _typed_array(as_path(typed["path"], "x.bin"), typed["type"], typed["shape"])
    path = as_path(text, "x.npy")
    if path.suffix.lower() in (".json", ".txt"):
        return _fields_in(text_of(path, tr("tiling file"), MAX_FIELDS_BYTES))
    return _npy(path) if path.suffix.lower() in (".npy", ".npz") else _bytes(path)


def named_file(text: str) -> tuple[str, str] | None:
    """The two sides of NAME=FILE, if it has both. A Chinese keyboard has another equals sign."""
    name, _, file = map(str.strip, re.sub("[=\uff1d]", "=", text, count=1).partition("="))
    return (name, file) if name and file else None


def set_field(fields: Fields, name: str, value: Any) -> None:
    """A dot in the name leads into a nested struct."""
    *outer, last = name.split(".")
    for part in outer:
        if not isinstance(fields.get(part), dict):
            fields[part] = {}
        fields = fields[part]
    fields[last] = value


def _output(text: str) -> Output:
    match = _TYPED.fullmatch(text)
    if not (match and match["shape"]):
        raise ExplorerError(
            tr(
                "An output is written out:TYPE:SHAPE, such as out:half:64x20, not {text}.",
                text=text,
            )
        )
    return Output(_shape(match["shape"]), element_type(match["type"]))


def _shape(text: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", text)))


def _bytes(path: Path) -> bytes:
    try:
        check_gm_size(str(path), path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise unreadable(path, error) from None


def _npy(path: Path, is_typed: bool = False) -> Array:
    try:
        array = np.lib.format.open_memmap(path, "r")
    except OSError as error:
        raise unreadable(path, error) from None
    except ValueError:
        raise ExplorerError(
            tr("{path!r} is not a whole array of numbers from numpy.save.", path=str(path))
        ) from None
    check_gm_size(str(path), array.nbytes)
    if array.dtype.kind == "V" and not is_typed:  # NumPy saves bfloat16 without its name.
        raise ExplorerError(
            tr("{path!r} does not name its type. Add it, as in {path}:bfloat16.", path=str(path))
        )
    return np.array(array, array.dtype.newbyteorder("="), order="C")


def _typed_array(path: Path, type_name: str, shape_text: str | None) -> Array:
    dtype, shape = element_type(type_name), None
    if path.suffix.lower() == ".npy":
        saved = _npy(path, is_typed=True)
        if saved.dtype != dtype and saved.dtype != np.dtype(f"V{dtype.itemsize}"):
            raise ExplorerError(
                tr(
                    "{path!r} holds {actual}, not {type}.",
                    path=str(path),
                    actual=saved.dtype.name,
                    type=dtype.name,
                )
            )
        data, shape = saved.tobytes(), saved.shape
    else:
        data = _bytes(path)
    if shape_text or shape is None:
        shape = _shape(shape_text) if shape_text else (len(data) // dtype.itemsize,)
    if prod(shape) * dtype.itemsize != len(data):
        raise ExplorerError(
            tr(
                "{path!r} has {actual}, but {elements} of {type} would take {needed}.",
                path=str(path),
                actual=counted(len(data), "byte"),
                elements=counted(prod(shape), "element"),
                type=dtype.name,
                needed=counted(prod(shape) * dtype.itemsize, "byte"),
            )
        )
    return np.frombuffer(data, dtype).reshape(shape)


def _fields_in(text: str) -> Fields:
    """A JSON object, or a line of name=value for each field."""
    lines = [re.sub(r"^\s*#.*|(^|\s)(//|# ).*", "", line) for line in text.splitlines()]
    if (plain := "\n".join(lines)).lstrip().startswith(("{", "[")):
        return _json_fields(plain)
    return _unique(_assignment(line, index) for index, line in enumerate(lines, 1) if line.strip())


def _assignment(line: str, line_number: int) -> tuple[str, Any]:
    if not (match := _ASSIGNMENT.fullmatch(unicodedata.normalize("NFKC", line))):
        raise ExplorerError(
            tr(
                "Line {line} should be name=value, not {text}.",
                line=line_number,
                text=repr(line[:80]),
            )
        )
    return match["name"], match["value"]


def _json_fields(text: str) -> Fields:
    try:
        fields = json.loads(text, object_pairs_hook=_unique)
    except json.JSONDecodeError as error:
        raise ExplorerError(
            tr(
                "The JSON is broken at line {line}, column {column}: {reason}.",
                line=error.lineno,
                column=error.colno,
                reason=error.msg,
            )
        ) from None
    except RecursionError:
        fields = None
    if not isinstance(fields, dict):
        raise ExplorerError(tr('The JSON must be one object, such as {{"rows": 64}}.'))
    return fields


def _unique(pairs: Iterable[tuple[str, Any]]) -> Fields:
    fields: Fields = {}
    names = set()
    for name, value in pairs:
        if name in names:
            raise ExplorerError(tr("{name} is given twice.", name=name))
        names.add(name)
        with naming(name):
            set_field(fields, name, _as_numbers(value))
    return fields


def _as_numbers(value: Any) -> Any:
    """JSON has no hexadecimal, so a number may come as text."""
    if isinstance(value, list):
        return list(map(_as_numbers, value))
    return field_value(str(value)) if isinstance(value, str | None) else value


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Say which argument or field an error is about."""
    try:
        yield
    except ExplorerError as error:
        raise ExplorerError(tr("{label}: {text}", label=name, text=error.message)) from None
