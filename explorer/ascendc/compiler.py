"""Finding the system's C++ compiler, and running it."""

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from explorer.ascendc.processes import process_group
from explorer.errors import ExplorerError
from explorer.messages import tr

MAX_COMPILE_SECONDS = 600

# The vendor's compiler is a clang, so g++ is asked to be as lenient as that.
# Neither is to quote lines, since those that it has are rewritten ones.
_GCC_FLAGS = ("-fpermissive", "-fmax-errors=20", "-fdiagnostics-plain-output")
_CLANG_FLAGS = (
    *("-ferror-limit=20", "-fno-color-diagnostics", "-fstandalone-debug", "-fno-sanitize=all"),
    "-fno-caret-diagnostics",
    "-Wno-missing-template-arg-list-after-template-kw",
)


class CompilerFailedError(Exception):
    """Its argument is all that the compiler printed."""


class Compiler(NamedTuple):
    command: tuple[str, ...]
    installed_at_ns: int  # so that an upgrade does not reuse the older one's builds

    def run(self, folder: Path, *jobs: Sequence[str]) -> None:
        """Run it once for each list of arguments, all at the same time, in a scratch folder."""
        command = [*self.command, "-std=gnu++20", "-w", "-Wno-narrowing", *_own_flags(self.command)]
        environment = os.environ | {"LC_ALL": "C.UTF-8", "LANGUAGE": "en", "TMPDIR": str(folder)}
        options = {"cwd": folder, "env": environment, "stderr": subprocess.PIPE}
        with ExitStack() as stack:
            running = [stack.enter_context(process_group([*command, *j], **options)) for j in jobs]
            for process in running:
                output = _output_of(process)
                if process.returncode:
                    raise CompilerFailedError(output)


def _output_of(process: "subprocess.Popen[bytes]") -> str:
    try:
        return process.communicate(timeout=MAX_COMPILE_SECONDS)[1].decode(errors="replace")
    except subprocess.TimeoutExpired:
        raise ExplorerError(
            tr("The compiler was stopped after {seconds} seconds.", seconds=MAX_COMPILE_SECONDS)
        ) from None


@cache
def _own_flags(command: tuple[str, ...]) -> tuple[str, ...]:
    version = subprocess.run([*command, "--version"], capture_output=True, check=False).stdout
    return _CLANG_FLAGS if b"clang" in version else _GCC_FLAGS


def find_compiler() -> Compiler:
    """CXX if it is set, else clang++ or g++ from PATH, else the one in the ziglang package."""
    if sys.platform != "linux":
        raise ExplorerError(
            tr("C++ kernels run only on Linux. Use WSL on Windows, a container, or Binder.")
        )
    if words := shlex.split(os.environ.get("CXX", "")):
        if not (path := shutil.which(words[0])):
            raise ExplorerError(
                tr("CXX is {name!r}, but there is no such program.", name=os.environ["CXX"])
            )
        return _compiler(path, path, *words[1:])
    if path := shutil.which("clang++") or shutil.which("g++"):
        return _compiler(path, path)
    if (zig := find_spec("ziglang")) and zig.origin:
        return _compiler(zig.origin, sys.executable, "-m", "ziglang", "c++")
    raise ExplorerError(
        tr(
            "Running AscendC needs a C++ compiler, and none was found. Install g++ 12 or clang 14 "
            "or later (on Debian or Ubuntu: sudo apt install g++), or run: pip install ziglang. "
            "The rest of Buffer Explorer works without one."
        )
    )


def _compiler(file: str, program: str, *arguments: str) -> Compiler:
    return Compiler((os.path.abspath(program), *arguments), os.stat(file).st_mtime_ns)
