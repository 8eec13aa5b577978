import os
import random
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

os.environ["MPLBACKEND"] = "Agg"
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # its idle threads spin, and starve the other test process
settings.register_profile("quick", max_examples=30, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")

SHARED = Path(__file__).parents[2] / "shared"


def program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


@pytest.fixture(autouse=True)
def real_entropy(monkeypatch):
    """Marking fixes the system's random bytes in a student's process, and some tests mark here."""
    monkeypatch.setattr(os, "urandom", os.urandom)
    monkeypatch.setattr(random, "_urandom", random._urandom)


@pytest.fixture(scope="session")
def shared():
    """The folder of reference data that may lie beside the checkout."""
    return SHARED if (SHARED / "data").is_dir() else pytest.skip("no reference data")


@pytest.fixture(scope="session")
def usps_inputs(shared):
    from scipy.io import loadmat

    file = loadmat(shared / "data/usps_data_set.mat", simplify_cells=True)
    return file["data"]["training"]["inputs"]


@pytest.fixture(scope="session")
def rscript():
    return program("Rscript")


@pytest.fixture(scope="session")
def octave():
    return program("octave")


@pytest.fixture(scope="session", params=[None, "cpu", "cuda"])
def device(request):
    """Each value of `RBM(device=...)` that this computer has."""
    if request.param:
        torch = pytest.importorskip("torch")
        torch.set_num_threads(1)
        if request.param == "cuda" and not torch.cuda.is_available():
            pytest.skip("no GPU")
    return request.param
