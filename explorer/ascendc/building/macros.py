"""The macros that the vendor's compiler and an operator's build define."""

import re
from collections.abc import Mapping

import numpy as np

from explorer.engine.dtypes import DTYPES, cpp_type_name
from explorer.errors import ExplorerError
from explorer.messages import tr

# __CCE_AICORE__ and the __DAV_ name for each __NPU_ARCH__. The pairing is inferred from how
# kernels test them, since the compiler's own list is not published.
_OLDER_NAMES = {
    1001: (100, "C100"),
    2002: (200, "M200"),
    2201: (220, "C220"),
    3002: (300, "M300"),
    3510: (310, "C310"),
}
SEPARATE_CUBE_CORES = (2201, 3510)

_TYPE_CODES = {
    **{f"{u}int{n}_t": f"DT_{u.upper()}INT{n}" for u in ("", "u") for n in (8, 16, 32, 64)},
    **{"half": "DT_FLOAT16", "float": "DT_FLOAT", "bfloat16_t": "DT_BF16", "double": "DT_DOUBLE"},
    **{"bool": "DT_BOOL", "int4b_t": "DT_INT4", "int": "DT_INT32", "hifloat8_t": "DT_HIFLOAT8"},
    **{"fp8_e5m2_t": "DT_FLOAT8_E5M2", "fp8_e4m3fn_t": "DT_FLOAT8_E4M3FN"},
}
_CPP_TYPES = {
    **{name.removesuffix("_t"): name for name in _TYPE_CODES if name.endswith("_t")},
    **{name: cpp_type_name(name) for name in DTYPES},
}


def arch_macros(npu_arch: int, core_kind: str) -> dict[str, str]:
    """`core_kind` is "VEC" or "CUBE"."""
    macros = {"__NPU_ARCH__": str(npu_arch)}
    if npu_arch in _OLDER_NAMES:
        number, name = _OLDER_NAMES[npu_arch]
        macros |= {"__CCE_AICORE__": str(number), f"__DAV_{name}__": "1"}
        if npu_arch in SEPARATE_CUBE_CORES:
            macros |= {f"__DAV_{core_kind}__": "1", f"__DAV_{name}_{core_kind}__": "1"}
    return macros


def user_macros(defines: object) -> dict[str, str]:
    """With ORIG_DTYPE_X for each DTYPE_X, as an operator's build has."""
    if not isinstance(defines, Mapping):
        raise ExplorerError(
            tr(
                'defines must be a dict such as {{"DTYPE_X": "half"}}, not {kind}.',
                kind=type(defines).__name__,
            )
        )
    macros = {_macro_name(name): _macro_value(value) for name, value in defines.items()}
    for name in [name for name in macros if name.startswith("DTYPE_")]:
        macros[name] = _CPP_TYPES.get(macros[name], macros[name])
        if code := _TYPE_CODES.get(macros[name].removeprefix("AscendC::")):
            macros.setdefault(f"ORIG_{name}", code)
    return macros


def _macro_name(name: object) -> str:
    if not re.fullmatch(r"[A-Za-z_]\w*(\([\w, .]*\))?", str(name).strip()):
        raise ExplorerError(tr("{name} in defines is not a macro's name.", name=repr(name)))
    return str(name).strip()


def _macro_value(value: object) -> str:
    if value is None or isinstance(value, bool):
        return "0" if value is False else "1"
    if isinstance(value, type) and issubclass(value, np.generic):
        return str(np.dtype(value).name)
    return re.sub(r"\s*[\r\n]\s*", " ", str(value)).strip().rstrip("\\")
