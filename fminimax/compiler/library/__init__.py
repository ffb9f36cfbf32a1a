"""The functions, classes and methods that the compiler knows."""
