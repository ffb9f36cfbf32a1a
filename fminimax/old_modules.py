"""A pickle names the module of each class and function in it, so the modules of earlier releases must still import."""

import sys
from importlib import import_module
from types import ModuleType

_MOVED = {
    "checking": "verbs.check",
    "checking.report": "verbs.check.report",
    "exporting": "solution.export",
    "folding": "algorithms.fold",
    "grading": "solution.grade",
    "loading": "solution.load",
    "packing.tables": "packing.packed_scores",
    "positions": "core.views",
    "proving": "verbs.prove",
    "rules": "core.rules",
    "searching": "verbs.search",
    "solving": "verbs.solve",
}


class Extended:
    """A table of 0.1.0. Only its attributes are needed, which `Solution` reads as it is unpickled."""


class _Moved(ModuleType):
    """Imports the new module only when one of its names is asked for."""

    def __getattr__(self, name: str) -> object:
        if name.startswith("__"):
            raise AttributeError(name)
        new = _MOVED[self.__name__.removeprefix("fminimax.")]
        return Extended if name == "Extended" else getattr(import_module(f"fminimax.{new}"), name)


def register() -> None:
    """Make the old names importable."""
    sys.modules.update({f"fminimax.{old}": _Moved(f"fminimax.{old}") for old in _MOVED})
