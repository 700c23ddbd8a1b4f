"""The files that keep a run: its page, its trace and its outputs."""

from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from explorer import export, save
from explorer.cli.run.result import Result
from explorer.cli.run.values import named_file
from explorer.errors import ExplorerError, unknown
from explorer.messages import tr
from explorer.paths import as_path, replacing
from explorer.trace.trace import worst_trace


def check_targets(options: Namespace, source: Path) -> None:
    """Refuse before the run what would otherwise be refused, or regretted, after it."""
    if options.html and as_path(options.html, "run.html").suffix.lower() not in (".html", ".htm"):
        raise ExplorerError(
            tr("--html takes a name that ends in .html, not {name!r}.", name=options.html)
        )
    names = [options.html, options.save, *(file for _, file in output_files(options))]
    for target in (as_path(name, "run.trace") for name in names if name):
        if target.exists() and target.samefile(source):
            cause = tr("it is the file that is being run")
        elif not target.absolute().parent.is_dir():
            cause = tr("its folder does not exist")
        else:
            continue
        raise ExplorerError(tr("Cannot write {path!r}: {cause}.", path=str(target), cause=cause))


def keep(result: Result, options: Namespace, is_one_of_several: bool) -> Iterator[Path]:
    """Write each file that was asked for. With several architectures, its name says which."""

    def target(name: str) -> Path:
        path = as_path(name, "run.trace")
        return path.with_suffix(f".{result.arch}{path.suffix}") if is_one_of_several else path

    if (options.html or options.save) and not result.traces:
        raise ExplorerError(tr("No kernel ran, so there is no run to keep."))
    if options.save:
        yield save(worst_trace(result.traces), target(options.save))
    if options.html:
        wrong = next((diff for diff in result.diffs if diff.count), None)
        yield export(wrong or worst_trace(result.traces), target(options.html), progress=False)
    for name, file in output_files(options):
        yield _write_output(result, name, target(file))


def output_files(options: Namespace) -> Iterator[tuple[str, str]]:
    for text in options.output:
        if not (named := named_file(text)):
            raise ExplorerError(
                tr("--output takes NAME=FILE, such as y=y.npy, not {text!r}.", text=text)
            )
        yield named


def _write_output(result: Result, name: str, path: Path) -> Path:
    if not result.outputs:
        raise ExplorerError(tr("The kernel wrote no output, so there is no {name}.", name=name))
    if name not in result.outputs:
        raise unknown(tr("output"), name, result.outputs)
    with replacing(path) as file:
        if path.suffix.lower() == ".npy":
            np.save(file, result.outputs[name])
        else:
            file.write(result.outputs[name].tobytes())
    return path
