from pathlib import Path

import numpy as np
import pytest

from rbm_course import compare
from rbm_course.cli import main
from rbm_course.comparison import program, recording
from rbm_course.comparison.calls import BLOG_DEFAULTS, RbmSettings, seven_calls
from rbm_course.comparison.languages import Language
from rbm_course.comparison.scripts import COUNTERPART
from rbm_course.data.digits import default_digits
from rbm_course.support.names import R_FUNCTIONS

pytestmark = pytest.mark.usefixtures("rscript")

DATA = np.random.default_rng(0).random((6, 20))
SMALL = {"num_hidden": 3, "n_iterations": 30, "mini_batch_size": 5}
CODE = (Path(__file__).with_name("ports") / "port.R").read_text()
IN_LOOP = "    cases <- "


@pytest.fixture
def check(tmp_path):
    def compare_script(code, **options):
        (tmp_path / "my.R").write_text(code, encoding="utf-8")
        return compare(DATA, script=tmp_path / "my.R", **SMALL | options)

    return compare_script


def run(path, calls):
    with program.Program(path) as r:
        r.load()
        return {name: r.send(call) or r.receive(60) for name, call in calls.items()}


@pytest.mark.parametrize("learning_rate", [0.09, 10])
def test_counterpart_gives_the_originals_results(shared, usps_inputs, learning_rate):
    calls = seven_calls(usps_inputs, RbmSettings(7, learning_rate, 25), -3)
    ours, theirs = run(COUNTERPART, calls), run(shared / "sources/original.R", calls)
    for name in R_FUNCTIONS:
        np.testing.assert_allclose(ours[name].value, theirs[name].value, 0, 1e-10, equal_nan=False)


def test_recording_is_what_r_gives():
    calls = seven_calls(default_digits().inputs, BLOG_DEFAULTS, 1)
    del calls["rbm"]  # test_without_r checks the long run
    recorded = dict(np.load(recording.RECORDING))
    for name, live in run(COUNTERPART, calls).items():
        np.testing.assert_allclose(live.value, recorded[name], 0, 1e-12, equal_nan=False)


def test_recording_again(tmp_path, monkeypatch):
    monkeypatch.setattr(recording, "BLOG_DEFAULTS", RbmSettings(2, n_iterations=3))
    monkeypatch.setattr(recording, "RECORDING", tmp_path / "new.npz")
    recording.record()
    monkeypatch.setattr(Language, "find", lambda self: None)
    assert compare(num_hidden=2, n_iterations=3)["agrees"].sum() == 7


@pytest.mark.parametrize(
    ("data", "settings"),
    [
        (DATA > 0.5, SMALL),
        ([[1 + 2**-52]], {"num_hidden": 1, "n_iterations": 0, "mini_batch_size": 1}),
    ],
)
def test_every_function_agrees_and_is_timed(data, settings):
    table = compare(data, seed=5, **settings)
    assert list(table.index) == list(R_FUNCTIONS)
    assert (table["largest_difference"] < 1e-12).all()
    assert (table[["r_seconds", "python_seconds"]] > 0).all(axis=None)
    assert table.attrs["first_function"] is None


def test_only_what_the_functions_need_is_run_from_a_pasted_script(tmp_path):
    folder = tmp_path / "Zoë's $HOME folder"
    folder.mkdir()
    pasted = CODE.replace("  ", "\xa0 ").replace("0.1 *", "SPREAD *")
    (folder / "post.R").write_text(pasted, encoding="utf-8-sig", newline="\r\n")
    (folder / "my script.R").write_text("""
        library(not.installed); SPREAD = 0.1; source("post.R")
        rbm <- rbm(30, matrix(0.5, 256, 100), 0.09, 1e9)
        plot(1); writeLines("", "litter.txt"); repeat {}; quit(); speed <- quit()
    """)
    verdict = compare(DATA, script=folder / "my script.R", **SMALL).attrs["verdict"]
    assert verdict.startswith("R and Python agree.")
    assert "line 2, library(not.installed) failed: there is no package called" in verdict
    assert "Skipped top-level lines of my script.R: 3, 4." in verdict
    assert len(list(folder.iterdir())) == 2


@pytest.mark.parametrize(
    ("old", "new", "function", "update", "words"),
    [
        ("  v0 <- ", "  stop('oh no'); v0 <- ", "cd1", None, "oh no"),
        ("mean(colSums", "quit() + mean(colSums", "configuration_goodness", None, "quit early"),
        ("momentum = 0.9, quiet", "quiet", "rbm", None, "no parameter for momentum"),
        ("  model\n}", "}", "rbm", None, "not return a numeric matrix"),
    ],
)
def test_the_first_mismatch_is_named(check, old, new, function, update, words):
    found = check(CODE.replace(old, new)).attrs
    assert (found["first_function"], found["first_update"]) == (function, update)
    assert words in found["verdict"]


def test_first_update_is_found_when_rbm_does_not_call_cd1(check):
    code = CODE.replace("+ cd1(", "+ (update != 3) * copy(") + "copy <- cd1"
    assert check(code, n_iterations=5).attrs["first_update"] == 3


def test_only_the_r_chunks_of_a_markdown_file_are_read(tmp_path):
    (tmp_path / "my.Rmd").write_text(
        "---\ntitle: x\n---\n```{r setup}\nset.seed(3)\n```\nSome prose.\n"
        f"```{{r}}\n{CODE}```\n```{{python}}\nimport x\n```\n```{{r, eval = FALSE}}\ncd1 <- ?\n```"
        "\n```{r}\n#| eval: false\ncd1 <- ?\n```"
    )
    verdict = compare(DATA, script=tmp_path / "my.Rmd", **SMALL).attrs["verdict"]
    assert verdict.startswith("R and Python agree.\nSkipped top-level lines of my.Rmd: 5.")


def test_an_endless_loop_is_stopped_and_named(check):
    found = check(CODE.replace(IN_LOOP, f"repeat {{}}\n{IN_LOOP}"), timeout=0.4).attrs
    assert found["first_function"] == "rbm"
    assert "endless loop" in found["verdict"]


def test_functions_after_one_that_quits_do_not_count_as_agreeing(check):
    table = check(CODE.replace("mean(colSums", "quit() + mean(colSums"))
    assert table["agrees"].tolist() == [True] * 2 + [False] * 5
    assert table.attrs["verdict"].endswith("could not be run.")


def test_r_is_stopped_if_it_hangs_while_loading(check, monkeypatch):
    monkeypatch.setattr(program, "SECONDS_TO_START", 0.4)
    with pytest.raises(ValueError, match="endless loop"):
        check("cd1 <- repeat {}")


def test_a_syntax_error_gives_its_line(check):
    with pytest.raises(ValueError, match=r"my\.R:2:"):
        check("x <- 1\nsome prose")


def test_the_command_fails_on_a_mismatch_and_draws_it(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my.R").write_text(CODE.replace("model + learning", "model - learning"))
    assert main(["compare", "--script", "my.R", "--hidden", "2", "--iterations", "2"]) == 1
    assert "The first update that differs is update 1." in capsys.readouterr().out
    assert (tmp_path / "results/compare-1/comparison.png").exists()
