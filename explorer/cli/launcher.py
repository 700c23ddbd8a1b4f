"""The command line: put the lessons in a working folder and open JupyterLab, or `run`."""

import argparse
import locale
import os
import shutil
import sys
from collections.abc import Sequence
from importlib.metadata import entry_points
from pathlib import Path

from explorer import __version__
from explorer.argparse_words import translated_argparse
from explorer.cli.language_option import language_parser
from explorer.cli.run.command import run_command
from explorer.language import VARIABLE, current_language, language_code, set_language
from explorer.messages import tr, tr_plural
from explorer.paths import cause_of

TOUR = "00_tour.ipynb"
DEFAULT_FOLDER = "buffer-explorer-lessons"
CHINESE = "zh"  # the language's code, and the folder of its lessons among the English ones
LANGUAGE_PACK = "jupyterlab-language-pack-zh-CN"
# Jupyter's settings for Chinese menus. They are only defaults, so a user's own choice wins.
CHINESE_MENUS = Path(__file__).parent / "chinese_menus"


def lessons_folder() -> Path:
    """A wheel carries the lessons inside the package. In a clone they lie beside it."""
    package = Path(__file__).parents[1]
    return package / "lessons" if (package / "lessons").is_dir() else package.parent / "notebooks"


def default_language() -> str:
    """The one that our variable names, or else the system's, or else English."""
    names = (VARIABLE, "LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")
    name = next(filter(None, map(os.environ.get, names)), None)
    if name is None and sys.platform == "win32":
        name = locale.getlocale()[0]
    # LANGUAGE is a list, in order of preference.
    return next(filter(None, map(language_code, str(name).split(":"))), "en")


def _holds_lessons(folder: Path) -> bool:
    names = [lesson.name for lesson in lessons_folder().glob("*.ipynb")]
    # A single lesson may be a download that lies among other files.
    count = sum(os.path.isfile(folder / name) for name in names)
    return folder.name == DEFAULT_FOLDER or count > len(names) / 2


def working_folder(given: Path | None) -> Path:
    """Started inside a folder of lessons, the command opens that one."""
    if given:
        folder = given.expanduser().resolve()
    else:
        here = Path.cwd()
        folder = next(filter(_holds_lessons, (here, *here.parents)), here / DEFAULT_FOLDER)
    return folder.parent if folder.name == CHINESE and _holds_lessons(folder.parent) else folder


def place_lessons(folder: Path, with_solutions: bool = False) -> list[str]:
    """Copy the lessons that are missing, touch nothing else, and report what was done.

    Both languages are copied, since each lesson has a link to its translation.
    """
    source, copied, kept = lessons_folder(), 0, []
    patterns = ["*.ipynb", "solutions/*.ipynb"] if with_solutions else ["*.ipynb"]
    courses = (source, source / CHINESE)
    for lesson in sorted(path for each in courses for glob in patterns for path in each.glob(glob)):
        name = lesson.relative_to(source)
        target = folder / name
        target.parent.mkdir(parents=True, exist_ok=True)
        if not (target.exists() or target.is_symlink()):
            shutil.copyfile(lesson, target)
            copied += 1
        elif not target.is_file() or target.read_bytes() != lesson.read_bytes():
            kept.append(tr("Kept your {name}. For a fresh copy, rename or delete it.", name=name))
    placed = tr_plural(
        "The lessons are in {folder} ({count:,} new notebook).",
        "The lessons are in {folder} ({count:,} new notebooks).",
        copied,
        folder=folder,
    )
    return [placed, *kept]


def _language_parser() -> argparse.ArgumentParser:
    help_text = tr(
        "the language of the lessons and messages: en or zh (default: {variable}, or else the "
        "system's language)",
        variable=VARIABLE,
    )
    return language_parser(default_language(), help_text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="buffer-explorer",
        parents=[_language_parser()],
        description=tr(
            "Put the Buffer Explorer lessons in a folder and open JupyterLab on the tour."
        ),
        epilog=tr(
            "Other options go on to JupyterLab, such as --port 8890 or --no-browser. To check a "
            "kernel from the terminal, see: buffer-explorer run --help"
        ),
        allow_abbrev=False,
    )
    parser.add_argument(
        "--version",
        action="version",
        version=f"%(prog)s {__version__}",
        help=tr("show program's version number and exit"),
    )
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
    if _is_run_command(arguments):
        arguments.remove("run")
        sys.exit(run_command(arguments))
    options, folder, for_jupyter = _prepare(arguments)
    if not options.no_launch:
        _launch(folder, for_jupyter)


@translated_argparse()
def _is_run_command(arguments: list[str]) -> bool:
    """`--lang` may stand before the word `run`."""
    return _language_parser().parse_known_args(arguments)[1][:1] == ["run"]


@translated_argparse()
def _prepare(arguments: list[str]) -> tuple[argparse.Namespace, Path, list[str]]:
    """Read the options, and put the lessons in their folder."""
    set_language(_language_parser().parse_known_args(arguments)[0].lang)
    parser = _parser()
    options, for_jupyter = parser.parse_known_args(arguments)
    folder = working_folder(options.dir)
    try:
        print(*place_lessons(folder, options.solutions), sep="\n", flush=True)
    except OSError as error:
        is_file = isinstance(error, FileExistsError)
        reason = tr("it is not a folder") if is_file else cause_of(error)
        parser.error(
            tr(
                "cannot put the lessons in {folder}: {reason}. Choose another with --dir.",
                folder=error.filename if is_file else folder,
                reason=reason,
            )
        )
    return options, folder, for_jupyter


def _launch(folder: Path, for_jupyter: list[str]) -> None:
    """Run JupyterLab in this process, so that its kernels use this Python and Ctrl+C stops it."""
    from jupyterlab.labapp import LabApp

    tour = TOUR
    os.environ[VARIABLE] = current_language()  # for the learner's own notebooks
    if current_language() == CHINESE:
        tour = f"{CHINESE}/{TOUR}"
        _offer_chinese_menus()
    ours = {"--ServerApp.root_dir": str(folder), "--LabApp.default_url": f"/lab/tree/{tour}"}
    given = {argument.partition("=")[0] for argument in for_jupyter}
    defaults = [f"{option}={value}" for option, value in ours.items() if option not in given]
    LabApp.launch_instance([*defaults, *for_jupyter])


def _offer_chinese_menus() -> None:
    if entry_points(group="jupyterlab.languagepack", name="zh_CN"):
        folders = [os.environ.get("JUPYTER_CONFIG_PATH"), str(CHINESE_MENUS)]
        os.environ["JUPYTER_CONFIG_PATH"] = os.pathsep.join(filter(None, folders))
    else:
        command = f"pip install {LANGUAGE_PACK}"  # not prose
        print(tr("For JupyterLab's menus in Chinese, run: {command}", command=command), flush=True)
