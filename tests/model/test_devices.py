"""What is particular to `RBM(device=...)`. The other tests here also run on each device."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from rbm_course import RBM, load_digits
from rbm_course.estimator.inputs import Cases
from rbm_course.estimator.kinds import with_units
from rbm_course.model.arrays import arrays_on
from rbm_course.model.training import Rule, Trainer, starting_point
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
    models, rule = [], Rule(MeanField(), momentum, 0.01, 0.02, centering)
    for xp in arrays_on(None), arrays_on(device):
        model, memory = starting_point(6, DIGITS.mean(0), centering, FastStream(0))
        trainer = Trainer(model, memory, np.zeros((6, 1)), rule, FastStream(0), xp)
        update = xp.repeating(trainer.update, trainer.stream)
        for start in range(0, 100, 20):
            update(xp.put(DIGITS[start : start + 20].T, float), 0.3 - start / 1000)
        models.append(trainer.model.converted(xp.get).parameters)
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

    xp, X = arrays_on("meta"), (DIGITS[:20] * 2).round()
    stream = arrays_on("cpu").stream(FastStream(0))  # there is no meta generator
    stream.device, stream.generator = xp.device, None
    monkeypatch.setattr(xp, "stream", lambda source: stream)
    cases = with_units(Cases(X, 0, 2, False), visible)
    states = cases.states(slice(None), np.float32)
    model, memory = starting_point(4, states.mean(1), True, FastStream(0), cases.units)
    chosen = SAMPLERS[sampler](2)
    rule = Rule(chosen, 0.5, 0.1, 0.1, True, visible == "binary", has_unknown=True)
    trainer, batch = (
        Trainer(model, memory, np.zeros((4, 5)), rule, FastStream(0), xp),
        xp.put(states),
    )
    update = xp.repeating(trainer.update, trainer.stream)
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
        sys.modules["rbm_course.model.tensors"] = None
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
    with pytest.raises(MemoryError, match="partial_fit"), arrays_on(device or "cpu").working():
        torch.empty(2**50, device=device)
