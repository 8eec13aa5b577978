"""One student's result, as text, as a table in Jupyter and in Gradescope's format."""

import html
import textwrap
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

HINTS = tomllib.loads(Path(__file__).with_name("hints.toml").read_text("utf-8"))
USED_REFERENCE = "calls-our-function"

PASS = "pass"
PARTLY = "partly"
FAIL = "fail"
NOT_STARTED = "not started"
SHARES = {PASS: 1, PARTLY: 0.6}  # of a task's marks


def rounded(mark: float) -> float:
    """Round to hundredths, and drop a needless .0."""
    mark = round(mark, 2)
    return mark if mark % 1 else int(mark)


@dataclass(frozen=True)
class Verdict:
    """The result of one task. `tags` names the mistakes, and `detail` says what happened."""

    task: str
    max_score: float
    status: str
    tags: list[str] = field(default_factory=list)
    detail: str = ""
    warning: str = ""  # such as that the function is defined twice
    override: float | None = None  # a mark from the lecturer, which replaces the automatic one

    @property
    def score(self) -> float:
        return self.automatic_score if self.override is None else self.override

    @property
    def automatic_score(self) -> float:
        return rounded(self.max_score * SHARES.get(self.status, 0))

    @property
    def advice(self) -> str:
        lines = [f"{tag}: {HINTS.get(tag, 'This is a known mistake.')}" for tag in self.tags]
        lines += [self.detail, self.warning]
        if self.override is not None:
            lines.insert(0, f"Your lecturer set this mark. The grader gave {self.automatic_score}.")
        return "\n".join(line for line in lines if line)


@dataclass(frozen=True, repr=False)
class Report:
    """A `Verdict` for each task, by name, and notes on the file as a whole."""

    verdicts: dict[str, Verdict]
    notes: list[str]

    @property
    def score(self) -> float:
        return rounded(sum(verdict.score for verdict in self.verdicts.values()))

    @property
    def max_score(self) -> float:
        return rounded(sum(verdict.max_score for verdict in self.verdicts.values()))

    def to_gradescope(self) -> dict[str, Any]:
        """Return the contents of Gradescope's results.json."""
        tests = [
            {
                "name": name,
                "score": verdict.score,
                "max_score": verdict.max_score,
                "status": "passed" if verdict.status == PASS else "failed",
                "output": verdict.advice or verdict.status,
                "output_format": "text",
                "tags": verdict.tags,
            }
            for name, verdict in self.verdicts.items()
        ]
        output = "\n".join(self.notes)
        return {"score": self.score, "output": output, "output_format": "text", "tests": tests}

    def __repr__(self) -> str:
        width = max(map(len, self.verdicts))
        lines = []
        for name, verdict in self.verdicts.items():
            status = verdict.status if verdict.override is None else "set by hand"
            lines.append(f"{name:{width}}  {status:11}  {verdict.score}/{verdict.max_score}")
            for line in verdict.advice.splitlines():
                hanging = " " * (8 if line.startswith(" ") else 4)
                lines += textwrap.wrap(line, 96, initial_indent="    ", subsequent_indent=hanging)
        already_shown = {verdict.detail for verdict in self.verdicts.values()}
        lines += [note for note in self.notes if note not in already_shown]
        lines.append(f"Total: {self.score}/{self.max_score}")
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        """Return a table in which every cell is plain text, to MathJax as well."""
        rows = [["Task", "Result", "Marks", "Advice"]]
        for name, verdict in self.verdicts.items():
            marks = f"{verdict.score}/{verdict.max_score}"
            rows.append([name, verdict.status, marks, verdict.advice])
        rows.append(["Total", "", f"{self.score}/{self.max_score}", "\n".join(self.notes)])

        style = "text-align: left; vertical-align: top; white-space: pre-wrap"
        table = '<table class="tex2jax_ignore mathjax_ignore">'
        for row in rows:
            cells = [f'<td style="{style}">{html.escape(cell)}</td>' for cell in row]
            table += f"<tr>{''.join(cells)}</tr>"
        return table + "</table>"
