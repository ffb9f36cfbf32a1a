"""Optional libraries, imported when they are needed."""

from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

from fminimax.errors import EngineError, MissingExtra

# What each extra of pyproject.toml brings. Naming these works however fminimax itself was installed.
REQUIREMENTS = {
    "web": ("starlette>=1.0", "uvicorn>=0.32.1"),
    "parquet": ("pyarrow>=16",),
    "dask": ("dask[distributed]>=2025.1",),
    "hypothesis": ("hypothesis>=6",),
    "chess": ("chess>=1.11",),
    "openspiel": ("open_spiel>=2.0",),
}


def require(module: str, extra: str) -> ModuleType:
    """Import `module`, or say how to install the extra that brings it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        packages = " ".join(f'"{requirement}"' for requirement in REQUIREMENTS[extra])
        raise MissingExtra(f"This needs {error.name}, which is not installed. Run: pip install {packages}") from error


def compiled_engine() -> ModuleType:
    """Import `fminimax.native`, or raise EngineError if its libraries are not installed."""
    if problem := why_no_compiler():
        raise EngineError(problem)
    return import_module("fminimax.native")


def why_no_compiler() -> str | None:
    """Which of the compiled engine's libraries are missing, if any are, and how to install them."""
    if absent := [library for library in ("llvmlite", "numba") if find_spec(library) is None]:
        return (
            f"The compiled engine needs {' and '.join(absent)}, which this Python does not have. "
            "Run: pip install numba. On an Intel Mac, for which pip has no build, install numba from conda-forge."
        )
    return None
