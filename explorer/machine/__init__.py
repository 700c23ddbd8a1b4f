"""The machine that programs call. Instructions keep AscendC's names, argument order and units."""

from explorer.machine.core import Core, Machine

__all__ = ["Core", "Machine"]
