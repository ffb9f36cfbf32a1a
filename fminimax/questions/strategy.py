"""`strategy`: one player's plan, small enough to learn from and to check without the solution."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, Generic, Literal

from fminimax.control.budget import Budget
from fminimax.core import naming, rules
from fminimax.core.frozen import admitted
from fminimax.core.phrases import counted, in_words, json_number
from fminimax.core.validation import check_options
from fminimax.errors import InputError, RuleError, Unsolved
from fminimax.game import INITIAL, Game
from fminimax.notation import Move, State
from fminimax.questions import pictures
from fminimax.questions.branches import Branch, branches, outline
from fminimax.questions.plans import planned
from fminimax.results import Progress, Verdict
from fminimax.solution.mapping import Solution, check_solution

_MOST_LINES, _MOST_BOARDS = 200, 60


class Strategy(Mapping[State, Move], Generic[State, Move]):
    """A read-only mapping from each position that one player can meet to the move to play there.

    Under `canonical` it holds one of each set of symmetric states, but answers for any of them, in that state's own
    moves. It comes from `strategy`. To have `verify` check a plan of your own, build one from its parts.

    game, state: the game, and the position that the plan starts from.
    verdict:     what it claims for its player: this value or more, won within these plies or lost in no fewer.
    moves:       a mapping from states to moves.
    seat:        "first" if its player moves first from `state`, and otherwise "second".
    """

    def __init__(
        self,
        game: Game[State, Move],
        state: State,
        verdict: Verdict,
        moves: Mapping[State, Move],
        seat: Literal["first", "second"] = "first",
    ) -> None:
        self.game, self.state, self.verdict, self.seat = game, rules.start(game, state), Verdict(*verdict), _seat(seat)
        check_securable(game)
        given = ((admitted(game.initial, state), move) for state, move in moves.items())
        self._moves = dict(given)
        self._stand_ins = {rules.representative(game, state): state for state in self._moves}

    def outline(self, depth: int | None = None) -> str:
        """The plan as a tree of text, with a line for each reply: `depth` replies deep, or as deep as 200 lines go."""
        return "\n".join([self._heading(), *outline(self._tree(depth, _MOST_LINES))])

    def svg(self, depth: int | None = None) -> str:
        """The same tree as a picture of boards: `depth` replies deep, or as deep as 60 boards go."""
        return pictures.tree_of_boards(self.game, self._tree(depth, _MOST_BOARDS), self._heading())

    def as_json(self) -> dict[str, Any]:
        """The whole plan, in the game's notation and ready for `json.dumps`."""
        game, (value, plies) = self.game, self.verdict
        moves = [
            {"position": naming.position_text(game, state), "move": naming.move_text(game, state, move)}
            for state, move in self._moves.items()
        ]
        start = {"position": naming.position_text(game, self.state), "seat": self.seat}
        claim = {"value": json_number(value), "plies": plies}
        return {**start, **claim, "symmetry": game.canonical is not None, "size": len(self), "moves": moves}

    def __getitem__(self, state: State) -> Move:
        try:
            return self._move(admitted(self.game.initial, state))
        except (KeyError, TypeError, RuleError) as error:
            raise Unsolved(f"The strategy has no move for {naming.brief(state)}.") from (
                None if isinstance(error, KeyError) else error
            )

    def __iter__(self) -> Iterator[State]:
        return iter(self._moves)

    def __len__(self) -> int:
        return len(self._moves)

    def __repr__(self) -> str:
        return f"<Strategy of {counted(len(self), 'position')}: {self.verdict}>"

    def _move(self, state: State) -> Move:
        """In an image of a state, the move to play is one with the same effect as that state's own."""
        if state in self._moves:
            return self._moves[state]
        game = self.game
        stand_in = self._stand_ins[rules.representative(game, state)]
        effect = rules.edge(game, stand_in, self._moves[stand_in], canonical=True)[1:]
        for move in rules.legal_moves(game, state):
            if rules.edge(game, state, move, canonical=True)[1:] == effect:
                return move
        raise KeyError(state)

    def _tree(self, depth: int | None, most: int) -> Branch:
        check_options(depth=depth)
        return branches(self.game, self, (self.state, self.seat == "first"), depth, most)

    def _heading(self) -> str:
        name = naming.player_text(self.game, self.state)
        first, second = name or "the first player", f"the opponent of {name}" if name else "the second player"
        return f"A strategy for {first if self.seat == 'first' else second}: {in_words(self.verdict)}."


def strategy(
    solution: Solution[State, Move],
    state: State = INITIAL,
    *,
    seat: Literal["first", "second"] = "first",
    limit: int | None = None,
    progress: Callable[[Progress], object] | None = None,
) -> Strategy[State, Move]:
    """A small plan that secures the verdict of `state`, or of the first root, whatever the opponent does.

    All its moves are best moves. Among those it prefers the ones that lead back to positions that it has already.
    A game with `chance` is refused, since no plan is sure of its result.

    seat:     "first" for the plan of the player to move. "second" for the other's, which wins where the first loses.
    limit:    raise LimitError rather than hold more positions than this.
    progress: as for `solve`.

    >>> from fminimax import solve, verify
    >>> from fminimax.games import nim
    >>> plan = strategy(solve(nim(heaps=(2, 3))))
    >>> plan, plan[2, 3], plan[3, 2], verify(plan)
    (<Strategy of 4 positions: Verdict(value=1, plies=5)>, (1, 1), (0, 1), 10)
    """
    check_solution(solution)
    check_options(progress=progress, limit=limit)
    check_securable(solution.game)
    game, state, is_first = solution.game, solution._or_root(state), _seat(seat) == "first"
    value, plies = solution[state]
    budget = Budget(limit, progress=progress, activity="planning")
    moves = planned(solution, (rules.representative(game, state), is_first), budget)
    return Strategy(game, state, Verdict(value if is_first else 0 - value, plies), moves, seat)


def check_securable(game: Game[Any, Any]) -> None:
    """Refuse a game in which no plan is sure of its result."""
    if game.chance:
        raise InputError(
            "A strategy secures a result whatever happens, but with `chance` a value is only an average. "
            "For the best move in each position, use `export`, or a solution's `best_moves`."
        )


def _seat(seat: Literal["first", "second"]) -> Literal["first", "second"]:
    if seat not in ("first", "second"):
        raise InputError(f'`seat` must be "first" or "second", not {seat!r}.')
    return seat
