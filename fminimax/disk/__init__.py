"""Solving on disk: forward through the stages to list the positions, then backward to value them.

`driving` plans the tasks in `tasks`, which `crews` runs on threads or on Dask. They exchange the files of `parts`, and
`journal` records which are finished. See docs/larger-than-memory.md.
"""

from fminimax.disk.driver import solve

__all__ = ["solve"]
