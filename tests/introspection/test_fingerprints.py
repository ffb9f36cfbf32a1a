"""A game's fingerprint changes with everything that can change a verdict, and with nothing else."""

import json
import linecache
import os
import subprocess
import sys
from dataclasses import dataclass, field, replace
from functools import wraps
from itertools import count
from pathlib import Path
from types import ModuleType

import chess.variant
import pytest
from easyAI.games import GameOfBones
from fixtures import own_games, released, towers
from support.paths import CORPUS, FIXTURES
from toolz import compose

from fminimax import Game, InputError, StorageError, games, load, solve
from fminimax.adapters import from_chess, from_easyai, from_openspiel, from_state
from fminimax.games import connect_four, kalah, nim, tic_tac_toe, tree
from fminimax.games._bundled import BUNDLED
from fminimax.introspection.fingerprints import fingerprint, quick_digest
from fminimax.storage import identity as identities
from fminimax.storage.identity import identity

HELPERS = "STEP = 1\ndef less(n, by):\n    return n - by * STEP\ndef unused():\n    return 'idle'\n"
RULES = '''
import functools
import math
from dataclasses import dataclass, replace
from collections import defaultdict
import numpy as np
import pile_helpers
from fminimax import Game, Notation

TAKES = {"few": [1, 2], "many": [3]}
NAMES = {"few", "many"}
FLOORS = np.array([0, 0])
EXTRA = defaultdict(int)
MEMO = {}
calls = 0

@dataclass(frozen=True)
class Pile:
    left: int
    BOTTOM = 0

    @property
    def empty(self):
        return self.left <= self.BOTTOM

    def draw(self):
        return "|" * self.left

class Judge:
    def __init__(self, prize):
        self.prize, self.seen = prize, {}

    def outcome(self, pile):
        self.seen[pile] = True
        return -self.prize if pile.empty else None

@functools.cache
def takes(name):
    return TAKES[name]

def moves(pile):
    """The takes."""
    global calls
    calls += 1
    if pile not in MEMO:
        MEMO[pile] = [take + EXTRA[take] for name in sorted(NAMES) for take in takes(name)]  # a comment
    return MEMO[pile]

def make(scale=1):
    def play(pile: Pile, take, least=-4, memo={}) -> Pile:
        left: int = pile_helpers.less(pile.left, take * scale)
        memo[pile, take] = left
        return replace(pile, left=max(least, math.floor(left) + int(FLOORS[0])))

    return Game(
        initial=Pile(9),
        moves=moves,
        play=play,
        outcome=Judge(1).outcome,
        priority=lambda pile, take: take + 5,
        notation=Notation(draw=Pile.draw),
    )

game = make()
'''


@pytest.fixture
def written(tmp_path, monkeypatch):
    """The game of RULES after an edit, in a folder and a module of its own."""
    numbers = count()

    def run(name, text, has_source):
        path = tmp_path / str(next(numbers)) / f"{name}.py"
        path.parent.mkdir()
        module = ModuleType(name)
        monkeypatch.setitem(sys.modules, name, module)
        if has_source:
            path.write_text(text)
            module.__file__ = str(path)
        exec(compile(text, str(path) if has_source else "<stdin>", "exec"), vars(module))
        return module

    def game(old="", new="", name="pile", has_source=True):
        assert old in RULES + HELPERS
        run("pile_helpers", HELPERS.replace(old, new, 1), has_source)
        return run(name, RULES.replace(old, new, 1), has_source).game

    return game


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("# a comment", "# another"),
        ('"""The takes."""', ""),
        ("def moves(pile):", "\n\ndef moves(\n    pile: 'Pile',\n):\n"),
        ("left: int = ", "left = "),
        ("Pile(9)", "Pile(12)"),
        ("take + 5", "take + 6"),
        ('"|"', '"*"'),
        ("'idle'", "'busy'"),
        ('{"few": [1, 2], "many": [3]}', "dict(few=[1, 2], many=[3])"),
    ],
)
def test_what_decides_no_verdict_does_not_count(written, old, new):
    assert fingerprint(written(old, new, name="__rules__")).source == fingerprint(written()).source


@pytest.mark.parametrize("name", ["chess", "code", "numpy_rules"])
def test_a_module_that_is_named_like_a_library_is_the_users_own(written, name):
    assert fingerprint(written(name=name)).source == fingerprint(written()).source


