"""A digest of what a game's rules say."""

from typing import Any

from fminimax.game import Game


def fingerprint(game: Game[Any, Any]) -> str:
    """Equal for games that give every state the same verdict and the same representative."""
    rules = game.moves, game.play, game.outcome, game.again, game.reward, game.canonical
    return repr([getattr(rule, "__code__", rule) for rule in rules])
