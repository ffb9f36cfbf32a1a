"""What each kernel asks of a game, in the Python that compiles. These functions are lowered, and never called.

`out` stands for the words described in `abi`. Its methods trap on a value that they cannot hold exactly.
"""

from fractions import Fraction
from typing import Any

from fminimax.compiler.abi import (
    CHILDREN,
    EXTRA,
    HIGH,
    ITS_BOUNDS,
    ITS_MOBILITY,
    LABEL,
    LOW,
    MOST_UNITS,
    PROOF_EXTRA,
    PROOF_STEP,
    RANK,
    REAL_EXTRA,
    REWARD,
    TERMS,
    UNBOUNDED,
)
from fminimax.compiler.prelude.primitives import in_some_order, is_plain_list
from fminimax.control.budget import MOST_PLIES
from fminimax.core.rules import FLOAT_SUM_SLACK


def expand(game: Any, out: Any, state: Any, argument: Any) -> Any:
    """The outcome, or else every child."""
    return _expanded(game, out, state, lambda move, after: 0)


def expand_with_stages(game: Any, out: Any, state: Any, argument: Any) -> Any:
    """The same, with each child's stage as its rank."""
    return _expanded(game, out, state, lambda move, after: out.exact(game.stage(after)))


def examine(game: Any, out: Any, state: Any, question: Any) -> Any:
    """Bounds on the score. Or, of an unfinished state, the children worth trying or just how many there are."""
    if question != ITS_BOUNDS:
        moves = _listed((game.candidates or game.moves)(state))
        if question == ITS_MOBILITY:
            return 0 if game.priority else len(moves)  # see `ordering.learns_order`
        is_forced = len(moves) == 1
        return _children(
            game, out, state, moves, lambda move, after: 0 if is_forced else _rank(game, out, state, move), PROOF_EXTRA
        )
    outcome = game.outcome(state)
    if outcome is not None:
        low = high = out.units(outcome) * PROOF_STEP
    else:
        low, high = _claimed(game, out, state)
    out.whole(LOW, low)
    out.whole(HIGH, high)
    return 0


def evaluate(game: Any, out: Any, state: Any, depth: Any) -> Any:
    """The outcome, the heuristic at depth 0, or else every child. HIGH says whether LOW is an outcome."""
    outcome = game.outcome(state)
    out.whole(HIGH, outcome is not None)
    if outcome is not None:
        out.real(LOW, outcome)
        return 0
    if depth <= 0:
        out.real(LOW, game.heuristic(state) if game.heuristic else 0)
        return 0
    count = 0
    for move in _listed(game.moves(state)):
        after = game.play(state, move)
        at = out.key(CHILDREN + count * (out.words + REAL_EXTRA), after, REAL_EXTRA)
        out.whole(at + TERMS, bool(game.again and game.again(state, move, after)))
        out.whole(at + RANK, _rank(game, out, state, move))
        out.whole(at + LABEL, out.label(move))
        reward = game.reward(state, move, after) if game.reward else 0
        out.real(at + REWARD, reward if reward - reward == 0 else None)
        count += 1
    return count or out.fail()


def recode(game: Any, out: Any, state: Any, argument: Any) -> Any:
    """The state under another layout."""
    out.key(CHILDREN, state, 0)
    return 1


def represent(game: Any, out: Any, state: Any, argument: Any) -> Any:
    """The state that stands for this one."""
    return recode(game, out, game.canonical(state), argument)


def expand_in_order(game: Any, out: Any, state: Any, argument: Any) -> Any:
    """Every child, in the order in which Python would give the moves."""
    if game.outcome(state) is not None:
        return 0
    return _children(game, out, state, list(game.moves(state)), lambda move, after: 0, EXTRA)


def write_position(game: Any, out: Any, state: Any, argument: Any) -> Any:
    """The state in the game's notation."""
    return _spelled(out, 0, game.notation.write(state))


def name_moves(game: Any, out: Any, state: Any, argument: Any) -> Any:
    """The name of each move, in the order of `expand_in_order`."""
    count, notation = 0, game.notation
    if game.outcome(state) is None:
        for move in list(game.moves(state)):
            count = _spelled(out, count, notation.move(state, move) if notation and notation.move else move)
    return count


