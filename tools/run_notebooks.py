"""Run the lessons and save them with their outputs: `make notebooks`."""

import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient

LIVE_WIDGET = "application/vnd.jupyter.widget-view+json"
# JupyterLab shows the first line of a folded output, which must not give the answer away.
FOLDED_NOTE = "Saved output. If it is folded, click here to see it, or run the cell."


def is_fallback(output: nbformat.NotebookNode) -> bool:
    """The second copy of a panel's picture, which only a saved widget needs."""
    return 'class="bx-saved"' in output.get("data", {}).get("text/html", "")


def refresh(path: Path) -> None:
    notebook = nbformat.read(path, as_version=4)
    NotebookClient(notebook, store_widget_state=False, record_timing=False).execute()
    # Without its kernel a saved widget shows only an error, and would hide the still picture.
    for cell in notebook.cells:
        if "outputs" in cell:
            cell.outputs = [each for each in cell.outputs if not is_fallback(each)]
        for output in cell.get("outputs", []):
            output.get("data", {}).pop(LIVE_WIDGET, None)
        if cell.metadata.get("jupyter", {}).get("outputs_hidden"):
            note = nbformat.v4.new_output("display_data", {"text/markdown": FOLDED_NOTE})
            cell.outputs.insert(0, note)
    notebook.metadata = {"kernelspec": notebook.metadata.kernelspec}
    nbformat.write(notebook, path)


if __name__ == "__main__":
    folder = Path(__file__).parents[1] / "notebooks"
    everything = sorted([*folder.glob("*.ipynb"), *folder.glob("solutions/*.ipynb")])
    for lesson in map(Path, sys.argv[1:] or everything):
        refresh(lesson)
        print(f"{lesson.name}: {lesson.stat().st_size // 1024} KiB")
