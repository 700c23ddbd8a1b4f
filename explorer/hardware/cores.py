"""What each architecture offers between cores, from the manual's page for each call."""

from typing import NamedTuple

CACHE_LINE_BYTES = 64  # of the data cache through which a scalar unit reaches GM
CROSS_CORE_FLAG_IDS = 16
MAX_FLAG_COUNT = 15  # of one id that a core has yet to wait for; one more stops the kernel


class CoreRules(NamedTuple):
    """A name that is in neither `calls` nor `lacks` is one of which the manual says nothing."""

    calls: tuple[str, ...] = ()
    lacks: tuple[str, ...] = ()
    atomic_types: tuple[str, ...] = ()
    flag_modes: tuple[int, ...] = ()


_HARD, _SOFT = ("SyncAll",), ("SyncAll.software",)
_FLAGS, _IB = ("CrossCoreSetFlag", "CrossCoreWaitFlag"), ("IBSet", "IBWait")
_ADD, _TYPE, _EXTREMES = ("SetAtomicAdd",), ("SetAtomicType",), ("SetAtomicMax", "SetAtomicMin")
_CACHE = ("DataCacheCleanAndInvalid",)
_EVERY_CALL = _HARD + _SOFT + _FLAGS + _IB + _ADD + _TYPE + _EXTREMES + _CACHE
_EVERY_TYPE = ("int8", "int16", "float16", "bfloat16", "int32", "float32")


def _only(calls: tuple[str, ...], atomic_types: tuple[str, ...]) -> CoreRules:
    return CoreRules(calls, tuple(each for each in _EVERY_CALL if each not in calls), atomic_types)


CORE_RULES = {
    "A2A3": CoreRules(_EVERY_CALL, (), _EVERY_TYPE, (0, 1, 2)),
    "A5": CoreRules(_EVERY_CALL, (), _EVERY_TYPE, (0, 1, 2, 4)),
    "Ascend310B": _only(_ADD + _TYPE + _CACHE, ("int16", "float16", "int32", "float32")),
    "Ascend310P": _only(_SOFT + _IB + _ADD + _TYPE + _CACHE, ("int16", "float16", "float32")),
    "Ascend910": _only(_SOFT + _IB + _ADD, ("float32",)),
    "Kirin9030": CoreRules(_HARD + _SOFT + _CACHE),
    "KirinX90": CoreRules(_HARD + _SOFT + _CACHE),
}


def core_rules(arch_name: str) -> CoreRules:
    return CORE_RULES.get(arch_name, CoreRules())
