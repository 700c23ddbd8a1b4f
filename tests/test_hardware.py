import pytest

import explorer as ex

BUFFERS = ("UB", "L1", "L0A", "L0B", "L0C", "Bias", "FBuffer", "ScaleLeft", "ScaleRight")
# In KiB: the first four from pto-isa's buffer_limits.hpp, the rest from asc-devkit.
CAPACITIES = {
    "A2A3": (192, 512, 64, 64, 128, 1, 2, 0, 0),
    "A5": (256, 512, 64, 64, 256, 4, 4, 4, 4),
    "Kirin9030": (128, 512, 32, 32, 64, 1, 7, 0, 0),
    "KirinX90": (128, 1024, 64, 64, 128, 1, 6, 0, 0),
    1001: (256, 1024, 64, 64, 256, 0, None, None, None),
    2002: (256, 1024, 64, 64, 256, 0, None, None, None),
    3002: (248, 1024, 64, 64, 128, 1, None, None, None),
    5102: (248, 1024, 64, 64, 256, None, None, None, None),
}
NAMES = {
    2201: "a2/a3|A2|Atlas A3|Ascend910B|ascend 910b3|Ascend910B4-1|910C|Ascend910_9391|dav_c220",
    3510: " a5 |Ascend950|Ascend950PR_9599|950DT_9581|Ascend350_1|dav_3510|3101|\uff21\uff15",
    3113: "Kirin 9030|kirin-9030|dav_l311",
    3003: "Kirin X90|KIRINX90|dav-l300",
    1001: "Ascend910|Ascend910A|Ascend910ProB|Ascend910PremiumA|dav_c100",
    2002: "Ascend310P3|Ascend610|dav_m200|__NPU_ARCH__=2002",
    3002: "Ascend310B4|Atlas 200I/500 A2|dav_m300",
    5102: "MC62CM12AA|dav_m510",
}


@pytest.mark.parametrize("name", CAPACITIES)
def test_capacities(name):
    expected = [kib and kib * 1024 for kib in CAPACITIES[name]]
    assert [ex.get_arch(name).capacity(buffer) for buffer in BUFFERS] == expected


def test_usable_ub_alignment_and_cores():
    platforms = [ex.get_arch(name) for name in list(CAPACITIES)[:4]]
    assert [arch.usable("ub") for arch in platforms] == [188160, 253952, 120832, 120832]
    assert [arch.cores for arch in platforms] == [48, 64, None, None]
    for arch in platforms:
        assert [arch.alignment(buffer) for buffer in BUFFERS] == [32] * 7 + [None] * 2


@pytest.mark.parametrize("number", NAMES)
def test_names_as_people_type_them(number):
    for name in (*NAMES[number].split("|"), number, str(number)):
        assert ex.get_arch(name).npu_arch == number, name


@pytest.mark.parametrize("name", ["A6", "", None, "Kirin", 2.5, "Ascend910B9"])
def test_an_unknown_name_lists_the_choices(name):
    with pytest.raises(ex.ExplorerError, match="A2A3, A5, Kirin9030, KirinX90"):
        ex.get_arch(name)


@pytest.mark.parametrize(
    "defines",
    [
        "-DPTO_UBUF_SIZE_BYTES=(128u*1024u)",
        "-D PTO_UBUF_SIZE_BYTES=131072",
        "PTO_UBUF_SIZE_BYTES=0x20000UL",
        "-DPTO_UBUF_SIZE_BYTES=0400000",
        "g++ -O2 '-DPTO_UBUF_SIZE_BYTES=(128u * 1024u)' -DPTO_NPU_ARCH_A5 -o a.out main.cpp",
        '-DPTO_UBUF_SIZE_BYTES="(1 << 17)" main.cpp',
        "-DPTO_UBUF_SIZE_BYTES=(256 * 1024 - 131072) \\\r\n  -DNDEBUG",
        "-DPTO_UBUF_SIZE_BYTES=1 -DPTO_UBUF_SIZE_BYTES=131072",
        "#define PTO_UBUF_SIZE_BYTES (128u * 1024u)  // half\r\n",
        "-dpto_ubuf_size_bytes=131072",
        ["-O2", "-DPTO_UBUF_SIZE_BYTES=131072"],
    ],
)
def test_defines_as_people_write_them(defines):
    assert ex.get_arch("A5", defines=defines) == ex.get_arch("A5", UB=131072)


def test_every_figure_can_be_overridden():
    macros = ("UBUF", "CBUF", "L0A", "L0B", "L0C", "BIAS", "FBUF", "SCALELEFT", "SCALERIGHT")
    for buffer, macro in zip(BUFFERS, macros, strict=True):
        arch = ex.get_arch("A2A3", **{buffer: 4096, f"{buffer.lower()}_align": 64})
        flags = f"-DPTO_{macro}_SIZE_BYTES=4096 -DPTO_{macro}_ALIGN_BYTES=64u"
        assert arch == ex.get_arch("A2A3", defines=flags)
        assert (arch.capacity(buffer), arch.usable(buffer), arch.alignment(buffer)) == (
            4096,
            4096,
            64,
        )
    assert ex.get_arch("A2A3").capacity("UB") == 196608


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"UB": -1}, "UB must be at least 0"),
        ({"UB": 1.5}, "UB must be a whole number"),
        ({"UB": 2**40}, "at most"),
        ({"UB_align": 0}, "at least 1"),
        ({"L2": 5}, "Unknown buffer 'L2'"),
        ({"defines": "-DPTO_UB_SIZE_BYTES=1"}, "Did you mean 'PTO_UBUF_SIZE_BYTES'"),
        ({"defines": "-DPTO_UBUF_SIZE_BYTES=128K"}, "'128K'"),
        ({"defines": "-DPTO_UBUF_SIZE_BYTES=128 KB"}, "'128 KB'"),
        ({"defines": "-DPTO_UBUF_SIZE_BYTES=131,072"}, "'131,072'"),
        ({"defines": "-DPTO_UBUF_SIZE_BYTES=9**9**9"}, "whole numbers"),
        ({"defines": "-DPTO_UBUF_SIZE_BYTES"}, "needs a byte count"),
        ({"defines": "-DPTO_NPU_ARCH_A5"}, "the architecture is A2A3"),
        ({"defines": "UB=5"}, "sets no buffer size"),
    ],
)
def test_bad_overrides_name_their_cause(options, message):
    with pytest.raises(ex.ExplorerError, match=message):
        ex.get_arch("A2A3", **options)


def test_paths_that_differ():
    a2a3, a5, kirin = map(ex.get_arch, ("A2A3", "A5", "Kirin9030"))
    for ends in (("UB", "L1"), ("L1", "UB"), ("L0C", "UB"), ("L1", "ScaleLeft")):
        assert a2a3.path(*ends) is None
        assert a5.path(*ends).confirmed
    for ends in (("GM", "L0A"), ("L1", "GM")):
        assert a2a3.path(*ends).confirmed
        assert a5.path(*ends) is None
        assert not kirin.path(*ends).confirmed
    assert [hop.target for hop in a2a3.route("L0C", "UB")] == ["GM", "UB"]


def test_unknown_is_printed_as_unknown_and_absent_as_absent():
    rows = {line.split()[0]: line for line in str(ex.get_arch(2002)).splitlines()}
    assert rows["FBuffer"].split()[1] == "unknown"
    assert rows["Bias"].split()[1] == "absent"
    assert ">188,160<" in ex.get_arch("A2A3")._repr_html_()
