"""Small functions, compiled and run beside Python on many inputs. Results must have the same value and type."""

import functools
import sys

import pytest
from support.compiled_functions import blocks, compare, function_of, verdict
from support.marks import one_quick_in

from fminimax.compiler.ir.context import Refusal

# These compile, and trap exactly where Python raises.
EXACT = blocks(r"""
    a // b, a % b, divmod(a, b), a // 4, a % 4, a // -3, a % -3, a / b
    a << b, a >> b, ~a, -a, +a, abs(a), a & b, a | b, a ^ b, a >> 70
    a.bit_length(), a.bit_count(), a ** abs(b), big // 1000, big % 7, big >> 3
    (a > 0) + (b > 0), (a > 0) & (b > 0), (a > 0) | b, -(a > 0), abs(a > 0), int(a > 0), (a > 0) * 1, a and b, a or None
    max(a > 0, 1), min(1, a > 0), max(a, b, 0.0), sum([a > 0]), 0 < a <= b < 4, not a, (a > 0) is (b > 0)
    a * -0.0, abs(a * -0.0), a * 0.0 == 0, min(0.0, a * 0.0), round(a / 2), math.floor(a / 3), int(a / 3), bool(a * 0.5)
    sum([0.1] * 7 + [a / 10, 1e16, -1e16]), sum(x / 10 for x in v), math.sqrt(a), (a / 7) ** 2, math.tanh(b)
    t[a], v[b], p[b]
    v[a:], v[:b], v[a:b], v[::-1], t[a:b], t[b::-2], list(v)[1:a], p[1:b]
    v[a::b]
    t + v, v * b, t * 2, (*v, a, *t), v < t, v <= v[:2], v == t[:2], a in v, t.count(b), len(v), bool(v)
    v.index(b)
    [x for x in range(70) if x % 8 != a], [(x, y) for x in v for y in range(9) if y > b], [x for x in t if 6 // x > 2]
    min(v), max(v, key=lambda x: x % 2), min(t, key=abs), max(enumerate(t), key=lambda e: e[1])
    sorted(v), sorted(v, key=lambda x: x % 2, reverse=True), sorted(zip(v, t)), list(reversed(v)), max(v, default=None)
    list(range(a, 3, b)), len(range(a, 5, b)), 2 in range(a, 9, b), range(a, 9)[b]
    list(itertools.combinations(v, 2)), list(itertools.product(v, (0, a))), list(itertools.pairwise(v))
    list(itertools.chain(v, t)), list(itertools.chain.from_iterable([v, t])), functools.reduce(operator.xor, v, 0)
    list(map(pair, v, t)), list(filter(None, v)), next((x for x in v if x > a), None), math.prod(v)
    any(6 // x > 2 for x in t), all(x for x in v)
    list(zip(v, t, strict=True))
    tuple(zip(*(t[:2], t[2:]))), list(zip(*[(x, a) for x in v])), list(itertools.chain(*[t[:x] for x in v]))
    pair(*v), max(*v)
    p.set(b, 2), p.append(a), p.delete(1), p.mset(0, 1, 2, b), p.set(5, a)
    p.set(b, 7)[a % 5], pvector(v).set(len(v), a)
    c[b % 3], c[0] == c[1], c[0] is None, c.count("x"), None in c, c[2] or "-", {"x": 1, "o": -1}.get(c[1], 0)
    m = tuple(x or "" for x in c)
    | return min(m, m[::-1]), m <= ("o", "x", ""), sorted(m), m[0] > m[1], "p" < m[2], max(m), m[b % 3] >= "o"
    c[0] < c[1]
    m = [Level.LOW if x else Level.HIGH for x in t]
    | return max(m), m[0] < m[1], m[2] <= 1, tuple(m[:2]) < tuple(m[2:]), m[3] < b
    s[b], s[a:b], s + "x", s * b, s < "ab", s == "a", "ab" in s, s.count("a"), s.count("ab"), f"{s}-{s[:1]}"
    s.find("a", a), s.find("", a, b), s.find("ab", b, a), s.rfind("b"), s.rfind("", a), s.rfind("a", b, a)
    s.index("a", b), s.rindex("b")
    s.startswith(("a", "b")), s.endswith("b"), s.startswith("", a), s.startswith("b", b), s.replace("a", "xy", b)
    s.strip(), s.lstrip("ab"), s.rstrip("B "), s.split(" "), s.split("ab")
    s.upper(), s.swapcase(), "-".join(s), "".join(sorted(s)), s.translate(SWAP)
    f | {a}, f - {4, 8}, f & frozenset(t), f ^ {0}, f <= {0, 4, 8}, len(f), 4 * b in f
    f.isdisjoint(v), set(v) == set(t)
    sum(f), min(f, default=-1), sorted(f), any(x > 20 for x in f), {x % 8 for x in f}, sorted(f, key=lambda x: -x)
    pset(v).add(a).discard(b), frozenset(v).union(t, f), len([x for x in f if x > 8])
    TABLE.get(b), TABLE.get((b, 2), 5), TABLE.get(s, 0), b in TABLE, TABLE[b], ROWS[b]
    Vec(a) + Vec(b, a), 3 * Vec(a, b), -Vec(a), Vec(a, b)._norm(), Vec(a).count(1)
    Vec(a)._replace(y=b), Vec(a) == (a, 1), TALLY.count + a, TALLY.index, Tally(a, b).count
    Spot(a) < Spot(b, 1), replace(Spot(a), column=b), Spot(a, b).total, Bank(cash=a).set(turn=b), Bank(cash=a).turn
    Side(b), Side(b) is Side.LEFT, Side(b).name, Level.HIGH + a, Level.LOW == b, bool(pmap({}))
    list(enumerate(v, True)), list(itertools.takewhile(bool, v)), functools.partial(pair, a)(y=b), remembered(a)
    list(itertools.combinations(t + t, 7))[b], [x.isalpha() for x in s], set(pset(v)), (lambda *rest: rest)(a, b)
    factorial(a), fibonacci(b + 1)
    t.index(t[2], a, b + 3), p.index(p[3], b), list(t).index(t[1], b), ENDS(t), operator.itemgetter(b)(t)
    range(a, 9, 2)[b::-1], range(9)[1:b], bin(big).count("1"), LINKS[b % 2], LETTERS[s]
    list(itertools.permutations(v, 2)), list(itertools.zip_longest(v, t, fillvalue=a)), list(accumulate(v))
    [*itertools.islice(v, a % 4, b, 2), *itertools.islice((6 // x for x in t), 2)], [*accumulate(t, max, initial=a)]
    (a % 2, b % 2) == Step.UP, STEPS.get((a % 2, b % 2)), f == Group.NOBODY, UNRANKED.count or (0).real or b
    tuple(2 * Scaled(a)), Scaled(a) * 2, Scaled(a) + Scaled(b), Spot(a, b) == HOME, Vec(a) == TALLY
    {x: x * a for x in v}, {a: 1, b: 2}, dict(zip(t, v)), {1: 2, 3: 4}.get(b), sorted({x: 0 for x in v}.items())

    x = [a]; y = x; y.append(b); x += [1]; z = x + [2]; z[0] = 9
    | return x, y, z
    rows = [[0] * 2] * 2; other = [[0] * 2 for _ in range(2)]; rows[b % 2][a % 2] = other[b % 2][a % 2] = 1
    | return rows, other
    x, y = [1], [2]; z = x if a > 0 else y; z.append(b)
    | return x, y, z
    old, new = [], []
    | for x in v:
    |     old, new = new, [x]
    |     old.append(a)
    | return old, new
    x = list(v); x.insert(a, 9); x.reverse(); y = x.pop(b); x.extend(x); x.sort(); del x[0]
    | return x, y
    x = list(v); x[a:b] = t[:2]; y = list(t); y[1:3] = y; z = list(t); del z[a::2]; z[:] = z[::-1]
    | return x, y, z
    x = list(v); x[::b] = t[:2]
    | return x
    x = [a, b, 0]
    | for item in x:
    |     if item == 50: return x
    |     x[2] = 50
    x = [1, 2, 3, 4]
    | for first, second in zip(x, range(1, 4)):
    |     x[second] += first + a
    | return x
    x = [1, 2, 3]; seen = []
    | for one, other in itertools.pairwise(x):
    |     x[2] = a; seen.append((one, other))
    | return seen
    x = list(t); y = tuple(x); z = x[:]; x[b] = 9
    | return x, y, z
    k = a; late = (x + k for x in t); get = lambda: k; bound = lambda k=k: k; k = b
    | return list(late), get(), bound()
    def counted():
    |     nonlocal a
    |     a += 1
    |     return a
    | return counted(), a, [counted() for _ in v], any(counted() > 3 for _ in t), a
    first, *rest = v; (x, y), z = t[:2], a
    | return first, rest, x, y, z
    if a > 0: x = 1
    | return x
    for x in v:
    |     if x == b: break
    |     if x < 0: continue
    |     a += x
    | else: a = None
    | return a
    total = 0
    | for x in f:
    |     for y in t:
    |         if y > 2: break
    |         total += x * y
    | return total
    seen = set()
    | for x in f: seen.add(x % 12)
    | seen.discard(a); seen.update(x for x in t if x - 1 not in seen)
    | return seen
    match v:
    |     case (): return None
    |     case (0 | 1 as x,) | (x, 2): return x
    |     case (x, y) if x < y: return "rising"
    | match Spot(a, b):
    |     case Spot(row, column=0): return row
    x = row = 9
    | match (a, b):
    |     case (x, 2) | (3, x): return x
    | match Spot(a, b):
    |     case Spot(row, 0): return 0
    | match p[:2]:
    |     case (_, _): return "a sequence"
    | return x, row
    k = 0
    | def tries():
    |     nonlocal k
    |     for x in t:
    |         old, k = k, x
    |         yield x > 1
    |         k = old
    | return any(tries()), k
    seen, table = {a}, {0: a}
    | keys, members = (key for key in table), enumerate(table.values())
    | match a:
    |     case -7: seen |= [a]
    |     case -6: return len({(a, [b])})
    |     case -5: return size_of((a, [b]))
    |     case -4: return replace(Vec(a), y=b)
    |     case -3: return frozenset(seen) | pset(seen)
    |     case -1: return v[: len(v) + 0.5]
    |     case 0: return min(a, b, default=0)
    |     case 1: table[b] = 1; return list(keys)
    |     case 2: table[b] = 1; return list(members)
    |     case 3: return (a, [b]) in TABLE
    |     case 4: seen.discard([a])
    | return seen, seen in {frozenset({5})}, list(zip(table, t))
    match v:
    |     case (0, *_): return None
    |     case (x, *rest, y): return x, rest, y
    x = set(t); alias = x; x &= set(v); x ^= {a, 1}
    | return alias
    board, flipped = list(t), list(t)
    | for x in f:
    |     board[x % 5] = None
    |     flipped[x % 3] = a
    | for x in f:
    |     if x > 30: return LOSS, -b
    | return board, flipped
    todo, seen = deque([b % 4]), []
    | while todo:
    |     x = todo.popleft()
    |     if x not in seen: seen.append(x); todo.extend((t[x], 0))
    | todo.appendleft(a); todo.append(b)
    | for x in todo:
    |     if x == 7: todo.append(todo.pop())
    | return seen, list(todo), todo[b % 3], 1 in todo
    counts, groups = Counter(v), defaultdict(list)
    | del counts[a]
    | for at, x in enumerate(v): groups[x].append(at)
    | return counts[b], len(counts), counts.most_common(b), counts.total(), groups[a], list(groups)
    counts = {0: 0}
    | for x in v: counts[x] = counts.get(x, 0) + 1
    | counts.setdefault(b, 7); alias = counts; alias.pop(a, None); del counts[0]
    | return counts, len(counts), list(counts.values()), 1 in counts, bool(counts.keys())
    groups = {}
    | for at, x in enumerate(t): groups.setdefault(x, []).append(at)
    | return groups[b]
    table = {0: a, 1: b}
    | for key in table: table[key + a % 2] = 5
    | return table
    seen = set()
    | def flood(at):
    |     if at in seen or not 0 <= at < 5 or p[at] != p[2]: return
    |     seen.add(at)
    |     for step in (-1, 1): flood(at + step)
    | flood(2)
    | return seen
    def jumps(at, path):
    |     yield path
    |     for step in (1, 2):
    |         if at + step < 5 and p[at + step]: yield from jumps(at + step, path + (at + step,))
    | return list(jumps(0, ()))
    last = 0
    | for x in v:
    |     for y in v: last = y
    |     if x == b: break
    | return last
    found = [a]
    | for x in range(b):
    |     for y in v: found = [x, y]
    |     if x == a: break
    | return found
    def either():
    |     if a > 0: return (x + a for x in v)
    |     return (x for x in t)
    | return list(either())
    min({s, s[1:]})
    x = list(t); x[CUTS[0]] = v
    | return x, t[CUTS[a % 3]]
    import math as m, os.path
    | from operator import ge, not_
    | return m.log2(a), m.log(9, a), m.copysign(2, b), m.pow(a, b), m.trunc(a / -2), os.sep, ge(a, b), not_(b)
    round(big % 9999 / 1000, 2), round(a / 40, 2), round(a / -200, 1), round(a / 2, 0), round(a > 0, 1)
    math.gcd(a, b), math.isqrt(abs(big)), math.isqrt((94906265 - abs(a)) ** 2 - 1), math.isinf(a * 1e308)
    s.translate(str.maketrans("ab", "ba")), str.isupper(s), s.islower(), s.isalpha(), s.isspace(), s.isdigit()
    ROW_OF(Spot(**{"row": a})), getattr(Vec(a, b), "xy"[a % 2]), PURSE.update({"cash": a}) == pmap({"cash": b})
    {0: a, **dict(x=b), 1: 2} | dict.fromkeys((0, 5)), set().union(*[(x, 9) for x in v]), {a}.pop()
    [(key, len(list(run))) for key, run in itertools.groupby(v, key=abs)], list(itertools.dropwhile(bool, v))
    next(x for x in itertools.count(a, 2) if x > b), list(itertools.starmap(pair, itertools.repeat((a, 1), b)))
    list(itertools.compress(t, itertools.filterfalse(None, v))), list(itertools.combinations_with_replacement(t[:2], 2))
    float(WEIGHT) * a, int(COUNT) + a, 1 if WEIGHT > 1 else b
    CLOCK + a
    abs(SIGNS[a % 2]), -SIGNS[a % 2], SIGNS[a % 2] * b
    RANKED[0] > RANKED[1], RANKED[1] <= RANKED[0], RANKED[:1] > RANKED[1:], a
    RANKED[a % 2] > RANKED[b % 2], (RANKED[a % 2], a) >= (RANKED[b % 2], b)
    HANDS[a % 3] < HANDS[b % 3], HANDS[a % 3] == HANDS[b % 3], min(HANDS[x % 3] for x in t)
    sorted(RANKS[x % 3] for x in f), max((RANKS[x % 3] for x in f), default=None), (RANKS[a % 3], a) >= (RANKS[0], b)
    LABELLED[a % 2].label
    VIEW.get(a), a in VIEW
    SECRETIVE.bonus(a), INNER.step(a), SECRETIVE.__bonus
    sorted(x / 8 for x in f), sorted({(x / 8, x % 3) for x in f})
    x = list(t); x.sort(key=t.count); y = sorted(x, key=x.count)
    | return x, y
    table = dict(zip(t, v))
    | for key in table:
    |     if key == b: del table[key]; break
    | for key in list(table): table.pop(key + 1, None)
    | return table
    table = {0: a}; late = (x for x in (table if a else [1])); table[1] = 0
    | return list(late)
    late = (x for x in (v if a else None))
    | return a
    x = list(row_of(a)); x.append(b)
    | return x, [squares(y) for y in t]
    def inner(x=(b := a)): return x
    | return inner(), b
    def outer():
    |     def inner(x=(a := 1)): return x
    |     return inner()
    | return outer(), a
    dict(source=[(a, b)])
    isinstance(p, type(pvector())), isinstance(p, Sequence)
    z = set(t); z.intersection_update(x + a for x in z); a = 0; x = list(t); x[:] = (2 * y for y in x)
    | return z, x, max(*v, key=abs)
    x = list(t); met = []
    | for y in x:
    |     met.append(y)
    |     if y == 1: x.remove(y)
    | return met, [x.pop() for _ in x], x
    x = list(t); late = reversed(x); x.insert(0, 9)
    | return list(late), [*x, x.pop(), *x]
    {1: 0, a > 0: 1}, dict.fromkeys([1.0, a]), sorted([1, a > 0, 1.0], reverse=True)
""")

