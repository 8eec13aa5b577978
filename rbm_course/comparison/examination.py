"""Decides, function by function, whether a script does what core.py does."""

import re
from bisect import bisect_left
from collections.abc import Callable
from functools import partial
from itertools import count, groupby

import numpy as np

from rbm_course.comparison import distributions
from rbm_course.comparison.calls import Answer, Call, Pairing, our_answer, probes, timed
from rbm_course.comparison.program import COUNTERPART, OCTAVE, Program
from rbm_course.comparison.report import Report
from rbm_course.streams import CourseTable, RStream, Stream
from rbm_course.support.checks import Array
from rbm_course.support.names import R_FUNCTIONS

JUDGES = {"sample_bernoulli": distributions.sampler_fault, "cd1": distributions.cd1_fault}
# Either side of where R's logistic function becomes exactly 0, and exactly 1.
EDGES = np.array([[-709.7828], [-709.7827], [36.7368], [36.7369]])
NO_DEFAULT = r"missing, with no default|missing \d+ required|' undefined"  # R, Python and Octave


class Examination:
    """Tries the functions in order, since one that is lent changes what the later ones call."""

    def __init__(self, program: Program, report: Report, timeout: float | None) -> None:
        self.program, self.report, self.timeout = program, report, timeout

    def run(self, calls: dict[str, Call]) -> None:
        """Fill the report with the answers to these calls, and the fault of any probe as well."""
        program, report = self.program, self.report
        report.say(f"Running {program.language.name}...")
        program.load()
        version, report.sides = program.about["version"][0], program.language.sides
        ran = "the counterpart of core.py" if program.script == COUNTERPART else program.script
        report.source = f"{program.language.name} {version} ran {ran}."
        report.missing = [name for name in calls if name not in program.parameters]
        for name in (name for name in calls if name in program.parameters):
            report.add(*self._examine(calls[name]))
        report.notes += program.about["failed"]
        if report.missing:
            lent = " Where they are called, ours stood in." * (report.missing != ["rbm"])
            report.notes.append(f"Not there, so not checked: {', '.join(report.missing)}.{lent}")
        skipped = [place.split(" ", 1) for place in dict.fromkeys(program.about["skipped"])]
        for file, places in groupby(skipped, lambda place: place[1]):
            lines = ", ".join(line for line, _ in places)
            report.notes.append(f"Skipped top-level lines of {file}: {lines}.")
        if skipped:
            report.notes.append("The data, settings and seed were compare's, not the script's own.")

    def _examine(self, call: Call) -> tuple[Pairing, str]:
        name = call.name
        probed, seconds = self._probe(call)
        main = timed(partial(self._try, call, seconds))
        wrong = [each for each in (main, *probed) if each.differs]
        # A function that matches on a probe does spend its random numbers as ours does.
        if name in JUDGES and probed[0].differs:
            wrong = [each for each in wrong if not each.has_result]
            if not wrong:
                return main, self._judge(name, probed)
        if not wrong:
            return main, ""
        fault = wrong[0].mismatch(*self.report.sides)
        if wrong[0] is not main:
            fault = f"It was called with {wrong[0].call}.\n{fault}"
        if name == "rbm" and wrong[0].has_result:
            fault += self._where_rbm_parts(wrong[0])
        return main, fault

    def _try(self, call: Call, expected_seconds: float = 0) -> Pairing:
        self.program.send(call)
        ours = our_answer(call, self._stream(call, Answer()))  # while the script is at work
        sizes = {size for value in call.arguments.values() for size in np.shape(value)}
        loops = 1e-4 * np.prod([*sizes], dtype=float)  # enough for Octave to visit every cell
        theirs = self.program.receive(self.timeout or 10 + loops + 10 * expected_seconds)
        if self._has_own_start(call, theirs):
            ours = our_answer(call, self._stream(call, theirs))
        return Pairing(call, theirs, ours)

    def _judge(self, name: str, probed: list[Pairing]) -> str:
        """Return the fault of a random function whose numbers are not ours, or lend it ours."""

        def draw(times: int, *arguments: Array) -> Array:
            self.program.send(call := Call.of(name, *arguments), times)
            answer = self.program.receive(self.timeout or 60)
            if answer.value.shape != (len(arguments[0]), times * arguments[0].shape[1]):
                raise ArithmeticError(f"With {call} it fails: {answer.error or 'wrong shape'}")
            return np.array(np.hsplit(answer.value, times))

        # The Octave course's sampler has no state, and so no distribution to judge.
        courses = (each._replace(ours=our_answer(each.call, CourseTable())) for each in probed)
        try:
            if any(each.differs for each in courses) and (fault := JUDGES[name](draw)):
                return f"It {fault}."
        except ArithmeticError as failure:
            return str(failure)
        self._lend(name, "spends its random numbers differently")
        return ""

    def _lend(self, name: str, reason: str) -> None:
        self.program.change("lend", name)
        note = f"Your {name} is right, but {reason}. What calls it got ours in its place."
        self.report.notes.append(note)

    def _probe(self, call: Call) -> tuple[list[Pairing], float]:
        """Return the probes, and the seconds that the script should take over the call itself."""
        if call.name != "rbm":
            return [*map(self._try, probes(call.name))], 0
        # R draws no random number for a probability of 0 or 1, so the last bit can matter.
        for name, weights in zip(R_FUNCTIONS, (EDGES, EDGES.T), strict=False):
            if self.report.faults.get(name) == "":
                _, theirs, ours = self._try(Call.of(name, weights, np.ones((1, 2))))
                if not (theirs.error or np.array_equal(theirs.value % 1 == 0, ours.value % 1 == 0)):
                    self._lend(name, "rounds to 0 or 1 in other places, which shifts R's stream")
        self.program.change("watch", "cd1")
        probed = [*map(self._try, probes("rbm"))]
        if self._has_own_start(probed[0].call, probed[0].theirs):
            self.report.notes.append("Your rbm draws its own initial weights, so ours used them.")
        arguments = 3, np.random.default_rng(0).random((5, 300)), 0.15, 10, 25
        for n_given in 4, 5:
            short = self._try(Call.of("rbm", *arguments[:n_given]))
            if not re.search(NO_DEFAULT, short.theirs.error):
                probed.append(short)
                break
        else:
            self.report.notes.append("Your rbm has no defaults, where the post's has 100 and 0.9.")
        updates = call.arguments["n_iterations"]
        seconds = updates / 10 * self._try(call.with_updates(min(updates, 10))).theirs.seconds
        if seconds > 60:
            self.report.say(f"rbm may take {seconds / 60:.0f} min. Fewer iterations take less.")
        return probed, np.nan_to_num(seconds)

    def _where_rbm_parts(self, wrong: Pairing) -> str:
        call, theirs, _ = wrong
        updates, hint = int(call.arguments["n_iterations"]), ""
        if len(theirs.trail) == updates:  # which spares running the script again
            trail: list[float] = []
            rng = self._stream(call, theirs)
            our_answer(call, rng, callback=lambda _, model: trail.append(np.abs(model).sum()))
            same = np.isclose(theirs.trail[1:], trail[:-1], rtol=1e-11, atol=0)
            first = first_wrong(updates, lambda n: not same[:n].all())
        else:
            first = first_wrong(updates, lambda n: self._try(call.with_updates(n)).differs)
        initial = our_answer(call.with_updates(0), self._stream(call, theirs))
        if not theirs.trail.size:
            hint = "\nIt never calls cd1, so it can agree only if it draws our random numbers."
        elif Pairing(call, Answer(theirs.initial), initial).differs:
            hint = "\nThe initial weights, as rbm first hands them to cd1, already differ. They"
            hint += " must be uniform from -0.1 to 0.1. R fills the matrix column by column."
        self.report.first_update = first
        return f"\nThe first update that differs is update {first}.{hint}"

    def _has_own_start(self, call: Call, theirs: Answer) -> bool:
        """Return whether `rbm` began with sound weights from a generator other than ours."""
        if not (theirs.initial.size and distributions.are_initial_weights(theirs.initial)):
            return False
        ours = our_answer(call.with_updates(0), self._stream(call, Answer())).value
        found, wanted = np.sort(theirs.initial, None), np.sort(ours, None)  # in whatever order
        return theirs.initial.shape == ours.shape and not np.allclose(found, wanted)

    def _stream(self, call: Call, theirs: Answer) -> Stream:
        rng = CourseTable() if self.program.language is OCTAVE else RStream(call.seed)
        if self._has_own_start(call, theirs):  # `rbm` draws uniforms for its start alone
            vars(rng)["uniform"] = lambda shape: (theirs.initial / 0.1 + 1) / 2
        return rng


def first_wrong(n_iterations: int, differs_after: Callable[[int], bool]) -> int:
    """Search runs of 1, 2, 4, ... updates, and then between the last two."""
    high = next(2**k for k in count() if 2**k >= n_iterations or differs_after(2**k))
    return bisect_left(range(min(high, n_iterations)), True, high // 2 + 1, key=differs_after)
