"""Each demand against its limit, and who would object: TVM's code generator, or only Vulkan."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from explorer.analysis.compare.demands import Demands
from explorer.hardware.vulkan.target import (
    ATTRIBUTE,
    VulkanTarget,
    packed_version,
    subgroup_text,
    version_text,
)
from explorer.text import counted, listed
from explorer.trace.findings import Finding, Severity

Verdict = Literal["TVM refuses", "Vulkan forbids", "unconfirmed", "falls back", "fits"]
WORST_FIRST: tuple[Verdict, ...] = (
    *("TVM refuses", "Vulkan forbids", "unconfirmed", "falls back", "fits"),
)
SHARED_MEMORY = "shared memory"
SCALAR_BYTES, MAX_PUSHED_BYTES = 8, 128  # TVM compares with this constant, not with the device

_CLASS = "supports_storage_buffer_storage_class"
_8_BITS = ("supports_int8", "supports_storage_buffer_8bit_access", _CLASS)
# The flags that each type needs, in the order that TVM checks them.
_NEEDS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("bool", "int8", "uint8"), _8_BITS),
    **dict.fromkeys(
        ("int16", "uint16"), ("supports_int16", "supports_storage_buffer_16bit_access")
    ),
    "float16": ("supports_float16", "supports_storage_buffer_16bit_access"),
    **dict.fromkeys(("int32", "uint32", "float32"), ()),
    **dict.fromkeys(("int64", "uint64"), ("supports_int64",)),
    "float64": ("supports_float64",),
}
_CAPABILITY = {
    **{f"supports_{n.lower()}": n for n in ("Int8", "Int16", "Int64", "Float16", "Float64")},
    "supports_storage_buffer_8bit_access": "8-bit buffers",
    "supports_storage_buffer_16bit_access": "16-bit buffers",
    _CLASS: "StorageBuffer",
}
_FALLBACKS = {
    "uniform buffer": "a uniform buffer for the scalars",
    "storage class": "the Uniform storage class",
    "warp barrier": "a barrier for the whole workgroup",
}
_FINDING: dict[Verdict, tuple[str, Severity]] = {
    "TVM refuses": ("tvm-refuses", "error"),
    "Vulkan forbids": ("vulkan-forbids", "error"),
    "unconfirmed": ("unconfirmed", "note"),
    "falls back": ("tvm-fallback", "note"),
}


class Check(NamedTuple):
    """One demand. `asked` and `limit` are numbers where it is an amount, and words where not."""

    name: str
    asked: int | str
    limit: int | str
    verdict: Verdict
    reason: str
    hint: str = ""
    in_bytes: bool = False

    def amount_text(self, amount: int | str) -> str:
        return amount if isinstance(amount, str) else f"{amount:,}{' B' * self.in_bytes}"

    def amounts(self) -> str:
        return f"asks for {self.amount_text(self.asked)}; limit: {self.amount_text(self.limit)}"

    def brief(self) -> str:
        """The reason, without the names of TVM's attributes."""
        if self.verdict in ("fits", "unconfirmed"):
            return self.reason
        if self.verdict == "falls back":
            return f"It still builds: TVM falls back on {_FALLBACKS[self.name]}."
        who = (
            "TVM will not build it" if self.verdict == "TVM refuses" else "It breaks a Vulkan rule"
        )
        if isinstance(self.limit, str):
            return f"{who}: for {self.name}, the target has {self.limit}."
        asked, limit = map(self.amount_text, (self.asked, self.limit))
        return f"{who}: {self.name} {asked}, limit {limit}."

    def finding(self) -> Finding | None:
        if self.verdict == "fits":
            return None
        return Finding(*_FINDING[self.verdict], self.reason, self.hint)


def vulkan_checks(demands: Demands, target: VulkanTarget) -> tuple[Check, ...]:
    return (
        _shared_memory(demands, target),
        *_storage_buffers(demands, target),
        _scalar_arguments(demands.scalar_arguments, target),
        *(_type(name, target) for name in demands.types),
        *_storage_class(demands, target),
        *_subgroups(demands, target),
    )


def worst(checks: tuple[Check, ...]) -> Check:
    """A type that is refused stops the build at its declaration, before any sizes are summed."""
    return min(checks, key=lambda c: (WORST_FIRST.index(c.verdict), c.name == SHARED_MEMORY))


def _default_note(target: VulkanTarget, field: str) -> str:
    return "" if field in target.stated else " (TVM's default, as the target does not state it)"


def _shared_memory(demands: Demands, target: VulkanTarget) -> Check:
    field, asked = "max_shared_memory_per_block", demands.shared_bytes
    limit = target.max_shared_memory_per_block
    check = Check(SHARED_MEMORY, asked, limit, "fits", f"It is within {field}.", in_bytes=True)
    if asked <= limit:
        return check
    reason = (
        f"TVM refuses to build it: it needs {asked:,} bytes of shared memory, and {field} is "
        f"{limit:,}{_default_note(target, field)}."
    )
    hint = f"Use smaller tiles, or fewer at once, to save {counted(asked - limit, 'byte')}."
    return check._replace(verdict="TVM refuses", reason=reason, hint=hint)


