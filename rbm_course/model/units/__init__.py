"""Kinds of unit. `base.py` has the interface that both layers of a model use."""

from rbm_course.model.units.base import CLASSES, KINDS, Clamped, Units
from rbm_course.model.units.binary import BINARY, Binary
from rbm_course.model.units.categorical import Categorical
from rbm_course.model.units.correlated import CorrelatedGaussian
from rbm_course.model.units.gaussian import Gaussian
from rbm_course.model.units.mixed import Mixed

__all__ = [
    "BINARY",
    "CLASSES",
    "KINDS",
    "Binary",
    "Categorical",
    "Clamped",
    "CorrelatedGaussian",
    "Gaussian",
    "Mixed",
    "Units",
]
