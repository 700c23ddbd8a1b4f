"""An exercise on the cube path."""

import numpy as np

from explorer.exercises.task import Case, Exercise, Inputs
from explorer.messages import tr

COLUMNS = 16
PLACE_THE_FRACTALS = tr(
    "In the copy, the blank is the rows of x, rounded up to whole fractals. Each load then takes "
    "one row of fractals, which are a column apart in L1 and side by side in L0A."
)


def product(inputs: Inputs, rows: int, depth: int) -> Case:
    x, w = (inputs.rng.integers(-9, 10, (count, depth), np.int8) for count in (rows, COLUMNS))
    return Case({"x": x, "w": w}, {"y": x.astype(np.int32) @ w.T}, {"rows": rows, "depth": depth})


EXERCISES = [
    Exercise(
        name="load-the-fractals",
        lesson=7,
        level="medium",
        task=tr(
            "Compute `y = x @ w.T` on the cube unit. `w` is loaded already; `x` is still to do."
        ),
        make=product,
        sizes=[(20, 40), (40, 50), (9, 70)],
        needs=("Mmad",),
        advice={
            "bounds": PLACE_THE_FRACTALS,
            "overlap": PLACE_THE_FRACTALS,
            "range": PLACE_THE_FRACTALS,
            "uninitialized": PLACE_THE_FRACTALS,
            "alignment": PLACE_THE_FRACTALS,
        },
        hints=[
            tr("In L1, a row's next block is one column of fractals away: `16 * down` blocks."),
            tr("L1 has the fractals down the columns, so those of one row are `down` apart."),
            tr(
                "Row `row` of fractals starts at fractal `row` of L1, and at `row * across` of L0A."
            ),
        ],
    )
]