def _vulkan_limit(
    name: str, asked: int, target: VulkanTarget, field: str, what: str, hint: str
) -> Check:
    """A limit that TVM's code generator never looks at, though it binds on a device."""
    limit, in_bytes = getattr(target, field), "descriptor" not in field
    if asked <= limit:
        return Check(name, asked, limit, "fits", f"It is within {ATTRIBUTE[field]}.", "", in_bytes)
    reason = (
        f"TVM would build it, but Vulkan forbids it: {what}, and {ATTRIBUTE[field]} is "
        f"{limit:,}{_default_note(target, field)}."
    )
    return Check(name, asked, limit, "Vulkan forbids", reason, hint, in_bytes)


def _storage_buffers(demands: Demands, target: VulkanTarget) -> Iterator[Check]:
    count = len(demands.buffers)
    yield _vulkan_limit(
        *("storage buffers", count, target, "max_per_stage_descriptor_storage_buffers"),
        what=f"it binds {counted(count, 'storage buffer')}",
        hint="Pack some tensors into one buffer, or split the kernel.",
    )
    name, nbytes = max(demands.buffers, key=lambda buffer: buffer[1], default=("", 0))
    yield _vulkan_limit(
        *("largest buffer", nbytes, target, "max_storage_buffer_range"),
        what=f"{name} has {nbytes:,} bytes",
        hint="Bind it a part at a time.",
    )


def _scalar_arguments(count: int, target: VulkanTarget) -> Check:
    nbytes = count * SCALAR_BYTES
    what = f"{counted(count, 'scalar argument')} of {SCALAR_BYTES} bytes take {nbytes:,}"
    hint = "Pass some of them in a storage buffer."
    if nbytes <= MAX_PUSHED_BYTES:
        return _vulkan_limit(
            "push constants", nbytes, target, "max_push_constants_size", what, hint
        )
    check = _vulkan_limit("uniform buffer", nbytes, target, "max_uniform_buffer_range", what, hint)
    if check.verdict != "fits":
        return check
    reason = (
        f"TVM falls back on a uniform buffer: {what}, and it pushes at most {MAX_PUSHED_BYTES} as "
        "constants, whatever the device allows."
    )
    return check._replace(verdict="falls back", reason=reason)


def _type(name: str, target: VulkanTarget) -> Check:
    if name not in _NEEDS:
        reason = f"SPIRVSupport has no field for {name}, so what TVM does with it is unconfirmed."
        return Check(name, "the type", "no field", "unconfirmed", reason)
    needs = _NEEDS[name]
    asked = ", ".join(_CAPABILITY[flag] for flag in needs) or "nothing"
    lacking = [flag for flag in needs if not getattr(target, flag)]
    if not lacking:
        reason = "The target has all that it needs." if needs else "32-bit types need no flag."
        return Check(name, asked, "supported", "fits", reason)
    first, stored = lacking[0], ", which is stored as int8," * (name == "bool")
    reason = (
        f"TVM refuses to build it: {name}{stored} needs {_CAPABILITY[first]}, and "
        f"{ATTRIBUTE[first]} is false{_default_note(target, first)}."
    )
    flags = listed(ATTRIBUTE[flag] for flag in lacking)
    hint = f"Use a 32-bit type, or set {flags} if the device has that."
    return Check(name, asked, f"no {_CAPABILITY[first]}", "TVM refuses", reason, hint)


def _storage_class(demands: Demands, target: VulkanTarget) -> Iterator[Check]:
    if not demands.buffers:
        return
    if target.supports_storage_buffer_storage_class:
        reason = "Buffers are declared in the StorageBuffer class."
        yield Check("storage class", "StorageBuffer", "StorageBuffer", "fits", reason)
        return
    reason = (
        "TVM falls back on the Uniform storage class, with BufferBlock: "
        f"{_CLASS} is false{_default_note(target, _CLASS)}."
    )
    if {"int16", "uint16", "float16"} & set(demands.types):
        reason += " 16-bit buffers then use StorageUniformBufferBlock16."
    yield Check("storage class", "StorageBuffer", "Uniform", "falls back", reason)


def _subgroups(demands: Demands, target: VulkanTarget) -> Iterator[Check]:
    field, asked = "supported_subgroup_operations", demands.subgroup_operations
    if lacking := asked & ~target.supported_subgroup_operations:
        reason = (
            f"TVM does not check it, but Vulkan forbids it: {field} lacks "
            f"{subgroup_text(lacking)}{_default_note(target, field)}."
        )
        offered = f"no {subgroup_text(lacking)}"
        yield Check("subgroups", subgroup_text(asked), offered, "Vulkan forbids", reason)
    elif asked:
        yield Check("subgroups", subgroup_text(asked), "supported", "fits", f"They are in {field}.")
    if demands.warp_barrier:
        version = version_text(target.vulkan_api_version)
        check = Check("warp barrier", "1.1.0", version, "fits", "It has subgroup scope.")
        if target.vulkan_api_version < packed_version(1, 1):
            reason = (
                f"TVM falls back on a barrier for the whole workgroup, as the API is {version}."
            )
            check = check._replace(verdict="falls back", reason=reason)
        yield check
