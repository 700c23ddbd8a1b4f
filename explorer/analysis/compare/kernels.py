"""An AscendC kernel and its arguments, as a program that `compare` can run on each target."""

from collections.abc import Mapping
from typing import Any

from explorer.analysis.compare.outcome import Program
from explorer.ascendc.kernel import Kernel
from explorer.errors import ExplorerError, unknown
from explorer.messages import tr

_RUN_KEYWORDS = ("cores", "tiling_key", "strict", "sync", "timeout")


def kernel_program(kernel: Kernel, arguments: Mapping[str, Any]) -> Program:
    """A call that cannot even be made is refused here, or it would fail on every target."""
    keywords = dict(arguments)
    args = keywords.pop("args") if isinstance(keywords.get("args"), list | tuple) else ()
    names = [each.name for each in kernel.parameters]
    rest = names[len(args) :]
    for name in keywords:
        if name not in (*rest, *_RUN_KEYWORDS):
            raise unknown(tr("keyword"), name, (*rest, "args", *_RUN_KEYWORDS))
    values = [*args, *(keywords[name] for name in rest if name in keywords)]
    if len(values) != len(names):
        raise ExplorerError(
            tr(
                "compare needs a value for each parameter of {kernel}: {usage}.",
                kernel=kernel.name,
                usage=f"compare(kernel, targets, args=[{', '.join(names)}])",  # not prose
            )
        )
    settings = {name: value for name, value in keywords.items() if name not in rest}
    return lambda arch: kernel.run(*values, arch=arch, **settings)
