"""The plain Numba loops under `core.py` and the model. `NAME.py_func` is a loop as Python.

They trust callers. Most run over flat, contiguous arrays, where the compiler can take many cells
at a time. `rbm_course.arithmetic` and `rbm_course.streams` call them on matrices.
`_nrt=False` suits a loop that makes no array, and so need not count references to any.
"""

from rbm_course.loops.chains import goodness_of_each as goodness_of_each
from rbm_course.loops.chains import respace as respace
from rbm_course.loops.chains import swaps as swaps
from rbm_course.loops.chains import tempered as tempered
from rbm_course.loops.compiling import njit as njit
from rbm_course.loops.exponentials import logistic as logistic
from rbm_course.loops.exponentials import softplus_gains as softplus_gains
from rbm_course.loops.exponentials import softplus_sums as softplus_sums
from rbm_course.loops.learning import climb as climb
from rbm_course.loops.learning import extremes as extremes
from rbm_course.loops.learning import goodness as goodness
from rbm_course.loops.sampling import bernoulli as bernoulli
from rbm_course.loops.sampling import fast_bernoulli as fast_bernoulli
from rbm_course.loops.sampling import twister as twister
from rbm_course.loops.sampling import uniforms as uniforms
from rbm_course.loops.sampling import xoshiro as xoshiro
from rbm_course.loops.updates import climb_bias as climb_bias
from rbm_course.loops.updates import climb_centred as climb_centred
from rbm_course.loops.updates import mean_gap as mean_gap
