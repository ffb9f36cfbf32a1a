"""`try` inside rules, compiled and run beside Python."""

import pytest
from support.compiled_functions import blocks, compare, function_of, verdict
from support.marks import one_quick_in


def caught(expression, classes):
    return f"try: return {expression}\nexcept {classes}: return 'caught'"


EXACT = [
    *(caught(each, "IndexError") for each in ("t[a], v[b]", "ROWS[b][a]", "s[a], p[a]", "t[7] if b else 0")),
    *(caught(each, "IndexError") for each in ("list(v).pop()", "all(t[x + b] for x in v)", "'xo'[b9[0] or 2]")),
    *(caught(each, "LookupError") for each in ("TABLE[b]", "dict(zip(t, v))[a]", "board[a]", "{1: 2}.pop(b)")),
    *(caught(each, "ValueError") for each in ("v.index(b)", "s.index('a')", "max(v)", "min(v, key=validated)")),
    *(caught(each, "(KeyError, ArithmeticError)") for each in ("a // b", "a % b", "a / b", "{'x': 1}[c[0]]")),
    *(
        caught(each, "Exception")
        for each in ("[validated(x) for x in v]", "sum(map(validated, v))", "set(v).remove(b)")
    ),
    caught("t[a] // b", "IndexError"),
    caught("board.turn", "KeyError").replace("try: ", "if b: return 0\ntry: "),
    *blocks(r"""
        x, n = list(t), 0
        | try:
        |     for at in v:
        |         n += 1
        |         x[at * 2] = n
        |         x.append(validated(at + a))
        | except Illegal as error:
        |     n = -n
        | except IndexError:
        |     x.pop()
        | else:
        |     n += t[a]
        | return x, n
        n = 0
        | for x in v:
        |     try:
        |         try:
        |             n += t[x + a] // x
        |             if n > 4: break
        |         except ZeroDivisionError:
        |             n += v[b]
        |     except:
        |         continue
        |     n *= 2
        | return n
        try:
        |     assert a > 0, t[b * 2]
        |     raise RuntimeError
        | except AssertionError: return 1
        | except IndexError: return 2
        | except RuntimeError: return 3
        def items():
        |     for x in v:
        |         try: item = t[x + a]
        |         except IndexError: item = -1
        |         yield item
        | try: return [t[item + 2] for item in items()]
        | except IndexError: return None
        items = (t[x + a] for x in v)
        | try: return list(items)
        | except IndexError: return None
        try: items = (t[x + a] for x in v)
        | except IndexError: return None
        | return list(items)
        n = 0
        | try:
        |     for key, (x, y) in dict(enumerate(itertools.product(v, t))).items(): n += t[x + y]
        | except IndexError: return -n
        | return n
        try: return weighed(t) + weighed(t) // b + weighed(t)
        | except ZeroDivisionError: return weighed(t)
    """),
]

# Python catches an exception that native code does not know, or would raise at another point.
TRAPPED = [
    caught("c[0] + 'x'", "TypeError"),
    caught("int(s)", "ValueError"),
    caught("p.set(a, 0)", "IndexError"),
    caught("p.transform([b + 1], 0)", "KeyError"),
    *blocks(r"""
        x = []
        | try: x.extend(t[at + a] for at in v)
        | except IndexError: pass
        | return x
        try: raise Noisy(b)
        | except Noisy: return 1
        | except ZeroDivisionError: return 2
    """),
]

REFUSED = [
    caught("any(t[x] for x in f)", "IndexError"),
    *blocks(r"""
        try: return t[a]
        | finally: pass
        try: return t[a]
        | except IndexError as error: return len(error.args)
        kind = IndexError if b else KeyError
        | try: return t[a]
        | except kind: return 0
        def items():
        |     try: yield a
        |     except IndexError: yield 0
        | return [t[x] for x in items()]
    """),
]


@pytest.mark.parametrize("case", one_quick_in(12, EXACT), ids=lambda case: case[:40])
def test_same_result_as_python(case, tmp_path):
    causes, answered = compare(function_of(case, tmp_path))
    assert not causes
    assert answered >= 10


@pytest.mark.parametrize("case", one_quick_in(3, TRAPPED), ids=lambda case: case[:40])
def test_pythons_result_or_a_trap(case, tmp_path):
    assert verdict(function_of(case, tmp_path)) == "trapped"


@pytest.mark.parametrize("case", REFUSED, ids=lambda case: case[:40])
def test_refused(case, tmp_path):
    assert verdict(function_of(case, tmp_path)) == "refused"
