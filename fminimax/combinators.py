"""Games made from games. Each keeps the notation and the claims that stay true, and drops the rest.

The result compiles if its parts do, can be pickled if they can, and its solutions can be saved.
"""

# A stored digest knows each rule here by its name and the variables that it closes over. So those may not change, and
# a rule closes over the functions that it calls: never over a whole game, nor over a list, which counts as mere data.

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

from fminimax.adapters.mutable import FrozenState, frozen_map
from fminimax.core import naming, rules
from fminimax.core.scores import as_value
from fminimax.core.state_order import by_type, least
from fminimax.core.validation import check_functions
from fminimax.errors import InputError
from fminimax.game import DRAW, LOSS, Game, Value
from fminimax.notation import Move, Notation, State
from fminimax.recipes import Recipe, attach

__all__ = ["added", "limited", "misere", "symmetric", "variant"]

Rule: TypeAlias = Callable[..., Any]
States: TypeAlias = tuple[Any, ...]

_OF_VALUES = "bounds", "pace", "candidates", "priority", "heuristic"
_UNDONE_BY = {  # the claims and advice that a change to each field could make false
    **dict.fromkeys(("moves", "chance", "play", "outcome"), ("canonical", "stage", *_OF_VALUES)),
    **dict.fromkeys(("again", "reward"), ("canonical", *_OF_VALUES)),
    "initial": ("bounds", "pace"),  # their numbers often come from the size of the start
}
_MOST_IMAGES = 1000


def variant(game: Game[Any, Any], **fields: Any) -> Game[Any, Any]:
    """`game` with other `fields`, and without the claims and advice that the change could make false.

    A new rule drops them all, except that `stage` outlives a new `again` or `reward`. A new `initial` drops `bounds`
    and `pace`, and a new `canonical` drops `stage`, which must agree with it. Pass again any that still holds.

    >>> from fminimax import solve
    >>> from fminimax.games import nim
    >>> game = nim((3, 4))
    >>> one_at_a_time = variant(game, moves=lambda heaps: [(at, 1) for at, size in enumerate(heaps) if size])
    >>> solve(one_at_a_time).verdict, one_at_a_time.bounds
    (Verdict(value=1, plies=7), None)
    """
    _check_games(game)
    changed = [name for name in (*_UNDONE_BY, "canonical") if name in fields and fields[name] != getattr(game, name)]
    dropped = [claim for name in changed for claim in _UNDONE_BY.get(name, ())]
    if "canonical" in changed and fields["canonical"]:
        dropped.append("stage")
    fields = dict.fromkeys(dropped) | fields
    return replace(game, **fields)


def misere(game: Game[State, Move]) -> Game[State, Move]:
    """`game` with its outcomes and rewards negated, so that both try to lose. It keeps `canonical` and `stage`.

    >>> from fminimax import solve
    >>> from fminimax.games import nim
    >>> solve(nim((1, 1))).verdict, solve(misere(nim((1, 1)))).verdict
    (Verdict(value=-1, plies=2), Verdict(value=1, plies=2))
    """
    _check_games(game)
    rules.outcome(game, game.initial)  # refuses a bool, which negation would turn into a number
    outcome, reward = game.outcome, game.reward

    def negated_outcome(state: State) -> Value | None:
        value = outcome(state)
        return None if value is None else -value

    def negated_reward(state: State, move: Move, after: State) -> Value:
        return -reward(state, move, after)  # type: ignore[misc]

    fields = _made_by(partial(misere, game), outcome=negated_outcome, reward=reward and negated_reward)
    return variant(game, **fields, canonical=game.canonical, stage=game.stage)


