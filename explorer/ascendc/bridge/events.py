"""Event ids. TPipe's queues and a kernel's own AllocEventID draw on the same few."""

from collections import defaultdict

from explorer.hardware.arch import Arch


class EventIds:
    def __init__(self, arch: Arch) -> None:
        self.count = min(arch.sync.flag_ids, arch.sync.confirmed_flag_ids)
        self._taken: defaultdict[str, set[int]] = defaultdict(set)

    def lowest_free(self, event: str) -> int | None:
        taken = self._taken[event]
        return next((n for n in range(self.count) if n not in taken), None) if taken else 0

    def take(self, event: str, event_id: int) -> None:
        self._taken[event].add(event_id)

    def release(self, event: str, event_id: int) -> None:
        self._taken[event].discard(event_id)

    def release_all(self) -> None:
        self._taken.clear()
