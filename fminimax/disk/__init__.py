"""Solving on disk: forward through the stages to list the positions, then backward to value them.

`driver` starts or resumes a solve. `passes` plans the `tasks`, which `runner` runs on threads or on Dask. Tasks
exchange `work_files`, and `journal` records which are finished. See docs/larger-than-memory.md.
"""
