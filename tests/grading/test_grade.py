import os
import signal
import subprocess
import sys
import time
from contextlib import closing

import pytest
from grading.student_files import (
    ASSIGNMENTS,
    GRADIENT,
    UP,
    folder_of,
    marks,
    notebook,
    solution,
    zip_of,
)
from hypothesis import given
from hypothesis import strategies as st

from rbm_course import grade
from rbm_course.cli import main
from rbm_course.grading import archives, solution_files
from rbm_course.grading.classes import marking, submissions
from rbm_course.grading.classes.journal import Journal
from rbm_course.grading.classes.spreadsheets import one_line
from rbm_course.support.formulas import as_text

TRANSPOSED = solution(**{GRADIENT: "return v @ h.T / v.shape[1]"})


def run(source, out, **options):
    return grade(source, assignment="cd1", out=out, **options)


def test_a_plain_folder(tmp_path, capsys):
    files = {
        "ann.py": TRANSPOSED,
        "bo/work.ipynb": notebook(TRANSPOSED),
        "bo/.ipynb_checkpoints/work-checkpoint.ipynb": notebook(solution()),
        "bo/experiment.py": "import starter",
        "cy/draft.py": TRANSPOSED,
        "cy/final.py": solution(),
        "di.py": "from rbm_course import *",
        "ed/essay.pdf": "",
        "rota.txt": "",
    }
    source, out = folder_of(tmp_path, files), tmp_path / "out"
    arguments = ["grade", str(source), "--assignment", "cd1", "--out", str(out)]
    assert main(arguments) == 0
    assert {name: (row["total"], row["status"]) for name, row in marks(out).items()} == {
        "ann": ("8", "marked"),
        "bo": ("8", "marked"),
        "cy": ("", "not marked"),
        "di": ("0", "flagged"),
        "ed": ("", "not marked"),
    }
    summary = (out / "summary.txt").read_text()
    printed = capsys.readouterr()
    assert summary in printed.out
    assert printed.err == ""  # a progress bar is for terminals
    for text in ("transposed: 2\n", "draft.py, final.py", "essay.pdf", "rota.txt"):
        assert text in summary
    assert "transposed: Rows and columns" in (out / "feedback/ann.txt").read_text()

    before = (out / "marks.csv").read_bytes()
    assert main([*arguments, "--overwrite"]) == 0
    assert (out / "marks.csv").read_bytes() == before


def test_canvas_and_moodle_downloads(tmp_path):
    own_zip = zip_of(tmp_path / "own.zip", {"cd1\\starter.py": TRANSPOSED}).read_bytes()
    files = {
        "submissions/lee_LATE_00123_77_starter-1.py": solution(),
        "submissions/ngo_456_78_work.zip": own_zip,
        "submissions/two_9_79_starter.py": solution(),
        "submissions/two_9_80_starter.py": TRANSPOSED,
        "submissions/Zoë de la Peña_0042_assignsubmission_file_/a_1_2_b.py": solution(),
        "submissions/=1+1<b>_8_assignsubmission_file/notes.pdf": "",
        "__MACOSX/submissions/._lee_LATE_00123_77_starter-1.py": "",
    }
    book = run(zip_of(tmp_path / "class.zip", files), tmp_path / "out")
    rows = marks(tmp_path / "out")
    assert {name: (row["id"], row["total"], row["late"]) for name, row in rows.items()} == {
        "'=1+1<b>": ("8", "", ""),
        "lee": ("00123", "10", "late"),
        "ngo": ("456", "8", ""),
        "two": ("9", "", ""),
        "Zoë de la Peña": ("0042", "10", ""),
    }
    assert book.rows[1]["id"] == "00123"
    assert b'"lee","00123",10,' in (tmp_path / "out/marks.csv").read_bytes()
    assert (tmp_path / "out/marks.csv").read_bytes().startswith("".encode("utf-8-sig"))


def found(tmp_path, *names):
    source = zip_of(tmp_path / "class.zip", dict.fromkeys(names, ""))
    students, _ = submissions.find_submissions(source, tmp_path / "scratch", tmp_path / "out")
    return [(student.name, student.id, student.late) for student in students]


