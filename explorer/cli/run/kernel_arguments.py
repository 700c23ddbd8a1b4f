"""Matching the words of a command line with a kernel's parameters."""

import re
from collections.abc import Sequence
from typing import Any

from explorer.ascendc.kernel import Kernel
from explorer.cli.run.values import field_value, memory_value, naming, number, set_field
from explorer.errors import ExplorerError, unknown
from explorer.messages import sentences, tr

_NAMED = re.compile(r"\s*(?P<name>[A-Za-z_][\w.]*)\s*[=\uff1d](?P<value>.*)", re.DOTALL)


def kernel_arguments(kernel: Kernel, words: Sequence[str]) -> list[Any]:
    """A value for each parameter, in order. A name that is no parameter's is a field's."""
    kinds = {each.name: each.kind for each in kernel.parameters}
    texts, fields = _sorted_words(kernel, words)
    values: dict[str, Any] = {}
    for name, text in texts.items():
        with naming(name):
            values[name] = number(text) if kinds[name] == "number" else memory_value(text)
    for name, text in fields.items():
        owner, _, field = name.partition(".")
        if owner not in kinds:
            owner, field = _owner_of_fields(kernel, values, name), name
        if not isinstance(values.setdefault(owner, {}), dict):
            raise ExplorerError(tr("{name} is given twice.", name=owner))
        with naming(name):
            set_field(values[owner], field, field_value(text))
    if missing := [name for name in kinds if name not in values]:
        problem = tr("No value is given for {names}.", names=missing)
        raise ExplorerError(sentences(problem, _usage(kernel)))
    return [values[name] for name in kinds]


def _sorted_words(kernel: Kernel, words: Sequence[str]) -> tuple[dict[str, str], dict[str, str]]:
    """The text for each parameter that is given, and for each field."""
    names = [each.name for each in kernel.parameters]
    named: dict[str, str] = {}
    unnamed = []
    for word in words:
        if not (match := _NAMED.fullmatch(word)):
            unnamed.append(word)
        elif match["name"] in named:
            raise ExplorerError(tr("{name} is given twice.", name=match["name"]))
        else:
            named[match["name"]] = match["value"]
    free = [name for name in names if name not in {each.partition(".")[0] for each in named}]
    # A file of fields may be given in its place, and some of them changed by name.
    free = free if len(unnamed) <= len(free) else [name for name in names if name not in named]
    if extra := unnamed[len(free) :]:
        problem = tr("No parameter is left for {word}.", word=repr(extra[0]))
        raise ExplorerError(sentences(problem, _usage(kernel)))
    texts = dict(zip(free, unnamed, strict=False)) | {n: named[n] for n in named if n in names}
    return texts, {name: text for name, text in named.items() if name not in names}


def _owner_of_fields(kernel: Kernel, values: dict[str, Any], field: str) -> str:
    """The parameter that a bare field belongs to: a struct, or else a pointer to tiling data."""
    open_to_fields = [
        each
        for each in kernel.parameters
        if each.kind != "number" and isinstance(values.get(each.name, {}), dict)
    ]
    owners = [each for each in open_to_fields if each.kind == "struct"]
    owners = owners or [each for each in open_to_fields if "tiling" in each.name.lower()]
    owners = owners or [each for each in open_to_fields if each.name in values]
    if len(owners) == 1:
        return owners[0].name
    error = unknown(tr("parameter"), field, (each.name for each in kernel.parameters))
    if not open_to_fields:
        raise error
    example = f"{(owners or open_to_fields)[-1].name}.{field}"
    advice = tr("If it is a field, say whose, as in {example}.", example=example)
    raise ExplorerError(sentences(error.message, advice))


def _usage(kernel: Kernel) -> str:
    words = [f"{each.name}={_example(each.name, each.kind)}" for each in kernel.parameters]
    return tr(
        "{kernel} takes: {words}. An output is written out:TYPE:SHAPE; --help has the rest.",
        kernel=kernel.name,
        words=" ".join(words) or "()",
    )


def _example(name: str, kind: str) -> str:
    if kind == "number":
        return "NUMBER"
    if kind == "struct" or "tiling" in name.lower():
        return "FILE.json"
    return "null" if "workspace" in name.lower() else "FILE.npy"
