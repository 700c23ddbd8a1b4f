"""Finding a Vulkan target: a preset, a TVM target, or a device in a file."""

import ast
import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from explorer.errors import ExplorerError, fold, integer, switch, unknown
from explorer.files import is_file_name, text_of
from explorer.hardware.vulkan.info import from_vulkaninfo, is_vulkaninfo
from explorer.hardware.vulkan.presets import PRESETS
from explorer.hardware.vulkan.profiles import ProfileFile, from_devsim
from explorer.hardware.vulkan.target import FIELDS, VulkanTarget, limited_devices
from explorer.hardware.vulkan.tvm import field_values, from_tvm_dict, from_tvm_string
from explorer.messages import sentences, tr

MAX_FILE_BYTES = 32 * 2**20
MAX_TYPED_CHARACTERS = 20_000

Source = VulkanTarget | str | bytes | os.PathLike[str] | Mapping[str, Any]

_JSON_START = re.compile(r"^[^\S\n]*+(?=\{|\[\s*+\{)", re.MULTILINE)
_TVM_START = re.compile(r"""^[^\S\n]*+["']?vulkan["']?(?=\s++-|\s++\w++ ?=|\s*+\Z)""", re.I | re.M)
_WHAT_IS_READ = tr(
    "What is read is the output of vulkaninfo, as text or JSON, a Khronos profile, or a TVM target "
    "such as 'vulkan -supports_float16=1'."
)


def vulkan_target(
    source: Source = "vulkan",
    device: int | str | None = None,
    *,
    name: str | None = None,
    from_device: bool = False,
    **overrides: Any,
) -> VulkanTarget:
    """The target that a preset's name, a TVM target, a device file or its text describes.

    `device` picks one of several, by its number or part of its name. `from_device=True` gives what
    TVM would see if it asked that device. Any other keyword sets a field.

    With `from_device`, a 16-bit, 8-bit or float16/int8 feature needs its extension listed, subgroup
    operations need Vulkan 1.1 and the compute stage, and the API version drops to an older
    conformance version.
    """
    target = _chosen(vulkan_devices(source), device)
    asks = (
        from_device if isinstance(from_device, int | None) else switch("from_device", from_device)
    )
    if asks:
        target = target.changed(target.queried)
    if values := field_values(overrides.items()):
        target = replace(target.changed(values), name=f"{target.name} (changed)", queried={})
    return target if name is None else replace(target, name=str(name))


def vulkan_devices(source: Source | None = None) -> list[VulkanTarget]:
    """Every device in a file. Without a file, the presets."""
    if source is None:
        return list(PRESETS)
    if isinstance(source, VulkanTarget):
        return [source]
    if isinstance(source, Mapping):
        return _from_document(source)
    if isinstance(source, str) and (preset := preset_named(source)):
        return [preset]
    text = _text(source)
    if is_vulkaninfo(text):
        return from_vulkaninfo(text)
    if start := _JSON_START.search(text):
        documents = _documents(text, start.end())
        return limited_devices(target for each in documents for target in _from_document(each))
    if (start := _TVM_START.search(text)) and len(text) <= MAX_TYPED_CHARACTERS:
        return [from_tvm_string(_unquoted(text[start.start() :].strip()))]
    problem = tr("The text or file describes no Vulkan device.")
    if not text.strip():
        problem = tr("The text or file is empty.")
    raise ExplorerError(sentences(problem, _WHAT_IS_READ))


def preset_named(name: str) -> VulkanTarget | None:
    key = re.sub(r"^(nvidia|geforce|amd|radeon)+", "", fold(name[:100]))
    return next((preset for preset in PRESETS if fold(preset.name) == key), None)


def _unquoted(text: str) -> str:
    return text[1:-1] if text[0] == text[-1] in "\"'" else text


