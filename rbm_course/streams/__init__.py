"""Sources of randomness: R's stream, the Octave course's table, and the estimator's own."""

import math
import os
import secrets
from functools import cache
from typing import Any

import numpy as np

from rbm_course import loops
from rbm_course.loops.sampling import BLOCK
from rbm_course.support import checks
from rbm_course.support.checks import Array

GREATEST_SEED = 2**31 - 1
_R_WORDS = 624  # in the state of R's generator
_FAST_WORDS = 64  # in the state of the estimator's
_CACHED_CELLS = 32_768


class Stream:
    """What `rng=` stands for. A subclass needs only `uniform`."""

    def uniform(self, shape: tuple[int, ...]) -> Array:
        """Return float64 numbers between 0 and 1."""
        raise NotImplementedError

    def bernoulli(self, probabilities: Array) -> Array:
        """Return a matrix of zeros and ones, each 1 with its probability."""
        checks.probabilities(probabilities, "mat")
        return (probabilities > self.uniform(probabilities.shape)).astype(probabilities.dtype)


class RStream(Stream):
    """R's default generator. Matrices are filled and sampled column by column, as in R."""

    def __init__(self, seed: int | None = None) -> None:
        self.seed(seed)

    def seed(self, seed: int | None) -> None:
        """Start again, as R's `set.seed` does; with None, from the system's entropy."""
        self.is_seeded = seed is not None
        if seed is None:
            seed = secrets.randbits(31)
        word = checks.count(seed, "seed", -GREATEST_SEED, GREATEST_SEED)
        words = []
        for _ in range(51 + _R_WORDS):  # R fills its state from this simpler generator
            word = (69069 * word + 1) % 2**32
            words.append(word)
        self._memory = np.zeros((4, _R_WORDS + BLOCK), np.uint32)
        self._memory[0, :_R_WORDS] = words[51:]

    def uniform(self, shape: tuple[int, ...]) -> Array:
        uniforms = np.empty(shape, order="F")
        loops.uniforms(self._memory[0], uniforms.ravel("F"))
        return uniforms

    def bernoulli(self, probabilities: Array) -> Array:
        sample = np.empty(probabilities.shape, checks.DOUBLE, "F")
        if sample.size <= _CACHED_CELLS or probabilities.flags.f_contiguous:
            is_valid = loops.bernoulli(self._memory, probabilities.ravel("F"), sample.ravel("F"))
        else:  # put in order a few columns at a time, which needs no large copy
            n_rows, n_columns = probabilities.shape
            width = _CACHED_CELLS // n_rows + 1
            is_valid = True
            for start in range(0, n_columns, width):
                piece = probabilities[:, start : start + width].ravel("F")
                out = sample[:, start : start + width].ravel("F")
                is_valid &= loops.bernoulli(self._memory, piece, out)
        if not is_valid:
            checks.probabilities(probabilities, "mat")  # names the bad cell
        return sample


class CourseTable(Stream):
    """The Octave course's fixed uniforms. It has no state: each request says where to start."""

    SIZE = 350_381

    @staticmethod
    @cache
    def _table() -> Array:
        return np.random.RandomState(0).rand(CourseTable.SIZE)

    def look_up(self, shape: tuple[int, ...], seed: float) -> Array:
        """Return a view of the table from the place that `seed` picks, column by column."""
        whole = math.trunc(seed)
        rounded = whole + math.trunc(2 * (seed - whole))  # halves go away from zero, as in Octave
        start = rounded % (self.SIZE // 10)
        stop = start + math.prod(shape)
        if stop >= self.SIZE:
            raise ValueError(
                f"{' x '.join(map(str, shape))} numbers from place {start} reach the end of the "
                f"course's table of {self.SIZE:,}. Use fewer units or fewer cases."
            )
        return self._table()[start:stop].reshape(shape, order="F")

    def uniform(self, shape: tuple[int, ...]) -> Array:
        return self.look_up(shape, math.prod(shape)).copy("F")

    def bernoulli(self, probabilities: Array) -> Array:
        total = float(checks.probabilities(probabilities, "mat").sum())
        if abs(total % 1 - 0.5) < 1e-4:  # so near a half that the order of adding decides
            total = float(probabilities.ravel("F").cumsum()[-1])
        return (probabilities > self.look_up(probabilities.shape, total)).astype(np.float64)


class _NumPyStream(Stream):
    def __init__(self, generator: Any) -> None:
        self.generator = generator

    def uniform(self, shape: tuple[int, ...]) -> Array:
        return self.generator.random(shape)


class FastStream(_NumPyStream):
    """Unchecked draws for float32 or float64, the same for both, seeded by a NumPy generator."""

    def __init__(self, seed: int | Array | None = None) -> None:
        if not isinstance(seed, Array | None):
            seed = checks.count(seed, "seed", least=0)
        self.generator = np.random.default_rng(seed)
        self.words = self.generator.integers(2**32, size=_FAST_WORDS, dtype=np.uint32)
        self.process: int | None = os.getpid()  # the one that made it, or None for a copy

    def bernoulli(self, probabilities: Array) -> Array:
        sample = np.empty(probabilities.shape, probabilities.dtype, "F")
        loops.fast_bernoulli(self.words, probabilities.ravel("F"), sample.ravel("F"))
        return sample

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.generator = state["generator"]
        self.words = np.array(state["words"])  # joblib can hand over a read-only copy
        self.process = None


Rng = Stream | int | np.random.Generator | np.random.RandomState | None
_R_STREAM = RStream()


def _seed_the_child() -> None:
    """Unseeded workers would otherwise all draw the same numbers. A seed that was set holds."""
    if not _R_STREAM.is_seeded:
        _R_STREAM.seed(None)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_seed_the_child)


def stream(rng: Rng) -> Stream:
    """Return the stream that an `rng` argument stands for."""
    if rng is None:
        return _R_STREAM
    if isinstance(rng, Stream):
        return rng
    if isinstance(rng, np.random.Generator | np.random.RandomState):
        return _NumPyStream(rng)
    if isinstance(rng, int | float | np.integer | np.floating):
        return RStream(rng)
    raise ValueError(f"rng is {rng!r}, but must be None, a seed, a NumPy Generator or a Stream.")


def set_seed(seed: int | None) -> None:
    """Seed the stream that `rng=None` stands for, as R's `set.seed` does.

    Parameters
    ----------
    seed : int or None
        From -2147483647 to 2147483647. None takes one from the system's entropy.
    """
    _R_STREAM.seed(seed)
