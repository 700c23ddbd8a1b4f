"""The calls with which a core waits for others. The same rules serve Python and C++."""

from collections.abc import Callable, Collection, Hashable
from functools import partial

from explorer.engine.limits import MAX_CORES
from explorer.engine.tensor import Tensor
from explorer.errors import ExplorerError, integer, switch, unknown
from explorer.hardware.buffers import BLOCK_BYTES
from explorer.hardware.cores import CROSS_CORE_FLAG_IDS, MAX_FLAG_COUNT
from explorer.hardware.vector import PIPES
from explorer.instructions.between_cores import (
    CROSS_CORE_SET_FLAG,
    CROSS_CORE_WAIT_FLAG,
    IB_SET,
    IB_WAIT,
    ONE_VECTOR_CORE_MODE,
    SOFTWARE_SYNC_ALL,
    SYNC_ALL,
    WORD,
)
from explorer.instructions.definition import Definition, Family, Tensors
from explorer.instructions.sync import pipe_name
from explorer.machine.recorder import Recorder
from explorer.machine.scheduler import Wait
from explorer.machine.shared import Shared
from explorer.machine.signals import Route, Signal
from explorer.messages import tr
from explorer.trace.core_order import Progress
from explorer.trace.findings import Finding

_MODES = (0, 1, 2, ONE_VECTOR_CORE_MODE)
_MAX_ID = 2**16 - 1
_BARRIER_HINT = tr("Every core must call SyncAll equally often, even one that has no work.")
_FLAG_HINT = tr(
    "Each wait needs a CrossCoreSetFlag with its id from every sender: in mode 0 all cores of its "
    "kind, in mode 1 the block's vector cores, and in mode 2 the block's cores of the other kind."
)
_IB_HINT = tr(
    "IBSet and IBWait take turns, with the same workspace, blockIdx and eventID. The workspace "
    "must start as zeros."
)


