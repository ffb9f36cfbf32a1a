"""What can be asked of a solution beyond a position's value: a strategy, puzzles, and a summary of the game."""
