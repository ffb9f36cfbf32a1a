"""The file format of stored solutions, which docs/storing.md describes. This module itself loads no NumPy."""

from fminimax.storage.files import atomic, check_writable

__all__ = ["atomic", "check_writable"]
