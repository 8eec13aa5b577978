import joblib
import pytest
from dask.distributed import Client
from numpy.testing import assert_array_equal
from sklearn.datasets import load_digits
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline

from rbm_course import RBM

pytestmark = pytest.mark.slow


def test_a_search_over_stacked_rbms_scores_the_same_on_a_cluster():
    X, y = (part[:300] for part in load_digits(return_X_y=True))
    layers = [(name, RBM(32, n_iter=40, random_state=0)) for name in ("first", "second")]
    stack = Pipeline([*layers, ("classifier", RidgeClassifier())])
    search = GridSearchCV(stack, {"first__learning_rate": [0.1, 0.3]}, cv=2, refit=False)
    alone = search.fit(X, y).cv_results_["mean_test_score"]
    local = {"processes": False, "protocol": "tcp", "host": "127.0.0.1", "dashboard_address": None}
    with Client(**local, threads_per_worker=2) as client, joblib.parallel_config(backend="dask"):
        spread = search.fit(X, y).cv_results_["mean_test_score"]
        assert client.cluster.scheduler.n_tasks >= 2
    assert_array_equal(spread, alone)
    assert alone.max() > 0.5
