"""Boards in a word, sets as masks and shared work give Python's results, and are really used."""

import copy
import functools

import pytest
from support.compiled_functions import Compiled, blocks, compare, function_of, inputs_for, verdict
from support.generated_functions import BOARDS, function_body
from support.marks import one_quick_in

# None of these needs memory: each is done on words.
IN_WORDS = blocks(r"""
    b9[a], z6[b], s8[a], g3[b % 3][a % 3], g3[b], b40[a * 5]
    i = a % 9
    | return b9[:i] + (2,) + b9[i + 1 :], b9[:i] + b9[i + 1 :], b9[:i] + (None, "new") + b9[i:]
    i = a % 7
    | return s8[:i] + s8[0] + s8[i + 1 :], s8[:i] + "ab" + s8[i + 2 :], (*s8[:i], "x", *s8[i + 1 :])
    i = a % 3
    | return g3[:i] + (g3[i][:i] + ("x",) + g3[i][i + 1 :],) + g3[i + 1 :]
    i = a * 5 % 40
    | return b40[:i] + (b & 3,) + b40[i + 1 :], b40[:i] + b40[i + 1 :]
    x = list(s8)
    | x[a], x[b] = ".", s8[a]
    | return "".join(x)
    x = list(z6)
    | if a > 0: x[b] = 3
    | else: x[0], x[a % 6] = -1, z6[1]
    | return tuple(-cell for cell in reversed(x))
    x = list(g3)
    | x[b % 3] = g3[0][::-1]
    | return tuple(zip(*x))[a % 3]
    min(g3, g3[::-1], tuple(zip(*g3)), tuple(zip(*g3[::-1]))), max(s8, s8[::-1]), min(z6, tuple(-x for x in z6))
    b40 < b40[::-1], min(b40, b40[::-1], b40[1:] + b40[:1]), z6 <= z6[::-1], s8 > "ooo.....", g3 >= (("o",) * 3,) * 3
    b9.count(None), b9.count(a), b9.count(True), s8.count("x"), s8.count(s8[a]), b40.count(b), z6.count(b / 1)
    "x" in s8[:4], s8[0] in s8[1:], a in z6, None in b9, "?" in s8, (b > 0) in b40[3:]
    swap = {"x": "o", "o": "x", ".": None}
    | return tuple(tuple(swap[cell] for cell in row) for row in g3), tuple((0, 2, 1)[cell] for cell in b40[:9])[a]
    {0: "none", 1: "one"}.get(b40[a], "many"), {1: 5}.get(b9[b]), "abc"[z6[a]], {-1: 0, 0: 1, 1: 2, 2: 0}[z6[0]]
    (a, b) in spots, (b, 1) in spots, len(spots), a * 9 in m90, (a > 0, 1) in spots, a in spots
    len(spots - frozenset(((0, 0), (7, 7)))), len(spots & frozenset(((0, 1),)))
    len(spots.union(((a % 3, b % 4),))), len(m90.symmetric_difference((a % 90, 5, 5))), m90.isdisjoint((a, b))
    sum(r * c for r, c in spots), sum(x for x in (m90 if a > 0 else m90.difference(t)))
    total = 0
    | for r, c in sorted(spots): total = total * 3 % 1009 + r - c
    | return total
""")

