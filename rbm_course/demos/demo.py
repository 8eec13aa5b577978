"""The base classes of the demos."""

import numpy as np

from rbm_course.data import Dataset, load_digits
from rbm_course.demos.players.page import notebook_html
from rbm_course.demos.story import Playable
from rbm_course.plots.tiles import drawable_shape
from rbm_course.streams import GREATEST_SEED
from rbm_course.support import checks

_MIN_CASES = 10  # some to train on, and others to hold out
_MAX_CASES = 10_000
_MAX_HELD_OUT = 200
_MAX_PIXELS = 4096
_BATCH_SIZE = 100


class Demo(Playable):
    """A demo with data of its own. A subclass fills in what `Playable` lists."""

    takes_data = False

    def __init__(self, seed: int, data: Dataset | None = None, source: str = "") -> None:
        if data is not None and not self.takes_data:
            raise ValueError(f"{self.name} has data of its own. Only learn and dream take yours.")
        self.seed = checks.count(seed, "seed", least=0, most=GREATEST_SEED)
        self.source = source.encode(errors="replace").decode()  # a file's name can be any bytes

    def _repr_html_(self) -> str:
        return notebook_html(self)


class ImageDemo(Demo):
    """A demo that trains on the built-in digits or on a user's images.

    Attributes
    ----------
    training, held_out : arrays of shape (p, n)
    shape : (height, width) of one image
    batch_size : int
        It divides the number of training cases.
    noun : str
        What a caption calls one case.
    """

    takes_data = True

    def __init__(self, seed: int, data: Dataset | None = None, source: str = "") -> None:
        super().__init__(seed, data, source)
        self.noun = "image"
        if data is None:
            self.noun = "digit"
            data = load_digits()
        p, n = data.inputs.shape
        _check_size(p, n)
        self.shape = drawable_shape(p, data.shape)

        # The cases are shuffled, because files are often sorted by class.
        order = np.random.default_rng(seed).permutation(n)[:_MAX_CASES]
        cases = checks.probabilities(checks.matrix(data.inputs[:, order], "data"), "data")
        n_held_out = min(n // 5, _MAX_HELD_OUT)
        self.held_out = cases[:, :n_held_out]

        n_training = cases.shape[1] - n_held_out
        self.batch_size = min(_BATCH_SIZE, n_training)
        n_left_over = n_training % self.batch_size
        self.training = cases[:, n_held_out + n_left_over :]


def _check_size(n_pixels: int, n_cases: int) -> None:
    if n_cases < _MIN_CASES:
        raise ValueError(
            f"Found only {n_cases} of the {_MIN_CASES} cases needed. Add more, or check --cases."
        )
    if n_pixels > _MAX_PIXELS:
        raise ValueError(
            f"Images have {n_pixels:,} pixels, but may have at most {_MAX_PIXELS:,}. Shrink them."
        )
