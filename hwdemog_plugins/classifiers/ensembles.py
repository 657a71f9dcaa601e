"""scikit-learn's ensembles. None sets pages aside on its own, which would divide writers."""

from typing import Any

lazy from sklearn.ensemble import (
    BaggingClassifier,
    BaggingRegressor,
    GradientBoostingClassifier,
    GradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
    StackingClassifier,
    StackingRegressor,
)
lazy from sklearn.linear_model import LinearRegression, LogisticRegression
lazy from sklearn.tree import DecisionTreeClassifier

from hwdemog import HwdemogError, Task, cites
from hwdemog_plugins.classifiers.single import ridge, svm


@cites("breiman2001")
def random_forest(task: Task, *, trees: int = 200) -> Any:
    """Breiman's random forest: each split chooses among the square root of the columns."""
    _check_trees(trees)
    if task.numeric:
        return RandomForestRegressor(trees, max_features="sqrt")
    return RandomForestClassifier(trees, max_features="sqrt", class_weight="balanced")


@cites("breiman1996")
def bagging(task: Task, *, trees: int = 50, columns: float = 0.1) -> Any:
    """Decision trees, each on a bootstrap sample of the pages and this share of the columns."""
    _check_trees(trees)
    if not 0 < columns <= 1:
        raise HwdemogError(f"bagging's columns is a share above 0 and up to 1, not {columns}.")
    if task.numeric:
        return BaggingRegressor(n_estimators=trees, max_features=columns)
    tree = DecisionTreeClassifier(class_weight="balanced")
    return BaggingClassifier(tree, trees, max_features=columns)


@cites("friedman2001")
def boosting(task: Task, *, trees: int = 100, depth: int = 3) -> Any:
    """Friedman's gradient boosting. Each split chooses among the square root of the columns."""
    _check_trees(trees)
    if depth < 1:
        raise HwdemogError(f"boosting's depth must be 1 or more, not {depth}.")
    ensemble = GradientBoostingRegressor if task.numeric else GradientBoostingClassifier
    return ensemble(n_estimators=trees, max_depth=depth, max_features="sqrt")


@cites("wolpert1992", "ahmed2017")
def stacking(task: Task, *, trees: int = 50) -> Any:
    """A linear model of the held-out scores of `ridge`, `svm` and `random_forest`."""
    forest = random_forest(task, trees=trees)  # Few, as one calibrated fit grows it 36 times.
    members = [("ridge", ridge(task)), ("svm", svm(task)), ("forest", forest)]
    if task.numeric:
        return StackingRegressor(members, LinearRegression(positive=True), cv=task.folds)
    return StackingClassifier(members, LogisticRegression(class_weight="balanced"), cv=task.folds)


def _check_trees(trees: int) -> None:
    if trees < 1:
        raise HwdemogError(f"An ensemble needs 1 or more trees, not {trees}.")
