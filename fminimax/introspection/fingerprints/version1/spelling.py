"""What one function says, without its layout, comments or annotations, and which names it reads and changes.

Stored solutions hold digests of this text, so for a given function it may never change.
"""

import ast
import dis
from collections.abc import Iterator
from contextlib import suppress
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from fminimax.introspection.source import NoSource, definition

_UNSAID = ("annotation", "returns", "type_comment", "type_params", "kind", "ctx", "simple")
_GLOBAL_LOADS = ("LOAD_GLOBAL", "LOAD_NAME")
_ATTRIBUTE_LOADS = ("LOAD_ATTR", "LOAD_METHOD", "LOAD_SUPER_ATTR", "IMPORT_FROM")
_MUTATORS = ("add", "append", "clear", "extend", "pop", "popitem", "setdefault", "update")


class Spelling(NamedTuple):
    """`names` are the globals and closure variables that it reads, and `imports` the modules that it imports."""

    text: str
    names: frozenset[str]
    attributes: frozenset[str]
    imports: tuple[str, ...]


class Changes(NamedTuple):
    """The variables that a function sets or fills, and the attributes that it fills or counts in."""

    assigned: frozenset[str]
    filled: frozenset[str]
    filled_attributes: frozenset[str]
    counters: frozenset[str]


def spelling(function: FunctionType, from_source: bool) -> Spelling:
    """Text from source is the same in every version of Python. Bytecode stands in where there is none."""
    steps = [step for code in _codes(function.__code__) for step in _steps(code)]
    names = {step.argval for step in steps if step.opname in _GLOBAL_LOADS} | set(function.__code__.co_freevars)
    attributes = frozenset(step.argval for step in steps if step.opname in _ATTRIBUTE_LOADS)
    imports = tuple(
        "." * steps[index - 2].argval + step.argval for index, step in enumerate(steps) if step.opname == "IMPORT_NAME"
    )
    if from_source:
        with suppress(NoSource):
            tree = definition(function)
            words = list(_words([_parameters(tree.args), tree.body]))
            mangled = {name for name in names if name.startswith("_") and "__" in name[1:-2]}
            said = {name for name in names if repr(name) in words} | mangled
            return Spelling(" ".join(words), frozenset(said), attributes, imports)
    return Spelling(" ".join(_bytecode_words(function.__code__)), frozenset(names), attributes, imports)


def changes(function: FunctionType) -> Changes:
    """Where a function keeps caches and counts. Their contents say what has run so far, not what the rules are."""
    assigned, counters, filled = set(), set(), []
    for code in _codes(function.__code__):
        steps = _steps(code)
        for index, step in enumerate(steps):
            if step.opname == "STORE_GLOBAL" or (step.opname == "STORE_DEREF" and step.argval in code.co_freevars):
                assigned.add(step.argval)
            elif step.opname == "STORE_ATTR" and steps[index - 1].opname == "SWAP":
                counters.add(step.argval)
            elif step.opname in _ATTRIBUTE_LOADS and step.argval in _MUTATORS:
                filled.append(steps[index - 1])
            elif step.opname == "STORE_SUBSCR":
                filled += _subscripted(steps, index)
    attributes = {step.argval for step in filled if step.opname == "LOAD_ATTR"}
    loads = [step.argval for step in filled if "LOAD_" in step.opname and step.opname != "LOAD_ATTR"]
    variables = {name[-1] if isinstance(name, tuple) and name else name for name in loads}
    if function.__name__ in ("__init__", "__post_init__", "__new__"):
        attributes, counters = set(), set()
    return Changes(frozenset(assigned), frozenset(variables), frozenset(attributes), frozenset(counters))


def _subscripted(steps: list[dis.Instruction], store: int) -> list[dis.Instruction]:
    """The load of `x` in `x[key] = value`: the last that starts where the store does, or half of a fused pair."""

    def start(step: dis.Instruction) -> tuple[int | None, ...]:
        return (step.positions or dis.Positions())[::2]

    for index in range(store - 1, -1, -1):
        step = steps[index]
        if step.opname.startswith("LOAD_") and start(step) == start(steps[store]):
            return [step._replace(argval=step.argval[0]) if "_FAST_LOAD_" in step.opname else step]
        if step.opname.startswith("STORE_") or (start(step)[0] or 0) < (start(steps[store])[0] or 0):
            break
    return [step for step in steps[index:store] if "_FAST_LOAD_" in step.opname][:1]


def _codes(code: CodeType) -> list[CodeType]:
    """A function's code and that of all the functions and comprehensions inside it."""
    found = [code]
    for each in found:
        found += [constant for constant in each.co_consts if isinstance(constant, CodeType)]
    return found


def _steps(code: CodeType) -> list[dis.Instruction]:
    return [step for step in dis.get_instructions(code) if step.opname not in ("NOP", "EXTENDED_ARG")]


def _parameters(arguments: ast.arguments) -> list[Any]:
    """The signature without its defaults, which count by their values."""
    return [arguments.posonlyargs, arguments.args, [arguments.vararg], arguments.kwonlyargs, [arguments.kwarg]]


def _words(tree: Any) -> Iterator[str]:
    """A syntax tree in prefix order. Empty fields are left out, since new versions of Python add such fields."""
    pending = [tree]
    while pending:
        item = pending.pop()
        if isinstance(item, tuple):
            yield item[0]
        elif isinstance(item, list):
            yield "["
            pending += [("]",), *reversed([part for part in item if not _is_silent(part)])]
        elif isinstance(item, ast.Constant):
            yield _constant(item.value)
        elif isinstance(item, ast.AnnAssign) and item.value:
            pending.append(ast.Assign([item.target], item.value, lineno=0))
        elif isinstance(item, ast.JoinedStr):
            yield "JoinedStr"
            pending.append([part for part in item.values if not (isinstance(part, ast.Constant) and part.value == "")])
        elif isinstance(item, ast.AST):
            yield f"{type(item).__name__}("
            pending.append((")",))
            for name in sorted(item._fields, reverse=True):
                if name not in _UNSAID and getattr(item, name, None) not in (None, []):
                    pending += [getattr(item, name), (f"{name}=",)]
        else:
            yield repr(item)


def _is_silent(node: Any) -> bool:
    """Whether a statement does nothing, as a docstring does."""
    if isinstance(node, ast.AnnAssign):
        return node.value is None
    return isinstance(node, ast.Pass) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))


def _bytecode_words(outer: CodeType) -> Iterator[str]:
    for code in _codes(outer):
        yield f"code {code.co_argcount} {code.co_kwonlyargcount} {code.co_varnames} {code.co_exceptiontable.hex()}"
        for step in _steps(code):
            plain = step.opcode in dis.hasconst or step.opcode in dis.hasname
            constant = code.co_consts[step.arg or 0] if step.opcode in dis.hasconst else step.argval
            yield f"{step.opname} {_constant(constant) if plain else step.arg}"


def _constant(value: Any) -> str:
    if isinstance(value, tuple):
        return f"({','.join(map(_constant, value))})"
    if isinstance(value, frozenset):
        return f"{{{','.join(sorted(map(_constant, value)))}}}"
    return hex(value) if type(value) is int else "code" if isinstance(value, CodeType) else f"={value!a}"
