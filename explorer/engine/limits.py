"""How much the simulator takes on. Each limit is far above any real kernel."""

from explorer.errors import ExplorerError
from explorer.text import size_text

MOST_ADDRESS = 2**48
MOST_CORES = 1024
MOST_QUEUE_BUFFERS = 64
MOST_INSTRUCTIONS = 2_000_000
MOST_GM_BYTES = 2 * 2**30
MOST_OVERRUN_BYTES = 16 * 2**20  # how far past the end of a buffer its bytes are still simulated


def check_simulated(name: str, end: int, limit: int) -> None:
    if end > limit:
        raise ExplorerError(
            f"{name} ends at byte {end:,}. Bytes are simulated only up to "
            f"{size_text(MOST_OVERRUN_BYTES)} past the end of their buffer."
        )
