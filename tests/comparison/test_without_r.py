from glob import glob

import numpy as np
import pytest

from rbm_course import compare, rbm, runif, save_weights, set_seed
from rbm_course.cli import main
from rbm_course.comparison.explaining.training import first_wrong
from rbm_course.comparison.languages import OCTAVE, R
from rbm_course.data.digits import default_digits
from rbm_course.support.names import R_FUNCTIONS

DATA = np.random.default_rng(0).random((6, 100))


@pytest.fixture(autouse=True)
def no_r(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    installed = lambda place: glob(place) if str(tmp_path) in place else []  # noqa: E731, PTH207
    monkeypatch.setattr("rbm_course.comparison.languages.glob", installed)
    monkeypatch.chdir(tmp_path)


def test_recorded_r_output_agrees_and_the_global_stream_is_left_alone(tmp_path, capsys):
    set_seed(42)
    assert main(["compare"]) == 0
    assert runif(1)[0] == 0.9148060434963554
    report = capsys.readouterr().out
    assert "recorded" in report
    assert [line.split()[0] for line in report.splitlines() if "yes" in line] == list(R_FUNCTIONS)
    assert (tmp_path / "results/compare-1/comparison.png").exists()


@pytest.mark.parametrize(
    "change",
    [{"seed": 2}, {"momentum": 0.5}, {"data": DATA}, {"data": default_digits().inputs[:, ::-1]}],
)
def test_the_recording_serves_no_other_run(change):
    with pytest.raises(FileNotFoundError, match="r-base-core"):
        compare(**change)


def test_saved_weights_are_checked(capsys):
    weights = rbm(2, DATA, 0.09, 5, quiet=True, rng=7)
    np.save("data.npy", DATA)
    save_weights("w.csv", weights)
    command = "compare data.npy --cases columns --hidden 2 --iterations 5 --weights w.csv --seed"
    assert main([*command.split(), "7"]) == 0
    assert main([*command.split(), "8"]) == 1
    assert "settings and seed" in capsys.readouterr().out

    weights[1, 4] += 1e-8
    table = compare(DATA, seed=7, num_hidden=2, n_iterations=5, weights=weights)
    assert table.loc["rbm", "largest_difference"] == pytest.approx(1e-8)
    assert "row 2, column 5" in table.attrs["verdict"]


@pytest.mark.parametrize(
    ("weights", "message"), [(np.ones((6, 2)), "6 x 2"), (np.full((2, 6), np.nan), "nan")]
)
def test_unusable_weights_differ_and_draw_nothing(weights, message, tmp_path):
    table = compare(DATA, num_hidden=2, n_iterations=1, weights=weights, out=tmp_path)
    assert not table["agrees"].any()
    assert message in table.attrs["verdict"]
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--script missing.R", "no file missing.R"),
        ("--script comparison.png", "needs R"),
        ("--script .", "folder of .m files"),
        ("--timeout 0", "timeout is 0"),
        ("--out .", "--overwrite"),
    ],
)
def test_refusals(options, message, tmp_path, capsys):
    (tmp_path / "comparison.png").touch()
    assert main(["compare", *options.split()]) == 1
    assert message in capsys.readouterr().err


@pytest.mark.parametrize("update", [1, 2, 17, 40])
def test_the_search_finds_the_first_wrong_update(update):
    assert first_wrong(40, lambda updates: updates >= update) == update


@pytest.mark.parametrize(
    ("language", "place"),
    [
        (R, "R/R-4.{}.1/bin/Rscript.exe"),
        (OCTAVE, "GNU Octave/Octave-{}.1.0/mingw64/bin/octave-cli.exe"),
    ],
)
def test_the_newest_windows_install_is_found(language, place, tmp_path, monkeypatch):
    monkeypatch.setenv("ProgramFiles", str(tmp_path))
    assert language.find() is None
    for version in 9, 10:
        (newest := tmp_path / place.format(version)).parent.mkdir(parents=True)
        newest.touch()
    assert newest.samefile(language.find())
