"""Generator expressions, and the comprehensions that are made from them."""

import ast
from functools import partial

from fminimax.compiler.data.iteration import iterate, started, stream
from fminimax.compiler.ir.context import Context
from fminimax.compiler.ir.flow import branch
from fminimax.compiler.ir.values import Body, Known, Value, row
from fminimax.compiler.ir.variables import new_frame
from fminimax.compiler.syntax.assignment import assign
from fminimax.compiler.syntax.expressions import evaluate, evaluator, test
from fminimax.packing.kinds import TUPLE


@evaluator.register
def _comprehension(node: ast.GeneratorExp | ast.ListComp | ast.SetComp | ast.DictComp, cx: Context) -> Value:
    source, outer, site = evaluate(cx, node.generators[0].iter), cx.frame, cx.site
    if isinstance(node, ast.GeneratorExp):
        source = started(cx, source)
    targets = (name for clause in node.generators for name in ast.walk(clause.target))
    names = frozenset(name.id for name in targets if isinstance(name, ast.Name))
    made = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]

    def run(body: Body, any_order: bool) -> None:
        def clause(level: int) -> None:
            if level == len(node.generators):
                parts = [evaluate(cx, part) for part in made]
                body(row(TUPLE, parts) if isinstance(node, ast.DictComp) else parts[0])
                return
            own = node.generators[level]
            with cx.at(own.iter):
                items = evaluate(cx, own.iter) if level else source
                iterate(cx, items, partial(taking, level), any_order)

        def taking(level: int, item: Value) -> None:
            assign(cx, node.generators[level].target, item)
            passing(level, 0)

        def passing(level: int, at: int) -> None:
            tests = node.generators[level].ifs
            if at == len(tests):
                clause(level + 1)
            else:
                branch(cx, test(cx, tests[at]), lambda: passing(level, at + 1))

        with cx.within(outer, site):
            frame = new_frame(cx, names, outer, outer.function)
        with cx.within(frame, site):
            clause(0)
        for name in names:
            del cx.variables[frame, name]

    items = stream(cx, run)
    if isinstance(node, ast.GeneratorExp):
        return items
    return cx.apply(Known({ast.ListComp: list, ast.SetComp: set, ast.DictComp: dict}[type(node)]), [items], {})
