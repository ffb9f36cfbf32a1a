"""The analysis of a game with chance, where nothing short of a solve gives any verdict."""

from typing import Any

from fminimax import Solution
from fminimax.solution.wording import error_in_words
from fminimax.web.analysis import Analysis, compiling_first


class ChanceAnalysis(Analysis):
    """It gives every move's verdict or none. It has no chart, since an average is not a win, a draw or a loss."""

    def run(self) -> None:
        """A known solution, a small solve, and a large one. Failing those, a search guesses the player's move."""
        self._solve_if_small()
        if self.solution is None and self.walk.edges:
            with self.job.heavy(self.effort.seconds) as admitted:
                if admitted:
                    self._solve(compiling_first(), self.effort.seconds, self.effort.positions)
        choice: dict[str, Any] = {"move": None, "depth": None}
        if self.solution is not None:
            choice |= {"move": self._tell_values(self.solution), "accuracy": error_in_words(self.solution.stats.error)}
        elif not self.walk.odds:
            choice = self._choice()
        self.job.tell("done", **choice)

    def _tell_values(self, solution: Solution[Any, Any]) -> str | None:
        """Returns the first best move, if a player is to choose."""
        walk = self.walk
        options, best = solution.options(walk.state), solution.best_moves(walk.state)
        ranked = sorted(walk.edges.items(), key=lambda item: (item[1].move not in best, -options[item[1].move].value))
        moves = {
            name: {**walk.told(options[edge.move]), "rank": rank, "best": edge.move in best}
            for rank, (name, edge) in enumerate(ranked)
        }
        self.job.tell("verdicts", moves=moves, verdict=walk.told(solution[walk.state]))
        return next((name for name, edge in walk.edges.items() if edge.move in best), None)