def limited(game: Game[State, Move], plies: int, outcome: Value = DRAW) -> Game[tuple[State, int], Move]:
    """`game`, stopped after `plies` moves with `outcome` for the player to move. A real end on the last ply counts.

    A state is the pair of the game's own state and the plies left, and is written as in 3,4,5 @7. It keeps `canonical`
    and the advice, widens `bounds` unless there is `reward` or `chance`, and has a `stage` even if `game` has cycles.
    A move of chance counts as a ply.

    >>> from fminimax import solve
    >>> from fminimax.games import three_mens_morris
    >>> [solve(limited(three_mens_morris(), plies)).verdict for plies in (8, 9)]
    [Verdict(value=0, plies=None), Verdict(value=1, plies=9)]
    """
    _check_games(game)
    if isinstance(plies, bool) or not isinstance(plies, int) or plies < 0:
        raise InputError(f"`plies` must be a whole number, 0 or more, not {plies!r}.")
    if (at_limit := as_value(outcome)) is None:
        raise InputError(f"`outcome` must be a number, such as WIN, DRAW or LOSS, not {outcome!r}.")
    play, own_outcome, canonical, bounds = game.play, game.outcome, game.canonical, game.bounds
    most = max(at_limit, -at_limit)

    def limited_play(state: tuple[State, int], move: Move) -> tuple[State, int]:
        return play(state[0], move), state[1] - 1

    def limited_outcome(state: tuple[State, int]) -> Value | None:
        value = own_outcome(state[0])
        return at_limit if value is None and state[1] <= 0 else value

    def limited_canonical(state: tuple[State, int]) -> tuple[State, int]:
        return canonical(state[0]), state[1]  # type: ignore[misc]

    def limited_bounds(state: tuple[State, int]) -> tuple[Value, Value]:
        """A player gets what the whole game would give, or else the limit stops it on either's turn."""
        low, high = bounds(state[0])  # type: ignore[misc]
        return min(low, -most), max(high, most)

    def limited_stage(state: tuple[State, int]) -> int:
        return -state[1]

    fields = _made_by(
        partial(limited, game, plies, at_limit),
        moves=_of_item(game.moves),
        play=limited_play,
        outcome=limited_outcome,
        again=game.again and _of_items(game.again),
        reward=game.reward and _of_items(game.reward),
        chance=game.chance and _of_item(game.chance),
        canonical=canonical and limited_canonical,
        bounds=limited_bounds if bounds and not (game.reward or game.chance) else None,
        stage=limited_stage,
        priority=game.priority and _of_item(game.priority),
        heuristic=game.heuristic and _of_item(game.heuristic),
        notation=game.notation and _limited_notation(game, game.notation, plies),
    )
    return Game(initial=(game.initial, plies), **fields)


def added(*games: Game[Any, Any]) -> Game[States, tuple[int, Any]]:
    """The sum of impartial games: the player moves in any one of them, and whoever has no move in any part loses.

    A state is the tuple of their states, and a move is `(index, move)`. A part has no move once it has an outcome,
    whatever that is. A position is written as in 3,4 + 5, and the move 2:a1 is a1 in the second part. It keeps each
    part's `canonical`, and `stage` if all have one.

    >>> from fminimax import solve
    >>> from fminimax.games import nim
    >>> solve(added(nim((1, 2)), nim(5))).best_moves()
    ((1, (0, 2)),)
    """
    _check_games(*games)
    if any(game.reward for game in games):
        raise InputError("A sum is won by moving last, so its parts cannot have `reward`.")
    if any(game.chance for game in games):
        raise InputError("In a sum the player chooses the part to move in, so its parts cannot have `chance`.")
    # Each part gets functions of the whole tuple, so that compiled code never picks a state by a computed index.
    parts = list(enumerate(games))
    moves = tuple(_moves_in(game.moves, index) for index, game in parts)
    plays = tuple(_applied_to(game.play, index) for index, game in parts)
    outcomes = tuple(_of_item(game.outcome, index) for index, game in parts)
    agains = tuple(game.again and _of_items(game.again, index) for index, game in parts)
    canonicals = tuple(_applied_to(game.canonical, index) for index, game in parts if game.canonical)
    stages = tuple(_of_item(game.stage, index) for index, game in parts if game.stage)

    def sum_moves(states: States) -> Iterator[tuple[int, Any]]:
        for outcome, part_moves in zip(outcomes, moves, strict=True):
            if outcome(states) is None:
                yield from part_moves(states)

    def sum_play(states: States, move: tuple[int, Any]) -> States:
        return plays[move[0]](states, move[1])  # type: ignore[no-any-return]

    def sum_outcome(states: States) -> int | None:
        return None if any(outcome(states) is None for outcome in outcomes) else LOSS

    def sum_again(states: States, move: tuple[int, Any], after: States) -> bool:
        again = agains[move[0]]
        return again is not None and again(states, move[1], after)

    def sum_canonical(states: States) -> States:
        for canonical in canonicals:
            states = canonical(states)
        return states

    def sum_stage(states: States) -> int:
        return sum(stage(states) for stage in stages)

    fields = _made_by(
        partial(added, *games),
        moves=sum_moves,
        play=sum_play,
        outcome=sum_outcome,
        again=sum_again if any(agains) else None,
        canonical=sum_canonical if canonicals else None,
        stage=sum_stage if len(stages) == len(games) else None,
        notation=_sum_notation(games) if any(game.notation for game in games) else None,
    )
    return Game(initial=tuple(game.initial for game in games), **fields)


