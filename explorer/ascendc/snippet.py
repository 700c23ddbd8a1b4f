"""Any pasted text: a program, a kernel, or statements that need a kernel around them."""

import re
from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Any, Literal

import numpy as np

from explorer.ascendc.arguments import Output
from explorer.ascendc.code_text import code_only
from explorer.ascendc.compile_error import CompileError, error_at
from explorer.ascendc.entries import has_main, kernel_names
from explorer.ascendc.kernel import SourceLike, load_kernel
from explorer.ascendc.runs import KernelRun
from explorer.ascendc.source import Source, read_source
from explorer.engine.allocator import round_up
from explorer.engine.dtypes import Array, cpp_type_name, element_type
from explorer.errors import ExplorerError
from explorer.hardware.buffers import BLOCK_BYTES
from explorer.hardware.lookup import ArchName, get_arch
from explorer.messages import tr

PROVIDED_ELEMENTS = 2048
Contents = Array | Output

_PROVIDED = re.compile(r"(?:(?P<input>src|x|y)|dst|tmp|z)\d?(?:Local|Gm|Global)?")
_NAME = re.compile(r"(?<![\w.:])(?<!->)[A-Za-z_]\w*")
# A type, and then one or more variables, as in `GlobalTensor<half> xGm, yGm;`.
_DECLARATION = re.compile(
    r"(?:\b(?!else\b|return\b|do\b)\w+[ \t]+"
    r"|\b(?:\w*Tensor|TBuf|TQue)\s*<[^;<>]*>[\s&]*|\bauto\s*&\s*)"
    r"(\w+(?:\s*,\s*\w+)*)(?=\s*[=;:({\[])"
)
_OWN_ALLOCATION = re.compile(r"\b(?:InitBuf\w+|LocalMemAllocator|TPosition)\b")
# Lines of a file whose name is in angle brackets are left out of the trace.
_KERNEL = """#line 1 "<provided>"
using namespace AscendC;
{includes}
#line 1 "<provided>"
__global__ __aicore__ void statements({parameters})
{{
    void* arguments_[] = {{{pointers}nullptr}};
    {{
{declarations}
        {{ {pipe} {{
#line 1 "{file}"
{text}
#line 1 "<end>"
        }}
{pipe_end}
#line 1 "<end>"
    }}
}}
"""  # not prose
# TPipe's destructor has instructions of its own, so it gets a line after the user's.
_PIPE_END = '#line {number} "{file}"\n}}  // ~TPipe()'
_IN_GM = "GlobalTensor<{type}> {name}; {name}.SetGlobalBuffer(({type}*){pointer}, {count});"
_IN_UB = """LocalTensor<{type}> {name}(Sim::LocalPlace{{Sim::NewHandle(), 0, {nbytes}, TPosition::VECCALC}});
Sim::Call("provide_tensor", {name}.place.handle, {pointer});"""  # noqa: E501


def kind_of(text: str) -> Literal["program", "kernel", "statements"]:
    if has_main(text):
        return "program"
    return "kernel" if kernel_names(text) else "statements"


def provided_tensors(text: str) -> dict[str, Contents]:
    """What the statements get for each usual name of a tensor that they use but do not declare."""
    types = set(re.findall(r"\b(?:half|float)\b", code_only(text)))
    dtype = "float16" if types == {"half"} else "float32"
    counting = np.arange(1, PROVIDED_ELEMENTS + 1).astype(dtype)
    return {
        name: counting if usual["input"] else Output(PROVIDED_ELEMENTS, dtype)
        for name in _undeclared_names(text)
        if (usual := _PROVIDED.fullmatch(name))
    }


def run_statements(
    source: Source | str,
    arch: ArchName = "A2A3",
    *,
    variables: Mapping[str, object] | None = None,
    defines: Mapping[str, object] | None = None,
    include_dirs: Iterable[str | PathLike[str]] = (),
    tiling_header: SourceLike | None = None,
    strict: bool = True,
    sync: str = "compiler",
    timeout: float | None = 60,
) -> KernelRun:
    """Run statements as the body of a kernel, on one core.

    They get `provided_tensors`, and any array, `Output` or number in `variables` that they name.
    A tensor whose name ends in Gm or Global is in GM, and any other in UB.
    """
    source = read_source(source if isinstance(source, Source) else Source("kernel.cpp", source))
    if re.search(r"\b__aicore__\b", code_only(source.text)):
        raise ExplorerError(
            tr("The code has functions, but no __global__ function and no main() to start from.")
        )
    known = {**provided_tensors(source.text), **(variables or {})}
    used = {name: known[name] for name in _undeclared_names(source.text) if name in known}
    tensors = {name: each for name, each in used.items() if isinstance(each, np.ndarray | Output)}
    numbers = {n: each for n, each in used.items() if isinstance(each, int | float | np.number)}
    wrapped = _as_kernel(source, tensors, numbers)
    try:
        kernel = load_kernel(wrapped, None, defines, include_dirs, tiling_header)
    except CompileError as error:
        raise _for_statements(error, source) from None
    arguments = _arguments(tensors, source.text, get_arch(arch).usable("UB") or 0)
    return kernel.run(*arguments, arch=arch, strict=strict, sync=sync, timeout=timeout)


