"""The texts in the lab's menu: the examples, which no edit changes, and the user's own."""

from dataclasses import dataclass, replace
from itertools import count

from explorer.ascendc.entries import kernel_names
from explorer.ascendc.examples import EXAMPLES
from explorer.messages import tr

OWN = "your-code"


@dataclass
class Draft:
    label: str
    file: str = "kernel.cpp"
    code: str = ""
    arguments: str = ""
    # The arguments that the lab itself wrote, and the kernels that an example's are meant for.
    supplied: str = ""
    supplied_for: tuple[str, ...] | None = None

    @property
    def has_guessed_arguments(self) -> bool:
        return bool(self.arguments) and self.arguments == self.supplied and not self.supplied_for

    def drop_stale_arguments(self) -> None:
        """Those that are not the user's, and may have been written for other code."""
        if self.arguments == self.supplied and self.supplied_for != tuple(kernel_names(self.code)):
            if self.supplied_for:  # Other code has been pasted over an example.
                self.file = Draft.file
            self.arguments, self.supplied, self.supplied_for = "", "", None


class Drafts(dict[str, Draft]):
    """By their values in the menu."""

    def __init__(self) -> None:
        for name, example in EXAMPLES.items():
            code, arguments = example.code, example.arguments
            kernels = tuple(kernel_names(code)) or None
            self[name] = Draft(example.label, example.file, code, arguments, arguments, kernels)
        self[OWN] = Draft(tr("Your code"))

    def reword(self) -> None:
        """The examples' comments follow the language. An edited copy is the user's, and stays."""
        for name, example in EXAMPLES.items():
            self[name].code = example.code

    def editable(self, name: str) -> str:
        """The name under which to keep a change to this draft. An example is copied first."""
        if name not in EXAMPLES:
            return name
        return self.add(replace(self[name], label=tr("{label} (edited)", label=self[name].label)))

    def add(self, draft: Draft) -> str:
        """Its name. "Your code" takes the place of the entry of that label, if that is blank."""
        own = self[OWN]
        if str(own.label) == str(draft.label) and not (own.code or own.arguments):
            self[OWN] = draft
            return OWN
        taken = {str(each.label) for each in self.values()}
        if str(draft.label) in taken:
            numbered = (tr("{label} {number}", label=draft.label, number=n) for n in count(2))
            draft.label = next(label for label in numbered if label not in taken)
        name = f"#{len(self)}"
        self[name] = draft
        return name

    def labels(self) -> dict[str, str]:
        return {name: draft.label for name, draft in self.items()}
