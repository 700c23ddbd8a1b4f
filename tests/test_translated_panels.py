"""Every panel under a made-up translation, in which Greek letters stand for Latin ones."""

import gettext
import json
import re
from contextlib import contextmanager
from html import unescape

import ipywidgets
import numpy as np
import pytest

import explorer as ex
from explorer import language
from explorer.engine.dtypes import DTYPES
from explorer.kernels.activation import ACTIVATIONS
from explorer.kernels.rows import softmax
from explorer.kernels.sized import PROGRAMS
from explorer.render.shapes import Box, Label
from explorer.views.catalog import views_of
from explorer.widgets.walkthroughs import WALKTHROUGHS
from tests.test_compare import copy_out, ping_pong
from tests.test_cores_view import exchange
from tests.test_diff import tiled

GREEK = str.maketrans("abcdefghijklmnopqrstuvwxyz", "αβψδεφγηιξκλμνοπϙρστθωςχυζ")


class Greek(gettext.NullTranslations):
    def gettext(self, message):
        parts = re.split(r"(?<!\{)(\{\w[^{}]*\})", message)
        return "".join(p if i % 2 else p.lower().translate(GREEK) for i, p in enumerate(parts))

    def ngettext(self, singular, plural, count):
        return self.gettext(singular if count == 1 else plural)


@contextmanager
def in_greek():
    catalogs = {"en": gettext.NullTranslations(), "zh": Greek()}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(language, "_translations", catalogs.get)
        ex.set_language("zh")
        try:
            yield
        finally:
            ex.set_language("en")


def pick(panel, code):
    """What the menu in the player sends. With None, it follows `set_language`."""
    panel.player._handle_custom_msg({"language": code}, [])


def refused():
    m = ex.Machine(strict=False)
    m.alloc("UB", "x", 10**6, "half")
    return m


PANELS = {
    "brcb": lambda: ex.explore(preset="overrun", dst_size="12 blocks"),
    "overflow": lambda: ex.explore(preset="overflow", arch="Kirin9030"),
    "no brcb": lambda: ex.explore(arch="Ascend910"),
    "hierarchy": lambda: ex.explore(panel="hierarchy", count=4096, device="android2022"),
    "columns": lambda: ex.explore(panel="broadcast", shape_in=(16, 1), shape_out=(16, 40)),
    "rows": lambda: ex.explore(
        panel="broadcast", op="add_with_broadcast", shape_in=(1, 16), shape_out=(4, 16)
    ),
    "refusal": lambda: ex.explore(panel="broadcast", tiling="A2=?"),
    "matmul": lambda: ex.explore(panel="quantize", epilogue="fixpipe", scales="per column"),
    "mx": lambda: ex.explore(panel="quantize", op="mx_matmul", arch="A5"),
    "growth": lambda: ex.explore(panel="compare", what_if="shared memory", kib=8),
    "comparison": lambda: ex.explore(ex.compare(copy_out("A5"), copy_out("A5", padded=True))),
    "devices": lambda: ex.explore(ex.compare(ping_pong, ["A5", "Android 2022"], size=4096)),
    "tiles": lambda: ex.explore(panel="tiles", op="relu", tile=32_768),
    "sweep": lambda: ex.explore(ex.sweep(lambda n: ping_pong("A2A3", n), [4096, 2**20])),
    "softmax": lambda: ex.explore(softmax(np.ones((1, 16)))),
    "cores": lambda: ex.explore(exchange(3, leaver=2)),
    "race": lambda: ex.explore(exchange(2, waits=False)),
    "diff": lambda: ex.explore(ex.diff(tiled(2, 1, 8)[0], "y", np.ones((3, 8)))),
    "two runs": lambda: ex.explore([ping_pong("A2A3", 4096), ping_pong("A5", 4096)]),
    "grade": lambda: ex.explore(ex.check("first-copy", lambda m, *_: m.pipe_barrier("V"))),
    "empty": lambda: ex.explore(refused()),
}


