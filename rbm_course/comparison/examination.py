"""Decides, function by function, whether a script does what core.py does."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from rbm_course.checks import Array
from rbm_course.comparison import distributions
from rbm_course.comparison.calls import (
    Answer,
    Call,
    call_core,
    calls_with_defaults,
    fastest,
    probes,
)
from rbm_course.comparison.languages import OCTAVE, PYTHON, R
from rbm_course.comparison.mismatch import first_update_by_search, first_update_by_trail, mismatch
from rbm_course.comparison.program import Program
from rbm_course.names import R_FUNCTIONS
from rbm_course.streams import CourseTable, RStream, Stream

# Either side of where R's logistic function becomes exactly 0, and exactly 1.
EDGES = np.array([[-709.7828], [-709.7827], [36.7368], [36.7369]])
CD1_RULE = "It must sample the data, H0 and V1 once each, but not H1, and average over the cases."

BOOLEANS = " Samples must be floats, since NumPy's @ does not add up booleans."


class Pairing(NamedTuple):
    """Both sides' outcomes of a call. `fault` is empty if they count as agreeing."""

    call: Call
    theirs: Answer
    ours: Answer
    fault: str

    @property
    def has_result(self) -> bool:
        """Whether their side gave a matrix of the right shape."""
        return not self.theirs.error and self.theirs.value.shape == self.ours.value.shape


class _StartingFrom(Stream):
    """Makes `rbm` start from the given weights, and take its samples from another stream."""

    def __init__(self, weights: Array, samples: Stream) -> None:
        self.weights, self.samples = weights, samples

    def uniform(self, shape: tuple[int, ...]) -> Array:
        return (self.weights / 0.1 + 1) / 2

    def bernoulli(self, probabilities: Array) -> Array:
        return self.samples.bernoulli(probabilities)


