"""Turn the GAME and POSITION arguments into a game and a state."""

import importlib
import importlib.util
import inspect
import os
import re
import sys
from collections.abc import Callable
from difflib import get_close_matches
from pathlib import Path
from types import ModuleType
from typing import Any

from fminimax import Game, InputError
from fminimax.cli.games import chess
from fminimax.cli.textfiles import opened
from fminimax.core import naming, rules
from fminimax.core.provenance import failing_line
from fminimax.errors import MissingExtra
from fminimax.games import graph, tree
from fminimax.games._boards import refuse_thousands
from fminimax.games._bundled import BUNDLED
from fminimax.games._text import MOST_CHARACTERS
from fminimax.games.graphs import is_graph

_SPECIFICATION = re.compile(
    r"(?P<source>(?:[A-Za-z]:[\\/])?[^:]*)(?::(?P<name>[^\W\d]\w*)(?=:|$))?(?::(?P<arguments>.*))?"
)
# A bracket, with or without a name before it; a row of leaves; or an adjacency list such as A: B C.
_TYPED = re.compile(
    r"(?:\w+\s*[:=]\s*)?[\[({]|[-+\u2212]?[0-9.][^\s,:]*[\s,:]|\w+\s*(?:->|→|:\s+[\w/.%:-]+[\s,]+[\w-][^=]*$)"
)
_WORDS = {"true": True, "yes": True, "false": False, "no": False, "none": None}


def load_game(specification: str, more: str = "") -> Game[Any, Any]:
    """The game that a GAME argument names, with `more` arguments that override its own."""
    library, colon, own_name = specification.strip().partition(":")
    if colon and library.lower().replace("_", "") == "openspiel":
        from fminimax.adapters import from_openspiel

        return _unvaried(from_openspiel(own_name), more)
    if (data := _from_data(specification.strip())) is not None:
        return _unvaried(data, more)
    parts = _SPECIFICATION.fullmatch(specification.strip())
    if not parts or not parts["source"]:
        raise InputError("GAME is empty. Name a bundled game (see `fminimax games`), a Python file or a tree.")
    source, name, arguments = parts["source"], parts["name"], ",".join(filter(None, (parts["arguments"], more)))
    bundled = source.lower().replace("_", "-")
    if bundled in BUNDLED:
        return _made(BUNDLED[bundled], bundled, ",".join(filter(None, (name, arguments))))
    if bundled == "chess" and not _defines(source, name or "game"):  # a user's own module keeps its name
        return _made(chess, bundled, ",".join(filter(None, (name, arguments))))
    module = _from_file(Path(source)) if source.lower().endswith(".py") or os.path.isfile(source) else _imported(source)
    if not hasattr(module, name or "game"):
        games = [key for key, item in vars(module).items() if isinstance(item, Game)]
        fix = f"Try {source}:{games[0]}." if games else f"Add `game = Game(...)`, or name it as in {source}:NAME."
        raise InputError(f"{source} has no `{name or 'game'}`. {fix}")
    found = getattr(module, name or "game")
    if isinstance(found, Game) and arguments:
        raise InputError(
            f"`{name or 'game'}` in {source} is a Game, which takes no arguments. Name a function instead."
        )
    return _made(found, name or "game", arguments or "") if callable(found) else _a_game(found, name or "game")


def load_state(game: Game[Any, Any], position: str | None, moves: str | None = None) -> Any:
    """The state at POSITION, or at the start, after the moves of --moves."""
    state = rules.start(game) if position is None else naming.read_position(game, position)
    for word in naming.move_words(moves or ""):
        state = rules.edge(game, state, naming.read_move(game, state, word, rules.legal_moves(game, state))).after
    return state


def _unvaried(game: Game[Any, Any], more: str) -> Game[Any, Any]:
    if more:
        raise InputError(f"This game cannot be given {more}. Only a bundled game or a Python function has arguments.")
    return game


