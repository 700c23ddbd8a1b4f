"""oneDNN's recorded cases, and its formulas in plain NumPy."""

import json
from pathlib import Path

import numpy as np

import explorer as ex

CASES = [
    json.loads(line)
    for line in (Path(__file__).parent / "data/onednn-cases.jsonl").read_text().splitlines()
]
TYPES = {"f32": "float32", "f16": "float16", "s32": "int32", "s8": "int8", "u8": "uint8"}
F = np.float32


def array(tensor):
    if tensor is None or tensor["data"] is None:
        return None
    return np.array(tensor["data"], TYPES[tensor["dtype"]]).reshape(tensor["shape"])


def run_case(case, arch, **options):
    options |= {
        name: {arg: kind(array(each), each["mask"]) for arg, each in case[name].items()}
        for name, kind in (("scales", ex.Scale), ("zero_points", ex.ZeroPoint))
    }
    src, dtype = array(case["src"]), TYPES[case["dst"]["dtype"]]
    if case["op"] == "reorder":
        return ex.reorder(src, dtype, arch, **options)
    weights, bias = array(case["weights"]), array(case["bias"])
    return ex.quantized_matmul(src, weights, dtype, arch, bias=bias, relu=case["relu"], **options)


def store(v, dtype):
    limits = {"int8": (-128, 127), "uint8": (0, 255), "int32": (-(2**31), 2147483520)}
    return (np.rint(np.clip(v, *limits[dtype])) if dtype in limits else v).astype(dtype)


def matmul_formula(src, weights, dtype, bias, relu, scales, zero_points):
    s = {arg: F(scales.get(arg, 1)) for arg in ("src", "weights", "dst")}
    z = {arg: np.int64(zero_points.get(arg, 0)) for arg in s}
    v = F(((src - z["src"]) @ (weights - z["weights"])).astype(np.int32)) * s["src"] * s["weights"]
    v = v if bias is None else v + F(bias)
    v = np.maximum(v, 0) if relu else v
    return store(v * (F(1) / s["dst"]) + F(z["dst"]), dtype)


def same_bits(actual, expected):
    same_kind = (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    return same_kind and actual.tobytes() == expected.tobytes()
