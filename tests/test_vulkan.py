"""Vulkan targets, and the files that they are read from."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import explorer as ex
from explorer.hardware.vulkan.read import MAX_FILE_BYTES
from explorer.hardware.vulkan.target import FIELDS

DATA = Path(__file__).parent / "data"
TEXT = (DATA / "vulkaninfo-llvmpipe.txt").read_text()
JSON = (DATA / "vulkaninfo-llvmpipe.json").read_text()
# In the order of SPIRVSupport, as vulkaninfo prints them.
LLVMPIPE = [4206822, 191, 128, 65536, 134217728, 32768, 32, *[True] * 8]
DEVICE = TEXT[TEXT.index("GPU0:") :]
SECOND = DEVICE.replace("GPU0", "GPU1").replace("llvmpipe", "Other $x$ <b>")
TWO_DEVICES = TEXT + SECOND.replace("= 32768", "= 49152")


def values(target):
    return [getattr(target, name) for name in FIELDS]


def test_the_defaults_are_those_of_spirv_support():
    assert (
        values(ex.vulkan_target("vulkan")) == [1 << 22, 0, 128, 16384, 1 << 27, 16384, 4] + [0] * 8
    )


@pytest.mark.parametrize(
    "source",
    [
        DATA / "vulkaninfo-llvmpipe.txt",
        f' "{DATA / "vulkaninfo-llvmpipe.json"}" ',
        json.loads(JSON),
        " LLVM pipe",
        TEXT.replace("\n", "\r\n").encode("utf-16"),
        JSON.encode("utf-8-sig"),
        f"WARNING: [Loader Message] no layer\n```json\n{JSON}\n```",
        "My laptop\n\n" + TEXT.replace("\t", "    ").replace("\n", "  \n\n"),
        TEXT.replace("1.3.230 (4206822)", "4206822 (1.3.230)").replace("= true", "= 1"),
        TEXT.replace("1.3.230 (4206822)", "0x4030e6  (1.3.230)").replace("= 32768", "= 0x8000"),
        DEVICE,
    ],
    ids=range(11),
)
def test_one_device_reads_the_same_however_it_was_saved(source):
    target = ex.vulkan_target(source)
    assert values(target) == LLVMPIPE
    assert target.stated == set(FIELDS)


@settings(max_examples=60)
@given(st.sampled_from([TEXT, JSON.rstrip()]), st.integers(0, 999))
def test_a_file_that_is_cut_off_never_gives_other_values(text, thousandths):
    try:
        target = ex.vulkan_target(text[: len(text) * thousandths // 1000].encode())
    except ex.ExplorerError as error:
        target = str(error)
    if isinstance(target, str):
        assert any(cause in target for cause in ("cut off", "empty", "must be"))
    else:
        assert values(target) == LLVMPIPE


def test_several_devices_are_listed_and_chosen():
    with pytest.raises(ex.ExplorerError, match=r"2 devices.*0: llvmpipe.*1: Other"):
        ex.vulkan_target(TWO_DEVICES)
    assert [d.max_shared_memory_per_block for d in ex.vulkan_devices(TWO_DEVICES)] == [32768, 49152]
    for device in (1, "GPU1", "other"):
        assert ex.vulkan_target(TWO_DEVICES, device).max_shared_memory_per_block == 49152
    with pytest.raises(ex.ExplorerError, match="matches 2"):
        ex.vulkan_target(TWO_DEVICES, "LLVM 15")
    assert "names 2 devices" in repr(ex.vulkan_target(TEXT + "GPU1:\n"))
    assert len(ex.vulkan_devices(JSON + JSON)) == 2
    assert "<b>" not in ex.vulkan_target(TWO_DEVICES, 1)._repr_html_().replace("<b>Vulkan", "")


@pytest.mark.parametrize(
    "source",
    [
        "vulkan -supports_16bit_buffer=1 -max_shared_memory_per_block=32768",
        " Vulkan -keys=vulkan,gpu --supports_16bit_buffer \\\n -device_name='A b' "
        "-max_shared_memory_per_block = 32768 -supports_int8=false\r\n",
        '"vulkan -supports_16bit_buffer=True -max_shared_memory_per_block=0x8000"',
        '{"kind": "vulkan", "supports_16bit_buffer": 1, "max_shared_memory_per_block": 32768}',
        "{'kind': 'vulkan', 'supports_16bit_buffer': True, 'max_shared_memory_per_block': 32768}",
        {"supports_storage_buffer_16bit_access": True, "max_shared_memory_per_block": 32768},
    ],
)
def test_a_tvm_target_in_each_of_its_forms(source):
    expected = [1 << 22, 0, 128, 16384, 1 << 27, 32768, 4, 0, 0, 1, 0, 0, 0, 0, 0]
    assert values(ex.vulkan_target(source)) == expected


@settings(max_examples=25)
@given(st.lists(st.integers(1 << 22, 2**32 - 1), min_size=7, max_size=7), st.integers(0, 255))
def test_every_field_survives_tvms_spelling(numbers, bits):
    expected = numbers + [bool(bits >> index & 1) for index in range(8)]
    attributes = ex.vulkan_target(**dict(zip(FIELDS, expected, strict=True))).to_tvm()
    text = " -".join(["vulkan", *(f"{k}={int(v)}" for k, v in attributes.items() if k != "kind")])
    for source in (attributes, json.dumps(attributes), text):
        assert values(ex.vulkan_target(source)) == expected


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("vulkan -suports_float16=1", "Did you mean 'supports_float16'"),
        ("vulkan -supports_storage_buffer_8bit_access=1", "Did you mean 'supports_8bit_buffer'"),
        ("vulkan -supports_int8=maybe", "true or false"),
        ("vulkan -max_shared_memory_per_block=32K", "whole number, not '32K'"),
        ("vulkan -supports_int8=1 -supports_int8=0", "twice"),
        ("vulkan -from_device=0", "ask a device"),
        ("vulkan -device_name='x", "never closed"),
        ('{"kind": "vulkan", "supports_int8": 1, "supports_int8": 0}', "twice"),
        ({"kind": "vulkan", "max_push_constants_size": -1}, "at least 0"),
        ({"kind": "cuda"}, "kind is 'cuda'"),
        ({"cells": []}, "no Vulkan device"),
        ({}, "no Vulkan device"),
        (b"", "empty"),
        (b"\x89PNG\r\n\x1a\n\x00\xff", "no Vulkan device"),
        ("RTX 4080", "Did you mean 'RTX 4070'"),
        ("missing.json", "Cannot read"),
        ("GPU0:\n\tapiVersion = 1.3.230\n\tdeviceName = llvmpipe\n", "--summary"),
        ('{"a":' * 5000, "cannot be read|cut off"),  # A newer Python can nest this deep.
        ({"profiles": {"p": {"capabilities": ["x"]}}, "capabilities": {"y": {}}}, "'x'"),
        (
            {"profiles": {"p": {"capabilities": [], "profiles": ["p"]}}, "capabilities": {}},
            "itself",
        ),
        (3.5, "not float"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_is_named(source, message):
    with pytest.raises(ex.ExplorerError, match=message):
        ex.vulkan_target(source)


def test_a_huge_file_is_refused():
    with pytest.raises(ex.ExplorerError, match="over the limit"):
        ex.vulkan_target(bytes(MAX_FILE_BYTES + 1))
    with pytest.raises(ex.ExplorerError, match="limit of 200 devices"):
        ex.vulkan_devices('{"kind": "vulkan"}\n' * 201)


def block(shared, operations, **features):
    properties = {
        "VkPhysicalDeviceProperties": {"limits": {"maxComputeSharedMemorySize": shared}},
        "VkPhysicalDeviceVulkan11Properties": {
            "subgroupSupportedOperations": [f"VK_SUBGROUP_FEATURE_{op}_BIT" for op in operations]
        },
    }
    return {
        "features": {"VkPhysicalDeviceFloat16Int8FeaturesKHR": features},
        "properties": properties,
    }


def test_a_profile_guarantees_its_parents_and_the_least_of_its_alternatives():
    document = {
        "capabilities": {
            "base": block(20000, ["BASIC"]),
            "one": block(30000, ["VOTE", "QUAD"], shaderFloat16=True, shaderInt8=True),
            "other": block(40000, ["VOTE", "NOT_YET_INVENTED"], shaderFloat16=True),
        },
        "profiles": {
            "old": {"capabilities": ["base"], "profiles": ["VP_ANDROID_baseline_2022"]},
            "new": {
                "api-version": "1.3.0",
                "capabilities": [["one", "other"]],
                "profiles": ["old", "VP_ELSEWHERE"],
            },
        },
    }
    new = ex.vulkan_target(document, "new")
    assert values(new) == [
        1 << 22 | 3 << 12,
        3,
        128,
        16384,
        1 << 27,
        30000,
        4,
        1,
        0,
        0,
        1,
        0,
        0,
        1,
        0,
    ]
    assert "supports_int8" not in new.stated
    assert "VP_ELSEWHERE" in repr(new)


def test_the_older_json_of_vulkaninfo():
    device = json.loads(JSON)["capabilities"]["device"]
    features = device["features"]["VkPhysicalDeviceFeatures"]
    target = ex.vulkan_target(
        {
            "VkPhysicalDeviceProperties": device["properties"]["VkPhysicalDeviceProperties"],
            "VkPhysicalDeviceFeatures": {name: int(on) for name, on in features.items()},
            "ArrayOfVkExtensionProperties": [{"extensionName": e} for e in device["extensions"]],
        }
    )
    assert values(target) == [4206822, 0, 128, 65536, 1 << 27, 32768, 32, 1, 0, 0, 0, 1, 0, 1, 1]
    assert "supports_float16" not in target.stated


@pytest.mark.parametrize(
    ("old", "new", "field", "queried"),
    [
        ("minor    = 3", "minor    = 1", "vulkan_api_version", 1 << 22 | 1 << 12),
        ("SHADER_STAGE_COMPUTE_BIT", "SHADER_STAGE_VERTEX_BIT", "supported_subgroup_operations", 0),
        ("VK_KHR_8bit_storage", "VK_KHR_other", "supports_storage_buffer_8bit_access", False),
    ],
)
def test_from_device_applies_tvms_own_rules(old, new, field, queried):
    text = TEXT.replace(old, new)
    assert values(ex.vulkan_target(text)) == LLVMPIPE
    assert f"TVM would set {field}" in repr(ex.vulkan_target(text))
    assert ex.vulkan_target(text, from_device=True) == ex.vulkan_target(TEXT, **{field: queried})


def test_the_presets():
    shared = {device.name: device.max_shared_memory_per_block for device in ex.vulkan_devices()}
    assert shared == {
        **dict.fromkeys(("vulkan", "Android 2022", "Android 15"), 16384),
        **dict.fromkeys(("llvmpipe", "Apple M1", "Intel UHD 620", "RX 7800 XT"), 32768),
        "RTX 4070": 49152,
    }
    assert ex.vulkan_target("NVIDIA GeForce RTX 4070").name == "RTX 4070"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("text", [TEXT, JSON], ids=["text", "json"])
@pytest.mark.parametrize("name", ["Intel® Arc™ A770", "摩尔线程 一 S80"])
def test_a_devices_name_survives_any_unicode_encoding(tmp_path, name, text, encoding):
    path = tmp_path / "device"
    path.write_bytes(text.replace("llvmpipe", name).replace("\n", "\r\n").encode(encoding))
    device = ex.vulkan_target(path)
    assert device.name.startswith(name)
    assert device.max_shared_memory_per_block == 32768


def test_attributes_that_every_tvm_target_has_are_passed_over():
    target = ex.vulkan_target("vulkan -target_device_type=7 -system-lib -supports_float16=1")
    assert target == ex.vulkan_target("vulkan -supports_float16=1")
