"""The plain Numba loops under `core.py` and the model. `NAME.py_func` is a loop as Python.

They trust callers. Most run over flat, contiguous arrays, where the compiler can take many cells
at a time. `rbm_course.loops.matrices` and `rbm_course.streams` call them on matrices.
`_nrt=False` suits a loop that makes no array, and so need not count references to any.
"""

from rbm_course.loops.chains import goodness_of_each, respace, swaps, tempered
from rbm_course.loops.compiling import njit
from rbm_course.loops.exponentials import logistic, softplus_gains, softplus_sums
from rbm_course.loops.learning import climb, extremes, goodness
from rbm_course.loops.sampling import bernoulli, fast_bernoulli, twister, uniforms, xoshiro
from rbm_course.loops.updates import climb_bias, climb_centred, mean_gap
