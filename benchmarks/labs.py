"""What a drag of the tile lab's slider costs, and what the estimate adds to two other labs."""

import sys
from typing import Any

import explorer as ex
from benchmarks.timing import report, seconds
from explorer.kernels.activation import activation
from explorer.widgets.app import Explorer


def drag(tile: int) -> tuple[str, float, float]:
    panel = Explorer(panel="tiles")
    moved, run = seconds(
        lambda: panel.set(tile=tile), lambda: activation("A2A3", "silu", tile, 2), rounds=5
    )
    return f"a drag to {tile:,}, to its run", moved / run, 5


def estimate_share(**settings: Any) -> tuple[str, float, float]:
    panel = Explorer(**settings)
    changed, estimated = seconds(
        lambda: panel.set(**settings), lambda: repr(ex.estimate(panel.trace)), rounds=5
    )
    return f"the estimate, to a change in {settings['panel']}", estimated / changed, 0.25


def main() -> int:
    broadcast = estimate_share(panel="broadcast", shape_in=(4096, 1), shape_out=(4096, 4096))
    quantize = estimate_share(panel="quantize", m=256, n=256, k=256)
    return report([drag(512), drag(8192), broadcast, quantize])


if __name__ == "__main__":
    sys.exit(main())
