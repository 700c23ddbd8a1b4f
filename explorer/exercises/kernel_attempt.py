"""Runs of a learner's AscendC kernel. It is built once, and a failure to build is feedback."""

from collections.abc import Callable
from os import PathLike

from explorer.ascendc.arguments import Output
from explorer.ascendc.compile_error import CompileError
from explorer.ascendc.compiler import find_compiler
from explorer.ascendc.kernel import Kernel, load_kernel
from explorer.ascendc.source import Source, read_source
from explorer.errors import ExplorerError
from explorer.exercises.attempt import Attempt, start_of
from explorer.exercises.task import Case
from explorer.machine import Machine
from explorer.messages import sentences, tr

KernelAnswer = Kernel | str | PathLike[str]
TIMEOUT_SECONDS = 10


def kernel_attempts(answer: KernelAnswer, sync: str) -> Callable[[Case], Attempt]:
    """A missing compiler or file raises, since that says nothing about the answer."""
    find_compiler()
    source = answer.source if isinstance(answer, Kernel) else read_source(answer)
    kernel = answer if isinstance(answer, Kernel) else None

    def run_on(case: Case) -> Attempt:
        nonlocal kernel
        try:
            kernel = kernel or load_kernel(source)
            return _run(kernel, case, sync)
        except CompileError as error:
            return _not_built(error, source, case)
        except ExplorerError as error:
            return _not_run(case, sentences(tr("Your kernel was not run."), error.message))

    return run_on


def _run(kernel: Kernel, case: Case, sync: str) -> Attempt:
    unwritten = [Output(like.shape, like.dtype) for like in case.outputs.values()]
    arguments = [*case.inputs.values(), *unwritten, *case.numbers.values()]
    if len(arguments) != len(kernel.parameters):
        raise ExplorerError(
            tr("Its parameters must be as in {signature}.", signature=case.kernel_signature())
        )
    run = kernel.run(
        *arguments,
        cores=case.cores,
        arch=case.arch,
        strict=False,
        sync=sync,
        timeout=TIMEOUT_SECONDS,
    )
    # The learner may have given the parameters other names.
    parameters = zip(case.outputs, kernel.parameters[len(case.inputs) :], strict=False)
    outputs = {name: run.trace.tensor(parameter.name) for name, parameter in parameters}
    is_blank = not (run.trace.findings or any(each.moves for each in run.trace.instructions))
    return Attempt(case, run.trace, outputs, "", is_blank, False, start_of(run.stdout))


def _not_built(error: CompileError, source: Source, case: Case) -> Attempt:
    if error.file != source.file or not error.line:
        return _not_run(case, sentences(tr("Your kernel does not compile."), error.message))
    code = error.text.partition("//")[0].strip()
    what = tr(
        "Your kernel does not compile at line {line} ({code}): {reason}",
        line=error.line,
        code=code,
        reason=error.reason,
    )
    return _not_run(case, sentences(what, error.hint), is_blank="..." in code)


def _not_run(case: Case, reason: str, is_blank: bool = False) -> Attempt:
    return Attempt(case, Machine(case.arch).trace, {}, reason, is_blank, False, "")
