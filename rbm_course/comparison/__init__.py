"""R and Python side by side, on the same data and seed."""
