"""The Python engine. Start with `fold`, which states the equation that defines every result."""
