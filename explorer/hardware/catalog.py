"""Every architecture, one entry each. docs/hardware.md gives the source of each figure."""

from explorer.hardware.arch import Arch, BrcbRules, Buffer
from explorer.hardware.banks import A2A3_BANKS, A5_BANKS
from explorer.hardware.buffers import BLOCK_BYTES, KIB, ON_CHIP
from explorer.hardware.cube import (
    A2A3_CUBE,
    A5_CUBE,
    ASCEND_310B_CUBE,
    ASCEND_310P_CUBE,
    ASCEND_910_CUBE,
    KIRIN_9030_CUBE,
    KIRIN_X90_CUBE,
)
from explorer.hardware.paths import platform_paths
from explorer.hardware.rates import A2A3_RATES, A5_RATES
from explorer.hardware.vector import (
    A2A3_PAIRS,
    A2A3_VECTOR,
    A5_VECTOR,
    ASCEND_310B_VECTOR,
    ASCEND_310P_VECTOR,
    ASCEND_910_VECTOR,
    HARD_EVENTS_WITH_FIX_V,
    KIRIN_9030_VECTOR,
    KIRIN_X90_VECTOR,
    MOVABLE,
    SIMULATED_TYPES,
    SyncRules,
)
from explorer.messages import tr

BRCB_FEW = ("uint16", "float16", "uint32", "float32")
BRCB_ALL = SIMULATED_TYPES


def _buffers(
    sizes_kib: tuple[int | None, ...],
    usable_ub_bytes: int,
    aligned: tuple[str, ...] = ON_CHIP[:7],
    unconfirmed: tuple[str, ...] = (),
) -> tuple[Buffer, ...]:
    """Sizes come in the order UB, L1, L0A, L0B, L0C, Bias, FBuffer, ScaleLeft, ScaleRight."""
    return tuple(
        Buffer(
            name,
            capacity_bytes=None if kib is None else kib * KIB,
            alignment_bytes=BLOCK_BYTES if name in aligned else None,
            reserved_bytes=kib * KIB - usable_ub_bytes if kib and name == "UB" else 0,
            status="unconfirmed" if name in unconfirmed else "",
        )
        for name, kib in zip(ON_CHIP, sizes_kib, strict=True)
    )


