"""toolz, pmaps, large constants, digits and tagged tuples inside rules, compiled and run beside Python."""

import pytest
from support.compiled_functions import blocks, compare, function_of, verdict
from support.marks import one_quick_in

from fminimax.compiler.ir.context import Refusal

# These compile, and trap exactly where Python raises.
EXACT = blocks(r"""
    affine(a)(b), affine(a, b), affine()(a)(b), affine(shift=a)(2)(b), affine(a)(x=b), affine(x=a)(scale=b, shift=1)
    toolz.curry(lambda x, y, z=1: x - y * z)(a)(b), toolz.curry(affine, a)(b), toolz.curry(operator.sub)(a)(b)
    memo_gap(a, b), memo_gap(2, 5), memo_scaled(a)(b, scale=2), SEEDED(3), toolz.flip(operator.sub, a)(b)
    NEGATED_SUM(t), EXTREMES(t), toolz.juxt([sum, len])(v), toolz.juxt(abs)(a), toolz.complement(bool)(a)
    Fraction(a % 99, b % 7 - 3).numerator, Fraction(a % 99, b % 7 - 3).denominator
    p, q = Fraction(a % 9, 6), Fraction(2, b % 5 - 2)
    | return [(r.numerator, r.denominator) for r in (1 - p, p + q, p - q, p * q, q * 3, q / p, 2 / q, p + 1)]
    toolz.compose(abs, operator.sub)(a, b), toolz.compose_left(sorted, tuple)(v), toolz.compose()(a), toolz.pipe(a)
    toolz.pipe(v, tc.filter(lambda x: x > b), tc.map(affine(a)), tc.sorted(key=lambda x: x % 3), tc.take(3), list)
    toolz.pipe(t, tc.sliding_window(2), tc.map(sum), tc.reduce(max)), functools.partial(affine, shift=b)(a, 2)
    toolz.thread_first(a, abs, (operator.sub, b)), toolz.thread_last(v, (map, abs), list), toolz.do(abs, a)
    list(toolz.sliding_window(b, v)), list(toolz.sliding_window(3, list(t))), list(toolz.sliding_window(2, s))
    list(toolz.partition(b, v)), list(toolz.partition(b, v, pad=None)), list(toolz.partition_all(b, iter(v)))
    list(toolz.take(b, v)), list(toolz.drop(b, v)), list(toolz.take_nth(b, t)), list(toolz.remove(None, v))
    toolz.first(v), toolz.second(v), toolz.last(v), toolz.nth(b, t), toolz.nth(b, iter(t)), toolz.last(iter(v))
    toolz.tail(b, v), toolz.tail(b, list(v)), toolz.count(v), toolz.count(x for x in v if x), toolz.isdistinct(v)
    toolz.tail(b, iter(v))
    list(toolz.concat([v, t])), list(toolz.concatv(v, [a])), list(toolz.mapcat(range, t)), list(toolz.cons(a, v))
    list(toolz.unique(v)), list(toolz.unique(v, key=abs)), list(toolz.interpose(a, v)), list(toolz.partitionby(bool, v))
    list(toolz.accumulate(max, v)), list(toolz.accumulate(operator.add, v, a)), toolz.nth(3, toolz.iterate(abs, a))
    toolz.get(a, v, None), toolz.get([0, b], t), toolz.get(a, dict(zip(t, v)), 9), toolz.get(b, board, "-")
    list(toolz.pluck(1, zip(t, v))), list(toolz.pluck([1, 0], zip(t, v))), list(toolz.pluck(b, [v, t], None))
    toolz.frequencies(v), toolz.countby(abs, v), toolz.groupby(abs, v), toolz.groupby(0, zip(t, v))
    toolz.reduceby(abs, operator.add, v), toolz.reduceby(abs, max, v, a), toolz.reduceby(abs, max, v, int)
    d = dict(zip(t, v))
    | return toolz.valmap(abs, d), toolz.keymap(bool, d), toolz.itemmap(reversed, d), toolz.assoc(d, a, b)
    d = dict(zip(t, v))
    | return toolz.valfilter(bool, d), toolz.keyfilter(bool, d), tc.itemfilter(all)(d), sorted(toolz.dissoc(d, b))
    d = dict(zip(t, v))
    | return toolz.merge(d, {a: b}), tc.merge([d, d]), toolz.merge_with(sum, d, {1: a})
    d = {1: {2: a}}
    | return toolz.get_in([b, 2], d), toolz.get_in([1, 2, 3], d, 7), toolz.assoc_in(d, [b, 0], a)
    toolz.update_in({1: a}, [b], lambda x: x + 1, 0)
    list(reversed(board.values() if a > 3 else frozenset(v) if a < -3 else v))
    board.get(a), board.get(a, "-"), a in board, len(board), bool(board), board.set(b, "o"), board.discard(a)
    board[b], board.remove(b)
    board.set("turn", a).turn, board.set(None, a).get(None), board.update({b: "x", 0: "o"}), board + CORNERS
    board.update({x: "o" for x in v}), CORNERS.set(b, "o"), CORNERS.update(board), pmap().set(b, a), pmap(board)
    board.update_with(max, {b: "p"}), pmap(zip(t, v)), pyrsistent.m(x=a, y=b), pmap({"x": a}).set("y", b)
    board == CORNERS, board.discard(b) == board, pmap({1 - x: mark for x, mark in board.items()}) == board
    sorted(board), sorted(board.items()), sorted(board.values()), board.keys(), len(board.values()), min(board)
    "x" in board.values(), (b, "x") in board.items(), b in board.keys(), sum(x for x, m in board.items() if m == "o")
    piles[a % 2, b], piles.get((a, b)), sum(piles.values()), piles.set((1, a % 2), b), piles.remove((0, 0))
    d = dict(board)
    | d[b] = "x"
    | d.pop(a, None)
    | return pmap(d), pmap({**board, 0: "o"}), pmap(toolz.valmap(str.upper, board))
    Counter(board.values())["x"], sorted(toolz.frequencies(piles.values()).items()), {x: a for x in f}.get(4)
    for x in v: board = board.set(x, "x") if x % 2 else board.discard(x)
    | return board
    [x for x, _ in CORNERS.items() if x > a], sorted(CORNERS.values()), {board: 1}[board]
    p.transform([b], a), p.transform((a % 5,), abs, [0], lambda x: x + b), board.transform([b], str.upper)
    Bank(cash=a, turn=p).transform(["turn", b], pyrsistent.inc).turn, p.transform([], len), PURSE.transform(["cash"], a)
    pmap({"x": p, "y": p}).transform(("xy"[a % 2], b), 7), Shelf(items=p).transform(["items", b], a)["items"]
    chr(97 + a), chr(ord(s[0]) + b) + "1", ord(s[:1]), ord(s[-1:] + "")
    sorted((a, b)), sorted([Vec(a, b), Vec(b, a)]), sorted((s, 'ab')), sorted((b / 1, b)), sorted([list(v), [a]])
    chr(97 + a) == chr(97 + b), chr(97 + a) < chr(97 + b), 'abc'[b % 3] == 'cab'[a % 3], sorted((a, b), reverse=b > 0)
    a if b else typing.assert_never(b)
    list(zip(itertools.count(a), v)), list(zip(v, itertools.count(), t)), list(map(pow, v, itertools.repeat(2)))
    list(zip(v, itertools.cycle(t[:b]))), list(itertools.islice(itertools.cycle(v), 7))
    steps = []
    | return list(zip(v, toolz.iterate(lambda x: pushed(steps, x), 0), t)), steps
    m = [("drop", a), ("move", (a, b)), ("pass",)][b % 3]
    | if m[0] == "drop": return m[1] + 1
    | if m[0] == "move": return m[1][0] - m[1][1]
    | return 0
    m = [("drop", a), ("move", (a, b)), ("pass",)][b % 3]
    | match m:
    |     case ("drop", x): return t[x % 4] * x
    |     case ("move", (x, y)): return x - y
    |     case ("pass",): return 0
    kind, *rest = [("drop", a), ("move", a, b), ("pass",)][b % 3]
    | return rest[0] - rest[1] if kind == "move" else divmod(rest[0], 3) if kind == "drop" else 0
    kind, x = [("drop", a), ("move", (a, b)), ("pass", None)][b % 3]
    | return (1 << x % 4, x < 3, int(x), abs(x), t[:x], x in range(3), max(x, 1), -x) if kind == "drop" else 0
    kind, x = [("drop", a), ("move", (a, b)), ("pass", None)][b % 3]
    | return (sum(x), min(x), x + (1,), x[::-1], len(x), sorted(x), pair(*x)) if kind == "move" else 0
    m = [("drop", a), ("move", (a, b)), "pass"][b % 3]
    | return 0 if m == "pass" else round(m[1] / 2) + math.floor(m[1]) if m[0] == "drop" else m[1][0] + 1
    m = [("drop", a), ("take", frozenset(v)), ("pass",), ("say", s)][b % 4]
    | return m[1] & 3 if m[0] == "drop" else f - m[1] if m[0] == "take" else m[-1].upper()
    m = [("drop", a), ("move", (a, b)), ("pass",)][b % 3]
    | return {"drop": lambda x: x + 1, "move": lambda x: x[0], "pass": lambda: 0}[m[0]](*m[1:])
    sorted([("drop", x) for x in v] + [("move", (x, a)) for x in t] + [("pass",)])
    m = [("drop", a), ("move", Vec(a, b)), ("pass",)][b % 3]
    | return m[1].x if m[0] == "move" else m[1] + 2 if m[0] == "drop" else 0
    s in LEXICON, s in WORDS, s + "a" in MIRRORS, MIRRORS.get(s), s[:2] in ("ab", "ba", "", "B")
    SPARSE.get(a), SPARSE.get(a**3), big in SPARSE, SPARSE[a > 0], SPARSE.get(a / 1), SPARSE.get(c[0])
    BOOK.get(t), BOOK.get(v), BOOK.get(Vec(a, b)), BOOK.get((s[:1], c[0])), BOOK.get(((c[0], b), v))
    BOOK.get(Side.LEFT if a else b), BOOK.get(Level.HIGH if a else b > 0), BOOK.get(f), BOOK.get(a or s)
    [word for word in WORDS if word.startswith(s)], WORDS[a], max(s, WORDS[b], "b")
    str(a), repr(big), str(a > 0), f"{a}-{b > 0}", str(s), str(c[0]), "".join(map(str, v)), int(str(big))
    str(a) in "10", str(b) == "-1", len(str(big)), [int(digit) for digit in str(abs(big))]
    s * 9 in LEXICON, LEDGER[a * 9], [row[1] for row in LEDGER if row[0] % 99 == b], int(f"{a}0")
    x = list(t)
    | del x[CUTS[b % 3]]
    | return x
""")

