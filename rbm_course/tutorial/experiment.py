"""Trains the two classifiers, and keeps what the reports and figures need."""

import warnings
from dataclasses import dataclass
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import classification_report
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import check_random_state
from threadpoolctl import threadpool_limits

from rbm_course.estimator import RBM
from rbm_course.samplers import SimulatedAnnealing
from rbm_course.support import checks
from rbm_course.support.checks import Array
from rbm_course.tutorial.splitting import Split, split_digits

FEATURES, PIXELS, CONTROL = "RBM features", "Raw pixels", "Untrained weights"
PUBLISHED = {FEATURES: 0.8876, PIXELS: 0.8052}
N_SNAPSHOTS = 8


def tutorial_rbm(random_state: int | None = 0) -> RBM:
    """Return an unfitted RBM with the tutorial's settings, and an annealer that seeks low energy.

    The tutorial's penalties, 0.02 sum(W^2) and 0.05 sum(bias^2), double in the gradient.
    """
    annealer = SimulatedAnnealing(end_temperature=0.25, n_chains=1)
    rbm = RBM(128, batch_size=32, n_iter=5, sampler=annealer, random_state=random_state)
    rbm.set_params(learning_rate=0.1, final_learning_rate=None, weight_decay=0.04, bias_decay=0.1)
    return rbm.set_params(centering=False, sample_data=False)


def default_rbm(random_state: int | None = 0) -> RBM:
    """Return an unfitted RBM with the best settings found that train in seconds."""
    settings: Any = {"sampler": "pcd", "centering": False, "weight_decay": 1e-4}
    return RBM(512, learning_rate=0.25, n_iter=300, random_state=random_state, **settings)


def logistic_regression(C: float = 500) -> LogisticRegression:
    """Return the tutorial's classifier, unfitted. A smaller `C` penalises its weights more."""
    classifier = LogisticRegression(solver="lbfgs", max_iter=1000)
    has_alpha = "alpha" in classifier.get_params()  # which replaces C from scikit-learn 1.10
    return classifier.set_params(**{"alpha": 1 / C} if has_alpha else {"C": C})


@dataclass(repr=False)
class Result:
    """What `classify_digits` found. It prints, and shows in Jupyter, as its `table`.

    Attributes
    ----------
    table : DataFrame
        Test accuracy, errors and training seconds, for "RBM features", "Raw pixels" and, to show
        what training adds, as many features from "Untrained weights".
    pipelines, predictions : dict
        Under the first two names, the fitted Pipeline and its labels (n,) for the test images.
    split : Split
    snapshots : dict
        The RBM as it stood after a few epochs, under their numbers.
    """

    table: pd.DataFrame
    pipelines: dict[str, Pipeline]
    predictions: dict[str, Array]
    split: Split
    snapshots: dict[int, RBM]

    @property
    def rbm(self) -> RBM:
        """The fitted RBM."""
        return self.pipelines[FEATURES]["rbm"]

    def report(self) -> str:
        """Return each classifier's precision and recall for every digit, and then the table."""
        text = ""
        for name, labels in self.predictions.items():
            text += f"{name}\n{classification_report(self.split.y_test, labels, zero_division=0)}\n"
        return text + repr(self)

    def __repr__(self) -> str:
        return repr(self.table)

    def _repr_html_(self) -> str:
        return self.table.to_html()


def classify_digits(rbm: RBM | None = None, *, tutorial: bool = False) -> Result:
    """Classify the shifted digits from an RBM's features and from raw pixels.

    Parameters
    ----------
    rbm : RBM, optional
        A copy of it is trained. By default `default_rbm()`, or `tutorial_rbm()` for the tutorial.
    tutorial : bool
        Shift before splitting, as the tutorial does, and show its published accuracy beside ours.

    Returns
    -------
    Result
    """
    if rbm is None:
        rbm = tutorial_rbm() if tutorial else default_rbm()
    if not isinstance(rbm, RBM):
        raise ValueError(f"rbm is {rbm!r}, but must be an rbm_course.RBM, such as RBM(128).")
    if rbm.n_iter != "auto":
        checks.count(rbm.n_iter, "n_iter")
    snapshots = {}

    def watch(epoch: int, learner: RBM) -> object:
        if epoch in np.geomspace(1, learner.n_iter_, N_SNAPSHOTS).round():
            snapshots[epoch] = RBM.from_weights(*learner.model_.parameters)
            snapshots[epoch].gradient_ = learner.gradient_
        return rbm.callback and rbm.callback(epoch, learner)

    split = split_digits(shift_first=tutorial)
    RBM(n_iter=1, device=rbm.device).fit(split.X_train[:64])  # so that start-up is not timed
    learner = clone(rbm).set_params(callback=watch)
    features = Pipeline([("rbm", learner), ("logistic", logistic_regression())])
    pipelines = {FEATURES: features, PIXELS: Pipeline([("logistic", logistic_regression())])}
    models = pipelines | {CONTROL: untrained(rbm.n_components, split.X_train, rbm.random_state)}
    seconds = {name: timed_fit(model, split) for name, model in models.items()}
    learner.set_params(callback=rbm.callback)

    predictions = {name: model.predict(split.X_test) for name, model in models.items()}
    wrong = pd.DataFrame(predictions).ne(split.y_test, axis="index")
    table = pd.DataFrame({"accuracy": (~wrong).mean().round(4), "errors": wrong.sum()})
    table["seconds"] = pd.Series(seconds).round(2)
    if tutorial:
        table.insert(1, "published", pd.Series(PUBLISHED))
    del predictions[CONTROL]
    return Result(table, pipelines, predictions, split, snapshots)


def timed_fit(model: Any, split: Split) -> float:
    """Fit `model` to the training set, and return the seconds taken."""
    start = perf_counter()
    # On matrices this small, BLAS threads slow the classifier many times over and shift its result.
    with threadpool_limits(1, "blas"), warnings.catch_warnings():
        # Stopping at 1,000 iterations is part of the tutorial's recipe.
        warnings.filterwarnings("ignore", "lbfgs failed to converge")
        model.fit(split.X_train, split.y_train)
    return perf_counter() - start


def untrained(n_hidden: int, X: Array, seed: Any) -> Pipeline:
    """Return the strongest control found: random weights, with units off for the mean image."""
    weights = check_random_state(seed).normal(0, 0.3, (n_hidden, X.shape[1]))
    features = RBM.from_weights(weights, hidden_bias=-3 - weights @ X.mean(axis=0)).transform
    return make_pipeline(FunctionTransformer(features), logistic_regression())
