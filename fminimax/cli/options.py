"""The arguments and options that several commands take."""

import re
from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from math import inf

import click

_UNITS = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9, "t": 10**12}
_BINARY_UNITS = {"ki": 1 << 10, "mi": 1 << 20, "gi": 1 << 30, "ti": 1 << 40}
_BYTE_UNITS = {unit + end: size for unit, size in (_UNITS | _BINARY_UNITS).items() for end in ("", "b")}


class Count(click.ParamType):  # type: ignore[type-arg]
    """A positive whole number, written as 2000000, 2,000,000, 2e6 or 2M."""

    name = "count"

    def convert(self, value: object, param: click.Parameter | None, ctx: click.Context | None) -> int:
        count = _quantity(value, _UNITS)
        if count and count.denominator == 1:
            return int(count)
        raise click.BadParameter(f"{value!r} is not a positive whole number such as 500000, 2M or 2e9.", ctx, param)


class Bytes(click.ParamType):  # type: ignore[type-arg]
    """A size, written as a count or with a unit: 500MB, 2GiB."""

    name = "bytes"

    def convert(self, value: object, param: click.Parameter | None, ctx: click.Context | None) -> int:
        if size := int(_quantity(value, _BYTE_UNITS)):
            return size
        raise click.BadParameter(f"{value!r} is not a positive number of bytes such as 500MB or 4GiB.", ctx, param)


def _quantity(value: object, units: Mapping[str, int]) -> Fraction:
    """A number times its unit, or 0 if it is not written so."""
    text = re.sub(r"[_\s]|,(?=\d{3}\b)", "", str(value).lower())
    parts = re.fullmatch(r"(\d{1,18}(?:\.\d{1,18})?(?:e\d{1,2})?)([a-z]*)", text)
    return Fraction(parts[1]) * units.get(parts[2], 0) if parts else Fraction(0)


class Seconds(click.ParamType):  # type: ignore[type-arg]
    """A finite time, 0 or more."""

    name = "seconds"

    def convert(self, value: object, param: click.Parameter | None, ctx: click.Context | None) -> float:
        with suppress(ValueError):
            if 0 <= (seconds := float(str(value).removesuffix("s"))) < inf:
                return seconds
        raise click.BadParameter(f"{value!r} is not a time in seconds, such as 0.5 or 10.", ctx, param)


game = click.argument("specification", metavar="GAME")
position = click.argument("position", required=False)
moves = click.option("--moves", metavar='"A B C"', help="Play these moves first.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
engine = click.option(
    "--engine",
    type=click.Choice(["auto", "python", "compiled"]),
    default="auto",
    help="auto compiles the rules when that pays and they allow it.",
)
table = click.option(
    "--table", type=Bytes(), metavar="BYTES", help="The most memory for the table of proofs; 512MiB by default."
)
trust = click.option(
    "--trust", is_flag=True, help="With --from, take it on trust that the rules mean what they did when it was saved."
)
threads = click.option("--threads", type=click.IntRange(min=1), help="Threads to use; one for each core by default.")
