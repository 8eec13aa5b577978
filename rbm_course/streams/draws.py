"""R's `runif`, `rnorm` and `sample`, with the results of R 3.6 and later."""

from collections.abc import Iterator
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from rbm_course.streams import CourseTable, Rng, Stream, stream
from rbm_course.support import checks
from rbm_course.support.checks import Array


def runif(n: int, min: ArrayLike = 0, max: ArrayLike = 1, *, rng: Rng = None) -> Array:
    """Return uniforms, of shape (n,), as R does. `min` and `max` may be vectors, which repeat.

    Examples
    --------
    >>> runif(3, rng=1)
    array([0.26550866, 0.3721239 , 0.57285336])
    """
    values = _recycled(min, "min", n)
    width = _recycled(max, "max", n) - values
    if (width < 0).any():
        raise ValueError(f"min is {min!r} and max is {max!r}, but min must not be the greater.")
    varies = width > 0  # R spends no random number on the others
    values[varies] += width[varies] * stream(rng).uniform((int(varies.sum()),))
    return values


def rnorm(n: int, mean: ArrayLike = 0, sd: ArrayLike = 1, *, rng: Rng = None) -> Array:
    """Return normal numbers, of shape (n,), as R does. `mean` and `sd` may be vectors."""
    values, spread = _recycled(mean, "mean", n), _recycled(sd, "sd", n)
    if (spread < 0).any():
        raise ValueError(f"sd is {sd!r}, but must be 0 or more.")
    varies = spread > 0
    coarse, fine = stream(rng).uniform((2 * int(varies.sum()),)).reshape(-1, 2).T
    chances = (np.floor(2**27 * coarse) + fine) / 2**27
    values[varies] += spread[varies] * np.fromiter(map(NormalDist().inv_cdf, chances), float)
    return values


def sample(
    x: ArrayLike, size: int | None = None, replace: bool = False, *, rng: Rng = None
) -> Array:
    """Return `size` elements of `x` at random, as R does. By default, shuffle them all.

    A single number n stands for 1, 2, ..., n, so subtract 1 to use the result as Python indices.
    `replace` allows repeats. R's `prob` is left out: use `numpy.random.Generator.choice`.

    Examples
    --------
    >>> sample(5, rng=1)
    array([1, 4, 3, 5, 2])
    """
    items, rng = np.ravel(x, order="F"), stream(rng)
    if isinstance(rng, CourseTable):
        raise ValueError("The Octave course's table repeats itself, so sample needs another rng.")
    is_count = items.size == 1 and items.dtype.kind in "iuf" and items[0] >= 1
    n = checks.count(items.item(), "x", most=4.5e15) if is_count else items.size
    size = checks.count(n if size is None else size, "size", least=0)
    if size > n and not (replace and n):
        raise ValueError(f"size is {size}, but x has {n} elements. Take fewer, or replace=True.")
    places = np.fromiter(_places(n, size, replace, rng), np.int64)
    return places + 1 if is_count else items[places]


def _recycled(values: ArrayLike, name: str, n: int) -> Array:
    vector = checks.finite(checks.matrix(np.ravel(values, order="F"), name)[:, 0], name)
    return vector[np.arange(checks.count(n, "n", least=0)) % len(vector)]


def _places(n: int, size: int, replace: bool, rng: Stream) -> Iterator[int]:
    spare: list[int] = []  # 16 bits from each uniform
    gaps: dict[int, int] = {}  # the last element moves into the place of each one that is taken
    redraws = n > 10**7 and size <= n / 2  # from so many, R just draws again after a repeat
    for taken in range(size):
        place = limit = n if replace or redraws else n - taken
        bits = (limit - 1).bit_length()
        while place >= limit or (redraws and place in gaps):
            for _ in range(bits // 16 + 1):
                if not spare:  # each pick takes at least one, so none will be left over
                    spare = (rng.uniform((size - taken,))[::-1] * 2**16).astype(int).tolist()
                place = (place << 16 | spare.pop()) % 2**bits
        yield gaps.get(place, place)
        if not replace:
            gaps[place] = gaps.get(limit - 1, limit - 1)
