"""Which buffer can send data to which, and on what pipe."""

from typing import Literal, NamedTuple

from explorer.messages import tr

# disputed: AscendC and PTO disagree. code only: implemented upstream but not documented.
Support = Literal["yes", "no", "disputed", "code only", "unknown"]  # not prose


class DataPath(NamedTuple):
    source: str
    target: str
    pipe: str
    carrier: str  # the AscendC instruction that takes this path
    support: Support

    @property
    def confirmed(self) -> bool:
        return self.support == "yes"

    def __str__(self) -> str:
        return f"{self.source} → {self.target}"


_Y: Support = "yes"
_N: Support = "no"
_D: Support = "disputed"
_C: Support = "code only"  # not prose
_U: Support = "unknown"

_PLATFORMS = ("A2A3", "A5", "Kirin9030", "KirinX90")
# The last column is for architectures that have no PTO platform.
_TABLE: tuple[tuple[str, str, str, str, tuple[Support, ...]], ...] = (
    ("GM", "UB", "MTE2", "DataCopy", (_Y, _Y, _Y, _Y, _Y)),
    ("UB", "GM", "MTE3", "DataCopy", (_Y, _Y, _Y, _Y, _Y)),
    ("UB", "UB", "V", "DataCopy", (_Y, _Y, _D, _D, _Y)),
    ("GM", "L1", "MTE2", "DataCopy", (_Y, _Y, _Y, _Y, _U)),
    ("L1", "GM", "MTE3", "DataCopy", (_Y, _N, _D, _Y, _U)),
    ("UB", "L1", "MTE3", "DataCopy", (_N, _Y, _D, _D, _U)),
    ("L1", "UB", "MTE1", "DataCopy", (_N, _Y, _C, _C, _U)),
    ("GM", "L0A", "MTE2", "LoadData", (_Y, _N, _C, _C, _U)),
    ("GM", "L0B", "MTE2", "LoadData", (_Y, _N, _C, _C, _U)),
    ("L1", "L0A", "MTE1", "LoadData", (_Y, _Y, _Y, _Y, _U)),
    ("L1", "L0B", "MTE1", "LoadData", (_Y, _Y, _Y, _Y, _U)),
    ("L1", "Bias", "MTE1", "DataCopy", (_Y, _Y, _D, _D, _U)),
    ("L1", "FBuffer", "FIX", "DataCopy", (_Y, _Y, _D, _D, _U)),
    ("L1", "ScaleLeft", "MTE1", "LoadData", (_N, _Y, _N, _N, _U)),
    ("L1", "ScaleRight", "MTE1", "LoadData", (_N, _Y, _N, _N, _U)),
    ("L0A", "L0C", "M", "Mmad", (_Y, _Y, _Y, _Y, _U)),
    ("L0B", "L0C", "M", "Mmad", (_Y, _Y, _Y, _Y, _U)),
    ("Bias", "L0C", "M", "Mmad", (_Y, _Y, _Y, _Y, _U)),
    ("ScaleLeft", "L0C", "M", "Mmad", (_N, _Y, _N, _N, _U)),
    ("ScaleRight", "L0C", "M", "Mmad", (_N, _Y, _N, _N, _U)),
    ("L0C", "GM", "FIX", "Fixpipe", (_Y, _Y, _Y, _Y, _U)),
    ("L0C", "L1", "FIX", "Fixpipe", (_Y, _Y, _Y, _Y, _U)),
    ("L0C", "UB", "FIX", "Fixpipe", (_N, _Y, _D, _D, _U)),
)

WHY_UNCONFIRMED: dict[Support, str] = {
    _D: tr("AscendC and PTO disagree about it"),
    _C: tr("upstream code has it, but no manual does"),
    _U: tr("no source was found for it"),
}


def platform_paths(platform: str | None) -> tuple[DataPath, ...]:
    """The paths that a PTO platform has or may have."""
    column = _PLATFORMS.index(platform) if platform else -1
    return tuple(
        DataPath(source, target, pipe, carrier, support[column])
        for source, target, pipe, carrier, support in _TABLE
        if support[column] != "no"
    )
