"""Every exercise of the course, in the order of its lessons."""

from explorer.exercises.catalog import (
    ascendc,
    brcb,
    buffers,
    copies,
    cores,
    cube,
    quantization,
    repairs,
    rows,
    tiling,
    time_and_space,
)
from explorer.exercises.task import Exercise

_MODULES = (
    *(buffers, brcb, copies, rows, tiling, quantization, cube),
    *(repairs, ascendc, cores, time_and_space),
)
_ALL: list[Exercise] = [exercise for module in _MODULES for exercise in module.EXERCISES]
EXERCISES = {each.name: each for each in sorted(_ALL, key=lambda each: each.lesson or 0)}
