"""Choose a strategy's moves so that it needs few positions.

The smallest strategy is too costly to find, so the choice is greedy. Of a position's best moves it takes the one after
which the fewest positions must be added to the plan.
"""

from collections import deque
from typing import Any, TypeAlias

from fminimax.control.budget import Budget
from fminimax.core import rules
from fminimax.core.rules import Edge
from fminimax.solution.mapping import Solution
from fminimax.solution.verify import no_best_move

Turn: TypeAlias = tuple[Any, bool]  # a state, and whether the strategy's player is to move in it

_BATCH = 10_000  # positions whose successors are looked up together


def following(turn: Turn, edge: Edge) -> Turn:
    """The turn after a move."""
    return edge.after, turn[1] == edge.again


def planned(solution: Solution[Any, Any], start: Turn, budget: Budget) -> dict[Any, Any]:
    """A best move for each state that the plan's player can meet. All states are representatives."""
    game, plan, met, pending = solution.game, dict[Any, Any](), set[Turn](), deque[Any]()

    def additions(turn: Turn) -> list[Turn]:
        """The unfinished turns that have not been met: this one and, from the opponent's, all that can follow it."""
        found, unseen = dict[Turn, None](), [turn]
        for each in unseen:
            if each not in met and each not in found and rules.outcome(game, each[0]) is None:
                found[each] = None
                unseen += (
                    () if each[1] else [following(each, edge) for edge in rules.edges(game, each[0], True, budget)]
                )
        return list(found)

    def add(turns: list[Turn]) -> None:
        met.update(turns)
        pending.extend(state for state, is_own in turns if is_own)

    add(additions(start))
    while pending:
        states = [pending.popleft() for _ in range(min(len(pending), _BATCH))]
        for state, edges in zip(states, solution._best_of_many(states, canonical=True), strict=True):
            if not edges:
                raise no_best_move(solution, state)
            choices = ((edge.move, additions((edge.after, edge.again))) for edge in edges)
            plan[state], turns = min(choices, key=lambda choice: sum(is_own for _, is_own in choice[1]))
            add(turns)
            budget.tick(len(plan))
    return plan
