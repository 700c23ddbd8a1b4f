"""What an exercise is made of: a task, seeded cases, a budget and hints."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from math import ceil, prod
from numbers import Integral, Real
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from explorer.analysis.time.estimate import estimate
from explorer.engine.dtypes import Array, element_type
from explorer.errors import ExplorerError, as_float
from explorer.exercises.validation import fill_defaults, is_amount, is_dict_of, is_list_of, require
from explorer.hardware.lookup import get_arch
from explorer.kernels.lessons import counting
from explorer.messages import clauses, tr
from explorer.text import with_remark
from explorer.trace.record import Instruction
from explorer.trace.trace import Trace

Level = Literal["easy", "medium", "hard"]
_LEVEL_LABELS = {"easy": tr("easy"), "medium": tr("medium"), "hard": tr("hard")}
Rule = Callable[[Trace], str | None]  # a sentence on what a program does wrong, or None


class Inputs:
    """Seeded values. Those of seed 0 count up, so that the first picture is easy to read."""

    def __init__(self, seed: int) -> None:
        self.seed, self.rng = seed, np.random.default_rng(seed)

    def distinct(self, *shape: int, dtype: str = "float32") -> Array:
        """Whole numbers that differ as far as the type allows, so that a misplaced one shows."""
        count = prod(shape)
        pool = counting(4 * count, dtype)
        return (self.rng.permutation(pool) if self.seed else pool)[:count].reshape(shape)

    def small(self, *shape: int, dtype: str = "float32") -> Array:
        """Whole numbers from 1 to 8, whose sums and products are exact."""
        digits = self.rng.integers(0, 8, shape) if self.seed else np.indices(shape)[-1] % 8
        return np.asarray(digits + 1, element_type(dtype))


def copies_in(trace: Trace) -> list[Instruction]:
    return [each for each in trace.instructions if each.bytes_moved("GM", "read")]


def _most_by_a_core(kind: str, trace: Trace) -> int:
    moved: Counter[int] = Counter()
    for each in trace.instructions:
        moved[each.core] += each.bytes_moved("GM", kind)
    return max(moved.values(), default=0)


def _estimated_us(trace: Trace) -> float:
    """Rounded up, so that a time over the limit never reads like the limit itself."""
    return ceil(100 * (estimate(trace).duration_us or 0)) / 100


_MEASURES: dict[str, tuple[str, Callable[[Trace], float]]] = {
    "ub_bytes": (tr("bytes of UB"), lambda trace: trace.peak("UB")),
    "gm_read_bytes": (tr("bytes read from GM"), lambda trace: trace.bytes_moved("GM", "read")),
    "core_write_bytes": (tr("bytes written to GM by one core"), partial(_most_by_a_core, "write")),
    "core_read_bytes": (tr("bytes read from GM by one core"), partial(_most_by_a_core, "read")),
    "copies_in": (tr("copies from GM"), lambda trace: len(copies_in(trace))),
    "instructions": (tr("instructions"), lambda trace: len(trace.instructions)),
    "time_us": (tr("µs of estimated time"), _estimated_us),
}


class Cost(NamedTuple):
    what: str
    used: float
    allowed: float


class Budget(NamedTuple):
    """The most that an answer may use. None sets no limit."""

    ub_bytes: int | None = None
    gm_read_bytes: int | None = None
    core_write_bytes: int | None = None
    copies_in: int | None = None
    instructions: int | None = None
    core_read_bytes: int | None = None
    time_us: float | None = None  # by `estimate`

    def limits(self) -> list[tuple[str, float]]:
        """Each limit that is set, after the words for what it counts."""
        return [
            (_MEASURES[n][0], limit) for n, limit in self._asdict().items() if limit is not None
        ]

    def costs(self, trace: Trace) -> list[Cost]:
        return [
            Cost(what, measure(trace), limit)
            for name, (what, measure) in _MEASURES.items()
            if (limit := getattr(self, name)) is not None
        ]


@dataclass(frozen=True)
class Case:
    """One input of an exercise. An answer is called with a machine, then `inputs`, `outputs`
    and `numbers` in order. A masked element of an output must be left without a value."""

    inputs: Mapping[str, Array]
    outputs: Mapping[str, Array]
    numbers: Mapping[str, int] = field(default_factory=dict)
    budget: Budget = field(default_factory=Budget)
    buffers: Mapping[str, str] = field(default_factory=dict)  # of the tensors that are not in GM
    arch: str = "A2A3"
    cores: int = 1

    def __post_init__(self) -> None:
        fill_defaults(self)
        require(self, "inputs", is_dict_of(self.inputs, np.ndarray), "{'x': inputs.distinct(8)}")
        require(self, "outputs", is_dict_of(self.outputs, np.ndarray), "{'y': -x}")
        require(self, "numbers", is_dict_of(self.numbers, Real), "{'count': 8}")
        require(self, "buffers", is_dict_of(self.buffers, str), "{'x': 'UB'}")
        require(self, "budget", isinstance(self.budget, Budget), "Budget(ub_bytes=256)")
        require(self, "cores", isinstance(self.cores, Integral), "4")
        for name, limit in self.budget._asdict().items():
            require(self.budget, name, limit is None or is_amount(limit), "256")
        if self.budget.time_us is not None and get_arch(self.arch).rates is None:
            raise ExplorerError(
                tr("The rates of {arch} are unknown, so time_us cannot be checked.", arch=self.arch)
            )

    @property
    def arguments(self) -> list[str]:
        return ["m", *self.inputs, *self.outputs, *self.numbers]

    def kernel_signature(self) -> str:
        tensors = [f"GM_ADDR {name}" for name in (*self.inputs, *self.outputs)]
        numbers = [
            f"{'float' if isinstance(value, float) else 'uint32_t'} {name}"
            for name, value in self.numbers.items()
        ]
        return f"answer({', '.join(tensors + numbers)})"

    def buffer(self, name: str) -> str:
        return self.buffers.get(name, "GM")

    def __str__(self) -> str:
        """What tells it from other cases: 'A2A3 (float32, rows = 12)'."""
        types = [values.dtype.name for values in self.inputs.values()][:1]
        numbers = [f"{name} = {value:,}" for name, value in self.numbers.items()]
        return str(with_remark(self.arch, clauses(*types, *numbers)))


@dataclass(frozen=True, kw_only=True)
class Exercise:
    """`make(inputs, *size)` gives a case for each of `sizes`. Text in `backticks` is code."""

    name: str
    task: str
    make: Callable[..., Case]
    hints: Sequence[str] = ()
    advice: Mapping[str, str] = field(default_factory=dict)  # the hint for a finding, by its code
    sizes: Sequence[tuple[Any, ...]] = ((),)
    level: Level = "easy"
    lesson: int | None = None
    sync: str = "auto"
    needs: tuple[str, ...] = ()  # instructions that must be used; GetValue is refused unless here
    rules: tuple[Rule, ...] = ()
    tolerance: float = 0  # relative, for results that depend on the order of rounding
    language: str = "python"  # or "ascendc", for an answer that is the text of a kernel
    is_repair: bool = False  # the learner starts from a broken program, and does the diagnosis

    def __post_init__(self) -> None:
        fill_defaults(self)
        for name, example in (("name", "'negate'"), ("task", "'`y = -x`'"), ("level", "'easy'")):
            require(self, name, isinstance(getattr(self, name), str), example)
        require(self, "sync", isinstance(self.sync, str), "'flags'")
        require(self, "make", callable(self.make), "lambda inputs: Case(...)")  # not prose
        require(self, "hints", is_list_of(self.hints, str), "['...', '...']")
        require(self, "advice", is_dict_of(self.advice, str), "{'bounds': '...'}")
        require(self, "sizes", is_list_of(self.sizes, tuple | list), "[(16,), (64,)]")
        require(self, "needs", is_list_of(self.needs, str), "('Brcb',)")
        require(self, "rules", is_list_of(self.rules, Callable), "(rule,)")
        is_finite = math.isfinite(as_float(self.tolerance))
        require(self, "tolerance", is_amount(self.tolerance) and is_finite, "1e-5")
        require(self, "is_repair", isinstance(self.is_repair, int | np.bool_), "True")
        is_known = isinstance(self.language, str) and self.language in ("python", "ascendc")
        require(self, "language", is_known, "'ascendc'")
        if not self.sizes:
            raise ExplorerError(
                tr("sizes is empty, so {name} would pass any answer.", name=self.name)
            )

    @property
    def level_label(self) -> str:
        return _LEVEL_LABELS.get(self.level, self.level)

    def case(self, size: tuple[Any, ...] | None = None, seed: int = 0) -> Case:
        case = self.make(Inputs(seed), *(self.sizes[0] if size is None else size))
        if not isinstance(case, Case):
            raise ExplorerError(
                tr("make must return a Case, not {kind}.", kind=type(case).__name__)
            )
        return case

    def signature(self) -> str:
        if self.language == "ascendc":
            return self.case().kernel_signature()
        return f"def answer({', '.join(self.case().arguments)})"  # not prose


def in_ub(*names: str) -> dict[str, str]:
    return dict.fromkeys(names, "UB")


def left_unwritten(shape: int | tuple[int, ...], dtype: DTypeLike) -> Array:
    """An output of which nothing is to be written, until parts of it are assigned."""
    return np.ma.masked_array(np.zeros(shape, dtype), mask=True)
