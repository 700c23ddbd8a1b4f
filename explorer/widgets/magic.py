"""The `%%ascendc` magic. Adding it to a shell loads nothing until a cell uses it."""

from typing import Any

from explorer.errors import ExplorerError


def add_magic(shell: Any) -> None:
    from IPython.core.magic import no_var_expand

    def ascendc(line: str, cell: str) -> Any:
        """Run AscendC and step through it: %%ascendc [OPTION ...] [kernel(ARGUMENT, ...)]

        Bare statements and a program with main are run. A kernel becomes a Python variable, and is
        run if the first line calls it. `%%ascendc --help` lists the options.
        """
        from explorer.widgets.cell import run_cell

        try:
            return run_cell(line, cell, shell.user_ns)
        except (ExplorerError, KeyboardInterrupt) as error:
            # IPython prints these lines in place of a traceback, which has none of the cell's.
            lines = [str(error) or type(error).__name__, *getattr(error, "__notes__", ())]
            vars(error)["_render_traceback_"] = lines.copy
            raise

    # Braces and dollars on the first line are Python's or C++'s, and not for IPython to fill in.
    shell.register_magic_function(no_var_expand(ascendc), "cell")
