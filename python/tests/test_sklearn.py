import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.datasets import make_classification
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.linear_model import Ridge
from sklearn.model_selection import (
    GridSearchCV,
    HalvingGridSearchCV,
    RandomizedSearchCV,
    RepeatedKFold,
    cross_val_predict,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC

import overfit
from overfit.sklearn import score_table

pytestmark = pytest.mark.filterwarnings("ignore:Rows that are tested")

X, y = make_classification(100, 6, flip_y=0.3, random_state=0)
KNN, GRID = KNeighborsClassifier(), {"n_neighbors": [1, 5, 15]}


def test_a_grid_gives_out_of_fold_results():
    table = score_table(KNN, pd.DataFrame(X), pd.Series(y, index=range(100, 0, -1)), GRID)
    expected = [cross_val_predict(KNeighborsClassifier(k), X, y) == y for k in GRID["n_neighbors"]]
    np.testing.assert_array_equal(table.scores.T, expected)
    best = GridSearchCV(KNN, GRID).fit(X, y).best_params_
    assert table.params[overfit.analyze(table).winner.name] == best


@pytest.mark.parametrize(
    "search",
    [
        GridSearchCV(KNN, GRID, cv=4, scoring=["f1", "accuracy"], refit="accuracy"),
        RandomizedSearchCV(KNN, {"n_neighbors": range(1, 30)}, n_iter=3, random_state=0),
        GridSearchCV(Pipeline([("model", KNN)]), {"model": [KNN, SVC(), SVC()]}),
    ],
)
def test_a_search_gives_its_own_scores(search):
    before = score_table(search, X, y)
    results = search.fit(X, y).cv_results_
    for table in (before, score_table(search, X, y)):
        assert list(table.params.values()) == results["params"]
        np.testing.assert_allclose(
            table.scores.mean(axis=0), results.get("mean_test_score", results.get("mean_test_accuracy"))
        )


def test_halving_gives_every_setting_once():
    search = HalvingGridSearchCV(SVC(), {"C": [0.1, 1, 10]}, random_state=0).fit(X, y)
    assert score_table(search, X, y).names == ["C=0.1", "C=1", "C=10"]


@pytest.mark.parametrize(("cv", "codes"), [(2, ["out_of_fold"]), ([(np.arange(70), np.arange(70, 100))], [])])
def test_only_fixed_columns_come_without_a_warning(cv, codes, recwarn):
    score_table(KNN, X, y, GRID, cv=cv)
    assert [warning.message.code for warning in recwarn] == codes


def test_folds_that_are_no_partition():
    single = score_table(KNN, X, y, GRID, cv=[(np.arange(70), np.arange(70, 100))])
    assert list(single.items) == list(range(70, 100))
    np.testing.assert_array_equal(single.scores[:, 1], KNN.fit(X[:70], y[:70]).predict(X[70:]) == y[70:])
    cv = RepeatedKFold(n_splits=2, n_repeats=2, random_state=0)
    repeated = score_table(KNN, X, y, GRID, cv=cv)
    assert set(repeated.scores.flat) == {0, 0.5, 1}
    np.testing.assert_allclose(
        repeated.scores.mean(axis=0), GridSearchCV(KNN, GRID, cv=cv).fit(X, y).cv_results_["mean_test_score"]
    )


def test_groups_stay_together():
    twins, noise = np.repeat(X[:50], 2, axis=0), np.repeat(np.random.default_rng(0).integers(0, 2, 50), 2)
    order = np.random.default_rng(1).permutation(100)
    table = score_table(KNN, twins[order], noise[order], GRID, groups=order // 2)
    assert table.scores[:, 0].mean() < 0.7  # a twin across the folds would give the label away
    assert overfit.analyze(table).input.groups == 50


def test_a_precomputed_kernel_and_weights():
    weights = {"sample_weight": 1 + 9 * y}
    table = score_table(SVC(kernel="precomputed"), X @ X.T, y, {"C": [1]}, fit_params=weights)
    np.testing.assert_array_equal(
        table.scores[:, 0], cross_val_predict(SVC(kernel="linear"), X, y, params=weights) == y
    )


def test_other_metrics_must_be_given_per_row():
    with pytest.raises(ValueError, match="only a classifier"):
        score_table(Ridge(), X, y, {"alpha": [1]})
    with pytest.raises(ValueError, match="ranks by 'f1'"):
        score_table(GridSearchCV(KNN, GRID, scoring="f1"), X, y)
    with pytest.raises(ValueError, match="one score per row"):
        score_table(KNN, X, y, GRID, metric=lambda model, x, y: model.score(x, y))
    with pytest.raises(TypeError, match="pass param_grid"):
        score_table(KNN, X, y)
    table = score_table(Ridge(), X, y, {"alpha": [1]}, metric=lambda model, x, y: abs(model.predict(x) - y) < 0.4)
    np.testing.assert_array_equal(table.scores[:, 0], abs(cross_val_predict(Ridge(), X, y) - y) < 0.4)


def test_settings_that_fail():
    grid = {"n_neighbors": [-1, 3]}
    with pytest.warns(overfit.OverfitWarning, match="1 of 2 settings failed"):
        assert score_table(KNN, X, y, grid).names == ["n_neighbors=3"]
    with pytest.raises(ValueError, match="n_neighbors"):
        score_table(GridSearchCV(KNN, grid, error_score="raise"), X, y)
    with pytest.raises(ValueError, match="n_neighbors"):
        score_table(KNN, X, y, {"n_neighbors": [-1]})


def test_a_dask_cluster_does_the_fitting():
    from dask.distributed import Client, LocalCluster, get_worker

    class OnWorker(ClassifierMixin, BaseEstimator):
        def __init__(self, n_neighbors=1):
            self.n_neighbors = n_neighbors

        def fit(self, x, y):
            get_worker()  # fails anywhere else
            self.model_ = KNeighborsClassifier(self.n_neighbors).fit(x, y)
            return self

        def predict(self, x):
            return self.model_.predict(x)

    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster, Client(cluster) as client:
        with joblib.parallel_config(backend="dask"):
            table = score_table(OnWorker(), X, y, GRID)
        assert client.gather(client.submit(overfit.analyze, table)) == overfit.analyze(score_table(KNN, X, y, GRID))
