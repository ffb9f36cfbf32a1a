"""Optional libraries, imported when they are needed."""

from importlib import import_module
from types import ModuleType

from fminimax.errors import FminimaxError


class MissingExtra(FminimaxError, ImportError):
    """An optional library is not installed."""


def require(module: str, extra: str) -> ModuleType:
    """Import `module`, or say how to install the extra that brings it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtra(
            f'This needs {error.name}, which is not installed. In a clone of fminimax, run: pip install ".[{extra}]"'
        ) from error
