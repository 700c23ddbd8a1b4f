"""The bytes that go between the child and the simulator. runtime/channel.cpp writes them."""

from collections.abc import Iterator
from mmap import mmap
from struct import Struct
from typing import NamedTuple

import numpy as np

from explorer.ascendc.building.build import CUBE_LIBRARY, PROGRAM
from explorer.ascendc.source_map import Frame

MAX_TRANSFER_BYTES = 2**20

# struct Channel and struct Stack, in runtime/runtime.h
_HEADER = Struct("=QQQqQ")
_STACK = Struct("=q40Q")
_CALLS_START = 4096
_REPLY_START = _CALLS_START + 2**16 + 2 * MAX_TRANSFER_BYTES
CHANNEL_BYTES = _REPLY_START + 2 * MAX_TRANSFER_BYTES

RECORD_HEADER = Struct("=II")  # a site's number, and the record's size
TENSOR = Struct("=qq")  # a handle or an address, and an offset in bytes

# How each kind of argument lies in a call. Text and None are part of the site, and take no room;
# bytes are all that follows the other arguments.
_FORMATS = {"i": "q", "u": "Q", "b": "?7x", "v": "8s", "L": "16s", "G": "16s"}
_ZEROS = bytes(64)


class Argument(NamedTuple):
    kind: str  # a letter; include/explorer/bridge.h gives one to each kind
    text: str  # the name of a type, the text itself, or how many bytes its fields take

    @property
    def format(self) -> str:
        return f"{self.text}s" if self.kind == "f" else _FORMATS.get(self.kind, "0s")


class SiteDefinition(NamedTuple):
    name: str
    stack: list[Frame]
    arguments: list[Argument]


class Death(NamedTuple):
    signal: int  # 0 if the child did not say
    address: int
    stack: list[Frame]


class Channel:
    def __init__(self, memory: mmap) -> None:
        self._memory = memory

    def take_calls(self) -> bytes:
        used_bytes = _HEADER.unpack_from(self._memory)[0]
        self._memory[:8] = _ZEROS[:8]
        return self._memory[_CALLS_START : min(_CALLS_START + used_bytes, _REPLY_START)]

    def answer(self, reply: bytes) -> None:
        """Zeros follow it, to end a text and to stand in for a result that could not be had."""
        self._memory[_REPLY_START : _REPLY_START + len(reply) + len(_ZEROS)] = reply + _ZEROS

    def site_definition(self, contents: bytes) -> SiteDefinition:
        name, *arguments = contents[_STACK.size : -1].decode(errors="replace").split("\0")
        stack = list(self._frames(contents))
        return SiteDefinition(name, stack, [Argument(each[0], each[1:]) for each in arguments])

    def death(self) -> Death:
        *_, signal, address = _HEADER.unpack_from(self._memory)
        stack = self._memory[_HEADER.size : _HEADER.size + _STACK.size]
        return Death(signal, address, list(self._frames(stack)))

    def _frames(self, stack: bytes) -> Iterator[Frame]:
        _, program_start, cube_start, _, _ = _HEADER.unpack_from(self._memory)
        depth, *addresses = _STACK.unpack_from(stack)
        for address in addresses[:depth]:
            # An address in some other library is beyond every line of either.
            if 0 < cube_start <= address and not cube_start < program_start <= address:
                yield CUBE_LIBRARY, address - cube_start
            else:
                yield PROGRAM, address - program_start


def reply_bytes(result: object) -> bytes:
    """What a handler gave, as the child reads it."""
    if result is None or isinstance(result, bytes):
        return result or b""
    if isinstance(result, np.generic):
        return result.tobytes()
    numbers = result if isinstance(result, tuple) else (result,)
    return b"".join((int(each) % 2**64).to_bytes(8, "little") for each in numbers)
