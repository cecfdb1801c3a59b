"""The table of a scikit-learn search. ``GridSearchCV`` keeps no result per item, so this fits again."""

from __future__ import annotations

import warnings
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ._command import OverfitWarning
from ._input import Table
from ._options import is_several

try:
    import numpy as np
    from sklearn.base import clone, is_classifier
    from sklearn.model_selection import GroupKFold, ParameterGrid, ParameterSampler, check_cv
    from sklearn.utils import _safe_indexing, get_tags, indexable  # the first is public, despite its name
    from sklearn.utils.parallel import Parallel, delayed
except ImportError as missing:
    raise ImportError("overfit.sklearn needs scikit-learn 1.6 or later: pip install -U scikit-learn") from missing

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

__all__ = ["SearchTable", "score_table"]

Grid = Mapping[str, Any] | Sequence[Mapping[str, Any]]
Metric = Callable[[Any, Any, Any], "ArrayLike"]


@dataclass(frozen=True, eq=False, kw_only=True)
class SearchTable(Table):
    """A table whose items are the numbers of the rows that were tested."""

    params: Mapping[str, Mapping[str, Any]]
    """The parameters by candidate's name: ``table.params[result.winner.name]``."""


def score_table(
    estimator: Any,
    X: Any,  # noqa: N803 (scikit-learn's name)
    y: Any,
    param_grid: Grid | None = None,
    *,
    cv: Any = None,
    groups: ArrayLike | None = None,
    metric: Metric | None = None,
    n_jobs: int | None = None,
    fit_params: Mapping[str, Any] | None = None,
) -> SearchTable:
    """Score every setting on every row, by a model that was not fitted on that row.

    All settings share the same folds. A row that is tested several times gets its mean, and
    one that is never tested is left out. A setting that fails cannot win, so it is left out
    with a warning, unless the search has ``error_score="raise"``.

    Args:
        estimator: An estimator, or a search object, whose settings, ``cv`` and ``n_jobs`` are taken.
        X: The features.
        y: The targets.
        param_grid: The settings of a plain estimator, as for ``GridSearchCV``.
        cv: As for ``GridSearchCV``. With a single split, such as ``[(train, test)]``, the
            columns are fixed, as the theory assumes. With several folds they are not, and it warns.
        groups: A label per row. It goes to ``cv``, which is then a group splitter by default,
            and stays with the table.
        metric: ``metric(fitted, X, y)`` gives each row a score from 0 to 1. By default it is 1
            where a classifier's prediction is right.
        n_jobs: Passed to joblib, which runs one task per setting and fold on its current backend.
        fit_params: Passed to ``fit``.
    """
    strict = False
    if param_grid is None:
        search, settings = estimator, _settings_of(estimator)
        estimator, strict = search.estimator, getattr(search, "error_score", None) == "raise"
        cv, n_jobs = search.cv if cv is None else cv, search.n_jobs if n_jobs is None else n_jobs
        if metric is None and _scoring_of(search) not in (None, "accuracy"):
            raise ValueError(
                f"the search ranks by {_scoring_of(search)!r}, not accuracy: pass metric= for a score per row"
            )
    else:
        settings = list(ParameterGrid(param_grid))
    if metric is None and not is_classifier(estimator):
        raise ValueError("only a classifier is right or wrong: pass metric= for a score from 0 to 1 per row")

    features, y, groups = indexable(X, y, groups)
    folds = _folds(cv, is_classifier(estimator), features, y, groups)
    outcomes = Parallel(n_jobs=n_jobs)(
        delayed(_score_fold)(estimator, setting, features, y, fold, metric or _is_right, fit_params or {}, strict)
        for setting in settings
        for fold in folds
    )
    rows, places, times = np.unique(
        np.concatenate([test for _, test in folds]), return_inverse=True, return_counts=True
    )
    columns, params, failures = [], {}, {}
    for k, name in enumerate(_names(settings)):
        scores = outcomes[k * len(folds) : (k + 1) * len(folds)]
        if errors := [error for error in scores if isinstance(error, Exception)]:
            failures[name] = errors[0]
        else:
            columns.append(np.bincount(places, np.concatenate(scores)) / times)
            params[name] = settings[k]
    if failures:
        name, error = next(iter(failures.items()))
        if not columns:
            raise error
        message = f"{len(failures)} of {len(settings)} settings failed and are left out, such as {name}: {error}"
        warnings.warn(OverfitWarning(message, "fit_failed"), stacklevel=2)
    if np.isin(rows, np.concatenate([train for train, _ in folds])).any():
        message = (
            "Rows that are tested also helped to fit the models, so the lower bound may hold less often than stated. "
            "One split, cv=[(train, test)], avoids that."
        )
        warnings.warn(OverfitWarning(message, "out_of_fold"), stacklevel=2)
    labels = None if groups is None else np.asarray(groups)[rows]
    return SearchTable(np.stack(columns).T, list(params), rows, labels, params=params)


