"""Make the READMEs' animations with the product's own export: `make animation`."""

from pathlib import Path

import explorer as ex

IMAGES = Path(__file__).parents[1] / "docs" / "images"

if __name__ == "__main__":
    for language, path in (("en", IMAGES / "brcb.gif"), ("zh", IMAGES / "brcb.zh.gif")):
        ex.set_language(language)
        # Step 0 is the copy into UB. The animation is of Brcb alone.
        ex.export(ex.explore(preset="gaps"), path, steps=slice(1, None), scale=1.5, speed=1.5)
        print(f"{path.name}: {path.stat().st_size / 1000:.0f} kB")
