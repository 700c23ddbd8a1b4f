"""Each demand against its limit, and who would object: TVM's code generator, or only Vulkan."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from explorer.analysis.compare.demands import Demands
from explorer.analysis.compare.labels import (
    FALLS_BACK,
    LARGEST_BUFFER,
    PUSH_CONSTANTS,
    SHARED_MEMORY,
    STORAGE_BUFFERS,
    STORAGE_CLASS,
    TVM_REFUSES,
    UNIFORM_BUFFER,
    VULKAN_FORBIDS,
    WARP_BARRIER,
    limit_label,
)
from explorer.hardware.vulkan.target import (
    ATTRIBUTE,
    VulkanTarget,
    packed_version,
    subgroup_text,
    version_text,
)
from explorer.messages import Message, sentences, tr, tr_noop, tr_plural
from explorer.text import counted, listed
from explorer.trace.findings import Finding, Severity

WORST_FIRST = (TVM_REFUSES, VULKAN_FORBIDS, "unconfirmed", FALLS_BACK, "fits")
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
    "supports_storage_buffer_8bit_access": tr("8-bit buffers"),
    "supports_storage_buffer_16bit_access": tr("16-bit buffers"),
    _CLASS: "StorageBuffer",
}
_FALLBACKS = {
    UNIFORM_BUFFER: tr("It still builds: TVM falls back on a uniform buffer for the scalars."),
    STORAGE_CLASS: tr("It still builds: TVM falls back on the Uniform storage class."),
    WARP_BARRIER: tr("It still builds: TVM falls back on a barrier for the whole workgroup."),
}
_LACKS = {
    TVM_REFUSES: tr_noop("TVM will not build it: for {demand}, the target has {limit}."),
    VULKAN_FORBIDS: tr_noop("It breaks a Vulkan rule: for {demand}, the target has {limit}."),
}
_EXCEEDS = {
    TVM_REFUSES: tr_noop("TVM will not build it: {demand} {asked}, limit {limit}."),
    VULKAN_FORBIDS: tr_noop("It breaks a Vulkan rule: {demand} {asked}, limit {limit}."),
}
_FINDING: dict[str, tuple[str, Severity]] = {
    TVM_REFUSES: ("tvm-refuses", "error"),
    VULKAN_FORBIDS: ("vulkan-forbids", "error"),
    "unconfirmed": ("unconfirmed", "note"),
    FALLS_BACK: ("tvm-fallback", "note"),
}


class Check(NamedTuple):
    """One demand. `asked` and `limit` are numbers where it is an amount, and words where not."""

    name: str
    asked: int | str
    limit: int | str
    verdict: str
    reason: str
    hint: str = ""
    in_bytes: bool = False

    @property
    def label(self) -> str:
        return limit_label(self.name)

    def amount_text(self, amount: int | str) -> str:
        return amount if isinstance(amount, str) else f"{amount:,}{' B' * self.in_bytes}"

    def amounts(self) -> str:
        return tr(
            "asks for {asked}; limit: {limit}",
            asked=self.amount_text(self.asked),
            limit=self.amount_text(self.limit),
        )

    def brief(self) -> str:
        """The reason, without the names of TVM's attributes."""
        if self.verdict in ("fits", "unconfirmed"):
            return self.reason
        if self.verdict == FALLS_BACK:
            return _FALLBACKS[self.name]
        asked, limit = map(self.amount_text, (self.asked, self.limit))
        wording = _LACKS if isinstance(self.limit, str) else _EXCEEDS
        return Message(
            wording[self.verdict], {"demand": self.label, "asked": asked, "limit": limit}
        )

    def finding(self) -> Finding | None:
        if self.verdict == "fits":
            return None
        return Finding(*_FINDING[self.verdict], self.reason, self.hint)


def vulkan_checks(demands: Demands, target: VulkanTarget) -> tuple[Check, ...]:
    return (
        _shared_memory(demands, target),
        _buffer_count(len(demands.buffers), target),
        _largest_buffer(demands, target),
        _scalar_arguments(demands.scalar_arguments, target),
        *(_type(name, target) for name in demands.types),
        *_storage_class(demands, target),
        *_subgroups(demands.subgroup_operations, target),
        *([_warp_barrier(target)] if demands.warp_barrier else []),
    )


