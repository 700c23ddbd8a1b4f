"""Write the manual's page of supported AscendC calls, from the definitions and the headers."""

import re
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import explorer  # noqa: F401 (importing it registers the definitions)
from explorer.instructions.definition import DEFINITIONS

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "docs/ascendc-support.md"
HEADERS = ROOT / "explorer/ascendc/include"
BRIDGE = ROOT / "explorer/ascendc/bridge"

# A title for each group of headers, by the start of their names. Any other header is in the last.
GROUPS = {
    "Vector instructions": (
        "arithmetic",
        "cast",
        "compare",
        "gather",
        "logic",
        "transpose",
        "vector_copy",
        "declared_vector",
    ),
    "Reductions": ("reduce",),
    "Masks": ("mask",),
    "Copies": ("copy",),
    "Other copies, atomics, caches and waits": ("declared_system",),
    "[Between cores](cores.md)": ("cores",),
    "[Cube](cube.md)": ("cube",),
    "The library's host functions": ("tiling_api", "library_sizes"),
    "[High-level library](library.md)": ("declared_library", "library"),
    "Registers and SIMT": ("declared_registers",),
    "Intrinsics and internals": ("intrinsics",),
    "Scalar functions": ("scalar_math",),
    "Accepted, and change no byte": ("no_effect",),
    "Cores, flags and output": ("",),
}
_NOT_LISTED = (
    *("bridge", "dialect", "scalars", "traits", "unsimulated", "own_pool", "cube_matmul_config"),
    *("acl", "platform_ascendc", "securec", "tilingdata_base", "types"),
)

_MACRO_USE = re.compile(r"^EXPLORER_(\w+)\((.*)\)$", re.M)
_FUNCTION = re.compile(
    r"^(?:template <.*?> )?(?:inline |constexpr )*[\w:]+\*? (\w+)\("
    r"(?:.*\}(?: +//.*)?$|[^;{]*\{(?s:.*?)^\})",
    re.M,
)
_SIMULATING_MACROS = (
    "UNARY",
    "BINARY",
    "WITH_SCALAR",
    "LOGIC",
    "COMPARE_SCALAR",
    "WHOLE_REDUCE",
    "BLOCK_REDUCE",
    "REDUCE_ALL",
    *("BOTH_FORMS", "FUNCTION_SIZES", "REDUCTION_SIZES"),
)
_DECLARING_MACROS = ("UNSIMULATED", "REGISTER", "SIMT")
_FUNCTION_IN_MACRO = re.compile(r"^#define (?!.*Unsimulated).*? void (?!Name)(\w+)\(", re.M)
_POLICY_FORM = re.compile(r" EXPLORER_POLICY_FORM\((?!Name)(\w+),")
_NAMESPACE = re.compile(r"^namespace (Reg|Simt) \{$.*?^\}  // namespace \1$", re.M | re.S)
_OTHER_FORMS = re.compile(r'^EXPLORER_OTHER_FORMS\((\w+), "(.*)"\)$', re.M)
_UNSIMULATED = re.compile(r'(?:Unsimulated\(|not_simulated\(\s*(?:tr\(\s*)?)"([^"{]+)"\s*\)')

TEMPLATE = """\
# Supported AscendC calls

To learn whether your kernel will run, look for its calls here, or just [run it](ascendc.md). A call that is only
**declared** builds, and gets an `unsimulated` finding if it runs. An unknown name is a compile error.

```python
import explorer as ex

kernel = ex.load_kernel(\"""
extern "C" __global__ __aicore__ void sine() {{
    AscendC::LocalTensor<float> x(AscendC::TPosition::VECCALC, 0, 64);
    AscendC::Duplicate(x, 1.0f, 64);
    AscendC::Sin(x, x, 64);
}}\""")
[finding] = kernel.run(strict=False).findings
assert finding.code == "unsimulated" and "Sin" in finding.message
```

`python -m tools.ascendc_table` writes this page.

## Simulated

{simulated}

`ListTensorDesc`, `TensorDesc`, `NumericLimits`, `IsSameType`, `SupportType` and the traits and tuples of `Std`
work too. [Instructions](instructions.md) has the rules of each call.

### Types

| Instructions | Types on A2A3 | Types confirmed on A5 |
| --- | --- | --- |
{types}

Tensors of `hifloat8_t`, fp4 and complex numbers are not simulated. `int4b_t` works only in `Cast`, so copy
it as bytes. A tensor of `bool` is simulated as `uint8_t`.

## How C++ is simulated

| Topic | In the simulator |
| --- | --- |
| Addresses | `TPipe` hands them out from 0 in `InitBuffer` order, and rounds each length up to 32 bytes. A `TBufPool` is a slice of that. `LocalMemAllocator` also starts at 0, but does not round. |
| Bounds | An access is checked against the `InitBuffer` length or the GM argument. A smaller size in `Get(n)`, `SetSize` or `SetGlobalBuffer` stops nothing on a device, so it is not checked. |
| `repeatTime`, strides and gaps | Their types are wider than on a device, so a value that would wrap is a `range` error, unless it is unused. If your kernel casts it to `uint8_t` first, the wrap cannot be seen. |
| `half`, `bfloat16_t` | They are classes that round half to even. `c ? h : 0.0f` needs a cast. |
| Scalars | The scalar of a call such as `Adds` is converted to the tensor's type, although the vendor's compiler may demand that exact type. Scalar code runs on the host, and is not in the trace. |
| A5's `DivConfig`, `ExpConfig` and the like | They are accepted, but do not change the arithmetic. |
| Event ids | Queues, `AllocEventID` and `FetchEventID` share 8 for each pair of pipes, so a literal id can collide with a queue's. A5's vector queues take none. |
| Kinds of core | On A2A3 and A5, `__vector__`, `__cube__`, `__mix__` or `KERNEL_TASK_TYPE` chooses them. Without these, a kernel that has only cube code runs on cube cores, and any other on cores with every unit. Each core has its own `__BLOCK_LOCAL__` globals. |
| Macros | `__NPU_ARCH__`, `__CCE_AICORE__` and `__DAV_*` follow `arch`. Their pairing is inferred from how kernels use them. |
| Raw pointers | They give the right values in GM and UB. A write is recorded as `SetValue`, but a read is neither recorded nor checked. A pointer that leaves its allocation for another page ends the run. |
| Workspace | `GetUserWorkspace` skips the system's 16 MiB (2 MiB on 910 and 310P, and none on the Kirins), but only if the workspace is that large. |
| Launches from `main()` | A launch is over when it returns, so a missing `aclrtSynchronizeStream` is not found. An allocation that is partly written before a launch counts as wholly written. |

## Declared, but not simulated

{declared}

### Forms and types

{forms}
"""  # noqa: E501


