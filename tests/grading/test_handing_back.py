"""Written marks, and the files that go back to Canvas and Moodle."""

import csv
import io
import zipfile
from pathlib import Path

import pytest
from grading.student_files import GRADIENT, marks, zip_of

from rbm_course import grade
from rbm_course.cli import main
from rbm_course.grading.classes import marking
from rbm_course.grading.report import Report, Verdict
from rbm_course.grading.rubrics import tasks_of

CANVAS = """Student,ID,SIS User ID,Section,Quiz (11),CD1 homework (4567),Current Score\r
,,,,,Manual Posting,\r
    Points Possible,,,,5.00,25.00,(read only)\r
"Lee, Ann",101,007,A,4.50,,90\r
"Müller, Zoë",102,008,A,,3.00,\r
"Roe, Cy",103,009,B,=1+1,7.00,\r
"Fox, Di",104,010,B,,EX,\r
"Absent, Ed",105,011,B,,,\r
"""
CANVAS_CLASS = {
    "leeann_101_9001_answers.pdf": "",
    "leeann_101_9002_starter.py": "# 8",
    "müllerzoë_LATE_102_9003_starter.py": "# 10",
    "roecy_103_text.html": "",
    "foxdi_104_9004_starter.py": "# 2",
    "gone_999_9005_starter.py": "# 1",
}
MOODLE = """\ufeffIdentifier,Full name,Status,Group,Grade,Maximum Grade,Last modified (grade)
Participant 4,Bo Kim,Submitted,Team B,,100.00,-
Participant 11,Ann Lee,Submitted,,,100.00,-
Participant 12,Cy Roe,Submitted,Team A,,100.00,-
Participant 13,Di Fox,Submitted,Team A,,100.00,-
"""
MOODLE_CLASS = {
    "Ann Lee_11_assignsubmission_file/starter.py": "# 8",
    "Team A_4_assignsubmission_file/starter.py": "# 5",
}


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Grade a class in which each file states its own mark."""

    def mark(_, job):
        score = int(next(iter(job.cells.values()))[2:])
        names = job.rules.task_names
        return Report({n: Verdict(n, score * (n == "cd1"), "pass") for n in names}, [])

    def run(files, export=None, **options):
        if export:
            Path("export.csv").write_bytes(export.encode())
        source = zip_of(tmp_path / "class.zip", files)
        return grade(
            source, assignment="cd1", out="out", gradebook=export and "export.csv", **options
        )

    monkeypatch.setattr(marking.Supervisor, "mark", mark)
    monkeypatch.chdir(tmp_path)
    return run


def feedback():
    with zipfile.ZipFile("out/feedback.zip") as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def retype(changes, header="written", separator=",", encoding="utf-8"):
    """Edit marks.csv as Excel would: sorted anew, unquoted, and without leading zeros."""
    rows = [row | changes.get(name, {}) for name, row in marks(Path("out")).items()][::-1]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator)
    writer.writerow(header if name == "written" else name for name in rows[0])
    writer.writerows((row | {"id": row["id"].lstrip("0")}).values() for row in rows)
    Path("out/marks.csv").write_bytes(text.getvalue().encode(encoding))


def test_canvas(run):
    summary = str(run(CANVAS_CLASS, CANVAS))
    assert Path("out/gradebook.csv").read_bytes().decode().split("\r\n") == [
        "Student,ID,SIS User ID,Section,CD1 homework (4567)",
        '"Lee, Ann",101,007,A,20',
        '"Müller, Zoë",102,008,A,25',
        "",
    ]
    for line in (
        "gone (999) handed in",
        "Ed 105 has a row, but no",
        "104 is excused",
        "103 is not",
        "would replace\n  Müller, Zoë 102: 3.00 becomes 25\n\n",
        "export the gradebook again",
    ):
        assert line in summary
    files = feedback()
    starts = ["leeann_101_9002", "müllerzoë_LATE_102_9003", "foxdi_104_9004"]
    assert list(files) == [f"{start}_feedback.txt" for start in starts]
    assert all(line.startswith("# ") for text in files.values() for line in text.splitlines())


def test_a_plain_file_is_matched_by_who_it_is_and_not_by_a_section_or_a_mark(run):
    export = "Student,ID,Section,cd1 (1)\nPoints Possible,,,10\nAnn,101,Li,7\nBo,102,B,\n"
    run({"li.py": "# 1", "7.py": "# 2", "102.py": "# 3"}, export)
    assert Path("out/gradebook.csv").read_text() == "Student,ID,Section,cd1 (1)\nBo,102,B,3\n"


def test_the_column_is_never_guessed(run):
    export = CANVAS.replace("CD1 homework", "Week 1")
    with pytest.raises(ValueError, match=r"--column.*Quiz \(11\), Week 1 \(4567\)"):
        run(CANVAS_CLASS, export)
    run(CANVAS_CLASS, export, column="week 1")
    assert ",101,007,A,20\n" in Path("out/gradebook.csv").read_text("utf-8")


def test_moodle_marks_a_groups_members_and_not_the_participant_with_its_number(run):
    assert "Participant 4 Bo Kim has a row, but no" in str(run(MOODLE_CLASS, MOODLE))
    filled = MOODLE.replace("Submitted,,,", "Submitted,,80,").replace("Team A,,", "Team A,50,")
    without_bo = filled.replace("Participant 4,Bo Kim,Submitted,Team B,,100.00,-\n", "")
    assert Path("out/gradebook.csv").read_bytes() == without_bo.encode()
    assert not Path("out/feedback.zip").exists()
    assert 'the feedback type "Feedback comments"' in Path("out/summary.txt").read_text()


def worksheet():
    with Path("out/gradebook.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row[0]: row for row in csv.reader(file)}


@pytest.mark.parametrize("header", ["Feedback comments", "Feedback als Kommentar"])
def test_a_groups_feedback_goes_to_each_member_in_the_worksheet(run, header):
    export = MOODLE.replace("Last modified (grade)", f"Submitted,Last modified (grade),{header}")
    export = export.replace(",-\n", ',"Monday, 4 May 2026, 9:05 AM",-,Seen in class.\n')
    run(MOODLE_CLASS, export)
    retype({"Team A": {"comment": "1 < 2"}})
    for _ in range(2):  # the second time, the site holds the first upload
        run(MOODLE_CLASS, export)
        for member in ("Participant 12", "Participant 13"):
            comment = worksheet()[member][-1]
            assert comment.startswith("Seen in class.<pre>") and "1 &lt; 2" in comment
            assert comment.count("Total: 5/") == 1
        export = Path("out/gradebook.csv").read_text("utf-8")
    assert not Path("out/feedback.zip").exists()


def test_moodle_students_get_files_and_their_late_and_draft_work_is_flagged(run):
    export = (
        "Identifier,Full name,Status,Grade,Maximum Grade\n"
        "Participant 1,Ann Late,Submitted for grading,,10\n"
        "Participant 2,Bo,Submitted for grading - 2 days 1 hour late,,10\n"
        "Participant 3,Cy,Draft (not submitted),,10\n"
    )
    names = ["Ann Late_1", "Bo_2", "Cy_3"]
    files = {f"{name}_assignsubmission_file/a.py": "# 9" for name in names}
    assert [row["late"] for row in run(files, export).rows] == ["", "late", "draft"]
    assert [name.split("_")[1:] for name in feedback()] == [
        [number, "assignsubmission", "file", "feedback.txt"] for number in "123"
    ]
    retype({"Ann Late": {"adjustment": "3"}, "Bo": {"adjustment": "-20"}})
    run(files, export)
    assert [row[3] for row in worksheet().values()] == ["Grade", "10", "0", "9"]


def test_feedback_on_a_zip_is_a_zip(run, tmp_path):
    own = zip_of(tmp_path / "own.zip", {"a.py": "# 8"}).read_bytes()
    run({"leeann_101_9001_work.zip": own}, CANVAS)
    with zipfile.ZipFile("out/feedback.zip") as archive:
        inner = zipfile.ZipFile(io.BytesIO(archive.read("leeann_101_9001_feedback.zip")))
    assert b"Total: 8/" in inner.read("feedback.txt")


def test_an_anonymous_worksheet_in_another_language(run):
    export = 'Identifiant,Statut,Note,Note maximale\nParticipant7,Remis,,"15,00"\n'
    run({"Participant_7_assignsubmission_file/a.py": "# 5"}, export)
    assert Path("out/gradebook.csv").read_text() == export.replace(",,", ',"7,5",')


@pytest.mark.parametrize(
    ("export", "message"),
    [
        ("First name,Surname,Assignment\nAnn,Lee,-\n", "neither a Canvas"),
        ("\n", "neither a Canvas"),
        ("PK\0\0", "not a CSV file"),
        (CANVAS.replace("25.00", ""), "no maximum"),
    ],
)
def test_other_files_are_refused_before_marking(run, export, message):
    with pytest.raises(ValueError, match=message):
        run(CANVAS_CLASS, export)
    assert not Path("out").exists()


@pytest.mark.parametrize(("separator", "encoding"), [(",", "utf-8-sig"), (";", "cp1252")])
def test_written_marks_survive_and_count(run, separator, encoding):
    run(CANVAS_CLASS)
    typed = {"leeann": {"written": "3,5"}, "müllerzoë": {"written": "5", "total": "15"}}
    retype(typed, "written/5", separator, encoding)
    late = CANVAS_CLASS | {"absented_105_9009_a.py": "# 6"}
    for options in ({}, {}, {"overwrite": True}):
        run(late, CANVAS, **options)
        totals = {name: row["total"] for name, row in marks(Path("out")).items()}
        assert totals.items() >= {"leeann": "11.5", "müllerzoë": "15", "absented": "6"}.items()
    assert ",101,007,A,19.17\n" in Path("out/gradebook.csv").read_text("utf-8")
    assert "Written answers: 3.5" in feedback()["leeann_101_9002_feedback.txt"]


def test_written_marks_stay_with_names_that_differ_only_outside_ascii(run):
    files = {"李_cd1.py": "# 1", "王_cd1.py": "# 2"}
    run(files)
    retype({"李_cd1": {"written": "3"}, "王_cd1": {"written": "5"}})
    for options in ({}, {"overwrite": True}):
        assert [row["total"] for row in run(files, **options).rows] == [4, 7]


@pytest.mark.parametrize(
    ("change", "files", "export", "message"),
    [
        ({"cd1": "9"}, CANVAS_CLASS, None, "from 0 to 2"),
        ({"cd1": "two"}, CANVAS_CLASS, None, "from 0 to 2"),
        ({"adjustment": "-10%"}, CANVAS_CLASS, None, "Type a number"),
        ({"remarks": "see me"}, CANVAS_CLASS, None, "--overwrite"),
        ({"total": "9"}, CANVAS_CLASS, None, "--overwrite"),
        ({"written": "good"}, CANVAS_CLASS, None, "Type a number"),
        ({"written": "2"}, {"gone_999_9005_starter.py": "# 1"}, None, "--overwrite"),
        ({"written": "2"}, CANVAS_CLASS, CANVAS, "no maximum"),
    ],
)
def test_an_edit_that_cannot_be_kept_stops_the_rerun(run, change, files, export, message):
    run(CANVAS_CLASS)
    retype({"leeann": change})
    before = Path("out/marks.csv").read_bytes()
    with pytest.raises((ValueError, FileExistsError), match=message):
        run(files, export)
    assert Path("out/marks.csv").read_bytes() == before


def test_an_open_marks_file_is_to_be_closed(run, monkeypatch, capsys):
    def locked(path, mode="r", *arguments, opener=Path.open, **options):
        if path.name == "marks.csv" and "+" in mode:
            raise PermissionError(13, "as Windows says")
        return opener(path, mode, *arguments, **options)

    run(CANVAS_CLASS)
    monkeypatch.setattr(Path, "open", locked)
    assert main(["grade", "class.zip", "--assignment=cd1", "--out=out"]) == 1
    assert "close it" in capsys.readouterr().err


def row_of(name):
    return marks(Path("out"))[name]


def test_overrides_adjustments_and_comments_survive_and_reach_the_student(run):
    run(CANVAS_CLASS)
    comment = "- Good, Ann.\nSee me: très bien"
    retype({"leeann": {GRADIENT: "1,5", "adjustment": "-2", "comment": comment}})
    for options in ({}, {}, {"overwrite": True}, {"overwrite": True, "seed": 3}):
        run(CANVAS_CLASS, CANVAS, **options)
        row = row_of("leeann")
        assert (row[GRADIENT], row["total"], row["overridden"]) == ("1.5", "7.5", GRADIENT)
        assert ",101,007,A,18.75\n" in Path("out/gradebook.csv").read_text("utf-8")
        text = Path("out/feedback/leeann_101.txt").read_text("utf-8")
        assert "Adjustment: -2\nFinal mark: 7.5" in text and f"comment: {comment}" in text
    retype({"leeann": {GRADIENT: ""}})
    assert run(CANVAS_CLASS, seed=3).entries[2].total == 6


def test_new_work_under_an_override_is_reported_until_the_mark_is_changed(run):
    run(CANVAS_CLASS)
    retype({"leeann": {"cd1": "1"}, "foxdi": {GRADIENT: "1"}})
    again = CANVAS_CLASS | {"leeann_101_9002_starter.py": "# 1"}
    for _ in range(2):
        assert str(run(again)).count("New work has arrived since you typed cd1") == 1
        assert row_of("leeann")["overridden"] == "cd1"
    retype({"leeann": {"cd1": "2"}})
    assert "New work" not in str(run(again))


def test_a_student_who_is_not_marked_has_no_total_until_every_task_has_a_mark(run):
    run(CANVAS_CLASS)
    retype({"roecy": {"written": "4"}}, "written/5")
    run(CANVAS_CLASS, CANVAS)
    assert row_of("roecy")["total"] == ""
    assert "Roe" not in Path("out/gradebook.csv").read_text("utf-8")
    retype({"roecy": dict.fromkeys(tasks_of("cd1"), "1")})
    run(CANVAS_CLASS, CANVAS)
    assert (row_of("roecy")["total"], row_of("roecy")["status"]) == ("10", "marked by hand")
    assert ",103,009,B,16.67\n" in Path("out/gradebook.csv").read_text("utf-8")


def test_a_later_download_may_have_any_name_but_another_class_is_refused(run, tmp_path):
    run(CANVAS_CLASS)
    retype({"leeann": {"cd1": "1"}})
    later = zip_of(tmp_path / "class (1).zip", CANVAS_CLASS | {"ed_105_9009_a.py": "# 6"})
    assert len(grade(later, assignment="cd1", out="out").rows) == 6
    assert row_of("leeann")["total"] == "1"
    with pytest.raises(FileExistsError, match="--overwrite"):
        grade(zip_of(tmp_path / "b.zip", {"zed.py": "# 1"}), assignment="cd1", out="out")


def test_overwriting_loses_nothing_that_was_typed(run):
    run(CANVAS_CLASS)
    retype({"leeann": {"comment": "Well done"}, "foxdi": {"total": "9"}})
    edited = Path("out/marks.csv").read_bytes()
    run({"foxdi_104_9004_starter.py": "# 2"}, overwrite=True)
    assert Path("out/marks-replaced-1.csv").read_bytes() == edited
    run(CANVAS_CLASS)
    assert (row_of("leeann")["comment"], row_of("leeann")["total"]) == ("Well done", "8")


def test_a_comment_that_is_not_utf8_is_refused_and_not_spoiled(run):
    run(CANVAS_CLASS)
    retype({"leeann": {"comment": "très bien"}}, encoding="cp1252")
    with pytest.raises(ValueError, match="CSV UTF-8"):
        run(CANVAS_CLASS)


def test_marks_are_not_reused_after_the_grader_has_changed(run, monkeypatch, tmp_path):
    (tmp_path / "package").mkdir()
    monkeypatch.setattr(marking, "PACKAGE", tmp_path / "package")
    run({"ann.py": "# 8"})
    monkeypatch.setattr(marking.Supervisor, "mark", lambda *_: 1 / 0)
    assert run({"ann.py": "# 8"}).rows[0]["total"] == 8
    (tmp_path / "package/judge.py").write_text("# changed")
    assert run({"ann.py": "# 8"}).rows[0]["status"] == "grader fault"


def test_a_refused_rerun_names_its_cause(run, tmp_path):
    run(CANVAS_CLASS)
    only_late = zip_of(tmp_path / "late.zip", {"ed_LATE_105_9009_a.py": "# 6"})
    with pytest.raises(FileExistsError, match=r"lacks 5 of its students.*the whole class again"):
        grade(only_late, assignment="cd1", out="out")
    with pytest.raises(FileExistsError, match=r"another assignment or seed\. This run has seed 3"):
        run(CANVAS_CLASS, seed=3)


def test_students_who_are_missing_from_a_new_download_are_listed(run):
    heading = "In the last run, but missing from this class"
    assert heading not in str(run(CANVAS_CLASS))
    fewer = {name: text for name, text in CANVAS_CLASS.items() if "foxdi" not in name}
    assert f"{heading}\n  foxdi" in str(run(fewer))


def test_an_empty_written_mark_is_named_before_the_upload(run):
    run(CANVAS_CLASS)
    retype({name: {"written": "3"} for name in ["leeann", "foxdi", "gone"]}, header="written/5")
    notes = run(CANVAS_CLASS, CANVAS).lists["Before you upload"]
    assert "These have no written mark, which counts as 0: müllerzoë (102)." in notes
