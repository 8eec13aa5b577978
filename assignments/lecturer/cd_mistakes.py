"""Wrong versions of contrastive divergence, which the cd1 and likelihood assignments share.

`Variant` is CD-k with each part replaceable. A wrong version is the right one with a part changed.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

from rbm_course import sample_bernoulli
from rbm_course.grading.rubrics import Function
from rbm_course.support.checks import Array

from .cd1_solution import configuration_goodness, configuration_goodness_gradient
from .cd1_solution import hidden_state_to_visible_probabilities as down
from .cd1_solution import visible_state_to_hidden_probabilities as up


class Layer(NamedTuple):
    """CD uses each layer twice. Right code uses the same sample both times."""

    in_chain: Array  # from which the next layer is computed
    in_gradient: Array


Treatment = Callable[[Array], Layer]  # what is done with a layer's probabilities


def sampled(probabilities: Array) -> Layer:
    state = sample_bernoulli(probabilities)
    return Layer(state, state)


def not_sampled(probabilities: Array) -> Layer:
    return Layer(probabilities, probabilities)


def sampled_for_chain_only(probabilities: Array) -> Layer:
    return Layer(sample_bernoulli(probabilities), probabilities)


def sampled_for_gradient_only(probabilities: Array) -> Layer:
    return Layer(probabilities, sample_bernoulli(probabilities))


def sampled_twice(probabilities: Array) -> Layer:
    return Layer(sample_bernoulli(probabilities), sample_bernoulli(probabilities))


def rounded(probabilities: Array) -> Layer:
    return Layer(probabilities.round(), probabilities.round())


def difference(rbm_w: Array, v0: Array, h0: Array, v1: Array, h1: Array) -> Array:
    """The right last step: the positive phase's gradient minus the negative phase's."""
    return configuration_goodness_gradient(v0, h0) - configuration_goodness_gradient(v1, h1)


@dataclass(frozen=True)
class Variant:
    """One way to compute CD-k. The defaults give `cd1`."""

    data: Treatment = sampled
    hidden: Treatment = sampled
    reconstruction: Treatment = sampled
    last_hidden: Treatment = not_sampled
    last_step: Function = difference

    def __call__(self, rbm_w: Array, data: Array, k: int = 1) -> Array:
        v0 = self.data(data)
        h0 = self.hidden(up(rbm_w, v0.in_chain))
        v1 = self.reconstruction(down(rbm_w, h0.in_chain))
        for _ in range(k - 1):
            hidden = self.hidden(up(rbm_w, v1.in_chain))
            v1 = self.reconstruction(down(rbm_w, hidden.in_chain))
        h1 = self.last_hidden(up(rbm_w, v1.in_chain))
        return self.last_step(rbm_w, v0.in_gradient, h0.in_gradient, v1.in_gradient, h1.in_gradient)


def transposed(rbm_w: Array, v0: Array, h0: Array, v1: Array, h1: Array) -> Array:
    return difference(rbm_w, v0, h0, v1, h1).T


def positive_phase_summed(rbm_w: Array, v0: Array, h0: Array, v1: Array, h1: Array) -> Array:
    return h0 @ v0.T - configuration_goodness_gradient(v1, h1)


def negative_phase_summed(rbm_w: Array, v0: Array, h0: Array, v1: Array, h1: Array) -> Array:
    return configuration_goodness_gradient(v0, h0) - h1 @ v1.T


def positive_phase_only(rbm_w: Array, v0: Array, h0: Array, v1: Array, h1: Array) -> Array:
    return configuration_goodness_gradient(v0, h0)


def times_weights(rbm_w: Array, v0: Array, h0: Array, v1: Array, h1: Array) -> Array:
    return rbm_w * difference(rbm_w, v0, h0, v1, h1)


def goodness_for_gradient(rbm_w: Array, v0: Array, h0: Array, v1: Array, h1: Array) -> Array:
    return configuration_goodness(rbm_w, v0, h0) - configuration_goodness(rbm_w, v1, h1)


def updated_weights(learning_rate: float) -> Function:
    return lambda rbm_w, *states: rbm_w + learning_rate * difference(rbm_w, *states)


WRONG_LAST_STEPS: dict[str, list[Function]] = {
    "transposed": [transposed],
    "sum-not-mean": [positive_phase_summed, negative_phase_summed],
    "no-negative-phase": [positive_phase_only],
    "weights-in-gradient": [
        times_weights,
        goodness_for_gradient,
        *(updated_weights(learning_rate) for learning_rate in (1, 0.1, 0.09, 0.01)),
    ],
}


def sampling_mistakes(variant: Variant, right: Variant) -> list[str]:
    """Name each way in which a variant leaves out a sample, or adds one."""
    names = []
    if variant.data is not sampled:
        names.append("input-not-sampled")
    if variant.hidden is sampled_for_chain_only:
        names.append("positive-probabilities")
    elif variant.hidden is not sampled:
        names.append("hidden-not-sampled")
    if variant.reconstruction is not sampled:
        names.append("reconstruction-not-sampled")
    if variant.last_hidden is not right.last_hidden:
        names.append(
            "last-hidden-sampled" if variant.last_hidden is sampled else "hidden-not-sampled"
        )
    return list(dict.fromkeys(names))


def wrong_variants(right: Variant) -> Iterator[tuple[list[str], Variant]]:
    """Yield each wrong variant, after the names of its mistakes."""
    common = [sampled, not_sampled, sampled_for_chain_only]
    for data, hidden, reconstruction, last in product(
        common, common, common, [sampled, not_sampled]
    ):
        variant = Variant(data, hidden, reconstruction, last)
        if variant != right:
            yield sampling_mistakes(variant, right), variant

    for rare in (sampled_for_gradient_only, rounded):
        for variant in (
            replace(right, data=rare),
            replace(right, hidden=rare),
            replace(right, reconstruction=rare),
        ):
            yield sampling_mistakes(variant, right), variant

    for data, hidden, reconstruction in product([sampled, sampled_twice], repeat=3):
        variant = Variant(data, hidden, reconstruction, right.last_hidden)
        if variant != right:
            yield ["sampled-twice"], variant

    yield ["no-sampling"], Variant(rounded, rounded, rounded, rounded)
    yield ["no-sampling"], Variant(rounded, rounded, rounded, not_sampled)

    for name, last_steps in WRONG_LAST_STEPS.items():
        for last_step in last_steps:
            yield [name], replace(right, last_step=last_step)


def mistakes_of(right: Variant) -> dict[str, list[Function]]:
    """Return the wrong variants by name. Those with the fewest mistakes are tried first."""
    mistakes: dict[str, list[Function]] = defaultdict(list)
    for names, variant in sorted(wrong_variants(right), key=lambda pair: len(pair[0])):
        mistakes[" ".join(names)].append(variant)
    return dict(mistakes)
