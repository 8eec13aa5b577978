"""Written marks, and the files that go back to Canvas and Moodle."""

import csv
import io
import zipfile
from pathlib import Path

import pytest
from grading.student_files import marks, zip_of

from rbm_course import grade
from rbm_course.cli import main
from rbm_course.grading import marking
from rbm_course.grading.report import Report, Verdict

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
    filled = CANVAS.replace("4.50,,", "4.50,20,").replace(",3.00,", ",25,")
    assert Path("out/gradebook.csv").read_bytes() == filled.encode()
    for line in (
        "gone (999) handed in",
        "Ed 105 has a row, but no",
        "104 is excused",
        "103 is not",
    ):
        assert line in summary
    files = feedback()
    starts = ["leeann_101_9002", "müllerzoë_LATE_102_9003", "foxdi_104_9004"]
    assert list(files) == [f"{start}_feedback.txt" for start in starts]
    assert all(line.startswith("# ") for text in files.values() for line in text.splitlines())


def test_a_plain_file_is_matched_by_who_it_is_and_not_by_a_section_or_a_mark(run):
    export = "Student,ID,Section,cd1 (1)\nPoints Possible,,,10\nAnn,101,Li,7\nBo,102,B,\n"
    run({"li.py": "# 1", "7.py": "# 2", "102.py": "# 3"}, export)
    assert Path("out/gradebook.csv").read_text() == export.replace("B,\n", "B,3\n")


def test_the_column_is_never_guessed(run):
    export = CANVAS.replace("CD1 homework", "Week 1")
    with pytest.raises(ValueError, match=r"--column.*Quiz \(11\), Week 1 \(4567\)"):
        run(CANVAS_CLASS, export)
    run(CANVAS_CLASS, export, column="week 1")
    assert ",4.50,20," in Path("out/gradebook.csv").read_text("utf-8")


def test_moodle_marks_a_groups_members_and_not_the_participant_with_its_number(run):
    assert "Participant 4 Bo Kim has a row, but no" in str(run(MOODLE_CLASS, MOODLE))
    filled = MOODLE.replace("Submitted,,,", "Submitted,,80,").replace("Team A,,", "Team A,50,")
    assert Path("out/gradebook.csv").read_bytes() == filled.encode()
    parts = [name.split("_") for name in feedback()]
    assert [part[1:] for part in parts] == [
        [number, "assignsubmission", "file", "feedback.txt"] for number in ("11", "12", "13")
    ]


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
    assert ",4.50,19.17," in Path("out/gradebook.csv").read_text("utf-8")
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
        ({"cd1": "9"}, CANVAS_CLASS, None, "--overwrite"),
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
