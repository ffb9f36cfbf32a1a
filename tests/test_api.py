"""The public API, pinned. A later release may add to api.txt, but may take nothing out of it."""

import inspect
import subprocess
import sys
from dataclasses import fields, is_dataclass
from importlib import import_module
from pathlib import Path

MODULES = "fminimax", "fminimax.games", "fminimax.adapters", "fminimax.explain"
PINNED = Path(__file__).parent / "fixtures" / "api.txt"


def parameters(function):
    """A signature's names and kinds, with ... for each default."""
    bare = [
        each.replace(annotation=each.empty, default=each.empty if each.default is each.empty else ...)
        for each in inspect.signature(function).parameters.values()
    ]
    return str(inspect.Signature(bare)).replace("Ellipsis", "...")


def described(name, item):
    if not isinstance(item, type):
        yield name + (parameters(item) if callable(item) else f" = {item}")
    elif issubclass(item, Exception):
        yield f"{name}: {', '.join(base.__name__ for base in item.__bases__)}"
    else:
        yield name + ("" if item.__name__ == "Solution" else parameters(item))
        data = {field.name for field in fields(item)} if is_dataclass(item) else set()
        for key in sorted(key for key in {*vars(item), *data} if not key.startswith("_")):
            member = vars(item).get(key)
            yield f"{name}.{key}{parameters(member) if inspect.isfunction(member) else ''}"


def api():
    for module in map(import_module, MODULES):
        for name in sorted(module.__all__):
            yield from described(f"{module.__name__}.{name}", getattr(module, name))


def test_the_public_names_and_their_parameters_are_as_pinned():
    assert list(api()) == PINNED.read_text(encoding="utf-8").splitlines()


def test_dir_lists_the_names_that_are_not_loaded_yet():
    code = "import fminimax, sys; print(set(fminimax.__all__) - set(dir(fminimax)), 'fminimax.grading' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set() False\n"
