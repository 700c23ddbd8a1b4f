"""Which views show what a user passes to `explore` or `export`."""

import importlib
import pkgutil
from collections.abc import Sequence

import explorer.views
from explorer.errors import choice
from explorer.trace.trace import trace_of
from explorer.views.subject import Subject
from explorer.views.time.runs import side_by_side
from explorer.views.view import REGISTRY, View

# Each view registers itself when its module is imported, so a new one needs no entry here.
for _module in pkgutil.walk_packages(explorer.views.__path__, "explorer.views."):
    importlib.import_module(_module.name)


def views_of(subject: Subject) -> dict[str, View]:
    """The views that apply, by name, in the order of their buttons."""
    ranked = sorted(REGISTRY.values(), key=lambda view: view.rank)
    return {
        view.name: view(subject)
        for view in ranked
        if view.name in subject.also_offer or view.applies_to(subject)
    }


def open_view(
    source: object, name: object = None, listing: bool = True, also_offer: Sequence[str] = ()
) -> View:
    """A view of a trace or of anything that has one; by default, the view that suits it.

    Those in a list or a dict are set side by side.
    """
    if isinstance(source, dict | list | tuple) and type(source) in (dict, list, tuple):
        source = side_by_side(source)
    subject = Subject(source, listing, also_offer)
    if not (offered := views_of(subject)):
        trace_of(source)  # raises, and says what is accepted
    if name is not None:
        return offered[choice("view", name, offered)]
    views = list(offered.values())
    return next((view for view in views if view.opens(subject)), offered.get("memory", views[0]))


def other_view(view: View, name: object) -> View:
    """Another view of the same subject."""
    offered = views_of(view.subject)
    return offered[choice("view", name, offered)]
