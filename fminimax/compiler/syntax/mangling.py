"""Private names. Inside `class Rules`, Python reads `__bonus` as `_Rules__bonus`."""

import ast
import copy
from functools import lru_cache
from types import FunctionType

from fminimax.introspection.source import definition, enclosing_class

Definition = ast.FunctionDef | ast.Lambda

# The keywords of a call or of a class pattern are left as they are written.
_NAME_FIELDS: dict[type, tuple[str, ...]] = {
    ast.Name: ("id",),
    ast.Attribute: ("attr",),
    ast.arg: ("arg",),
    ast.alias: ("name", "asname"),
    ast.ImportFrom: ("module",),
    **dict.fromkeys((ast.FunctionDef, ast.MatchAs, ast.MatchStar), ("name",)),
}


def mangled_definition(function: FunctionType) -> Definition:
    """A function's syntax tree, with the names that Python really uses. Raises NoSource."""
    node = definition(function)
    owner = enclosing_class(function, node).lstrip("_")
    return _mangled(node, owner) if owner else node


@lru_cache(maxsize=1024)
def _mangled(original: Definition, owner: str) -> Definition:
    def mangle(name: str | None) -> str | None:
        is_private = name and name.startswith("__") and not name.endswith("__") and "." not in name
        return f"_{owner}{name}" if is_private else name

    tree = copy.deepcopy(original)
    for node in ast.walk(tree):
        for field in _NAME_FIELDS.get(type(node), ()):
            setattr(node, field, mangle(getattr(node, field)))
        if isinstance(node, ast.Global | ast.Nonlocal):
            node.names = [mangle(name) or name for name in node.names]
    return tree
