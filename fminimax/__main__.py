"""`python -m fminimax` is the command line."""

from fminimax.cli import main

main()
