"""The text of summary.txt: how the class did, and what the lecturer should look at."""

from collections import Counter

from rbm_course.grading.classes.entries import Entry
from rbm_course.grading.classes.spreadsheets import one_line
from rbm_course.grading.report import NOT_STARTED, PASS, Report


def summary(title: str, entries: list[Entry], other_lists: dict[str, list[str]]) -> str:
    n_marked = sum(entry.total is not None for entry in entries)
    lines = [f"{title}: {n_marked} of {len(entries)} marked"]
    reports = [entry.report for entry in entries if entry.report]
    if reports:
        lines += results_by_task(reports)

    lists = {
        "Commonest mistakes, with the number of students": commonest_mistakes(entries),
        "For you to look at": remarks(entries),
        "Late or draft work, with nothing deducted but your adjustment": late_work(entries),
        "Marks that you have overridden": overrides(entries),
        "No written mark yet, so the total is for the code alone": without_written_marks(entries),
        **other_lists,
    }
    for heading, items in lists.items():
        if items:
            lines += ["", heading, *(f"  {one_line(item)}" for item in items)]
    return "\n".join(lines)


def results_by_task(reports: list[Report]) -> list[str]:
    mean = sum(report.score for report in reports) / len(reports)
    lines = [f"Mean mark for the code: {mean:.1f} of {reports[0].max_score}", ""]
    lines.append(f"{'Task':38} pass  fail  not started")
    for task in reports[0].verdicts:
        counts = Counter(report.verdicts[task].status for report in reports)
        n_failed = len(reports) - counts[PASS] - counts[NOT_STARTED]
        lines.append(f"{task:38} {counts[PASS]:4}  {n_failed:4}  {counts[NOT_STARTED]:11}")
    return lines


def commonest_mistakes(entries: list[Entry]) -> list[str]:
    counts = Counter(mistake for entry in entries for mistake in entry.mistakes)
    return [f"{mistake}: {count}" for mistake, count in counts.most_common()]


def remarks(entries: list[Entry]) -> list[str]:
    marked_last = sorted(entries, key=lambda entry: entry.status == "marked")
    return [f"{one.status}: {one.label}: {one.remarks}" for one in marked_last if one.remarks]


def late_work(entries: list[Entry]) -> list[str]:
    return [f"{entry.label}: {entry.lateness}" for entry in entries if entry.lateness]


def overrides(entries: list[Entry]) -> list[str]:
    return [
        f"{entry.label}: {task} is {mark:g}; the grader gives {entry.automatic_marks[task]:g}"
        for entry in entries
        if entry.report
        for task, mark in entry.overrides.items()
    ]


def without_written_marks(entries: list[Entry]) -> list[str]:
    if not any(entry.written for entry in entries):
        return []
    return [entry.label for entry in entries if entry.total is not None and not entry.written]
