"""Read a student's code without running it."""
