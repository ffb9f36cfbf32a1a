import json
import linecache
import os
import subprocess
import sys
from dataclasses import replace
from itertools import count
from pathlib import Path
from types import ModuleType

import pyspiel
import pytest
from fixtures import towers
from toolz import compose

from fminimax import InputError, StorageError, load, solve
from fminimax.adapters import from_openspiel
from fminimax.fingerprints import fingerprint
from fminimax.games import connect_four, kalah, nim, tic_tac_toe, tree
from fminimax.games._bundled import BUNDLED
from fminimax.storage.identity import identity

TESTS = Path(__file__).parent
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
        ('{"few": [1, 2], "many": [3]}', "dict(many=[3], few=[1, 2])"),
    ],
)
def test_what_decides_no_verdict_does_not_count(written, old, new):
    assert fingerprint(written(old, new, name="__rules__")) == fingerprint(written())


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
    ],
)
def test_every_rule_helper_constant_and_argument_counts(written, old, new, has_source):
    assert fingerprint(written(old, new, has_source=has_source)) != fingerprint(written(has_source=has_source))


@pytest.mark.parametrize("has_source", [True, False])
def test_caches_and_counters_do_not_count(written, tmp_path, has_source):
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
    games = connect_four(4, 4), connect_four(4, 5), tic_tac_toe(), tic_tac_toe(k=2), tree([1, 2]), tree([1, 3])
    assert len(set(map(fingerprint, games))) == len(games)


def test_the_options_of_an_adapted_game_count():
    def game(misere):
        return from_openspiel(pyspiel.load_game("nim", {"pile_sizes": "1;2", "is_misere": misere}))

    assert fingerprint(game(True)) == fingerprint(game(True)) != fingerprint(game(False))


def test_a_reworded_function_can_keep_its_old_fingerprint():
    def outcome(heaps):
        return None if sum(heaps) else -1

    assert fingerprint(replace(nim(), outcome=outcome)) != fingerprint(nim())
    outcome.worded_as = nim().outcome
    assert fingerprint(replace(nim(), outcome=outcome)) == fingerprint(nim())


def bundled_digests():
    games = {name: make() for name, make in BUNDLED.items()}
    parts = {name: identity(game, game.stage is not None) for name, game in games.items()}
    return {name: {part: source for part, (source, _) in digests.items()} for name, digests in parts.items()}


def test_files_of_the_bundled_games_still_open():
    """If this fails, users' files of that game are refused. See `worded_as` in fminimax/fingerprints."""
    now = bundled_digests()
    for name, released in json.loads((TESTS / "fixtures" / "bundled-digests.json").read_text()).items():
        assert released.items() <= now[name].items(), name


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


def test_files_open_in_another_process_under_another_hash_seed_and_module_name(tmp_path):
    names = "achi", "col", "fox_and_hounds", "notakto", "order_and_chaos", "oware", "sim"
    for seed, module in ("1", "__main__"), ("2", "rules"):
        (folder := tmp_path / seed).mkdir()
        for name in names:
            (folder / f"{name}.py").write_text((TESTS / "corpus" / f"{name}.py").read_text())
        command = [sys.executable, "-c", _ROUND_TRIP, folder, module]
        done = subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONHASHSEED": seed}, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
    assert tuple(done.stdout.decode().split()) == names


def test_the_fixture_tells_its_arguments_apart():
    assert fingerprint(towers.game(turns=3)) == fingerprint(towers.game()) != fingerprint(towers.game(height=3))
