"""States as whole numbers, and tables of them. Nothing here needs a compiler."""
