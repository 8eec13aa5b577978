"""The settings of one run of `rbm`."""

from dataclasses import dataclass

from rbm_course import checks
from rbm_course.checks import Array


@dataclass(frozen=True)
class RbmSettings:
    """The arguments of `rbm`, apart from the data. The defaults are the R post's."""

    num_hidden: int = 30
    learning_rate: float = 0.09
    n_iterations: int = 5000
    mini_batch_size: int = 100
    momentum: float = 0.9

    def rbm_arguments(self, data: Array) -> tuple:
        """Return the arguments of `rbm` in order, having checked that they suit `data` (p x n)."""
        return (
            checks.model_size(self.num_hidden, "num_hidden", len(data)),
            data,
            checks.number(self.learning_rate, "learning_rate"),
            checks.count(self.n_iterations, "n_iterations", least=0),
            checks.batch_size(self.mini_batch_size, data),
            checks.number(self.momentum, "momentum"),
        )


POST = RbmSettings()
