"""The findings for an on-chip tensor that is misaligned, or that does not fit."""

from dataclasses import replace

from explorer.engine.tensor import Allocation
from explorer.hardware.arch import Arch
from explorer.messages import sentences, tr, tr_plural
from explorer.text import address_text, counted, listed
from explorer.trace.findings import Finding
from explorer.trace.trace import Trace


def placement_findings(arch: Arch, allocation: Allocation) -> list[Finding]:
    """What is wrong with putting an on-chip tensor where it is."""
    found = (_misaligned(arch, allocation), _no_room(arch, allocation))
    return [replace(each, subject=allocation.identity) for each in found if each]


def _misaligned(arch: Arch, allocation: Allocation) -> Finding | None:
    buffer, address = allocation.place[0], allocation.address
    boundary = arch.alignment(buffer) or 1
    if address % boundary == 0:
        return None
    below = address - address % boundary
    message = tr(
        "{name} is placed at {buffer} byte {byte:,} ({address}), which is not a multiple of "
        "{boundary}.",
        name=allocation.name,
        buffer=buffer,
        byte=address,
        address=address_text(address),
        boundary=boundary,
    )
    hint = tr(
        "Place it at {below:,} or {above:,}, or leave the address to alloc.",
        below=below,
        above=below + boundary,
    )
    return Finding("alignment", "error", message, hint, buffer, address, allocation.nbytes)


def _no_room(arch: Arch, allocation: Allocation) -> Finding | None:
    buffer, end = allocation.place[0], allocation.end
    capacity, usable = arch.capacity(buffer), arch.usable(buffer)
    names = {"name": allocation.name, "buffer": buffer, "arch": arch.name}
    if capacity is None or usable is None:
        message = tr(
            "The size of {buffer} on {arch} is unknown, so {name} is not checked.", **names
        )
        hint: str = tr("If you know it, pass it to get_arch as {buffer}=bytes.", buffer=buffer)
        return Finding("unconfirmed", "note", message, hint, buffer)
    if capacity == 0:
        message = tr("{arch} has no {buffer} buffer, so {name} cannot be placed there.", **names)
        hint = tr(
            "Choose an architecture that has one, or pass {buffer}=bytes to get_arch.",
            buffer=buffer,
        )
        return Finding("unsupported", "error", message, hint, buffer, allocation.address)
    if end <= usable:
        return None
    hint = _room_hint(allocation, usable)
    start = max(allocation.address, capacity if end > capacity else usable)
    if end > capacity:
        message = tr(
            "With {name} ({nbytes:,} bytes), {buffer} needs {end:,} bytes ({end_bits:,} bits), but "
            "{arch} has {capacity:,} ({capacity_bits:,} bits): {excess} too many.",
            nbytes=allocation.nbytes,
            end=end,
            end_bits=8 * end,
            capacity=capacity,
            capacity_bits=8 * capacity,
            excess=counted(end - capacity, "byte"),
            **names,
        )
        return Finding("capacity", "error", message, hint, buffer, start, end - start)
    message = tr(
        "{name} ends at byte {end:,} of {buffer}, but a kernel on {arch} may use only {usable:,} "
        "of its {capacity:,}: the toolchain reserves the rest.",
        end=end,
        usable=usable,
        capacity=capacity,
        **names,
    )
    if _scratch_would_do(arch, end):
        hint = sentences(hint, _scratch_advice(arch))
    return Finding("reserved", "warning", message, hint, buffer, start, end - start)


def _scratch_would_do(arch: Arch, end: int) -> bool:
    """Whether a tensor would fit if the scratch that a few calls need were given up."""
    return bool(arch.reserve_users) and end <= (arch.asc_ub_bytes or 0)


def _scratch_advice(arch: Arch) -> str:
    return tr(
        "The reserve is scratch for a few calls, such as {calls}. A kernel that makes none of "
        "them can have it, if it is compiled with --cce-disable-asc-reserved-ubuf.",
        calls=listed(arch.reserve_users[:2]),
    )


def with_scratch_use(finding: Finding, trace: Trace) -> Finding:
    """A `reserved` finding that also says whether the finished program needed the scratch."""
    if not _scratch_would_do(trace.arch, finding.address + finding.nbytes):
        return finding
    user = next((i for i in trace.instructions if i.name in trace.arch.reserve_users), None)
    use = tr("This run made none of the calls that need it.")
    if user:
        use = tr("This run needs it, for {name} on {where}.", name=user.name, where=user.label())
    return replace(finding, message=sentences(finding.message, use))


def _room_hint(allocation: Allocation, usable_bytes: int) -> str:
    buffer = allocation.place[0]
    if room := max(usable_bytes - allocation.address, 0) // allocation.dtype.itemsize:
        return tr_plural(
            "At most {count:,} {type} element fits here in usable {buffer}. Use a smaller tile, or "
            "free a tensor first.",
            "At most {count:,} {type} elements fit here in usable {buffer}. Use a smaller tile, or "
            "free a tensor first.",
            room,
            type=allocation.dtype.name,
            buffer=buffer,
        )
    return tr(
        "Free or shrink an earlier tensor: no usable {buffer} is left at this address.",
        buffer=buffer,
    )
