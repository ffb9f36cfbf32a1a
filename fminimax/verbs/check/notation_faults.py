"""The test of a game's notation."""

from typing import Any

from fminimax.core import naming
from fminimax.errors import InputError
from fminimax.game import Game
from fminimax.verbs.check.explored import SeenPosition


def notation_fault(game: Game[Any, Any], node: SeenPosition) -> str | None:
    """What is wrong with the way this position and its moves are written, if anything."""
    if game.notation and game.notation.draw:
        naming.board_text(game, node.state)
    naming.player_text(game, node.state)
    return _position_fault(game, node) or _move_fault(game, node)


def _position_fault(game: Game[Any, Any], node: SeenPosition) -> str | None:
    if not (game.notation and game.notation.write):
        return None
    text = naming.position_text(game, node.state)
    if "\n" in text:
        return "The notation's `write` gave several lines. It must give one; a picture belongs in `draw`."
    if game.notation.read:
        try:
            state = naming.read_position(game, text)
        except InputError as error:
            return f"The notation's `read` refuses what its `write` gave. {error}"
        if state != node.state:
            return f"The notation writes {node.state!r} as {text!r}, but reads that as another state, {state!r}."
    return None


def _move_fault(game: Game[Any, Any], node: SeenPosition) -> str | None:
    named: dict[str, Any] = {}
    for move in node.moves or ():
        name = naming.move_text(game, node.state, move)
        if (other := named.setdefault(name, move)) is not move and repr(other) != repr(move):
            return f"The moves {other!r} and {move!r} are both named {name!r}, so only the first can be typed."
        if game.notation and game.notation.move and naming.move_words(name) != [name]:
            fix = "Use one word, with no comma or semicolon at its end."
            return f"The move {move!r} is named {name!r}, which cannot stand in a list of moves. {fix}"
    return None