# Python raises on every input, so these must always trap.
RAISING = blocks(r"""
    abs(Vec(a))
    {0: a}._keys
    SECRETIVE.by_keyword(a)
    table = {0: a, 1: b}
    | for key in table:
    |     if key == 1: table[key] = table.pop(key)
    | return table
    [a] in f
    sum(s, "")
    deque(t)[CUTS[0]]
    list(t).pop(CUTS[0])
    pair(x=a, **{"x": b, "y": 0})
    {**[(a, b)]}
    todo = deque(t); late = iter(todo); todo.append(todo.popleft())
    | return list(late)
    s.replace("a", None)
    defaultdict(5), a
    list(itertools.combinations(t, -1)), a
    list(map(pair)), a
""")

# These compile, and trap on the inputs for which native code could differ from Python.
TRAPPED = blocks(r"""
    sorted((x % 8 - 2) * 0.0 for x in f)
    sorted({((x % 8 - 2) * 0.0,) for x in f})
    table, seen = dict.fromkeys(range(5), a), []
    | del table[0]
    | for key in table: seen.append(key); table[9] = 0; del table[9]
    | return seen
    sorted(f, key=lambda x: x % 8)
    sorted(frozenset({x % 3, x % 2}) for x in t + v)
    mixed is True, mixed is False
    isinstance(mixed, bool)
    [x in [x] for x in [a * math.inf]]
    (Mask.ONE | b % 2) is Mask.ONE
    a ** b
    big * big
    1 << (a + 60)
    big * 2 ** 20 / 3
    p.set(b + 1, 0)
    fibonacci(a + 5)
    set(f).pop()
    LINKS[b + 10], len(LINKS)
    once = (x for x in t)
    | return sum(once), sum(once)
    x = list(t); x[-1:] = (x.pop() for _ in range(2))
    | return x
""")

