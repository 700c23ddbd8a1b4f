"""Chinese is wrapped, measured, aligned and painted as well as English is."""

import unicodedata
import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib import font_manager
from matplotlib.backends.backend_agg import FigureCanvasAgg

from explorer.render import fonts
from explorer.render.figure import shapes_figure, to_image, to_png, to_svg, typeset
from explorer.render.shapes import TEXT, Label, text_width, wrapped
from explorer.text import Table

pytestmark = pytest.mark.usefixtures("chinese_font")
WORDS = ["搬运", "越界", "字节", "（块）", "地址，", "对齐。", "“是”", " dst ", " 1,024 ", "src、"]
sentences = st.lists(st.sampled_from(WORDS), min_size=1, max_size=40).map("".join)


def figure_of(text, style=TEXT):
    return shapes_figure([Label(style, (0, 15), text)], 30)


@settings(max_examples=60)
@given(sentences, st.integers(70, 300))
def test_wrapping_loses_nothing_and_keeps_punctuation_with_its_text(text, width):
    lines = wrapped(text, TEXT, width)
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")
    for line in lines:
        assert 0 < text_width(line, TEXT) <= width
        assert line[0] not in "，。、）” "
        assert line[-1] not in "（“ "
    for word in ("dst", "src", "1,024"):
        assert sum(line.count(word) for line in lines) == text.count(word)


def test_lines_are_filled_and_gain_no_space():
    assert wrapped("一二三四五六七八，九十", TEXT, 4 * TEXT.size) == [
        "一二三四",
        "五六七",
        "八，九十",
    ]
    lines, _ = typeset([(TEXT, "字" * 200)], 0)
    assert "".join(line.text for line in lines) == "字" * 200


@pytest.mark.parametrize("style", [TEXT, TEXT._replace(bold=True), TEXT._replace(mono=True)])
@pytest.mark.parametrize("text", ["搬运（越界），对齐。", "x[12] = 0; // 第 3 块的字节"])
def test_the_estimate_of_a_width_is_close_to_matplotlibs(style, text):
    figure = figure_of(text, style)
    real = figure.axes[0].texts[0].get_window_extent(FigureCanvasAgg(figure).get_renderer()).width
    assert 0.99 * real <= text_width(text, style) <= 1.2 * real


def test_a_table_is_aligned_in_a_terminal():
    lines = Table("", ("名称", "|"), [("x", "|"), ("输入（UB）", "|")]).text().splitlines()[1:]
    widths = [sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in x) for x in lines]
    assert widths == [13, 13, 13]


@pytest.fixture
def forgetful():
    """No font and no warning is remembered from another test."""
    fonts._warned.clear()
    fonts._chinese_family.cache_clear()
    yield
    fonts._chinese_family.cache_clear()


@pytest.mark.parametrize("is_new", [False, True])
def test_characters_are_painted_also_with_a_font_installed_since(forgetful, monkeypatch, is_new):
    if is_new:
        known = font_manager.fontManager.ttflist
        files = {font.fname for font in known if font.name in fonts.CHINESE_FAMILIES}
        others = [font for font in known if font.fname not in files]
        monkeypatch.setattr(font_manager.fontManager, "ttflist", others)
    with warnings.catch_warnings(action="error"):
        one, three = (np.asarray(to_image(figure_of(text))) < 128 for text in "一三")
        assert "一三".encode() in to_svg(figure_of("一三"))
    assert 2 * one.any(axis=(1, 2)).sum() < three.any(axis=(1, 2)).sum()


def test_with_no_font_one_warning_names_the_package(forgetful, monkeypatch):
    monkeypatch.setattr(fonts, "CHINESE_FAMILIES", ("No Such Font",))
    with pytest.warns(UserWarning, match="apt install fonts-noto-cjk") as caught:
        [to_png(figure_of(text)) for text in ("搬运", "越界")]
    assert len(caught) == 1


def test_another_missing_character_gets_matplotlibs_warning(forgetful):
    with pytest.warns(UserWarning, match="Glyph 3585") as caught:
        [to_png(figure_of("搬运\u0e01")) for _ in range(2)]
    assert len(caught) == 1


@pytest.mark.parametrize("amount", ["49,152 B", "192 KiB", "1.5 µs"])
def test_a_line_never_ends_between_a_number_and_its_unit(amount):
    for width in range(90, 300, 5):
        for text in (f"It asks for {amount} of the 2 Brcb calls", f"它需要 {amount}，超过了上限"):
            assert any(amount in line for line in wrapped(text, TEXT, width))