def test_every_kind_of_canvas_and_moodle_entry_is_a_student(tmp_path):
    names = ["LATE_anon_7hTb2_92_a.py", "anon_Zz9Ab_93_a.py", "anon_Zz9Ab_94_b.py"]
    names += ["roe_103_text.html", "fox_LATE_104_link.html", "kim_102_9002_hw_1_2_final.py"]
    assert found(tmp_path, *names, "Default group_assignsubmission_file/a.py") == [
        ("anon", "7hTb2", True),
        ("anon", "Zz9Ab", False),
        ("Default group", "", False),
        ("fox", "104", True),
        ("kim", "102", False),
        ("roe", "103", False),
    ]


@pytest.mark.parametrize(
    "stems",
    [
        ["kim", "lee_2024_01_cd1", "lee_2024_02_cd1"],
        ["kim", "lee_2024_11_cd1", "lee_2024_12_cd1"],
        ["kim_2024_1_cd1", "lee_2024_1_cd1"],
    ],
)
def test_numbers_in_plain_names_are_not_canvas_ids(tmp_path, stems):
    assert found(tmp_path, *(f"{stem}.py" for stem in stems)) == [(s, "", False) for s in stems]


def test_untidy_hand_ins_are_marked_and_copies_are_listed(tmp_path):
    own = TRANSPOSED.replace("np.exp", "exp").replace("v0", "start") + "\nfrom utils import exp"
    files = {
        "both_1_10_starter.py": TRANSPOSED,
        "both_1_11_work.ipynb": notebook("# mine", TRANSPOSED),
        "spare_2_12_starter.py": (ASSIGNMENTS / "cd1/starter.py").read_text(),
        "spare_2_13_final.py": TRANSPOSED,
        "again_3_14_starter-1.py.txt": own,
        "again_3_15_utils-1.py": "from numpy import exp",
        "pasted_4_16_starter.py": (ASSIGNMENTS.parent / "rbm_course/core.py").read_text(),
    }
    book = run(zip_of(tmp_path / "class.zip", files), tmp_path / "out")
    assert [row["total"] for row in book.rows] == [8, 8, 2, 8]
    alike = str(book).partition("nothing deducted")[2]
    assert "Identical functions: both (1), spare (2)\n" in alike and "again" not in alike
    assert "both (1): 5 of 6 functions are as in lecturer/cd1_solution.py" in alike
    assert "pasted (4): 5 of 6 functions are as in rbm_course/core.py" in alike


def test_a_file_is_never_passed_over_for_one_with_other_work(tmp_path):
    broken = solution() + "print 'done'"
    helped = solution().replace("np.exp", "power") + "def power(x):\n    return np.exp(x)\n"
    files = {
        "ann/starter.py": (ASSIGNMENTS / "cd1/starter.py").read_text(),
        "ann/work.py": broken,
        "bo/draft.py": TRANSPOSED,
        "bo/final.py": broken,
        "cy/draft.py": helped.replace("exp(x)", "exp(-x)"),
        "cy/final.py": helped,
    }
    book = run(folder_of(tmp_path / "class", files), tmp_path / "out")
    assert [row["total"] for row in book.rows] == [10, None, None]


def test_two_runs_never_share_a_folder(tmp_path, monkeypatch):
    source = folder_of(tmp_path / "class", {"ann/essay.pdf": ""})
    with (
        closing(Journal(tmp_path / "out", "", False).store),
        pytest.raises(OSError, match="Another run"),
    ):
        run(source, tmp_path / "out")
    monkeypatch.chdir(tmp_path)
    command = [sys.executable, "-m", "rbm_course", "grade", "class", "--assignment=cd1"]
    assert [one.wait() for one in [subprocess.Popen(command) for _ in "ab"]] == [0, 0]
    assert len(list(tmp_path.glob("results/*/marks.csv"))) == 2


@given(st.text() | st.from_regex(r"\s?[-=+@0.1][\w.(]*", fullmatch=True))
def test_no_name_becomes_a_formula(name):
    cell = as_text(one_line(name))
    assert cell.removeprefix("'") == one_line(name) or cell == one_line(name)
    assert not cell.startswith(("=", "+", "-", "@", "\t", "\r"))


@pytest.mark.parametrize("text", ["007", "12345678901234567", "2027-0042", "1e5", "jan2", ""])
def test_ids_and_usernames_are_written_exactly(text):
    assert as_text(text) == text


@pytest.mark.parametrize("name", ["../evil.py", "/evil.py", "a\\..\\..\\evil.py", "C:\\evil.py"])
def test_an_archive_cannot_lead_outside(tmp_path, name):
    with pytest.raises(ValueError, match="leads outside"):
        archives.unpack(zip_of(tmp_path / "a.zip", {name: ""}), tmp_path / "in/here", 100)
    assert [path.name for path in tmp_path.iterdir()] == ["a.zip"]