@pytest.mark.parametrize("has_source", [True, False])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("take * scale", "take + scale"),
        ("make()", "make(2)"),
        ("least=-4", "least=-5"),
        ("[1, 2]", "[1, 4]"),
        ('NAMES = {"few", "many"}', 'NAMES = {"few"}'),
        ("[0, 0]", "[-1, 0]"),
        ("defaultdict(int)", "defaultdict(int, {1: 1})"),
        ("return TAKES[name]", "return TAKES[name][:1]"),
        ("STEP = 1", "STEP = 2"),
        ("n - by", "n - 1 - by"),
        ("import math", "import numpy as math"),
        ("<= self.BOTTOM", "< self.BOTTOM"),
        ("BOTTOM = 0", "BOTTOM = 1"),
        ("Judge(1)", "Judge(-1)"),
        ("Judge(1)", "Judge(1.0)"),
        ("-self.prize", "self.prize"),
        ('{"few": [1, 2], "many": [3]}', '{"many": [3], "few": [1, 2]}'),
        ("MEMO = {}", "MEMO = {1: 2}"),
        ("calls = 0", "calls = 1"),
        ("memo={}", "memo={1: 2}"),
        ("prize, {}", "prize, {1: 2}"),
        ("defaultdict(int)", "defaultdict(int, {1: 0})"),
    ],
)
def test_every_rule_helper_constant_and_argument_counts(written, old, new, has_source):
    edited, plain = fingerprint(written(old, new, has_source=has_source)), fingerprint(written(has_source=has_source))
    assert edited.source.whole != plain.source.whole
    assert edited.bytecode.whole != plain.bytecode.whole


@pytest.mark.parametrize("has_source", [True, False])
def test_rules_that_fill_a_memo_open_their_own_file(written, tmp_path, has_source):
    solution = solve(written(has_source=has_source), engine="python")
    solution.save(tmp_path / "pile.fmx")
    loaded = load(tmp_path / "pile.fmx", written(has_source=has_source))
    assert {pile.left: verdict for pile, verdict in loaded.items()} == {pile.left: v for pile, v in solution.items()}


@pytest.mark.parametrize(("new", "opens"), [("return TAKES[name]  # noted", True), ("return TAKES[name][:1]", False)])
def test_a_file_edited_after_import_is_judged_by_the_code_that_ran(written, tmp_path, new, opens):
    solution = solve(written(), engine="python")
    edited = RULES.replace("return TAKES[name]", new).replace("import math", "import math\n\n\n")
    Path(solution.game.moves.__code__.co_filename).write_text(edited)
    linecache.clearcache()
    solution.save(tmp_path / "pile.fmx")
    assert len(load(tmp_path / "pile.fmx", written())) == len(solution)
    if opens:
        assert len(load(tmp_path / "pile.fmx", written("return TAKES[name]", new))) == len(solution)
    else:
        with pytest.raises(StorageError, match="other rules: another game"):
            load(tmp_path / "pile.fmx", written("return TAKES[name]", new))


def test_rules_made_of_library_objects_count_by_their_contents():
    def game(table, sign=abs):
        return replace(nim(), outcome=compose(sign, table.get))

    assert fingerprint(game({0: 1})) == fingerprint(game({0: 1}))
    assert len({fingerprint(each) for each in (game({0: 1}), game({0: 2}), game({0: 1}, int))}) == 3


def test_deep_and_circular_constants_are_followed():
    def game(leaf):
        chain = [leaf]
        chain.append(chain)
        for _ in range(5000):
            chain = [chain, chain]
        return replace(nim(), outcome=lambda heaps: chain)

    assert fingerprint(game(1)) == fingerprint(game(1)) != fingerprint(game(2))


def test_objects_count_by_all_that_the_rules_can_read():
    class Points(int):
        pass

    def game(leaf):
        node = Link(Points(leaf))
        for _ in range(2000):
            node = Link(node)
        return replace(nim(), outcome=lambda heaps: node.below)

    class Link:
        def __init__(self, below):
            self.below = below

    assert fingerprint(game(1)) == fingerprint(game(1)) != fingerprint(game(2))


def test_a_game_built_on_another_counts_its_rules_but_not_its_start():
    def reversed_outcome(base):
        return replace(base, outcome=lambda state: base.outcome(state) and -base.outcome(state))

    assert fingerprint(reversed_outcome(nim(3))) == fingerprint(reversed_outcome(nim(4)))
    assert fingerprint(reversed_outcome(nim(3))) != fingerprint(reversed_outcome(nim(3, misere=True)))


def test_known_verdicts_must_come_from_the_same_rules():
    known = solve(kalah(2, 1), engine="python")
    assert solve(kalah(2, 2), known=known, engine="python").verdict == solve(kalah(2, 2), engine="python").verdict
    with pytest.raises(InputError, match="other rules"):
        solve(kalah(3, 1), known=known)


def test_the_options_of_an_adapted_game_count():
    pyspiel = pytest.importorskip("pyspiel")

    def game(misere):
        return from_openspiel(pyspiel.load_game("nim", {"pile_sizes": "1;2", "is_misere": misere}))

    assert fingerprint(game(True)) == fingerprint(game(True)) != fingerprint(game(False))
    keys = None, lambda state: str(state), lambda state: 0
    assert len({fingerprint(from_openspiel("nim", key=key)).source.code for key in keys}) == len(keys)


