"""What running a kernel, or a whole program, gives."""

from dataclasses import dataclass

from explorer.engine.dtypes import Array
from explorer.errors import ExplorerError
from explorer.messages import tr
from explorer.text import Table, Tabular
from explorer.trace.findings import Findings
from explorer.trace.trace import Trace

MAX_LINES_SHOWN = 10


class NotWrittenError(ExplorerError, KeyError):
    __str__ = ExplorerError.__str__


class Outputs(dict[str, Array]):
    """Every GM argument that the kernel wrote, by the name of its parameter."""

    def __missing__(self, name: str) -> Array:
        if not self:
            raise NotWrittenError(tr("The kernel wrote no argument. See run.trace.findings."))
        raise NotWrittenError(
            tr("The kernel wrote {names}, but not {name!r}.", names=list(self), name=str(name))
        )


@dataclass(repr=False, eq=False)
class KernelRun(Tabular):
    outputs: Outputs
    trace: Trace
    stdout: str
    stderr: str = ""

    @property
    def findings(self) -> Findings:
        return self.trace.findings

    def table(self) -> Table:
        rows = [(name, str(each.shape), each.dtype.name) for name, each in self.outputs.items()]
        summary = self.trace.table()
        header = (tr("Output"), tr("Shape"), tr("Type"))
        return Table(summary.title, header, rows, [*_said(self.findings), *_printed(self.stdout)])


@dataclass(repr=False, eq=False)
class ProgramRun(Tabular):
    returncode: int  # negative for the signal that ended it
    stdout: str
    stderr: str
    traces: list[Trace]  # one for each launch
    trace: Trace  # the last of them; an empty one if there was no launch

    @property
    def findings(self) -> Findings:
        """Those of every launch."""
        return Findings([finding for trace in self.traces for finding in trace.findings])

    def table(self) -> Table:
        title = tr("The program ended with code {code}", code=self.returncode)
        rows = [
            (str(n), each.table().title) for n, each in enumerate(self.traces[:MAX_LINES_SHOWN])
        ]
        notes = [*_said(self.findings), *_printed(self.stdout + self.stderr)]
        return Table(title, (tr("Launch"), tr("Trace")), rows, notes)


def _said(findings: Findings) -> list[str]:
    return [str(each) for each in findings[:MAX_LINES_SHOWN]]


def _printed(text: str) -> list[str]:
    lines = [line[:200] for line in text.splitlines() if line.strip()]
    if len(lines) <= MAX_LINES_SHOWN:
        return lines
    return [tr("The end of what it printed; stdout has all of it:"), *lines[-MAX_LINES_SHOWN:]]
