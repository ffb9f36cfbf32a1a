"""What one function says, without its layout, comments or annotations, and which names it uses."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from symtable import symtable
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from fminimax.introspection.source import NoSource, definition, nested

_UNSAID = ("annotation", "returns", "type_comment", "type_params", "kind", "ctx", "simple")


class Spelling(NamedTuple):
    """`variables` are the global and closure variables that it may read, and `words` every attribute that it may.

    `imports` are the modules that it may import when it runs.
    """

    text: str
    variables: set[str]
    words: set[str]
    imports: list[str]


def spelling(function: FunctionType, from_source: bool) -> Spelling:
    """Text from source is the same in every version of Python. Bytecode stands in where there is no source."""
    codes = nested(function.__code__)
    names = {name for code in codes for name in code.co_names}
    if from_source:
        with suppress(NoSource, RecursionError):
            return _from_source(definition(function), function.__code__, names)
    text = " ".join(part for code in codes for part in _bytecode(code))
    return Spelling(text, names | set(function.__code__.co_freevars), names | set(re.findall(r"\w+", text)), [])


def _from_source(tree: ast.FunctionDef | ast.Lambda, code: CodeType, names: set[str]) -> Spelling:
    given = tree.args  # its defaults count by their values
    parameters = [given.posonlyargs, given.args, [given.vararg], given.kwonlyargs, [given.kwarg]]
    text = " ".join(_tokens([parameters, tree.body]))
    words = set(re.findall(r"\w+", text))
    mangled = {name for name in (*names, *code.co_freevars) if re.fullmatch(r"_.+__.*[^_]_?", name)}
    variables = ({*_globals(tree, code), *code.co_freevars} & words) | mangled
    return Spelling(text, variables, words | mangled, list(_imports(tree)))


def _globals(tree: ast.FunctionDef | ast.Lambda, code: CodeType) -> Iterator[str]:
    """Python's own analysis of scopes, on the function alone inside one that holds its closure variables."""
    tree = copy(tree)
    if isinstance(tree, ast.FunctionDef):
        tree.name, tree.decorator_list = "_inner_", []
    body = ast.unparse(tree).replace("\n", "\n ")
    tables = symtable(f"def _outer_({', '.join(code.co_freevars)}):\n {body}", "<rule>", "exec").get_children()
    for table in tables:
        tables += table.get_children()
        yield from (symbol.get_name() for symbol in table.get_symbols() if symbol.is_global())


def _imports(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = "." * node.level + (node.module or "")
            yield from (module, *(f"{module}{'.' * bool(node.module)}{alias.name}" for alias in node.names))


def _tokens(tree: Any) -> Iterator[str]:
    """A syntax tree in prefix order. Empty fields are left out, since new versions of Python add such fields."""
    pending = [tree]
    while pending:
        match item := pending.pop():
            case tuple():  # a mark that was put here for later
                yield item[0]
            case list():
                yield "["
                pending += [("]",), *reversed([part for part in item if not _is_silent(part)])]
            case ast.Constant():
                yield _constant(item.value)
            case ast.AnnAssign(value=ast.expr() as value):
                pending.append(ast.Assign([item.target], value, lineno=0))
            case ast.JoinedStr():
                yield "JoinedStr"
                pending.append([part for part in item.values if getattr(part, "value", None) != ""])
            case ast.AST():
                yield f"{type(item).__name__}("
                pending.append((")",))
                for name in sorted(item._fields, reverse=True):
                    if name not in _UNSAID and getattr(item, name, None) not in (None, []):
                        pending += [getattr(item, name), (f"{name}=",)]
            case _:
                yield repr(item)


def _is_silent(node: Any) -> bool:
    """Whether a statement does nothing, as a docstring does."""
    if isinstance(node, ast.AnnAssign):
        return node.value is None
    return isinstance(node, ast.Pass) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))


def _bytecode(code: CodeType) -> Iterator[str]:
    yield f"{code.co_argcount} {code.co_kwonlyargcount} {code.co_code.hex()} {code.co_exceptiontable.hex()}"
    yield from map(_constant, (code.co_varnames, code.co_freevars, code.co_names, code.co_consts))


def _constant(value: Any) -> str:
    if isinstance(value, tuple):
        return f"({','.join(map(_constant, value))})"
    if isinstance(value, frozenset):
        return f"{{{','.join(sorted(map(_constant, value)))}}}"
    return hex(value) if type(value) is int else "code" if isinstance(value, CodeType) else f"={value!a}"
