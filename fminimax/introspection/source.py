"""The syntax tree of a live function, checked against the code that is really running."""

import __future__

import ast
import linecache
import warnings
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any

from fminimax.introspection.magics import is_under_magic, magic_texts


class NoSource(Exception):
    """The function's source cannot be found, or no longer says what the function does."""


def definition(function: FunctionType) -> ast.FunctionDef | ast.Lambda:
    """The `def` or `lambda` that made `function`. The tree is shared, so it must not be changed."""
    code = function.__code__
    for _ in range(2):
        text = "".join(linecache.getlines(file_of(function), function.__globals__))
        if node := _definition(text, code):
            return node
        linecache.checkcache(code.co_filename)
    if text:
        raise NoSource(f"{code.co_filename} has changed since `{code.co_name}` was loaded from it. Load it again")
    raise NoSource(f"`{code.co_name}` has no source file. Put the rules in a file or a notebook cell")


def file_of(function: FunctionType) -> str:
    """The name under which `linecache` has a function's source."""
    return _timed_cell(function) if is_under_magic(function) else function.__code__.co_filename


@lru_cache(maxsize=256)
def _timed_cell(function: FunctionType) -> str:
    """IPython gives all timed code one file name, and keeps its text only in the history."""
    for number, text in magic_texts(function):
        if _definition(text, function.__code__):
            name = f"<timed code {hash(text) & 0xFFFFFFFF:08x} of cell {number}>"
            linecache.cache[name] = len(text), None, text.splitlines(keepends=True), name
            return name
    return function.__code__.co_filename


def enclosing_class(function: FunctionType, node: ast.FunctionDef | ast.Lambda) -> str:
    """The name of the innermost class whose body holds a function's definition, or "" if none does."""
    start = node.lineno, node.col_offset
    classes = _classes("".join(linecache.getlines(file_of(function), function.__globals__)))
    return next((name for first, last, name in reversed(classes) if first <= start < last), "")


@lru_cache(maxsize=64)
def _classes(text: str) -> list[tuple[tuple[int, int], tuple[int, int], str]]:
    """Where the body of each class begins and ends, and its name. Outer classes come first."""
    found = [node for node in ast.walk(_parsed(text)) if isinstance(node, ast.ClassDef)]
    return [
        (
            (_first_line(node.body[0]), node.body[0].col_offset),
            (node.end_lineno or 0, node.end_col_offset or 0),
            node.name,
        )
        for node in found
    ]


@lru_cache(maxsize=1024)
def _definition(text: str, code: CodeType) -> ast.FunctionDef | ast.Lambda | None:
    tree = _parsed(text)
    spans = [
        ((line, column), (end_line, end_column))
        for line, end_line, column, end_column in code.co_positions()
        if None not in (line, end_line, column, end_column) and (line, column) != (end_line, end_column)
    ]
    for statement in tree.body:
        if not _first_line(statement) <= code.co_firstlineno <= (statement.end_lineno or 0):
            continue
        found = [
            node
            for node in ast.walk(statement)
            if isinstance(node, ast.FunctionDef | ast.Lambda)
            and getattr(node, "name", "<lambda>") == code.co_name
            and _first_line(node) == code.co_firstlineno
        ]
        if len(found) > 1:  # lambdas on one line: the innermost whose body holds every instruction
            found = [node for node in found if spans and all(_holds(node, span) for span in spans)][-1:]
        flags = code.co_flags & __future__.annotations.compiler_flag
        # A file is compiled whole, and a notebook cell a statement at a time.
        if found and any(_meaning(code) in _meanings(unit, flags) for unit in (tree, statement)):
            return found[0]
    return None


@lru_cache(maxsize=64)
def _parsed(text: str) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except (SyntaxError, ValueError):
        return ast.Module([], [])


def _first_line(node: Any) -> int:
    return int(min(part.lineno for part in [node, *getattr(node, "decorator_list", [])]))


def _holds(node: Any, span: Any) -> bool:
    body = node.body if isinstance(node, ast.Lambda) else node
    return bool((body.lineno, body.col_offset) <= span[0] and span[1] <= (body.end_lineno, body.end_col_offset))


@lru_cache(maxsize=64)
def _meanings(unit: ast.Module | ast.stmt, flags: int) -> set[object]:
    module = unit if isinstance(unit, ast.Module) else ast.Module([unit], [])
    try:
        with warnings.catch_warnings(action="ignore"):
            return set(map(_meaning, nested(compile(module, "<source>", "exec", flags, dont_inherit=True))))
    except SyntaxError:
        return set()


def nested(code: CodeType) -> list[CodeType]:
    """A code object and all those inside it, outermost first."""
    codes = [code]
    for outer in codes:
        codes += [constant for constant in outer.co_consts if isinstance(constant, CodeType)]
    return codes


def _meaning(code: CodeType) -> object:
    """All that a code object does. A lambda has no name, so its columns tell it from its neighbours."""
    columns = tuple(code.co_positions()) if code.co_name == "<lambda>" else ()
    names = code.co_name, code.co_names, code.co_varnames, code.co_freevars
    parameters = code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount
    return code.co_firstlineno, columns, code.co_code, names, parameters, _constant(code.co_consts)


def _constant(item: object) -> object:
    """A constant in a form that tells 1 from True and 0.0 from -0.0, at any depth."""
    if isinstance(item, tuple | frozenset):
        return type(item)(map(_constant, item))
    if isinstance(item, CodeType):
        return _meaning(item)
    return type(item), item.hex() if isinstance(item, float) else item
