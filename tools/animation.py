"""Make the README's animation with the product's own export: `make animation`."""

from pathlib import Path

import explorer as ex

PATH = Path(__file__).parents[1] / "docs" / "images" / "brcb.gif"

if __name__ == "__main__":
    # Step 0 is the copy into UB. The animation is of Brcb alone.
    ex.export(ex.explore(preset="gaps"), PATH, steps=slice(1, None), scale=1.5, speed=1.5)
    print(f"{PATH.name}: {PATH.stat().st_size / 1000:.0f} kB")