def _chosen(devices: Sequence[VulkanTarget], device: int | str | None) -> VulkanTarget:
    if isinstance(device, str) and (number := re.fullmatch(r"gpu(\d{1,4})|(\d)", fold(device))):
        device = int(number[1] or number[2])
    if device is not None and not isinstance(device, str):
        return devices[integer("device", device, 0, len(devices) - 1)]
    key = fold(device or "")
    matches = [each for each in devices if fold(each.name) == key]
    matches = matches or [each for each in devices if key in fold(each.name)]
    if len(matches) == 1:
        return matches[0]
    problem = tr("The file has {count} devices.", count=len(devices))
    if device is not None:
        problem = tr(
            "device={device!r} matches {count} of the file's devices.",
            device=device,
            count=len(matches),
        )
    names = "; ".join(f"{index}: {each.name}" for index, each in enumerate(devices))
    advice = tr("Choose with device=, by number or name. {names}.", names=names)
    raise ExplorerError(sentences(problem, advice))


def _text(source: object) -> str:
    if isinstance(source, str) and not os.path.isfile(source.strip(" \"'")):
        if _TVM_START.match(source):
            source = source.encode(errors="ignore")
        elif is_file_name(source) and not re.search(r"[./\\]", source):
            problem = unknown(
                tr("Vulkan device"), source[:200], (preset.name for preset in PRESETS)
            )
            raise ExplorerError(sentences(problem.message, tr("No file has that name either.")))
    return text_of(source, tr("device file"), MAX_FILE_BYTES)


def _documents(text: str, position: int) -> Iterator[Any]:
    """Each JSON value that starts a line. The loader's warnings may stand around them."""
    while True:
        try:
            document, position = json.JSONDecoder(object_pairs_hook=_once).raw_decode(
                text, position
            )
        except json.JSONDecodeError as error:
            document, position = _python_dict(text[position:], error), len(text)
        except (RecursionError, ValueError) as error:
            raise ExplorerError(
                tr(
                    "The JSON cannot be read: {error}",
                    error=error.message if isinstance(error, ExplorerError) else error,
                )
            ) from None
        yield from document if isinstance(document, list) else [document]
        if not (start := _JSON_START.search(text, position)):
            return
        position = start.end()


def _once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON would let the last of two values win in silence."""
    members: dict[str, Any] = {}
    for key, value in pairs:
        if key in members and members[key] != value and key.startswith(("max", "supports_")):
            raise ExplorerError(
                tr(
                    "{key} is given twice, as {first} and as {second}.",
                    key=key,
                    first=str(members[key]),
                    second=str(value),
                )
            )
        members[key] = value
    return members


def _python_dict(text: str, error: json.JSONDecodeError) -> Any:
    """A TVM target is often copied from Python, with its own quotes and its True."""
    try:
        return ast.literal_eval(text[:MAX_TYPED_CHARACTERS].strip())
    except (SyntaxError, ValueError, TypeError, MemoryError, RecursionError):
        ends_early = not text.rstrip().endswith(("}", "]")) or error.pos >= len(error.doc.rstrip())
        where = {
            "line": error.lineno,
            "column": error.colno,
            "cause": error.msg.removesuffix(" at"),
        }
        problem = tr("The JSON is broken at line {line}, column {column}: {cause}.", **where)
        if ends_early:
            problem = tr(
                "The JSON is cut off or broken at line {line}, column {column}: {cause}.", **where
            )
        raise ExplorerError(problem) from None


def _from_document(document: object) -> list[VulkanTarget]:
    if isinstance(document, Mapping):
        if "profiles" in document or "capabilities" in document:
            return ProfileFile(document).targets()
        if "VkPhysicalDeviceProperties" in document:
            return [from_devsim(document)]
        starts = ("kind", *{fold(name.partition("_")[0]) for name in FIELDS})
        if any(fold(key).startswith(starts) for key in document):
            return [from_tvm_dict(document)]
    raise ExplorerError(
        sentences(tr("The JSON or dict describes no Vulkan device."), _WHAT_IS_READ)
    )
