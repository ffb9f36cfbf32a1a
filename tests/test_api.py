"""The public API, pinned. After adding to it, run `python tests/test_api.py`, which rewrites api.txt.

api-0.1.0.txt lists what that release offered. It is never rewritten, and every call that it allows must still work.
"""

import inspect
import re
import subprocess
import sys
from dataclasses import fields, is_dataclass
from importlib import import_module
from pathlib import Path

import pytest
from reference import MODULES

PINNED = Path(__file__).parent / "fixtures" / "api.txt"
RELEASED = PINNED.with_name("api-0.1.0.txt")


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


def name_in(line):
    return re.match(r"[\w.]+", line)[0]


def parameters_in(line):
    return list(inspect.signature(eval(f"lambda {line.partition('(')[2][:-1]}: None")).parameters.values())


def serves(old, new):
    """Whether the line `new` allows every use that the line `old` does."""
    if ":" in old:
        return set(old.split(": ")[1].split(", ")) <= set(new.partition(": ")[2].split(", "))
    if "(" not in old or "(" not in new:
        return old == new
    before, after = parameters_in(old), parameters_in(new)
    in_order = [each for each in before if each.kind not in (each.KEYWORD_ONLY, each.VAR_KEYWORD)]
    now = {each.name: each for each in after}
    return (
        [(each.name, each.kind) for each in in_order] == [(each.name, each.kind) for each in after[: len(in_order)]]
        and all(each.name in now and each.default in (each.empty, now[each.name].default) for each in before)
        and all(each.default is not each.empty for each in after if each.name not in {had.name for had in before})
    )


def broken(released, current):
    now = {name_in(line): line for line in current}
    return [line for line in released if not serves(line, now.get(name_in(line), ""))]


def test_all_that_was_released_is_still_there():
    assert broken(RELEASED.read_text(encoding="utf-8").splitlines(), api()) == []


@pytest.mark.parametrize(
    ("old", "new", "is_kept"),
    [
        ("f(a, *, b=...)", "f(a, c=..., *, d=..., b=...)", True),
        ("f(a)", "f(a=...)", True),
        ("E: A", "E: A, B", True),
        ("f(a)", "g(a)", False),
        ("f(a, b=...)", "f(a)", False),
        ("f(a, *, b=...)", "f(a)", False),
        ("f(a, b=...)", "f(a, b)", False),
        ("f(a, b=...)", "f(a, *, b=...)", False),
        ("f(a, b=...)", "f(a, c=..., b=...)", False),
        ("f(a)", "f(a, *, b)", False),
        ("E: A, B", "E: A", False),
        ("C.field", "C.other", False),
        ("WIN = 1", "WIN = 2", False),
    ],
)
def test_a_removal_is_told_from_an_addition(old, new, is_kept):
    assert broken([old], [new]) == ([] if is_kept else [old])


def test_the_public_names_and_their_parameters_are_as_pinned():
    assert list(api()) == PINNED.read_text(encoding="utf-8").splitlines()


def test_dir_lists_the_names_that_are_not_loaded_yet():
    code = "import fminimax, sys; print(set(fminimax.__all__) - set(dir(fminimax)), "
    code += "'fminimax.solution.grade' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set() False\n"


if __name__ == "__main__":
    PINNED.write_text("".join(f"{line}\n" for line in api()), encoding="utf-8", newline="\n")
