"""Compile a small function on its own, and run it beside Python on many inputs."""

import dataclasses
import inspect
import itertools
import random
import re
import struct
import textwrap
import warnings

import numpy as np
from pyrsistent import PMap, PVector, pmap, pvector

from fminimax import Game
from fminimax.compiler.abi import ARENA_WORDS, FIRST_TRAP
from fminimax.compiler.data import boxes
from fminimax.compiler.data.iteration import iterate
from fminimax.compiler.ir.context import Cause, Refusal
from fminimax.compiler.ir.flow import splitting
from fminimax.compiler.ir.shapes import shape_of
from fminimax.compiler.ir.slots import to_words
from fminimax.compiler.ir.values import BAG, DICT, ITEMS, RANGE, UNORDERED, Known, Native, Num, Row, kind_in
from fminimax.compiler.module import Plan, lower
from fminimax.native.linking import link
from fminimax.packing.entries import Entries
from fminimax.packing.learning import learn
from support import case_scope, object_scope

# What a case gets for each parameter that it names.
ARGUMENTS = {
    "a": lambda chooser: chooser.randint(-7, 7),
    "b": lambda chooser: chooser.randint(-3, 4),
    "big": lambda chooser: chooser.randint(-(1 << 40), 1 << 40),
    "t": lambda chooser: tuple(chooser.choices(range(4), k=4)),
    "v": lambda chooser: tuple(chooser.choices(range(-2, 4), k=chooser.randint(0, 5))),
    "p": lambda chooser: pvector(chooser.choices(range(3), k=5)),
    "c": lambda chooser: tuple(chooser.choices(["x", "o", None], k=3)),
    "s": lambda chooser: "".join(chooser.choices("abB ", k=chooser.randint(0, 6))),
    "f": lambda chooser: frozenset(chooser.sample(range(0, 40, 4), chooser.randint(0, 4))),
    "board": lambda chooser: pmap(
        {cell: chooser.choice("xo") for cell in chooser.sample(range(-3, 5), chooser.randint(0, 8))}
    ),
    "piles": lambda chooser: pmap({(row, column): chooser.randrange(3) for row in range(2) for column in range(2)}),
    "b9": lambda chooser: tuple(chooser.choices([None, 1, 2], k=9)),
    "z6": lambda chooser: tuple(chooser.choices(range(-3, 4), k=6)),
    "s8": lambda chooser: "".join(chooser.choices("xo.", k=8)),
    "g3": lambda chooser: tuple(tuple(chooser.choices("xo.", k=3)) for _ in range(3)),
    "b40": lambda chooser: tuple(chooser.choices(range(3), k=40)),
    "spots": lambda chooser: frozenset(
        chooser.sample(list(itertools.product(range(3), range(4))), chooser.randint(0, 7))
    ),
    "m90": lambda chooser: frozenset(chooser.sample(range(90), chooser.randint(0, 30))),
    "mixed": lambda chooser: chooser.choice([False, True, 2, 3]),
}

ATOM, INT, BOOL, FLOAT, OPEN, CLOSE = range(6)
_NUMBERS = itertools.count()


