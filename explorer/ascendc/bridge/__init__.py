"""The simulator's side of a running kernel: each call that C++ sends becomes one in Python."""

from importlib import import_module
from pkgutil import iter_modules

# Importing a module registers its handlers.
for _module in iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")
