"""Building: files as people save them, errors at their own line, and the cache."""

import pickle
import subprocess
import sys

import pytest

import explorer as ex
from explorer.ascendc.building import cache
from explorer.ascendc.building.preprocessed import with_plain_names
from explorer.ascendc.compile_error import first_error
from explorer.ascendc.compiler import Compiler

KERNEL = """// 向量加法：每个核处理一块
#include "常量 表.h"
extern "C" __global__ __aicore__ void show() {
    printf("%d", VALUE + EXTRA);  // 输出 <b>
    Helper();
}
"""
HEADER = "// 说明\n#define VALUE {}\nvoid Helper() {{ AscendC::PipeBarrier<PIPE_V>(); }}\n"


@pytest.fixture
def compilations(monkeypatch):
    """The first argument of each run of the compiler."""
    seen, run = [], Compiler.run
    monkeypatch.setattr(
        Compiler, "run", lambda self, at, *jobs: (seen.append(jobs[0][0]), run(self, at, *jobs))
    )
    return seen


def test_files_as_people_save_them_and_a_cache_that_follows_them(compiler, tmp_path, compilations):
    folder = tmp_path / "我的 算子 (1)"
    folder.mkdir()
    path, header = folder / "加法 kernel.ASC", folder / "常量 表.h"
    header.write_text(HEADER.format(1), "gbk", newline="\r\n")

    def printed(**defines):
        compilations.clear()
        run = ex.load_kernel(f" {path} ", defines={"EXTRA": 0} | defines).run()
        assert run.trace.sources[str(path)] == KERNEL
        assert run.trace.sources[str(header)].startswith("// 说明\n")
        location = run.trace.instructions[0].location
        assert (location.line[:2], location.callers[0][:2]) == ((str(header), 3), (str(path), 5))
        return run.stdout

    path.write_text(KERNEL, "utf-8")
    assert printed() == "1"
    for encoding in ("utf-8-sig", "gbk", "utf-16"):
        path.write_text(KERNEL, encoding, newline="\r\n")
        assert (printed(), compilations) == ("1", [])
    assert (printed(UNUSED=1), compilations) == ("1", ["-E"])
    assert printed(EXTRA=10, T=1, COUNT=2) == "11"
    header.write_text(HEADER.format(2), "utf-8-sig")
    assert printed() == "2"


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("undeclared(); also_undeclared();", "undeclared.*\n.*\nThere are more errors"),
        ("AscendC::LocalTensor<float> t; t.SetValue(0, t);", "error"),
        ('#include "missing.h"', "name its folder in include_dirs"),
        ("DTYPE_X x;", '"DTYPE_X": "half"'),
        ("int a = 1；", "which is not ASCII"),
        ("GET_TILING_DATA(t, nullptr);", "tiling_header"),
        ("void Elsewhere(); Elsewhere();", "undefined.*Elsewhere"),
    ],
)
def test_the_first_error_is_shown_at_the_users_line(compiler, body, words):
    with pytest.raises(ex.CompileError, match=words) as raised:
        ex.load_kernel(f"\n__global__ __aicore__ void broken() {{\n{body}\n}}")
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.file, error.line, error.text) == ("kernel.cpp", 3, body)
    assert len(str(error).split("\n")) <= 3