ARCHITECTURES = (
    Arch(
        name="A2A3",
        npu_arch=2201,
        impl="dav_c220",
        products=tr("Ascend 910B and 910C"),
        spellings=r"(atlas)?(a2|a3|a2a3)|910b(1|2|2c|3|4|41)?|910c|91093(62|72|81|82|91|92)?",
        buffers=_buffers((192, 512, 64, 64, 128, 1, 2, 0, 0), usable_ub_bytes=188_160),
        paths=platform_paths("A2A3"),
        brcb=BrcbRules(MOVABLE, unconfirmed=("zero stride", "overlapping writes")),  # not prose
        vector=A2A3_VECTOR,
        cube=A2A3_CUBE,
        sync=SyncRules(vector_order="barrier", pairs=A2A3_PAIRS),
        banks=A2A3_BANKS,
        rates=A2A3_RATES,
        copy_pad="yes",
        has_pad_register=True,
        reserve_users=(
            *("Select", "Power", "AddDeqRelu", "Sign", "Digamma", "Lgamma"),
            *("LayerNorm", "DropOut", "SelectWithBytesMask"),
        ),
        asc_ub_bytes=196_352,
        stack_reserve_bytes=8_320,  # all but the last 128, which hold a message between cores
        cores=48,
        cube_cores=24,
        empty_copy_documented=True,
        reserve_note=tr(
            "The toolchain reserves 8,448 bytes of UB: 8 KiB of scratch and 256 for fused kernels."
        ),
        notes=(tr("Some models have 20 cube and 40 vector cores; which ones is unconfirmed."),),
    ),
    Arch(
        name="A5",
        npu_arch=3510,
        impl="dav_3510",
        products=tr("Ascend 950 and 350"),
        spellings=r"3101|950((pr|dt)\w*)?|350\w*",
        buffers=_buffers((256, 512, 64, 64, 256, 4, 4, 4, 4), usable_ub_bytes=253_952),
        paths=platform_paths("A5"),
        brcb=BrcbRules(BRCB_ALL, unconfirmed=("zero repeats",)),  # not prose
        vector=A5_VECTOR,
        cube=A5_CUBE,
        sync=SyncRules(vector_order="hardware"),
        banks=A5_BANKS,
        rates=A5_RATES,
        copy_pad="yes",
        copy_pad_steps_back=True,
        copy_pad_fills_with_value=True,
        has_pad_register=True,
        asc_ub_bytes=253_952,
        cores=64,
        cube_cores=32,
        empty_copy_documented=True,
        reserve_note=tr(
            "The toolchain reserves 8 KiB of UB: 6 for the vector stack and 2 for its APIs."
        ),
        notes=(tr("Core counts differ by model, and are unconfirmed for each."),),
    ),
    Arch(
        name="Kirin9030",
        npu_arch=3113,
        impl="dav_l311",
        products="Kirin 9030",
        spellings=r"9030",
        buffers=_buffers((128, 512, 32, 32, 64, 1, 7, 0, 0), usable_ub_bytes=120_832),
        paths=platform_paths("Kirin9030"),
        cube=KIRIN_9030_CUBE,
        brcb=BrcbRules(BRCB_FEW),
        vector=KIRIN_9030_VECTOR,
        sync=SyncRules(confirmed_flag_ids=4),
        copy_pad="code only",  # not prose
        reserve_note=tr("The toolchain reserves the top 10 KiB of UB."),
    ),
    Arch(
        name="KirinX90",
        npu_arch=3003,
        impl="dav_l300",
        products="Kirin X90",
        spellings=r"x90",
        buffers=_buffers((128, 1024, 64, 64, 128, 1, 6, 0, 0), usable_ub_bytes=120_832),
        paths=platform_paths("KirinX90"),
        cube=KIRIN_X90_CUBE,
        brcb=BrcbRules(BRCB_FEW),
        vector=KIRIN_X90_VECTOR,
        sync=SyncRules(confirmed_flag_ids=4, events=HARD_EVENTS_WITH_FIX_V),
        copy_pad="code only",  # not prose
        reserve_note=tr("The toolchain reserves the top 10 KiB of UB."),
    ),
    Arch(
        name="Ascend910",
        npu_arch=1001,
        impl="dav_c100",
        products=tr("first-generation Ascend 910"),
        spellings=r"910(a|proa|prob|premiuma)?|atlastraining(series)?",
        buffers=_buffers((256, 1024, 64, 64, 256, 0, None, None, None), 253_952, aligned=("UB",)),
        paths=platform_paths(None),
        brcb=None,
        vector=ASCEND_910_VECTOR,
        cube=ASCEND_910_CUBE,
        sync=SyncRules(flag_ids=4),
        copy_pad="no",
        stack_reserve_bytes=8 * KIB,
        reserve_note=tr("The toolchain reserves the top 8 KiB of UB as scratch."),
    ),
    Arch(
        name="Ascend310P",
        npu_arch=2002,
        impl="dav_m200",
        products=tr("Ascend 310P and 610"),
        spellings=r"310p[1357]?|610|atlasinference(series)?",
        buffers=_buffers((256, 1024, 64, 64, 256, 0, None, None, None), 253_952, aligned=("UB",)),
        paths=platform_paths(None),
        brcb=BrcbRules(MOVABLE, emulated=True, unconfirmed=("bfloat16",)),
        vector=ASCEND_310P_VECTOR,
        cube=ASCEND_310P_CUBE,
        copy_pad="no",
        stack_reserve_bytes=8 * KIB,
        reserve_note=tr("The toolchain reserves the top 8 KiB of UB as scratch, which Brcb uses."),
    ),
    Arch(
        name="Ascend310B",
        npu_arch=3002,
        impl="dav_m300",
        products="Ascend 310B, Atlas 200I/500 A2",
        spellings=r"310b[1-4]?|atlas(200i|500|200i500)a2",
        buffers=_buffers((248, 1024, 64, 64, 128, 1, None, None, None), 253_952, aligned=("UB",)),
        paths=platform_paths(None),
        brcb=BrcbRules(BRCB_FEW, zero_stride_is_one=False, unconfirmed=("support",)),
        vector=ASCEND_310B_VECTOR,
        cube=ASCEND_310B_CUBE,
        copy_pad="yes",
        reserve_note=tr("Usable UB is unconfirmed: upstream has both 253,952 and 188,416 bytes."),
    ),
    Arch(
        name="MC62",
        npu_arch=5102,
        impl="dav_m510",
        products="MC62",
        spellings=r"mc62\w*",
        buffers=_buffers(
            (248, 1024, 64, 64, 256, None, None, None, None),
            usable_ub_bytes=253_952,
            aligned=("UB",),
            unconfirmed=("UB", "L0A", "L0B"),
        ),
        paths=platform_paths(None),
        brcb=BrcbRules(BRCB_ALL),
        sync=SyncRules(events=HARD_EVENTS_WITH_FIX_V),
    ),
)