class Waits(Family):
    index: int
    _shared: Shared
    _recorder: Recorder

    @property
    def is_cube(self) -> bool:
        """Whether the launch made this a cube core: ASCEND_IS_AIC."""
        return self._shared.signals.places[self.index].is_cube

    @property
    def block_idx(self) -> int:
        """GetBlockIdx: its number among the cores of its kind."""
        return self.index - self._shared.signals.of_its_kind(self.index)[0]

    @property
    def sub_block_idx(self) -> int:
        """GetSubBlockIdx: its number among its block's cores of its kind."""
        return self._shared.signals.places[self.index].index_in_block

    def sync_all(
        self,
        gm_workspace: Tensor | None = None,
        ub_workspace: Tensor | None = None,
        used_cores: int = 0,
        *,
        vector_only: bool = True,
    ) -> None:
        """SyncAll: wait for every core of this kind or, unless `vector_only`, of both kinds.

        With two int32 workspaces it is the software form, for the first `used_cores` vector cores.
        """
        signals, vector_only = self._shared.signals, switch("vector_only", vector_only)
        if gm_workspace is not None or ub_workspace is not None or used_cores:
            self._software_sync_all(self._workspaces(gm_workspace, ub_workspace), used_cores)
            return
        cores = signals.of_its_kind(self.index) if vector_only else signals.every_core
        self._require_turn("SyncAll", would_wait=len(cores) > 1)
        self._issue(SYNC_ALL, {}, (vector_only,))
        self._meet(Route(("SyncAll", vector_only), cores, cores))

    def cross_core_set_flag(self, mode: int, pipe: str, flag_id: int) -> None:
        """CrossCoreSetFlag: signal once `pipe` has finished all that came before.

        Mode 0 joins all cores of this kind, mode 1 a block's vector cores, and mode 2 a block's
        cube core with its vector cores. Mode 4 joins it with one of them.
        """
        mode, pipe = integer("mode", mode), pipe_name(pipe)
        flag_id = integer("flag_id", flag_id, 0, _MAX_ID)
        if mode not in _MODES:
            raise unknown("mode", mode, map(str, _MODES))
        self._issue(CROSS_CORE_SET_FLAG, {}, (mode, pipe, flag_id))
        route = self._shared.signals.flag_route(self.index, mode, flag_id)
        self._shared.signals.send(route, self.index, self._latest, self._progress(pipe))
        self._check_flag_count(route, flag_id)

    def cross_core_wait_flag(self, flag_id: int, mode: int = 0) -> None:
        """CrossCoreWaitFlag: hold every pipe until the flag has come. Only mode 4 need be given."""
        flag = flag_id = integer("flag_id", flag_id, 0, _MAX_ID)
        if integer("mode", mode) != ONE_VECTOR_CORE_MODE:
            flag %= CROSS_CORE_FLAG_IDS
        has_arrived = self._shared.signals.has_arrived(self.index, flag)
        self._require_turn("CrossCoreWaitFlag", would_wait=not has_arrived)
        self._issue(CROSS_CORE_WAIT_FLAG, {}, (flag_id,))
        self._receive("CrossCoreWaitFlag", flag, _FLAG_HINT)

    def ib_set(
        self,
        gm_workspace: Tensor,
        ub_workspace: Tensor,
        block_idx: int,
        event_id: int,
        vector_only: bool = True,
    ) -> None:
        """IBSet: wait until a flag in GM is down, and raise it."""
        tensors = self._workspaces(gm_workspace, ub_workspace)
        self._use_gm_flag(IB_SET, tensors, block_idx, event_id, vector_only)

    def ib_wait(
        self,
        gm_workspace: Tensor,
        ub_workspace: Tensor,
        block_idx: int,
        event_id: int,
        vector_only: bool = True,
    ) -> None:
        """IBWait: wait until a flag in GM is up, and lower it."""
        tensors = self._workspaces(gm_workspace, ub_workspace)
        self._use_gm_flag(IB_WAIT, tensors, block_idx, event_id, vector_only)

    def _workspaces(self, in_gm: object, in_ub: object) -> Tensors:
        checked = self._operands(gm_workspace=in_gm, ub_workspace=in_ub)
        return dict(zip(("dst", "ubWorkspace"), checked.values(), strict=True))

    def _software_sync_all(self, tensors: Tensors, used_cores: int) -> None:
        cores = self._shared.signals.vector_cores
        if self.is_cube:
            return
        count = integer("used_cores", used_cores, 0, len(cores)) or len(cores)
        self._require_turn("SyncAll", would_wait=cores[:count] != (self.index,))
        route = Route(("SyncAll", "GM", tensors["dst"].address), cores[:count], cores)
        self._check_counter(tensors["dst"], route.flag)
        self._issue(SOFTWARE_SYNC_ALL, tensors, (self.index, count))
        self._meet(route)

    def _check_counter(self, workspace: Tensor, barrier: Hashable) -> None:
        """The barrier holds only if all the cores count from the same number."""
        counters = self._shared.signals.first_counters.setdefault(barrier, {})
        if self.index in counters or (own := _word(workspace, self.index)) is None:
            return
        counters[self.index] = own
        if own != next(iter(counters.values())):
            message = tr(
                "SyncAll's workspace {name} does not start as zeros, so on a device the cores may "
                "pass it early, or hang.",
                name=workspace.name,
            )
            hint = tr("Fill it with zeros first, 32 bytes for each core.")
            finding = Finding("uninitialized", "warning", message, hint)
            self._shared.reporter.report([finding], self.index)

    def _check_flag_count(self, route: Route, flag_id: int) -> None:
        """A device may run the cores in this order too, and then the count overflows."""
        if full := self._shared.signals.receivers_over(route, MAX_FLAG_COUNT):
            message = tr(
                "Flag {id} can reach core {core} {times} times before that core waits for it, but "
                "its count holds only {most}. A device then stops the kernel.",
                id=flag_id,
                core=full[0],
                times=MAX_FLAG_COUNT + 1,
                most=MAX_FLAG_COUNT,
            )
            hint = tr("Let the receiver answer with another flag, and wait for that in the sender.")
            finding = Finding("range", "warning", message, hint, subject="flag_count")
            self._shared.reporter.report([finding], self.index)

    def _meet(self, route: Route) -> None:
        if self.index in route.senders:
            self._shared.signals.send(route, self.index, self._latest, self._progress("ALL"))
        self._receive("SyncAll", route.flag, _BARRIER_HINT)

    def _receive(self, name: str, flag: Hashable, hint: str) -> None:
        signals, core, instruction = self._shared.signals, self.index, self._latest
        self._wait(
            name,
            is_over=partial(signals.has_arrived, core, flag),
            finish=lambda: self._learn(signals.take(core, flag), instruction),
            awaited_cores=partial(signals.awaited_cores, core, flag),
            hint=hint,
        )

    def _use_gm_flag(
        self, call: Definition, tensors: Tensors, block_idx: int, event_id: int, vector_only: bool
    ) -> None:
        signals, workspace = self._shared.signals, tensors["dst"]
        block_idx = integer("block_idx", block_idx, 0, MAX_CORES)
        event_id = integer("event_id", event_id, 0, _MAX_ID)
        slots_of_event = signals.places[0].blocks * (1 if switch("vector_only", vector_only) else 2)
        slot = event_id * slots_of_event + block_idx

        def is_over() -> bool:
            """A word that cannot be read holds nothing up, so that the call reports it."""
            return _word(workspace, slot) in (None, int(call is IB_WAIT))

        def finish() -> None:
            self._issue(call, tensors, (slot, block_idx, event_id))
            address = workspace.address + slot * BLOCK_BYTES
            if last := signals.in_gm.get(address):
                self._learn(last, self._latest)
            signals.in_gm[address] = signals.logged([self._latest], self._progress("ALL"))

        if not self.is_cube:
            self._require_turn(call.name, would_wait=not is_over())
            self._wait(call.name, is_over, finish, list, _IB_HINT)

    def _require_turn(self, name: str, would_wait: bool) -> None:
        """Only the core whose turn it is can be suspended."""
        scheduler = self._shared.scheduler
        if scheduler is None and would_wait:
            raise ExplorerError(
                tr(
                    "{name} has to wait for another core, and only a launch can suspend one. Put "
                    "the kernel in a function body(core), and call m.launch(body).",
                    name=name,
                )
            )
        if scheduler and scheduler.running != self.index:
            raise ExplorerError(
                tr(
                    "{name} is called on core {core}, but core {running} is running. Call it on "
                    "the core that the launch passes to your function.",
                    name=name,
                    core=self.index,
                    running=scheduler.running,
                )
            )

    def _wait(
        self,
        name: str,
        is_over: Callable[[], bool],
        finish: Callable[[], None],
        awaited_cores: Callable[[], Collection[int]],
        hint: str,
    ) -> None:
        scheduler = self._shared.scheduler
        # The last core to reach a barrier gives up its turn too, so that all go on in order.
        if is_over() and not (scheduler and name == "SyncAll"):
            finish()
        elif scheduler:
            location = self._shared.reporter.locator.location()
            scheduler.hold(self.index, Wait(name, location, is_over, finish, awaited_cores, hint))

    @property
    def _latest(self) -> int:
        """The index of the instruction that has just been recorded."""
        return len(self._shared.trace.instructions) - 1

    def _progress(self, pipe: str) -> Progress:
        """All that has finished, on any core, once one of this core's pipes has got here."""
        progress = self._shared.trace.core_order.known_to(self.index, self._latest + 1).copy()
        finished = self._recorder.finished_before(self._latest, pipe)
        progress[self.index] = [finished[each] for each in PIPES]
        return progress

    def _learn(self, signal: Signal, instruction: int) -> None:
        signal.sync.waits.append(instruction)
        self._shared.trace.core_order.learn(self.index, self._latest + 1, signal.progress)
        own = signal.progress[self.index].tolist()
        self._recorder.hold_every_pipe(dict(zip(PIPES, own, strict=True)))


def _word(workspace: Tensor, slot: int) -> int | None:
    """The number in one block of a workspace. None if it has no such block."""
    address = workspace.address + slot * BLOCK_BYTES
    end = address + WORD.itemsize
    if workspace.buffer != "GM" or workspace.dtype != WORD or end > workspace.end:
        return None
    return int(workspace.store.span(address, end).values.view(WORD)[0])
