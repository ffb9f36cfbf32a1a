"""How `engine="auto"` passes a job from one engine to the other."""

from collections.abc import Callable
from types import ModuleType
from typing import Generic, TypeVar

from fminimax.errors import EngineError
from fminimax.extras import compiled_engine
from fminimax.watch import Outgrown, Watch

S = TypeVar("S")
T = TypeVar("T")

TRIAL_POSITIONS, TRIAL_SECONDS = 20_000, 1.0  # what Python is given before the rules are compiled
SMALL_JOB = "The job was too small to be worth compiling."


def compiled_for(watch: Watch) -> ModuleType:
    """The compiled engine, or EngineError. The time and the memory that it takes to load are not the job's."""
    with watch.compiling(), watch.memory.paused():
        return compiled_engine()


class Handover(Generic[S]):
    """Works in Python while the job is small, then compiled, and under "auto" in Python again if that is refused.

    reason:   why "auto" is in Python. None lets it compile.
    searcher: the one in use, which is made afresh at each change of engine.
    """

    def __init__(self, engine: str, reason: str) -> None:
        self._engine = engine
        self.reason = reason if engine == "auto" else None
        self.searcher: S | None = None

    @property
    def compiles(self) -> bool:
        """Whether the next searcher is to be a compiled one."""
        return self._engine != "python" and self.reason is None

    def run(self, new_searcher: Callable[[], S], work: Callable[[S], T], watch: Watch) -> T:
        """Do `work`, from its start again after each change of engine."""
        while True:
            try:
                self.searcher = self.searcher or new_searcher()
                return work(self.searcher)
            except Outgrown:
                self.reason = None
            except EngineError as error:
                if self._engine != "auto":
                    raise
                self.reason = str(error)
            self.searcher = watch.trial = None
