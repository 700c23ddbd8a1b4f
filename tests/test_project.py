"""The package as a whole: its layers, its command, its lessons and its docs."""

import json
import re
import subprocess
import sys
import zipfile

import pytest

import explorer as ex
from explorer.cli.launcher import main
from explorer.exercises.catalog import EXERCISES
from tests.ascendc.scale_kernel import PROGRAM
from tests.lessons import LESSONS, ROOT, SOLUTIONS
from tools.translate_lessons import chinese_path

DOCS = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), ROOT / "README.zh.md"]
ALL_LESSONS = [*LESSONS, *map(chinese_path, LESSONS)]


def python(*arguments, **options):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=True, **options).stdout


def test_the_command_keeps_edits_and_restores_what_is_missing(tmp_path, capsys):
    folder = tmp_path / "my lessons"
    main(["--dir", str(folder), "--no-launch"])
    (folder / LESSONS[0].name).write_text("mine")
    (folder / LESSONS[1].name).unlink()
    main([f"--dir={folder}", "--no-launch"])
    assert (folder / LESSONS[0].name).read_text() == "mine"
    assert (folder / LESSONS[1].name).read_bytes() == LESSONS[1].read_bytes()
    assert f"Kept your {LESSONS[0].name}" in capsys.readouterr().out


@pytest.mark.parametrize("inside", [".", "solutions", "zh", "zh/solutions"])
def test_the_command_opens_the_lessons_that_it_is_started_in(inside, tmp_path, monkeypatch, capsys):
    main(["--dir", str(tmp_path), "--solutions", "--no-launch"])
    monkeypatch.chdir(tmp_path / inside)
    main(["--no-launch"])
    assert f"{tmp_path} (0 new notebooks)" in capsys.readouterr().out


@pytest.mark.parametrize("option", ["--notebook-dir", "--ServerApp.root_dir"])
def test_the_command_takes_jupyters_names_for_the_folder(option, tmp_path, monkeypatch):
    launches = []
    monkeypatch.setattr("jupyterlab.labapp.LabApp.launch_instance", launches.append)
    main([option, str(tmp_path)])
    assert (tmp_path / LESSONS[0].name).exists()
    assert [each for each in launches[0] if "dir" in each] == [f"--ServerApp.root_dir={tmp_path}"]


def test_the_command_explains_a_bad_folder(capsys):
    with pytest.raises(SystemExit):
        main(["--dir", __file__, "--no-launch"])
    assert "it is not a folder" in capsys.readouterr().err


def test_a_built_wheel_works_on_its_own(tmp_path, monkeypatch):
    monkeypatch.setenv("BUFFER_EXPLORER_CACHE", str(tmp_path / "cache"))
    python("-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=ROOT)
    site = tmp_path / "site"
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(site)
    code = "import explorer as ex; print(ex.__file__, ex.explore())"
    assert python("-c", code, cwd=site).startswith(str(site))
    code = "import explorer as ex; ex.set_language('zh'); print(ex.messages.tr('Play') == 'Play')"
    assert python("-c", code, cwd=site).strip() == "False"
    assert python("-m", "explorer", "--version", cwd=site).split()[-1] == ex.__version__
    python("-m", "explorer", "--no-launch", cwd=site)
    placed = sorted(path.name for path in (site / "buffer-explorer-lessons").iterdir())
    assert placed == [*(lesson.name for lesson in LESSONS), "zh"]
    assert list(site.glob("explorer/cli/chinese_menus/labconfig/*.json"))
    python("-m", "explorer", "--no-launch", "--solutions", cwd=site)
    solutions = site / "buffer-explorer-lessons/solutions" / SOLUTIONS.name
    assert solutions.read_bytes() == SOLUTIONS.read_bytes()
    assert package_files(site) == package_files(ROOT)
    (site / "fill.asc").write_text(PROGRAM)
    monkeypatch.setenv("BUFFER_EXPLORER_LANG", "zh")
    assert "未发现问题" in python("-m", "explorer", "run", "fill.asc", cwd=site)


def package_files(root):
    """Its modules, C++ headers, scripts and catalogues."""
    paths = (path.relative_to(root) for path in (root / "explorer").rglob("*.*"))
    return {path for path in paths if not {"__pycache__", "lessons"} & set(path.parts)}


def is_panel(cell):
    return cell["cell_type"] == "code" and "ex.explore(" in "".join(cell["source"][-1:])


@pytest.mark.parametrize("lesson", ALL_LESSONS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_lesson_reads_without_a_kernel(lesson):
    text = lesson.read_text("utf-8")
    assert len(text) < 1_000_000
    assert "vnd.jupyter.widget" not in text
    panels = [c for c in json.loads(text)["cells"] if is_panel(c)]
    assert panels
    assert all("image/png" in cell["outputs"][-1]["data"] for cell in panels)


@pytest.mark.parametrize("page", [*DOCS, *LESSONS], ids=lambda path: path.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http)([\w./-]+)[^)]*\)", page.read_text())
    assert [link for link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize("page", DOCS, ids=lambda path: path.name)
def test_the_examples_in_the_docs_run(page, tmp_path, english_afterwards):
    names = {}
    examples = re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    for number, example in enumerate(examples):
        file = tmp_path / f"example_{number}.py"  # Waivers are read from a file.
        file.write_text(example, "utf-8")
        exec(compile(example, file, "exec"), names)
    assert names or page.name != "README.md"


def test_the_manual_lists_every_public_name_and_the_readme_every_page():
    table = (ROOT / "docs/api.md").read_text().partition("| In `explorer` |")[2].partition("##")[0]
    assert sorted(re.findall(r"`(\w+)`", table)) == sorted(ex.__all__)
    readme = DOCS[0].read_text()
    assert [page.name for page in DOCS[1:] if f"({page.relative_to(ROOT)})" not in readme] == []
    assert f"with {len(EXERCISES)} checked exercises" in readme


@pytest.mark.parametrize("name", ["README.md", "README.zh.md", "docs/command.md"])
def test_a_pages_kernel_gets_the_diagnosis_that_it_shows(name, tmp_path, monkeypatch):
    monkeypatch.setenv("BUFFER_EXPLORER_LANG", "zh" if ".zh." in name else "en")
    page = (ROOT / name).read_text("utf-8")
    kernel, shown = (
        re.search(rf"```{k}\n(.*?)```", page, re.DOTALL)[1] for k in ("cpp", "console")
    )
    command, _, diagnosis = shown.partition("\n")
    (tmp_path / re.search(r"\w+\.cpp", command)[0]).write_text(kernel)
    arguments = [sys.executable, "-m", "explorer", *command.partition("buffer-explorer")[2].split()]
    printed = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True).stdout
    assert "".join(printed.split()).startswith("".join(diagnosis.split()))
