"""The file format of stored solutions, which docs/file-format.md describes."""
