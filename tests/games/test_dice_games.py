"""The rules and notation of Pig and Ur. Their values are in tests/algorithms/test_chance.py."""

import pytest

from fminimax.games import pig, ur


def reachable(game):
    found, pending = set(), [game.initial]
    while pending:
        if (state := pending.pop()) not in found:
            found.add(state)
            if game.outcome(state) is None:
                moves = dict(game.chance(state) or ()) or game.moves(state)
                pending += [game.play(state, move) for move in moves]
    return found


@pytest.mark.parametrize("game", [pig(12), ur(1)])
def test_every_position_reads_back(game):
    states = reachable(game)
    assert len(states) > 900
    assert all(game.notation.read(game.notation.write(state)) == state for state in states)


@pytest.mark.parametrize(
    ("position", "results"),
    [
        ("0:6/0:7 rolled 1", {"6-7": "1:/0:7"}),  # a capture
        ("0:6/0:8 rolled 2", {"pass": "0:8/0:6"}),  # the middle rosette is safe
        ("1:2/0:4 rolled 2", {"2-4": "1:4/0:4"}),  # blocked by one's own piece; a rosette gives another throw
        ("0:13,14/1: rolled 2", {"13-off": "1:/0:14"}),  # bearing off needs the exact number
    ],
)
def test_urs_rules(position, results):
    game = ur(2)
    notation, state = game.notation, game.notation.read(position)
    assert {notation.move(state, m): notation.write(game.play(state, m)) for m in game.moves(state)} == results


@pytest.mark.parametrize(
    ("game", "text", "problem"),
    [
        (pig(), "1,2", "the turn's total"),
        (pig(), "100,2,0", "ends before"),
        (ur(2), "0:6/0:6", "same shared square"),
        (ur(2), "2:1/2:", "only 2 pieces"),
        (ur(2), "0:15/2:", "from 1 to 14"),
        (ur(2), "0:/2:", "no piece left"),
    ],
)
def test_impossible_positions_are_refused(game, text, problem):
    with pytest.raises(ValueError, match=problem):
        game.notation.read(text)
