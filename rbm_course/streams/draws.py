"""R's `runif`, `rnorm` and `sample`, with the results of R 3.6 and later."""

import math
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from rbm_course.loops.compiling import njit
from rbm_course.streams import CourseTable, Rng, Stream, stream
from rbm_course.support import checks
from rbm_course.support.checks import Array

_MOST_ITEMS = 4.5e15  # R's own limit
_LARGEST_POOL = 10**7  # to take a few from more items than this, R does not list them all


def runif(n: int, min: ArrayLike = 0, max: ArrayLike = 1, *, rng: Rng = None) -> Array:
    """Return uniforms, of shape (n,), as R does. `min` and `max` may be vectors, which repeat.

    Examples
    --------
    >>> runif(3, rng=1)
    array([0.26550866, 0.3721239 , 0.57285336])
    """
    n = _rounded_down(n, "n")
    values = _recycled(min, "min", n)
    width = _recycled(max, "max", n) - values
    if (width < 0).any():
        raise ValueError(f"min is {min!r} and max is {max!r}, but min must not be the greater.")
    varies = width > 0  # R spends no random number on the others
    values[varies] += width[varies] * stream(rng).uniform((int(varies.sum()),))
    return values


def rnorm(n: int, mean: ArrayLike = 0, sd: ArrayLike = 1, *, rng: Rng = None) -> Array:
    """Return normal numbers, of shape (n,), as R does. `mean` and `sd` may be vectors."""
    n = _rounded_down(n, "n")
    values = _recycled(mean, "mean", n)
    spread = _recycled(sd, "sd", n)
    if (spread < 0).any():
        raise ValueError(f"sd is {sd!r}, but must be 0 or more.")
    varies = spread > 0
    # R joins two uniforms into one finer one, and inverts the normal distribution function there.
    coarse, fine = stream(rng).uniform((2 * int(varies.sum()),)).reshape(-1, 2).T
    uniforms = (np.floor(2**27 * coarse) + fine) / 2**27
    values[varies] += spread[varies] * np.fromiter(map(NormalDist().inv_cdf, uniforms), float)
    return values


def sample(
    x: ArrayLike, size: float | None = None, replace: bool = False, *, rng: Rng = None
) -> Array:
    """Return `size` elements of `x` at random, as R does. By default, shuffle them all.

    A single number n stands for 1, 2, ..., n, so subtract 1 to use the result as Python indices.
    A fractional size is rounded down. `replace` allows repeats.
    R's `prob` is left out: use `numpy.random.Generator.choice`.

    Examples
    --------
    >>> sample(5, rng=1)
    array([1, 4, 3, 5, 2])
    """
    source = stream(rng)
    if isinstance(source, CourseTable):
        raise ValueError("The Octave course's table repeats itself, so sample needs another rng.")
    items = np.ravel(x, order="F")
    is_count = items.size == 1 and items.dtype.kind in "iuf" and items[0] >= 1
    n = checks.count(items.item(), "x", most=_MOST_ITEMS) if is_count else items.size
    size = n if size is None else _rounded_down(size, "size")
    if size > n and not (replace and n):
        raise ValueError(f"size is {size}, but x has {n} elements. Take fewer, or replace=True.")

    if replace:
        indices = _integers_below(np.full(size, n), source)
    elif n > _LARGEST_POOL and size <= n / 2:
        indices = _distinct_integers(n, size, source)
    else:
        indices = _take_from_pool(n, _integers_below(n - np.arange(size), source))
    return indices + 1 if is_count else items[indices]


def _rounded_down(count: float, name: str) -> int:
    """Return a count without its fraction, as R takes it: 0.8 * 1797 is 1437."""
    if isinstance(count, float | np.floating) and 0 <= count < math.inf:
        count = math.floor(count)
    return checks.count(count, name, least=0)


def _recycled(values: ArrayLike, name: str, n: int) -> Array:
    """Return a number or a vector, repeated to length n."""
    column = checks.matrix(np.ravel(values, order="F"), name)
    vector = checks.finite(column[:, 0], name)
    return vector[np.arange(n) % len(vector)]


def _distinct_integers(n: int, size: int, source: Stream) -> Array:
    """Draw integers below n, and draw again after each repeat."""
    found: dict[int, None] = {}  # a set that keeps its order
    while len(found) < size:
        drawn = _integers_below(np.full(size - len(found), n), source)
        found |= dict.fromkeys(drawn.tolist())
    return np.array(list(found), np.int64)


def _integers_below(limits: Array, source: Stream) -> Array:
    """Draw an integer from 0 to limit - 1 for each limit, with no more uniforms than R spends."""
    integers = np.empty(len(limits), np.int64)
    uniforms = np.empty(0)
    n_drawn = 0
    while n_drawn < len(limits):
        # Each integer that is still to come needs at least one more uniform.
        uniforms = np.concatenate((uniforms, source.uniform((len(limits) - n_drawn,))))
        n_drawn, n_used = _draw_by_rejection(limits, uniforms, integers, n_drawn)
        uniforms = uniforms[n_used:]
    return integers


@njit
def _draw_by_rejection(
    limits: Array, uniforms: Array, integers: Array, n_drawn: int
) -> tuple[int, int]:
    """Go on filling `integers` until the uniforms run out. Return how far each has got.

    A candidate is just enough random bits, 16 from each uniform. One that is too large is dropped.
    """
    n_used = 0
    while n_drawn < len(limits):
        n_bits = math.frexp(float(limits[n_drawn] - 1))[1]
        n_needed = n_bits // 16 + 1
        if n_used + n_needed > len(uniforms):
            break
        candidate = 0
        for place in range(n_used, n_used + n_needed):
            candidate = ((candidate << 16) | int(uniforms[place] * 2**16)) & ((1 << n_bits) - 1)
        n_used += n_needed
        if candidate < limits[n_drawn]:
            integers[n_drawn] = candidate
            n_drawn += 1
    return n_drawn, n_used


@njit
def _take_from_pool(n: int, places: Array) -> Array:
    """Take from 0, 1, ..., n - 1 at these places. The last item moves into each gap."""
    pool = np.arange(n)
    taken = np.empty_like(places)
    for turn, place in enumerate(places):
        taken[turn] = pool[place]
        pool[place] = pool[n - 1 - turn]
    return taken