# Native code could differ from Python, so these do not compile.
REFUSED = blocks(r"""
    (a * WEIGHT > 1) + (a * WEIGHT > 2)
    (WEIGHT * a > 1) + (WEIGHT > a)
    round(a * RATE, 1)
    (WEIGHT > 1) + (WEIGHT > 0) + a
    max(WEIGHT, a), sum([a, WEIGHT])
    a + COUNT
    a / 2 + CLOCK
    (a > 0) + CLOCK
    BACKWARDS + a
    float(ROUNDED if a else 1)
    math.floor(ROUNDED if a else 1)
    divmod(ROUNDED, a)
    FUSSY[a % 2] != FUSSY[b % 2]
    sorted(HANDS[x % 3] for x in t + v)
    Mirrored(a) < Mirrored(b)
    Misnamed(a, b).count(b)
    Swapped(a, b).count
    bool(Falsy(a))
    Doubled(a).x
    isinstance(a, Even)
    s.strip(SHOUT)
    "".join([s, SHOUT])
    s.find(SHOUT)
    DOUBLING.get(0, a)
    dict(DOUBLING), a
    DOUBLING_VIEW[a % 2]
    a in EVERYTHING
    list(reversed(STACK)), a
    match STACK:
    |     case (x, y): return x + a
    sum(([x] for x in f), [])
    sum(([x, 1] for x in f), [])[:1]
    sorted(sum(([x - 1, x + 1] for x in f), [a]))
    min(([x % 8] for x in f), default=None)
    min((HANDS[x % 3] for x in f), default=None)
    sum((HANDS[x % 3] for x in f), HANDS[0])
    total = HANDS[0]
    | for x in f: total += HANDS[x % 3]
    | return total
    total = 0
    | for x in f: total += Horner(x)
    | return total
    max((True if x % 8 else 1 for x in f), default=0)
    min((Level.LOW if x % 8 else 1 for x in f), default=0)
    min((Vec(0) if x % 8 else (0, 1) for x in f), default=0)
    sorted(True if x % 8 else 1 for x in f)
    sorted((1.0 if x % 8 else 1 for x in f), key=abs)
    sorted({True if x % 8 else 1 for x in f})
    sorted({a > 0} & {0, 1, 2}), sorted({0, 1, 2} & {a > 0})
    sorted({a, 1.0, True}), sorted({1} | {a > 0})
    seen = frozenset()
    | for x in f: seen |= {True if x % 8 else 1}
    | return sorted(seen)
    rows = [[0], [0]]
    | min((rows[x // 4 % 2] for x in f), default=[]).append(1)
    | return rows
    len(t + pvector(f))
    x = list(t); x.sort(key=x.count)
    | return x
    x = list(t); x.sort(key=lambda y: y * len(x))
    | return x
    x = list(t); x.sort(key=lambda y: x.append(0) or y)
    | return x
    row_of(a).append(1); row_of(a)[1].append(2)
    | return row_of(a)
    row_of(a)[1][0] = 9
    | return row_of(a)
    list(counted_up(a)), list(counted_up(a))
    list(f)
    next(iter(f), None)
    list(enumerate(f))
    min(f, key=lambda x: x % 8, default=0)
    sum(1 / (x + 3) for x in f)
    sum(((x,) for x in f), ())
    min((frozenset({x}) for x in f), default=None)
    {x % 8: x for x in f}
    type(mixed) is int
    a + 1000 is b + 1000
    (math.nan, a) == (math.nan, b)
    Own(cash=a).set(cash=1)
    list(reversed({0: a, 1: b}))
    round(a, -1)
    min(((frozenset({x}),) * (b + 4) for x in f), default=None)
    pvector(v).set(CUTS[0], t)
    runs = [run for _, run in itertools.groupby(t)]
    | return list(runs[0])
    [key for key, _ in itertools.groupby(f)]
    tuple.count(Vec(a, b), a)
    for x in f: return x
    | return None
    seen = set()
    | for x in f:
    |     seen.add(x)
    |     if x > 20: return seen
    for x in f:
    |     if x > 20: return 1
    |     if x < 10: return LOSS
    board = list(t)
    | for x in f: board[x % 3] = x
    | return board
    board = list(t)
    | for x in f: board[x % 3] = 0; board[x % 5 % 4] = 1
    | return board
    board = list(t)
    | for x in f:
    |     if board[x % 5 % 4]: board[x % 3] = 0
    | return board
    board = list(t)
    | def clear():
    |     for x in f:
    |         board[x % 3] = 9
    |         if x > 20: return
    | clear()
    | return board
    deque(f).popleft()
    list(Counter(f))
    len(tuple(f) + [a])
    Bank(cash=a) == Vault(cash=b)
    Bank(cash=a).set("turn", 1, cash=b)
    Shelf(items=a).items == a
    not pset(t).issubset(t[:2])
    not pset(t[:2]).issuperset(t)
    pset(t) in {frozenset(t)}
    PURSE.set(cash=a)["cash"]
    TABLE.get(b + 10, default=0)
    next(iter(t), default=0)
    table = {0: a, 1: b, 2: 1}
    | for at, x in zip((1, 2), table.values()): table[at] += x
    | return table
    max(ROWS).append(a), len(max(ROWS))
    last = None
    | for x in f: last = x
    | return last
    total = 0
    | for x in (y for y in f): total = 2 * total + x
    | return total
    total = 0
    | def look(): return total
    | seen = set()
    | for x in f:
    |     total += x
    |     seen.add(look())
    | return seen
    def step(x):
    |     nonlocal a
    |     a = 2 * a + x
    |     return 0
    | return sum(step(x) for x in f), a
    found = None
    | return any((found := x) > 4 for x in f), found
    kept = []
    | return any(kept.append(x) or x > 4 for x in f), len(kept)
    match tuple(f):
    |     case (x, y): return 2
    k = 1
    | late = (x + k for x in t) if a > 0 else (x for x in v)
    | k = 2
    | return list(late)
    k = 1
    | if a > 0: late = (x + k for x in t)
    | else: late = (x for x in v)
    | k = 2
    | return list(late)
    lates = []
    | for k in v: lates.append(x + k for x in t)
    | return [list(late) for late in lates]
    x = [1, 2]
    | late = (y for y in x) if a > 0 else (y for y in v)
    | x.append(3)
    | return list(late)
    taken = []
    | return list(zip((taken.append(x) for x in t), v)), taken
    return [get() for get in [lambda: x for x in t]]
    def inner():
    |     yield a
    |     return b
    | def outer(): yield (yield from inner())
    | return list(outer())
    x = list(t)
    | return (lambda *rest, k: (rest, k))(*x, k=x.pop())
    z = set(t)
    | return z.difference(x for x in v if not z.discard(0))
    taken = []
    | return set(t).intersection(x for x in t + v if not taken.append(x)), taken
    s.replace("a", SHOUT)
    x = [[], []]
    | for y in f: x[y % 8 // 4].append(y)
    | return x[0][:1]
    x = []
    | for y in f: x = x + [y]
    | return x[:1]
    n = 0
    | for x in f: n += x; n &= 15
    | return n
    sorted(itertools.islice(f, 2))
""")


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    return functools.partial(function_of, folder=tmp_path_factory.mktemp("cases"))