# These go back to memory somewhere, or make the compiler take back a guess.
IN_MEMORY = blocks(r"""
    z6[:a] + (b,) + z6[a + 1 :], s8[:b] + s8[b + 1 :], (*b9[:a], a, *b9[a:])
    i = a % 6
    | return z6[:i] + (a * 9,) + z6[i + 1 :], z6[:i] + (a > 0,) + z6[i + 1 :], z6[:i] + (0.5,) + z6[i + 1 :]
    i = a % 6
    | return z6[:i] + v + z6[i + 1 :], z6[:i] + ((1, 2),) + z6[i + 1 :], z6[:i] + z6[::-1][i + 1 :]
    x = list(z6)
    | x[b] = a * 100
    | x[a % 6] = "far"
    | return x
    x = list(b9)
    | y = x
    | if a > 0: y[b] = None
    | if b > 0: x.append(1)
    | return x, len(y)
    x = [list(row) for row in g3]
    | x[a % 3][b % 3] = "?"
    | for i in v: x[i % 3][0] = x[0][i % 3]
    | return tuple(map(tuple, x)), [len(row) for row in x]
    x = list(t)
    | for i in v: x[i] += 1
    | for cell in x: x[cell % 4] = 0
    | return x
    x = list(t)
    | for i in v: x[i] += 1
    | for cell in x:
    |     if cell > 2 and len(x) < 9: x.append(cell - 1)
    | return x
    sorted(spots | {(a, b)}), sorted(spots ^ {(a, b), (0, 0)}), sorted(spots - {(a, b)}), sorted(spots & set(zip(t, v)))
    sorted(m90 | {a}), sorted(frozenset(range(5, 9)) - m90), sorted(frozenset(range(200)) - m90)[:3]
    sorted(m90 | f), sorted(m90 - f), sorted(f & m90), m90 >= f, f <= m90, m90 - f <= m90, m90 == m90 - f
    x = sorted(spots)
    | for r, c in x:
    |     if r == 1 and len(x) < 9: x.append((c, 5))
    | return x, x[0], sorted(spots, reverse=True), sorted(spots, reverse=a > 0)
    x = spots
    | for i in v: x = x - {(i, i)} | {(0, i % 4)}
    | return sorted(x)
    bool([x for x in v if x > a]), not [r for r, c in spots if c > b], bool([6 // x for x in v])
    x = [cell for cell in v if cell > b]
    | return x[-1] if x else None
    seen = []
    | return bool([seen.append(x) for x in v]), seen
    bool([t[x + 1] for x in v])
    last, total = [], 0
    | for x in v:
    |     total += last[-1] if last else 100
    |     last = [cell for cell in t if cell > x]
    | return total
    x = [cell for cell in v if cell > 1]
    | if a > 0: x.append(a)
    | return bool(x)
    len([x for x in v if x > a]) == 0, len([x for x in t if x < b]) > 0, len(v) != 0, len([x for x in v if x]) > 0.5
    seen = {a * 10, 63}
    | for x in v: seen.add(x * 21)
    | seen.discard(b * 21); seen.discard(t[0] * 21); seen ^= {0, -21}
    | return [x * 21 in seen for x in range(-2, 5)], a * 10 in seen, 63.0 in seen, (b > 0) in seen, sorted(seen)
    seen = set(zip(t, v))
    | seen.add((a, b)); seen -= {(1, 1), (t[0], 3)}; seen.update((x, x + 6) for x in t)
    | return [(r, c) in seen for r in (-1, 0, 1, 3) for c in (-1, 0, 1, 7, 8)], (a, b) in seen, a in seen
""")


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    return functools.partial(function_of, folder=tmp_path_factory.mktemp("cases"))


@pytest.mark.parametrize("case", one_quick_in(10, IN_WORDS + IN_MEMORY), ids=lambda case: case[:40])
def test_same_result_as_python(case, written):
    causes, answered = compare(written(case))
    assert not causes
    assert answered >= 10


@pytest.mark.parametrize("case", one_quick_in(20, IN_WORDS), ids=lambda case: case[:40])
def test_same_result_with_wide_ints(case, written):
    assert not compare(written(case), width=128, count=60)[0]


@pytest.mark.parametrize("case", one_quick_in(10, IN_WORDS), ids=lambda case: case[:40])
def test_no_memory_is_taken(case, written):
    function = written(case)
    traps = Compiled(function, inputs_for(function, 200)).lowered.traps
    assert "MEMORY" not in {cause.name for cause, _ in traps}


@pytest.mark.parametrize("case", ["sorted(m90 | {a > 0})", "sorted(spots | {(a > 0, 1)})"])
def test_a_bit_never_stands_for_a_member_of_another_type(case, written):
    assert verdict(written(case)) == "refused"


@pytest.mark.parametrize("seed", one_quick_in(12, range(12)))
def test_generated_functions_of_boards(seed, written):
    print(function_body(seed, BOARDS))
    assert verdict(written(function_body(seed, BOARDS)), count=60) == "exact"


def free_cells(board):
    return [at for at, cell in enumerate(board) if cell is None]


def weight(board, player):
    return sum(at * at for at, cell in enumerate(board) if cell == player)


def shares_a_list(b9, a):
    return len(free_cells(b9)) if a > 0 else None, free_cells(b9)[-1:], sum(free_cells(b9))


def shares_in_a_loop(b9, v):
    return [weight(b9, 1) * x + weight(b9, 2) for x in v]


def changes_its_copy(b9, a):
    mine = free_cells(b9)
    mine.append(a)
    return mine, free_cells(b9)


def copies_two(b9, a):
    two = copy.deepcopy([free_cells(b9), free_cells(b9)])
    two[0].append(a)
    return two


@pytest.mark.parametrize(
    ("function", "is_shared"),
    [(shares_a_list, True), (shares_in_a_loop, True), (changes_its_copy, False), (copies_two, False)],
)
def test_a_repeated_call_runs_once_unless_its_result_is_changed(function, is_shared):
    assert compare(function) == (set(), 200)
    text = Compiled(function, inputs_for(function, 200)).lowered.text
    assert ("alloca [7 x i64]" in text) == is_shared
