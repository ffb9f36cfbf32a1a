"""Random functions for testing the compiler, written from the forms in `grammar`. A seed always gives the same one."""

import random
import re
import textwrap
from typing import NamedTuple

from support import board_grammar, grammar, object_grammar

_HOLE = re.compile(r"(?P<indent>^ *)?\$(?P<kind>[a-z]+|[A-Z]+2?)(?:@(?P<names>[a-z]+))?", re.MULTILINE)
_RESULT = "return m, n, xs, ys, sorted(x + 0 for x in seen), table, rows, $int"


def _forms(text):
    forms = []
    for line in textwrap.dedent(text).strip().splitlines():
        if line.startswith("| "):
            forms[-1] += "\n" + line[2:]
        else:
            forms += line.split("; ")
    return forms


LEAVES, PLAIN, FLOW, TREACHEROUS = (
    {kind: _forms(text) for kind, text in table.items()}
    for table in (grammar.LEAVES | object_grammar.LEAVES, grammar.PLAIN, grammar.FLOW, grammar.TREACHEROUS)
)
OBJECTS, ODD_OBJECTS = (
    {kind: _forms(text) for kind, text in table.items()} for table in (object_grammar.PLAIN, object_grammar.TREACHEROUS)
)


class Style(NamedTuple):
    """How a function is written: from which forms, how deeply nested, and with what chance of a treacherous form."""

    name: str
    forms: dict
    block_depth: int
    expression_depth: int
    treachery: float = 0
    odd_forms: dict = TREACHEROUS
    first: str = ""
    result: str = _RESULT


STYLES = Style("plain", PLAIN, 2, 2), Style("treacherous", PLAIN, 2, 2, 0.12), Style("flow", FLOW, 3, 0)
OBJECT_STYLES = [
    Style(name, OBJECTS, 2, 1, treachery, ODD_OBJECTS, object_grammar.FIRST, object_grammar.RESULT)
    for name, treachery in (("objects", 0), ("treacherous objects", 0.1))
]

BOARDS = Style("boards", {kind: _forms(text) for kind, text in board_grammar.FORMS.items()}, 2, 3)
LEAVES |= {kind: _forms(text) for kind, text in board_grammar.LEAVES.items()}


def style_of(seed):
    """The seeds below 0 give functions over objects."""
    styles = OBJECT_STYLES if seed < 0 else STYLES
    return styles[seed % len(styles)]


def function_body(seed, style=None):
    """The text of a function's body."""
    style = style or style_of(seed)
    writer = _Writer(random.Random(seed), style)
    variables = [(name, kind) for kind, names in grammar.VARIABLES.items() for name in names]
    lines = [f"{name} = {writer.chooser.choice(LEAVES[kind])}" for name, kind in variables]
    lines += ["rounds = []", style.first, writer.block(style.block_depth, "", in_loop=False)]
    return "\n".join([*lines, writer.filled(style.result, style.expression_depth, "")])


class _Writer:
    """Each `depth` is how much further forms may nest, and `names` has a letter for each int that is in scope."""

    def __init__(self, chooser, style):
        self.chooser, self.style = chooser, style

    def form(self, kind):
        forms, odd = self.style.forms, self.style.odd_forms
        is_treacherous = kind in odd and (kind not in forms or self.chooser.random() < self.style.treachery)
        return self.chooser.choice(odd[kind] if is_treacherous else forms.get(kind) or LEAVES[kind])

    def expression(self, kind, depth, names):
        if kind in ("odd", "twin") or (depth > 0 and self.chooser.random() < 0.8):
            return f"({self.filled(self.form(kind), depth - 1, names)})"
        variables = [*grammar.VARIABLES.get(kind, ()), *(names * 3 if kind == "int" else "")]
        return f"({self.chooser.choice(variables if variables and self.chooser.random() < 0.6 else LEAVES[kind])})"

    def block(self, depth, names, in_loop):
        count = self.chooser.randint(1, min(depth, 2) + 1)
        return "\n".join(self.statement(depth, names, in_loop) for _ in range(count))

    def statement(self, depth, names, in_loop):
        inner = self.style.expression_depth
        if in_loop and self.chooser.random() < 0.2:
            return self.filled(f"if $test: {self.chooser.choice(['break', 'continue'])}", inner // 2, names)
        is_compound = depth > 0 and self.chooser.random() < 0.2 * self.style.block_depth
        return self.filled(self.form("compound" if is_compound else "statement"), inner, names, depth - 1, in_loop)

    def filled(self, form, depth, names, block_depth=0, in_loop=False):
        variables = {}

        def fill(hole):
            kind, indent, inner = hole["kind"], hole["indent"] or "", names + (hole["names"] or "")
            if kind.isupper():
                choices = grammar.VARIABLES[kind.rstrip("2").lower()]
                return indent + variables.setdefault(kind, self.chooser.choice(choices))
            if kind in ("block", "loop", "body"):
                may_break = kind == "loop" or (kind == "block" and in_loop)
                return textwrap.indent(self.block(block_depth, inner, may_break), indent)
            return indent + self.expression(kind, depth, inner)

        return _HOLE.sub(fill, form)
