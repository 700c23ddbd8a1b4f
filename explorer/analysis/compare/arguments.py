"""Making sense of the programs and targets that `compare` and `largest_fit` are given."""

import inspect
import re
from collections.abc import Callable, Mapping
from itertools import islice
from typing import Any

import numpy as np

from explorer.errors import ExplorerError, choice
from explorer.hardware.arch import Arch
from explorer.hardware.catalog import ARCHITECTURES
from explorer.hardware.targets import Target, distinct, get_target, target_label
from explorer.kernels.sized import PROGRAMS, Sized
from explorer.messages import tr

MAX_TARGETS = 64
DEFAULT_TARGETS = ARCHITECTURES[:4]  # those of which every capacity is known
_DEVICE_KEY = re.compile(r"kind$|profiles$|max_|support(s|ed)_|vulkan_api|VkPhysicalDevice")


def is_one_target(targets: object) -> bool:
    """A dict is either one device, or labels for several."""
    if isinstance(targets, Mapping):
        return any(_DEVICE_KEY.match(str(key)) for key in targets)
    return isinstance(targets, str | bytes) or not np.iterable(targets)


def labelled_targets(targets: Any) -> dict[str, Target]:
    if is_one_target(targets):
        targets = [targets]
    given = list(islice(targets, MAX_TARGETS + 1))
    if not 0 < len(given) <= MAX_TARGETS:
        raise ExplorerError(tr("targets must name 1 to {limit} targets.", limit=MAX_TARGETS))
    if isinstance(targets, Mapping):
        return {str(label): get_target(name) for label, name in targets.items()}
    labelled: dict[str, Target] = {}
    for target in map(get_target, given):
        labelled[distinct(target_label(target), labelled)] = target
    return labelled


def npus_among(targets: Mapping[str, Target]) -> dict[str, Arch]:
    """A Vulkan device's demands need a run, which is on A2A3 if no NPU is named."""
    npus = {label: target for label, target in targets.items() if isinstance(target, Arch)}
    return npus or {ARCHITECTURES[0].name: ARCHITECTURES[0]}


def built_in(name: str) -> Sized:
    return PROGRAMS[choice(tr("program"), name, PROGRAMS)]


def check_signature(
    program: Callable[..., object], usage: str, *given: object, **named: Any
) -> None:
    """A call that cannot even be made would otherwise look like a failure on every target."""
    try:
        inspect.signature(program).bind(*given, **named)
    except (TypeError, ValueError) as error:
        raise ExplorerError(
            tr("The program cannot be called as {usage}: {error}.", usage=usage, error=error)
        ) from None
