"""Fit any scikit-learn estimator so that no fold inside it divides a writer."""

from collections.abc import Iterator
from typing import Any, ClassVar, Self

import numpy as np
import sklearn
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.metadata_routing import get_routing_for_object
lazy from sklearn.linear_model import LogisticRegression, RidgeCV
lazy from sklearn.model_selection import GroupKFold, StratifiedGroupKFold
lazy from sklearn.pipeline import make_pipeline

from hwdemog.arrays import FloatArray
from hwdemog.learning.task import Task
from hwdemog.plugins.parameters import signature_of

_NESTED_FOLDS = 3  # Of an estimator that is itself fitted on a fold.


def seed_estimator(estimator: Any, seed: int) -> None:
    """Fill in each `random_state` that is not set."""
    if hasattr(estimator, "get_params"):
        unset = [name for name, value in estimator.get_params().items() if value is None]
        estimator.set_params(**{name: seed for name in unset if name.endswith("random_state")})


def fit_estimator(estimator: Any, values: FloatArray, targets: NDArray[Any], task: Task) -> None:
    """An outermost `fit` that takes `task` is given it. Any estimator may ask for `groups`."""
    _keep_writers_apart(estimator, task, sees_all_rows=True)
    seed_estimator(estimator, task.seed)
    takes = signature_of(estimator.fit).parameters
    known = {"task": task, "groups": task.groups}
    given = {name: value for name, value in known.items() if name in takes}
    if given or not _asks_for_groups(estimator):
        estimator.fit(values, targets, **given)
        return
    with sklearn.config_context(enable_metadata_routing=True):
        estimator.fit(values, targets, groups=task.groups)


class TakeGroups(TransformerMixin, BaseEstimator):
    """Changes nothing. A stack hands all metadata to its final estimator, which may refuse it."""

    __metadata_request__fit: ClassVar = {"groups": True}

    def fit(self, X: FloatArray, y: object = None, groups: object = None) -> Self:
        self.n_features_in_ = X.shape[1]
        return self

    def transform(self, X: FloatArray) -> FloatArray:
        return X


def _keep_writers_apart(estimator: Any, task: Task, sees_all_rows: bool) -> None:
    """Replace every `cv`, at any depth, that would fold by page."""
    parameters = estimator.get_params(deep=False)
    if "final_estimator" in parameters and _asks_for_groups(estimator):
        estimator.set_params(final_estimator=_taking_groups(parameters["final_estimator"], task))
    if "cv" in parameters and not _folds_by_writer(parameters["cv"], task):
        estimator.set_params(cv=task.folds if sees_all_rows else _group_splitter(task))

    # A pipeline or a vote hands on all its rows. Any other may hand on only some.
    hands_on_all = "steps" in parameters or "voting" in parameters
    for name, value in estimator.get_params(deep=False).items():
        gets_all = sees_all_rows and (hands_on_all or name == "final_estimator")
        for inner in _estimators_in(value):
            _keep_writers_apart(inner, task, gets_all)


def _estimators_in(value: Any) -> Iterator[Any]:
    if isinstance(value, BaseEstimator):
        yield value
    elif isinstance(value, list | tuple):
        for each in value:
            yield from _estimators_in(each)


def _asks_for_groups(estimator: Any) -> bool:
    with sklearn.config_context(enable_metadata_routing=True):
        try:
            routing = get_routing_for_object(estimator)
        except NotImplementedError:
            return False
        return bool(routing.consumes("fit", ["groups"]) | routing.consumes("split", ["groups"]))


def _folds_by_writer(cv: Any, task: Task) -> bool:
    if isinstance(cv, list | tuple) and task.groups is not None:
        groups = task.groups
        return not any(np.isin(groups[test], groups[train]).any() for train, test in cv)
    return cv == "prefit" or (hasattr(cv, "split") and _asks_for_groups(cv))


def _group_splitter(task: Task) -> Any:
    return GroupKFold(_NESTED_FOLDS) if task.numeric else StratifiedGroupKFold(_NESTED_FOLDS)


def _taking_groups(final: Any, task: Task) -> Any:
    if final is None:  # As scikit-learn's stacks would choose.
        final = RidgeCV() if task.numeric else LogisticRegression()
    return make_pipeline(TakeGroups(), final)
