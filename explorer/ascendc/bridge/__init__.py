"""The simulator's side of a running kernel: each call that C++ sends becomes one in Python."""

# Importing these registers their handlers.
from explorer.ascendc.bridge import (
    copies,
    cube,
    fixpipe,
    host,
    pools,
    printing,
    provided,
    queues,
    raw_pointers,
    tiling,
    vector,
)

__all__ = [
    "copies",
    "cube",
    "fixpipe",
    "host",
    "pools",
    "printing",
    "provided",
    "queues",
    "raw_pointers",
    "tiling",
    "vector",
]
