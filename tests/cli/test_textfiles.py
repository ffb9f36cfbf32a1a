import gzip
import io
import itertools
import sys

import pytest

from fminimax import InputError
from fminimax.cli import arguments, decisions
from fminimax.cli.textfiles import MOST_CHARACTERS, numbered_lines
from fminimax.games import graph, nim

LINES = ["a1, café", "", " b2 "]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_every_way_of_saving_gives_the_same_lines(tmp_path, encoding, ending):
    (tmp_path / "f").write_bytes((ending.join(LINES) + ending).encode(encoding))
    assert list(numbered_lines(tmp_path / "f")) == list(enumerate(LINES, 1))


def test_a_dash_reads_standard_input_and_leaves_it_open(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO("\n".join(LINES).encode("utf-16"))))
    assert list(numbered_lines("-")) == list(enumerate(LINES, 1))
    assert not sys.stdin.closed


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"ok\n" + b"x" * (MOST_CHARACTERS + 1), "Line 2 .* longer than"),
        (b"first\n\0\1\2", "not text: line 2"),
        (b"PK\x03\x04...", "workbook"),
        (gzip.compress(b"a1"), "compressed"),
        ("a1\nb2".encode("utf-16")[:-1], "cut short"),
    ],
    ids=["long", "binary", "workbook", "gzip", "cut"],
)
def test_what_is_not_usable_text_is_refused(tmp_path, content, message):
    (tmp_path / "f").write_bytes(content)
    with pytest.raises(InputError, match=message):
        list(numbered_lines(tmp_path / "f"))


def test_a_missing_file_or_a_folder_is_named(tmp_path):
    for path in tmp_path / "absent", tmp_path:
        with pytest.raises(InputError, match=f"Cannot read .*{path.name}"):
            list(numbered_lines(path))


@pytest.mark.parametrize("row", [b"3,a1\n", b"\n"])
def test_an_endless_file_of_decisions_is_refused(monkeypatch, row):
    class Endless(io.RawIOBase):
        text = itertools.chain(b"position,move\n", itertools.cycle(row))

        def readable(self):
            return True

        def readinto(self, buffer):
            buffer[:] = bytes(itertools.islice(self.text, len(buffer)))
            return len(buffer)

    monkeypatch.setattr(decisions, "MOST_LINES", 1000)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(Endless())))
    with pytest.raises(InputError, match="more than 1,000 lines"):
        list(decisions.read_decisions(nim(), "-"))


@pytest.mark.parametrize("name", ["rules.py", "tree.json"])
def test_a_huge_game_file_is_refused(tmp_path, monkeypatch, name):
    monkeypatch.setattr(arguments, "MOST_CHARACTERS", 100)
    (tmp_path / name).write_text(" " * 101)
    with pytest.raises(InputError, match="100 bytes"):
        arguments.load_game(str(tmp_path / name))


def test_a_graph_of_endless_brackets_is_refused_before_it_is_parsed():
    with pytest.raises(InputError, match="brackets"):
        graph('{"pad": [' + "[]," * 4_000_000)
