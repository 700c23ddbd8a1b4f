"""Which language the command opens, and what it leaves alone."""

import json
import os
import re
import shutil

import pytest
from jupyterlab_server.settings_utils import _get_overrides

import explorer as ex
from explorer.cli import launcher
from explorer.cli.launcher import main
from tests.lessons import LESSONS

VARIABLES = ("BUFFER_EXPLORER_LANG", "LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")
TOURS = {"en": "/lab/tree/00_tour.ipynb", "zh": "/lab/tree/zh/00_tour.ipynb"}


@pytest.fixture
def launch(tmp_path, monkeypatch):
    """Runs the command as far as JupyterLab, and returns the page that it would open."""
    launches = []
    monkeypatch.setattr("jupyterlab.labapp.LabApp.launch_instance", launches.append)
    monkeypatch.setattr(os, "environ", {k: v for k, v in os.environ.items() if k not in VARIABLES})
    os.environ["JUPYTER_CONFIG_DIR"] = str(tmp_path / "config")

    def run(*arguments):
        main(["--dir", str(tmp_path / "lessons"), *arguments])
        return dict(each.split("=") for each in launches[-1])["--LabApp.default_url"]

    yield run
    ex.set_language("en")


@pytest.mark.parametrize(
    ("environment", "arguments", "language"),
    [
        ({}, ["--lang", "zh"], "zh"),
        ({}, ["--lang=中文"], "zh"),
        ({"LANG": "zh_CN.UTF-8"}, [], "zh"),
        ({"LANG": "en_US.UTF-8", "LANGUAGE": "zh_CN:en"}, [], "zh"),
        ({"LANG": "zh_TW.UTF-8"}, [], "zh"),
        ({"LC_ALL": "zh_HK"}, [], "zh"),
        ({"LANGUAGE": "ja:zh-Hant:en"}, [], "zh"),
        ({"LANGUAGE": "ja:en:zh"}, [], "en"),
        ({"BUFFER_EXPLORER_LANG": "Chinese"}, [], "zh"),
        ({"LANG": "zh_CN.UTF-8", "LC_ALL": "C"}, [], "en"),
        ({"LANG": "de_DE.UTF-8"}, [], "en"),
        ({"LANG": "zh_CN.UTF-8", "BUFFER_EXPLORER_LANG": "en"}, [], "en"),
        ({"LANG": "en_GB", "BUFFER_EXPLORER_LANG": "zh"}, [], "zh"),
        ({"BUFFER_EXPLORER_LANG": "zh"}, ["--lang", "en"], "en"),
    ],
)
def test_the_option_comes_before_the_variable_and_the_system(
    environment, arguments, language, launch
):
    os.environ.update(environment)
    assert launch(*arguments) == TOURS[language]
    assert os.environ["BUFFER_EXPLORER_LANG"] == language


@pytest.mark.parametrize(
    "name", ["Chinese (Simplified)_China", "Chinese (Traditional)_Hong Kong SAR", "Chinese_Taiwan"]
)
def test_windows_names_its_language_in_words(name, launch, monkeypatch):
    monkeypatch.setattr("sys.platform", "win32")
    monkeypatch.setattr("locale.getlocale", lambda: (name, "936"))
    assert launcher.default_language() == "zh"


@pytest.mark.parametrize(
    ("command", "is_chinese"),
    [
        ("--lang zh run s.py", True),
        ("run s.py --lang=ZH-cn", True),
        ("run s.py -- --lang zh", False),
        ("run s.py -- --lang fr", False),
    ],
)
def test_run_takes_the_option_on_either_side(
    command, is_chinese, launch, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    os.environ["LANG"] = "zh_CN.UTF-8"
    (tmp_path / "s.py").write_text(
        "import explorer as ex\nex.Machine().alloc('UB', 'x', 8, 'half')"
    )
    with pytest.raises(SystemExit, match="0"):
        main(command.split())
    assert ("未发现问题" in capsys.readouterr().out) == is_chinese


def test_an_unknown_language_is_refused_before_anything_is_copied(launch, tmp_path, capsys):
    with pytest.raises(SystemExit):
        launch("--lang", "fr")
    assert re.search("fr.*en.*zh", capsys.readouterr().err)
    assert not (tmp_path / "lessons").exists()


def test_switching_language_keeps_every_edit(launch, tmp_path):
    folder = tmp_path / "lessons"
    folder.mkdir()
    for lesson in LESSONS:  # a folder from before there was a Chinese course
        (folder / lesson.name).write_text("mine")
    launch("--lang", "zh")
    (folder / "zh" / LESSONS[0].name).write_text("我的", "utf-8")
    launch("--lang", "en")
    launch("--lang", "zh")
    assert {(folder / lesson.name).read_text() for lesson in LESSONS} == {"mine"}
    assert (folder / "zh" / LESSONS[0].name).read_text("utf-8") == "我的"


def test_the_chinese_folder_stands_for_the_whole(launch, tmp_path, monkeypatch):
    launch()
    monkeypatch.chdir(tmp_path / "lessons/zh")
    main(["--no-launch"])
    main(["--no-launch", "--dir", "."])
    assert not (tmp_path / "lessons/zh/zh").exists()


def test_a_file_in_the_way_is_named(launch, tmp_path, capsys):
    launch()
    shutil.rmtree(tmp_path / "lessons/zh")
    (tmp_path / "lessons/zh").touch()
    with pytest.raises(SystemExit):
        launch("--lang", "en")
    assert "zh: it is not a folder" in capsys.readouterr().err


def test_every_link_works_in_the_learners_folder(launch, tmp_path):
    launch("--solutions")
    notebooks = list(tmp_path.rglob("*.ipynb"))
    assert len(notebooks) == 2 * (len(LESSONS) + 1)
    for path in notebooks:
        text = "".join("".join(cell["source"]) for cell in json.loads(path.read_bytes())["cells"])
        links = re.findall(r"\]\(([\w./]+\.\w+)", text)
        assert [link for link in links if not (path.parent / link).exists()] == []


@pytest.mark.parametrize("has_pack", [True, False])
def test_the_menus_default_to_chinese_or_one_line_says_how(
    has_pack, launch, tmp_path, monkeypatch, capsys
):
    monkeypatch.setattr(launcher, "entry_points", lambda **wanted: ["a pack"] * has_pack)
    launch("--lang", "zh")
    defaults, _ = _get_overrides(str(tmp_path))
    chosen = defaults.get("@jupyterlab/translation-extension:plugin")
    assert chosen == ({"locale": "zh_CN"} if has_pack else None)
    assert ("pip install jupyterlab-language-pack-zh-CN" in capsys.readouterr().out) != has_pack
    assert not (tmp_path / "config").exists()
