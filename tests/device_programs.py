"""The programs behind the device times: `build(case)` gives `(trace, scale)`.

A long stream is cut to its first tiles on every core. An estimate of the trace, times `scale`, is
comparable with `case["measured"]`. That holds for every time in it, except a matmul's FIX: the
cut comes before the first Fixpipe.
"""

from itertools import islice

import numpy as np

import explorer as ex


def build(case):
    machine, scale = FAMILIES[case["family"]](case["arch"], **case["params"])
    return machine.trace, scale


def _ones(m, name, count, dtype):
    return m.gm(name, np.ones(count, dtype))


def _signal(core, event, flag=0):
    core.set_flag(event, flag)
    core.wait_flag(event, flag)


def _pipeline(core, tiles, buffers, load, compute, store, pipe="V"):
    """Load, compute and store each tile, with a set of flags for each buffer."""
    for tile in range(tiles):
        slot, reused, needed_again = tile % buffers, tile >= buffers, tile + buffers < tiles
        if reused:
            core.wait_flag(f"{pipe}_MTE2", slot)
        load(tile, slot)
        _signal(core, f"MTE2_{pipe}", slot)
        if reused:
            core.wait_flag(f"MTE3_{pipe}", slot)
        compute(slot)
        if needed_again:
            core.set_flag(f"{pipe}_MTE2", slot)
        _signal(core, f"{pipe}_MTE3", slot)
        store(tile, slot)
        if needed_again:
            core.set_flag(f"MTE3_{pipe}", slot)
    core.pipe_barrier("ALL")


def _at(core, names, count, dtype, addresses):
    """For each buffer, its tensors at their addresses."""
    return [
        [
            core.alloc("UB", f"{n}{slot}", count, dtype, address=a)
            for n, a in zip(names, row, strict=True)
        ]
        for slot, row in enumerate(addresses)
    ]


