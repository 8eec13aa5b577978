"""Says where a function that differs goes wrong, and names the mistake.

`cd1` and `training` find the first step at which the two sides part. `mistakes` recognises the
mistakes that `check` knows. `quoting` picks lines of the script, and `wording` has shared phrases.
"""

from rbm_course.comparison.answers import Pairing
from rbm_course.comparison.calls import CD1, TRAINING_LOOPS
from rbm_course.comparison.explaining import cd1, mistakes, training
from rbm_course.comparison.explaining.quoting import SEEDING, Quoter
from rbm_course.comparison.explaining.wording import Explanation
from rbm_course.comparison.runner import Runner


def explain(runner: Runner, wrong: Pairing) -> list[str]:
    """Return the lines of a report that follow the statement of a fault."""
    program = runner.program
    if program.ending:
        return []
    explanation = _locate(runner, wrong)
    names = explanation.mistakes or mistakes.recognise(runner, wrong)
    return explanation.lines + [mistakes.advice(name, program.language) for name in names]


def _locate(runner: Runner, wrong: Pairing) -> Explanation:
    name = wrong.call.name
    quoter = Quoter(runner.program, name)
    if "seeds the generator again" in wrong.theirs.error:
        return Explanation(quoter.matching(SEEDING), ["sets-the-seed"])
    if wrong.theirs.error_place:
        return Explanation(quoter.statement(wrong.theirs.error_place))
    if name in TRAINING_LOOPS and wrong.has_result:
        return training.explain(runner, wrong)
    if name == CD1 and not wrong.theirs.error:
        return cd1.explain(runner, wrong)
    return Explanation(quoter.everything())
