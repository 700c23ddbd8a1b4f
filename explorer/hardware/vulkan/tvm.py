"""Reading a TVM target, as a dict or as a string such as 'vulkan -supports_float16=1'."""

import re
import shlex
from collections.abc import Iterable, Mapping
from typing import Any

from explorer.errors import ExplorerError, choice, fold
from explorer.hardware.vulkan.target import ATTRIBUTE, FIELDS, Values, VulkanTarget, field_value
from explorer.messages import tr

# TVM takes these too, but SPIRVSupport does not read them.
_OTHER_ATTRIBUTES = (
    *("kind", "keys", "tag", "device", "model", "libs", "host", "features", "mattr"),
    *("max_num_threads", "max_threads_per_block", "thread_warp_size", "max_spirv_version"),
    *("max_block_size_x", "max_block_size_y", "max_block_size_z"),
    *("supports_float32", "supports_int32", "supports_push_descriptor"),
    *("supports_dedicated_allocation", "supports_integer_dot_product"),
    *("supports_cooperative_matrix", "device_name", "device_type", "driver_name"),
    *("driver_version", "from_device", "target_device_type", "system-lib"),
)
_FIELD_OF = {attribute: name for name, attribute in ATTRIBUTE.items()}
_OPTION = re.compile(r"-{0,2}([^\W\d][\w-]*)(?:=(.*))?", re.DOTALL)

Pairs = Iterable[tuple[Any, Any]]


def from_tvm_dict(attributes: Mapping[Any, Any]) -> VulkanTarget:
    """Without a kind it is no TVM target, so the fields' own names serve as well."""
    kinds = [value for key, value in attributes.items() if fold(key) == "kind"]
    if kinds:
        return _target(kinds[0], attributes.items())
    spelled = {fold(name): attribute for name, attribute in ATTRIBUTE.items()}
    return _target("vulkan", ((spelled.get(fold(k), k), v) for k, v in attributes.items()))


def from_tvm_string(text: str) -> VulkanTarget:
    # A backslash that ends a line only continues it.
    one_line = re.sub(r"\\\s", " ", " ".join(text.split()))
    try:
        kind, *options = shlex.split(re.sub(r" ?= ?", "=", one_line))
    except ValueError:
        raise ExplorerError(tr("The target string has a quote that is never closed.")) from None
    pairs = []
    for option in options:
        if not (match := _OPTION.fullmatch(option)):
            raise ExplorerError(
                tr(
                    "The target string has {text!r} where an attribute such as "
                    "-supports_float16=1 should be.",
                    text=option[:60],
                )
            )
        pairs.append((match[1], True if match[2] is None else match[2]))
    return _target(kind, pairs)


def field_values(pairs: Pairs) -> Values:
    """Fields by their own names or by TVM's."""
    values: Values = {}
    for key, given in pairs:
        name = choice(tr("Vulkan attribute"), key, (*_FIELD_OF, *FIELDS))
        name = _FIELD_OF.get(name, name)
        value = field_value(name, given, key)
        if values.setdefault(name, value) != value:
            raise ExplorerError(
                tr(
                    "{key} is given twice, as {first} and as {second}.",
                    key=key,
                    first=values[name],
                    second=value,
                )
            )
    return values


def _target(kind: object, pairs: Pairs) -> VulkanTarget:
    if fold(kind) != "vulkan":
        raise ExplorerError(
            tr("The target's kind is {kind!r}, and only 'vulkan' is read.", kind=str(kind)[:60])
        )
    named = [(_attribute(key), value) for key, value in pairs]
    if "from_device" in dict(named):
        raise ExplorerError(
            tr(
                "from_device makes TVM ask a device for its limits, and none is asked here. Pass "
                "what TVM prints for the target on that machine, or the output of vulkaninfo."
            )
        )
    values = field_values(pair for pair in named if pair[0] in _FIELD_OF)
    name = dict(named).get("device_name") or ("TVM target" if values else "vulkan")
    return VulkanTarget(name=str(name)).changed(values)


def _attribute(key: object) -> str:
    for name, attribute in ATTRIBUTE.items():
        if name != attribute and fold(key) == fold(name):
            raise ExplorerError(
                tr(
                    "{name} is a field of SPIRVSupport, but TVM refuses it in a target. "
                    "Did you mean {attribute!r}?",
                    name=name,
                    attribute=attribute,
                )
            )
    return choice(tr("Vulkan attribute"), key, (*_FIELD_OF, *_OTHER_ATTRIBUTES))
