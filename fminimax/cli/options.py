"""The arguments and options that several commands take."""

import re
from contextlib import suppress
from math import inf

import click

_UNITS = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9, "t": 10**12}


class Quantity(click.ParamType):  # type: ignore[type-arg]
    """A positive whole number, written as 2000000, 2,000,000, 2e6 or 2M, or as bytes: 500MB, 2GiB."""

    name = "quantity"

    def convert(self, value: object, param: click.Parameter | None, ctx: click.Context | None) -> int:
        text = re.sub(r"[_\s]|,(?=\d{3}\b)", "", str(value).lower())
        parts = re.fullmatch(r"(\d{1,18}(?:\.\d+)?(?:e\d{1,2})?)([kmgt]?)(i?)b?", text)
        if parts:
            factor = 1024 ** list(_UNITS).index(parts[2]) if parts[3] else _UNITS[parts[2]]
            if quantity := int(float(parts[1]) * factor):
                return quantity
        raise click.BadParameter(f"{value!r} is not a positive number such as 500000, 2M or 4GB.", ctx, param)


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
    "--table", type=Quantity(), metavar="BYTES", help="The most memory for the table of proofs; 512MiB by default."
)
threads = click.option("--threads", type=click.IntRange(min=1), help="Threads to use; one for each core by default.")
