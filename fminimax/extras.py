"""Optional libraries, imported when they are needed."""

from importlib import import_module
from types import ModuleType

from fminimax.errors import MissingExtra

# What each extra of pyproject.toml brings. Naming these works however fminimax itself was installed.
REQUIREMENTS = {
    "web": ("starlette>=1.0", "uvicorn>=0.30"),
    "parquet": ("pyarrow>=15",),
    "dask": ("dask[distributed]>=2025.1",),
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