def test_a_changed_rule_voids_a_declared_identity():
    game = nim()

    @wraps(game.outcome)
    def wrapper(heaps):
        return game.outcome(heaps) and 1

    changes = {"outcome": wrapper}, {"moves": game.play}, {"outcome": nim(misere=True).outcome}, {"again": game.stage}
    codes = {fingerprint(each).source.code for each in (game, *(replace(game, **change) for change in changes))}
    assert len(codes) == len(changes) + 1
    assert fingerprint(replace(game, initial=(9, 9), bounds=None, notation=None)) == fingerprint(game)


def test_every_argument_that_changes_a_bundled_or_adapted_game_counts():
    def graph(**changes):
        return games.graph(
            {"root": "a", "nodes": {"a": {"player": "max", "moves": {"m": "b"}}, "b": {"value": 1}} | changes}
        )

    class Prizes(own_games.Sticks):
        def evaluate(self):
            return -2 * self.sign

    Prizes.__name__ = "Sticks"
    bones, board = GameOfBones(), chess.Board()
    different = [
        *(make() for make in BUNDLED.values()),
        *(connect_four(6, 6), connect_four(7, 5), tic_tac_toe(4), tic_tac_toe(3, 4), tic_tac_toe(k=2), kalah(5)),
        *(games.othello(6, 4), games.othello(4, 6), games.othello(4, 6, empties_to_winner=True), nim(misere=True)),
        *(games.dots_and_boxes(1, 3), games.dots_and_boxes(3, 1), tree([1, [2]]), tree([[1], 2]), tree([1, [3]])),
        *(graph(), graph(b={"value": 2}), graph(b={"value": -1, "player": "min"})),
        *(from_chess(board), from_chess(history=False), from_chess(chess.variant.AtomicBoard())),
        *(from_easyai(bones), from_easyai(bones, win_score=5), from_easyai(bones, lambda game: 1)),
        *(from_easyai(bones, lambda game: 2), from_state(own_games.Sticks(3)), from_state(Prizes(3))),
    ]
    assert len({fingerprint(game).source.code for game in different}) == len(different)


PINNED = {name: make for name, (make, _) in released.SOLVED.items()} | {"towers": towers.game}


def digests(game):
    parts = identity(game, game.stage is not None, game.notation is not None)
    return " ".join(digest[:6] for part in parts.values() for digest in part.source)


@pytest.mark.parametrize("name", PINNED)
def test_digests_stay_as_they_are_in_every_version_of_python(name, monkeypatch):
    """If this fails, users' files are refused. Only a new `revision` of a bundled game is a reason to change one."""
    monkeypatch.setattr(towers, "TALLEST", {})  # a memo counts in the whole digest, and other tests fill this one
    assert digests(released.made(PINNED[name])) == json.loads((FIXTURES / "digests.json").read_text())[name]


def prize_game(prizes):
    def outcome(state, prizes=prizes):
        prizes = list(prizes)
        prizes.append(0)
        return None if state < 0 else prizes[state]

    return Game(initial=-1, moves=lambda state: range(len(prizes)), play=lambda state, move: move, outcome=outcome)


def test_one_changed_entry_of_a_table_is_found(tmp_path, monkeypatch):
    monkeypatch.setattr(identities, "MANY", 10)
    prizes = [1] * 500
    solution = solve(prize_game(prizes), engine="python")
    solution.save(tmp_path / "prizes.fmx")
    for place in 0, 123, 499:
        changed = prize_game([*prizes[:place], 5, *prizes[place + 1 :]])
        with pytest.raises(StorageError, match=f"verdict of {place} does not follow"):
            load(tmp_path / "prizes.fmx", changed)
        with pytest.raises(InputError, match=f"verdict of {place} does not follow"):
            solve(changed, known=solution)


def test_a_table_that_changed_under_a_solution_is_found(tmp_path):
    prizes = [1] * 500
    solution = solve(game := prize_game(prizes), engine="python")
    prizes[123] = 5
    with pytest.raises(InputError, match="other rules"):
        solve(game, known=solution)
    with pytest.raises(StorageError, match="changed since"):
        solution.save(tmp_path / "prizes.fmx")


def test_a_counter_in_a_record_and_a_table_made_on_first_use_keep_the_file(tmp_path):
    @dataclass
    class Judge:
        calls: int = 0
        ends: tuple | None = None

        def outcome(self, heaps):
            self.calls, self.ends = self.calls + 1, self.ends or (-1, None)
            return self.ends[any(heaps)]

    solution = solve(replace(nim(), outcome=Judge().outcome), engine="python")
    solution.save(tmp_path / "nim.fmx")
    assert dict(load(tmp_path / "nim.fmx", replace(nim(), outcome=Judge().outcome))) == dict(solution)


