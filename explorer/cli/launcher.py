"""The command line: put the lessons in a working folder and open JupyterLab, or `run`."""

import argparse
import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from explorer import __version__
from explorer.cli.run.command import run_command
from explorer.messages import tr, tr_plural

TOUR = "00_tour.ipynb"
DEFAULT_FOLDER = "buffer-explorer-lessons"


def lessons_folder() -> Path:
    """A wheel carries the lessons inside the package. In a clone they lie beside it."""
    package = Path(__file__).parents[1]
    return package / "lessons" if (package / "lessons").is_dir() else package.parent / "notebooks"


def default_folder() -> Path:
    """Started inside a folder of lessons, the command opens that one."""
    here = Path.cwd()
    names = [lesson.name for lesson in lessons_folder().glob("*.ipynb")]
    for folder in (here, *here.parents):
        # A single lesson may be a download that lies among other files.
        count = sum(os.path.isfile(folder / name) for name in names)
        if folder.name == DEFAULT_FOLDER or count > len(names) / 2:
            return folder
    return here / DEFAULT_FOLDER


def place_lessons(folder: Path, with_solutions: bool = False) -> list[str]:
    """Copy the lessons that are missing, touch nothing else, and report what was done."""
    source, copied, kept = lessons_folder(), 0, []
    solutions = source.glob("solutions/*.ipynb") if with_solutions else ()
    for lesson in sorted([*source.glob("*.ipynb"), *solutions]):
        target = folder / lesson.relative_to(source)
        target.parent.mkdir(parents=True, exist_ok=True)
        if not (target.exists() or target.is_symlink()):
            shutil.copyfile(lesson, target)
            copied += 1
        elif not target.is_file() or target.read_bytes() != lesson.read_bytes():
            kept.append(
                tr("Kept your {name}. For a fresh copy, rename or delete it.", name=lesson.name)
            )
    placed = tr_plural(
        "The lessons are in {folder} ({count:,} new notebook).",
        "The lessons are in {folder} ({count:,} new notebooks).",
        copied,
        folder=folder,
    )
    return [placed, *kept]


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="buffer-explorer",
        description=tr(
            "Put the Buffer Explorer lessons in a folder and open JupyterLab on the tour."
        ),
        epilog=tr(
            "Other options go on to JupyterLab, such as --port 8890 or --no-browser. To check a "
            "kernel from the terminal, see: buffer-explorer run --help"
        ),
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    parser.add_argument(
        "--dir",
        "--notebook-dir",
        type=Path,
        help=tr(
            "the working folder; notebooks already there are kept (default: the folder of "
            "lessons that you are in, or else {folder})",
            folder=DEFAULT_FOLDER,
        ),
    )
    # JupyterLab's other names for the same folder.
    for name in ("--ServerApp.root_dir", "--ServerApp.notebook_dir", "--NotebookApp.notebook_dir"):
        parser.add_argument(name, dest="dir", type=Path, help=argparse.SUPPRESS)
    parser.add_argument(
        "--solutions", action="store_true", help=tr("also copy the solutions to the exercises")
    )
    parser.add_argument(
        "--no-launch", action="store_true", help=tr("only put the lessons in place")
    )
    return parser


def main(arguments: Sequence[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else list(arguments)
    if arguments[:1] == ["run"]:
        sys.exit(run_command(arguments[1:]))
    parser = _parser()
    options, for_jupyter = parser.parse_known_args(arguments)
    folder = (options.dir or default_folder()).expanduser().resolve()
    try:
        print(*place_lessons(folder, options.solutions), sep="\n", flush=True)
    except OSError as error:
        reason = tr("it is not a folder") if folder.is_file() else error.strerror
        parser.error(
            tr(
                "cannot put the lessons in {folder}: {reason}. Choose another with --dir.",
                folder=folder,
                reason=reason,
            )
        )
    if not options.no_launch:
        _launch(folder, for_jupyter)


def _launch(folder: Path, for_jupyter: list[str]) -> None:
    """Run JupyterLab in this process, so that its kernels use this Python and Ctrl+C stops it."""
    from jupyterlab.labapp import LabApp

    ours = {"--ServerApp.root_dir": str(folder), "--LabApp.default_url": f"/lab/tree/{TOUR}"}
    given = {argument.partition("=")[0] for argument in for_jupyter}
    defaults = [f"{option}={value}" for option, value in ours.items() if option not in given]
    LabApp.launch_instance([*defaults, *for_jupyter])
