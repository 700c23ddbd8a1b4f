"""Programs that between them make every kind of call, for the tests of saving."""

import numpy as np

import explorer as ex


def flag(m, event):
    m.set_flag(event, 1)
    m.wait_flag(event, 1)


def vector(arch="A2A3"):
    m = ex.Machine(arch, strict=False, sync="flags", cores=2)
    x, y = m.gm("x", np.arange(128).reshape(2, 64), "float"), m.gm("y", shape=256, dtype="float")
    core = m.core(1)
    queue = core.queue("VECIN", "输入", 64, "float", buffers=2)
    a, b = (core.alloc("UB", name, 128, "float", values=1) for name in ("a", "<b>"))
    for row in range(2):
        core.data_copy(tile := queue.alloc(), x[64 * row], 64)
        queue.enqueue(tile)
        core.adds(a[64 * row], tile := queue.dequeue(), 0.5, 64)
        queue.free(tile)
    for unary in (core.ln, core.exp, core.sqrt, core.abs):
        unary(b, b, 128)
    for binary in (core.add, core.sub, core.mul, core.div, core.max, core.min):
        binary(b, b, a, [0xFF, 0], 2, (1, 1, 0, 8, 8, 1))
    for with_scalar in (core.muls, core.maxs, core.mins):
        with_scalar(b, b, -3, 20, strides=(1, 1, 8, 8))
    for reduce in (core.whole_reduce_sum, core.whole_reduce_max, core.whole_reduce_min):
        reduce(b[64], a, 64, 1)
    for reduce in (core.block_reduce_sum, core.block_reduce_max, core.block_reduce_min):
        reduce(b[72], a, 1, 64)
    core.set_vector_mask([3, 0])
    core.copy(b[80], a, repeat=1)
    core.set_mask_count()
    core.set_mask_norm()
    core.reset_mask()
    core.duplicate(b[88].view("int32"), 6, 8)
    core.set_deq_scale(0.5)
    core.cast(b[96].view("half"), b[88].view("int32"), "NONE", 8)
    core.brcb(b, a, 1)
    flag(core, "V_MTE3")
    core.data_copy(y, a, (2, 8, 0, 0))
    core.pipe_barrier("ALL")
    core.data_copy_pad(b, x, (1, 12, 0, 0), (True, 1, 0, -1))
    core.data_copy_pad(y[128], b, (1, 16, 0, 0))  # A flag is missing.
    core.pipe_barrier("ALL")
    core.set_value(y, 200, core.get_value(a, 3))
    for i in range(1, 4):
        core.abs(b[i:], b[i:], 1)
    core.abs(b, b, 10**9)
    core.pipe_barrier("ALL")
    core.free(b)
    core.data_copy(y[240], core.alloc("UB", "never", 8, "float"), 8)
    core.set_flag("S_V")
    return m


def padding():
    m = ex.Machine()
    x, tile = m.gm("x", range(8), "half"), m.alloc("UB", "tile", 16, "half")
    m.set_pad_value(-1.5, "half")
    m.data_copy_pad(tile, x, (1, 16, 0, 0), (False, 0, 8, 0))
    return m


def logic_and_gathers():
    m = ex.Machine()
    x, y, tmp = (m.alloc("UB", name, 512, "float", values=range(512)) for name in ("x", "y", "tmp"))
    a, b = (m.alloc("UB", name, 512, "int16", values=range(512)) for name in "ab")
    bits, offsets = m.alloc("UB", "bits", 32, "uint8"), m.alloc("UB", "offsets", 24, "int32")
    for unary in (m.relu, m.reciprocal, m.rsqrt):
        unary(y, x, 20)
    m.leaky_relu(y, x, 0.5, 20)
    m.axpy(y, x, 2, 20)
    m.mul_add_dst(y, x, x, 20)
    m.and_(b, a, b, 20)
    m.or_(b, a, b, 20)
    m.not_(b, a, 20)
    m.shift_left(b, a, 2, 20)
    m.shift_right(b, a, 2, 20)
    m.compare(bits, x, y, "LT", 128)
    m.select(y, bits, x, tmp, "VSEL_TENSOR_TENSOR_MODE", 70)
    m.compares(bits, x, 10.5, "GE", 128)
    m.select(y, bits, x, -1, "VSEL_TENSOR_SCALAR_MODE", 70)
    m.gather_mask(y, x, bits.view("uint32"))
    m.gather_mask(y, x, 2)
    m.create_vec_index(offsets, 0, 24)
    m.arith_progression(offsets, 736, -32, 24)
    m.gather(y, x, offsets.view("uint32"), 4, 20)
    m.gatherb(y.view("uint32"), x.view("uint32"), offsets.view("uint32"), 1)
    m.pair_reduce_sum(y, x, 1, 12)
    m.repeat_reduce_sum(y, x, 2, 64)
    m.reduce_sum(y, x, tmp, 150)
    m.get_acc_val()
    m.reduce_max(y, x, tmp, 150, True)
    m.reduce_min(y, x, tmp, 10, 3, 8)
    m.transpose(b, a)
    m.transpose(b, a, tmp.view("uint8"), (2, 2, 4, 4, "NCHW2NHWC"))
    m.trans_data_to_5hd([b[16 * i] for i in range(16)], [a[32 * i] for i in range(16)])
    m.cast(halves := tmp.view("half"), x, "RINT", 20)
    m.cast_to_int4(bits, halves, "RINT", 20)
    m.cast_from_int4(halves, bits, "NONE", 20)
    return m