def test_large_broken_and_empty_archives(tmp_path, monkeypatch):
    monkeypatch.setattr(submissions, "MOST_UNPACKED", 10**6)
    monkeypatch.setattr(solution_files, "MOST_UNPACKED_EACH", 10**6)
    large = zip_of(tmp_path / "large.zip", {"a.py": "#" * 2 * 10**6})
    (tmp_path / "cut.zip").write_bytes(large.read_bytes()[:100])
    zip_of(tmp_path / "empty.zip", {})
    for name, message in [("large", "limit is 1 MB"), ("cut", "unpacked"), ("empty", "no subm")]:
        with pytest.raises(ValueError, match=message):
            run(tmp_path / f"{name}.zip", tmp_path / "out")
    with pytest.raises(ValueError, match="is one solution"):
        run(tmp_path / "ann.py", tmp_path / "out")
    assert not (tmp_path / "out").exists()
    assert [row["status"] for row in run(tmp_path, tmp_path / "out").rows] == ["not marked"] * 3


def test_a_rerun_replaces_only_its_own_untouched_files(tmp_path):
    source = folder_of(tmp_path / "class", {"ann.py": TRANSPOSED, "bo/a.pdf": ""})
    out = tmp_path / "out"
    run(source, out)
    (source / "ann.py").write_text(solution())
    (source / "bo/a.pdf").unlink()
    assert run(source, out).rows[0]["total"] == 10
    assert [path.name for path in (out / "feedback").iterdir()] == ["ann.txt"]
    with pytest.raises(FileExistsError, match="--overwrite"):
        run(source, out, seed=1)
    (out / "feedback/ann.txt").write_text("Well done")
    with pytest.raises(FileExistsError, match=r"ann\.txt"):
        run(source, out)
    assert (out / "feedback/ann.txt").read_text() == "Well done"


def test_a_fault_in_the_grader_is_no_zero_and_is_tried_again(tmp_path, monkeypatch):
    source, out = folder_of(tmp_path / "class", {"ann.py": solution()}), tmp_path / "out"
    with monkeypatch.context() as patch:
        patch.setattr(marking.Supervisor, "mark", lambda *_: 1 / 0)
        assert main(["grade", str(source), "--assignment", "cd1", "--out", str(out)]) == 1
    assert (marks(out)["ann"]["total"], marks(out)["ann"]["status"]) == ("", "grader fault")
    assert run(source, out).rows[0]["total"] == 10


@pytest.mark.skipif(os.name != "posix", reason="sends SIGINT to a process group")
@pytest.mark.slow
def test_ctrl_c_keeps_finished_marks(tmp_path):
    gate, calls = tmp_path / "gate", tmp_path / "calls"
    right = "\nreturn 1 / (1 + np.exp(-w @ v))"
    waits = f"import os, time\nwhile not os.path.exists({str(gate)!r}):\n    time.sleep(0.01)"
    files = {
        "ann.py": solution(**{UP: f"open({str(calls)!r}, 'w').close(){right}"}),
        "bo.py": solution(**{UP: waits + right}),
    }
    source, out = folder_of(tmp_path / "class", files), tmp_path / "out"
    arguments = ["grade", str(source), "--assignment=cd1", "--time-limit=20", f"--out={out}"]
    with subprocess.Popen(
        [sys.executable, "-m", "rbm_course", *arguments],
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as command:
        while not (out / "feedback/ann.txt").exists() and command.poll() is None:
            time.sleep(0.02)
        os.killpg(command.pid, signal.SIGINT)
    assert command.returncode == 130
    assert [row["total"] for row in marks(out).values()] == ["10", ""]

    gate.touch()
    calls.unlink()
    assert main(arguments) == 0
    assert [row["total"] for row in marks(out).values()] == ["10", "10"]
    assert not calls.exists()


@pytest.mark.parametrize(
    ("command", "cure"), [("check", "a .py file"), ("grade", "class's folder")]
)
def test_a_mistyped_path_is_named_with_what_to_give(command, cure, tmp_path, capsys):
    assert main([command, str(tmp_path / "typo"), "--assignment", "cd1"]) == 1
    error = capsys.readouterr().err
    assert "There is no" in error and "typo" in error and cure in error