def group_of(header: Path) -> str:
    return next(title for title, starts in GROUPS.items() if header.stem.startswith(starts))


def public_text(header: Path) -> str:
    """The header without the simulator's own helpers, and with each macro's body on one line."""
    text = header.read_text("utf-8").replace("\\\n", " ")
    helpers = r"^namespace (AscendC::)?Sim \{$.*?^\}  // namespace (AscendC::)?Sim$"
    return re.sub(helpers, "", text, flags=re.M | re.S)


def calls(header: Path) -> Iterator[tuple[str, bool]]:
    """Each call that the header has, and whether it is simulated."""
    text = public_text(header)
    for use in _MACRO_USE.finditer(text):
        macro, arguments = use.groups()
        name = arguments.split(", ")[macro.endswith(("_RESULT", "BOTH_FORMS"))]
        around = (each for each in _NAMESPACE.finditer(text) if use.start() in range(*each.span()))
        if name and (macro in _SIMULATING_MACROS or macro.startswith(_DECLARING_MACROS)):
            yield "::".join([*(each[1] for each in around), name]), macro in _SIMULATING_MACROS
    for function in _FUNCTION.finditer(text):
        if "Sim::Call" in function[0] or "Unsimulated" not in function[0]:
            yield function[1], True
    for in_macro in (_FUNCTION_IN_MACRO, _POLICY_FORM):
        yield from ((name, True) for name in in_macro.findall(text))
    yield from ((name, False) for name in _UNSIMULATED.findall(text) if " " not in name)


def names_by_group(is_simulated: bool) -> dict[str, set[str]]:
    groups: dict[str, set[str]] = {title: set() for title in GROUPS}
    for header in HEADERS.rglob("*.h"):
        if header.stem not in _NOT_LISTED:
            groups[group_of(header)] |= {n for n, runs in calls(header) if runs == is_simulated}
    return {title: names - {"StandInPipe"} for title, names in groups.items() if names}


def quoted(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in sorted(names, key=lambda name: (name.lower(), name)))


def paragraphs(groups: dict[str, set[str]]) -> str:
    lines = (f"- **{title}:** {quoted(names)}" for title, names in groups.items())
    return "\n".join(textwrap.fill(line, 110, subsequent_indent="  ") for line in lines)


def type_rows() -> str:
    groups = defaultdict(set)
    for each in (each for each in DEFINITIONS.values() if {"A2A3", "A5"} <= set(each.types)):
        groups[tuple(", ".join(each.types[arch].listed) for arch in ("A2A3", "A5"))].add(each.name)
    return "\n".join(sorted(f"| {quoted(n)} | {' | '.join(key)} |" for key, n in groups.items()))


def forms() -> str:
    """What the headers and the bridge refuse in words, and not by a bare name."""
    files = [*HEADERS.rglob("*.h"), *BRIDGE.glob("*.py")]
    found = {form for file in files for form in _UNSIMULATED.findall(file.read_text("utf-8"))}
    found |= {
        " ".join(each) for file in files for each in _OTHER_FORMS.findall(file.read_text("utf-8"))
    }
    return "\n".join(f"- {form}" for form in sorted(found) if " " in form)


def page() -> str:
    return TEMPLATE.format(
        simulated=paragraphs(names_by_group(is_simulated=True)),
        types=type_rows(),
        declared=paragraphs(names_by_group(is_simulated=False)),
        forms=forms(),
    )


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