def cube():
    m = ex.Machine(ex.get_arch("A5", L1=2**18, UB_align=64))
    x, y = m.gm("x", np.full((32, 32), 2), "int8"), m.gm("y", shape=(16, 16), dtype="int8")
    staged, a, b = (m.alloc(buffer, buffer, 1024, "int8") for buffer in ("L1", "L0A", "L0B"))
    c = m.alloc("L0C", "c", 256, "int32")
    m.data_copy(staged, x, ex.params.Nd2NzParams(1, 32, 32, 0, 32, 32, 1))
    m.load_data(a, staged, ex.params.LoadData2DParams(repeat_times=1))
    m.load_data(a, staged, ex.params.LoadData2DParamsV2(m_step=1, k_step=1))
    m.load_data_with_transpose(b, staged, (0, 1, 1, 0, 0))
    m.mmad(c, a, b, (16, 16, 32), bias=m.alloc("Bias", "bias", 16, "int32", values=range(16)))
    m.fixpipe(y, c, (16, 16, 16, 16), "REQ8", deq_scalar=ex.fixpipe_word(0.5))
    return m


def cube_forms():
    m, params = ex.Machine("A5"), ex.params
    staged = m.alloc("L1", "staged", 1024, "float8_e5m2")
    a, b = (m.alloc(buffer, buffer, 1024, "float8_e5m2", values=1) for buffer in ("L0A", "L0B"))
    scales = [
        m.alloc(each, each, 32, "float8_e8m0fnu", values=1) for each in ("ScaleLeft", "ScaleRight")
    ]
    c, x = m.alloc("L0C", "c", 256, "float32"), m.gm("x", np.full((32, 16), 2), "float8_e5m2")
    m.fill(staged.view("uint16"), (2, 16, 0, 0))
    m.data_copy(staged, x, params.Dn2NzParams(1, 16, 32, 0, 16, 32, 1))
    m.load_data_with_transpose(b, staged, params.LoadData2dTransposeParamsV2(repeat_times=1))
    m.mmad(c, a, b, (1, 16, 32), disable_gemv=True)
    m.mmad(c, a, b, (1, 16, 64), scales=scales, disable_gemv=True)
    m.fixpipe(m.gm("y", shape=16, dtype="float32"), c, (16, 1, 16, 16), layout="Nz")
    return m


def load_3d():
    m = ex.Machine()
    staged = m.alloc("L1", "staged", 384, "float16", values=range(384))
    params = ex.params.LoadData3DParamsV2(1, 24, 16, 16, 24)
    m.load_data(m.alloc("L0B", "b", 512, "float16"), staged, params)
    return m


def between_cores():
    m = ex.Machine(cores=2, sync="flags")
    counters, flags = m.gm("counters", [0] * 16, "int32"), m.gm("flags", [0] * 16, "int32")
    y = m.gm("y", shape=16, dtype="float")

    def body(core):
        polled, x = (
            core.alloc("UB", "polled", 16, "int32"),
            core.alloc("UB", "x", 8, "float", 64, 3),
        )
        (core.init_output, core.init_global_memory)[core.index](y[8 * core.index], 8, 1)
        core.sync_all(counters, polled)
        for set_mode in (core.set_atomic_add, core.set_atomic_max, core.set_atomic_min):
            set_mode("half")
            core.set_atomic_type("float")
            core.data_copy(y, x, 8)
            core.sync_all()
        core.set_atomic_none()
        (core.ib_wait, core.ib_set)[core.index](flags, polled, 1, 0)
        core.set_value(y, 8 + core.index, 5)  # They share a cache line.
        core.data_cache_clean_and_invalid(y)
        core.data_cache_clean_and_invalid(entire=True)
        core.cross_core_set_flag(0, "MTE3", 1)
        core.cross_core_wait_flag(1)

    m.launch(body)
    return m


def broadcast():
    return ex.broadcast_to(np.arange(20, dtype="float32").reshape(20, 1), (20, 24), cores=2)


def quantized():
    weights = (np.arange(64 * 16).reshape(64, 16) % 4).astype("float32")
    return ex.mx_matmul(
        ex.mx_quantize(np.ones((16, 64), "float32"), axis=1), ex.mx_quantize(weights, axis=0)
    )


def by_policy():
    m = ex.Machine("A5", strict=False)
    x, s = (m.alloc("UB", name, 192, "float", values=np.arange(192)) for name in "xs")
    q = m.alloc("UB", "q", 192, "int8")
    m.quantize(q, x, 0.5, -3, (2, 96))
    m.anti_quantize(x, q, s, s[8], (2, 96, 64), policy="PER_GROUP")
    m.dequantize(x, x, s, (2, 96), policy="PER_TOKEN")
    return m


def library():
    m = ex.Machine(strict=False)
    x, y = (m.alloc("UB", name, 64, "float", values=np.arange(1, 65)) for name in "xy")
    for function in (m.sigmoid, m.tanh, m.log, m.log2, m.log10):
        function(y, x)
    for base, exponent in ((x, y), (x, 2), (2, x)):
        m.power(y, base, exponent)
    for kind in ("sum", "mean", "prod", "max", "min", "any", "all"):
        m.reduce_by_pattern(kind, "RA", y, x, (4, 11))
    m.broadcast(y, x, (8, 8), (8, 1))
    return m
