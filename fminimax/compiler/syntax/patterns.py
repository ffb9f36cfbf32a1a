"""The patterns of `match`."""

import ast
from collections.abc import Sequence
from functools import partial

from toolz import merge

from fminimax.compiler import prelude
from fminimax.compiler.data.comparisons import equal, identical, less
from fminimax.compiler.data.sequences import item_at, length
from fminimax.compiler.ir.context import Context
from fminimax.compiler.ir.flow import Label, branch, escape, splitting
from fminimax.compiler.ir.values import BAG, UNORDERED, Known, Row, Value, items_in, kind_in, type_in, unlike_built_in
from fminimax.compiler.ir.variables import bind
from fminimax.compiler.library.attributes import attribute
from fminimax.compiler.library.classes import is_instance, real_class
from fminimax.compiler.syntax.expressions import evaluate
from fminimax.core.provenance import behaves_otherwise
from fminimax.packing.kinds import TUPLE

_MATCH_WHOLE = (bool, int, float, str, tuple, list, frozenset, set)
_SEQUENCE_FLAG = 1 << 5  # Py_TPFLAGS_SEQUENCE


def require_match(cx: Context, pattern: ast.pattern, subject: Value, failed: Label) -> None:
    """Bind the pattern's names once all of it has matched, or jump to `failed`."""
    for name, value in _captures(cx, pattern, subject, failed).items():
        bind(cx, name, value)


def _captures(cx: Context, pattern: ast.pattern, subject: Value, failed: Label) -> dict[str, Value]:
    def need(condition: Value) -> None:
        branch(cx, condition, lambda: None, failed.jump)

    def of_parts(patterns: Sequence[ast.pattern], parts: Sequence[Value]) -> dict[str, Value]:
        return dict(merge(_captures(cx, *pair, failed) for pair in zip(patterns, parts, strict=True)))

    match pattern:
        case ast.MatchValue():
            need(equal(cx, subject, evaluate(cx, pattern.value)))
        case ast.MatchSingleton():
            need(identical(cx, subject, Known(pattern.value)))
        case ast.MatchAs():
            inner = _captures(cx, pattern.pattern, subject, failed) if pattern.pattern else {}
            return inner | ({pattern.name: subject} if pattern.name else {})
        case ast.MatchOr():
            return _of_first_match(cx, pattern, subject, failed)
        case ast.MatchSequence():
            need(_matches_sequences(cx, subject))
            size, count = length(cx, subject), len(pattern.patterns)
            star = next((at for at, part in enumerate(pattern.patterns) if isinstance(part, ast.MatchStar)), None)
            need(equal(cx, size, Known(count)) if star is None else less(cx, "le", Known(count - 1), size))
            if star is not None:
                subject = cx.inline(prelude.ranges.around_star, subject, Known(star), Known(count - star - 1))
            return of_parts(pattern.patterns, [item_at(cx, subject, Known(at)) for at in range(count)])
        case ast.MatchStar():
            return {pattern.name: subject} if pattern.name else {}
        case ast.MatchClass() if isinstance(cls := evaluate(cx, pattern.cls), Known):
            need(is_instance(cx, subject, cls))
            positional = [None] if cls.value in _MATCH_WHOLE else getattr(cls.value, "__match_args__", ())
            names = [*positional[: len(pattern.patterns)], *pattern.kwd_attrs]
            patterns = [*pattern.patterns, *pattern.kwd_patterns]
            if len(set(names)) < len(patterns):
                cx.trap()
            return of_parts(patterns, [attribute(cx, subject, name) if name else subject for name in names])
        case _:
            cx.refuse(f"the pattern `{ast.unparse(pattern)}` does not compile. Use `if` instead")
    return {}


def _of_first_match(cx: Context, pattern: ast.MatchOr, subject: Value, failed: Label) -> dict[str, Value]:
    """The captures of the first alternative that matches. All of them capture the same names."""
    names: list[str] = []

    def attempt(alternative: ast.pattern, matched: Label, missed: Label) -> None:
        captures = _captures(cx, alternative, subject, missed)
        names[:] = sorted(captures)
        matched.jump(Row(TUPLE, tuple(captures[name] for name in names)))

    def in_turn(matched: Label) -> None:
        for alternative in pattern.patterns:
            escape(cx, partial(attempt, alternative, matched))
        failed.jump()

    values = items_in(escape(cx, in_turn))
    return dict(zip(names, values, strict=True))


@splitting
def _matches_sequences(cx: Context, subject: Value) -> Value:
    """Python goes by a flag of the class, which strings and pyrsistent's vector lack."""
    if kind_in(subject) == BAG:
        cx.refuse(UNORDERED)
    if kind_in(subject) is None and behaves_otherwise(type_in(subject)):
        cx.refuse(unlike_built_in(type_in(subject)))
    return Known(bool(real_class(subject).__flags__ & _SEQUENCE_FLAG))