def add(arch, dtype, elements, cores, tile, buffers, sync, addresses, adds, scalar=False):
    whole = elements / cores / tile
    tiles = 1 if scalar else int(min(whole, max(10, min(128, 384 // cores))))
    # The A5 sample's six buffers reach into the part of UB that AscendC reserves by default.
    crowded = addresses[-1][-1] + 2 * tile > ex.get_arch(arch).usable("UB")
    target = ex.get_arch(arch, UB=ex.get_arch(arch).capacity("UB")) if crowded else arch
    m = ex.Machine(target, sync="flags", cores=cores)
    x, y = (_ones(m, name, cores * tiles * tile, dtype) for name in "xy")
    z = m.gm("z", shape=x.size, dtype=dtype)
    for index in range(cores):
        core, first = m.core(index), index * tiles * tile
        own = [each[first : first + tiles * tile] for each in (x, y, z)]
        if sync == "queues":
            _add_with_queues(core, *own, tile, buffers, adds, addresses)
        else:
            _add_with_flags(core, *own, tile, adds, addresses, scalar)
    return m, whole / tiles


def _add_with_flags(core, x, y, z, tile, adds, addresses, scalar):
    local = _at(core, "xyz", tile, x.dtype, addresses)

    def load(i, slot):
        core.data_copy(local[slot][0], x[i * tile], tile)
        core.data_copy(local[slot][1], y[i * tile], tile)

    def on_vector(slot):
        a, b, c = local[slot]
        for _ in range(adds):
            core.add(c, a, b, tile)

    def on_scalar(slot):
        a, b, c = local[slot]
        for i in range(tile):
            core.set_value(c, i, core.get_value(a, i) + core.get_value(b, i))

    def store(i, slot):
        core.data_copy(z[i * tile], local[slot][2], tile)

    compute, pipe = (on_scalar, "S") if scalar else (on_vector, "V")
    _pipeline(core, x.size // tile, len(addresses), load, compute, store, pipe)


def _add_with_queues(core, x, y, z, tile, buffers, adds, addresses):
    xs, ys = (core.queue("VECIN", name, tile, x.dtype, buffers) for name in ("xs", "ys"))
    zs = core.queue("VECOUT", "zs", tile, x.dtype, buffers)
    for i in range(x.size // tile):
        a, b = xs.alloc(), ys.alloc()
        core.data_copy(a, x[i * tile], tile)
        core.data_copy(b, y[i * tile], tile)
        xs.enqueue(a)
        ys.enqueue(b)
        a, b, c = xs.dequeue(), ys.dequeue(), zs.alloc()
        assert [a.address, b.address, c.address] == addresses[i % buffers]
        for _ in range(adds):
            core.add(c, a, b, tile)
        zs.enqueue(c)
        xs.free(a)
        ys.free(b)
        c = zs.dequeue()
        core.data_copy(z[i * tile], c, tile)
        zs.free(c)


def load(arch, dtype, to, rows, columns, cores, tile, passes, slices, order):
    """Every tile lands on the last with no barrier, as in the sample, so the races are real."""
    height, width = tile
    across = -(-columns // width)
    whole = passes * across * (rows // height) // (cores if order == "split" else 1)
    tiles = min(whole, 10240 // cores, max(6, 24_000_000 // (cores * height * width * 2)))
    bands = -(-tiles // across)
    m = ex.Machine(arch, strict=False, sync="flags", cores=cores)
    x = _ones(m, "x", cores * bands * height * columns, dtype)
    for index in range(cores):
        core = m.core(index)
        local = core.alloc(to, "tile", height * width, dtype)
        first = {"split": index * bands, "same": 0, "staggered": index}[order]
        places = (
            (first + band, left) for band in range(bands) for left in range(0, columns, width)
        )
        for band, left in islice(places, tiles):
            source, wide = x[band * height * columns + left], min(width, columns - left)
            if to == "UB":
                core.data_copy_pad(local, source, (height, 2 * wide, 2 * (columns - wide), 0))
            else:
                core.data_copy(local, source, (1, height, wide, 0, columns, height, 1, 0))
        core.pipe_barrier("ALL")
    return m, whole / tiles


def nd2nz(arch, dtype, rows, columns, cores, tile, stride, addresses):
    (height, width), tiles = tile, 8
    bands, strips = cores // 8, width // 16  # eight cores share a band of rows
    m = ex.Machine(arch, sync="flags", cores=cores)
    x = _ones(m, "x", bands * height * columns, dtype)
    z = m.gm("z", shape=x.size, dtype=dtype)  # its rows are cut as x's are

    def run(core, top, left):
        nd = [core.alloc("UB", "nd", height * width, dtype, address=a) for a, _ in addresses]
        size = ((strips - 1) * stride + height) * 16
        nz = [core.alloc("UB", "nz", size, dtype, address=a) for _, a in addresses]

        def load(i, slot):
            source = x[top * columns + left + i * width]
            core.data_copy(nd[slot], source, (height, strips, (columns - width) // 16, 0))

        def compute(slot):
            core.copy(nz[slot], nd[slot], width, height, (stride, 1, 1, strips))

        def store(i, slot):
            target = z[(top + (left + i * width) // 16 * bands * height) * 16]
            bursts = (strips, height, stride - height, (bands - 1) * height)
            core.data_copy(target, nz[slot], bursts)

        _pipeline(core, tiles, 2, load, compute, store)

    for index in range(cores):
        run(m.core(index), index // 8 * height, index % 8 * tiles * width)
    return m, rows * columns / (cores * tiles * height * width)


def gelu(arch, dtype, rows, columns, cores, tile, addresses):
    (height, width), tiles = tile, 8
    count, down = height * width, cores * width // columns
    m = ex.Machine(arch, sync="flags", cores=cores)
    source = _ones(m, "x", cores * tiles * count, dtype)
    target = m.gm("y", shape=source.size, dtype=dtype)
    gap = 4 * (columns - width)

    def run(core, first):
        local = _at(core, "xy", count, dtype, addresses)

        def load(i, slot):
            rows_in = source[first + i * height * columns]
            core.data_copy_pad(local[slot][0], rows_in, (height, 4 * width, gap, 0))

        def compute(slot):
            x, y = local[slot]  # the sample's barriers on V are implied by sync="flags"
            core.mul(y, x, x, count)
            core.mul(y, y, x, count)
            core.muls(y, y, 0.044715, count)
            core.add(y, x, y, count)
            core.muls(y, y, -1.595769, count)
            core.exp(y, y, count)
            core.adds(y, y, 1, count)
            core.div(y, x, y, count)

        def store(i, slot):
            rows_out = target[first + i * height * columns]
            core.data_copy_pad(rows_out, local[slot][1], (height, 4 * width, 0, gap))

        _pipeline(core, tiles, 2, load, compute, store)

    for index in range(cores):
        run(m.core(index), index % down * tiles * height * columns + index // down * width)
    return m, rows * columns / (cores * tiles * count)


def vector(arch, name, dtype, repeats, addresses, strides, calls):
    m, made = ex.Machine(arch, sync="flags"), 20
    tensors = [m.alloc("UB", f"at{a:X}", 64 * repeats, dtype, a, values=0) for a in addresses]
    for _ in range(made):
        getattr(m, name)(*tensors, *([0] if name == "adds" else []), 64, repeats, tuple(strides))
    return m, calls / made


def matmul(arch, dtype, shape, cores, tile, steps):
    """Two loads of L1 along K, for each core's first tile. B is stored transposed."""
    (rows, columns, depth), rounds = tile, 2 * max(steps)
    m = ex.Machine(arch, sync="flags", cores=cores)
    pitch = shape[2]
    whole = [
        _ones(m, n, 4 * side * pitch, dtype) for n, side in zip("ab", (rows, columns), strict=True)
    ]
    for index in range(cores):
        a, b = whole[0][index % 4 * rows * pitch], whole[1][index // 4 % 4 * columns * pitch]
        _multiply(m.core(index), arch, (a, b), pitch, tile, steps, rounds)
    return m, np.prod(shape) / (cores * rounds * rows * columns * depth)


def _multiply(core, arch, matrices, pitch, tile, steps, rounds):
    *sides, depth = tile
    dtype = matrices[0].dtype
    l1 = [
        [core.alloc("L1", "staged", side * depth * step, dtype) for _ in range(2)]
        for side, step in zip(sides, steps, strict=True)
    ]
    l0 = [
        [core.alloc(buffer, "operand", side * depth, dtype, address=32768 * i) for i in range(2)]
        for buffer, side in zip(("L0A", "L0B"), sides, strict=True)
    ]
    c = core.alloc("L0C", "c", sides[0] * sides[1], "float32")

    def fetch(which, chunk):
        side, span, flag = sides[which], depth * steps[which], 2 * which + chunk % 2
        if chunk * steps[which] >= rounds:
            return
        if chunk >= 2:
            core.wait_flag("MTE1_MTE2", flag)
        params = (1, side, span, 0, pitch, side, 1, 0)
        core.data_copy(l1[which][chunk % 2], matrices[which][chunk * span], params)
        core.set_flag("MTE2_MTE1", flag)

    def lower(which, target, source):
        down, along = sides[which] // 16, depth // 16
        if arch == "A5":
            core.load_data(target, source, (0, 0, down, along, down, down, False, 0))
        elif which == 0:
            for i in range(down):
                core.load_data(target[i * along * 256], source, (i, along, down, 0, 0, False, 0))
        else:
            for i in range(along):
                core.load_data(target[i * down * 256], source, (i * down, down, 1, 0, 0, False, 0))

    fetch(0, 0)
    fetch(1, 0)
    for k in range(rounds):
        slot, places = k % 2, [divmod(k, step) for step in steps]
        if k >= 2:
            core.wait_flag("M_MTE1", slot)
        for which, (chunk, within) in enumerate(places):
            if within == 0:
                core.wait_flag("MTE2_MTE1", 2 * which + chunk % 2)
        for which, (chunk, within) in enumerate(places):
            lower(which, l0[which][slot], l1[which][chunk % 2][within * depth * sides[which]])
        spent = [
            within + 1 == step and (chunk + 2) * step < rounds
            for (chunk, within), step in zip(places, steps, strict=True)
        ]
        for which, (chunk, _) in enumerate(places):
            if spent[which]:
                core.set_flag("MTE1_MTE2", 2 * which + chunk % 2)
        _signal(core, "MTE1_M", slot)
        core.mmad(c, l0[0][slot], l0[1][slot], tuple(tile), init=k == 0)
        if k + 2 < rounds:
            core.set_flag("M_MTE1", slot)
        for which in (1, 0):
            if k == 0 or spent[which]:
                fetch(which, 1 if k == 0 else places[which][0] + 2)
    core.pipe_barrier("ALL")


def stream(arch, name, dtype, repeats=1, to=None, shape=None):
    """One instruction over and over with no barrier, so that it races with itself."""
    m, calls = ex.Machine(arch, strict=False, sync="manual"), 200
    if name == "mmad":
        rows, columns, depth = shape
        a = m.alloc("L0A", "a", rows * depth, dtype, values=1)
        b = m.alloc("L0B", "b", columns * depth, dtype, values=1)
        arguments = (m.alloc("L0C", "c", rows * columns, "float32"), a, b, tuple(shape))
    elif name == "load_data":
        dst, src = (m.alloc(each, each, 256 * repeats, dtype, values=1) for each in (to, "L1"))
        arguments = (dst, src, (0, repeats, 1, 0, 0, False, 0))
    else:
        lanes = 256 // np.dtype(dtype).itemsize
        dst, src, other = (
            m.alloc("UB", f"at{a:X}", lanes * repeats, dtype, a, values=1)
            for a in (0x10000, 0, 0x4000)
        )
        if name == "brcb":
            arguments = (dst, src, repeats)
        elif name.startswith("whole"):
            arguments = (dst, src, lanes, repeats, (1, 1, 8))
        elif name.startswith("block"):
            arguments = (dst, src, repeats, lanes, (1, 1, 8))
        else:
            arguments = (dst, src, *([other] if name in ("mul", "div") else []), lanes, repeats)
    for _ in range(calls):
        getattr(m, name)(*arguments)
    return m, 1 / calls


FAMILIES = {each.__name__: each for each in (add, load, nd2nz, gelu, vector, matmul, stream)}
