"""Time your loops in Python and compiled, beside NumPy and the package's own function."""

from timeit import repeat

import numpy as np
import starter

import rbm_course


def report(name, function, *arguments, runs=20):
    seconds = min(repeat(lambda: function(*arguments), number=1, repeat=runs))
    print(f"  {name:22}{seconds * 1e6:12,.0f} microseconds")


def compare(loop, with_numpy, *arguments):
    print(loop.__name__)
    report("Python loops", getattr(loop, "py_func", loop), *arguments, runs=1)
    report("compiled, first call", loop, *arguments, runs=1)
    report("compiled", loop, *arguments)
    report("NumPy", with_numpy, *arguments)


def main():
    rng = np.random.default_rng(1)
    rbm_w = rng.normal(0, 0.1, (30, 256))
    probabilities, uniforms = rng.random((2, 256, 100))
    visible = (uniforms < 0.25).astype(float)
    hidden = (rng.random((30, 100)) < 0.5).astype(float)

    compare(starter.sample_loop, lambda p, u: (u < p).astype(float), probabilities, uniforms)
    states = rbm_w, visible, hidden
    compare(starter.goodness_loop, lambda w, v, h: np.sum(h * (w @ v)) / v.shape[1], *states)
    report("rbm_course", rbm_course.configuration_goodness, *states)


if __name__ == "__main__":
    main()
