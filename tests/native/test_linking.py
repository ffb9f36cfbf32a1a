"""Compiled rules call the same C library as Python, so floats agree to the last bit on every platform."""

import math

from fminimax import Game, solve


def test_compiled_rules_use_the_c_library_that_python_uses():
    def digit(x):
        return int(math.fabs(x) * 2.0**62) % 1021

    def outcome(n):
        x = n / 4099
        sums = digit(math.sin(x * 1e6)) + digit(math.cos(x * 1e6)) + digit(math.exp(-x)) + digit(x**0.37)
        return sums + digit(math.tanh(x)) + digit(math.atan(x)) + digit(math.log(1 + x)) + digit(math.log10(1 + x))

    game = Game(
        initial=0, moves=lambda _: range(1, 4000), play=lambda _, n: n, outcome=lambda n: outcome(n) if n else None
    )
    assert dict(solve(game, engine="compiled").items()) == dict(solve(game, engine="python").items())