def pictures(panel):
    """The caption and shapes of some steps, in every view and at every granularity."""
    for view in views_of(panel.player.shown.subject).values():
        for by in {view.by: None, "repeat": None}:
            count = len(view.timeline(by))
            for step in sorted({count * part // 5 for part in range(5)} | {count - 1}):
                scene = view.scene_of(by, range(step, step + 1))
                yield scene.caption(step), scene.shapes(step)


def facts(panel, drawn):
    """What no wording may change: the paints and links of the boxes that can be pointed at."""
    return [
        [
            (s.style, s.link)
            for s in shapes
            if isinstance(s, Box) and (s.link or (s.tip and s.style.fill))
        ]
        for _, shapes in drawn
    ], [(found.code, found.position) for found in panel.player.shown.findings]


def widget_texts(widget):
    """What the browser is sent, as JSON: that is a message's characters, and not its `str`."""
    state = json.loads(json.dumps(widget.get_state()))
    yield from (
        state.get(n) or "" for n in ("description", "tooltip", "placeholder", "label", "tip")
    )
    yield from state.get("_options_labels", ())
    yield from state.get("labels", {}).values()
    if isinstance(widget, ipywidgets.Label | ipywidgets.HTML):
        yield unescape(re.sub("<[^>]*>", "\n", state["value"]))
    for child in getattr(widget, "children", ()):
        yield from widget_texts(child)


def texts(panel, drawn):
    yield from widget_texts(panel)
    yield from (form["purpose"] for form in panel.player.formats)
    for row in json.loads(panel.player.contents)["findings"]:
        yield from (row["badge"], row["heading"], row["text"])
    for caption, shapes in drawn:
        yield caption
        yield from words_of(shapes)


def words_of(shapes):
    for shape in shapes:
        # The listing, which starts below the picture or is the picture, has source code.
        is_source = isinstance(shape, Label) and shape.style.mono
        is_source |= isinstance(shape, Box) and len(shape.link) == 1 and shape.area.height == 17
        yield "" if is_source else getattr(shape, "text", getattr(shape, "tip", ""))


# Names that users type, operands and codes of findings, which all stay as they are.
NAMES = {*DTYPES, *PROGRAMS, "quantize", "dequantize", "fixpipe", "src", "dst", "true", "false"}
NAMES |= {*ACTIVATIONS}
NAMES |= {"llvmpipe", "vulkan", "bias", "words", "fm", "filter", "reserved", "ns", "ms"}


def english(all_texts, names=()):
    """Lower-case words that are not part of an identifier, and were not cut short."""
    pattern = r"(?<![\w{.-])[a-z]{2,}(?![\w}(\[…-])"
    found = {word: text for text in all_texts for word in re.findall(pattern, text)}
    return {word: text for word, text in found.items() if word not in {*NAMES, *names}}


@pytest.mark.parametrize("name", PANELS)
def test_a_translated_panel_shows_the_same_facts_and_no_english_whenever_it_was_made(name):
    earlier = PANELS[name]()
    expected, in_english = facts(earlier, pictures(earlier)), list(texts(earlier, ()))
    state = earlier.state()
    with in_greek():
        panel = PANELS[name]()
        drawn = list(pictures(panel))
        assert facts(panel, drawn) == expected
        names = [each.allocation.name.partition(".")[0] for each in panel.trace.lifetimes]
        names += [found.code for found in panel.player.shown.findings]
        translated = list(texts(panel, drawn))
        assert english(translated, names) == {}
        pick(earlier, None)
        assert list(texts(earlier, pictures(earlier))) == translated
        assert earlier.state() == state
    pick(panel, "en")
    assert list(texts(panel, ())) == in_english


@pytest.mark.parametrize("name", WALKTHROUGHS)
def test_a_walkthrough_follows_a_change_of_language(name):
    panel = ex.explore(walkthrough=name)
    with in_greek():
        panel.stop = 1
        lines = json.loads(panel.player.contents)["narration"]["lines"]
        assert english([panel.narration, *lines]) == {}


def test_a_translated_page_has_no_english(tmp_path):
    with in_greek():
        page = ex.export(refused(), tmp_path / "a.html").read_text()
    data = json.loads(re.search(r'id="bx-data">(.*?)</script>', page)[1])
    body = re.sub(r"(?s)<(script|style).*?</\1>|<[^>]*>", " ", page)
    assert english([body, *data["labels"].values()]) == {}
    assert set(re.findall(r"\{\w+\}", data["labels"]["stepRange"])) == {"{first}", "{last}"}
