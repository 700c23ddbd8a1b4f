"""Operators include each other as they lie once installed, and not as in their repository.

`#include "../rms_norm/base.h"` means norm/rms_norm/op_kernel/base.h. So links are made that give
the installed layout, in which every operator's kernel files lie side by side.
"""

import os
import re
from pathlib import Path

_KERNEL_FOLDER = "op_kernel"


def link_operators(source_folder: Path, scratch: Path) -> list[Path]:
    """The folders to search for headers. There are none if the source is not an operator's."""
    own = next(
        (f for f in (source_folder, *source_folder.parents) if f.name == _KERNEL_FOLDER), None
    )
    if own is None:
        return []
    installed = scratch / "installed"
    deepest = installed / "_" / "_"  # where a header in a folder such as arch35 would be
    deepest.mkdir(parents=True, exist_ok=True)
    category = own.parent.parent
    for folder in (*category.glob("*/op_kernel"), *category.parent.glob("*/*/op_kernel")):
        if not (link := installed / folder.parent.name).exists():
            link.symlink_to(folder)
    return [deepest.parent, deepest]


def with_real_paths(text: str, scratch: Path) -> str:
    """The compiler's output, with each path through the links replaced by the file's own."""
    through_links = re.escape(str(scratch / "installed")) + r'/[^":\n]*'
    return re.sub(through_links, lambda path: os.path.realpath(path[0]), text)
