"""The rules on many positions of a compiled solution at once. Positions go in and come out as its packed keys."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fminimax.compiler import entry_points
from fminimax.compiler.abi import CHILDREN, EXTRA, NO_ROOM, TERMS
from fminimax.control.budget import Budget
from fminimax.core import rules
from fminimax.core.scores import Scoring
from fminimax.errors import EngineError
from fminimax.game import Game
from fminimax.native.arrays import enlarged, zeros
from fminimax.native.linking import Kernel, prepare
from fminimax.native.program import Program, Widened
from fminimax.native.solver import score_bits
from fminimax.packing.entries import Ints, Words, key_words
from fminimax.packing.layouts import Layout

_FIRST_ROOM = 1 << 16  # words


class Children(NamedTuple):
    """How many moves each position has, and for each move in turn the key after it, `again` and `reward`."""

    counts: Ints
    keys: Words
    again: NDArray[np.bool_]
    rewards: NDArray[np.float64]


class Numbering:
    """Gives keys the numbers from 0 up, in the order in which it first sees them."""

    def __init__(self, kernel: Kernel, words: int, expected: int) -> None:
        self._kernel, self._words = kernel, words
        self._empty(expected)

    def _empty(self, expected: int) -> None:
        self._slots = zeros((expected * 3 // 2 + 1) * (1 + self._words), np.uint64).reshape(-1, 1 + self._words)
        self._size = 0

    def __call__(self, keys: Words) -> Ints:
        if (needed := self._size + len(keys)) > 0.9 * len(self._slots):
            held = self._slots[self._slots[:, 0] != 0]
            self._empty(2 * needed)
            self(held[np.argsort(held[:, 0]), 1:])
        numbers = np.empty(len(keys), np.int64)
        self._size = self._kernel(
            self._slots, len(self._slots), self._size, np.ascontiguousarray(keys), len(keys), numbers
        )
        return numbers


class BatchRules:
    """Each rule is compiled when it is first used. A method raises EngineError if it cannot give Python's answer."""

    def __init__(self, game: Game[Any, Any], roots: Sequence[Any], layout: Layout, budget: Budget) -> None:
        prepare("batch_loops")
        self._game, self.layout, self._budget = game, layout, budget
        self._roots = list(dict.fromkeys(rules.representative(game, root) for root in roots))
        self._programs: dict[Callable[..., Any], Program] = {}
        self._refusals: dict[Callable[..., Any], str] = {}
        self._out = zeros(_FIRST_ROOM)

    def children(self, keys: Words, in_order: bool = False) -> Children:
        """The moves, to representatives. Unless they are `in_order`, those from a set may come in any order."""
        entry = entry_points.expand_in_order if in_order else entry_points.expand
        counts, items = self._answers(entry, keys, EXTRA)
        terms, after = items[:, TERMS - EXTRA], items[:, : keys.shape[1]].astype(np.uint64)
        return Children(counts, after, (terms & 1).astype(bool), (terms >> 1) / self._program(entry).scale)

    def representatives(self, keys: Words) -> Words:
        """`canonical` of each position."""
        return self._answers(entry_points.represent, keys, 0)[1][:, : keys.shape[1]].astype(np.uint64)

    def positions(self, keys: Words) -> list[str]:
        """Each position in the game's notation."""
        if not (self._game.notation and self._game.notation.write):
            raise EngineError("A game with no `write` has its positions written by `repr`, which does not compile.")
        return self._texts(entry_points.write_position, keys)

    def move_names(self, keys: Words) -> list[str]:
        """The names of the moves of each position in turn, in order."""
        return self._texts(entry_points.name_moves, keys)

    def numbering(self, expected: int) -> "Numbering":
        """An empty numbering with room for so many keys."""
        program = self._program(entry_points.expand)
        return Numbering(program.kernel("batch_loops.number", program.sizes), key_words(self.layout), expected)

    def _texts(self, entry: Callable[..., Any], keys: Words) -> list[str]:
        characters = self._answers(entry, keys, None)[1].astype("<u4")
        return characters.tobytes().decode("utf-32-le", "surrogatepass").split("\0")[:-1]

    def _program(self, entry: Callable[..., Any]) -> Program:
        if entry not in self._programs:
            program = Program(self._game, entry, self._roots, Scoring.of(self._game), score_bits, self._budget)
            program.layout = self.layout
            self._programs[entry] = program
        return self._programs[entry]

    def _answers(self, entry: Callable[..., Any], keys: Words, extra: int | None) -> tuple[Ints, Ints]:
        """How many items each key has, and a row for each: a key and `extra` words, or else one character.

        The next call overwrites the rows. An entry point that has failed is not tried again.
        """
        while entry not in self._refusals:
            try:
                program = self._program(entry)
                if program.layout != self.layout:
                    raise EngineError("The rules lead to a state that has no key in the solution.")
                return self._run(
                    program, np.ascontiguousarray(keys), 1 if extra is None else program.entries.words + extra
                )
            except Widened:
                continue
            except EngineError as error:
                self._refusals[entry] = str(error)
        raise EngineError(self._refusals[entry])

    def _run(self, program: Program, keys: Words, stride: int) -> tuple[Ints, Ints]:
        kernel, memory = program.kernel("batch_loops.answer"), program.memory()
        ends, cursor = np.zeros(len(keys) + 1, np.int64), np.zeros(1, np.int64)
        while status := kernel(memory, keys, len(keys), stride, self._out, len(self._out), ends, cursor):
            if status != NO_ROOM:
                program.recover(status, program.entries.state(keys[cursor[0]]))
            self._budget.reserve(self._out.nbytes)
            self._out = enlarged(self._out, 2 * len(self._out))
        return np.diff(ends), self._out[CHILDREN : CHILDREN + ends[-1] * stride].reshape(-1, stride)
