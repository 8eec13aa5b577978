"""What is run of a Python script and of an Octave folder."""

import re
from pathlib import Path

import numpy as np
import pytest

from rbm_course import compare

PORTS = Path(__file__).with_name("ports")
SMALL = {"data": np.random.default_rng(0).random((6, 100)), "num_hidden": 3, "n_iterations": 5}


def test_a_python_script_is_not_run_beyond_its_functions(tmp_path):
    (tmp_path / "parts.py").write_text((PORTS / "port.py").read_text())
    (tmp_path / "rbm.py").write_text(
        "from not_installed import configuration_goodness\n"
        "from parts import cd1, rbm, sample_bernoulli\n"
        "from rbm_course import configuration_goodness_gradient\n"
        "rbm = rbm(30, np.load('no such file'), 0.09, 10**9)\n"
        "open('litter.txt', 'w')\n"
    )
    table = compare(script=tmp_path / "rbm.py", **SMALL)
    assert table["agrees"].to_dict() == {"sample_bernoulli": True, "cd1": True, "rbm": True}
    assert "configuration_goodness_gradient" in table.attrs["missing"]
    assert "No module named 'not_installed'" in table.attrs["verdict"]
    assert "Skipped top-level lines of rbm.py: 4, 5." in table.attrs["verdict"]
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize(
    ("code", "message"), [("x = 1\ndef cd1(:", "my.py, line 2"), ("def cd(): 1", "defines none")]
)
def test_a_script_with_nothing_to_check_is_refused(tmp_path, code, message):
    (tmp_path / "my.py").write_text(code)
    with pytest.raises(ValueError, match=message):
        compare(script=tmp_path / "my.py", **SMALL)


def test_an_octave_folder_needs_only_the_functions_that_a_student_writes(octave, tmp_path):
    for name, code in re.findall(
        r"(?s)(?=function \w+ = (\w+))(.+?)\n\n", (PORTS / "port.m").read_text()
    ):
        (tmp_path / f"{name}.m").write_bytes(b"% Zo\xeb's\r\n" + code.encode())
    (tmp_path / "rbm.m").write_text("% Another program, of the same name\nexit")
    assert compare(script=tmp_path, **SMALL).attrs["verdict"] == (
        "Octave and Python agree on the functions that are there.\n"
        "Not there, so not checked: sample_bernoulli, rbm. Where they are called, ours stood in."
    )
    (tmp_path / "cd1.m").write_text("function d = cd1(w, v)\n  d = (;\nend")
    with pytest.raises(ValueError, match=r"line 2 of file .*cd1\.m"):
        compare(script=tmp_path, **SMALL)