def test_an_operator_builds_where_its_repository_has_it(compiler, tmp_path):
    files = {
        "norm/my_op/op_kernel/my_op.cpp": """#include "../base/base.h"
            #if __NPU_ARCH__ == 3510
            __global__ void my_op(GM_ADDR tiling) { GET_TILING_DATA(t, tiling); Show(sizeof(t)); }
            #endif""",
        "norm/base/op_kernel/base.h": '#include "../inc/show.h"',
        "common/inc/op_kernel/show.h": 'void Show(int n) { PRINTF("%d", n); pipe_barrier(PIPE_V);}',
        "norm/my_op/op_host/tiling.h": "".join(
            f"""BEGIN_TILING_DATA_DEF(T{n}) TILING_DATA_FIELD_DEF_ARR(int64_t, {n}, a);
            END_TILING_DATA_DEF; REGISTER_TILING_DATA_CLASS({operator}, T{n})"""
            for n, operator in enumerate(["MyOp", "MyOp_5", "Other"], 1)
        ),
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(text)
    source, _, shared, header = (tmp_path / name for name in files)
    kernel = ex.load_kernel(source, tiling_header=header)
    runs = [kernel.run({"a": [1]}, arch="A5", tiling_key=key) for key in (0, 5)]
    assert [run.stdout for run in runs] == ["8", "16"]
    assert runs[0].trace.instructions[0].line.file == str(shared)


TWO = "__global__ void first() {}\ntemplate <int N> __global__ void second() {}"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((TWO,), "several kernels. Give the name of one: first, second"),
        ((TWO, "frist"), "Did you mean 'first'"),
        ((TWO, "second"), 'name="second<...>"'),
        (("void plain() {}",), "no function is marked __global__"),
        (("__global__ void open() {\n{}",), "kernel.cpp:1: error: The brace"),
        (("absent.cpp",), "Cannot read the source .*absent.cpp"),
        ((b"\x7fELF" + bytes(8),), "not a text file"),
        ((7,), "a path or some C\\+\\+ text, not int"),
        ((";" * 9 * 2**20,), "over the limit of 8192 KiB"),
        ((TWO, "first", ["A=1"]), "defines must be a dict"),
        ((TWO, "first", {"A B": 1}), "not a macro's name"),
        ((TWO, "first", {}, "absent"), "include_dirs names .*absent"),
        ((TWO, "first", {}, [], "int a;"), "neither BEGIN_TILING_DATA_DEF nor a struct"),
    ],
    ids=range(13),
)
def test_what_cannot_be_loaded_is_named(arguments, words):
    with pytest.raises(ex.ExplorerError, match=words):
        ex.load_kernel(*arguments)


def test_a_file_with_no_main_is_no_program():
    with pytest.raises(ex.ExplorerError, match=r"no main.*use load_kernel"):
        ex.run_program(TWO)


def test_without_a_compiler_it_says_how_to_get_one(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("CXX", "absent++")
    with pytest.raises(ex.ExplorerError, match="CXX is 'absent"):
        ex.load_kernel(TWO)
    monkeypatch.delenv("CXX")
    monkeypatch.setattr("explorer.ascendc.compiler.find_spec", lambda name: None)
    with pytest.raises(ex.ExplorerError, match=r"apt install g.*pip install ziglang"):
        ex.load_kernel(TWO)


def test_the_package_loads_where_posix_is_missing_and_says_that_cpp_needs_linux():
    script = """if True:
        import os, select, signal, sys, numpy
        del os.killpg, select.poll, signal.SIGUSR1, signal.SIGBUS, signal.SIGKILL
        vars(os).pop("memfd_create", None)
        import explorer as ex
        sys.platform = "win32"
        ex.load_kernel("__global__ void k() {}")"""
    said = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    assert "ExplorerError: C++ kernels run only on Linux" in said


def test_an_undefined_function_is_at_its_line_in_the_words_of_a_newer_linker():
    output = "k.o: in function `main':\nk.cpp:2:(.text+0x5): undefined reference to `Elsewhere()'"
    error = first_error(output, "k.cpp", {"k.cpp": "int main() {\nElsewhere(); }"})
    assert (error.line, error.reason) == (2, "undefined reference to `Elsewhere()'")


def test_a_chinese_name_goes_back_to_clang_with_no_octal_escapes():
    code = r'char c = "\344"[0];'
    escaped, plain = r'# 1 "/\344\270\255\\344\".h" 2', r'# 1 "/中\\344\".h" 2'
    assert with_plain_names(f"{escaped}\n{code}") == f"{plain}\n{code}"


def test_a_kernel_runs_in_a_python_without_memfd_create_as_condas_is(monkeypatch):
    monkeypatch.delattr("os.memfd_create", raising=False)
    kernel = ex.load_kernel("__global__ void k() { AscendC::PipeBarrier<PIPE_V>(); }")
    assert [each.name for each in kernel.run().trace.instructions] == ["PipeBarrier"]


def test_the_cache_keeps_only_what_was_used_last(monkeypatch, tmp_path):
    monkeypatch.setenv("BUFFER_EXPLORER_CACHE", str(tmp_path))
    monkeypatch.setattr(cache, "MAX_ENTRIES", 3)
    kernels = [ex.load_kernel(f'__global__ void k() {{ printf("%d", {n}); }}') for n in range(2)]
    with pytest.raises(ex.CompileError):
        ex.load_kernel("__global__ void k() { broken }")
    kinds = sorted(path.name.partition("-")[0] for path in cache.cache_folder().iterdir())
    assert kinds == ["build", "request", "runtime"]
    next(cache.cache_folder().glob("build-*/program")).unlink()
    assert [kernel.run().stdout for kernel in reversed(kernels)] == ["1", "0"]
