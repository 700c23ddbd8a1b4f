"""The options of `buffer-explorer run`."""

import argparse
import re
from collections.abc import Sequence

from explorer.argparse_words import translated_argparse
from explorer.ascendc.options import add_shared_options
from explorer.cli.language_option import language_parser
from explorer.errors import choice
from explorer.hardware.arch import Arch
from explorer.hardware.catalog import ARCHITECTURES
from explorer.hardware.lookup import get_arch
from explorer.language import VARIABLE, current_language, set_language
from explorer.messages import tr
from explorer.trace.findings import CODES

FORMATS = ("text", "json", "sarif")

_EPILOG = tr(
    """\
a kernel's arguments, in order or as NAME=VALUE:
  x.npy                 an array
  x.bin[:TYPE[:SHAPE]]  raw bytes, such as x.bin:half:64x20
  out:TYPE:SHAPE        an output, such as out:half:64x20
  null                  a null pointer
  64, 0.5, true         a number
  tiling.json           tiling data or a struct, by field name
  rows=64               one field of the tiling data

examples:
  buffer-explorer run add.asc --arch A2A3 --arch A5
  buffer-explorer run scale.cpp x=x.npy y=out:half:64x20 rows=64 --cores 8
  buffer-explorer run add.asc --expect z=golden.bin --rtol 1e-3
  buffer-explorer run script.py --format json

exit status:
  0  no error and no warning
  1  an error or a warning, or the program itself failed
  2  the file could not be built or run"""
)


@translated_argparse()
def parse(arguments: Sequence[str]) -> argparse.Namespace:
    """Whatever follows `--` is the program's, even if it looks like an option."""
    end = arguments.index("--") if "--" in arguments else len(arguments)
    set_language(_language_parser().parse_known_args(arguments[:end])[0].lang)
    options = _parser().parse_intermixed_args(arguments[:end])
    options.arguments = [*options.arguments, *arguments[end + 1 :]]
    return options


def chosen_archs(options: argparse.Namespace) -> list[Arch]:
    archs: list[Arch] = []
    for name in _items(options.arch):
        archs += ARCHITECTURES if name.lower() == "all" else [get_arch(name)]
    return list({arch.name: arch for arch in archs}.values())


def ignored_codes(options: argparse.Namespace) -> list[str]:
    return [choice(tr("code"), code, CODES) for code in _items(options.ignore)]


def _items(values: list[str]) -> list[str]:
    """An option may be repeated, or list several values with commas."""
    items = (item.strip() for value in values for item in re.split("[,\uff0c]", value))
    return list(filter(None, items))


def _language_parser() -> argparse.ArgumentParser:
    """The system's language is not asked, so that a report reads the same on every machine."""
    help_text = tr(
        "the language of the messages: en or zh (default: {variable}, or else en)",
        variable=VARIABLE,
    )
    return language_parser(current_language(), help_text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        parents=[_language_parser()],
        prog="buffer-explorer run",  # not prose
        usage="%(prog)s FILE [ARGUMENT ...] [OPTION ...] [-- ARGUMENT ...]",
        description=tr(
            "Run an AscendC program, a kernel or a Python script on the simulator,\n"
            "and print what is wrong with it."
        ),
        epilog=str(_EPILOG),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("file", metavar="FILE", help=tr("a .cpp, .asc or .py file"))
    parser.add_argument(
        "arguments",
        nargs="*",
        default=[],
        metavar="ARGUMENT",
        help=tr("for the kernel, or for the program's main"),
    )
    parser.add_argument(
        "--arch",
        action="append",
        default=[],
        help=tr("the architecture (default: A2A3); several, or all, give a table"),
    )
    add_shared_options(parser)
    _add_kernel_options(parser)
    _add_golden_options(parser)
    _add_report_options(parser)
    return parser


def _add_kernel_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(tr("for a kernel without main"))
    group.add_argument(
        *("--cores", "--block-dim"),
        type=int,
        metavar="N",
        help=tr("how many cores to launch (default: 1)"),
    )
    group.add_argument(
        "--tiling-key", type=int, metavar="N", help=tr("for TILING_KEY_IS (default: 0)")
    )
    group.add_argument(
        "--output",
        action="append",
        default=[],
        metavar="NAME=FILE",
        help=tr("write an output to a .npy file, or as raw bytes to any other"),
    )


def _add_golden_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(tr("checking the results"))
    group.add_argument(
        *("--expect", "--golden"),
        action="append",
        default=[],
        metavar="NAME=FILE",
        help=tr("hold an output against a .npy file, raw bytes or DumpTensor's text"),
    )
    for name, meaning in (
        ("--rtol", tr("the relative difference that is allowed (default: 0)")),
        ("--atol", tr("the absolute difference that is allowed (default: 0)")),
    ):
        group.add_argument(name, type=float, default=0, metavar="X", help=meaning)
    group.add_argument("--desc", type=int, metavar="N", help=tr("which of a log's dumps to use"))


def _add_report_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(tr("the report"))
    group.add_argument("--format", type=str.lower, choices=FORMATS, default="text")
    group.add_argument(
        "--ignore",
        action="append",
        default=[],
        metavar="CODE",
        help=tr("leave out the findings with this code"),
    )
    group.add_argument("--html", metavar="FILE", help=tr("write a page that steps through the run"))
    group.add_argument("--save", metavar="FILE", help=tr("write the trace, for ex.load"))
