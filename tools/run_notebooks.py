"""Run the lessons in both languages, and save them with their outputs: `make notebooks`.

Given paths, it saves only those notebooks. A Chinese one is made afresh from the English.
"""

import os
import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from explorer.language import VARIABLE
from tools import translate_lessons
from tools.translate_lessons import CATALOG, ENGLISH, FOLDED_NOTE, chinese_path, translated
from tools.update_catalog import read_catalog

LIVE_WIDGET = "application/vnd.jupyter.widget-view+json"


def is_fallback(output: nbformat.NotebookNode) -> bool:
    """The second copy of a panel's picture, which only a saved widget needs."""
    return 'class="bx-saved"' in output.get("data", {}).get("text/html", "")


def run_and_save(notebook: nbformat.NotebookNode, path: Path, folded_note: str) -> None:
    NotebookClient(notebook, store_widget_state=False, record_timing=False).execute()
    # Without its kernel a saved widget shows only an error, and would hide the still picture.
    for cell in notebook.cells:
        if "outputs" in cell:
            cell.outputs = [each for each in cell.outputs if not is_fallback(each)]
        for output in cell.get("outputs", []):
            output.get("data", {}).pop(LIVE_WIDGET, None)
        if cell.metadata.get("jupyter", {}).get("outputs_hidden"):
            note = nbformat.v4.new_output("display_data", {"text/markdown": folded_note})
            cell.outputs.insert(0, note)
    notebook.metadata = {"kernelspec": notebook.metadata.kernelspec}
    nbformat.write(notebook, path)


def main(names: list[str]) -> None:
    os.environ[VARIABLE] = "en"  # A Chinese lesson sets its own language.
    originals = {chinese_path(lesson): lesson for lesson in ENGLISH}
    paths = [Path(name).resolve() for name in names] or [*ENGLISH, *originals]
    if originals.keys() & paths and translate_lessons.main():
        sys.exit(f"Mend {CATALOG} first.")
    catalog = read_catalog(CATALOG)
    for path in paths:
        if path in originals:
            run_and_save(translated(originals[path], catalog), path, catalog[FOLDED_NOTE].string)
        else:
            run_and_save(nbformat.read(path, as_version=4), path, FOLDED_NOTE)
        print(f"{os.path.relpath(path)}: {path.stat().st_size // 1024} KiB")


if __name__ == "__main__":
    main(sys.argv[1:])
