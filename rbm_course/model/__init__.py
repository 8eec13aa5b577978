"""The RBM with biases: its kinds of unit, one Gibbs step, training, likelihood and completion."""

from rbm_course.model.machine import Model, logistic

__all__ = ["Model", "logistic"]
