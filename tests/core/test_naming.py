"""Writing and reading the positions of a game that has no notation."""

from dataclasses import replace

import pytest
from support.small_games import ENDLESS

from fminimax import Notation, RuleError, solve
from fminimax.core import naming


@pytest.mark.parametrize("state", [10**5000, (1, -(10**5000))], ids=["int", "tuple"])
def test_a_state_with_thousands_of_digits_can_be_written_and_reported(state):
    game = replace(ENDLESS, initial=state, moves=lambda state: [])
    assert naming.read_position(game, naming.position_text(game, state)) == state
    with pytest.raises(RuleError, match="gave no move"):
        solve(game, engine="python")
    with pytest.raises(RuleError, match="`write` raised ValueError"):
        naming.position_text(replace(game, notation=Notation(write=str)), state)
