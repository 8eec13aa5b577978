"""An assignment's sheet and the lecturer's notes, which are Markdown with `## ` sections."""

import re
from pathlib import Path

from rbm_course.grading.rubrics.catalogue import ASSIGNMENTS, assignments_folder, lecturer_folder


def text_of(path: Path) -> str:
    return path.read_text("utf-8-sig", "replace") if path.is_file() else ""


def sections_of(markdown: str) -> list[str]:
    """Split before each `## ` heading, other than one in a block of code."""
    sections = [""]
    is_in_code = False
    for line in markdown.splitlines(keepends=True):
        if line.startswith("```"):
            is_in_code = not is_in_code
        elif line.startswith("## ") and not is_in_code:
            sections.append("")
        sections[-1] += line
    return [section for section in sections if section.strip()]


def is_headed(section: str, word: str) -> bool:
    """Whether a section's heading has this word, as "## Written questions" has "questions"."""
    return bool(re.match(rf"## .*\b{word}\b", section, re.IGNORECASE))


def numbered_items(section: str) -> tuple[str, list[str]]:
    """Return a section's opening, and then each item of its numbered list."""
    opening, *items = re.split(r"\n(?=\d+[.)] )", section)
    return opening, [item.strip() for item in items]


def own_sheet(assignment: str) -> tuple[str, str]:
    """Split FILE.md, beside a lecturer's FILE.py, into the students' part and the answers.

    The answers start at the first heading of any level that starts with Answers or Solutions.
    """
    text = text_of(Path(assignment).with_suffix(".md"))
    sheet, *answers = re.split(r"(?im)^#+ *(?:answers|solutions)\b.*", text, maxsplit=1)
    return sheet, "".join(answers)


def sheet_of(assignment: str) -> str:
    """Return what students read, or "" if the assignment has no sheet."""
    if assignment in ASSIGNMENTS:
        return text_of(assignments_folder() / assignment / "README.md")
    return own_sheet(assignment)[0]


def questions_of(assignment: str) -> list[str]:
    sections = [one for one in sections_of(sheet_of(assignment)) if is_headed(one, "questions")]
    return [question for section in sections for question in numbered_items(section)[1]]


def answers_of(assignment: str) -> list[str]:
    """Return the lecturer's answers to the questions. An installed package does not have them."""
    if assignment in ASSIGNMENTS:
        answers = text_of(lecturer_folder() / f"{assignment}.md").partition("## Answers")[2]
    else:
        answers = own_sheet(assignment)[1]
    return numbered_items(answers)[1]
