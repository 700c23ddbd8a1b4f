"""A notebook cell of AscendC: bare statements, kernels or a whole program."""

import argparse
import ast
import re
import shlex
import sys
from typing import Any, NoReturn

from explorer.argparse_words import translated_argparse
from explorer.ascendc.compile_error import CompileError
from explorer.ascendc.entries import kernel_names
from explorer.ascendc.kernel import Kernel, load_kernel
from explorer.ascendc.options import add_shared_options, build_keywords, print_output, run_keywords
from explorer.ascendc.program import run_program
from explorer.ascendc.runs import KernelRun, ProgramRun
from explorer.ascendc.snippet import kind_of, run_statements
from explorer.ascendc.source import Source, read_source
from explorer.errors import ExplorerError, unknown
from explorer.messages import tr
from explorer.trace.trace import worst_trace
from explorer.widgets.app import open_panel
from explorer.widgets.panel import Panel

# One name for every cell, so that running a cell again finds its build in the cache.
CELL_FILE = "cell.cpp"
_CALL = re.compile(r"(?:^|\s)(?P<call>\w+\s*\(.*)")

Namespace = dict[str, Any]


def run_cell(line: str, cell: str, namespace: Namespace) -> Panel | None:
    """`line` is what follows the magic's name, and `namespace` has the notebook's variables."""
    with translated_argparse():
        options, call = _parse(line)
        if options.help:
            print(_parser().format_help())
            return None
    try:
        return _run(cell, options, call, namespace)
    except CompileError as error:
        if options.verbose:
            print(error.output, file=sys.stderr)
        elif error.output.count("error: ") > 1:
            error.add_note(tr("To print it, write %%ascendc -v."))
        raise


def _run(
    cell: str, options: argparse.Namespace, call: ast.Call | None, namespace: Namespace
) -> Panel | None:
    # The magic's own line is kept as a comment, so that lines have the numbers of the cell's.
    source = read_source(Source(CELL_FILE, f"// %%ascendc\n{cell}"))
    keywords = {"arch": options.arch, **run_keywords(options)}
    kind = "kernel" if call or options.kernel else kind_of(source.text)
    run: KernelRun | ProgramRun
    if kind == "program":
        run = run_program(source, **build_keywords(options), **keywords)
    elif kind == "statements":
        run = run_statements(source, **build_keywords(options), **keywords)
    elif call:
        run = _call(call, _define(source, options, namespace), namespace, keywords)
    else:
        _describe(_define(source, options, namespace), options, namespace)
        return None
    if options.to:
        namespace[options.to] = run
    return _show(run)


def _define(source: Source, options: argparse.Namespace, namespace: Namespace) -> dict[str, Kernel]:
    # With no name, load_kernel finds a kernel that is in a header, or says that there is none.
    names = [options.kernel] if options.kernel else kernel_names(source.text) or [""]
    kernels = [load_kernel(source, name, **build_keywords(options)) for name in names]
    by_name = {kernel.name.rpartition("::")[2]: kernel for kernel in kernels}
    namespace.update(by_name)
    return by_name


def _describe(
    kernels: dict[str, Kernel], options: argparse.Namespace, namespace: Namespace
) -> None:
    for name, kernel in kernels.items():
        words = [each.name for each in kernel.parameters]
        words += [f"arch={options.arch!r}"] * (options.arch != _parser().get_default("arch"))
        words += [f"sync={options.sync!r}"] * bool(options.sync)
        example = f"ex.explore({name}.run({', '.join(words)}))"
        print(tr("Defined {name}. To step through it: {example}", name=name, example=example))
        if options.to:
            namespace[options.to] = kernel


def _call(call: ast.Call, kernels: dict[str, Kernel], namespace: Namespace, keywords: Any) -> Any:
    """Run the kernel that the first line calls. Its own keywords win over the options."""
    if (name := ast.unparse(call.func)) not in kernels:
        raise unknown(tr("kernel"), name, kernels)
    call.func = ast.parse("lambda *a, **k: (a, k)", mode="eval").body  # not prose
    try:
        arguments, named = eval(ast.unparse(call), namespace)
    except ExplorerError:
        raise
    except Exception as error:
        problem = f"{type(error).__name__}: {error}"
        raise ExplorerError(
            tr("The arguments of {name} failed with {problem}", name=name, problem=problem)
        ) from error
    return kernels[name].run(*arguments, **keywords | named)


def _show(run: KernelRun | ProgramRun) -> Panel | None:
    print_output(run)
    if isinstance(run, ProgramRun):
        if (status := run.returncode) > 0:  # A signal has its own finding.
            print(tr("The program ended with status {status}.", status=status), file=sys.stderr)
        if not run.traces:
            print(tr("The program launched no kernel."))
            return None
        if (trace := worst_trace(run.traces)) is not run.trace:
            return open_panel(trace)
    return open_panel(run)


def _parse(line: str) -> tuple[argparse.Namespace, ast.Call | None]:
    """Options come first, and then perhaps a call in Python."""
    call = None
    for start in range(len(line)):
        if (match := _CALL.match(line, start)) and (call := _as_call(match["call"])):
            line = line[:start]
            break
    try:
        words = shlex.split(line, comments=True)
    except ValueError as error:
        _parser().error(str(error))
    options = _parser().parse_args(words)
    if options.to and not options.to.isidentifier():
        _parser().error(tr("--to takes a variable's name, not {name!r}", name=options.to))
    return options, call


def _as_call(text: str) -> ast.Call | None:
    try:
        node = ast.parse(text, mode="eval").body
    except SyntaxError:
        return None
    return node if isinstance(node, ast.Call) else None


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ExplorerError(
            tr(
                "On the first line, {problem}. It takes options and then perhaps a call in "
                "Python, as in: %%ascendc --arch A5 scale(x, ex.Output(64, 'half'))",
                problem=message,
            )
        )


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        usage="%%%%ascendc [OPTION ...] [kernel(ARGUMENT, ...)]", add_help=False, allow_abbrev=False
    )
    parser.add_argument("-h", "--help", action="store_true", help=tr("show this help"))
    parser.add_argument("--arch", default="A2A3", help=tr("the architecture (default: A2A3)"))
    add_shared_options(parser)
    parser.add_argument("--to", metavar="NAME", help=tr("keep the run in this Python variable"))
    return parser
