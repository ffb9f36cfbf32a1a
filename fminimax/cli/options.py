"""The arguments and options that several commands take."""

import re
from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from math import inf
from pathlib import Path

import click

_UNITS = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9, "t": 10**12}
_BINARY_UNITS = {"ki": 1 << 10, "mi": 1 << 20, "gi": 1 << 30, "ti": 1 << 40}
_BYTE_UNITS = {unit + end: size for unit, size in (_UNITS | _BINARY_UNITS).items() for end in ("", "b")}


def count(value: object) -> int:
    """A positive whole number, written as 2000000, 2,000,000, 2e6 or 2M."""
    if (number := _quantity(value, _UNITS)) and number.denominator == 1:
        return int(number)
    raise click.BadParameter(f"{value!r} is not a positive whole number such as 500000, 2M or 2e9.")


def size(value: object) -> int:
    """A number of bytes, written as a count or with a unit: 500MB, 2GiB."""
    if number := int(_quantity(value, _BYTE_UNITS)):
        return number
    raise click.BadParameter(f"{value!r} is not a positive number of bytes such as 500MB or 4GiB.")


def _quantity(value: object, units: Mapping[str, int]) -> Fraction:
    """A number times its unit, or 0 if it is not written so."""
    text = re.sub(r"[_\s]|,(?=\d{3}\b)", "", str(value).lower())
    parts = re.fullmatch(r"(\d{1,18}(?:\.\d{1,18})?(?:e\d{1,2})?)([a-z]*)", text)
    return Fraction(parts[1]) * units.get(parts[2], 0) if parts else Fraction(0)


def seconds(value: object) -> float:
    """A finite time, 0 or more."""
    with suppress(ValueError):
        if 0 <= (number := float(str(value).removesuffix("s"))) < inf:
            return number
    raise click.BadParameter(f"{value!r} is not a time in seconds, such as 0.5 or 10.")


OUTPUT = click.Path(dir_okay=False, path_type=Path)

game = click.argument("specification", metavar="GAME")
position = click.argument("position", required=False)
moves = click.option("--moves", metavar='"A B C"', help="Play these moves first.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
limit = click.option("--limit", type=count, metavar="N", help="Give up past this many positions.")
memory = click.option("--memory", type=size, metavar="BYTES", help="The memory to use at most, as in 2GB.")
engine = click.option(
    "--engine",
    type=click.Choice(["auto", "python", "compiled"]),
    default="auto",
    help="auto compiles the rules when that pays and they allow it.",
)
table = click.option(
    "--table",
    "table_bytes",
    type=size,
    metavar="BYTES",
    help="The most memory for the table of proofs; 512MiB by default.",
)
trust = click.option(
    "--trust", is_flag=True, help="With --from, take it on trust that the rules mean what they did when it was saved."
)
threads = click.option("--threads", type=click.IntRange(min=1), help="Threads to use; one for each core by default.")
