"""Whether an answer stopped at a `...` that the learner has yet to fill in."""

import dis
from collections.abc import Iterator
from types import TracebackType


def stopped_at_blank(error: BaseException) -> bool:
    """The `...` must be part of what failed, so that one further down hides no real error."""
    calls = list(_calls(error.__traceback__))[1:]  # The first is the grader's.
    if not calls:
        return False
    own_file = calls[0].tb_frame.f_code.co_filename
    # A launch calls back into the answer, so it is the last of the answer's own frames that failed.
    last = max(n for n, call in enumerate(calls) if call.tb_frame.f_code.co_filename == own_file)
    if callees := calls[last + 1 :]:
        return _has_blank(list(callees[0].tb_frame.f_locals.values()))
    # Python itself refused an operand. An IndexError is about NumPy's own use of `...`.
    return isinstance(error, TypeError | AttributeError) and _has_blank(list(_operands(calls[-1])))


def _calls(call: TracebackType | None) -> Iterator[TracebackType]:
    while call:
        yield call
        call = call.tb_next


def _operands(call: TracebackType) -> Iterator[object]:
    """The constants and variables on the lines of the expression that failed."""
    frame, code = call.tb_frame, list(dis.get_instructions(call.tb_frame.f_code))
    failed = [each for each in code if each.offset <= call.tb_lasti][-1].positions
    lines = range(call.tb_lineno, ((failed and failed.end_lineno) or call.tb_lineno) + 1)
    variables = frame.f_globals | dict(frame.f_locals)
    for each in code:
        if "LOAD" not in each.opname or not (each.positions and each.positions.lineno in lines):
            continue
        if each.opcode in dis.hasconst:
            yield each.argval
        else:  # From Python 3.13 on, one instruction may load two variables.
            names = each.argval if isinstance(each.argval, tuple) else (each.argval,)
            yield from (variables.get(name) for name in names)


def _has_blank(value: object, depth: int = 4) -> bool:
    """`depth` ends the search in a list that holds itself."""
    if isinstance(value, dict):
        value = list(value.values())
    elif isinstance(value, slice):
        value = (value.start, value.stop, value.step)
    if isinstance(value, tuple | list | set | frozenset):
        return depth > 0 and any(_has_blank(each, depth - 1) for each in value)
    return value is ...
