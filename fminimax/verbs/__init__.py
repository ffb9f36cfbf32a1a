"""`solve`, `prove`, `search` and `check`. Each checks its arguments, sets a budget and runs an engine."""
