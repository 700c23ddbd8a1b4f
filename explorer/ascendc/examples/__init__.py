"""Kernels to start from, each also with one mistake that real kernels have had."""

import re
from importlib.resources import files
from typing import NamedTuple

from explorer.messages import Message, tr

# Each is an id in the catalogue. A translation takes the same line, so line numbers hold in both.
COMMENT = re.compile(r"(?<=// ).+")


class Example(NamedTuple):
    label: str
    file: str
    english_code: str
    arguments: str  # Python, as the lab's arguments box holds it

    @property
    def code(self) -> str:
        """With its comments in the language now in use."""
        return COMMENT.sub(lambda comment: Message(comment[0], {}), self.english_code)

    def broken(self, right: str, wrong: str) -> "Example":
        label = tr("{example}, broken", example=self.label)
        return self._replace(label=label, english_code=self.english_code.replace(right, wrong))


def _example(label: str, file: str, *arguments: str) -> Example:
    code = (files(__package__) / file).read_text("utf-8")
    return Example(label, file, code, "".join(f"{line}\n" for line in arguments))


_RANDOM_ROWS = (
    "rng = np.random.default_rng(0)",
    "x = rng.integers(-9, 10, (rows, 64))",
    'x = x.astype("float32")',
)
_BRCB = _example(
    "Brcb", "brcb.cpp", 'x = np.arange(1, 17, dtype="float32")', 'y = Output((16, 8), "float32")'
)
_SOFTMAX = _example(
    *(tr("Row softmax"), "softmax.cpp"),
    "rows = 12",
    *_RANDOM_ROWS,
    'y = Output((rows, 64), "float32")',
)
_BROADCAST = _example(
    *(tr("Broadcast"), "broadcast.cpp"),
    "rows = 32",
    'x = np.arange(rows, dtype="float32")',
    'y = Output((rows, 64), "float32")',
    "cores = 2",
)
_QUANTIZE = _example(
    *(tr("Quantization"), "quantize.cpp"),
    "rows = 12",
    *_RANDOM_ROWS,
    "x *= rng.integers(0, 5, (rows, 1))",
    'q = Output((rows, 64), "int8")',
    'scales = Output(rows, "float32")',
    'tiling = {"rows": rows}',
    'tiling["minScale"] = 1e-6',
)

_ONE_CALL = "Brcb(dst, src, 2, {1, 8});\n"  # not prose

EXAMPLES = {
    "one-call": Example(tr("One call"), "kernel.cpp", _ONE_CALL, ""),
    "brcb": _BRCB,
    "brcb-broken": _BRCB.broken("COUNT / 8, {1, 8}", "COUNT, {1, 8}"),
    "softmax": _SOFTMAX,
    "softmax-broken": _SOFTMAX.broken("brcbRepeats = (rows + 7) / 8", "brcbRepeats = rows / 8"),
    "broadcast": _BROADCAST,
    "broadcast-broken": _BROADCAST.broken("        Order<HardEvent::MTE3_V>();\n", ""),
    "quantize": _QUANTIZE,
    "quantize-broken": _QUANTIZE.broken(
        "DataCopyPad(scalesGm, scale, DataCopyExtParams(1, rows * sizeof(float), 0, 0, 0))",
        "DataCopy(scalesGm, scale, rows)",  # not prose
    ),
}
