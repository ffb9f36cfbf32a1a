"""Solve a game whose positions repeat, in memory: list its graph, and then value it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fminimax.algorithms.cycles import endless_reward
from fminimax.core import rules
from fminimax.errors import LimitError, RuleError
from fminimax.native.arrays import zeros
from fminimax.native.graph_store import GraphStore
from fminimax.native.kernels.graph_abi import MOST_NODES, STEP
from fminimax.native.linking import prepare
from fminimax.native.listing import Listing
from fminimax.native.numbering import edge_words
from fminimax.native.program import Program
from fminimax.native.rounds import Rounds
from fminimax.native.score_codes import too_wide
from fminimax.native.spool import DiskFull
from fminimax.native.sweeps import RewardOnCycle, TooLarge, Valuation, compile_sweeps
from fminimax.packing.entries import Ints, ScoreCodec
from fminimax.packing.layouts import Misfit
from fminimax.packing.numbered_scores import PADDING, Numbered, NumberedScores, key_bytes
from fminimax.packing.packed_scores import HashedScores


class CyclicSolver:
    """Finds the scores of all that is reachable from `starts`, and keeps those that are `solved` already.

    It keeps its work when the program is widened, and when the budget ends its turn.
    """

    KERNELS = "breadth_first", "sweeps"

    def __init__(self, program: Program, rounds: Rounds, starts: dict[Any, Any], solved: HashedScores) -> None:
        prepare(*self.KERNELS)
        program.budget.remedies.discard("prove")  # it does not help where positions repeat
        self._program, self._rounds, self._starts, self._codec = program, rounds, starts, _codec(program)
        self._store = store = GraphStore(program, rounds)
        with program.budget.in_one_turn():
            store.make_room_for_nodes(len(solved) + len(starts))
            for keys, codes, scores in solved.chunks():
                store.nodes.add(keys)
                store.codes.extend(count := store.nodes.count)
                store.codes.decide(slice(count - len(keys), count), self._numbers(scores)[codes])
                program.budget.check()
            store.nodes.add(program.entries.keys(starts))
            store.codes.extend(store.nodes.count)
        self._roots = range(len(solved), store.nodes.count)
        self._listing = Listing(program, rounds, store, len(solved))
        self._valuation: Valuation | None = None

    def solve(self) -> Numbered:
        """Start, or carry on."""
        program, store, nodes = self._program, self._store, self._store.nodes
        budget, activity = program.budget, program.budget.activity
        try:
            if self._valuation is None:
                budget.activity = "listing"
                self._list()
                nodes.drop_index()
            return self._valued()
        except RewardOnCycle as found:
            raise endless_reward(program.game, *map(nodes.state, found.args)) from None
        except TooLarge as error:
            budget.is_full = True
            raise error.as_limit(1, nodes.size + store.codes.size, "") from None
        except DiskFull as error:
            raise store.disk_full(*error.args) from error.__cause__
        except (KeyboardInterrupt, LimitError):  # the traceback would keep the file for as long as somebody holds it
            self._drop_edges()
            raise
        finally:
            budget.activity, budget.round, budget.decided = activity, None, None

    def _valued(self) -> Numbered:
        program, store = self._program, self._store
        if self._valuation is None:
            stake = int(np.abs(store.codes.scores[1:]).max(initial=0)) - 1
            self._valuation = Valuation(store, store.codes, program.game, program.budget, stake)
        compile_sweeps(program)
        with program.budget.in_one_turn(), program.budget.valuing():
            self._valuation.run()
            codes = store.codes.codes[: store.nodes.count]
            return NumberedScores(store.nodes.layout, *self._indexed(), self._codec, codes, store.codes.scores)

    def _indexed(self) -> tuple[NDArray[np.uint8], NDArray[np.uint32]]:
        """The keys and their index, which takes the place of the edges in memory."""
        nodes = self._store.nodes
        self._store.spool.clear()
        nodes.enlarge(nodes.count)
        nodes.complete_index()
        return nodes.keys[: nodes.count * key_bytes(nodes.layout) + PADDING], nodes.index

    def _list(self) -> None:
        program, store = self._program, self._store
        self._listing.pause()
        if store.nodes.layout != program.layout:
            store.nodes.drop_index()
            if not store.make_room(store.nodes.count * key_bytes(program.layout)):
                raise store.out_of_memory()
            store.nodes.recode()
        if (old := self._codec) != _codec(program):
            self._codec = _codec(program)
            store.codes.scores[1:] = self._numbers([old.score(score) for score in store.codes.scores[1:].tolist()])
            if program.scoring.has_points:  # the rewards in the records are in the old units
                self._drop_edges()
        while self._listing.head < store.nodes.count:
            trap = self._listing.advance()
            program.budget.tick(store.nodes.count)
            if trap:
                self._recover(trap, self._listing.head)
        self._listing.pause()

    def _drop_edges(self) -> None:
        """The nodes keep their numbers, and are listed again."""
        self._store.spool.clear()
        self._listing, self._valuation = Listing(self._program, self._rounds, self._store, self._roots.start), None

    def _numbers(self, scores: Any) -> Ints:
        try:
            return np.array([self._codec.number(score) for score in scores], np.int64)
        except (Misfit, OverflowError):
            raise too_wide() from None

    def _recover(self, code: int, node: int) -> None:
        """`Program.recover` for a node. A node's parent is the first that leads to it."""
        program, store = self._program, self._store
        try:
            program.recover(code, store.nodes.state(node))
        except RuleError as error:
            self._listing.pause()
            store.nodes.drop_index()
            parents, trail = zeros(store.nodes.count, np.int32), [node]
            parents[:] = MOST_NODES
            with program.budget.in_one_turn():
                find_parents = program.kernel("breadth_first.find_parents", program.sizes)
                for block in store.blocks():
                    find_parents(block, len(block), edge_words(program.game), parents)
            while trail[-1] not in self._roots:
                trail.append(int(parents[trail[-1]]))
            states = [store.nodes.state(each) for each in reversed(trail)]
            rules.located(error, program.game, self._starts[states[0]], states)
            raise


def _codec(program: Program) -> ScoreCodec:
    return ScoreCodec(STEP, program.scale, program.infinity)
