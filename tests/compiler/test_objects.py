"""Objects that a rule makes, compiled and run beside Python."""

import functools

import pytest
from support.compiled_functions import Compiled, blocks, compare, function_of, inputs_for, verdict
from support.marks import one_quick_in

from fminimax.compiler.ir.context import Refusal

# These compile, and trap exactly where Python raises.
EXACT = blocks(r"""
    Jar(a).count, Jar(a).lid, Jar().halved(a), Jar.holding(a, b).items, Jar(b).double, Index(a), Jar(items=[a]).put(b)
    x = Jar(a); y = x; y.count += b; x.lid = b; y.double = x.count * 3; x.items += [a]
    | return x.count, y.lid, Jar().lid, y.items, x is y, x == y, x is Jar(a), x == Jar(a), x != None, x is JAR
    x, y = Jar(1), Crock(2, seal=b); z = x if a > 0 else y; z.put(a); z.count *= 2
    | return x.count, y.count, z.items, z.lid, z.double, z is x, isinstance(z, Crock), type(z) is Jar, z.put(0)
    x = TaggedCrock.holding(a); x.put(b); y = x.clone(); y.items.pop()
    | return x.items, x.tag, y.items, y.count, x._Crock__seal
    x = Jar()
    | for item in v:
    |     if item > b: x.put(item)
    |     else: x.last = item
    | return x.count, x.items, x.last
    x = Jar()
    | for item in v:
    |     if item > 1: x.lid = item
    | return x.lid
    jars = [Jar(x) for x in v]; twice = jars + jars
    | for jar in twice: jar.count += 1
    | return [jar.count for jar in jars], twice.index(jars[b]), jars[0] in jars[1:], jars[0] is twice[a]
    old = new = Jar()
    | for x in v: old, new = new, Jar(new.count + x); old.count += 1
    | return old.count, new.count, old is new
    x = Jar(a); before = x.first_count; x.count += 1
    | return before, x.first_count, Jar(b).first_count
    board = [Jar() if x else None for x in t]; board[b].count = a
    | return [jar.count for jar in board if jar]
    Pin(a) in PINS, PIN_TABLE.get(Pin(a, b)), Pin(b) == PINS[0], JARS[a % 2] == Jar(), Jar() in JARS
    x = deepcopy([set(t), {a}, frozenset(v), set(f)]); y = deepcopy(x); y[0].add(b); y[3].discard(4)
    | return x, y
    Maybe(a).seen, Maybe(b).n
    x = Jar(); x.count = Jar(a); x.count.count += b; get = x.count.put; get(1)
    | return x.count.count
    order = []
    | def owner(): order.append(1); return x
    | x = Jar(a); owner().count += order.append(2) or b
    | return order, x.count
    Pin(a) == Pin(b), Pin(a, b) != Pin(a, 1), Pin(a) == a, (Pin(a) + Pin(b)).x, Pin(b) in [Pin(x) for x in v]
    len({Pin(x) for x in v}), {Pin(x): x for x in t}.get(Pin(b)), (Pin(a), 1) == (Pin(b), 1), len({Jar(), Jar()})
    x = Rack(t); x[b] = a; x[0] += 1; x += 9
    | return list(x), x[1, b % 2], len(x), a in x, list(reversed(x)), list(zip(x, v)), max(x), [*enumerate(x)]
    bool(Rack(v)), not Sieve(v), a in Sieve(v), list(Sieve(v)), sorted(Sieve(t)), RACK[b], list(RACK), a in RACK
    x = Rack(t); late = (y for y in x); x[0] = 9; first, *rest = x
    | return list(late), first, rest
    x = Purse(a, bonus=b); y = Purse(a + b, label="y"); x.opened += 0; same = x == y; y.notes.append(1)
    | return same, x == y, x.notes, x.coins, x == a, Pouch(a).opened, replace(Pouch(a), coins=b) == Pouch(1)
    match Purse(a, [b]):
    |     case Purse(0): return None
    |     case Purse(coins, notes=[note]): return coins, note
    Gap(a, b), Gap(a).size, replace(Gap(b), low=a), Gap(a) == Gap(b), Gap(b)[a], len(Gap(a)), bool(Gap(b)), {Gap(b)}
    Unique(a) == Unique(b)
    Sorted2(a, b), Sorted2(a)._replace(low=b), Sorted2(one=b).high, Sorted2(a) == (0, 1)
    x = Jar(a, list(v)); y = copy.copy(x); y.put(b)
    | return x.count, x.items, y.count, x is y, copy.copy(t), copy.copy([v]), copy.copy({a: b}), copy.copy(JAR).count
    rows = deepcopy([[0] * 2] * 2); other = deepcopy([[0] * 2 for _ in range(2)]); rows[b % 2][0] = other[b % 2][0] = a
    | return rows, other
    pool = [[0], [1], [2], [3]]; rows = [pool[x] for x in t]; new = deepcopy(rows); new[b][0] = 9
    | return pool, rows, new
    row = [a]; x = Jar(row, [row, {0: row}, (row, {1, 2})]); y = deepcopy(x); y.count.append(b); y.items[2][1].add(a)
    | return x.count, x.items, y.items
    jars = [Jar(x) for x in t]; x = Jar(jars[b], jars); y = deepcopy(x); y.count.put(a)
    | return [jar.count for jar in x.items + y.items], y.count is y.items[b], y.count is x.count
    x = Jar(0, [[a]]); kept = []
    | for item in v: kept.append(x); x = deepcopy(x); x.items[0].append(item)
    | return [jar.items for jar in kept]
    x, y, z = deepcopy(JAR), deepcopy(TWICE), deepcopy({"x": 0}); x.put(a); y[0][b % 2] = a; z["x"] += b
    | return x.items, JAR.items, y, z, deepcopy(Gap(b)), deepcopy(c), deepcopy(Vec([a], b))
    tables = [{"x": 0} for _ in v]; new = deepcopy(tables); new[b]["x"] = 1
    | return new
    x = Shallow(a); y = deepcopy(x); y.put(b)
    | return x.items, y.count, copy.copy(x)
    total = 0
    | for x in f: jar = Jar(x); jar.put(1); total += jar.count
    | return total
""")

