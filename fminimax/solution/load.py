"""`load`: a solution that was saved earlier."""

from fminimax.core import rules
from fminimax.game import Game
from fminimax.notation import Move, State
from fminimax.solution.mapping import Solution
from fminimax.storage.files import AnyPath
from fminimax.storage.reader import read


def load(path: AnyPath, game: Game[State, Move], *, trust: bool = False) -> Solution[State, Move]:
    """The solution of `game` that `Solution.save` wrote. No code in the file is run, and nothing is imported for it.

    A compiled solution is read only where it is looked up, so any size opens at once. A damaged file, a newer format
    and other rules raise StorageError, here or at the look-up that meets the damage. A file that was solved without
    `canonical` gives a solution without it. If the rules have the same code but other data, every position is checked.

    trust: accept rules whose code has changed, on your word that they mean the same. A few dozen positions are still
           checked against them.

    >>> from tempfile import TemporaryDirectory
    >>> from fminimax import solve
    >>> from fminimax.games import nim
    >>> with TemporaryDirectory() as folder:
    ...     solve(nim()).save(f"{folder}/nim.fmx")
    ...     load(f"{folder}/nim.fmx", nim())[1, 2, 3]
    Verdict(value=-1, plies=6)
    """
    rules.start(game)
    return Solution(*read(path, game, trust))
