"""The code under a magic such as `%%time`, which IPython runs without telling `linecache` of it."""

import ast
from collections.abc import Iterator
from types import FunctionType


def is_under_magic(function: FunctionType) -> bool:
    return function.__code__.co_filename.startswith("<timed ") and {"_ih", "get_ipython"} <= function.__globals__.keys()


def magic_texts(function: FunctionType) -> Iterator[tuple[int, str]]:
    """The cell number and the Python code of each magic that was run in the function's notebook, the newest first.

    IPython's history has a magic as a call, such as `get_ipython().run_cell_magic('time', '', 'code')`.
    """
    scope = function.__globals__
    for number, cell in reversed(list(enumerate(scope["_ih"]))):
        for text in _arguments_of_magics(cell) if "_magic(" in cell else ():
            yield number, scope["get_ipython"]().transform_cell(text)


def _arguments_of_magics(cell: str) -> Iterator[str]:
    try:
        tree = ast.parse(cell)
    except (SyntaxError, ValueError):
        return
    for node in ast.walk(tree):
        match node:
            case ast.Call(ast.Attribute(attr="run_cell_magic" | "run_line_magic"), [*_, ast.Constant(str(text))]):
                yield text
