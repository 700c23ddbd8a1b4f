"""Where each point of a sweep lies along the horizontal axis, and to which series it belongs."""

from collections.abc import Sequence
from numbers import Real
from typing import NamedTuple

from explorer.analysis.sweep.point import value_text
from explorer.analysis.sweep.result import Sweep, names_in
from explorer.errors import as_float
from explorer.render.palette import TENSOR_PAINTS

MAX_SERIES = len(TENSOR_PAINTS)


class Columns(NamedTuple):
    title: str
    labels: Sequence[str]  # of the columns
    series: Sequence[str]  # their names
    places: Sequence[tuple[int, int]]  # for each point, its column and its series


def columns_of(sweep: Sweep) -> Columns:
    """The setting with most values runs along the axis, and the others make a series each.

    If that would give too many series, each point has a column of its own.
    """
    settings = [sweep.settings(point) for point in sweep]
    names = names_in(settings)
    texts = {name: [value_text(each.get(name, "")) for each in settings] for name in names}
    varying = [name for name in names if len(set(texts[name])) > 1] or names
    along = max(varying, key=lambda name: len(set(texts[name])))
    others = [name for name in varying if name != along]
    own_series = [value_text({name: each.get(name, "") for name in others}) for each in settings]
    series = list(dict.fromkeys(own_series))
    labels = _in_order(
        {text: each.get(along) for text, each in zip(texts[along], settings, strict=True)}
    )
    column_of = {label: index for index, label in enumerate(labels)}
    if len(series) <= MAX_SERIES:
        places = [
            (column_of[a], series.index(b)) for a, b in zip(texts[along], own_series, strict=True)
        ]
        if len(set(places)) == len(places):
            return Columns(along, labels, series, places)
    labels = [" / ".join(texts[name][index] for name in varying) for index in range(len(sweep))]
    return Columns(" / ".join(varying), labels, [""], [(index, 0) for index in range(len(sweep))])


def _in_order(values: dict[str, object]) -> list[str]:
    """Numbers rise. Anything else stays as it was given."""
    numbers = {text: as_float(value) for text, value in values.items() if isinstance(value, Real)}
    return sorted(numbers, key=numbers.__getitem__) if len(numbers) == len(values) else list(values)
