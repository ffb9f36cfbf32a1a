"""The file format of stored solutions, which docs/storing.md describes."""
