"""Check a strategy against every reply. Only the plain rules are trusted: no engine, no solution and no claim.

With one player's moves fixed, the other plays alone, and the plan is worth the least that this other can hold it to.
Symmetric positions are checked apart, so a false `canonical` cannot hide a hole.
"""

from collections.abc import Iterator
from typing import Any, TypeAlias

from fminimax.control.budget import Budget
from fminimax.core import naming, rules
from fminimax.core.phrases import in_words
from fminimax.core.rules import Edge
from fminimax.core.scores import Score, Scoring, backed_up, score_of
from fminimax.errors import CycleError, RuleError, Unsolved
from fminimax.questions.plans import Turn, following
from fminimax.questions.strategy import Strategy

Play: TypeAlias = dict[Turn, list[Edge]]  # all that can happen in each turn


def verify_strategy(plan: Strategy[Any, Any], budget: Budget) -> int:
    """Raise RuleError unless the plan secures its verdict. Returns the number of positions that play can reach."""
    start, scoring = (plan.state, plan.seat == "first"), Scoring.of(plan.game)
    play, loops = _explored(plan, start, budget)
    worst: dict[Turn, Score] = dict.fromkeys(loops, (0, 0))  # the opponent can play on for ever there

    def worth(turn: Turn, edge: Edge) -> Score:
        return backed_up(worst[following(turn, edge)], True, edge.reward * (1 if turn[1] else -1), scoring.has_plies)

    # Each pass settles the lines that go through one more of the `loops`.
    for _ in range(len(loops) + 1):
        before = [worst[turn] for turn in loops]
        for turn, edges in play.items():
            budget.check_if_due()
            options = [worth(turn, edge) for edge in edges] + [(0, 0)] * (turn in loops)
            worst[turn] = min(options) if edges else (_outcome(plan, turn), 0)
        if before == [worst[turn] for turn in loops]:
            break
    else:
        raise CycleError("The opponent can earn points for ever against this strategy, so the game has no value.")
    value, plies = plan.verdict
    if worst[start] >= score_of(value, plies if scoring.has_plies else None) or (
        plies is None and worst[start][0] >= value
    ):
        return len(play)
    line, turn = {}, start
    while play[turn] and turn not in line:
        line[turn] = min(play[turn], key=lambda edge: worth(turn, edge))
        turn = following(turn, line[turn])
    result = "play that never ends" if play[turn] else in_words(scoring.verdict(worst[start]))
    moves = [edge.move for edge in line.values()]
    raise _refuted(plan, f"claims {in_words(plan.verdict)}, but the opponent can hold it to {result}", turn, moves)


def _explored(plan: Strategy[Any, Any], start: Turn, budget: Budget) -> tuple[Play, set[Turn]]:
    """Every turn, depth first, each after those that follow it. Also one turn at least from each cycle."""
    play: Play = {}
    loops: set[Turn] = set()
    trail: dict[Turn, tuple[list[Edge], Iterator[Edge]]] = {}
    moves: list[Any] = []  # along the trail

    def enter(turn: Turn) -> None:
        state, is_own = turn
        legal = rules.legal_moves(plan.game, state, budget)
        if is_own and legal:
            try:
                move = plan[state]
            except Unsolved:
                raise _refuted(plan, "has no move for a position that it can meet", turn, moves) from None
            if move not in legal:
                raise _refuted(plan, f"plays {naming.brief(move)}, which is not a legal move", turn, moves)
            legal = [legal[legal.index(move)]]
        edges = [rules.edge(plan.game, state, move) for move in legal]
        trail[turn] = edges, iter(edges)
        stack.append(turn)
        budget.tick(len(play), len(trail))

    stack: list[Turn] = []
    enter(start)
    while stack:
        edges, untried = trail[turn := stack[-1]]
        if (edge := next(untried, None)) is None:
            play[turn] = edges
            del trail[stack.pop()], moves[-1:]
        elif (after := following(turn, edge)) in trail:
            loops.add(after)
        elif after not in play:
            moves.append(edge.move)
            enter(after)
    return play, loops


def _outcome(plan: Strategy[Any, Any], turn: Turn) -> Any:
    """For the plan's player."""
    outcome: Any = rules.outcome(plan.game, turn[0])
    return outcome if turn[1] else -outcome


def _refuted(plan: Strategy[Any, Any], fault: str, turn: Turn, moves: list[Any]) -> RuleError:
    line = naming.shortened(naming.line_text(plan.game, plan.state, moves)) or "no move: it is the start"
    position = naming.safe_position_text(plan.game, turn[0])
    return RuleError(f"The strategy {fault}.\n  position: {position}\n  reached by: {line}", turn[0], moves)