def _spelled(out: Any, count: Any, text: Any) -> Any:
    """Write a word for each character after the `count` so far, and then a 0. Returns the new count."""
    for character in str(text):
        out.needs(CHILDREN + count + 1)
        out.whole(CHILDREN + count, ord(character) or out.fail())
        count += 1
    out.needs(CHILDREN + count + 1)
    out.whole(CHILDREN + count, 0)
    return count + 1


def _expanded(game: Any, out: Any, state: Any, rank: Any) -> Any:
    outcome = game.outcome(state)
    if outcome is not None:
        out.whole(LOW, out.units(outcome))
        return 0
    odds = game.chance(state) if game.chance else None
    if odds is not None:
        return _drawn(game, out, state, odds)
    return _children(game, out, state, _listed(game.moves(state)), rank, EXTRA)


def _drawn(game: Any, out: Any, state: Any, odds: Any) -> Any:
    """The children that chance may lead to, each with its probability as its rank."""
    count, total = 0, 0.0
    for pair in in_some_order(odds):
        move, given = pair if isinstance(pair, (tuple, list)) else out.fail()
        probability = out.probability(given.numerator / given.denominator if type(given) is Fraction else given)
        if probability > 0:
            out.real(_child(game, out, state, move, count, EXTRA)[0] + RANK, probability)
            count += 1
        total += probability if probability >= 0 else out.fail()
    return count if abs(total - 1) <= FLOAT_SUM_SLACK else out.fail()


def _listed(moves: Any) -> Any:
    """A list that `moves` made needs no copy, unless a move could lead `play` to it."""
    return moves if is_plain_list(moves) else in_some_order(moves)


def _children(game: Any, out: Any, state: Any, moves: Any, rank: Any, extra: Any) -> Any:
    count = 0
    for move in moves:
        at, after = _child(game, out, state, move, count, extra)
        out.whole(at + RANK, rank(move, after))
        if extra == PROOF_EXTRA and not game.priority:
            out.whole(at + LABEL, out.label(move))
        count += 1
    return count or out.fail()


def _child(game: Any, out: Any, state: Any, move: Any, index: Any, extra: Any) -> Any:
    """Write a child's key and terms. Returns where the words after its key begin, and the child."""
    after = game.play(state, move)
    again = bool(game.again and game.again(state, move, after))
    reward = out.units(game.reward(state, move, after)) if game.reward else 0
    if game.canonical:
        after = game.canonical(out.repacked(after))
    at = out.key(CHILDREN + index * (out.words + extra), after, extra)
    out.whole(at + TERMS, 2 * reward + again)
    return at, after


def _rank(game: Any, out: Any, state: Any, move: Any) -> Any:
    priority = game.priority(state, move) if game.priority else 0
    return priority + 0 if isinstance(priority, int) else int(min(max(priority, -1e12), 1e12) * 4096)


def _claimed(game: Any, out: Any, state: Any) -> Any:
    """As `alphabeta.claimed`."""
    if not game.bounds:
        return -UNBOUNDED, UNBOUNDED
    low, high = game.bounds(state)
    low, high = _clamped_units(out, low), _clamped_units(out, high)
    sooner = later = 0
    if out.has_plies:
        win, loss, last = game.pace(state) if game.pace else (1, 1, MOST_PLIES)
        win, loss, last = _plies(out, win), _plies(out, loss), _plies(out, last)
        high = min(high, 0) if win > last else high
        low = max(low, 0) if loss > last else low
        later = -last if low > 0 else loss if low < 0 else 0
        sooner = -win if high > 0 else last if high < 0 else 0
    least = low * PROOF_STEP + later if low > -MOST_UNITS else -UNBOUNDED  # a bound that was clamped says nothing
    return least, high * PROOF_STEP + sooner if high < MOST_UNITS else UNBOUNDED


def _plies(out: Any, plies: Any) -> Any:
    return out.exact(max(min(plies, MOST_PLIES), 0))


def _clamped_units(out: Any, bound: Any) -> Any:
    most = MOST_UNITS // out.scale
    return out.units(bound if out.infinity else max(min(bound, most), -most))
