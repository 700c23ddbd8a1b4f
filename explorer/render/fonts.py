"""The fonts that matplotlib paints with, and what to say where none has Chinese characters."""

import functools
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from matplotlib import font_manager

from explorer.messages import tr
from explorer.render.shapes import CHINESE

# Linux's, macOS's and Windows's. Before 3.11, matplotlib sees only the JP face of Noto's file.
CHINESE_FAMILIES = (
    *("Noto Sans CJK SC", "Noto Sans SC", "Source Han Sans SC", "Source Han Sans CN"),
    *("PingFang SC", "Hiragino Sans GB", "Microsoft YaHei", "SimHei", "Noto Sans CJK JP"),
    *("WenQuanYi Micro Hei", "WenQuanYi Zen Hei", "Droid Sans Fallback", "Arial Unicode MS"),
)
_MISSING_GLYPH = re.compile(r"Glyph (\d+) .* missing")  # not prose
_NO_FONT = tr(
    "No font here has Chinese characters, so PNG and GIF pictures show boxes in their place. "
    "Install Noto Sans CJK, and restart Python. On Debian or Ubuntu: sudo apt install "
    "fonts-noto-cjk. On Fedora: sudo dnf install google-noto-sans-cjk-fonts."
)
_warned: set[str] = set()


def families(text: str, is_mono: bool) -> list[str]:
    """matplotlib takes each character from the first family that has it.

    The generic ones serve a viewer of an SVG who lacks the others.
    """
    chinese = _chinese_family() if CHINESE.search(text) else []
    if is_mono:
        return ["DejaVu Sans Mono", *chinese, "monospace", "sans-serif"]
    return ["DejaVu Sans", *chinese, "sans-serif"]


@functools.cache
def _chinese_family() -> list[str]:
    """The best one that is installed, if any is. matplotlib would complain of the others."""
    if not _installed():
        _add_new_fonts()
    return _installed()[:1]


def _installed() -> list[str]:
    names = set(font_manager.get_font_names())
    return [family for family in CHINESE_FAMILIES if family in names]


def _add_new_fonts() -> None:
    """matplotlib lists the fonts on its first run, and never notices one that is added later."""
    known = {font.fname for font in font_manager.fontManager.ttflist}
    for path in set(font_manager.findSystemFonts()) - known:
        with suppress(OSError, RuntimeError):  # It cannot read some, such as bitmap fonts.
            font_manager.fontManager.addfont(path)


@contextmanager
def warning_once() -> Iterator[None]:
    """Pass on each of matplotlib's warnings once. Those for Chinese characters become one."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        yield
    for each in caught:
        glyph = _MISSING_GLYPH.match(str(each.message))
        lacks_font = glyph and CHINESE.match(chr(int(glyph[1]))) and not _chinese_family()
        if (text := str(_NO_FONT if lacks_font else each.message)) not in _warned:
            _warned.add(text)
            warnings.warn(text, each.category, stacklevel=1)
