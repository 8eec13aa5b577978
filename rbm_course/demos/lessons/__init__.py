"""The demos themselves. Each file computes one story and draws its frames."""