class Compiled:
    """A function in native code. Its result is written out as pairs of words: a token, and what goes with it."""

    def __init__(self, function, inputs, width=64):
        self.objects, self.width = [], width
        self.entries = Entries(learn(inputs), 0)
        self.game = Game(initial=None, moves=function, play=Native(self._write), outcome=len)
        self._compile(frozenset())

    def _compile(self, doubted):
        width, self.doubted = self.width, doubted
        self.lowered = lower(self.game, entry, Plan(self.entries, width, 1, False, doubted=doubted))
        self.kernel = link("solve_table.call_rule", self.lowered.text)
        self.memory = np.concatenate(
            [np.zeros(ARENA_WORDS * width // 64, np.int64), np.frombuffer(self.lowered.constants, np.int64)]
        )
        self.out = np.zeros(1 << 16, np.int64)

    def __call__(self, arguments):
        """The result, or the Cause of a trap."""
        code = self.kernel(self.memory, self.entries.keys([arguments]), self.out, len(self.out), 0)
        if code <= FIRST_TRAP:
            cause, place = self.lowered.traps[FIRST_TRAP - code]
            if cause is not Cause.GUESS:
                return cause
            assert place not in self.doubted
            self._compile(self.doubted | {place})
            return self(arguments)
        stack, size = [[None]], self.width // 8
        raw = self.out[: code * size // 8].tobytes()
        words = [int.from_bytes(raw[at : at + size], "little", signed=True) for at in range(0, len(raw), size)]
        for token, word in zip(words[::2], words[1::2], strict=True):
            if token == OPEN:
                stack.append([self.objects[word]])
            elif token == CLOSE:
                kind, *parts = stack.pop()
                stack[-1].append(dict(parts) if kind == DICT else range(*parts) if kind == RANGE else kind.build(parts))
            elif token == FLOAT:
                stack[-1].append(struct.unpack("<d", struct.pack("<q", word))[0])
            else:
                stack[-1].append(self.objects[word] if token == ATOM else bool(word) if token == BOOL else word)
        return stack[0][1]

    def _write(self, cx, result):
        count = cx.cell()
        cx.store(0, count)

        def put(*words):
            for word in words:
                cx.store(word, cx.address(cx.load(count), "%out"))
                cx.store(cx.op("add", cx.load(count), 1), count)

        def put_object(token, thing):
            self.objects.append(thing)
            put(token, len(self.objects) - 1)

        @splitting
        def write(cx, value):
            if isinstance(value, Known):
                return put_object(ATOM, value.value)
            if isinstance(value, Num):
                return put({int: INT, bool: BOOL, float: FLOAT}[value.type], *to_words(cx, value, shape_of(value)))
            view = boxes.contents(cx, value)
            if view.kind == BAG:
                cx.refuse(UNORDERED)
            put_object(OPEN, view.kind)
            if isinstance(view, Row) and view.kind != DICT:
                for item in view.items:
                    write(cx, item)
            else:
                items = Row(ITEMS, view.items) if kind_in(view) == DICT else view
                with cx.within(cx.frame, (*cx.site, len(cx.site))):
                    iterate(cx, items, lambda item: write(cx, item), any_order=view.kind != DICT)
            return put(CLOSE, 0)

        write(cx, result)
        return Num(int, cx.load(count))


def typed(value):
    """A form in which 1, 1.0 and True differ, and so do 0.0 and -0.0."""
    if isinstance(value, tuple | list | PVector):
        return type(value), [typed(item) for item in value]
    if isinstance(value, dict):
        return dict, typed(list(value.items()))
    if isinstance(value, PMap):
        return type(value), {repr(key): typed(item) for key, item in value.items()}
    if dataclasses.is_dataclass(value):
        return type(value), typed(dataclasses.astuple(value))
    return type(value), repr(value) if isinstance(value, float) else value


def entry(game, out, state, argument):
    return game.play(game.moves(*state))


def blocks(text):
    """Cases: each begins at the left margin, and is an expression or the body of a function."""
    cases = []
    for line in textwrap.dedent(text).strip().splitlines():
        if line.startswith("| "):
            cases[-1] += "\n" + line[2:]
        elif line:
            cases.append(line)
    return cases


def function_of(case, folder):
    """The function for an expression or a body, from a file of its own. It sees the names of both scopes."""
    body = case if "\n" in case or case.startswith("return") else f"return {case}"
    words = set(re.findall(r"(?<![\w\"'.])\w+", case))
    text = f"def case({', '.join(name for name in ARGUMENTS if name in words)}):\n{textwrap.indent(body, '    ')}\n"
    path, scope = folder / f"case_{next(_NUMBERS)}.py", vars(object_scope) | vars(case_scope)
    path.write_text(text)
    with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
        exec(compile(text, path, "exec"), scope)
    return scope["case"]


def inputs_for(function, count):
    chooser, names = random.Random(0), inspect.signature(function).parameters
    return [tuple(ARGUMENTS[name](chooser) for name in names) for _ in range(count)]


def compare(function, width=64, count=200):
    """Fail if native code and Python give different results.

    Return the causes of the traps on inputs where Python did not raise, and the number of those inputs.
    """
    inputs = inputs_for(function, count)
    compiled, causes, answered = Compiled(function, inputs, width), set(), 0
    for arguments in inputs:
        result = compiled(arguments)
        try:
            expected = function(*arguments)
        except Exception:
            assert isinstance(result, Cause), f"Python raises for {arguments}"
            continue
        answered += 1
        if isinstance(result, Cause):
            causes.add(result)
        else:
            assert typed(result) == typed(expected), arguments
    return causes, answered


def verdict(function, width=64, count=200):
    """Fail on any different result. Otherwise say whether the function is "exact", "trapped" or "refused"."""
    try:
        causes, _ = compare(function, width, count)
    except Refusal as refusal:
        if "beyond the compiler" in refusal.problem:
            raise
        return "refused"
    return "trapped" if causes else "exact"
