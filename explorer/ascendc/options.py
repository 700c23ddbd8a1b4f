"""What `buffer-explorer run` and `%%ascendc` share: their options, and passing on output."""

import argparse
import math
import os
import re
import sys
from typing import Any

from explorer.ascendc.runs import KernelRun, ProgramRun
from explorer.errors import ExplorerError, choice
from explorer.messages import tr
from explorer.trace.trace import SYNC_MODES

DEFAULT_TIMEOUT_SECONDS = 60.0
_DEFINE = re.compile(r"\s*(?P<name>[A-Za-z_]\w*(\([\w\s,.]*\))?)\s*(=(?P<value>.*))?", re.DOTALL)


def add_shared_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        *("-D", "--define"),
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help=tr("define a macro, such as -D DTYPE_X=half"),
    )
    parser.add_argument(
        *("-I", "--include-dir"),
        action="append",
        default=[],
        metavar="DIR",
        help=tr("look for headers in this folder too"),
    )
    parser.add_argument(
        "--tiling-header",
        metavar="FILE",
        help=tr("the op_host header that has BEGIN_TILING_DATA_DEF"),
    )
    parser.add_argument(
        "--kernel", metavar="NAME", help=tr("which kernel to run, if there are several")
    )
    parser.add_argument(
        "--sync",
        metavar="MODE",
        help=tr(
            "what is ordered without flags: {modes} (default: compiler)", modes=list(SYNC_MODES)
        ),
    )
    parser.add_argument(
        "--timeout",
        type=_seconds,
        default=DEFAULT_TIMEOUT_SECONDS,
        metavar="SECONDS",
        help=tr("stop a run after this long (default: 60)"),
    )
    parser.add_argument(
        *("-v", "--verbose"),
        action="store_true",
        help=tr("after a compile error, print all that the compiler said"),
    )


def build_keywords(options: argparse.Namespace) -> dict[str, Any]:
    """Those that `load_kernel` and `run_program` share."""
    return {
        "defines": dict(map(_macro, options.define)),
        "include_dirs": [os.path.expanduser(folder) for folder in options.include_dir],
        "tiling_header": options.tiling_header and os.path.expanduser(options.tiling_header),
    }


def run_keywords(options: argparse.Namespace) -> dict[str, Any]:
    """Those that `Kernel.run` and `run_program` share. A run goes on, to show every finding."""
    sync = choice("--sync", options.sync or "compiler", SYNC_MODES)
    return {"strict": False, "sync": sync, "timeout": options.timeout}


def print_output(run: KernelRun | ProgramRun) -> None:
    """Pass on what it printed. A last line is ended, so that a finding starts its own."""
    for text, stream in ((run.stdout, sys.stdout), (run.stderr, sys.stderr)):
        if text:
            print(text.removesuffix("\n"), file=stream, flush=True)


def _macro(definition: str) -> tuple[str, str]:
    if not (match := _DEFINE.fullmatch(definition)):
        raise ExplorerError(
            tr("-D takes NAME or NAME=VALUE, not {definition}.", definition=repr(definition))
        )
    return match["name"], "1" if match["value"] is None else match["value"]


def _seconds(text: str) -> float:
    try:
        seconds = float(text.removesuffix("s"))
    except ValueError:
        seconds = math.nan
    if not 0 < seconds <= 1e6:
        raise argparse.ArgumentTypeError(
            tr("{text} is not a number of seconds above 0 and up to a million", text=repr(text))
        )
    return seconds
