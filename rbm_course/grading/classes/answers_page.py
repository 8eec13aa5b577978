"""Write answers.html: each written question, with the lecturer's notes and every student's answer.

Students' text is escaped and their figures are only ever images. The page also tells the browser
to run no script and to fetch nothing.
"""

import re
from html import escape

from rbm_course.grading.classes.answers import Answers, Piece
from rbm_course.grading.classes.entries import Entry
from rbm_course.grading.rubrics.sheets import answers_of, questions_of

PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}: written answers</title>
<style>
body {{ font: 16px/1.45 sans-serif; margin: 1em 2em; max-width: 54vw; overflow-wrap: anywhere }}
h2 {{ position: sticky; top: 0; background: #e8eef5; padding: .5em; font-size: 1em }}
h3 {{ margin: 0; font-size: 1em }}
h3 a, nav a {{ font-weight: normal; margin-right: .6em }}
article {{ border-top: 1px solid #ccc; padding: .6em 0 }}
p, pre {{ margin: .4em 0; white-space: pre-wrap }}
pre {{ background: #f4f4f4; padding: .4em; font-size: .85em }}
img {{ max-width: 100% }}
.notes {{ border-left: 4px solid #b8860b; background: #fdf6e3; padding: .5em }}
.none {{ color: #666; font-style: italic }}
.close {{ display: none }}
/* A student's figures open beside the answer that is being read. */
.figures:target {{ position: fixed; top: 0; right: 0; bottom: 0; z-index: 1; width: 40%;
  overflow: auto; padding: 1em; background: white; border-left: 2px solid #666 }}
.figures:target .close {{ display: inline }}
</style>
<h1>{title}: written answers</h1>
<nav>{links}</nav>
<p>The students are in the order of marks.csv. Type their marks there, under <b>written</b>.</p>
{sections}
</html>
"""


def answers_page(title: str, assignment: str, entries: list[Entry]) -> str:
    questions = questions_of(assignment)
    notes = answers_of(assignment)
    students = [(entry.label, entry.answers) for entry in entries if entry.answers]
    with_notebooks = [(label, answers) for label, answers in students if answers.notebook]

    links = []
    sections = []
    for number, question in enumerate(questions):
        links.append(f'<a href="#question-{number + 1}">Question {number + 1}</a>')
        parts = [f"<h2>{escape(question)}</h2>"]
        if number < len(notes):
            note = re.sub(r"^\d+[.)] ", "", " ".join(notes[number].split()))
            parts.append(f'<p class="notes"><b>Your notes.</b> {escape(note)}</p>')
        for place, (label, answers) in enumerate(with_notebooks):
            parts.append(answer_article(place, label, answers, number))
        sections.append(section(f"question-{number + 1}", parts))

    links.append('<a href="#figures">Figures and other text</a>')
    parts = ["<h2>Figures, output and text that follow no question</h2>"]
    for place, (label, answers) in enumerate(with_notebooks):
        parts.append(figures_article(place, label, answers))
    sections.append(section("figures", parts))

    without = [(label, answers) for label, answers in students if not answers.notebook]
    if without:
        links.append(f'<a href="#no-notebook">No notebook ({len(without)})</a>')
        parts = ["<h2>These students have no notebook that can be read. Open their files.</h2>"]
        for label, answers in without:
            parts.append(f"<article><h3>{escape(label)}</h3>{other_files(answers)}</article>")
        sections.append(section("no-notebook", parts))
    return PAGE.format(title=escape(title), links=" ".join(links), sections="\n".join(sections))


def section(name: str, parts: list[str]) -> str:
    return "\n".join([f'<section id="{name}">', *parts, "</section>"])


def answer_article(place: int, label: str, answers: Answers, number: int) -> str:
    body = "".join(map(as_html, answers.by_question.get(number, [])))
    if number not in answers.by_question:
        body = '<p class="none">This question is not in the notebook. See its other text.</p>'
    elif not body:
        body = f'<p class="none">No answer here.</p>{other_files(answers)}'
    link = f'<a href="#student-{place}">figures and other text</a>'
    return f"<article><h3>{escape(label)} {link}</h3>{body}</article>"


def figures_article(place: int, label: str, answers: Answers) -> str:
    body = "".join(map(as_html, answers.elsewhere)) or '<p class="none">None.</p>'
    close = '<a class="close" href="#closed">close</a>'  # no such place, so the page does not move
    heading = f"<h3>{escape(label)}, {escape(answers.notebook)} {close}</h3>"
    body += other_files(answers)
    return f'<article class="figures" id="student-{place}">{heading}{body}</article>'


def other_files(answers: Answers) -> str:
    if not answers.other_files:
        return ""
    return f'<p class="none">Files: {escape(", ".join(answers.other_files)[:500])}</p>'


def as_html(piece: Piece) -> str:
    if piece.kind.startswith("image/"):
        return f'<img alt="A figure" src="data:{piece.kind};base64,{piece.content}">'
    tag = "p" if piece.kind == "text" else "pre"
    return f"<{tag}>{escape(piece.content.strip())}</{tag}>"
