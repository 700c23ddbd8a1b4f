"""Round numbers to mark along an axis."""

from math import floor, log10


def round_ticks(top: float, most: int) -> list[float]:
    """From 0 to `top`, in at most `most` steps of 1, 2 or 5 times a power of ten."""
    power = 10.0 ** floor(log10(top / most))
    step = next(power * each for each in (1, 2, 5, 10) if power * each * most >= top * 0.999)
    return [step * index for index in range(int(top / step * 1.0001) + 1)]
