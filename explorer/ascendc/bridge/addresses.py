"""The addresses that a child is given for device memory. Nothing is mapped at them.

Each on-chip buffer, and each allocation in GM, has 4 GiB of addresses to itself. So a pointer says
what it was derived from, even when it has run far past the end.
"""

from explorer.hardware.buffers import ON_CHIP

REGION_BITS = 32
# runtime/device_memory.cpp has the first and the last of these.
_FIRST_ON_CHIP_REGION, FIRST_GM_REGION, END_REGION = 0x0F00, 0x1000, 0x5000
GM_MARGIN_BYTES = 2**30  # before an allocation, within its region


def is_on_device(address: int) -> bool:
    return _FIRST_ON_CHIP_REGION <= address >> REGION_BITS < END_REGION


def on_chip_pointer(buffer: str, address: int) -> int:
    """Its low 32 bits are the address itself, which is what a device would give."""
    region = _FIRST_ON_CHIP_REGION + ON_CHIP.index(buffer)
    return region << REGION_BITS | address % (1 << REGION_BITS)


def on_chip_place(pointer: int) -> tuple[str, int] | None:
    """The buffer and the address in it, if the pointer is into one."""
    region, address = divmod(pointer, 2**REGION_BITS)
    index = region - _FIRST_ON_CHIP_REGION
    return (ON_CHIP[index], address) if 0 <= index < len(ON_CHIP) else None