RAISING = blocks(r"""
    Jar(a).missing
    Jar(a, b, 1)
    Shape(), a
    Indexed(a)
    x = Pin(a); x.z = 1
    | return a
    x = Gap(a); x.size += 1 // 0
    | return a
    x = Crock(a); x.double = 2
    | return a
    len(Jar(a))
    len({Purse(a)})
    len({Lopsided(a)})
    Jar(a)[0]
    list(Jar(a))
    Purse(a, opened=1).coins
""")

TRAPPED = blocks(r"""
    Lopsided(a) == Lopsided(b)
""")

REFUSED = {
    "JAR.count += a\nreturn a": "changes a Jar that lives outside the rule",
    "JAR.put(a)": "changes a Jar that lives outside the rule",
    "Jar.lid = a\nreturn a": "changes the class Jar",
    "RACK[0] = a\nreturn a": "changes a list that lives outside the rule",
    "copy.copy(JAR).put(a)": "changes a list that lives outside the rule",
    "(JAR if a else Jar()).clone().put(1), Jar(JAR).count.put(a)": "lives outside the rule",
    "jar_of(a).put(1)": "changes what a cached function returned",
    "jar_of(a) is jar_of(b)": "objects that a cached function returned",
    "deepcopy([jar_of(a), jar_of(b)])[0].count": "what a cached function returned",
    "x = Jar(a); x.remembered_count(); x.put(1)\nreturn x.remembered_count()": "cached function is given an object",
    "x = Jar()\nfor y in f: x.count = y\nreturn x.count": "order of a set",
    "x = Jar()\nfor y in f: x.put(y)\nreturn x.items": "order of a set",
    "x = Jar(); late = (x.count for _ in t) if a else iter(v); x.count = 1\nreturn list(late)": "kept for later",
    "list(deepcopy([{x: 0 for x in f}])[0])": "order of a set",
    "x = Pin(a); seen = {x}; x.x += 1\nreturn x in seen": "can change, so it does not compile as a key",
    "x = Counting()\nreturn x == a, x.asked": "something that it uses changes",
    "x = Watched(); x.n = a\nreturn x.n": "its own `__setattr__`",
    "list(Indexed()), a": "Give it an `__iter__`",
    "deepcopy(Forgetful(a)).count": "does not compile for a Forgetful",
    "deepcopy([Shallow(a)])[0].count": "does not compile for a Shallow",
    "x = Jar(); x.count = x\nreturn deepcopy(x).items": "holds itself",
    "deepcopy([TWICE[a % 2], TWICE[b % 2]])": "lists that live outside the rule",
    "str(Jar(a)), f'{Jar(b)}'": "does not compile",
    "Jar(a).__dict__": "does not compile",
    "x = Gap(b); object.__setattr__(x, 'low', a)\nreturn x": "only while the object is being made",
    "x = Sorted2(a); x.extra = 1\nreturn x.extra": "attribute of a Sorted2",
}


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    return functools.partial(function_of, folder=tmp_path_factory.mktemp("cases"))


@pytest.mark.parametrize("case", one_quick_in(8, EXACT), ids=lambda case: case[:40])
def test_same_result_as_python(case, written):
    causes, answered = compare(written(case))
    assert not causes
    assert answered >= 10


@pytest.mark.parametrize("case", one_quick_in(4, RAISING), ids=lambda case: case[:40])
def test_no_result_where_python_raises(case, written):
    assert compare(written(case)) == (set(), 0)


@pytest.mark.parametrize("case", one_quick_in(4, TRAPPED), ids=lambda case: case[:40])
def test_pythons_result_or_a_trap(case, written):
    assert verdict(written(case)) == "trapped"


@pytest.mark.parametrize("case", REFUSED, ids=lambda case: case[:40])
def test_refused_with_the_reason(case, written):
    with pytest.raises(Refusal) as caught:
        compare(written(case))
    assert REFUSED[case] in caught.value.problem


def test_an_object_that_is_not_kept_takes_no_memory(written):
    case = written(
        "x = Jar(a, [b]); y = deepcopy(x)\nfor item in t:\n    if item: y.count += 1\nreturn y.count, y.items"
    )
    assert "%memory" not in Compiled(case, inputs_for(case, 200)).lowered.text.split("alwaysinline {\n")[1]
