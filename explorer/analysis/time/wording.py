"""Times and bottlenecks, in words."""

from explorer.messages import tr

_UNITS = (("s", 1e6), ("ms", 1e3), ("µs", 1.0), ("ns", 1e-3))
JOBS = {
    "S": tr("scalar reads and writes"),
    "MTE2": tr("copies from GM"),
    "MTE1": tr("copies from L1"),
    "M": tr("the cube"),
    "FIX": tr("results from the cube"),
    "V": tr("vector work"),
    "MTE3": tr("copies to GM"),
}


def time_text(time_us: float | None) -> str:
    """'12.3 µs'. An estimate has no more than three digits that mean anything."""
    if time_us is None:
        return tr("unknown")
    rounded = float(f"{time_us:.3g}")
    unit, unit_us = next((each for each in _UNITS if rounded >= each[1]), _UNITS[-1])
    return f"{rounded / unit_us:,.6g} {unit}"