@pytest.mark.parametrize("case", one_quick_in(10, EXACT), ids=lambda case: case[:40])
def test_same_result_as_python(case, written):
    causes, answered = compare(written(case))
    assert not causes
    assert answered >= 10


@pytest.mark.parametrize("case", one_quick_in(5, RAISING), ids=lambda case: case[:40])
def test_no_result_where_python_raises(case, written):
    assert compare(written(case)) == (set(), 0)


@pytest.mark.parametrize("case", one_quick_in(5, TRAPPED), ids=lambda case: case[:40])
def test_pythons_result_or_a_trap(case, written):
    assert verdict(written(case)) == "trapped"


@pytest.mark.parametrize("case", REFUSED, ids=lambda case: case[:40])
def test_refused(case, written):
    assert verdict(written(case)) == "refused"


def test_a_sum_of_floats_after_an_enum(written):
    """From Python 3.12, `sum` makes up for rounding, unless it has met a subclass of int."""
    case = written("sum([Level.LOW, *[0.1] * 7, a / 10, 1e16, -1e16])")
    assert verdict(case) == ("exact" if sys.version_info < (3, 12) else "trapped")


@pytest.mark.skipif(sys.version_info < (3, 14), reason="Placeholder is new in Python 3.14")
def test_a_partial_with_a_placeholder_is_refused(written):
    assert verdict(written("functools.partial(pair, functools.Placeholder, a)(b)")) == "refused"


def test_code_that_llvm_finds_invalid_is_refused(written):
    with pytest.raises(Refusal, match="beyond the compiler"):
        compare(written("(a.bit_count if a > b else (b + 1).bit_count)()"))


@pytest.mark.parametrize("width", [128, 256])
def test_wide_ints(width, written):
    results = "x // (big or 1), x % -1009, big // x, x >> b % 70, -x & big, x.bit_length(), big / 2"
    case = f"x = big * big * a + (1 << 70)\nreturn {results}"
    assert compare(written(case), width) == (set(), 200)
