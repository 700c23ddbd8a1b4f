"""The temporary bytes of the calls that are one step, as A2's host functions give them.

Each result is the most that helps, and the least that is asked for.
"""

from explorer.engine.allocator import round_up
from explorer.hardware.buffers import BLOCK_BYTES, REPEAT_BYTES

Sizes = tuple[int, int]
_FLOAT_BYTES = 4


def of_function(name: str, count: int, element_bytes: int) -> Sizes:
    """For Sigmoid, Tanh and the logarithms."""
    is_half = element_bytes == 2
    if name == "Log2" and is_half:
        return max(count * _FLOAT_BYTES, REPEAT_BYTES), REPEAT_BYTES
    copies = {"Sigmoid": 1, "Tanh": 4 if is_half else 1}.get(name, 0)
    return copies * max(count * element_bytes, REPEAT_BYTES), copies * REPEAT_BYTES


def of_power(count: int, element_bytes: int, is_whole: bool, has_scalar: bool) -> Sizes:
    if element_bytes == 2 and not is_whole:
        copies, least = 14, REPEAT_BYTES // 2
    else:
        copies, least = (6 if is_whole else 4) + has_scalar, REPEAT_BYTES
    extra = 0 if is_whole else REPEAT_BYTES
    return copies * max(count * element_bytes, least) + extra, copies * least + extra


def of_reduction(
    kind: str, pattern: str, rows: int, columns: int, element_bytes: int, reuses_source: bool
) -> Sizes:
    if pattern == "RA":
        nbytes = _half_of(rows) * round_up(columns * element_bytes, BLOCK_BYTES)
        return (0 if reuses_source else nbytes,) * 2
    if kind in ("any", "all") and element_bytes == 1:
        return (round_up(columns, BLOCK_BYTES) * 2 + rows * BLOCK_BYTES,) * 2
    if reuses_source:
        return (REPEAT_BYTES if kind == "prod" else 0,) * 2
    return (_for_rows(kind, rows, columns, element_bytes),) * 2


def _for_rows(kind: str, rows: int, columns: int, element_bytes: int) -> int:
    row_bytes = columns * element_bytes
    folded_bytes = _half_of(columns if rows > 1 else columns + 1) * _FLOAT_BYTES
    if kind == "prod":
        return max(folded_bytes, BLOCK_BYTES) + rows * BLOCK_BYTES + REPEAT_BYTES
    if kind in ("sum", "mean"):
        return rows * folded_bytes if columns * _FLOAT_BYTES > REPEAT_BYTES else 0
    if row_bytes <= BLOCK_BYTES:
        return 0
    return rows * (BLOCK_BYTES if row_bytes < REPEAT_BYTES else REPEAT_BYTES)


def _half_of(count: int) -> int:
    """What is left when a list is first folded: the largest power of two below its length."""
    return 1 << max((count - 1).bit_length() - 1, 0)