def worst(checks: tuple[Check, ...]) -> Check:
    """A type that is refused stops the build at its declaration, before any sizes are summed."""
    return min(checks, key=lambda c: (WORST_FIRST.index(c.verdict), c.name == SHARED_MEMORY))


def _noting_default(value: str, target: VulkanTarget, field: str) -> str:
    if field in target.stated:
        return value
    return tr("{value} (TVM's default, as the target does not state it)", value=value)


def _amount(name: str, asked: int, target: VulkanTarget, field: str, **excess: Any) -> Check:
    """An amount against a field. `excess` has the verdict, reason and hint if it is too much."""
    limit, reason = getattr(target, field), tr("It is within {field}.", field=ATTRIBUTE[field])
    check = Check(name, asked, limit, "fits", reason, in_bytes=name != STORAGE_BUFFERS)
    return check if asked <= limit else check._replace(**excess)


def _limit_text(target: VulkanTarget, field: str) -> dict[str, str]:
    """The `field` and `limit` that a reason quotes."""
    limit = _noting_default(f"{getattr(target, field):,}", target, field)
    return {"field": ATTRIBUTE[field], "limit": limit}


def _shared_memory(demands: Demands, target: VulkanTarget) -> Check:
    field, asked = "max_shared_memory_per_block", demands.shared_bytes
    reason = tr(
        "TVM refuses to build it: it needs {asked:,} bytes of shared memory, and {field} is "
        "{limit}.",
        asked=asked,
        **_limit_text(target, field),
    )
    excess = counted(asked - target.max_shared_memory_per_block, "byte")
    hint = tr("Use smaller tiles, or fewer at once, to save {excess}.", excess=excess)
    return _amount(
        SHARED_MEMORY, asked, target, field, verdict=TVM_REFUSES, reason=reason, hint=hint
    )


def _vulkan_limit(
    name: str, asked: int, target: VulkanTarget, field: str, reason: str, hint: str
) -> Check:
    """A limit that TVM's code generator never looks at, though it binds on a device."""
    return _amount(name, asked, target, field, verdict=VULKAN_FORBIDS, reason=reason, hint=hint)


def _buffer_count(count: int, target: VulkanTarget) -> Check:
    field = "max_per_stage_descriptor_storage_buffers"
    reason = tr_plural(
        "TVM would build it, but Vulkan forbids it: it binds {count:,} storage buffer, and "
        "{field} is {limit}.",
        "TVM would build it, but Vulkan forbids it: it binds {count:,} storage buffers, and "
        "{field} is {limit}.",
        count,
        **_limit_text(target, field),
    )
    hint = tr("Pack some tensors into one buffer, or split the kernel.")
    return _vulkan_limit(STORAGE_BUFFERS, count, target, field, reason, hint)


def _largest_buffer(demands: Demands, target: VulkanTarget) -> Check:
    field = "max_storage_buffer_range"
    name, nbytes = max(demands.buffers, key=lambda buffer: buffer[1], default=("", 0))
    reason = tr(
        "TVM would build it, but Vulkan forbids it: {name} has {nbytes:,} bytes, and {field} is "
        "{limit}.",
        name=name,
        nbytes=nbytes,
        **_limit_text(target, field),
    )
    hint = tr("Bind it a part at a time.")
    return _vulkan_limit(LARGEST_BUFFER, nbytes, target, field, reason, hint)


def _scalar_arguments(count: int, target: VulkanTarget) -> Check:
    nbytes = count * SCALAR_BYTES
    name, field = PUSH_CONSTANTS, "max_push_constants_size"
    if nbytes > MAX_PUSHED_BYTES:
        name, field = UNIFORM_BUFFER, "max_uniform_buffer_range"
    scalars = tr_plural("{count:,} scalar argument", "{count:,} scalar arguments", count)
    amounts = {"scalars": scalars, "each": SCALAR_BYTES, "nbytes": nbytes}
    reason = tr(
        "TVM would build it, but Vulkan forbids it: {scalars} of {each} bytes take {nbytes:,}, "
        "and {field} is {limit}.",
        **amounts,
        **_limit_text(target, field),
    )
    hint = tr("Pass some of them in a storage buffer.")
    check = _vulkan_limit(name, nbytes, target, field, reason, hint)
    if name == PUSH_CONSTANTS or check.verdict != "fits":
        return check
    reason = tr(
        "TVM falls back on a uniform buffer: {scalars} of {each} bytes take {nbytes:,}, and it "
        "pushes at most {limit} as constants, whatever the device allows.",
        **amounts,
        limit=MAX_PUSHED_BYTES,
    )
    return check._replace(verdict=FALLS_BACK, reason=reason)


