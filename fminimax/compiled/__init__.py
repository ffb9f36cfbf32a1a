"""The compiled engine."""

from typing import Any

from fminimax.errors import EngineError


def solve(*arguments: Any, **options: Any) -> Any:
    raise EngineError("The compiled engine is not available.")


prover = searcher = solve
