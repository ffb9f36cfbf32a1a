"""Games written as a stranger would write them, with no thought of speed. Do not tune them."""
