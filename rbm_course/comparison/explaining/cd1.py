"""Finds the first step at which a script's `cd1` parts from CD-1."""

from typing import NamedTuple

import numpy as np

from rbm_course import core
from rbm_course.comparison.answers import Answer, Pairing, Step, are_equal
from rbm_course.comparison.calls import CD1, DOWN, GRADIENT, PARAMETERS, SAMPLER, UP
from rbm_course.comparison.explaining.quoting import SEEDING, Quoter
from rbm_course.comparison.explaining.wording import (
    Explanation,
    as_sum,
    on_each_side,
    sketch,
    weighted_sum,
)
from rbm_course.comparison.runner import Runner
from rbm_course.support.checks import Array

DATA = "the data as it came"
V0 = "V0, the sample of the data"
P_H0 = "the probabilities of H0"
H0 = "H0, the first hidden sample"
P_V1 = "the probabilities of V1"
V1 = "V1, the sampled reconstruction"
P_H1 = "the probabilities of H1"
WEIGHTS = "the weights"
POSITIVE = "the gradient at V0 and H0"
NEGATIVE = "the gradient at V1 and H1"


class RightStep(NamedTuple):
    """A step of CD-1. Its arguments and its result are the names of values."""

    name: str
    arguments: list[str]
    result: str


RIGHT_STEPS = [
    RightStep(SAMPLER, [DATA], V0),
    RightStep(UP, [WEIGHTS, V0], P_H0),
    RightStep(SAMPLER, [P_H0], H0),
    RightStep(GRADIENT, [V0, H0], POSITIVE),
    RightStep(DOWN, [WEIGHTS, H0], P_V1),
    RightStep(SAMPLER, [P_V1], V1),
    RightStep(UP, [WEIGHTS, V1], P_H1),
    RightStep(GRADIENT, [V1, P_H1], NEGATIVE),
]


def explain(runner: Runner, wrong: Pairing) -> Explanation:
    """Call `cd1` again while its calls are traced, and compare them with the steps of CD-1."""
    runner.traced = [UP, DOWN, GRADIENT, SAMPLER]
    theirs = runner.run(wrong.call).theirs
    runner.traced = []
    if theirs.error:
        return Explanation([])
    return Walk(runner, theirs, *wrong.call.arguments.values()).first_difference()


