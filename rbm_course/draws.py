"""R's `runif`, `rnorm` and `sample`, with the results of R 3.6 and later."""

from collections.abc import Iterator
from functools import cmp_to_key
from heapq import heapify, heappop
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rbm_course import checks
from rbm_course.checks import Array
from rbm_course.streams import CourseTable, Rng, Stream, stream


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
    x: ArrayLike,
    size: int | None = None,
    replace: bool = False,
    prob: ArrayLike | None = None,
    *,
    rng: Rng = None,
) -> Array:
    """Return `size` elements of `x` at random, as R does. By default, shuffle them all.

    A single number n stands for 1, 2, ..., n, so subtract 1 to use the result as Python indices.
    `replace` allows repeats, and `prob` holds a weight for each element.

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
    if prob is None:
        picks = _evenly(n, size, replace, rng)
    else:
        weights, needed = _vector(prob, "prob"), 1 if replace else size
        if len(weights) != n or weights.min() < 0 or np.count_nonzero(weights) < needed:
            raise ValueError(
                f"prob has {len(weights)} weights, {(weights > 0).sum()} of them positive. It "
                f"needs {n}, one for each element, none negative and at least {needed} positive."
            )
        chances = weights / weights.cumsum()[-1]
        are_many = replace and (n * chances > 0.1).sum() > 200
        picks = _aliased(chances, size, rng) if are_many else _weighted(chances, size, replace, rng)
    places = np.fromiter(picks, np.int64)
    return places + 1 if is_count else items[places]


def _vector(values: ArrayLike, name: str) -> Array:
    return checks.finite(checks.matrix(np.ravel(values, order="F"), name)[:, 0], name)


def _recycled(values: ArrayLike, name: str, n: int) -> Array:
    vector = _vector(values, name)
    return vector[np.arange(checks.count(n, "n", least=0)) % len(vector)]


def _evenly(n: int, size: int, replace: bool, rng: Stream) -> Iterator[int]:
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


def _weighted(chances: Array, size: int, replace: bool, rng: Stream) -> Iterator[int]:
    # R's results depend on how its heapsort leaves equal chances. With <= for <, heapq's does so.
    key: Any = cmp_to_key(lambda a, b: -1 if chances[a] <= chances[b] else 1)
    heapify(heap := [*map(key, range(len(chances)))])
    order, mass = np.array([heappop(heap).obj for _ in chances][::-1]), 1.0
    for uniforms in rng.uniform((size,)).reshape((1, size) if replace else (size, 1)):
        places = chances[order[:-1]].cumsum().searchsorted(mass * uniforms)
        yield from order[places]
        mass, order = mass - chances[order[places]].sum(), np.delete(order, places)


def _aliased(chances: Array, size: int, rng: Stream) -> Iterator[int]:
    """Walker's method: each of n equal slots holds part of one element, topped up by another."""
    n = len(chances)
    share, alias = n * chances, np.arange(n)
    queue = [*np.flatnonzero(share < 1), *np.flatnonzero(share >= 1)[::-1]]
    donor = (share < 1).sum()
    for short in queue[:-1]:
        if 0 < donor < n:
            alias[short] = queue[donor]
            share[queue[donor]] += share[short] - 1
            donor += share[queue[donor]] < 1
    for _ in range(size):
        (slot,) = _evenly(n, 1, True, rng)
        yield slot if rng.uniform((1,))[0] < share[slot] else alias[slot]
