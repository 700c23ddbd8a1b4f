"""How much the simulator takes on. Each limit is far above any real kernel."""

from explorer.errors import ExplorerError
from explorer.messages import tr
from explorer.text import size_text

MAX_ADDRESS = 2**48
MAX_CORES = 1024
MAX_QUEUE_BUFFERS = 64
MAX_INSTRUCTIONS = 2_000_000
MAX_GM_BYTES = 2 * 2**30
MAX_OVERRUN_BYTES = 16 * 2**20  # how far past the end of a buffer its bytes are still simulated


def check_simulated(name: str, end: int, limit: int) -> None:
    if end > limit:
        raise ExplorerError(
            tr(
                "{name} ends at byte {end:,}. Bytes are simulated only up to {overrun} past the "
                "end of their buffer.",
                name=name,
                end=end,
                overrun=size_text(MAX_OVERRUN_BYTES),
            )
        )


def check_gm_size(name: str, end: int) -> None:
    if end > MAX_GM_BYTES:
        raise ExplorerError(
            tr(
                "With {name}, GM would hold {end:,} bytes. The limit is {limit}.",
                name=name,
                end=end,
                limit=size_text(MAX_GM_BYTES),
            )
        )