def _settings_of(search: Any) -> list[dict[str, Any]]:
    """List what a search has tried, or would try."""
    if hasattr(search, "cv_results_") and "params" in search.cv_results_:
        settings = list(search.cv_results_["params"])
        if "iter" not in search.cv_results_:
            return settings
        # Successive halving tries every setting in its first round, and may ration a parameter.
        final = {} if search.resource == "n_samples" else {search.resource: search.best_params_[search.resource]}
        return [
            setting | final for setting, round_ in zip(settings, search.cv_results_["iter"], strict=True) if round_ == 0
        ]
    if hasattr(search, "param_grid"):
        return list(ParameterGrid(search.param_grid))
    if hasattr(search, "param_distributions") and hasattr(search, "n_iter"):
        return list(
            ParameterSampler(search.param_distributions, search.n_iter, random_state=clone(search).random_state)
        )
    raise TypeError(f"{type(search).__name__} lists no settings: pass param_grid, or fit the search first")


def _scoring_of(search: Any) -> Any:
    """Return what picks the winner, where a search may record several metrics."""
    if isinstance(search.scoring, Mapping):
        return search.scoring.get(search.refit, search.scoring)
    return search.refit if isinstance(search.scoring, list | tuple | set) else search.scoring


def _folds(cv: Any, classifier: bool, features: Any, y: Any, groups: ArrayLike | None) -> list[tuple[Any, Any]]:
    """Draw the folds once, as row numbers."""
    if groups is not None and (cv is None or isinstance(cv, int)):
        cv = GroupKFold(cv or 5)
    numbers = np.arange(len(y))
    return [
        (numbers[train], numbers[test])
        for train, test in check_cv(cv, y, classifier=classifier).split(features, y, groups)
    ]


def _is_right(fitted: Any, features: Any, y: Any) -> ArrayLike:
    """Compare predictions with targets. Of several outputs, all must be right."""
    truth = np.asarray(y).reshape(len(y), -1)
    right: NDArray[np.bool_] = np.asarray(fitted.predict(features)).reshape(truth.shape) == truth
    return right.all(axis=1)


def _score_fold(
    estimator: Any,
    setting: Mapping[str, Any],
    features: Any,
    y: Any,
    fold: tuple[Any, Any],
    metric: Metric,
    fit_params: Mapping[str, Any],
    strict: bool,
) -> NDArray[np.float64] | Exception:
    """Return a score per test row, or why the model failed."""
    model = clone(estimator).set_params(**clone(dict(setting), safe=False))
    train, test = fold

    def cut(rows: Any) -> tuple[Any, Any]:
        part = _safe_indexing(features, rows)
        if get_tags(model).input_tags.pairwise:  # a precomputed kernel, whose columns are rows too
            part = _safe_indexing(part, train, axis=1)
        return part, _safe_indexing(y, rows)

    extras = {
        name: _safe_indexing(value, train) if is_several(value) and len(value) == len(y) else value
        for name, value in fit_params.items()
    }
    try:
        model.fit(*cut(train), **extras)
        scores = np.asarray(metric(model, *cut(test)), dtype=float)
    except Exception as error:
        if strict:
            raise
        return error
    if scores.shape != test.shape:
        raise ValueError(f"metric gave the shape {scores.shape} for {len(test)} rows: return one score per row")
    return scores


def _names(settings: Sequence[Mapping[str, Any]]) -> list[str]:
    """Name each setting by its parameters, and number those that read alike."""
    names, seen = [], Counter[str]()
    for setting in settings:
        name = " ".join(" ".join(f"{key}={value}" for key, value in setting.items()).split()) or "default"
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} #{seen[name]}")
    return names
