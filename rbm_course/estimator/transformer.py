"""`RBM`: a scikit-learn transformer with biases, a choice of samplers and a real likelihood."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import repeat
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted

from rbm_course.estimator import fitting, saving
from rbm_course.estimator.inputs import Cases, float_dtype, validated
from rbm_course.estimator.kinds import with_units
from rbm_course.estimator.schedule import schedule
from rbm_course.estimator.settings import checked_plan
from rbm_course.loops.matrices import logistic_in_place
from rbm_course.model import annealing, completion, enumeration, likelihood, measures
from rbm_course.model.arguments import checked_model
from rbm_course.model.fitted import Fitted
from rbm_course.model.machine import Model
from rbm_course.model.training import Memory
from rbm_course.model.units import Binary
from rbm_course.streams import FastStream
from rbm_course.support import checks
from rbm_course.support.checks import Array
from rbm_course.support.files import PathLike
from rbm_course.support.scaling import Scaling

if TYPE_CHECKING:
    import pandas as pd


class RBM(Fitted, ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """A Restricted Boltzmann Machine with binary hidden units, on data of shape (n, p).

    Code written for scikit-learn's `BernoulliRBM` runs on it. NaN or a mask means unknown.
    If over 60% is unknown, as with ratings, each case gets an RBM of only the units that it knows.

    Parameters
    ----------
    n_components : int
        The number of hidden units.
    visible : "auto", "binary", "gaussian" or "categorical"
        "auto" is binary for probabilities, two values or grey levels, and otherwise Gaussian.
    learning_rate : "auto" or float
    final_learning_rate : float or None
        In `fit` the rate falls in a straight line to this. With None it stays as it starts.
    batch_size : int
    n_iter : "auto" or int
        Passes over the data, each in a new order. "auto" stops before the model overfits.
    sampler : "auto", "pcd", "cd", "tempering", "annealing", a sampler, or an Ising solver
        "auto" is tempering with few chains. See `rbm_course.samplers` and `rbm_course.ising`.
    momentum : float
        From 0 to below 1. It lengthens the steps by 1 / (1 - momentum), so lower the rate to match.
    weight_decay, bias_decay : float
        This much of each weight or bias is taken off its gradient.
    centering : bool
        Take the statistics about each unit's mean, so that inverting the images changes nothing.
    sample_data : bool
        Train on binary samples of grey values, as `cd1` does, rather than on the values.
    device : None, "cuda", "mps" or "cpu"
        Train there, through PyTorch. None trains through Numba.
    verbose : int or bool
        Show a progress bar.
    callback : callable
        Called as `callback(epoch, rbm)` after each pass. Training stops if it returns True.
    random_state : None, int or RandomState

    Attributes
    ----------
    components_ : ndarray of shape (h, p)
        With k categories it is (h, k p): all features' lowest level, then their next, and so on.
    intercept_visible_, intercept_hidden_ : ndarrays of shape (p,) and (h,)
    visible_ : str
        The kind of visible unit.
    data_range_ : (low, high)
        For binary units, the values that stand for 0 and 1. Otherwise the data's extremes.
    n_iter_, learning_rate_ : int and float
        The passes that `fit` made, and the rate that it started at.
    gradient_ : ndarray of shape (h, p)
        The last update's data statistics less its model statistics.
    history_ : DataFrame
        A row for each pass.
    h_samples_ : ndarray of shape (chains, h)
        The hidden states of the persistent chains.

    Examples
    --------
    >>> X = [[1, 1, 0, 0], [0, 0, 1, 1]]
    >>> RBM(2, random_state=0).fit(X).fill_in([[1, np.nan, 0, np.nan]]).round()
    array([[1., 1., 0., 0.]])
    """

    components_: Array
    intercept_visible_: Array
    intercept_hidden_: Array
    # These hold where weights were set by hand.
    _rest: tuple[Any, ...] = (Binary(),)  # the fields of the model after its three arrays
    _state: fitting.State | None = None
    _draws: FastStream | None = None

    def __init__(
        self,
        n_components: int = 256,
        *,
        visible: str = "auto",
        learning_rate: float | str = "auto",
        final_learning_rate: float | None = 0.0,
        batch_size: int = 32,
        n_iter: int | str = "auto",
        sampler: Any = "auto",
        momentum: float = 0.0,
        weight_decay: float = 2e-4,
        bias_decay: float = 0.0,
        centering: bool = True,
        sample_data: bool = True,
        device: str | None = None,
        verbose: int = 0,
        callback: Callable[[int, "RBM"], object] | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_components = n_components
        self.visible = visible
        self.learning_rate = learning_rate
        self.final_learning_rate = final_learning_rate
        self.batch_size = batch_size
        self.n_iter = n_iter
        self.sampler = sampler
        self.momentum = momentum
        self.weight_decay = weight_decay
        self.bias_decay = bias_decay
        self.centering = centering
        self.sample_data = sample_data
        self.device = device
        self.verbose = verbose
        self.callback = callback
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: Any = None, *, X_val: ArrayLike | None = None) -> Self:
        """Train from scratch on X (n, p). `X_val` (m, p) is only scored, for `history_`."""
        plan = checked_plan(self)
        with self._undone_on_failure(), plan.xp.working():
            cases = with_units(validated(self, X, None), self.visible)
            held = None if X_val is None else validated(self, X_val, cases.X.shape[1])
            stream = self._draws = fitting.new_stream(self.random_state)
            trial_stream = FastStream(stream.generator.integers(2**32, size=4))
            model, state = fitting.first_model(cases, plan, stream)
            self.n_iter_, self.learning_rate_ = schedule(model, state, cases, plan, trial_stream)
            run = fitting.Run(model, state, cases, plan, stream)
            run.passes(self.n_iter_, self.learning_rate_, held, self._called_back)
            self._take(*run.result())
            self.n_iter_ = len(run.history)
            if self.n_iter_ and (trouble := measures.diagnosis(self.model_, run.filled()[0])):
                warnings.warn(trouble, ConvergenceWarning, stacklevel=2)
        return self

    def partial_fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Train on for one pass over X (n, p), in order. The first call fixes the data's units."""
        plan = checked_plan(self)
        with self._undone_on_failure(), plan.xp.working():
            if hasattr(self, "components_"):
                cases, model, state = self._checked(X)[0].unclipped(), self.model_, self._state
                if not state or state.memory.weight_speed.shape != model.weights.shape:
                    state = fitting.State(Memory.blank(model))
            else:
                cases = with_units(validated(self, X, None), self.visible)
                if cases.units.name == "gaussian" and cases.X.shape[0] < 10:
                    raise ValueError(
                        f"X has {cases.X.shape[0]} cases of real values, too few to show their "
                        "units. Give the first call 10 or more, or scale X into 0..1."
                    )
                self._draws = fitting.new_stream(self.random_state)
                model, state = fitting.first_model(cases, plan, self._draws)
            run = fitting.Run(model, state, cases, plan, self._stream)
            rate = plan.highest_rate(model) / (4 if plan.rate is None else 1)  # it never falls
            run.train(run.batches(None), repeat(rate))
            run.record()
            self._take(*run.result())
            self._called_back(run)
        return self

    @classmethod
    def from_weights(
        cls, weights: ArrayLike, visible_bias: Any = None, hidden_bias: Any = None
    ) -> Self:
        """Return a fitted binary RBM, from weights (h, p) and biases (p,) and (h,), or zeros."""
        model = checked_model(weights, visible_bias, hidden_bias).astype(np.float64)
        rbm = cls(len(model.weights))
        rbm._take(model._replace(visible=Binary()), None)
        return rbm

    def transform(self, X: ArrayLike) -> Array:
        """Return the hidden probabilities, of shape (n, h), for X of shape (n, p)."""
        cases, model = self._checked(X)
        if cases.has_unknown:
            hidden = cases.each(model, lambda *both: completion.completed(*both).hidden)
            return hidden.astype(model.weights.dtype)
        if sparse.issparse(cases.X) and model.visible.name == "binary" and not self.data_range_.low:
            states = cases.X.astype(model.weights.dtype)  # its zeros need never be visited
            states.sum_duplicates()
            states.data = cases.encoded(states.data)
            return logistic_in_place(states @ model.weights.T + model.hidden_bias)
        return cases.each(model, Model.hidden_probabilities)

    def inverse_transform(self, X: ArrayLike) -> Array:
        """Return the visible means (n, p), in the data's units, for hidden values X (n, h)."""
        hidden, model = check_array(X, dtype=(np.float64, np.float32)), self.model_
        if hidden.shape[1] != len(model.weights):
            raise ValueError(
                f"X has {hidden.shape[1]} columns, but this RBM has {len(model.weights)} hidden "
                "units. Pass what transform returns."
            )
        return model.visible.decode(model.visible_probabilities(hidden.T)).T

    def gibbs(self, v: Any) -> Array:
        """Take one Gibbs step from v, of shape (n, p) or (p,). Binary units give booleans."""
        if np.ndim(v) == 1:
            return self.gibbs(np.ma.atleast_2d(v))[0]
        values = self.sample(n_steps=1, start=v)
        return values > np.mean(self.data_range_) if self.visible_ == "binary" else values

    def sample(
        self,
        n_samples: int | None = None,
        *,
        n_steps: int = 1000,
        seed: int | None = None,
        start: Any = None,
        probabilities: bool = False,
    ) -> Array:
        """Return new cases drawn from the model, of shape (n_samples, p), in the data's units.

        Parameters
        ----------
        n_samples : int
            By default 1, or one for each case of `start`.
        n_steps : int
            Draws are exact if a layer has at most 25 units. Otherwise chains anneal for so many
            steps, or five times as many if need be, and are picked by their importance weights.
        seed : int, optional
            With it, the model's own random stream is left as it was.
        start : array of shape (n_samples, p) or (1, p), optional
            Take `n_steps` plain Gibbs steps from these cases instead.
        probabilities : bool
            Return each unit's mean given the drawn hidden state, which makes a smoother picture.
        """
        model, n_steps = self.model_, checks.count(n_steps, "n_steps")
        for part in model.parameters:
            checks.finite(part, "A weight or bias")
        stream = self._stream if seed is None else FastStream(seed)
        n = 1 if n_samples is None else checks.count(n_samples, "n_samples")
        if start is not None:
            states = self._checked(start, complete=True)[0].states(slice(None), float)
            if n_samples and len(states.T) not in (1, n):
                raise ValueError(f"start has {len(states.T)} cases, but needs 1 or n_samples={n}.")
            states = states.repeat(n, axis=1) if len(states.T) == 1 else states
            hidden = stream.bernoulli(model.hidden_probabilities(states))
            for _ in range(n_steps - 1):
                hidden = model.gibbs(hidden, stream).hidden
        elif enumeration.can_enumerate(model):
            hidden = enumeration.exact_hidden_samples(model, n, stream)
        else:
            hidden = annealing.annealed_hidden_samples(model, n, n_steps, stream)
        inputs, units = model.visible_input(hidden), model.visible
        return units.decode(units.mean(inputs) if probabilities else units.sample(inputs, stream)).T

    def score(self, X: ArrayLike, y: Any = None) -> float:
        """Return the mean of `log_likelihood(X)`, for X of shape (n, p). Higher is better."""
        return float(self.log_likelihood(X).mean())

    def score_samples(self, X: ArrayLike) -> Array:
        """Return the pseudo-likelihoods (n,): sums over all pixels of log P(pixel | the others)."""
        cases, model = self._checked(X, complete=True)
        return cases.each(model, measures.pseudo_likelihood)

    def reconstruction_error(self, X: ArrayLike) -> float:
        """Return the mean squared error of the visible units, after going up and down once."""
        cases, model = self._checked(X, complete=True)
        return float(cases.each(model, measures.reconstruction_errors).mean())

    def free_energy(self, X: ArrayLike) -> Array:
        """Return each case's free energy, of shape (n,)."""
        cases, model = self._checked(X)
        return cases.each(model, likelihood.free_energies)

    def log_partition(self) -> float:
        """Return log Z exactly; see `rbm_course.log_partition`."""
        return likelihood.log_partition(self)

    def estimate_log_partition(self, X: Any = None, **options: Any) -> likelihood.Estimate:
        """Estimate log Z; see `rbm_course.estimate_log_partition`. X has shape (n, p)."""
        data = None if X is None else self._checked(X)[0].X.T
        return likelihood.estimate_log_partition(self, data=data, **options)

    def log_likelihood(self, X: ArrayLike, **options: Any) -> Array:
        """Return each case's log probability, of shape (n,); see `rbm_course.log_likelihood`."""
        return likelihood.log_likelihood(self, self._checked(X)[0].X.T, **options)

    def fill_in(self, X: ArrayLike, **options: Any) -> Array:
        """Replace each NaN in X (n, p) by its expected value; see `rbm_course.fill_in`."""
        return completion.fill_in(self, self._checked(X)[0].X.T, **options).T

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write the model, its settings and its training state to an `.npz` file. No pickle."""
        saving.write(self, self._state, self._stream, path, overwrite)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Read a model that `save` wrote."""
        rbm = cls()
        model, state, rbm._draws = saving.read(rbm, path)
        rbm._take(model, state)
        return rbm

    @property
    def model_(self) -> Model:
        """The fitted attributes as they are now: users may have changed them."""
        if not hasattr(self, "components_"):
            check_is_fitted(self)
        weights = np.asarray(self.components_)
        dtype = float_dtype(weights)
        visible_bias = np.ascontiguousarray(self.intercept_visible_, dtype)
        hidden_bias = np.ascontiguousarray(self.intercept_hidden_, dtype)
        if weights.shape != hidden_bias.shape + visible_bias.shape or weights.ndim != 2:
            raise ValueError(
                f"components_ has shape {weights.shape}, which does not fit intercept_hidden_ "
                f"{hidden_bias.shape} and intercept_visible_ {visible_bias.shape}."
            )
        weights = weights.astype(dtype, copy=False)
        return Model(weights, visible_bias, hidden_bias, *self._rest)

    @property
    def visible_(self) -> str:
        return self.model_.visible.name

    @property
    def data_range_(self) -> Scaling:
        return self.model_.visible.range

    @property
    def history_(self) -> "pd.DataFrame":
        import pandas as pd

        check_is_fitted(self)
        rows = self._state.history if self._state else []
        history = pd.DataFrame(rows, columns=fitting.HISTORY_COLUMNS)
        if history.pseudo_likelihood.isna().all():  # there was no X_val
            history = history.iloc[:, :-2]
        return history.astype({"epoch": int, "updates": int})

    @property
    def h_samples_(self) -> Array:
        n_hidden = len(self.model_.weights)
        return self._state.chains[:n_hidden].T if self._state else np.zeros((0, n_hidden))

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)

    @property
    def _stream(self) -> FastStream:
        self._draws = self._draws or fitting.new_stream(self.random_state)
        return self._draws

    def _take(self, model: Model, state: fitting.State | None, gradient: Any = None) -> None:
        self.components_, self.intercept_visible_, self.intercept_hidden_ = model.parameters
        means = state.memory.visible_offset if state and state.memory.visible_offset.any() else None
        self._rest, self._state = model._replace(means=means)[3:], state
        self.n_features_in_ = model.n_features
        if gradient is not None:
            self.gradient_ = gradient

    def _called_back(self, run: fitting.Run) -> bool:
        """Tell whether the callback asks to stop. Any other value that it returns is ignored."""
        if not self.callback:
            return False
        self._take(*run.result())
        answer = self.callback(len(run.history), self)
        return isinstance(answer, bool | np.bool_) and bool(answer)

    @contextmanager
    def _undone_on_failure(self) -> Iterator[None]:
        before = dict(self.__dict__)
        try:
            yield
        except BaseException:
            self.__dict__ = before
            raise

    def _checked(self, X: Any, complete: bool = False) -> tuple[Cases, Model]:
        """Return X as cases for this model, and the model in a dtype as wide as X's."""
        model = self.model_
        cases = validated(self, X, model.n_features).as_kind(model.visible)
        if complete and cases.has_unknown:
            raise ValueError("X has NaN or masked entries. Pass only complete cases here.")
        if float_dtype(cases.X).itemsize > model.weights.itemsize:
            model = model.astype(np.float64)
        return cases, model

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = self.visible != "categorical"
        tags.input_tags.allow_nan = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
