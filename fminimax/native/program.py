"""One game's rules as native code, and what to do when that code gives a position back."""

import linecache
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from math import inf
from pathlib import Path
from typing import Any, NoReturn

from fminimax.algorithms import alphabeta
from fminimax.compiler import entry_points
from fminimax.compiler.abi import FIRST_TRAP, MOST_UNITS
from fminimax.compiler.advice import Advice, advised
from fminimax.compiler.ir.context import Cause, Place, Refusal, TooNarrow
from fminimax.compiler.module import Lowered, Plan, lower, sizes_text
from fminimax.control.budget import Budget
from fminimax.control.tasks import checkpoint
from fminimax.core import rules
from fminimax.core.naming import position_text
from fminimax.core.scores import Scoring
from fminimax.errors import EngineError, RuleError
from fminimax.game import Game
from fminimax.native.arrays import rule_memory, zeros
from fminimax.native.linking import Kernel, link
from fminimax.native.notes import Notes
from fminimax.native.sampling import Sample, has_runs, sample, stretch
from fminimax.packing.entries import Entries, Ints
from fminimax.packing.layouts import Layout, fits
from fminimax.packing.learning import Unpackable, covering, learn, roomier, widen

_WIDEST_INT = 1024
_FINE_SCALE = 1024
_MOST_WIDENINGS = 8
_ROOMY_PAYLOAD_BITS = 31  # left to an entry's payload when its key is given spare bits
_SCORE_FORM = "scale", "infinity", "value_bits", "plies_bits"
_REMEMBERED = "layout", "width", "doubted", "repeats", *_SCORE_FORM  # every attribute that a job may have to change


class Widened(Exception):
    """The program has been widened, so whatever was made under the old one must be made again."""