def symmetric(game: Game[State, Move], *maps: Callable[[State], State]) -> Game[State, Move]:
    """`game` with a new `canonical`, for the symmetries that `maps` generate. It keeps the other claims.

    Each map takes a state to an image that plays just as it does. A quarter turn and a reflection give all eight
    symmetries of a square. States need not have an order, and one may have up to 1,000 images.

    >>> from fminimax import solve
    >>> from fminimax.games import nim
    >>> plain = variant(nim((2, 2, 2)), canonical=None)
    >>> rotated, reversed_ = lambda heaps: heaps[1:] + heaps[:1], lambda heaps: heaps[::-1]
    >>> len(solve(plain)), len(solve(symmetric(plain, rotated, reversed_)))
    (27, 10)
    """
    _check_games(game)
    check_functions(**{f"maps[{index}]": each for index, each in enumerate(maps)})
    recipe, stage = partial(symmetric, game, *maps), game.stage
    if isinstance(game.initial, FrozenState):
        maps = tuple(map(frozen_map, maps))

    def least_image(state: State) -> State:
        return least(_images(state, maps))

    def least_stage(state: State) -> int:
        """It rises as each image's does, and is the same for all of them."""
        return min(stage(image) for image in _images(state, maps))  # type: ignore[misc]

    return variant(game, **_made_by(recipe, canonical=least_image, stage=stage and least_stage))


def _check_games(*games: Game[Any, Any]) -> None:
    for game in games:
        rules.start(game)


def _made_by(recipe: Recipe, **fields: Any) -> dict[str, Any]:
    attach(fields, recipe)
    return fields


def _images(state: State, maps: Iterable[Callable[[State], State]]) -> list[State]:
    """All that the maps make of a state, one after another in any order."""
    images, done = [state], 0
    while done < len(images):
        for each in maps:
            if (image := each(images[done])) not in images:
                images.append(image)
        done += 1
        if done > _MOST_IMAGES:
            raise ValueError("a state has over 1,000 images. Check that each map is a symmetry, or write `canonical`")
    return images


def _of_item(rule: Rule, index: int = 0) -> Rule:
    """A function of a state, as one of a tuple that holds the state."""

    def of_item(whole: States, *rest: Any) -> Any:
        return rule(whole[index], *rest)

    return of_item


def _of_items(rule: Rule, index: int = 0) -> Rule:
    """The same for `again` and `reward`, which take two states."""

    def of_items(whole: States, move: Any, after: States) -> Any:
        return by_type(lambda state, move: rule(state, move, after[index]), whole[index], move)

    return of_items


def _applied_to(rule: Rule, index: int) -> Rule:
    """The same for `play` and `canonical`, which give a state."""

    def applied_to(whole: States, *move: Any) -> States:
        state = by_type(rule, whole[index], *move) if move else rule(whole[index])
        return *whole[:index], state, *whole[index + 1 :]

    return applied_to


def _moves_in(moves: Rule, index: int) -> Rule:
    def moves_in(whole: States) -> list[tuple[int, Any]]:
        return [(index, move) for move in moves(whole[index])]

    return moves_in


def _is_readable(game: Game[Any, Any]) -> bool:
    """Whether a game's positions can be typed: by its notation, or as plain values."""
    if game.notation and game.notation.read:
        return True
    with suppress(InputError):
        return bool(naming.read_position(game, naming.position_text(game, game.initial)) == game.initial)
    return False


def _limited_notation(game: Game[Any, Any], own: Notation[Any, Any], plies: int) -> Notation[Any, Any]:
    """A position without the plies left has all of them."""
    read = naming.position_reader(game)

    def limited_read(text: str) -> tuple[Any, int]:
        parts = re.fullmatch(r"(.*?)\s*@\s*([0-9]+)", text, re.DOTALL)
        return (read(parts[1]), int(parts[2])) if parts else (read(text), plies)

    return Notation(
        read=limited_read if _is_readable(game) else None,
        write=lambda state: f"{naming.position_text(game, state[0])} @{state[1]}",
        move=own.move and _of_item(own.move),
        draw=lambda state: f"{naming.board_text(game, state[0])}\nPlies left: {state[1]}",
        player=own.player and _of_item(own.player),
        aliases=own.aliases and _of_item(own.aliases),
    )


def _sum_notation(games: tuple[Game[Any, Any], ...]) -> Notation[Any, Any]:
    """The parts are set apart by a run of plus signs that is longer than any within them, so sums can be nested."""
    readers = tuple(map(naming.position_reader, games))

    def sum_read(text: str) -> States:
        parts = text.split(max(re.findall(r"\++", text), default="+")) if len(readers) > 1 else [text]
        if len(parts) != len(readers):
            raise ValueError(f"write a position for each of the {len(readers)} games, with + between them.")
        return tuple(read(part.strip()) for read, part in zip(readers, parts, strict=True))

    def write(states: States) -> str:
        parts = list(map(naming.position_text, games, states))
        return f" {max(re.findall(r'[+]+', ' '.join(parts)), default='')}+ ".join(parts)

    def draw(states: States) -> str:
        boards = map(naming.board_text, games, states)
        return "\n\n".join(f"Game {number}\n{board}" for number, board in enumerate(boards, 1))

    def name(states: States, move: tuple[int, Any]) -> str:
        return f"{move[0] + 1}:{naming.move_text(games[move[0]], states[move[0]], move[1])}"

    return Notation(read=sum_read if all(map(_is_readable, games)) else None, write=write, move=name, draw=draw)
