"""Python's side of connection.js, which sends a request again unless it is confirmed."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import ipywidgets


@contextmanager
def confirming(widget: ipywidgets.Widget, request: dict[str, Any]) -> Iterator[None]:
    """Confirm a request after its answers. One that fails would only fail again."""
    try:
        yield
    finally:
        if "confirm" in request:
            widget.send({"confirmed": request["confirm"]})
