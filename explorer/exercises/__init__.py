"""Exercises and their grader. docs/exercises.md shows how to write one."""

from explorer.errors import ExplorerError, choice
from explorer.exercises.attempt import Answer
from explorer.exercises.catalog import EXERCISES
from explorer.exercises.grader import grade, grade_kernel
from explorer.exercises.kernel_attempt import KernelAnswer
from explorer.exercises.report import Contents, Grade, TaskCard
from explorer.exercises.task import Budget, Case, Exercise, Inputs
from explorer.exercises.view import GradeView
from explorer.messages import tr

__all__ = ["Budget", "Case", "Exercise", "GradeView", "Inputs", "check", "exercise"]


def exercise(name: str | Exercise | None = None) -> TaskCard | Contents:
    """An exercise's task, with a picture of what it wants. With no name, the list of them all."""
    return Contents(EXERCISES.values()) if name is None else TaskCard(_find(name))


def check(name: str | Exercise, answer: Answer | KernelAnswer) -> Grade:
    """Run a function on an exercise's inputs, and grade its values, findings and budget.

    An exercise in AscendC takes a kernel instead: its text, its path or what `load_kernel` gave.
    A wrong answer never raises. The result is true if it passed, and `explore` steps through it.
    """
    if callable(name):
        raise ExplorerError(tr('The name comes first, as in check("first-copy", answer).'))
    found = _find(name)
    if found.language == "ascendc" and not callable(answer):
        return Grade(found, grade_kernel(found, answer))
    if not callable(answer):
        raise ExplorerError(
            tr(
                "answer must be a function, not {kind}. Write `{signature}`, and pass its name "
                "without brackets.",
                kind=type(answer).__name__,
                signature=found.signature(),
            )
        )
    return Grade(found, grade(found, answer))


def _find(name: str | Exercise) -> Exercise:
    if isinstance(name, Exercise):
        return name
    return EXERCISES[choice(tr("exercise"), name, EXERCISES)]
