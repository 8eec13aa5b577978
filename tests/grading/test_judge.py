"""The judge of distributions, against samplers whose faults are known and the binomial law."""

import numpy as np
import pytest
from scipy.stats import binom

from rbm_course.grading.judge import DRAWS, PROBABILITIES, sampler_fault, too_unlikely


def fault_of(sampler, seed=0):
    rng = np.random.default_rng(seed)
    return sampler_fault([sampler(PROBABILITIES, rng) for _ in range(DRAWS)])


@pytest.mark.parametrize(
    "sampler",
    [
        lambda p, rng: rng.random(p.shape) < p,
        lambda p, rng: rng.random(p.shape) > 1 - p,
        lambda p, rng: rng.binomial(1, p),
        lambda p, rng: np.floor(p + rng.random(p.shape)),
    ],
)
def test_right_samplers_pass(sampler):
    assert [fault_of(sampler, seed) for seed in range(3)] == [""] * 3


@pytest.mark.parametrize(
    ("sampler", "words"),
    [
        (lambda p, rng: p > 0.5, "with 0.5"),
        (lambda p, rng: p.round(), "with 0.5"),
        (lambda p, rng: rng.random(p.shape) > p, "inverted"),
        (lambda p, rng: rng.random((len(p), 1)) < p, "of a row"),
        (lambda p, rng: rng.random(p.shape[1]) < p, "of a column"),
        (lambda p, rng: rng.random() < p, "among cells"),
        (lambda p, rng: np.random.default_rng(3).random(p.shape) < p, "seeded again"),
        (lambda p, rng: rng.normal(size=p.shape) < p, "of calls"),
        (lambda p, rng: rng.random(p.shape) < 0.99 * p, "probability 1 in"),
        (lambda p, rng: (rng.random(p.shape) < p).T, "shape (5, 4)"),
        (lambda p, rng: p, "other than 0 and 1"),
    ],
)
def test_wrong_samplers_are_described(sampler, words):
    assert words in fault_of(sampler)


@pytest.mark.parametrize("chance", [0, 1e-7, 0.003, 0.5, 0.98, 1])
def test_the_exact_risk_of_a_false_alarm_is_within_the_promise(chance):
    counts = np.arange(301)
    alarms = [bool(too_unlikely(count, 300, chance)) for count in counts]
    assert any(alarms)
    assert binom.pmf(counts[alarms], 300, chance).sum() <= 1e-9
