"""What can be done with numbers and containers."""
