"""A file holds no results, since loading works them out again. A checksum shows that they agree."""

import zlib

from explorer.engine.memory import PAGE_BYTES, Memory


def checksum(memory: Memory) -> int:
    """Of every page with a byte that is not 0, so that it does not matter which were touched."""
    total = 0
    for place, store in sorted(memory.items()):
        for first, end in store.touched_spans():
            for start in range(first, end, PAGE_BYTES):
                page = store.values[start : start + PAGE_BYTES]
                if page.any():
                    total = zlib.crc32(page.data, zlib.crc32(repr((place, start)).encode(), total))
    return total
