"""What a view is, and the registry of them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, TypeVar

from explorer.render.scene import Scene
from explorer.trace.findings import Finding
from explorer.trace.trace import Trace
from explorer.views.subject import Subject
from explorer.views.timeline import Timeline


@dataclass(frozen=True)
class View(ABC):
    """One way to draw a subject, as a scene for any step. A view has no state of its own."""

    name: ClassVar[str]  # what `view=` takes
    label: ClassVar[str]  # on its button
    advice: ClassVar[str]  # a line on how to use it
    by: ClassVar[str] = "instruction"  # the finest step at which its picture changes
    rank: ClassVar[int] = 100  # buttons are in this order

    subject: Subject

    @classmethod
    @abstractmethod
    def applies_to(cls, subject: Subject) -> bool: ...

    @classmethod
    def opens(cls, subject: Subject) -> bool:
        """Whether to start with this view rather than "memory". The lowest rank wins."""
        return False

    @property
    @abstractmethod
    def trace(self) -> Trace: ...

    @property
    @abstractmethod
    def findings(self) -> list[Finding]: ...

    @abstractmethod
    def timeline(self, by: str) -> Timeline: ...

    @abstractmethod
    def step_of(self, finding: Finding, by: str) -> int:
        """The step to which a click on a finding leads."""

    def opening_step(self, by: str) -> int:
        return 0

    def still_step(self, by: str) -> int:
        """The step that a picture shows, unless the user chooses one."""
        return len(self.timeline(by)) - 1

    @abstractmethod
    def scene_of(self, by: str, steps: range) -> Scene: ...

    def scene(self, by: str, step: int) -> Scene:
        """The scene of the window that holds a step."""
        return self.scene_of(by, self.timeline(by).window(step))


REGISTRY: dict[str, type[View]] = {}
V = TypeVar("V", bound=type[View])


def register(view: V) -> V:
    """A class decorator, after which the debugger and `export` offer the view."""
    REGISTRY[view.name] = view
    return view