class Program:
    """The rules behind one entry point. It starts as narrow as a sample allows, and widens when it must.

    `payload(value_bits, plies_bits)` gives the bits that a table entry needs beside its key. If it `remembers`,
    it starts as wide as the same job had to get in earlier processes.
    """

    NO_RULES = Lowered("", b"", [])

    def __init__(
        self,
        game: Game[Any, Any],
        entry: Callable[..., Any],
        roots: Sequence[Any],
        scoring: Scoring,
        payload: Callable[[int, int], int],
        budget: Budget,
        layout: Layout | None = None,
        remembers: bool = True,
    ) -> None:
        self.game, self.entry, self.scoring, self.budget, self._payload = game, entry, scoring, budget, payload
        self.width, self._widenings, self.may_compile = 64, 0, True
        self.repeats = False  # whether a solve has met a cycle
        self.doubted = frozenset[Place]()
        self._lowered: Lowered | None = None
        self._advice = Advice()
        self._recoder: tuple[Plan, Lowered] | None = None
        self._kernels: dict[tuple[str, str], Kernel] = {}
        self.sample = self._sample(roots)
        with self._compiling():
            states = [*roots, *self.sample.states]
            self.layout = widen(layout, states) if layout else learn(states)
        finite = [value for value in self.sample.values if value < inf]
        self.scale = _FINE_SCALE if any(isinstance(value, float) for value in finite) else 1
        largest = int(max([1, *finite]) * self.scale)
        self.infinity = min(2 * largest + 1, MOST_UNITS) if inf in self.sample.values and not scoring.has_points else 0
        self.value_bits = min((self.infinity or largest).bit_length() + 1, 32)
        self.plies_bits = (self.sample.plies + 8).bit_length() if scoring.has_plies else 0
        with self._compiling():
            self._notes = Notes(game, [game.initial, *roots], entry.__name__)
        self._job, self._first_scale = self._job_name(roots) if remembers else None, self.scale
        widened = self._notes.recall(self._job, dict) if self._job else None
        if widened and tuple(widened) == _REMEMBERED:
            with self._compiling(), suppress(Unpackable):
                vars(self).update(widened, layout=covering(widened["layout"], states))
        elif not layout and has_runs(self.layout):
            self._stretch()

    @property
    def entries(self) -> Entries:
        return Entries(self.layout, self._payload(self.value_bits, self.plies_bits))

    @property
    def plan(self) -> Plan:
        return Plan(
            self.entries, self.width, self.scale, self.scoring.has_plies, infinity=self.infinity, doubted=self.doubted
        )

    @property
    def form(self) -> object:
        """All that gives a table's entries their meaning. While it stays the same, so can the table."""
        return self.entries, *(getattr(self, name) for name in _SCORE_FORM)

    @property
    def sizes(self) -> Lowered:
        """For a kernel that handles entries and calls no rule."""
        return replace(self.NO_RULES, text=sizes_text(self.entries))

    @property
    def is_lowered(self) -> bool:
        return self._lowered is not None

    @property
    def lowered(self) -> Lowered:
        while self._lowered is None:
            with self._compiling():
                try:
                    self._lowered, self._advice = self.budget.finish((self, "rules"), partial(self._lower, self.plan))
                except TooNarrow:
                    self._widen_ints(Place("", "", 0))
        return self._lowered

    def kernel(self, name: str, lowered: Lowered | None = None) -> Kernel:
        """The kernel named "module.function", over these rules."""
        key = name, (lowered or self.lowered).text
        if key not in self._kernels:
            with self._compiling():
                stoppable = self.budget.referee is not None and "@fminimax_rule" in key[1]  # the others are quick
                self._kernels[key] = self.budget.finish(key, partial(link, *key, stoppable))
        return self._kernels[key]

    def recoder(self, source: Layout) -> Lowered:
        """The rule that takes a key under `source` to the key under the present layout."""
        plan = replace(self.plan, source=source)
        if self._recoder is None or self._recoder[0] != plan:
            with self._compiling():
                self._recoder = plan, self.budget.finish(plan, partial(lower, self.game, entry_points.recode, plan))
        return self._recoder[1]

    def remember(self) -> None:
        """Note what has been widened so far, for later processes."""
        # The scale decides whether values come back as ints or floats, so one question's may not pass to another.
        if self._job and (self._solves or self.scale == self._first_scale):
            self._notes.keep(self._job, {name: getattr(self, name) for name in _REMEMBERED})

    def rehearse(self) -> None:
        """Run the rules on the sample, and recover from the first trap. A fault in them is left for the job to meet."""
        call, memory, out = self.kernel("solve_table.call_rule"), self.memory(), zeros(1 << 16, huge=False)
        with self._compiling(), suppress(RuleError):
            states = list(self.sample.states)
            for state, key in zip(states, self.entries.keys(states), strict=True):
                checkpoint()
                for depth in 0, 1:
                    if (code := call(memory, key, out, len(out), depth)) <= FIRST_TRAP:
                        self.recover(code, state)

    def memory(self, lowered: Lowered | None = None) -> Ints:
        """One thread's arena, with the constants after it."""
        return rule_memory(self.width, (lowered or self.lowered).constants)

    def cover(self, states: Sequence[Any]) -> None:
        """Make sure that `states` have keys. Raises Widened if that takes a new layout."""
        if misfits := [state for state in states if not fits(self.layout, state)]:
            more = self._sample(misfits).states
            with self._compiling():
                self._widen_layout([*misfits, *more], (1 << self._widenings) - 1)
            self._widenings += 1
            self._start_again()

    def widen_scores(self, finer: bool = False, infinite: bool = False) -> NoReturn:
        """Make more room for values and plies. Raises Widened, or EngineError if there is no more."""
        infinity = MOST_UNITS if (infinite or self.infinity) and not self.scoring.has_points else 0
        widest = 32, 24, _FINE_SCALE if finer else self.scale, infinity
        if (self.value_bits, self.plies_bits, self.scale, self.infinity) == widest:
            raise refused(Place("", "", 0), (Cause.INFINITE if infinite else Cause.SCORE).value)
        self.value_bits, self.plies_bits, self.scale, self.infinity = widest
        self._start_again()

    def recover(self, code: int, state: Any) -> None:
        """Look in Python at a state that trapped. Raises the rules' own RuleError, or Widened, or EngineError."""
        cause, place = self.lowered.traps[FIRST_TRAP - code]
        children = self._replay(state)
        if self._widenings < _MOST_WIDENINGS:
            self.cover(children)
        if cause is Cause.GUESS and place not in self.doubted:
            self.doubted |= {place}
            self._start_again()
        if cause is Cause.OVERFLOW:
            self._widen_ints(place)
            self._start_again()
        if cause is Cause.SCORE and self.scale == 1 and self.entry is not entry_points.evaluate:
            self.scale, self.value_bits = _FINE_SCALE, min(self.value_bits + 10, 32)
            self.infinity = min(self.infinity * _FINE_SCALE, MOST_UNITS)
            self._start_again()
        if cause is Cause.INFINITE and self.infinity < MOST_UNITS and not self.scoring.has_points:
            self.widen_scores(infinite=True)
        growing = "the states keep growing. Keep them to a fixed size"
        problem = growing if self._widenings == _MOST_WIDENINGS and cause is Cause.MISFIT else cause.value
        raise refused(place, f"in {position_text(self.game, state)[:200]}, {problem}")

    @property
    def _symmetric(self) -> bool:
        return self.entry is not entry_points.evaluate

    @property
    def _solves(self) -> bool:
        return self.entry in (entry_points.expand, entry_points.expand_with_stages)

    def _stretch(self) -> None:
        """Look for longer sequences than the sample has. That takes far less time than compiling again for them."""
        with self.budget.compiling():
            longer = stretch(self.game, self.sample, self.layout, self._symmetric, self.budget)
        if longer:
            with self._compiling(), suppress(Unpackable):
                self._widen_layout(longer, 0)
        self.remember()

    def _job_name(self, roots: Sequence[Any]) -> str:
        """A solve hands back states, whose types a layout decides, so it shares nothing with one from other roots."""
        keys = [hex(self.layout.pack(root)) for root in roots] if self._solves else None
        return f"widened from {_text(self.plan)} {self.scoring} {keys}"

    def _lower(self, plan: Plan) -> tuple[Lowered, Advice]:
        remembered = self._notes.recall(topic := f"advice for {_text(plan)}", Advice)
        lowered, advice = advised(partial(lower, self.game, self.entry, plan), remembered, self._advice)
        if advice is not remembered and advice.learnt:
            self._notes.keep(topic, advice)
        return lowered, advice

    def _sample(self, roots: Sequence[Any]) -> Sample:
        """Sampling counts as compiling time, but as the job's memory, since it is the rules that take it."""
        self._check_may_compile()
        with self.budget.compiling():
            return sample(self.game, roots, self._symmetric, self.budget)

    def _check_may_compile(self) -> None:
        if not self.may_compile:
            raise EngineError("The search met positions that need new code, and compiling would eat its time budget.")

    def _replay(self, state: Any) -> list[Any]:
        """Call each rule that the entry point calls, and return the children."""
        game = self.game
        if rules.outcome(game, state) is not None:
            return []
        edges = rules.edges(game, state, self._symmetric, self.budget)
        if self.entry is entry_points.examine:
            alphabeta.claimed(game, state, self.scoring)
            if game.candidates:
                moves = rules.listed(game.candidates, "candidates", state, self.budget)
                edges += [rules.edge(game, state, move, canonical=True) for move in moves]
        if self.entry is entry_points.evaluate:
            alphabeta.estimate(game, state)
        for edge in edges:
            if game.priority and self.entry in (entry_points.examine, entry_points.evaluate):
                rules.ask("priority", game.priority, state, edge.move)
            if game.stage and self.entry is entry_points.expand_with_stages:
                rules.ask("stage", game.stage, edge.after)
        return [edge.after for edge in edges]

    def _widen_layout(self, states: list[Any], spare_bits: int) -> None:
        """Sequences that grow are also given the bits that an entry would leave unused."""
        tight = replace(self.entries, layout=widen(self.layout, states, spare_bits))
        payload = max(tight.least_payload_bits, _ROOMY_PAYLOAD_BITS)
        self.layout = roomier(self.layout, tight.layout, 64 * tight.words - payload)

    def _widen_ints(self, place: Place) -> None:
        if self.width == _WIDEST_INT:
            raise refused(place, f"a number needs more than {_WIDEST_INT} bits. Mask it, or split it into a tuple")
        self.width *= 2

    def _start_again(self) -> NoReturn:
        self._lowered = None
        self.budget.tasks.abandon()
        self.remember()
        raise Widened

    @contextmanager
    def _compiling(self) -> Iterator[None]:
        """The time and memory taken here count as the compiler's, and a refusal becomes an EngineError."""
        self._check_may_compile()
        try:
            with self.budget.compiling(), self.budget.memory.paused():
                yield
        except Refusal as refusal:
            raise refused(refusal.place, refusal.problem) from refusal.__cause__
        except Unpackable as error:
            raise EngineError(f"The states do not compile: {error}.") from None


def _text(plan: Plan) -> str:
    """The same in every process, which the order of a set is not."""
    return f"{replace(plan, doubted=frozenset())} {sorted(plan.doubted)}"


def refused(place: Place, problem: str) -> EngineError:
    """The error that names the rule, the line and the way out."""
    subject = f"`{place.rule}` does" if place.rule else "The rules do"
    line = f"\n  at {place.file}, line {place.line}: {linecache.getline(place.file, place.line).strip()}"
    is_users = place.file and Path(place.file).parent != Path(__file__).parents[1] / "adapters"
    return EngineError(f"{subject} not compile: {problem}.{line if is_users else ''}")