def test_options_that_look_like_a_cache_count():
    def take_away(**options):
        def moves(left):
            return range(1, min(left, options.setdefault("most", 3)) + 1)

        return Game(initial=12, moves=moves, play=lambda left, n: left - n, outcome=lambda left: None if left else -1)

    known = solve(take_away(most=3))
    assert solve(take_away(), 13, known=known).verdict == (1, 7)
    with pytest.raises(InputError, match="other rules"):
        solve(take_away(most=4), known=known)


def test_options_that_a_state_carries_but_is_not_compared_by_count():
    @dataclass(frozen=True)
    class Pile:
        left: int
        most: int = field(compare=False)

    def game(*start):
        return Game(
            initial=Pile(*start),
            moves=lambda pile: range(1, min(pile.left, pile.most) + 1),
            play=lambda pile, take: Pile(pile.left - take, pile.most),
            outcome=lambda pile: None if pile.left else -1,
        )

    known = solve(game(8, 3))
    assert solve(game(9, 3), known=known).verdict == (1, 5)
    with pytest.raises(InputError, match="other rules"):
        solve(game(8, 4), known=known)
    with pytest.raises(InputError, match="other rules"):
        solve(from_state(Carrier(8, 4)), known=solve(from_state(Carrier(8, 3))))
    assert solve(from_state(Carrier(9, 3)), known=solve(from_state(Carrier(8, 3)))).verdict == (1, 5)


@dataclass(frozen=True)
class Carrier:
    left: int
    most: int = field(compare=False)
    sign: int = 1

    def get_legal_moves(self):
        return range(1, min(self.left, self.most) + 1)

    def make_move(self, take):
        return Carrier(self.left - take, self.most, -self.sign)

    def is_terminal(self):
        return not self.left

    def evaluate(self):
        return -self.sign


@pytest.mark.parametrize(
    "body",
    [
        "return getattr(Box, 'pri' + 'ze')",
        "return globals()['PRI' + 'ZE']",
        "return int('{0.prize}'.format(Box))",
        "match Box():\n        case Box(prize=prize): return prize",
        "return Box().secret()",
        "return [PRIZE for PRIZE in [0]][0] + PRIZE",
    ],
)
def test_indirect_ways_of_reading_count(tmp_path, body):
    def whole(prize):
        text = (
            f"PRIZE = {prize}\nclass Box:\n    prize = __hidden = {prize}\n    def secret(self): return self.__hidden\n"
        )
        (path := tmp_path / f"rules{prize}.py").write_text(f"{text}def outcome(state):\n    {body}\n")
        exec(compile(path.read_text(), str(path), "exec"), scope := {})
        assert scope["outcome"](0) == prize
        return fingerprint(replace(nim(), outcome=scope["outcome"])).source.whole

    assert whole(1) == whole(1) != whole(2)


_ROUND_TRIP = """
import runpy, sys
from pathlib import Path
from fminimax import load, solve
for file in sorted(Path(sys.argv[1]).glob("[!_]*.py")):
    game, path = runpy.run_path(str(file), run_name=sys.argv[2])["game"], Path(file.stem + ".fmx")
    state = game.initial
    while game.outcome(after := game.play(state, min(game.moves(state), key=repr))) is None and file.stem != "achi":
        state = after
    if file.stem == "achi":
        solution = solve(game, state, known={state: (0, None)}, engine="python")
    else:
        solution = solve(game, state, engine="python")
    if path.exists():
        assert dict(load(path, game)) == dict(solution), file
        print(file.stem)
    else:
        solution.save(path)
"""


@pytest.mark.slow
def test_files_open_in_another_process_under_another_hash_seed_and_module_name(tmp_path):
    names = "achi", "col", "fox_and_hounds", "notakto", "order_and_chaos", "oware", "sim"
    for seed, module in ("1", "__main__"), ("2", "rules"):
        (folder := tmp_path / seed).mkdir()
        for name in names:
            (folder / f"{name}.py").write_text((CORPUS / f"{name}.py").read_text())
        command = [sys.executable, "-c", _ROUND_TRIP, folder, module]
        done = subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONHASHSEED": seed}, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
    assert tuple(done.stdout.decode().split()) == names


def test_the_fixture_tells_its_arguments_apart():
    assert fingerprint(towers.game(turns=3)) == fingerprint(towers.game()) != fingerprint(towers.game(height=3))


@pytest.mark.parametrize("name", PINNED)
def test_ordinary_rules_have_a_quick_digest_unless_it_has_no_room(name):
    """Without one, saving a large solution checks every position."""
    game = released.made(PINNED[name])
    assert quick_digest(game, 100_000) == quick_digest(game, 100_000) is not None
    assert quick_digest(game, 1) is None
