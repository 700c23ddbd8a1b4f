"""The words that argparse adds to a command's help and errors. Python has them in English only."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager

from explorer.messages import Message, tr_noop

_IDS = {
    tr_noop("usage: "),
    tr_noop("positional arguments"),
    tr_noop("options"),
    tr_noop("show this help message and exit"),
    tr_noop("%(prog)s: error: %(message)s\n"),
    tr_noop("argument %(argument_name)s: %(message)s"),
    tr_noop("unrecognized arguments: %s"),
    tr_noop("the following arguments are required: %s"),
    tr_noop("expected one argument"),
    tr_noop("ignored explicit argument %r"),
    tr_noop("invalid %(type)s value: %(value)r"),
    tr_noop("invalid choice: %(value)r (choose from %(choices)s)"),
    tr_noop("invalid choice: %(value)r, maybe you meant %(closest)r? (choose from %(choices)s)"),
}


@contextmanager
def translated_argparse() -> Iterator[None]:
    """argparse passes each through its own `_`, which could read only a compiled catalogue."""
    names = vars(argparse)
    original = names["_"]
    names["_"] = lambda text: str(Message(text, {})) if text in _IDS else original(text)
    try:
        yield
    finally:
        names["_"] = original
