"""R's `runif`, `rnorm` and `sample`, with the results of R 3.6 and later."""

from collections.abc import Iterator
from statistics import NormalDist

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
        picks = _even_picks(n, size, replace, rng)
    else:
        picks = _weighted_picks(_chances(prob, n, 1 if replace else size), size, replace, rng)
    places = np.fromiter(picks, np.int64)
    return places + 1 if is_count else items[places]


def _vector(values: ArrayLike, name: str) -> Array:
    return checks.finite(checks.matrix(np.ravel(values, order="F"), name)[:, 0], name)


def _recycled(values: ArrayLike, name: str, n: int) -> Array:
    vector, n = _vector(values, name), checks.count(n, "n", least=0)
    return np.tile(vector, n // len(vector) + 1)[:n]


def _even_picks(n: int, size: int, replace: bool, rng: Stream) -> Iterator[int]:
    spare: list[int] = []

    def below(limit: int, picks_left: int) -> int:
        bits, number = (limit - 1).bit_length(), limit
        while number >= limit:
            for _ in range(bits // 16 + 1):
                if not spare:  # each pick takes at least one, so none will be left over
                    spare.extend((rng.uniform((picks_left,))[::-1] * 2**16).astype(int).tolist())
                number = number << 16 | spare.pop()
            number %= 2**bits
        return number

    gaps: dict[int, int] = {}  # the last element moves into the place of each one that is taken
    for taken in range(size):
        if replace:
            yield below(n, size - taken)
        elif n > 10**7 and size <= n / 2:  # from so many, R just draws again after a repeat
            while (place := below(n, size - taken)) in gaps:
                pass
            yield gaps.setdefault(place, place)
        else:
            place, last = below(n - taken, size - taken), n - taken - 1
            yield gaps.get(place, place)
            gaps[place] = gaps.pop(last, last)


def _chances(prob: ArrayLike, n: int, needed: int) -> Array:
    weights = _vector(prob, "prob")
    if len(weights) != n or weights.min() < 0 or np.count_nonzero(weights) < needed:
        raise ValueError(
            f"prob has {len(weights)} weights, {(weights > 0).sum()} of them positive. It needs "
            f"{n}, one for each element of x, with none negative and at least {needed} positive."
        )
    return weights / weights.cumsum()[-1]


def _weighted_picks(chances: Array, size: int, replace: bool, rng: Stream) -> Iterator[int]:
    if replace and (len(chances) * chances > 0.1).sum() > 200:
        yield from _alias_picks(chances, size, rng)
        return
    uniforms = rng.uniform((size,))
    order, mass = np.array(_likeliest_first(chances.tolist())), 1.0
    if replace:
        yield from order[chances[order[:-1]].cumsum().searchsorted(uniforms)]
        return
    for uniform in uniforms:
        place = chances[order[:-1]].cumsum().searchsorted(mass * uniform)
        yield order[place]
        mass, order = mass - chances[order[place]], np.delete(order, place)


def _alias_picks(chances: Array, size: int, rng: Stream) -> Iterator[int]:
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
        (slot,) = _even_picks(n, 1, True, rng)
        yield slot if rng.uniform((1,))[0] < share[slot] else alias[slot]


def _likeliest_first(chances: list[float]) -> list[int]:
    """Heapsort, because the order in which it leaves equal chances decides R's results."""
    heap = list(range(len(chances)))

    def sink(parent: int, end: int) -> None:
        while children := range(2 * parent + 1, min(2 * parent + 3, end)):
            child = min(children, key=lambda place: chances[heap[place]])
            if chances[heap[parent]] <= chances[heap[child]]:
                return
            heap[parent], heap[child], parent = heap[child], heap[parent], child

    for parent in reversed(range(len(heap) // 2)):
        sink(parent, len(heap))
    for end in reversed(range(len(heap))):
        heap[0], heap[end] = heap[end], heap[0]
        sink(0, end)
    return heap
