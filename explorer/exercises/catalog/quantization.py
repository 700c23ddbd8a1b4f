"""Exercises on int8 rows that each have a scale."""

import numpy as np

from explorer.exercises.rules import casts_no_nan
from explorer.exercises.task import Budget, Case, Exercise, Inputs
from explorer.messages import tr

MIN_SCALE = 1e-6


def dequantized(inputs: Inputs, rows: int) -> Case:
    q = inputs.rng.integers(-128, 128, (rows, 64)).astype(np.int8)
    if not inputs.seed:
        q = inputs.small(rows, 64, dtype="int8")
    scale = inputs.distinct(rows) / 4
    budget = Budget(gm_read_bytes=q.nbytes + scale.nbytes, instructions=8)
    return Case({"q": q, "scale": scale}, {"y": q * scale[:, None]}, {"rows": rows}, budget)


def quantized(inputs: Inputs, rows: int) -> Case:
    """Built backwards from the result, so that no quotient lies near a tie between two integers."""
    rng, step = inputs.rng, inputs.distinct(rows, 1) / 4
    exact = rng.integers(-126, 127, (rows, 64)) + rng.uniform(-0.4, 0.4, (rows, 64))
    exact[np.arange(rows), rng.integers(0, 64, rows)] = rng.choice([-127, 127], rows)
    exact[(2 + 3 * inputs.seed) % rows] = 0
    x = (exact * step).astype(np.float32)
    scale = np.maximum(np.abs(x).max(axis=1) / 127, MIN_SCALE)
    q = np.rint(x / scale[:, None]).astype(np.int8)
    return Case({"x": x}, {"q": q, "scale": scale}, {"rows": rows})


EXERCISES = [
    Exercise(
        name="dequantize-rows",
        lesson=6,
        level="medium",
        task=tr("Compute `y = q * scale`, where each row of `q` has its own scale."),
        make=dequantized,
        sizes=[(8,), (12,), (3,)],
        needs=("Brcb",),
        advice={
            "uninitialized": tr(
                "Brcb wants the scales side by side, so load them as one burst. Cast packed to "
                "half, and half to tile. For each row, Mul reads one block that Brcb wrote."
            )
        },
        hints=[
            tr("No cast leads from `int8` to `float32`. Go by way of `float16`."),
            tr("Load the scales as one burst of DataCopyPad, and give each a block with Brcb."),
            tr("A row is one repeat of Mul, with strides `(1, 1, 0, 8, 8, 1)`."),
        ],
    ),
    Exercise(
        name="quantize-rows",
        lesson=6,
        level="hard",
        task=tr(
            "Give each row of `x` the scale `max(max|x| / 127, {floor:g})`, and round `x / scale` "
            "to the nearest `int8`. One row is all zeros, and no NaN may reach a cast.",
            floor=MIN_SCALE,
        ),
        make=quantized,
        sizes=[(8,), (16,)],
        needs=("Brcb",),
        rules=(casts_no_nan,),
        tolerance=1e-5,
        advice={
            "bounds": tr(
                'steps has one element for each row, so reduce with order="ONLY_VALUE". Brcb takes '
                "8 rows to a repeat, and for each row Div reads one block that Brcb wrote."
            )
        },
        hints=[
            tr('Use `abs`, `whole_reduce_max` with `order="ONLY_VALUE"`, and `muls` by 1 / 127.'),
            tr(
                "Raise the scales to the floor with `maxs`. Then Brcb and `div` divide each row "
                "by its scale, as in softmax."
            ),
            tr(
                'Cast to `float16`, and then with `"RINT"` to `int8`. Copy out both `q` and the '
                "scales."
            ),
        ],
    ),
]
