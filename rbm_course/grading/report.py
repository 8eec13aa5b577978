"""One student's result, as text, as a table in Jupyter and in Gradescope's format."""

import html
import textwrap
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

HINTS = tomllib.loads(Path(__file__).with_name("hints.toml").read_text("utf-8"))
BORROWED = "calls-our-function"
PASS, PARTLY, FAIL, NOT_STARTED = "pass", "partly", "fail", "not started"
SHARES = {PASS: 1, PARTLY: 0.6}  # of a task's marks


def rounded(mark: float) -> float:
    """Round to hundredths, and drop a needless .0."""
    return round(mark, 2 if round(mark, 2) % 1 else None)


@dataclass(frozen=True)
class Verdict:
    """The result of one task. `tags` names the mistakes, and `detail` says what happened."""

    task: str
    max_score: float
    status: str
    tags: list[str] = field(default_factory=list)
    detail: str = ""

    @property
    def score(self) -> float:
        return rounded(self.max_score * SHARES.get(self.status, 0))

    @property
    def advice(self) -> str:
        lines = [f"{tag}: {HINTS.get(tag, 'This is a known mistake.')}" for tag in self.tags]
        return "\n".join([*lines, self.detail]).strip()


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
        tests, plain = [], {"output_format": "text"}
        for name, verdict in self.verdicts.items():
            marks = {"name": name, "score": verdict.score, "max_score": verdict.max_score}
            status = "passed" if verdict.status == PASS else "failed"
            advice = {"output": verdict.advice or verdict.status, **plain, "tags": verdict.tags}
            tests.append({**marks, "status": status, **advice})
        return {"score": self.score, "output": "\n".join(self.notes), **plain, "tests": tests}

    def __repr__(self) -> str:
        width = max(map(len, self.verdicts))
        lines = []
        for name, verdict in self.verdicts.items():
            lines += [f"{name:{width}}  {verdict.status:11}  {verdict.score}/{verdict.max_score}"]
            for line in verdict.advice.splitlines():
                hanging = " " * (8 if line.startswith(" ") else 4)
                lines += textwrap.wrap(line, 96, initial_indent="    ", subsequent_indent=hanging)
        shown = {verdict.detail for verdict in self.verdicts.values()}
        notes = [note for note in self.notes if note not in shown]
        return "\n".join([*lines, *notes, f"Total: {self.score}/{self.max_score}"])

    def _repr_html_(self) -> str:
        """Return a table in which every cell is plain text, to MathJax as well."""
        rows = [["Task", "Result", "Marks", "Advice"]]
        for name, verdict in self.verdicts.items():
            rows += [[name, verdict.status, f"{verdict.score}/{verdict.max_score}", verdict.advice]]
        rows.append(["Total", "", f"{self.score}/{self.max_score}", "\n".join(self.notes)])
        start = '<td style="text-align: left; vertical-align: top; white-space: pre-wrap">'
        lines = ("".join(start + html.escape(cell) for cell in row) for row in rows)
        return f'<table class="tex2jax_ignore mathjax_ignore"><tr>{"<tr>".join(lines)}</table>'