def _from_data(specification: str) -> Game[int, int] | None:
    """The game of a typed tree or graph, or of a file that holds one. None if GAME names something else."""
    if specification.lower().replace("_", "-") in BUNDLED or ".py:" in specification.lower() + ":":
        return None
    if os.path.exists(specification) and not os.path.isdir(specification):
        with opened(Path(specification)) as file:
            text = file.read(MOST_CHARACTERS + 1)
        try:
            return _tree_or_graph(text)
        except InputError as error:
            raise InputError(f"{specification}: {error}") from None
    if specification.lower().endswith((".json", ".txt")) and not specification.startswith(("[", "(", "{")):
        raise InputError(f"There is no file {specification}.")
    is_typed = _TYPED.match(specification) and specification.partition(":")[0].lower().replace("_", "-") not in BUNDLED
    return _tree_or_graph(specification) if is_typed else None


def _tree_or_graph(text: str) -> Game[int, int]:
    if not text.strip():
        raise InputError("It is empty. Write a tree such as [[3,5],[2,9]], or a graph in JSON.")
    return graph(text) if is_graph(text) else tree(text)


def _made(factory: Callable[..., object], name: str, arguments: str) -> Game[Any, Any]:
    options, signature = {}, inspect.signature(factory)
    # A bare word with a digit, such as K12 in a position, belongs to the value before it unless it is an argument.
    flags = "|".join([r"[^\W\d](?:[^\W\d]|-)*", *(key.replace("_", "[_-]") for key in signature.parameters)])
    for argument in filter(None, re.split(rf",\s*(?=[^\W\d][\w-]*\s*=|(?:{flags})\s*(?:,|$))", arguments)):
        key, given, text = argument.partition("=")
        options[key.strip().replace("-", "_")] = _argument(text.strip()) if given else True
    try:
        signature.bind(**options)
    except TypeError as error:
        known = ", ".join(signature.parameters) or "none"
        raise InputError(f"{name} {error}. Write its arguments as name=value; they are: {known}.") from None
    return _a_game(_running(name, lambda: factory(**options)), name)


def _argument(text: str) -> object:
    """A bool, a number, a tuple of numbers, or else the text itself."""
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    if re.fullmatch(r"[-+]?[0-9]{1,100}", text):
        return int(text)
    if re.fullmatch(r"[-+]?[0-9]*\.[0-9]+", text):
        return float(text)
    if re.fullmatch(r"[(\[]?(-?[0-9]{1,100}([\s,/]+|(?=[)\]]|$)))+[)\]]?", text):
        refuse_thousands(text)
        return tuple(map(int, re.findall(r"-?[0-9]+", text)))
    return text


def _a_game(found: object, name: str) -> Game[Any, Any]:
    if not isinstance(found, Game):
        raise InputError(f"`{name}` gives {type(found).__name__}, not a fminimax.Game.")
    return found


def _from_file(path: Path) -> ModuleType:
    if not path.is_file() or path.suffix.lower() != ".py":
        raise InputError(f"{path} is not a Python file." if path.exists() else f"There is no file {path}.")
    if path.stat().st_size > MOST_CHARACTERS:
        raise InputError(f"{path} has more than {MOST_CHARACTERS:,} bytes. Keep large tables in a file of data.")
    name = path.stem if path.stem not in sys.modules else f"{path.stem}_rules"
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path.resolve())
    sys.path.append(str(path.resolve().parent))
    # Compiled from the text each time: a .pyc can miss an edit made within the same second.
    _running(str(path), lambda: exec(compile(path.read_bytes(), str(path.resolve()), "exec"), vars(module)))
    return module


def _defines(module: str, name: str) -> bool:
    """Whether there is such a module, with this name in it."""
    sys.path.append(str(Path.cwd()))
    return importlib.util.find_spec(module) is not None and hasattr(_imported(module), name)


def _imported(name: str) -> ModuleType:
    sys.path.append(str(Path.cwd()))
    if not all(part.isidentifier() for part in name.split(".")) or not importlib.util.find_spec(name.split(".")[0]):
        close = get_close_matches(name.lower(), [*BUNDLED, "chess"], n=1)
        hint = f"Did you mean {close[0]}?" if close else "`fminimax games` lists the bundled ones."
        raise InputError(f"{name} is not a bundled game, a file or a module. {hint}")
    module: ModuleType = _running(name, lambda: importlib.import_module(name))
    return module


def _running(name: str, work: Callable[[], Any]) -> Any:
    """Run the user's own code, and report its failure by the line."""
    try:
        return work()
    except (InputError, MissingExtra):
        raise
    except Exception as error:
        raise InputError(f"Loading {name} raised {type(error).__name__}: {error}{failing_line(error)}") from error
