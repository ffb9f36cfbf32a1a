"""Random functions for testing the compiler, written from the forms in `grammar`. A seed always gives the same one."""

import random
import re
import textwrap

import grammar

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


LEAVES, PLAIN, TREACHEROUS = (
    {kind: _forms(text) for kind, text in table.items()}
    for table in (grammar.LEAVES, grammar.PLAIN, grammar.TREACHEROUS)
)


def function_body(seed):
    """The text of a function's body. Only an odd seed draws on the treacherous forms."""
    writer = _Writer(random.Random(seed), treachery=0.12 * (seed % 2))
    variables = [(name, kind) for kind, names in grammar.VARIABLES.items() for name in names]
    lines = [f"{name} = {writer.chooser.choice(LEAVES[kind])}" for name, kind in variables]
    return "\n".join([*lines, "rounds = []", writer.block(2, "", in_loop=False), writer.filled(_RESULT, 2, "")])


class _Writer:
    """Each `depth` is how much further forms may nest, and `names` has a letter for each int that is in scope."""

    def __init__(self, chooser, treachery):
        self.chooser, self.treachery = chooser, treachery

    def form(self, kind):
        is_treacherous = kind in TREACHEROUS and (kind not in PLAIN or self.chooser.random() < self.treachery)
        return self.chooser.choice(TREACHEROUS[kind] if is_treacherous else PLAIN.get(kind) or LEAVES[kind])

    def expression(self, kind, depth, names):
        if kind in ("odd", "twin") or (depth > 0 and self.chooser.random() < 0.8):
            return f"({self.filled(self.form(kind), depth - 1, names)})"
        variables = [*grammar.VARIABLES.get(kind, ()), *(names * 3 if kind == "int" else "")]
        return f"({self.chooser.choice(variables if variables and self.chooser.random() < 0.6 else LEAVES[kind])})"

    def block(self, depth, names, in_loop):
        count = self.chooser.randint(1, depth + 1)
        return "\n".join(self.statement(depth, names, in_loop) for _ in range(count))

    def statement(self, depth, names, in_loop):
        if in_loop and self.chooser.random() < 0.2:
            return self.filled(f"if $test: {self.chooser.choice(['break', 'continue'])}", 1, names)
        is_compound = depth > 0 and self.chooser.random() < 0.35
        return self.filled(self.form("compound" if is_compound else "statement"), 2, names, depth - 1, in_loop)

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
