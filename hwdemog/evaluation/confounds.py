"""Try to predict a label from what is not handwriting."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from hwdemog.data import Sample, assign_folds
from hwdemog.evaluation.metrics import estimates
from hwdemog.evaluation.predictions import Prediction
from hwdemog.evaluation.run import Json

_FOLDS = 5
_LEVEL = 0.99  # Five cues are tried for each target.


def find_confounds(
    target: str, samples: Sequence[Sample], cues: Mapping[str, Mapping[str, float]], seed: int
) -> Iterator[Json]:
    """The cross-validated AUC of each cue alone, and of all together."""
    from sklearn.ensemble import ExtraTreesClassifier
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import PredefinedSplit, cross_val_predict
    from sklearn.preprocessing import minmax_scale

    units = Counter(label for label, _ in {(s.label, s.unit) for s in samples if s.name in cues})
    samples = [s for s in samples if s.name in cues and units[s.label] >= _FOLDS]
    labels = [str(sample.label) for sample in samples]
    if len(classes := sorted(set(labels))) < 2:
        return
    names = list(cues[samples[0].name])
    values = minmax_scale([list(cues[sample.name].values()) for sample in samples], (-3, 3))
    folds = assign_folds(samples, [1] * _FOLDS, seed)

    line = LogisticRegression(class_weight="balanced")
    trees = ExtraTreesClassifier(50, min_samples_leaf=3, class_weight="balanced", random_state=seed)
    trials = [(name, line, values[:, [i]]) for i, name in enumerate(names)]
    for cue, model, columns in [*trials, ("all of these", trees, values)]:
        if not np.ptp(columns, axis=0).any():
            continue
        chances = cross_val_predict(
            model, columns, labels, cv=PredefinedSplit(folds), method="predict_proba"
        )
        rows = [
            Prediction(cue, fold, s.name, "", s.writer, s.unit, str(s.label), tuple(p), {})
            for s, fold, p in zip(samples, folds, chances.clip(1e-9), strict=True)
        ]
        auc = estimates(rows, classes, _LEVEL)["auc"]
        yield {"target": target, "cue": cue, "auc": auc, "confounded": (auc["low"] or 0) > 0.5}
