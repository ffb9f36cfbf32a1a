"""The command line writes UTF-8 on every platform."""

import pytest


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_redirected_output_is_utf_8_whatever_the_code_page(encoding, cli, tmp_path):
    (tmp_path / "rules.py").write_text(
        "from fminimax import Game, Notation\n"
        "game = Game(initial=0, moves=lambda n: [1], play=lambda n, m: 1, outcome=lambda n: -1 if n else None,\n"
        "            notation=Notation(write=lambda n: f'\\u250c\\u265e\\udc80{n}'))\n"
    )
    env = {"PYTHONIOENCODING": encoding}
    assert "┌♞\\udc800" in cli("value", "rules.py", env=env).stdout
    assert "♞" in cli("value", "♞", env=env, status=2).stderr
