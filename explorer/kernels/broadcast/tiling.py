"""A tiling: ATVC's fields, and the share of the output that they give each core."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from explorer.errors import ExplorerError, choice, integer, integers
from explorer.kernels.broadcast.axes import AB, BA, Axes
from explorer.messages import tr
from explorer.text import Table, Tabular, listed

WORKSPACE_BYTES = 16 * 2**20
FACTORS = ("A0", "A11", "A12", "A2", "B0", "B1", "B2")
MEANING = {
    "A0": tr("cores along A"),
    "A11": tr("copy-ins per core"),
    "A12": tr("tiles fed by one copy-in"),
    "A2": tr("the tile's size along A"),
    "B0": tr("cores along B"),
    "B1": tr("places to which a tile is copied"),
    "B2": tr("the tile's size along B"),
    "coreNum": tr("cores in use"),
    "basicBlock": tr("bytes that a tile may take"),
    "factorACntPerCore": tr("elements per core along A"),
    "factorATotalCnt": tr("the same as A0"),
    "factorBCntPerCore": tr("elements per core along B"),
    "factorBTotalCnt": tr("the same as B0"),
}
FIELDS = (*MEANING, "shape", "dstShape", "patternID", "workspaceSize")


class Share(NamedTuple):
    """What one core writes: these elements along A and B, in each of these batches."""

    batches: range
    along_a: range
    along_b: range


@dataclass(frozen=True, repr=False)
class Tiling(Tabular):
    """The fields keep ATVC's names. `working` shows how the tiler arrived at them."""

    axes: Axes
    A0: int
    A11: int
    A12: int
    A2: int
    B0: int
    B1: int
    B2: int
    coreNum: int
    basicBlock: int
    factorACntPerCore: int
    factorATotalCnt: int
    factorBCntPerCore: int
    factorBTotalCnt: int
    workspaceSize: int = WORKSPACE_BYTES
    batch_cores: int = 1  # how many grids of A0 × B0 cores share the batches
    working: tuple[tuple[str, str], ...] = field(default=(), compare=False)
    notes: tuple[str, ...] = field(default=(), compare=False)
    beyond_atvc: tuple[str, ...] = field(default=(), compare=False)

    def to_atvc(self) -> dict[str, Any]:
        """The tiling under the names that ATVC prints."""
        axes = self.axes
        return {name: getattr(self, name) for name in MEANING} | {
            "shape": list(axes.oriented(axes.a, 1)),
            "dstShape": list(axes.rows_and_columns),
            "patternID": axes.pattern,
            "workspaceSize": self.workspaceSize,
        }

    def share(self, core: int) -> Share:
        grid, within = divmod(core, self.A0 * self.B0) if self.batch_cores > 1 else (0, core)
        a = within // self.B0 * self.factorACntPerCore
        b = within % self.B0 * self.factorBCntPerCore
        return Share(
            range(grid, self.axes.batches, self.batch_cores),
            range(a, min(a + self.A11 * self.A12 * self.A2, self.axes.a)),
            range(b, min(b + self.B1 * self.B2, self.axes.b)),
        )

    def table(self) -> Table:
        atvc, working = self.to_atvc(), dict(self.working)
        rows = [
            (n, f"{atvc[n]:,}", MEANING[n], working.get(n, ""))
            for n in dict.fromkeys([*working, *MEANING])
        ]
        header = (tr("Field"), tr("Value"), tr("Meaning"), tr("Working") if working else "")
        return Table(self._title(), header, rows, [*self.notes, *self.beyond_atvc_notes()])

    def beyond_atvc_notes(self) -> list[str]:
        return [tr("Beyond ATVC: {reason}", reason=reason) for reason in self.beyond_atvc]

    def _title(self) -> str:
        atvc, batches = self.to_atvc(), self.axes.batches
        shapes = f"{atvc['shape']} → {atvc['dstShape']}"
        pattern = tr("AB, a column widened") if self.axes.pattern == AB else tr("BA, a row stacked")
        if batches > 1:
            return tr(
                "{shapes}, {batches:,} times ({pattern})",
                shapes=shapes,
                batches=batches,
                pattern=pattern,
            )
        return tr("{shapes} ({pattern})", shapes=shapes, pattern=pattern)


def from_atvc(given: Mapping[str, Any]) -> Tiling:
    """A tiling with exactly these fields, whether or not they make sense together."""
    fields = {choice(tr("tiling field"), name, FIELDS): value for name, value in given.items()}
    fields.setdefault("workspaceSize", WORKSPACE_BYTES)
    if missing := [name for name in FIELDS if name not in fields]:
        raise ExplorerError(tr("The tiling lacks {missing}.", missing=listed(missing)))
    pattern = integer("patternID", fields["patternID"])
    if pattern not in (AB, BA):
        raise ExplorerError(
            tr(
                "patternID must be {ab} (AB) or {ba} (BA), not {pattern}.",
                ab=AB,
                ba=BA,
                pattern=pattern,
            )
        )
    shape, target = (
        list(integers(n, fields[n], (f"{n}[0]", f"{n}[1]")).values()) for n in ("shape", "dstShape")
    )
    a, b = target if pattern == AB else target[::-1]
    axes = Axes(a, b, pattern)
    if shape != list(axes.oriented(axes.a, 1)) or min(target) < 1:
        raise ExplorerError(
            tr(
                "shape {shape} and dstShape {target} do not match patternID {pattern}.",
                shape=str(shape),
                target=str(target),
                pattern=pattern,
            )
        )
    numbers: dict[str, Any] = {
        name: integer(name, fields[name], int(name in FACTORS))
        for name in (*MEANING, "workspaceSize")
    }
    return Tiling(axes, **numbers)
