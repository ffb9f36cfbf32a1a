import gzip
import io
import itertools
import os
import sys

import pytest

from fminimax import Game, InputError
from fminimax.cli import arguments, decisions, textfiles
from fminimax.cli.position_lines import read_line
from fminimax.cli.textfiles import MOST_CHARACTERS, numbered_lines
from fminimax.games import _text, graph, nim

LINES = ["a1, café", "", " b2 "]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_every_way_of_saving_gives_the_same_lines(tmp_path, encoding, ending):
    (tmp_path / "f").write_bytes((ending.join(LINES) + ending).encode(encoding))
    assert list(numbered_lines(tmp_path / "f")) == list(enumerate(LINES, 1))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize(
    "line", ["?", "44", "é", "[\u20131,\xa04]", "MZ", "\x1b[1mb2", "x" * 300_000 + "é"], ids=lambda line: line[:6]
)
def test_short_and_mostly_plain_text_is_not_misread(tmp_path, line, encoding):
    (tmp_path / "f").write_text(line + "\n", encoding)
    assert list(numbered_lines(tmp_path / "f")) == [(1, line)]


def test_a_file_cut_inside_a_character_does_not_read_as_whole(tmp_path):
    (tmp_path / "f").write_bytes("44\n445".encode("utf-16")[:-1])
    assert list(numbered_lines(tmp_path / "f")) == [(1, "44"), (2, "44\ufffd")]


@pytest.mark.parametrize("first", ["4", "x........", "hint", "zo", "position,move"])
def test_a_pipe_gives_each_line_as_it_arrives(monkeypatch, first):
    reading, writing = os.pipe()
    with open(reading) as stdin, open(writing, "wb", buffering=0) as pipe:
        monkeypatch.setattr(sys, "stdin", stdin)
        lines = numbered_lines("-")
        for number, line in enumerate([first, "♚", "44"], 1):
            pipe.write(f"{line}\n".encode())
            assert next(lines) == (number, line)
        lines.close()


def test_the_lines_of_a_file_may_differ_in_their_encoding(tmp_path):
    (tmp_path / "f").write_bytes("zo\nzoë\n".encode() + "# café\n".encode("cp1252") + "♚\n".encode("utf-8-sig"))
    assert [line for _, line in numbered_lines(tmp_path / "f")] == ["zo", "zoë", "# café", "♚"]


def test_a_position_with_bytes_that_could_not_be_decoded_is_refused():
    words = Game(initial="", moves=lambda word: "oë", play=str.__add__, outcome=lambda word: 1 if word[2:] else None)
    assert read_line(words, "zo").state == "zo"
    with pytest.raises(InputError, match="could not be decoded"):
        read_line(words, "zo\ufffd")


def test_play_refuses_an_overlong_line(cli):
    assert "longer than" in cli("play", "nim", "--engine", "python", stdin="a" * (MOST_CHARACTERS + 1), status=2).stderr


@pytest.mark.slow
def test_decisions_may_follow_millions_of_lines(tmp_path):
    (tmp_path / "f.csv").write_text("position,move\n" + "\n" * 2_000_000 + "3,a1\n")
    assert [row.line for row in decisions.read_decisions(nim(), str(tmp_path / "f.csv"))] == [2_000_002]


def test_a_dash_reads_standard_input_and_leaves_it_open(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO("\n".join(LINES).encode("utf-16"))))
    assert list(numbered_lines("-")) == list(enumerate(LINES, 1))
    assert not sys.stdin.closed


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"ok\n" + b"x" * (MOST_CHARACTERS + 1), "Line 2 .* longer than"),
        (b"first\n\0\1\2", "not text"),
        (b"a1\n" * 1000 + b"\0", "not text: line 1001"),
        (b"PK\x03\x04...", "workbook"),
        (gzip.compress(b"a1"), "compressed"),
    ],
    ids=["long", "binary", "zero", "workbook", "gzip"],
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

    monkeypatch.setattr(textfiles, "MOST_PIPED_BYTES", 1000)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(Endless())))
    with pytest.raises(InputError, match="more than 1,000 bytes"):
        list(decisions.read_decisions(nim(), "-"))


@pytest.mark.parametrize("name", ["rules.py", "tree.json"])
def test_a_huge_game_file_is_refused(tmp_path, monkeypatch, name):
    monkeypatch.setattr(arguments, "MOST_CHARACTERS", 100)
    monkeypatch.setattr(_text, "MOST_CHARACTERS", 100)
    (tmp_path / name).write_text("1" + " " * 100)
    with pytest.raises(InputError, match=r" 100 (bytes|characters)"):
        arguments.load_game(str(tmp_path / name))


def test_a_node_may_be_named_with_its_accent_typed_apart():
    assert graph('{"root": "e\\u0301", "nodes": {"a": {"value": 0}, "é": {"value": 1}}}').initial == 1


def test_a_graph_of_endless_brackets_is_refused_before_it_is_parsed():
    with pytest.raises(InputError, match="brackets"):
        graph('{"pad": [' + "[]," * 4_000_000)
