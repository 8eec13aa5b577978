"""What the functions that take "weights, or a fitted RBM" recognise an RBM by."""

from typing import Any


class Fitted:
    """The base of `RBM`. It lies below every layer, so none needs to import the estimator."""

    @property
    def model_(self) -> Any:
        """The weights, biases and kind of unit, as a `rbm_course.model.Model`."""
        raise NotImplementedError