def _undeclared_names(text: str) -> list[str]:
    code = code_only(text)
    declared = set(_NAME.findall(" ".join(_DECLARATION.findall(code))))
    return [name for name in dict.fromkeys(_NAME.findall(code)) if name not in declared]


def _is_in_gm(name: str) -> bool:
    return name.endswith(("Gm", "Global"))


def _as_kernel(
    source: Source, tensors: Mapping[str, Contents], numbers: Mapping[str, Any]
) -> Source:
    file, text = re.sub(r'["\\]', "_", source.file), source.text
    declarations = [_tensor_declaration(n, *each) for n, each in enumerate(tensors.items())]
    declarations += [_number_declaration(*each) for each in numbers.items()]
    names = set(_undeclared_names(text))
    has_pipe = names & {"pipe", "GetTPipePtr"} and "TPipe" not in names
    # A header cannot be included within a function, but including it a second time does nothing.
    includes = [
        f'#line {number} "{file}"\n{line}'
        for number, line in enumerate(text.split("\n"), 1)
        if re.match(r"\s*#\s*include\b", line)
    ]
    kernel = _KERNEL.format(
        includes="\n".join(includes),
        parameters=", ".join(f"GM_ADDR {name}" for name in tensors),
        pointers="".join(f"{name}, " for name in tensors),
        declarations="\n".join(declarations),
        pipe="TPipe pipe;" if has_pipe else "",  # not prose
        pipe_end=_PIPE_END.format(number=text.count("\n") + 2, file=file) if has_pipe else "}",
        file=file,
        text=text,
    )
    return Source(file, kernel)


def _tensor_declaration(index: int, name: str, contents: Contents) -> str:
    dtype = element_type(contents.dtype)
    return (_IN_GM if _is_in_gm(name) else _IN_UB).format(
        type=cpp_type_name(dtype.name),
        name=name,
        pointer=f"arguments_[{index}]",
        count=contents.nbytes // dtype.itemsize,
        nbytes=contents.nbytes,
    )


def _number_declaration(name: str, number: Any) -> str:
    if isinstance(number, int | np.integer):
        return f"constexpr auto {name} = {int(number)};"  # not prose
    bits = np.float32(number).view(np.uint32)  # Infinity has no literal.
    return f"constexpr float {name} = __builtin_bit_cast(float, {bits}u);"  # not prose


def _arguments(tensors: Mapping[str, Contents], text: str, usable_bytes: int) -> list[object]:
    """Statements that allocate start from address 0, so then these tensors are at the far end."""
    in_ub = {n: round_up(t.nbytes, BLOCK_BYTES) for n, t in tensors.items() if not _is_in_gm(n)}
    address = max(0, usable_bytes - sum(in_ub.values())) if _OWN_ALLOCATION.search(text) else 0
    arguments: dict[str, object] = dict(tensors)
    # Inputs come first, so that a write past the end of an output is one fault and not two.
    for name in sorted(in_ub, key=lambda name: isinstance(tensors[name], Output)):
        contents = tensors[name]
        arguments[name] = {
            "count": contents.nbytes // contents.dtype.itemsize,
            "dtype": contents.dtype,
            "address": address,
            "values": None if isinstance(contents, Output) else contents,
        }
        address += in_ub[name]
    return list(arguments.values())


def _for_statements(error: CompileError, source: Source) -> CompileError:
    if not error.hint and re.search("undeclared|not declared", error.reason):  # not prose
        hint = tr(
            "The tensors src, dst, tmp, x, y and z are provided. Declare any other name, or give "
            "it a value in the lab's arguments box."
        )
        return CompileError(error.reason, error.file, error.line, error.text, error.output, hint)
    if error.file != "<end>":
        return error
    # A bracket or a semicolon that is missing at the end is noticed only after the user's text.
    last = code_only(source.text).rstrip().count("\n") + 1
    return error_at(error.reason, source.file, last, {source.file: source.text}, error.output)
