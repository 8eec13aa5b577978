"""Judge random results by their distribution, whatever generator made them. It needs only NumPy.

Each test counts how often an event happened, and compares that with its exact probability by
Chernoff's bound. No approximation is made, so `FALSE_ALARM` holds for rare events too.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

FALSE_ALARM = 1e-9  # the most that one call of `too_unlikely` risks on right results
TOLERANCE = 1e-5  # which float32 meets
DRAWS = 2000
# Oblong, and with middling values in every row and column, where a shared uniform shows most.
PROBABILITIES = np.array(
    [
        [0.52, 0.35, 0.00, 0.90, 0.61],
        [0.44, 0.98, 0.57, 0.30, 0.10],
        [0.02, 0.66, 0.48, 0.55, 0.80],
        [0.71, 0.20, 1.00, 0.41, 0.50],
    ]
)
PROBABILITIES.flags.writeable = False


class Distribution(NamedTuple):
    """Results, one a row, and the share of each: exact chances, or their shares of some draws."""

    values: np.ndarray
    shares: np.ndarray
    draws: int = 0  # 0 if the shares are exact


def too_unlikely(counts: ArrayLike, trials: int, chances: ArrayLike) -> np.ndarray:
    """Say which events happened too often, or too seldom, to be put down to luck.

    Parameters
    ----------
    counts, chances : arrays of one shape
        How often each event happened, and its probability. Events may overlap.
    trials : int
        The number of independent trials.

    Returns
    -------
    ndarray of bool, in that shape
    """
    seen = np.asarray(counts) / trials
    chances = np.clip(chances, 1e-300, 1 - 1e-15)
    divergence = sum(
        share * np.log(np.maximum(share, 1e-300) / chance)
        for share, chance in [(seen, chances), (1 - seen, 1 - chances)]
    )
    return np.asarray(trials * divergence > np.log(2 * seen.size / FALSE_ALARM))


def agree(found: Distribution, right: Distribution) -> bool:
    """Say whether results can have come from the right distribution, rounding errors apart."""
    if not (np.isfinite(found.values).all() and np.isfinite(right.values).all()):
        return False
    if right.draws and not found.draws:
        return agree(right, found)
    found, right = (  # the mean of a result's numbers shows if they rise and fall together
        one._replace(values=np.c_[one.values, one.values.mean(axis=1)]) for one in (found, right)
    )
    slack = TOLERANCE * max(1, np.abs(right.values).max())
    if right.draws:
        # Were both from one source, `found` would be a random part of all the draws together.
        values = np.concatenate([found.values, right.values])
        shares = np.concatenate([found.shares * found.draws, right.shares * right.draws])
        right = Distribution(values, shares / shares.sum())
        cuts = np.quantile(values, [0.1, 0.3, 0.5, 0.7, 0.9], axis=0, method="lower")
        points = values[:0]
    elif nearness(found.values, right.values, 2 * slack).any(axis=1).all():
        cuts = points = right.values
    else:
        return False  # a result that right code can never give

    def events(results: Distribution, margin: float) -> np.ndarray:
        """The shares that are at each point, and that have each number at or below each cut."""
        at = nearness(points, results.values, margin)
        below = cuts[:, :, None] + margin >= results.values.T
        return np.append(at @ results.shares, below @ results.shares)

    seen = events(found, 2 * slack)
    chances = np.clip(seen, events(right, slack), events(right, 3 * slack))
    if found.draws:
        return not too_unlikely(seen * found.draws, found.draws, chances).any()
    return np.allclose(seen, chances, atol=TOLERANCE)


def nearness(these: np.ndarray, those: np.ndarray, margin: float) -> np.ndarray:
    """Say of each pair of rows whether they are equal to within the margin."""
    return (np.abs(these.T[:, :, None] - those.T[:, None]) <= margin).all(axis=0)


def sampler_fault(draws: ArrayLike) -> str:
    """Say what is wrong with a Bernoulli sampler, or return "" if nothing is.

    Parameters
    ----------
    draws : array of shape (n, 4, 5)
        Its results from n calls on `PROBABILITIES`, unseeded in between. `DRAWS` are enough.

    Returns
    -------
    str
        The rest of a sentence that starts with the sampler's name, with no full stop.
    """
    states = np.asarray(draws, float)
    if states.shape[1:] != PROBABILITIES.shape:
        return f"returns shape {states.shape[1:]} for probabilities of shape {PROBABILITIES.shape}"
    if not np.isin(states, (0, 1)).all():
        return "returns values other than 0 and 1"
    n, chances = len(states), PROBABILITIES.ravel()
    states = states.reshape(n, -1)
    if (states == states[0]).all():
        if states[0][chances > 0.5].all() and not states[0][chances < 0.5].any():
            return "compares each probability with 0.5, and not with a random number"
        return "gives the same result at every call, as if it were seeded again each time"

    counts = states.sum(axis=0)
    if (wrong := too_unlikely(counts, n, chances)).any():
        if not too_unlikely(counts, n, 1 - chances).any():
            return "is inverted: it turns a unit on with probability 1 - p"
        cell = np.argmax(wrong * np.abs(counts / n - chances))
        share = counts[cell] / n
        return f"turns on a unit of probability {chances[cell]:g} in {share:.0%} of calls"

    first, second = np.triu_indices(len(chances), 1)
    both_on = (states.T @ states)[first, second]
    if (linked := too_unlikely(both_on, n, chances[first] * chances[second])).any():
        rows, columns = np.divmod([first[linked], second[linked]], PROBABILITIES.shape[1])
        for line, places in [("row", rows), ("column", columns)]:
            if np.array_equal(*places):
                return f"shares one random number among the cells of a {line}"
        return "shares random numbers among cells, where each needs its own"
    return ""
