"""Finds a `cd1` or `rbm` that draws the same random numbers again and again.

Our sampler ignores the script's generators and seeds, so this fault is hidden while ours is lent.
These calls are therefore made with the script's own random functions.
"""

from itertools import combinations

from rbm_course.comparison.answers import Answer, Pairing, are_equal
from rbm_course.comparison.calls import CD1, SAMPLER, Call
from rbm_course.comparison.probes import probes, training_that_stands_still
from rbm_course.comparison.runner import CallFailed, Runner
from rbm_course.support.checks import Array

SEEDS_AGAIN = "it seeds the generator again, so the same numbers come back"


def find_repeats(runner: Runner, name: str, own: list[str]) -> Pairing | None:
    """Return a call that repeats its samples or fails, when the functions in `own` are not lent."""
    lent = runner.lent
    traced = runner.traced
    runner.lent = [function for function in lent if function not in own]
    call = probes(CD1)[0] if name == CD1 else training_that_stands_still()
    try:
        results = _random_results(runner, call)
    except CallFailed as failure:
        return Pairing(call, failure.answer, Answer())
    finally:
        runner.lent = lent
        runner.traced = traced

    # Each result depends on over a hundred draws, so two are never equal by chance.
    if any(are_equal(one, other) for one, other in combinations(results, 2)):
        return Pairing(call, Answer(error=SEEDS_AGAIN), Answer())
    return None


def _random_results(runner: Runner, call: Call) -> list[Array]:
    """Return the results of three calls of `cd1`, or of the random calls that `rbm` makes."""
    if call.name == CD1:
        return list(runner.draw(call, 3))
    runner.traced = [CD1, SAMPLER]
    theirs = runner.run(call).theirs
    if theirs.error:
        raise CallFailed(call, theirs)
    return [step.result for step in theirs.steps]
