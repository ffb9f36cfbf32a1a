"""What a job may use: its budget of memory, positions and time, its engine, and optional libraries."""
