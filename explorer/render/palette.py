"""Every colour, by name, for the light and the dark theme."""

from typing import NamedTuple


class Paint(NamedTuple):
    light: str
    dark: str
    hatch: str = ""  # the paint of diagonal lines drawn over it


# Pale enough for dark digits in either theme. Eleven is prime, so no stride repeats a colour soon.
_VALUE_COLOURS = (
    *("#ffab9e", "#9ecdf2", "#ffc98b", "#a6dfa2", "#f7b0c8", "#c9b8f0"),
    *("#f5e685", "#8fdcd6", "#e0bda0", "#cfe58a", "#e9b4f0"),
)
VALUE_PAINTS = tuple(f"value{index}" for index in range(len(_VALUE_COLOURS)))
# From the least to the most, in light and then dark.
_HEAT_COLOURS = (
    *(("#f4f8fd", "#1b2230"), ("#cfe1f5", "#22406b"), ("#94bde6", "#2f66a8")),
    *(("#4c8ccd", "#5b9be0"), ("#14508f", "#b5d6fb")),
)
HEAT_PAINTS = tuple(f"heat{index}" for index in range(len(_HEAT_COLOURS)))
TENSOR_PAINTS = tuple(f"tensor{index}" for index in range(4))
_PIPE_COLOURS = {
    **{"S": "#d9b38c", "MTE2": "#7db9ef", "MTE1": "#7fd6d2", "M": "#c9a0ea"},
    **{"FIX": "#f5a3c0", "V": "#7ccf8f", "MTE3": "#f7b464"},
}

PAINTS = {
    "paper": Paint("#ffffff", "#111111"),
    "ink": Paint("#1a1d21", "#f2f3f5"),
    "soft": Paint("#555d66", "#b0b7bf"),
    "rule": Paint("#b9c0c7", "#565c63"),
    "idle": Paint("#f1f3f5", "#24272b"),
    "digit": Paint("#14171a", "#14171a"),
    "read": Paint("#0b62c4", "#62b0ff"),
    "lit": Paint("#dcecfd", "#173a5e"),
    "stride": Paint("#7a3bb8", "#cfa6ff"),
    "error": Paint("#c81e1e", "#ff7b72"),
    "warning": Paint("#a85c00", "#f0b04a"),
    "note": Paint("#555d66", "#b0b7bf"),
    "padding": Paint("#ffffff", "#24272b", hatch="rule"),
    "filler": Paint("#ccd1d6", "#4a5057"),
    "mixed": Paint("#eceef1", "#eceef1"),  # behind the range of values in a block
    "stall": Paint("#e4e7ea", "#33373c"),
    "untouched": Paint("#fff4d6", "#3a2f12", hatch="untouched_lines"),
    "untouched_lines": Paint("#e0a52e", "#a87b22"),
    "allocated0": Paint("#dfcdf2", "#dfcdf2"),
    "allocated1": Paint("#bfa1e3", "#bfa1e3"),
    "write": Paint("#0b6b3a", "#7fe0a8"),
    "reserved": Paint("#f1f3f5", "#24272b", hatch="soft"),
    "overflow": Paint("#ffd9d6", "#5a1f1c", hatch="error"),
    "contested": Paint("#ffffff00", "#11111100", hatch="contested_lines"),  # drawn over a colour
    "contested_lines": Paint("#c81e1e", "#c81e1e"),
    **{name: Paint(*pair) for name, pair in zip(HEAT_PAINTS, _HEAT_COLOURS, strict=True)},
    **{name: Paint(c, c) for name, c in zip(VALUE_PAINTS, _VALUE_COLOURS, strict=True)},
    **{pipe: Paint(colour, colour) for pipe, colour in _PIPE_COLOURS.items()},
    **{
        name: Paint(colour, colour)
        for name, colour in zip(
            TENSOR_PAINTS, ("#6fb1ec", "#f5ad56", "#6cc79b", "#c9a0ea"), strict=True
        )
    },
}

# For a picture with a transparent background, which cannot know the theme.
EITHER_THEME_PAINTS = {
    "either_ink": Paint("#767c84", "#767c84"),
    "either_rule": Paint("#767c8480", "#767c8480"),
    "either_idle": Paint("#767c841c", "#767c841c"),
    "either_error": Paint("#e5393f", "#e5393f"),
    "either_padding": Paint("#767c8400", "#767c8400", hatch="either_rule"),
}


def core_paint(core: int) -> str:
    """The first is skipped, so that a few cores have no red that could be taken for a fault."""
    return VALUE_PAINTS[(core + 1) % len(VALUE_PAINTS)]
