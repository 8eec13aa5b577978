"""What is particular to `RBM(device=...)`. The other tests here also run on each device."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from rbm_course import RBM, load_digits
from rbm_course.model.backends import backend_on
from rbm_course.model.optimiser import Optimiser
from rbm_course.model.table import table_of
from rbm_course.model.training import Trainer, starting_point
from rbm_course.model.units import KINDS
from rbm_course.samplers import SAMPLERS, Draw
from rbm_course.streams import FastStream

torch = pytest.importorskip("torch")
DIGITS = np.float32(load_digits(8).inputs.T[:200])


def test_a_seed_fixes_the_model_and_leaves_pytorchs_own_stream_alone(device):
    before = torch.get_rng_state()
    first, second, other = (
        RBM(8, n_iter=3, random_state=seed, device=device).fit(DIGITS).partial_fit(DIGITS)
        for seed in (0, 0, 1)
    )
    assert_array_equal(first.components_, second.components_)
    assert (first.components_ != other.components_).any()
    assert torch.equal(before, torch.get_rng_state())


class MeanField:
    def draw(self, model, data_hidden, chains, stream):
        visible = model.visible_probabilities(data_hidden[:, :5])
        return Draw(visible, model.hidden_probabilities(visible), chains)


@pytest.mark.parametrize("centering", [False, True])
@pytest.mark.parametrize("momentum", [0, 0.5])
def test_updates_are_the_same_on_every_device(device, centering, momentum):
    models = []
    optimiser = Optimiser(momentum, 0.01, 0.02, centering)
    for backend in backend_on(None), backend_on(device):
        start = starting_point(6, DIGITS.mean(0), centering, FastStream(0))
        start = start._replace(chains=np.zeros((6, 1)))
        trainer = Trainer(start, MeanField(), optimiser, FastStream(0), backend)
        batches = [backend.from_numpy(batch.T, float) for batch in np.split(DIGITS[:100], 5)]
        trainer.train(batches, [0.3, 0.28, 0.26, 0.24, 0.22])
        models.append(trainer.numpy_model().parameters)
    for ours, theirs in zip(*models, strict=True):
        assert_allclose(ours, theirs, atol=1e-3 if device == "cuda" else 2e-5)  # TF32 there


@pytest.mark.parametrize("sampler", SAMPLERS)
@pytest.mark.parametrize("visible", ["binary", "gaussian", "categorical"])
def test_no_update_mixes_devices_or_reads_a_value(visible, sampler, monkeypatch):
    """A meta tensor has no values to read, and the mode below refuses any other kind."""

    class OnlyMeta(torch.overrides.TorchFunctionMode):
        def __torch_function__(self, function, types, args=(), kwargs=None):
            for value in torch.utils._pytree.tree_leaves((args, kwargs)):
                assert not isinstance(value, np.ndarray), function
                assert not isinstance(value, torch.Tensor) or value.is_meta, function
            return function(*args, **kwargs or {})

    backend, X = backend_on("meta"), (DIGITS[:20] * 2).round()
    stream = backend_on("cpu").stream(FastStream(0))  # there is no meta generator
    stream.device, stream.generator = backend.device, None
    monkeypatch.setattr(backend, "stream", lambda source: stream)
    units = KINDS[visible].for_data(table_of(X))
    states = units.encode(X.T)
    start = starting_point(4, states.mean(1), True, FastStream(0), units)
    trainer = Trainer(
        start._replace(chains=np.zeros((4, 5))),
        SAMPLERS[sampler](2),
        Optimiser(0.5, 0.1, 0.1, centering=True),
        FastStream(0),
        backend,
        sample_data=visible == "binary",
        has_unknown=True,
    )
    batch = backend.from_numpy(states)
    update = backend.speed_up(trainer.update, trainer.stream)
    update(batch, 0.1)  # makes the sampler's chains
    with OnlyMeta():
        assert update(batch, 0.1)


def test_a_model_opens_and_works_without_pytorch(tmp_path):
    device = "cuda" if torch.cuda.is_available() else "cpu"
    rbm = RBM(8, n_iter=2, random_state=0, device=device).fit(DIGITS)
    rbm.save(tmp_path / "model.npz")
    assert b"torch" not in pickle.dumps(rbm)
    code = """if True:
        import sys
        import numpy as np
        from rbm_course import RBM
        sys.modules["rbm_course.model.backends.torch_backend"] = None
        rbm = RBM.load("model.npz")
        print(rbm.score(np.eye(64)))
        assert "torch" not in sys.modules
        rbm.fit(np.eye(64))
    """
    run = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert float(run.stdout) == pytest.approx(rbm.score(np.eye(64)))
    assert "pip install torch" in run.stderr


@pytest.mark.parametrize("name", ["gpu", "cuda:99", "mps" if sys.platform != "darwin" else "xpu"])
def test_a_missing_device_is_refused_at_once(name):
    with pytest.raises(ValueError, match=f"device is '{name}'.*None for Numba"):
        RBM(device=name).fit(DIGITS)


def test_running_out_of_memory_is_explained(device):
    with pytest.raises(MemoryError, match="partial_fit"), backend_on(device or "cpu").working():
        torch.empty(2**50, device=device)
