"""Calls to a game's rules, with their contracts checked and their failures explained."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import islice
from math import inf
from numbers import Integral, Real
from time import perf_counter
from typing import Any, NamedTuple, TypeVar

from fminimax.control.budget import Budget
from fminimax.core.frozen import admitted
from fminimax.core.naming import brief, line_text, position_text, shortened
from fminimax.core.scores import Scoring, as_value
from fminimax.errors import FminimaxError, RuleError
from fminimax.game import INITIAL, Game, Value
from fminimax.notation import Move, State

T = TypeVar("T")

_BATCH = 256  # moves
_SUSPICIOUS = 100_000  # moves: past this, see whether `moves` ends before playing any more
_FINITE = list, tuple

FLOAT_SUM_SLACK = 1e-12  # by which probabilities that are floats may miss a sum of 1


class Edge(NamedTuple):
    """One move in a position, as `fold` gives it to `branch`.

    move, after:   the move, and the state after it.
    again, reward: whether its player moves again, and the points that it earns them.
    """

    move: Any
    after: Any
    again: bool
    reward: Value


def start(game: Game[State, Any], state: State = INITIAL) -> State:
    """The state that a caller asked about."""
    if not isinstance(game, Game):
        raise TypeError(f"Expected a Game, not {game!r}." + (" Call it to make one." if callable(game) else ""))
    state = game.initial if state is INITIAL else admitted(game.initial, state)
    return _hashable(state, "The starting state is", state)


def outcome(game: Game[State, Any], state: State) -> Value | None:
    """The value of a finished game for the player to move, or None."""
    try:
        result = game.outcome(state)
    except Exception as error:
        raise _raised("outcome", error, state) from error
    if result is None or type(result) is int:
        return result
    if (value := number("outcome", result, state)) in (inf, -inf) and game.chance:
        raise broken(f"`outcome` returned {value}. With `chance` it must be finite, so that it can be averaged.", state)
    return value


def chances(game: Game[State, Move], state: State, budget: Budget | None = None) -> list[tuple[Move, Value]] | None:
    """The moves that chance may make in an unfinished state, each with its probability. None where a player chooses.

    A move whose probability is 0 is left out.
    """
    if game.chance is None or (given := ask("chance", game.chance, state)) is None:
        return None
    odds = [_weighed(pair, state) for pair in listed(lambda _: given, "chance", state, budget)]
    total: Any = sum(probability for _, probability in odds)
    if abs(total - 1) > FLOAT_SUM_SLACK * isinstance(total, float):
        problem = (
            f"The probabilities from `chance` add up to {total}, and not to 1. Fraction(1, 3) keeps a third exact."
        )
        raise broken(problem, state, "chance")
    return [(move, probability if total == 1 else probability / total) for move, probability in odds if probability]


def _weighed(pair: Any, state: Any) -> tuple[Any, Value]:
    if not isinstance(pair, tuple | list) or len(pair) != 2:
        fix = "Give pairs (move, probability), such as the items() of a dict, or None where a player chooses."
        raise broken(f"`chance` gave {brief(pair)}, which is not a pair. {fix}", state, "chance")
    probability = as_value(pair[1])
    if probability is None or not 0 <= probability < inf:
        problem = f"`chance` gave the move {brief(pair[0])} the probability {brief(pair[1])}."
        raise broken(f"{problem} It must be a number from 0 to 1, after the move.", state, "chance")
    return pair[0], probability


def is_chance(game: Game[State, Any], state: State) -> bool:
    """Whether the game goes on in a state, and with a move of chance."""
    return game.chance is not None and outcome(game, state) is None and ask("chance", game.chance, state) is not None


def moves(game: Game[State, Move], state: State, budget: Budget | None = None) -> list[Move]:
    """The moves of an unfinished state, whether a player makes them or chance does."""
    if game.chance and (odds := chances(game, state, budget)):
        return [move for move, _ in odds]
    return listed(game.moves, "moves", state, budget)


def legal_moves(game: Game[State, Move], state: State, budget: Budget | None = None) -> list[Move]:
    """The moves of a state: none once the game is over."""
    return [] if outcome(game, state) is not None else moves(game, state, budget)


def listed(
    rule: Callable[[State], Iterable[Move]], name: str, state: State, budget: Budget | None = None
) -> list[Move]:
    """What `moves`, `candidates` or `chance` gives for a state. It is read in batches, since it may never end."""
    try:
        given = rule(state)
        if type(given) in _FINITE and given:
            return list(given)
        given = iter(given)
        moves = list(islice(given, _BATCH))
    except Exception as error:
        raise _raised(name, error, state) from error
    while len(moves) >= _BATCH and (more := ask(name, lambda _: list(islice(given, _BATCH)), state)):
        moves += more
        budget = budget or Budget()
        budget.check_moves(len(moves))
    if moves:
        return moves
    if name == "chance":
        raise broken("`chance` gave no move. Return None where a player chooses.", state, "chance")
    if name == "candidates":
        raise broken("`candidates` gave no move. It must keep at least one best move, even when all lose.", state)
    raise broken(
        "`moves` gave no move, but `outcome` is None. End the game here in `outcome`, or offer a move that passes.",
        state,
        "stuck",
    )


def first_moves(game: Game[State, Move], state: State, count: int) -> list[Move]:
    """Up to `count` moves of an unfinished state, without asking for the others."""
    if odds := chances(game, state):
        return [move for move, _ in odds[:count]]
    return listed(lambda state: islice(game.moves(state), count), "moves", state)


def ordered_moves(game: Game[State, Move], state: State, claims: bool, budget: Budget | None) -> list[Move]:
    """The moves to search, by `priority` and then as the game lists them. With `claims`, only its `candidates`."""

    def rank(move: Move) -> Value:
        assert game.priority
        if budget and perf_counter() >= budget.due:
            budget.check()
        priority = ask("priority", game.priority, state, move)
        return priority if isinstance(priority, int) else number("priority", priority, state)

    rule, name = (game.candidates, "candidates") if claims and game.candidates else (game.moves, "moves")
    moves = listed(rule, name, state, budget)
    return sorted(moves, key=rank, reverse=True) if game.priority and len(moves) > 1 else moves


def edge(game: Game[State, Move], state: State, move: Move, canonical: bool = False) -> Edge:
    """Play a move. With `canonical`, the edge ends at the state that stands for the one reached."""
    rule, again = "play", False
    reward: Value = 0
    try:
        after = game.play(state, move)
        if game.again:
            rule = "again"
            again = bool(game.again(state, move, after))
        if game.reward:
            rule = "reward"
            reward = game.reward(state, move, after)
    except Exception as error:
        raise _raised(rule, error, state, f" for the move {brief(move)}") from error
    if type(reward) is not int:
        reward = number("reward", reward, state)
        if reward in (inf, -inf):
            raise broken(f"`reward` returned {reward}. Points on the way must be finite.", state)
    if type(after) is not int:
        _hashable(after, "`play` returned", state)
    if canonical and game.canonical:
        after = representative(game, after, state)
    return tuple.__new__(Edge, (move, after, again, reward))  # twice as fast as Edge(...)


def edges(game: Game[State, Any], state: State, canonical: bool = False, budget: Budget | None = None) -> list[Edge]:
    """Every move of an unfinished state, played."""
    legal = moves(game, state, budget)
    if budget is None and len(legal) <= _BATCH:
        return [edge(game, state, move, canonical) for move in legal]
    budget, found = budget or Budget(), list[Edge]()
    for move in legal:
        found.append(edge(game, state, move, canonical))
        if perf_counter() >= budget.due:
            budget.check_move(state, found[-1].after, len(found))
    return found


def legal_edges(
    game: Game[State, Any], state: State, canonical: bool = False, budget: Budget | None = None
) -> list[Edge]:
    """Every move of any state, played: none once the game is over."""
    return [] if outcome(game, state) is not None else edges(game, state, canonical, budget)


def by_move(game: Game[State, Move], state: State) -> dict[Move, Edge]:
    """`legal_edges`, each under its move."""
    found = {}
    for each in legal_edges(game, state):
        try:
            found[each.move] = each
        except TypeError as error:
            problem = f"`moves` gave {brief(each.move)}, which is unhashable ({error}), but moves are keys."
            raise broken(f"{problem} Use a tuple for a list.", state, "unhashable") from error
    return found


def expander(game: Game[State, Any], budget: Budget) -> Callable[[State], list[Edge]]:
    """`edges` to representatives, made quick for a game of plain turns. `explained` covers unhashable states."""
    moves, play, symmetric, new = game.moves, game.play, game.canonical is not None, tuple.__new__

    def expand(state: State) -> list[Edge]:
        found: list[Edge] = []
        in_rules = True
        try:
            for move in moves(state):
                after = representative(game, play(state, move), state) if symmetric else play(state, move)
                found.append(new(Edge, (move, after, False, 0)))
                if perf_counter() >= budget.due:
                    in_rules = False
                    if len(found) > _SUSPICIOUS:
                        return edges(game, state, True, budget)
                    budget.check_move(state, after, len(found))
                    in_rules = True
        except Exception:
            if in_rules:
                edges(game, state, True, budget)  # fails again, and says in which rule
            raise
        return found or edges(game, state)

    quickest = (
        partial(edges, game, canonical=True, budget=budget) if game.again or Scoring.of(game).has_points else expand
    )

    def within_limit(state: State) -> list[Edge]:
        """One position's moves may pass the limit by themselves."""
        found = quickest(state)
        if (
            budget.limit is not None
            and len(found) > budget.limit < len({each.after for each in found}) - budget.earlier
        ):
            raise budget.too_many()
        return found

    return quickest if budget.limit is None else within_limit


