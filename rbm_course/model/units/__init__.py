"""Kinds of unit. `base.py` has the interface that both layers of a model use."""

from rbm_course.model.units.base import KINDS, Clamped, Units
from rbm_course.model.units.binary import BINARY, Binary
from rbm_course.model.units.categorical import Categorical
from rbm_course.model.units.gaussian import Gaussian

__all__ = ["BINARY", "KINDS", "Binary", "Categorical", "Clamped", "Gaussian", "Units"]