class Walk:
    """Goes through the script's calls. CD-1 is worked out with the script's own samples."""

    def __init__(self, runner: Runner, theirs: Answer, rbm_w: Array, data: Array) -> None:
        self.program = runner.program
        self.sides = runner.sides
        self.quoter = Quoter(runner.program, CD1)
        self.theirs = theirs
        self.values = {WEIGHTS: rbm_w, DATA: data}
        self.not_made: list[RightStep] = []  # steps for which no call has been found yet
        self._work_out_cd1()

    def _work_out_cd1(self) -> None:
        for right in RIGHT_STEPS:
            arguments = [self.values[name] for name in right.arguments]
            if right.name == SAMPLER:
                self._take_sample(right, arguments[0])
            else:
                self.values[right.result] = getattr(core, right.name)(*arguments)
                self.not_made.append(right)

    def _take_sample(self, right: RightStep, probabilities: Array) -> None:
        """Use the script's sample of these probabilities. If it has none, draw one."""
        called = self._sample_called_for(probabilities)
        inline = self._sample_drawn_inline(right)
        if called is not None:
            self.values[right.result] = called
            self.not_made.append(right)
        elif inline is not None:
            self.values[right.result] = inline  # there is no call to look for
        else:
            self.values[right.result] = core.sample_bernoulli(probabilities, rng=0)
            self.not_made.append(right)

    def _sample_called_for(self, probabilities: Array) -> Array | None:
        for step in self.theirs.steps:
            is_sample = step.name == SAMPLER and step.result.shape == probabilities.shape
            if is_sample and are_equal(step.arguments[0], probabilities):
                return step.result
        return None

    def _sample_drawn_inline(self, right: RightStep) -> Array | None:
        """Return the state that the script passed on in place of a sample, if it can be one."""
        receiver = DOWN if right.result == H0 else UP
        states = [step.arguments[1] for step in self.theirs.steps if step.name == receiver]
        if not states or (right.result == V1 and len(states) == 1 and self._is_v0(states[0])):
            return None
        state = states[-1] if right.result == V1 else states[0]
        probabilities = self.values[right.arguments[0]]
        if state.shape != probabilities.shape or not np.isin(state, (0, 1)).all():
            return None
        is_possible = (np.abs(state - probabilities) < 1).all()
        known = [probabilities.round(), *self.values.values()]
        known += [step.result for step in self.theirs.steps]
        is_new = not any(are_equal(state, value) for value in known)
        return state if is_possible and is_new else None

    def _is_v0(self, state: Array) -> bool:
        return self._is_value(state, V0) or are_equal(state, self.values[DATA].round())

    def first_difference(self) -> Explanation:
        spare_samples = []
        for step in self.theirs.steps:
            right = next((right for right in RIGHT_STEPS if self._is_same(step, right)), None)
            if right is not None and right in self.not_made:
                if not self._is_value(step.result, right.result):
                    return Explanation(self._wrong_step(step, right) + self._code_behind(step))
                self.not_made.remove(right)
            elif step.name == SAMPLER and (right or self._is_value(step.arguments[0], P_H1)):
                spare_samples.append(step)  # it does no harm until it is used
            elif right is None:
                due = (right for right in self.not_made if right.name == step.name)
                return Explanation(self._wrong_step(step, next(due, None)))
        return self._wrong_result(spare_samples)

    def _is_value(self, matrix: Array, name: str) -> bool:
        return are_equal(matrix, self.values[name])

    def _is_same(self, step: Step, right: RightStep) -> bool:
        return step.name == right.name and all(map(self._is_value, step.arguments, right.arguments))

    def _wrong_step(self, step: Step, right: RightStep | None) -> list[str]:
        """Show what a call was passed and what it returned, beside the step that was due."""
        lines = [f"The two sides first part at {self._title(step)}."]
        lines += self.quoter.statement(step.place)
        if right is None:
            lines.append("  CD-1 has no such step. It is passed:")
            return lines + [f"    {self._describe(argument)}" for argument in step.arguments]

        for position, name in enumerate(right.arguments):
            matrix = step.arguments[position]
            if not self._is_value(matrix, name):
                parameter = self.program.their_name_for(step.name, PARAMETERS[step.name][position])
                lines.append(f"  As {parameter}, it is passed:")
                ours = f"{name}: {sketch(self.values[name])}"
                lines += on_each_side(self.sides, self._describe(matrix), ours)
        lines.append("  It returns:")
        lines += on_each_side(self.sides, sketch(step.result), sketch(self.values[right.result]))
        return lines

    def _code_behind(self, step: Step) -> list[str]:
        """Quote a function that was passed the right numbers, but returned wrong ones.

        It passed its own checks, so the likely cause is the type of the samples.
        """
        lines = ["  It is passed the right numbers, so look at their type, and at this code:"]
        lines += Quoter(self.program, step.name).everything()
        return lines + Quoter(self.program, SAMPLER).everything()

    def _wrong_result(self, spare_samples: list[Step]) -> Explanation:
        """Explain a fault that none of the traced calls shows."""
        steps = self.theirs.steps
        terms = {name: self.values[name] for name in (POSITIVE, NEGATIVE, WEIGHTS)}
        ours = terms[POSITIVE] - terms[NEGATIVE]
        is_right = are_equal(self.theirs.value, ours)
        seeding = self.quoter.matching(SEEDING)
        if seeding and (is_right or not steps):
            return Explanation(seeding, ["sets-the-seed"])

        formula = as_sum(self.theirs.value, terms)
        never_drawn = [right for right in self.not_made if right.name == SAMPLER]
        code = self.quoter.everything()
        if not steps:
            lines = ["It calls none of the other functions, so its steps cannot be shown."]
        elif is_right:
            lines = ["Its steps are right in this one call, so look at how it draws its samples."]
        elif formula:
            lines = ["Its samples are right. The two sides first part at the result."]
            lines += on_each_side(self.sides, formula, weighted_sum({POSITIVE: 1, NEGATIVE: -1}))
            if any(step.name == GRADIENT for step in steps):
                code = self.quoter.starting_at(self._first_gradient().place)
            if are_equal(self.theirs.value, terms[POSITIVE] + terms[NEGATIVE]):
                return Explanation(lines + code, ["wrong-sign"])
        elif never_drawn:
            lines = [f"It never passes {never_drawn[0].arguments[0]} to {SAMPLER}, as CD-1 does."]
        elif spare_samples:
            return Explanation(self._wrong_step(spare_samples[0], None))
        else:
            lines = ["Every call that it makes is right. The two sides first part at the result."]
            lines += on_each_side(self.sides, sketch(self.theirs.value), sketch(ours))
        return Explanation(lines + code)

    def _first_gradient(self) -> Step:
        return next(step for step in self.theirs.steps if step.name == GRADIENT)

    def _title(self, step: Step) -> str:
        number = sum(other.name == step.name for other in self.theirs.steps[: step.number])
        return f"sample {number}" if step.name == SAMPLER else f"call {number} of {step.name}"

    def _describe(self, matrix: Array) -> str:
        """Say what a matrix of the script's is, if it is a value that has been seen."""
        for name, value in self.values.items():
            if are_equal(matrix, value):
                return f"{name}: {sketch(matrix)}"
            if are_equal(matrix, value.T):
                return f"{name}, transposed: {sketch(matrix)}"
        for step in self.theirs.steps:
            if are_equal(matrix, step.result):
                where = f" ({self.program.script.spell(step.place)})" if step.place else ""
                return f"the result of its {self._title(step)}{where}: {sketch(matrix)}"
        for name in (DATA, P_H0, P_V1, P_H1):
            if are_equal(matrix, self.values[name].round()):
                return f"{name}, rounded: {sketch(matrix)}"
        return sketch(matrix)
