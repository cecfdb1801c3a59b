"""What out-of-fold predictions do to overfit's answers, against a fresh test set.

    python python_folds.py [DRAWS]

Each draw takes 200 rows from a population, builds the table of 12 settings and analyzes it. The
truth is the winner's accuracy on 5,000 fresh rows. With five folds the winner is fitted again on
all 200 rows, as GridSearchCV does. The control fits once on 160 other rows, so its columns are fixed.
"""

import sys
import warnings
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.base import clone
from sklearn.datasets import make_classification
from sklearn.model_selection import KFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import overfit
from overfit.sklearn import score_table

ROWS, FITTED, FRESH = 200, 160, 5000
SVM = SVC(), {"C": [0.3, 1, 10, 100], "gamma": [0.005, 0.02, 0.1]}
TREE = DecisionTreeClassifier(random_state=0), {"max_depth": [2, 3, 5, None], "min_samples_leaf": [1, 5, 15]}
NEIGHBOURS = KNeighborsClassifier(), {"n_neighbors": [1, 3, 5, 9, 15, 25], "weights": ["uniform", "distance"]}
# The share of labels that are drawn at random. At 1 nothing can be learned.
STUDIES = [("SVM", SVM, 0.2), ("Tree", TREE, 0.2), ("Neighbours", NEIGHBOURS, 0.2), ("SVM, random labels", SVM, 1.0)]


def trial(estimator: Any, grid: dict[str, Any], noise: float, seed: int, fixed: bool) -> tuple[float, ...]:
    """Return the winner's observed score, expected score, lower bound and true score."""
    x, y = make_classification(FITTED + ROWS + FRESH, 10, n_informative=5, flip_y=noise, random_state=seed)
    other, own, fresh = np.split(np.arange(len(y)), [FITTED, FITTED + ROWS])
    folds = [(other, own)] if fixed else [(own[train], own[test]) for train, test in KFold(5).split(own)]
    table = score_table(estimator, x[: fresh[0]], y[: fresh[0]], grid, cv=folds)
    winner = overfit.analyze(table, splits=4096, threads=1).winner
    fitted_on = other if fixed else own
    final = clone(estimator).set_params(**table.params[winner.name]).fit(x[fitted_on], y[fitted_on])
    return winner.score, winner.expected_score, winner.lower_bound, final.score(x[fresh], y[fresh])


def mean(values: np.ndarray, spec: str) -> str:
    """Give a mean and its standard error, times 100."""
    return f"{100 * values.mean():{spec}} ± {100 * values.std(ddof=1) / len(values) ** 0.5:.1f}"


def main() -> None:
    """Print a row of Markdown for each study."""
    draws = int(sys.argv[1]) if len(sys.argv) > 1 else 300
    warnings.simplefilter("ignore", overfit.OverfitWarning)  # on folds, and on settings that predict alike
    print(
        "| Model | Columns | Observed - true | Expected - true | Its spread | Lower bound holds, % |\n"
        + "|---" * 6
        + "|"
    )
    for name, (estimator, grid), noise in STUDIES:
        for fixed in (True, False):
            with config_context(assume_finite=True, skip_parameter_validation=True):
                trials = [trial(estimator, grid, noise, seed, fixed) for seed in range(draws)]
            observed, expected, lower, true = np.array(trials).T
            errors = [
                mean(observed - true, "+.1f"),
                mean(expected - true, "+.1f"),
                f"{100 * np.std(expected - true):.1f}",
            ]
            cells = [name, "fixed" if fixed else "out of fold", *errors, mean(lower <= true, ".1f")]
            print("| " + " | ".join(cells) + " |", flush=True)


if __name__ == "__main__":
    main()
