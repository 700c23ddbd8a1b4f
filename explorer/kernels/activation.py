"""An activation, tile by tile through two queues: the kernel of the tile lab."""

import numpy as np

from explorer.engine.tensor import Tensor
from explorer.errors import choice, integer
from explorer.hardware.lookup import ArchName
from explorer.machine import Machine

COUNT = 180_000


def relu(m: Machine, y: Tensor, x: Tensor, count: int) -> None:
    m.relu(y, x, count)


def silu(m: Machine, y: Tensor, x: Tensor, count: int) -> None:
    """x * sigmoid(x)."""
    m.muls(y, x, -1, count)
    _over_one_plus_exp(m, y, x, count)


def gelu(m: Machine, y: Tensor, x: Tensor, count: int) -> None:
    """x * sigmoid(1.5958 * (x + 0.044715 * x**3)), which is GELU's usual form with tanh."""
    m.mul(y, x, x, count)
    m.mul(y, y, x, count)
    m.muls(y, y, 0.044715, count)
    m.add(y, y, x, count)
    m.muls(y, y, -1.595769, count)
    _over_one_plus_exp(m, y, x, count)


def _over_one_plus_exp(m: Machine, y: Tensor, x: Tensor, count: int) -> None:
    """y = x / (1 + exp(y))."""
    m.exp(y, y, count)
    m.adds(y, y, 1, count)
    m.div(y, x, y, count)


ACTIVATIONS = {"relu": relu, "silu": silu, "gelu": gelu}


def activation(arch: ArchName, op: str, tile: int, buffers: int, count: int = COUNT) -> Machine:
    """y = op(x) on one core. Each queue has `buffers` buffers of `tile` elements."""
    compute, tile = ACTIVATIONS[choice("op", op, ACTIVATIONS)], integer("tile", tile, least=1)
    m = Machine(arch, strict=False, sync="compiler")
    x = m.gm("x", np.linspace(-4, 4, count, dtype="float32"))
    y = m.gm("y", shape=count, dtype="float32")
    inputs = m.queue("VECIN", "inputs", tile, "float32", buffers)
    outputs = m.queue("VECOUT", "outputs", tile, "float32", buffers)
    for start in range(0, count, tile):
        size = min(tile, count - start)
        loaded = inputs.alloc()
        m.data_copy(loaded, x[start], size)
        inputs.enqueue(loaded)

        loaded, result = inputs.dequeue(), outputs.alloc()
        compute(m, result, loaded, size)
        inputs.free(loaded)
        outputs.enqueue(result)

        result = outputs.dequeue()
        m.data_copy(y[start], result, size)
        outputs.free(result)
    return m
