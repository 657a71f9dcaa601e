"""Try to predict a label from what is not handwriting."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
lazy from sklearn.ensemble import ExtraTreesClassifier
lazy from sklearn.linear_model import LogisticRegression
lazy from sklearn.model_selection import PredefinedSplit, cross_val_predict
lazy from sklearn.preprocessing import minmax_scale

from hwdemog.arrays import FloatArray, IntArray, Json
from hwdemog.data import Sample, assign_folds, units_by_class
from hwdemog.evaluation import Estimate, Prediction, estimates

_FOLDS = 5
_LEVEL = 0.99  # Five cues are tried for each target.
_CHANCE_AUC = 0.5
_CUE_RANGE = (-3, 3)  # About that of standardised values, which the default penalty suits.
_LEAST_PROBABILITY = 1e-9  # Trees say 0, which has no logarithm.


def find_confounds(
    target: str, samples: Sequence[Sample], cues: Mapping[str, Mapping[str, float]], seed: int
) -> Iterator[Json]:
    """The cross-validated AUC of each cue alone, and of all together."""
    samples = _in_large_classes([sample for sample in samples if sample.name in cues])
    if len({sample.label for sample in samples}) < 2:
        return
    names = list(cues[samples[0].name])
    table = [list(cues[sample.name].values()) for sample in samples]
    values = minmax_scale(table, _CUE_RANGE)
    folds = assign_folds(samples, [1] * _FOLDS, seed)

    line = LogisticRegression(class_weight="balanced")
    trees = ExtraTreesClassifier(50, min_samples_leaf=3, class_weight="balanced", random_state=seed)
    trials = [(name, line, values[:, [i]]) for i, name in enumerate(names)]
    for cue, model, columns in [*trials, ("all of these", trees, values)]:
        if np.ptp(columns, axis=0).any():
            auc = _auc(model, columns, samples, folds)
            confounded = (auc["low"] or 0) > _CHANCE_AUC
            yield {"target": target, "cue": cue, "auc": auc, "confounded": confounded}


def _in_large_classes(samples: Sequence[Sample]) -> list[Sample]:
    """Those whose class has a writer for every fold."""
    writers = units_by_class(samples)
    return [sample for sample in samples if writers[sample.label] >= _FOLDS]


def _auc(model: Any, columns: FloatArray, samples: Sequence[Sample], folds: IntArray) -> Estimate:
    labels = [str(sample.label) for sample in samples]
    cv = PredefinedSplit(folds)
    chances = cross_val_predict(model, columns, labels, cv=cv, method="predict_proba")
    chances = chances.clip(_LEAST_PROBABILITY)
    rows = [
        Prediction("", fold, sample.name, "", sample.writer, sample.unit, label, tuple(own), {})
        for sample, fold, label, own in zip(samples, folds, labels, chances, strict=True)
    ]
    return estimates(rows, sorted(set(labels)), _LEVEL)["auc"]