def representative(game: Game[State, Any], state: State, parent: State = INITIAL) -> State:
    """The state that stands for `state` and its symmetric images. A failure is reported at `parent`, if given."""
    if game.canonical is None:
        return state
    place = state if parent is INITIAL else parent
    try:
        image = game.canonical(state)
    except Exception as error:
        raise _raised("canonical", error, place, f" for {brief(state)}") from error
    return _hashable(image, "`canonical` returned", place)


def ask(name: str, rule: Callable[..., T], state: Any, *arguments: Any) -> T:
    """Call a claim or a piece of advice."""
    try:
        return rule(state, *arguments)
    except Exception as error:
        raise _raised(name, error, state) from error


def stage(game: Game[State, Any], state: State) -> int:
    """The stage of a state, in a game that has `stage`."""
    assert game.stage
    found = ask("stage", game.stage, state)
    if isinstance(found, bool) or not isinstance(found, Integral):
        raise broken(f"`stage` returned {brief(found)}. It must return an int.", state)
    return int(found)


def numbers(name: str, rule: Callable[[State], Any], state: State, count: int) -> list[Value]:
    """Call a claim that answers with `count` numbers."""
    answer = ask(name, rule, state)
    if not isinstance(answer, tuple | list) or len(answer) != count:
        raise broken(f"`{name}` returned {brief(answer)}. It must return {count} numbers in a tuple.", state)
    return [number(name, item, state) for item in answer]


