"""The AscendC lab, driven by the messages that its editor sends."""

import codecs
import sys

import numpy as np
import pytest

import explorer as ex
from explorer.ascendc.examples import EXAMPLES
from tests.test_translated_panels import english, in_greek, pick

ONE_CALL = EXAMPLES["one-call"].code
KERNEL = """// 搬运 <b>$x$</b>
extern "C" __global__ __aicore__ void first_value(__gm__ uint8_t* data, uint32_t index)
{
    AscendC::GlobalTensor<int16_t> dataGm;
    dataGm.SetGlobalBuffer(reinterpret_cast<__gm__ int16_t*>(data));
    AscendC::printf("value %d", dataGm.GetValue(index));
}
"""


class User:
    def __init__(self, **settings):
        self.panel = ex.explore(panel="ascendc", **settings)
        self.lab = self.panel._lab
        self.editor, self.menu = self.lab.editor, self.lab.controls["example"]

    def type(self, box, text, revision=None):
        revision = getattr(self.editor, box)[0] if revision is None else revision
        edit = {"name": box, "revision": revision, "text": text}
        self.editor._handle_custom_msg({"edit": edit}, [])

    def run(self):
        self.editor._handle_custom_msg({"run": True}, [])
        return self.editor.report

    def text(self, box):
        return getattr(self.editor, box)[1]


def marks(report):
    return [(mark["box"], mark["line"], mark["severity"]) for mark in report["marks"]]


def test_it_opens_on_one_call_whose_tensors_can_be_changed():
    user = User()
    assert user.panel.trace.tensor("dst").numpy()[120] == 16
    user.type("arguments", user.text("arguments").replace("Output(2048", "Output(64"))
    assert marks(user.run()) == [("code", 1, "error")]
    assert "Repeat 1, block 0" in user.panel.caption  # the first block at fault
    user.panel.arch = "A5"
    assert (user.panel.trace.arch.name, user.panel.trace.findings[0].code) == ("A5", "bounds")


def test_edits_survive_other_examples_and_labs_even_if_they_arrive_late():
    user = User()
    user.type("code", "// mine")
    mine, revision = user.menu.value, user.editor.code[0]
    assert user.menu.label == "One call (edited)"
    user.menu.value = "one-call"
    user.type("code", "// mine, late", revision)
    assert (user.menu.value, user.text("code")) == ("one-call", ONE_CALL)
    user.type("code", "// another")
    assert user.menu.label == "One call (edited) 2"
    user.panel.set(panel="brcb")
    user.panel.set(panel="ascendc", example=mine)
    assert user.text("code") == "// mine, late"


def test_a_pasted_kernel_gets_guesses_in_place_of_the_examples_arguments():
    user = User(example="brcb")
    user.type("code", KERNEL)
    report = user.run()
    assert user.text("arguments") == 'data = counting(16384, "int16")\nindex = ...\ncores = 1\n'
    assert marks(report) == [("arguments", 2, "error")]
    assert "Give index a number" in report["problem"]
    user.type("arguments", user.text("arguments").replace("...", "41"))
    assert user.run()["printed"] == "value 42"

    user.type("arguments", "index = 0\ndata = np.zeros(8, 'int16')\ncores = 1 +")
    assert marks(user.run()) == [("arguments", 3, "error")]
    user.type("arguments", "index = 0\ndata = missing")
    assert "line 2: NameError" in user.run()["problem"]
    assert user.text("arguments") == "index = 0\ndata = missing"


@pytest.mark.parametrize(
    "content",
    [
        KERNEL.replace("\n", "\r\n").encode("gbk"),
        codecs.BOM_UTF8 + KERNEL.encode(),
        KERNEL.encode("utf-16"),
    ],
    ids=["gbk and crlf", "bom", "utf-16"],
)
def test_a_file_opens_as_it_was_saved(content):
    user = User()
    user.lab.upload.open_file("我的 kernel.asc", content)
    assert (user.menu.label, user.text("code")) == ("我的 kernel.asc", KERNEL)
    user.type("arguments", "data = np.int16([7]); index = 0")
    assert user.run()["printed"] == "value 7"
    assert user.panel.trace.instructions[0].line[:2] == ("我的 kernel.asc", 6)


