"""How UB is cut into banks. A bank's row is one block, and neighbouring blocks change group."""

from typing import NamedTuple

from explorer.hardware.buffers import BLOCK_BYTES


class Banks(NamedTuple):
    groups: int
    banks_per_group: int
    rows: int
    interleaved: bool  # whether a group's banks alternate, or each serves one range of UB
    reads_per_group: int  # at once, each from its own bank
    writes_trail: bool  # whether a repeat's writes coincide with the next repeat's reads

    def group(self, address: int) -> int:
        return address // BLOCK_BYTES % self.groups

    def bank(self, address: int) -> int:
        block = address // BLOCK_BYTES
        if self.interleaved:
            return block % (self.groups * self.banks_per_group)
        return self.group(address) + self.groups * (block // (self.groups * self.rows))

    def row(self, address: int) -> int:
        across = self.groups * (self.banks_per_group if self.interleaved else 1)
        return address // BLOCK_BYTES // across % self.rows


A2A3_BANKS = Banks(16, 3, rows=128, interleaved=False, reads_per_group=1, writes_trail=True)
A5_BANKS = Banks(8, 2, rows=512, interleaved=True, reads_per_group=2, writes_trail=False)
