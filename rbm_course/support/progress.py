"""The progress bar that all training shows."""

from collections.abc import Iterable


def counting_from_one(total: int, unit: str, quiet: bool) -> Iterable[int]:
    """Count 1, 2, ..., total, with a bar on standard error unless `quiet`."""
    steps = range(1, total + 1)
    if quiet:
        return steps
    from tqdm import tqdm

    return tqdm(steps, desc="Training", unit=unit)