def number(name: str, result: Any, state: Any) -> Value:
    """A rule's result as a value."""
    value = result if type(result) is int else as_value(result)
    if value is not None:
        return value
    wanted = "an int, float or Fraction"
    if isinstance(result, Real) and not isinstance(result, bool) and result == result:
        wanted = "a Fraction to keep every digit, or float(...) to round it"
    elif name == "outcome":
        wanted = "None while the game goes on, and then a number for the player to move, such as WIN, DRAW or LOSS"
    raise broken(f"`{name}` returned {brief(result)}. It must return {wanted}.", state)


def broken(problem: str, state: Any, kind: str = "error") -> RuleError:
    """The error for a contract broken at `state`."""
    error = RuleError(f"{problem}\n  state: {brief(state)}", state)
    error._kind = kind
    return error


@contextmanager
def explained(game: Game[State, Any], root: State, trail: Sequence[State]) -> Iterator[None]:
    """Give a fault at the end of `trail` its route. A TypeError there may come of an unhashable state."""
    try:
        try:
            yield
        except TypeError:
            if trail and outcome(game, trail[-1]) is None:
                edges(game, trail[-1], canonical=True)
            raise
    except RuleError as error:
        located(error, game, root, trail)
        raise


def located(error: RuleError, game: Game[State, Any], root: State, trail: Sequence[State]) -> RuleError:
    """Add to `error` the moves that reach it. `trail` is the states from `root` on, or their representatives."""
    if error.moves is not None:
        return error
    try:
        moves, state = route(game, root, trail)
        message = f"{error}\n  reached by: {shortened(line_text(game, root, moves)) or 'no move: it is the start'}"
        if state != error.state:
            message += f"\n  which gives its symmetric image: {brief(state)}"
        if game.notation and game.notation.write:
            message += f"\n  position: {position_text(game, state)}"
    except (FminimaxError, LookupError):
        return error
    error.args, error.moves = (message,), tuple(moves)
    return error


def route(game: Game[State, Move], state: State, trail: Sequence[State]) -> tuple[list[Move], State]:
    """The moves that follow `trail` from `state`, its first member or an image of it, and where they end."""
    line = []
    for goal in trail[1:]:
        for move in moves(game, state):
            after = edge(game, state, move).after
            if after == goal or representative(game, after) == goal:
                break
        else:
            raise LookupError(goal)
        line.append(move)
        state = after
    return line, state


def _hashable(state: T, subject: str, place: Any) -> T:
    try:
        hash(state)
    except TypeError as error:
        fix = (
            "States must be immutable: use a tuple or pvector for a list, a pmap for a dict, a frozenset for a set. "
            "Or keep the rules as they are, and pass them to fminimax.adapters.from_mutable in place of Game."
        )
        raise broken(f"{subject} {brief(state)}, which is unhashable ({error}). {fix}", place, "unhashable") from error
    return state


def _raised(name: str, error: Exception, state: Any, detail: str = "") -> BaseException:
    if isinstance(error, MemoryError):
        return MemoryError()
    from fminimax.core.provenance import failing_line  # it loads pyrsistent, which `import fminimax` must not

    return broken(f"`{name}` raised {type(error).__name__}{detail}: {error}{failing_line(error)}", state)
