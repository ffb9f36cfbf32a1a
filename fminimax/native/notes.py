"""What earlier processes found out about one game's rules, kept beside the compiled code.

A note is only advice: the code made from it checks what it assumes. Notes are pickles, which can do no more harm than
the machine code in the same folder, and have the same guards.
"""

import io
import pickle
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from fminimax.game import Game
from fminimax.introspection.fingerprints import RULES, Surroundings
from fminimax.native import code_cache

T = TypeVar("T")

_READ = *RULES, "canonical", "bounds", "pace", "candidates", "priority", "heuristic", "stage"


class Notes:
    """The notes on these rules, with all the code and data that they can reach from `states`."""

    def __init__(self, game: Game[Any, Any], states: list[Any], subject: str) -> None:
        surroundings = Surroundings(game, _READ, states)
        self._classes, self._name = surroundings.classes, f"{_version()} {surroundings.digest} {subject}"

    def recall(self, topic: str, kind: type[T]) -> T | None:
        """What was last noted on a topic, if it is of this `kind`."""
        classes = self._classes

        class Reader(pickle.Unpickler):
            def persistent_load(self, number: int) -> type:
                return classes[number]

        with suppress(Exception):  # a class may have gone, or changed
            if content := code_cache.recall(f"{self._name} {topic}"):
                note = Reader(io.BytesIO(content)).load()
                return note if isinstance(note, kind) else None
        return None

    def keep(self, topic: str, note: object) -> None:
        """The game's own classes go by number, since those made inside a function cannot be found by name."""
        numbers, content = {id(cls): number for number, cls in enumerate(self._classes)}, io.BytesIO()

        class Writer(pickle.Pickler):
            def persistent_id(self, item: object) -> int | None:
                return numbers.get(id(item))

        with suppress(Exception):  # the note is then not kept
            Writer(content).dump(note)
            code_cache.keep(f"{self._name} {topic}", content.getvalue())


@cache
def _version() -> str:
    """Changes when the code that writes or reads a note does."""
    package = Path(__file__).parents[1]
    files = [path for folder in ("compiler", "native", "packing") for path in (package / folder).rglob("*.py")]
    return str(sorted((path.name, path.stat().st_size) for path in files))
