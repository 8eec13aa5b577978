"""What a comparison found, as text, a table and a picture."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from rbm_course.comparison.calls import Answer, Call, Pairing, our_answer, timed
from rbm_course.streams import RStream

COLUMNS = ["r_value", "python_value", "largest_difference", "r_seconds", "python_seconds"]


@dataclass
class Report:
    quiet: bool
    source: str = ""
    sides: tuple[str, str] = ("R", "Python")
    pairings: dict[str, Pairing] = field(default_factory=dict)
    faults: dict[str, str] = field(default_factory=dict)  # "" for a function that agrees
    missing: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    first_update: int | None = None

    def say(self, text: str) -> None:
        if not self.quiet:
            print(text)

    def add(self, pairing: Pairing, fault: str) -> None:
        self.pairings[pairing.call.name] = pairing
        self.faults[pairing.call.name] = fault

    def add_given(self, call: Call, theirs: Answer) -> None:
        """Add an answer that R gave earlier, beside ours."""
        pairing = timed(lambda: Pairing(call, theirs, our_answer(call, RStream(call.seed))))
        self.add(pairing, pairing.mismatch(*self.sides))

    def table(self) -> pd.DataFrame:
        """Print the report, and return it as `compare` does."""
        they, we = self.sides
        verdict = f"{they[0].upper()}{they[1:]} and {we} agree"
        verdict += " on the functions that are there." if self.missing else "."
        if first := next(filter(self.faults.get, self.faults), None):
            verdict = f"The first function that differs is {first}.\n{self.faults[first]}"
        verdict = "\n".join([verdict, *self.notes])
        rows = []
        for pairing in self.pairings.values():
            _, theirs, ours = pairing
            means = theirs.value.mean(), ours.value.mean()
            rows.append((*means, pairing.distance, theirs.seconds, ours.seconds))
        table = pd.DataFrame(rows, [*self.pairings], COLUMNS)
        table["agrees"] = [not fault for fault in self.faults.values()]
        value, time = "{:.9f}".format, lambda seconds: f"{1000 * seconds:.3f}"
        they, we = self.sides if we == "Python" else ("your", "our")
        header = f"{they} mean,{we} mean,largest diff,{they} ms,{we} ms,agrees".split(",")
        formats: list = [value, value, "{:.1e}".format, time, time, {True: "yes", False: "NO"}.get]
        text = table.to_string(header=header, formatters=formats, na_rep="-")
        self.say(f"{self.source}\n\n{text}\n\n{verdict}")
        table.index.name = "function"
        table.attrs = {"source": self.source, "verdict": verdict, "missing": self.missing}
        table.attrs |= {"first_function": first, "first_update": self.first_update}
        return table

    def draw(self, path: Path, shape: tuple[int, int], overwrite: bool) -> None:
        """Write the picture of both sides' trained weights."""
        from rbm_course.plots import save_figure
        from rbm_course.plots.weights import MOST_FACETS, plot_weights_difference, scale_note

        rbm = self.pairings.get("rbm")
        if not (rbm and np.isfinite(rbm.distance)):
            if overwrite:
                path.unlink(missing_ok=True)  # an earlier run's picture would pass for this one's
            return self.say(f"There is no picture, as {self.sides[0]} gave no trained weights.")
        theirs, ours = rbm.theirs.value[:MOST_FACETS], rbm.ours.value[:MOST_FACETS]
        figure = plot_weights_difference(theirs, ours, shape, rbm.tolerance, self.sides)
        save_figure(figure, path, overwrite=overwrite)
        return self.say(f"{scale_note(ours)}\nWrote {path}".strip())
