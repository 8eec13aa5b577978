"""How the functions that accept a fitted `RBM` recognise one, without importing scikit-learn."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rbm_course.model.machine import Model


class Fitted:
    """The base class of `RBM`."""

    @property
    def model_(self) -> "Model":
        """The weights, biases and kinds of unit."""
        raise NotImplementedError

    @property
    def visible_names_(self) -> list[str] | None:
        """What each visible unit stands for, if the training data's columns had names."""
        raise NotImplementedError