TRAPPED = blocks(r"""
    board.transform([b], "x")
    chr(125 + a)
    str(mixed)
    int(f"{a}" + s.strip("abB"))
    str(a if b else t)
    board.set(a * 9, "x")
    sorted({x % 8: x for x in f}.items())
""")

REFUSED = blocks(r"""
    p.transform([pyrsistent.ny], a)
    p.transform(v, a)
    str(a / 2)
    SEEDED(a)
    LOSSY(a)
    memo_gap(a, y=b)
    list(board)
    list(board.values())
    toolz.first(board.items())
    list(dict(board))
    list(copy.deepcopy(dict(board)))
    list(dict.fromkeys(f))
    list(toolz.frequencies(board.values()))
    toolz.dissoc(dict(zip(t, v)), a)
    list(toolz.sliding_window(2, f))
    list(toolz.unique(board.values()))
    max(board, key=board.get)
    board.values() == board.values()
    board.set(a > 0, "x")
    board.set(a / 1, "x")
    list((pmap({1: a}) if b else pmap({True: a})).items())
    pmap({a: b})
    list(zip(itertools.count(), itertools.repeat(a)))
    x = list(t)
    | windows = toolz.sliding_window(2, x)
    | x[3] = a
    | return list(windows)
""")


@pytest.mark.parametrize("case", one_quick_in(16, EXACT), ids=lambda case: case[:40])
def test_same_result_as_python(case, tmp_path):
    causes, answered = compare(function_of(case, tmp_path))
    assert not causes
    assert answered >= 10


@pytest.mark.parametrize("case", TRAPPED, ids=lambda case: case[:40])
def test_pythons_result_or_a_trap(case, tmp_path):
    assert verdict(function_of(case, tmp_path)) == "trapped"


@pytest.mark.parametrize("case", REFUSED, ids=lambda case: case[:40])
def test_refused(case, tmp_path):
    assert verdict(function_of(case, tmp_path)) == "refused"


@pytest.mark.parametrize(
    ("case", "advice"),
    [
        ("np.array(t).sum()", "NumPy's `array` does not compile.*lists"),
        ("np.add(a, b)", "NumPy's `add`"),
        ("np.count_nonzero(t)", "NumPy's `count_nonzero`"),
        ("re.search('a', s)", "`search` .* regular expression. Use `in`"),
        ("PATTERN.search(s)", "`search` .* regular expression"),
        ("list(itertools.groupby(v))", r"\(key, list\(run\)\)"),
    ],
)
def test_a_refusal_has_the_users_line_and_a_way_out(case, advice, tmp_path):
    function = function_of(case, tmp_path)
    with pytest.raises(Refusal, match=advice) as raised:
        compare(function)
    assert raised.value.place[1:] == (function.__code__.co_filename, 2)