def _type(name: str, target: VulkanTarget) -> Check:
    if name not in _NEEDS:
        reason = tr(
            "SPIRVSupport has no field for {name}, so what TVM does with it is unconfirmed.",
            name=name,
        )
        return Check(name, tr("the type"), tr("no field"), "unconfirmed", reason)
    if not (needs := _NEEDS[name]):
        return Check(name, tr("nothing"), tr("supported"), "fits", tr("32-bit types need no flag."))
    asked = tr("{items}", items=[_CAPABILITY[flag] for flag in needs])
    lacking = [flag for flag in needs if not getattr(target, flag)]
    if not lacking:
        return Check(name, asked, tr("supported"), "fits", tr("The target has all that it needs."))
    hint = tr(
        "Use a 32-bit type, or set {flags} if the device has that.",
        flags=listed(ATTRIBUTE[flag] for flag in lacking),
    )
    offered = tr("no {capability}", capability=_CAPABILITY[lacking[0]])
    return Check(name, asked, offered, TVM_REFUSES, _why_refused(name, lacking[0], target), hint)


def _why_refused(dtype: str, flag: str, target: VulkanTarget) -> str:
    lack = {
        "capability": _CAPABILITY[flag],
        "field": ATTRIBUTE[flag],
        "value": _noting_default("false", target, flag),
    }
    if dtype == "bool":
        return tr(
            "TVM refuses to build it: bool, which is stored as int8, needs {capability}, and "
            "{field} is {value}.",
            **lack,
        )
    return tr(
        "TVM refuses to build it: {dtype} needs {capability}, and {field} is {value}.",
        dtype=dtype,
        **lack,
    )


def _storage_class(demands: Demands, target: VulkanTarget) -> Iterator[Check]:
    if not demands.buffers:
        return
    if target.supports_storage_buffer_storage_class:
        fits = tr("Buffers are declared in the StorageBuffer class.")
        yield Check(STORAGE_CLASS, "StorageBuffer", "StorageBuffer", "fits", fits)
        return
    has_16_bits = {"int16", "uint16", "float16"} & set(demands.types)
    reason = sentences(
        tr(
            "TVM falls back on the Uniform storage class, with BufferBlock: {field} is {value}.",
            field=_CLASS,
            value=_noting_default("false", target, _CLASS),
        ),
        tr("16-bit buffers then use StorageUniformBufferBlock16.") if has_16_bits else "",
    )
    yield Check(STORAGE_CLASS, "StorageBuffer", "Uniform", FALLS_BACK, reason)


def _subgroups(asked: int, target: VulkanTarget) -> Iterator[Check]:
    field = "supported_subgroup_operations"
    if lacking := asked & ~target.supported_subgroup_operations:
        reason = tr(
            "TVM does not check it, but Vulkan forbids it: {field} lacks {operations}.",
            field=field,
            operations=_noting_default(subgroup_text(lacking), target, field),
        )
        offered = tr("no {capability}", capability=subgroup_text(lacking))
        yield Check("subgroups", subgroup_text(asked), offered, VULKAN_FORBIDS, reason)
    elif asked:
        reason = tr("They are in {field}.", field=field)
        yield Check("subgroups", subgroup_text(asked), tr("supported"), "fits", reason)


def _warp_barrier(target: VulkanTarget) -> Check:
    version = version_text(target.vulkan_api_version)
    if target.vulkan_api_version >= packed_version(1, 1):
        return Check(WARP_BARRIER, "1.1.0", version, "fits", tr("It has subgroup scope."))
    reason = tr(
        "TVM falls back on a barrier for the whole workgroup, as the API is {version}.",
        version=version,
    )
    return Check(WARP_BARRIER, "1.1.0", version, FALLS_BACK, reason)
