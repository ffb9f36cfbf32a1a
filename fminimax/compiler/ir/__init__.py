"""Symbolic values, and the code that is being written. Nothing here knows Python's syntax or its library."""
