"""The patterns of `match`."""

import ast
from collections.abc import Sequence
from functools import partial

from fminimax.compiled.lowering.attributes import attribute
from fminimax.compiled.lowering.comparisons import equal, identical
from fminimax.compiled.lowering.context import Context
from fminimax.compiled.lowering.expressions import evaluate
from fminimax.compiled.lowering.flow import Label, branch, escape
from fminimax.compiled.lowering.library import is_instance
from fminimax.compiled.lowering.numbers import negated
from fminimax.compiled.lowering.sequences import item_at, length
from fminimax.compiled.lowering.values import Known, Value
from fminimax.compiled.lowering.variables import bind

_MATCH_WHOLE = (bool, int, float, str, tuple, list, frozenset, set)


def require_match(cx: Context, pattern: ast.pattern, subject: Value, failed: Label) -> None:
    """Bind the pattern's names, or jump to `failed`."""

    def need(condition: Value) -> None:
        branch(cx, condition, lambda: None, failed.jump)

    match pattern:
        case ast.MatchValue():
            need(equal(cx, subject, evaluate(cx, pattern.value)))
        case ast.MatchSingleton():
            need(identical(cx, subject, Known(pattern.value)))
        case ast.MatchAs():
            if pattern.pattern:
                require_match(cx, pattern.pattern, subject, failed)
            if pattern.name:
                bind(cx, pattern.name, subject)
        case ast.MatchOr():
            escape(cx, lambda matched: _any_of(cx, pattern.patterns, subject, matched, failed))
        case ast.MatchSequence() if not any(isinstance(part, ast.MatchStar) for part in pattern.patterns):
            need(is_instance(cx, subject, Known(Sequence)))
            need(negated(cx, is_instance(cx, subject, Known((str, bytes)))))
            need(equal(cx, length(cx, subject), Known(len(pattern.patterns))))
            for index, part in enumerate(pattern.patterns):
                require_match(cx, part, item_at(cx, subject, Known(index)), failed)
        case ast.MatchClass() if isinstance(cls := evaluate(cx, pattern.cls), Known):
            need(is_instance(cx, subject, cls))
            names: Sequence[str | None] = (
                [None] if cls.value in _MATCH_WHOLE else getattr(cls.value, "__match_args__", ())
            )
            if len(pattern.patterns) > len(names):
                cx.trap()
            named = zip(pattern.kwd_attrs, pattern.kwd_patterns, strict=True)
            for name, part in (*zip(names, pattern.patterns, strict=False), *named):
                require_match(cx, part, attribute(cx, subject, name) if name else subject, failed)
        case _:
            cx.refuse(f"the pattern `{ast.unparse(pattern)}` does not compile. Use `if` instead")


def _any_of(cx: Context, patterns: Sequence[ast.pattern], subject: Value, matched: Label, failed: Label) -> None:
    def attempt(pattern: ast.pattern, missed: Label) -> None:
        require_match(cx, pattern, subject, missed)
        matched.jump()

    for pattern in patterns:
        escape(cx, partial(attempt, pattern))
    failed.jump()
