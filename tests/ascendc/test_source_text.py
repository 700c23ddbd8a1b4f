"""What is read from C++ as text, with no compiler."""

import re
import string

import pytest
from babel.messages.extract import extract_from_dir
from hypothesis import given
from hypothesis import strategies as st

import explorer as ex
from explorer.ascendc.bridge.hints import IN_CPP
from explorer.ascendc.code_text import code_only
from explorer.ascendc.entries import UNSTATED, block_of, entries_in, has_main, kernel_names
from explorer.ascendc.source import Source
from explorer.ascendc.statements import SourceFile, variables_named
from tests.lessons import ROOT

PIECES = [*"\"'\\\n#(){};<>a1 ", "//", "/*", "*/", 'R"(', ')"', "__global__ void k", "中"]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_text_keeps_its_positions_and_can_be_searched(text):
    code = code_only(text)
    assert all(new in (old, " ") for old, new in zip(text, code, strict=True))
    assert code.count("\n") == text.count("\n")
    assert set(kernel_names(text)) <= set(re.findall(r"\w+", text))
    file = SourceFile("f", text)
    for number in range(1, text.count("\n") + 3):
        assert 1 <= file.statement(number).number <= number


def test_comments_and_strings_hide_nothing_and_show_nothing():
    text = """// __global__ void commented() {}
    const char* s = "int main() { __global__ void quoted() {} }"; int n = 1'000; char c = '"';
    __global__ void declared(); /* " */ void __global__ __attribute__((x)) real(int) {}"""
    assert (kernel_names(text), has_main(text)) == (["real"], False)


def test_the_names_of_parameters():
    (entry,) = entries_in(
        "__global__ void k(uint8_t *__restrict a, const Map<A, B>& b, int c[2], int d = f(1, 2), "
        "unsigned int, ns::Type, const Type, float*, Rest... rest) {}"
    )
    assert entry.parameters == ["a", "b", "c", "d", "", "", "", "", "rest..."]


@pytest.mark.parametrize(
    ("code", "block"),
    [
        ("__mix__(1, 1) __global__ void k() {}", (1, 1)),
        ("__global__ __cube__ void k() {}", (1, 0)),
        ("__global__ void k() { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0); }", (0, 1)),
        (
            "__global__ void k() { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);"
            "KERNEL_TASK_TYPE(7UL, KERNEL_TYPE_MIX_AIC_1_2); }",
            (1, 2),
        ),
        ("__global__ void k() { Mmad(); }", (1, 0)),
        ("__global__ void k() { Add(); }", UNSTATED),
    ],
)
def test_the_cores_of_a_block(code, block):
    assert block_of(next(entries_in(code)), code, tiling_key=7) == block


@pytest.mark.parametrize(
    ("call", "statement", "names"),
    [
        ("alloc_tensor", "auto x = this->q.template AllocTensor<Pair<A, B>>();", ["x"]),
        ("alloc_tensor", "q.AllocTensor<half>(this->x);", ["x"]),
        ("deque", "tiles[i] = q.DeQue<T>(); // y = q.DeQue<T>();", ["tiles"]),
        (
            "get_tensor",
            "auto a = b.Get<T>(n * sizeof(T)), c = d.GetWithOffset<T>(1, 2);",
            ["a", "c"],
        ),
        ("get_tensor", "auto slice = buffer.Get<T>()[64];", []),
        ("get_tensor", "auto sum = Sum(buffer.Get<T>());", []),
        ("init_buffer", "pipe->InitBuffer(this->queues[i], 2, n);", ["queues"]),
        ("place_tensor", "AscendC::LocalTensor<half> x(TPosition::A1, 0, f(n, g(m)));", ["x"]),
        ("place_tensor", "LocalTensor<half> x = ub.Alloc<half, 8>();", ["x"]),
        ("place_tensor", "x = LocalTensor<half>(TPosition::A1, 0, 8);", ["x"]),
    ],
)
def test_the_variable_that_a_call_is_for(call, statement, names):
    assert variables_named(call, statement) == names


def test_statements_and_functions():
    file = SourceFile(
        "f",
        """class Op { public:
        template <typename T> __aicore__ inline void Compute(int n) const
        {
            if (n > 0)
                Add(a, b,  // why
                    {1, 1}, "x // y");
            for (;;) { Abs(a); }  // note
        }
        ~Op() { Done(); } };""",
    )
    assert file.statement(5) == file.statement(6) == ("f", 5, 'Add(a, b, {1, 1}, "x // y");')
    assert file.statement(7).text == "for (;;) { Abs(a); }  // note"
    assert [file.function(n) for n in (1, 6, 7, 9)] == ["", "Compute", "Compute", "~Op"]


def test_line_directives_move_lines():
    source = Source("a", 'one\n#line 3 "b"\nthree\n#line 1\nfirst')
    assert source.texts_by_file() == {"a": "one", "b": "first\n\nthree"}


def simulators_sentences():
    keywords = {"tr": (1,), "tr_noop": (1,), "tr_plural": (1,)}
    for layer in ("instructions", "machine", "trace"):
        for file, _, text, *_ in extract_from_dir(ROOT / "explorer" / layer, keywords=keywords):
            yield file, text


def test_no_hint_that_a_kernel_can_get_speaks_python():
    methods = [name for name in dir(ex.Machine) if "_" in name.strip("_") and name[0] != "_"]
    python = re.compile(rf"\b({'|'.join(methods)}|alloc|astype)\b|\.view\(")
    only_for_python = ("queue.py", "trace.py")
    sentences = list(simulators_sentences())
    speaking = {
        text for file, text in sentences if python.search(text) and file not in only_for_python
    }
    assert speaking - set(IN_CPP) == set()
    assert set(IN_CPP) - {text for _, text in sentences} == set()
    assert not [text for text in IN_CPP.values() if python.search(text)]


def test_a_hint_in_cpp_has_no_hole_that_python_does_not_fill():
    def holes(text):
        return {name for _, name, _, _ in string.Formatter().parse(text) if name}

    assert set().union(*(holes(cpp) - holes(python) for python, cpp in IN_CPP.items())) == {
        "nbytes"
    }
