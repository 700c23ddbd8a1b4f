"""`largest_fit`: how large a program's parameter can grow before something gives out."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, NamedTuple, NoReturn

from explorer.analysis.compare.arguments import (
    DEFAULT_TARGETS,
    built_in,
    check_signature,
    is_one_target,
    labelled_targets,
    npus_among,
)
from explorer.analysis.compare.demands import Demands
from explorer.analysis.compare.labels import limit_label
from explorer.analysis.compare.outcome import (
    Outcome,
    ProgramNotSaved,
    on_device,
    run_on,
    whole_run,
    without_demands,
)
from explorer.analysis.compare.pickling import survives_pickling
from explorer.errors import ExplorerError, integer
from explorer.hardware.arch import Arch
from explorer.hardware.targets import Target
from explorer.machine.supervision import supervised_by
from explorer.messages import tr
from explorer.text import Table, Tabular
from explorer.trace.findings import Finding

MAX_SIZE = 2**22


class Search(NamedTuple):
    """A program of an architecture and a size, and where it is tried."""

    program: Callable[[Arch, int], object]
    targets: Mapping[str, Target]
    sizes: range
    unit: str = ""

    def outcome(self, label: str, size: int) -> Outcome:
        def program(arch: Arch) -> object:
            return self.program(arch, size)

        target = self.targets[label]
        if isinstance(target, Arch):
            return run_on(program, target, label)
        tried: list[Outcome] = []

        def runs() -> Iterator[Outcome]:
            for name, arch in npus_among(self.targets).items():
                tried.append(run_on(program, arch, name))
                yield tried[-1]

        if source := whole_run(program, runs()):
            return on_device(Demands.of(source.trace), target, label)
        return without_demands(target, label, tried[0])

    def __reduce__(self) -> tuple[Any, ...]:
        """A lambda cannot be pickled. The sizes found are still worth keeping without it."""
        program = self.program if survives_pickling(self.program) else _not_saved
        return Search, (program, *self[1:])

    def __deepcopy__(self, _memo: object) -> "Search":
        return self._replace(targets=dict(self.targets))


def _not_saved(_arch: Arch, _size: int) -> NoReturn:
    raise ProgramNotSaved(
        tr(
            "The program of this search could not be pickled, so it cannot run again. Define it "
            "with def, at the top of a module."
        )
    )


@dataclass(frozen=True, repr=False)
class Fit(Tabular):
    """`size` is the largest with no error, and `usable_size` the largest that also keeps out of
    reserved UB. Either is None if even the smallest does not."""

    label: str
    size: int | None
    usable_size: int | None
    failing_size: int | None  # the next size, or None if the search ended with nothing failing
    verdict: str  # at the failing size
    limit: str  # what gives out there: a buffer, a Vulkan demand or a kind of fault
    finding: Finding | None
    reason: str
    search: Search

    def size_text(self, size: int | None, short: bool = False) -> str:
        if size is None:
            return tr("unknown") if self.verdict == "unconfirmed" else tr("no size")
        if size != self.search.sizes[-1]:
            return f"{size:,}"
        return f"{size:,}+" if short else tr("{size:,} or more", size=size)

    def table(self) -> Table:
        return Fits([self]).table()


class Fits(Tabular, list[Fit]):
    """A list of fits that prints well."""

    def table(self) -> Table:
        rows = [
            (
                fit.label,
                fit.size_text(fit.size),
                fit.size_text(fit.usable_size),
                limit_label(fit.limit) or "-",
            )
            for fit in self
        ]
        notes = [
            tr(
                "{label}, at {size:,}: {reason}",
                label=fit.label,
                size=fit.failing_size,
                reason=fit.reason,
            )
            for fit in self
            if fit.finding
        ]
        unit = self[0].search.unit if self else ""
        header = (
            tr("Target"),
            tr("Within capacity"),
            tr("Within usable room"),
            tr("What gives out"),
        )
        if unit:
            return Table(
                tr("The largest size that fits, in {unit}", unit=unit), header, rows, notes
            )
        return Table(tr("The largest size that fits"), header, rows, notes)


@supervised_by(None)
def largest_fit(
    program: Any,
    targets: Any = DEFAULT_TARGETS,
    *,
    step: int | None = None,
    most: int | None = None,
    **arguments: Any,
) -> Fit | Fits:
    """The largest `size` at which `program(arch, size, **arguments)` runs without an error.

    Multiples of `step` are tried, up to `most`. One target gives a `Fit`, and several give a list.
    The search takes it that once a size fails, every larger one does.
    """
    unit, default_step, default_most = "", 1, MAX_SIZE
    if isinstance(program, str):
        sized = built_in(program)
        program, unit, default_step, default_most = sized.run, sized.unit, sized.step, sized.most
    if not callable(program):
        raise ExplorerError(
            tr(
                "largest_fit takes a function of an architecture and a size, or a built-in "
                "program's name, not {kind}.",
                kind=type(program).__name__,
            )
        )
    check_signature(program, "program(arch, size)", None, 1, **arguments)  # not prose
    step = integer("step", default_step if step is None else step, 1, 2**40)
    most = integer("most", max(default_most, step) if most is None else most, step, 2**48)
    sizes = range(step, most + 1, step)
    found = fits(Search(partial(program, **arguments), labelled_targets(targets), sizes, unit))
    return found[0] if is_one_target(targets) else found


def fits(search: Search, labels: Iterable[str] | None = None) -> Fits:
    """For these of its targets, or else for all."""
    return Fits(_fit(search, label) for label in labels or search.targets)


class _Trial(NamedTuple):
    """What is kept of an outcome. Its trace would hold on to all its memory."""

    ok: bool
    is_usable: bool
    verdict: str
    limit: str
    finding: Finding | None
    reason: str


def _fit(search: Search, label: str) -> Fit:
    @cache
    def trial(size: int) -> _Trial:
        outcome = search.outcome(label, size)
        is_usable = outcome.ok and not any(use.is_past_usable for use in outcome.buffers.values())
        return _Trial(
            outcome.ok, is_usable, outcome.verdict, outcome.limit, outcome.finding, outcome.brief()
        )

    sizes = search.sizes
    fitting = _leading(sizes, lambda size: trial(size).ok)
    usable = _leading(fitting, lambda size: trial(size).is_usable)
    size, usable_size = (found[-1] if found else None for found in (fitting, usable))
    if fitting == sizes:
        return Fit(label, size, usable_size, None, "fits", "", None, "", search)
    failing = sizes[len(fitting)]
    _, _, verdict, limit, finding, reason = trial(failing)
    return Fit(label, size, usable_size, failing, verdict, limit, finding, reason, search)


def _leading(sizes: range, passes: Callable[[int], bool]) -> range:
    """The sizes before the first that fails. Doubling comes before bisection, so that no run is
    more than twice as large as the answer."""
    passed, count = 0, 1
    while passed < len(sizes) and passes(sizes[count - 1]):
        passed, count = count, min(2 * count, len(sizes))
    if passed == len(sizes):
        return sizes
    return sizes[: bisect_left(sizes, True, passed, count - 1, key=lambda size: not passes(size))]
