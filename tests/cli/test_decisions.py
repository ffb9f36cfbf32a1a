"""Reading the file of positions and moves that `fminimax grade` takes."""

import pytest

from fminimax import InputError
from fminimax.cli.decisions import read_decisions
from fminimax.games import connect_four, nim


@pytest.mark.parametrize(
    "text",
    [
        'position,move\n"1,2",a1\n"3,4",b2\n',
        '"1,2",a1\n"3,4",b2',
        "1,2;a1\n3,4;b2",
        "sep=;\nMy agent, run 7\n\n Move ;note;POSITION\nA1;x;1,2\n;;\nb2 ;;3,4;\n",
        'Positions\tMoves\tnote\n1,2\ta1\t"two\nlines"\nposition\tmove\tnote\n3,4\tb2\n',
    ],
)
def test_decisions_are_read_as_people_save_them(tmp_path, text):
    (tmp_path / "f.csv").write_text(text, encoding="utf-16", newline="\r\n")
    rows = read_decisions(nim(), str(tmp_path / "f.csv"))
    assert [(row.state, row.move) for row in rows] == [((1, 2), (0, 1)), ((3, 4), (1, 2))]


def test_whole_numbers_that_a_data_frame_wrote_with_a_point(tmp_path):
    (tmp_path / "f.csv").write_text("position,move\n44.0,3.0\n44,3\n")
    first, second = read_decisions(connect_four(), str(tmp_path / "f.csv"))
    assert (first.state, first.move) == (second.state, second.move)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("board,action\n3,a1", "no header with columns named position and move"),
        ("position,move,move\n3,a1,a2", "line 1: two columns"),
        ("position,move\n\n1,2,a1", "line 3: there are 3 cells.*double quotes"),
        ("position,move\n3,a1\n3,a4", "line 3: 'a4' is not a legal move"),
        ("position,move\n0,a1", "line 2: .*The game is over"),
        ("position,move\nx,a1", "line 2: 'x' is not a position"),
        ("position,move\n3", "line 2: '3' lacks"),
        ('position,move,note\n3,a1,"open\n3,a2,\n', "line 2: .*closing quote"),
    ],
)
def test_a_bad_row_is_named_by_its_line(tmp_path, text, message):
    (tmp_path / "f.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        list(read_decisions(nim(), str(tmp_path / "f.csv")))
