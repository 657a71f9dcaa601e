"""Fit a classifier plugin, and calibrate it on writers that it has not seen."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
lazy from sklearn.base import is_classifier
lazy from sklearn.pipeline import make_pipeline

from hwdemog.arrays import FloatArray
from hwdemog.errors import HwdemogError
from hwdemog.learning.calibration import calibrate, calibrate_numbers, weigh_by_amount
from hwdemog.learning.folds import check_enough
from hwdemog.learning.predictor import Predictor, as_columns, raw_scores
from hwdemog.learning.reduction import fit_reducer, reduced
from hwdemog.learning.steps import Affine, Step
from hwdemog.learning.task import Examples, Task, make_task
from hwdemog.plugins.plugin import Plugin
lazy from hwdemog.learning.estimators import fit_estimator


class _Fit(NamedTuple):
    task: Task
    transformers: list[Any]  # Of the reducers.
    classifier: Any

    @property
    def steps(self) -> list[Step]:
        """Empty unless every part is portable."""
        parts = [*self.transformers, self.classifier]
        if not all(hasattr(part, "export") for part in parts):
            return []
        return [step for part in parts for step in part.export()]

    @property
    def estimator(self) -> Any:
        if not self.transformers:
            return self.classifier
        return make_pipeline(*self.transformers, self.classifier)

    def scores(self, values: FloatArray) -> FloatArray:
        return raw_scores(self.steps, self.estimator, values, self.task.numeric)


def fit_predictor(
    classifier: Plugin,
    classes: list[str],
    train: Examples,
    validation: Examples | None,
    columns: Mapping[str, slice],
    seed: int,
    reducers: Sequence[Plugin] = (),
) -> Predictor:
    """With no `classes`, the target is a number."""
    check_enough(train.samples, classes)
    train.values.flags.writeable = False
    unseen = validation or train
    fit_on = partial(_fit, reducers, classifier, classes, columns, seed)
    with classifier.blamed():
        fit = fit_on(train, validation)
        scores = (
            fit.scores(validation.values) if validation else _held_out_scores(fit, fit_on, train)
        )
        if scores.shape != (len(unseen.values), len(classes) or 1):
            raise ValueError(f"its scores have shape {scores.shape} for {len(classes)} classes")
        steps = fit.steps

    uncalibrated = Predictor(
        classes,
        steps,
        None if steps else fit.estimator,
        calibration=Affine(np.ones(1), np.zeros(1)),
        settings=getattr(fit.classifier, "best_params_", {}),
    )
    if classes:
        return _with_odds(uncalibrated, scores, unseen)
    return _with_intervals(uncalibrated, scores, unseen, train)


def _with_odds(predictor: Predictor, scores: FloatArray, unseen: Examples) -> Predictor:
    """Whole pages set the odds, and their parts how those weaken with less writing."""
    truth = unseen.targets(predictor.classes)
    pages = slice(len(unseen.samples))
    calibration = calibrate(scores[pages], truth[pages])
    right = calibration(scores[pages]).argmax(axis=1) == truth[pages]
    accuracy = np.mean(np.bincount(truth[pages], right) / np.bincount(truth[pages]))

    parts = unseen.parts
    weighting = None
    if unseen.amounts is not None and len(set(truth[parts])) == len(predictor.classes):
        typical = float(np.median(unseen.amounts[pages]))
        on_parts = calibration(scores[parts])
        weighting = weigh_by_amount(on_parts, truth[parts], unseen.amounts[parts], typical)
    return replace(
        predictor, calibration=calibration, weighting=weighting, tuning_score=float(accuracy)
    )


def _with_intervals(
    predictor: Predictor, scores: FloatArray, unseen: Examples, train: Examples
) -> Predictor:
    pages = slice(len(unseen.samples))
    truth = unseen.targets(())[pages]
    writers = len({sample.unit for sample in unseen.samples})
    training = train.targets(())[: len(train.samples)]
    calibration, spread = calibrate_numbers(scores[pages, 0], truth, writers, training)
    error = np.abs(calibration(scores[pages])[:, 0] - truth).mean()
    return replace(predictor, calibration=calibration, spread=spread, tuning_score=-float(error))


def _fit(
    reducers: Sequence[Plugin],
    classifier: Plugin,
    classes: list[str],
    columns: Mapping[str, slice],
    seed: int,
    train: Examples,
    validation: Examples | None,
) -> _Fit:
    transformers = []
    for reducer in reducers:
        with reducer.blamed():
            transformer = fit_reducer(reducer, classes, train, columns, seed)
            train = reduced(transformer, train)
            validation = reduced(transformer, validation) if validation else None
        transformers.append(transformer)
        columns = {reducer.spec: slice(0, train.values.shape[1])}

    task = make_task(train, validation, classes, columns, seed)
    estimator = classifier(task)
    if task.numeric and is_classifier(estimator):
        raise HwdemogError(
            f"The classifier {classifier.name} cannot predict a number. Choose one that can, or "
            "make classes of the target by adding :numeric=false."
        )
    fit_estimator(estimator, train.values, train.targets(classes), task)
    return _Fit(task, transformers, estimator)


def _held_out_scores(
    fit: _Fit, fit_on: Callable[[Examples, None], _Fit], train: Examples
) -> FloatArray:
    """Each training row's score from a fit without its writer."""
    task = fit.task
    # After a reducer the classifier's own would flatter it: the reducer saw those writers.
    if hasattr(fit.classifier, "held_out_scores_") and not fit.transformers:
        return as_columns(fit.classifier.held_out_scores_, task.numeric)
    scores = [
        fit_on(train.subset(inner), None).scores(train.values[held_out])
        for inner, held_out in task.folds
    ]
    rows = np.concatenate([held_out for _, held_out in task.folds])
    return np.concatenate(scores)[rows.argsort()]