def test_a_path_brings_its_headers_and_a_program_shows_its_faulty_launch(tmp_path):
    (tmp_path / "fill.h").write_text(
        "__aicore__ inline void Fill(int count) {\n"
        "AscendC::LocalTensor<float> misaligned(AscendC::TPosition::VECCALC, 4, 8);\n"
        "AscendC::Duplicate(misaligned, 1.f, count); }"
    )
    (tmp_path / "two.asc").write_text(
        '#include "fill.h"\n__global__ __vector__ void k(int count) { if (count) Fill(count); }\n'
        "int main() { k<<<1, nullptr, nullptr>>>(8); k<<<1, nullptr, nullptr>>>(0); return 3; }"
    )
    report = User(code=tmp_path / "two.asc").editor.report
    assert "status 3. This is launch 1 of 2." in report["remark"]
    assert set(marks(report)) == {("code", 2, "error")}


def test_a_compile_error_marks_its_line_and_keeps_the_text():
    user = User(code="// first\nBrcb(dts, src, 2, {1, 8});\n")
    report = user.editor.report
    assert marks(report) == [("code", 2, "error")]
    assert report["problem"].startswith("Line 2: ")
    assert "dts" in report["folded"]
    assert user.panel.trace.findings[0].code == "compile"
    user.type("code", ONE_CALL)
    assert (user.run()["problem"], user.panel.trace.findings) == ("", [])


def test_without_a_compiler_it_says_how_to_get_one(monkeypatch, tmp_path):
    monkeypatch.delenv("CXX", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setitem(sys.modules, "ziglang", None)
    user = User(example="brcb")
    assert "install" in user.editor.report["problem"].lower()
    assert user.text("code") == EXAMPLES["brcb"].code


def test_bad_input_is_explained_and_changes_nothing():
    user = User()
    for settings in ({"example": "sofmax"}, {"arguments": np.ones(8)}, {"code": "a;\n" * 2**19}):
        with pytest.raises(ex.ExplorerError):
            user.panel.set(**settings)
    assert user.text("code") == ONE_CALL
    user.type("code", None)
    assert "up to 1,048,576 characters" in user.run()["problem"]
    user.menu.value = "your-code"
    assert "no code yet" in user.editor.report["problem"]


def test_code_from_python_fills_the_blank_entry_first_and_then_a_new_one():
    user = User()
    for label in ("Your code", "Your code 2"):
        user.panel.set(code=ONE_CALL)
        assert (user.menu.label, user.text("code")) == (label, ONE_CALL)


def test_its_words_are_translated():
    with in_greek():
        user = User()
        texts = [*user.editor.words.values(), user.editor.report["summary"]]
        assert english([*texts, *user.menu._options_labels]) == {}


def test_another_language_keeps_the_edits_and_rewords_the_last_report():
    user = User(example="broadcast-broken")
    user.type("code", "not yet run")
    trace, before = user.panel.trace, user.editor.report
    with in_greek():
        pick(user.panel, "zh")
        report = user.editor.report
        said = [report["summary"], report["finding"], *user.editor.words.values()]
        assert english([*said, *user.menu._options_labels], ["tile", "id"]) == {}
        assert (user.text("code"), user.editor.is_edited) == ("not yet run", True)
    pick(user.panel, "en")
    assert (user.panel.trace, user.editor.report) == (trace, before)


def test_an_examples_comments_follow_the_language_until_it_is_edited(english_afterwards):
    user = User(example="brcb-broken")
    original, line = user.text("code"), marks(user.editor.report)[0]
    pick(user.panel, "zh")
    assert (user.menu.value, user.editor.is_edited) == ("brcb-broken", False)
    assert "每次迭代" in user.text("code")
    assert marks(user.run())[0] == line
    user.type("code", mine := user.text("code") + "// mine")
    pick(user.panel, "en")
    assert user.text("code") == mine
    user.menu.value = "brcb-broken"
    assert user.text("code") == original
