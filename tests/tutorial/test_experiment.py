import os
import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.datasets import load_digits
from sklearn.pipeline import make_pipeline

from rbm_course import RBM
from rbm_course.tutorial import classify_digits, figures, split_digits, tutorial_rbm
from rbm_course.tutorial.experiment import timed_fit
from rbm_course.tutorial.models import logistic_regression

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def epochs_seen():
    return []


@pytest.fixture(scope="module")
def result(epochs_seen):
    rbm = tutorial_rbm().set_params(callback=lambda epoch, _: epochs_seen.append(epoch))
    return classify_digits(rbm, tutorial=True)


@pytest.mark.slow
def test_the_tutorials_recipe_gives_about_its_published_accuracy(result):
    assert 0.80 <= result.table.accuracy["Raw pixels"] <= 0.81
    assert result.table.accuracy["RBM features"] >= 0.87
    assert result.table.published.dropna().to_dict() == {
        "RBM features": 0.8876,
        "Raw pixels": 0.8052,
    }
    assert result.table.accuracy["Untrained weights"] > result.table.accuracy["RBM features"]
    for name, pipeline in result.pipelines.items():
        score = pipeline.score(result.split.X_test, result.split.y_test)
        assert result.table.errors[name] == round(1797 * (1 - score))


def test_the_estimators_defaults_reach_95_percent(device):
    if device == "cpu" and not os.environ.get("RBM_SLOW_TESTS"):
        pytest.skip("slow: set RBM_SLOW_TESTS=1")
    split = split_digits(shift_first=True)
    model = make_pipeline(RBM(128, random_state=0, device=device), logistic_regression())
    timed_fit(model, split)
    assert model.score(split.X_test, split.y_test) >= 0.95


def test_watching_changes_nothing_and_leaves_nothing_behind(result, epochs_seen):
    assert epochs_seen == list(result.snapshots) == [1, 2, 3, 4, 5]
    for epoch in 1, 5:
        alone = tutorial_rbm().set_params(n_iter=epoch).fit(result.split.X_train)
        assert_array_equal(result.snapshots[epoch].components_, alone.components_)
    assert result.rbm.callback.__name__ == "<lambda>"
    assert pickle.loads(pickle.dumps(result.snapshots)).keys() == result.snapshots.keys()


def test_each_confusion_matrix_counts_its_own_classifier(result):
    drawn = figures.plot_confusion_matrices(result).axes
    for axes, (name, pipeline) in zip(drawn, result.pipelines.items(), strict=True):
        counts = np.zeros((10, 10))
        np.add.at(counts, (result.split.y_test, pipeline.predict(result.split.X_test)), 1)
        assert axes.get_title().startswith(name)
        assert_array_equal(axes.images[0].get_array(), counts)


def test_digits_are_drawn_upright():
    (axes,) = figures.plot_shifts().axes
    assert axes.yaxis_inverted()
    assert_array_equal(axes.images[0].get_array()[:8, 63:71], load_digits().images[7] / 16)


@pytest.mark.parametrize(("rbm", "words"), [(128, "such as RBM"), (RBM(n_iter=0), "n_iter")])
def test_a_model_that_cannot_be_trained_is_refused(rbm, words):
    with pytest.raises(ValueError, match=words):
        classify_digits(rbm)


@pytest.mark.filterwarnings("error::FutureWarning")
def test_the_classifier_takes_c_on_any_scikit_learn():
    # With cases at -1 and 1 the intercept is 0, and the best weight w has w = 2 C / (1 + e^w).
    weight = logistic_regression(C=3).fit([[-1], [1]], [0, 1]).coef_.item()
    assert weight == pytest.approx(2 * 3 / (1 + np.exp(weight)), rel=0.01)