class Examination:
    """Tries the functions in order, since one that is lent changes what the later ones call."""

    def __init__(self, program: Program, timeout: float | None) -> None:
        self.program, self.timeout = program, timeout
        self.trials: dict[str, Pairing] = {}
        self.notes: list[str] = []
        self.first_update: int | None = None
        self._stopped: dict[str, Answer] = {}
        self._cd1_reseeds = False

    def run(self, calls: dict[str, Call], meanwhile: Callable[[float], object]) -> None:
        """Fill `trials` with the outcomes of these calls, and the fault of any probe as well.

        `meanwhile` is called while the script trains, with the seconds that this should take.
        """
        for name in R_FUNCTIONS[:-1]:
            if name not in self.program.parameters:
                self.program.change("lend", name)
        for name, call in calls.items():
            if name in self.program.parameters:
                self.trials[name] = (
                    self._rbm(call, meanwhile) if name == "rbm" else self._step(call)
                )

    def _step(self, call: Call) -> Pairing:
        probed = [*map(self._try, probes(call.name, call.seed))]
        trial = self._trial(call, *(fastest(partial(f, call)) for f in (self._theirs, self._ours)))
        trials = [trial, *probed]
        # A function that matches on a probe does spend its random numbers as ours does.
        is_random = call.name == "sample_bernoulli" or (call.name == "cd1" and self._parts_agree())
        if is_random and probed[0].fault:
            fault = _first_fault([each for each in trials if not each.has_result], trial)
            return trial._replace(fault=fault or self._lend_if_right(call))
        if call.name == "cd1" and self._cd1_reseeds:
            return trial._replace(fault="It seeds the generator, so every call draws the same.")
        return trial._replace(fault=_first_fault(trials, trial))

    def _parts_agree(self) -> bool:
        parts = self.trials.keys() - {"configuration_goodness"}
        return not any(self.trials[name].fault for name in parts)

    def _lend_if_right(self, call: Call) -> str:
        draw = partial(self._draw, call.name, call.seed)
        try:
            if call.name == "cd1":
                if fault := distributions.cd1_fault(draw):
                    return f"It {fault}.\n{CD1_RULE}" + BOOLEANS * (self.program.language is PYTHON)
            elif not self._is_the_courses_sampler():
                if fault := distributions.sampler_fault(draw):
                    return f"It {fault}."
                self._cd1_reseeds = self._repeats_itself("cd1")  # lending would hide that
        except ArithmeticError as failure:
            return str(failure)
        self.program.change("lend", call.name)
        self.notes.append(
            f"Your {call.name} is right, but spends its random numbers differently. "
            "What calls it was checked with ours in its place."
        )
        return ""

    def _draw(self, name: str, seed: int, times: int, *arguments: Array) -> Array:
        call = Call.of(name, *arguments, seed=seed)
        outcome = self.program.call(call, self.timeout or 60, times)
        if outcome.value.shape != (len(arguments[0]), times * arguments[0].shape[1]):
            raise ArithmeticError(f"With {call} it fails: {outcome.error or 'the shape is wrong'}")
        return np.array(np.hsplit(outcome.value, times))

    def _is_the_courses_sampler(self) -> bool:
        """It has no state, and so no distribution to judge."""
        calls = probes("sample_bernoulli", 0)
        return all(call_core(call, CourseTable()).matches(self._theirs(call)) for call in calls)

    def _repeats_itself(self, name: str) -> bool:
        twice = self.program.call(probes(name, 0)[0], self.timeout or 10, times=2).value
        first, second = np.array_split(twice, 2, axis=1)
        return np.array_equal(first, second)

    def _rbm(self, call: Call, meanwhile: Callable[[float], object]) -> Pairing:
        self._lend_logistic_that_rounds_differently()
        self.program.change("watch", "cd1")
        probed = [*map(self._try, probes("rbm", call.seed))]
        for short_call in calls_with_defaults(call.seed):
            trial = self._try(short_call)
            if not any(name in trial.theirs.error for name in self.program.parameters["rbm"][4:]):
                probed.append(trial)
                break
        else:
            self.notes.append("Your rbm has no defaults, where the post's has 100 and 0.9.")
        updates = call.arguments["n_iterations"]
        ten_updates = self._theirs(call.with_updates(min(updates, 10)))
        seconds = updates / 10 * np.nan_to_num(ten_updates.seconds)
        own_start = self._own_initial_weights(probed[0].call, probed[0].theirs)
        early: list[Answer] = []

        def while_waiting() -> None:
            meanwhile(seconds)
            early.extend([] if own_start else [self._ours(call)])

        theirs = self._theirs(call, 10 + 10 * seconds, while_waiting)
        trial = self._trial(call, theirs, early[0] if early else self._ours(call, theirs))
        fault = _first_fault([trial, *probed], trial)
        wrong = next((each for each in (trial, *probed) if each.fault), None)
        if wrong and wrong.has_result:
            fault += f"\n{self._where_rbm_parts(wrong)}"
        elif not wrong and own_start:
            self.notes.append("Your rbm draws its own initial weights, so ours started from them.")
        return trial._replace(fault=fault)

    def _lend_logistic_that_rounds_differently(self) -> None:
        """R draws no random number for a probability of 0 or 1, so the last bit can matter."""
        for name, weights in zip(R_FUNCTIONS, (EDGES, EDGES.T), strict=False):
            if name in self.trials and not self.trials[name].fault:
                _, theirs, ours, _ = self._try(Call.of(name, weights, np.ones((1, 2)), seed=0))
                if not np.array_equal(theirs.value % 1 == 0, ours.value % 1 == 0):
                    self.program.change("lend", name)
                    self.notes.append(
                        f"Your {name} is right, but rounds to 0 or 1 in other places than R's, "
                        "which can shift the random stream. rbm was checked with ours in its place."
                    )

    def _where_rbm_parts(self, trial: Pairing) -> str:
        call, theirs = trial.call, trial.theirs
        updates, rng = call.arguments["n_iterations"], self._stream(call, theirs)
        initial = call_core(call.with_updates(0), self._stream(call, theirs))
        if len(theirs.trail) == updates:
            trail = [np.abs(initial.value).sum()]
            call_core(call, rng, callback=lambda _, model: trail.append(np.abs(model).sum()))
            self.first_update = first_update_by_trail(theirs.trail, trail[:-1])
        else:
            self.first_update = first_update_by_search(
                updates, lambda fewer: bool(self._try(call.with_updates(fewer)).fault)
            )
        hint = ""
        if not theirs.trail.size:
            hint = "\nIt never calls cd1, so it can agree only if it draws our random numbers."
        elif len(theirs.trail) != updates:
            hint = f"\nIt calls cd1 {len(theirs.trail)} times for {updates} updates."
        elif not initial.matches(Answer(theirs.initial)):
            self.first_update = 1
            hint = (
                "\nThe initial weights, as rbm first hands them to cd1, already differ. They must "
                "be uniform from -0.1 to 0.1. R's numbers fill the matrix column by column."
            )
        return f"The first update that differs is update {self.first_update}.{hint}"

    def _own_initial_weights(self, call: Call, theirs: Answer) -> bool:
        """Return whether `rbm` began with sound weights from a generator other than ours."""
        if self.program.language is R or not theirs.initial.size:
            return False
        ours = self._ours(call.with_updates(0)).value
        return (
            theirs.initial.shape == ours.shape
            and not np.allclose(np.sort(theirs.initial, None), np.sort(ours, None))
            and distributions.are_initial_weights(theirs.initial)
        )

    def _stream(self, call: Call, theirs: Answer) -> Stream:
        rng = CourseTable() if self.program.language is OCTAVE else RStream(call.seed)
        return (
            _StartingFrom(theirs.initial, rng) if self._own_initial_weights(call, theirs) else rng
        )

    def _ours(self, call: Call, theirs: Answer | None = None) -> Answer:
        return call_core(call, self._stream(call, theirs or Answer()))

    def _theirs(self, call: Call, limit: float = 0, meanwhile: Callable = tuple) -> Answer:
        # Enough for loops in Octave over every weight and case.
        sizes = {size for value in call.arguments.values() for size in np.shape(value)}
        limit = self.timeout or limit or 10 + 1e-4 * np.prod([*sizes], dtype=float)
        outcome = self._stopped.get(call.name) or self.program.call(call, limit, 1, meanwhile)
        if not self.program.is_running:  # another try would end the same way
            self._stopped[call.name] = outcome
        return outcome

    def _try(self, call: Call) -> Pairing:
        theirs = self._theirs(call)
        return self._trial(call, theirs, self._ours(call, theirs))

    def _trial(self, call: Call, theirs: Answer, ours: Answer) -> Pairing:
        return Pairing(call, theirs, ours, mismatch(theirs, ours, self.program.language.sides))


def _first_fault(trials: list[Pairing], main: Pairing) -> str:
    for trial in trials:
        if trial.fault:
            return (
                trial.fault if trial is main else f"It was called with {trial.call}.\n{trial.fault}"
            )
    return ""
