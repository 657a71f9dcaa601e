"""Keep each fit of a study in its results folder until the study ends, so that it can resume."""

import json
import shutil
from collections import Counter
from collections.abc import Iterator
from functools import cache
from hashlib import sha256
from pathlib import Path

import numpy as np

from hwdemog.arrays import Json
from hwdemog.evaluation import Plan
from hwdemog.evaluation.predicting import Fold, Outcome, numbered, predictions_of
from hwdemog.evaluation.provenance import versions
from hwdemog.extraction import Measurements
from hwdemog.extraction.digests import code_digest
from hwdemog.files import PathArg, write_text
from hwdemog.learning import Method
from hwdemog.outputs import UNFINISHED
from hwdemog.plugins import inputs

_FRAMEWORK = Path(__file__).parents[1]
_FITTING = ("data", "learning", "evaluation")  # An edit elsewhere cannot change a fit.


class Checkpoints:
    """With no results folder, nothing is kept."""

    def __init__(self, out: PathArg | None) -> None:
        self._folder = None if out is None else Path(out, UNFINISHED)

    def place(self, method: Method, plan: Plan, measurements: Measurements) -> Path | None:
        """The file of this fit. Its name is a hash of all that the predictions depend on."""
        if self._folder is None:
            return None
        digest = sha256(json.dumps([_code(method), _task(plan)]).encode())
        for content in _measured(plan, measurements):
            digest.update(content)
        return self._folder / f"{digest.hexdigest()}.json"

    def clear(self) -> None:
        if self._folder:
            shutil.rmtree(self._folder, ignore_errors=True)


def save_outcome(path: Path, outcome: Outcome, method: Method) -> None:
    folds = [
        {
            "outputs": [row.answer or row.probabilities for row in fold.predictions],
            "tuning_score": fold.tuning_score,
            "settings": fold.settings,
        }
        for fold in outcome.folds
    ]
    packages = {plugin.package for plugin in method.plugins}
    files_read = {k: v for package in packages for k, v in inputs.inputs_of(package).items()}
    write_text(path, json.dumps({"folds": folds, "warnings": outcome.warnings, "read": files_read}))


def load_outcome(path: Path, plan: Plan, measurements: Measurements) -> Outcome | None:
    """None if it is missing or damaged, or if a file that its plugins read has changed."""
    try:
        saved = json.loads(path.read_bytes())
        if inputs.changed(saved["read"]):
            return None
        folds = []
        for (split, number), fold in zip(numbered(plan.splits), saved["folds"], strict=True):
            predictions = predictions_of(split, number, fold["outputs"], plan.classes, measurements)
            folds.append(Fold(split, number, predictions, fold["tuning_score"], fold["settings"]))
        return Outcome(folds, Counter(saved["warnings"]))
    except OSError, KeyError, TypeError, ValueError:
        return None


def _code(method: Method) -> Json:
    return {
        "method": method.record(),
        "plugins": [code_digest(plugin) for plugin in method.plugins],
        "framework": _framework_digests(),
        "versions": versions(method.plugins),
    }


@cache
def _framework_digests() -> list[str]:
    files = (file for part in _FITTING for file in sorted((_FRAMEWORK / part).glob("*.py")))
    return [inputs.digest_now(str(file)) for file in files]


def _task(plan: Plan) -> Json:
    return {
        "seed": plan.seed,
        "classes": plan.classes,
        "pages": [(sample.name, sample.unit, sample.label) for sample in plan.samples],
        "splits": [[(role, each.name) for role, each in split.roles()] for split in plan.splits],
    }


def _measured(plan: Plan, measurements: Measurements) -> Iterator[bytes]:
    """The values themselves, which answer for the pages and for all that measured them."""
    for sample in plan.samples:
        page = measurements.rows[sample.name]
        views = measurements.views.get(page, ())
        rows = [page, *(view.row for view in views)]
        yield json.dumps([view.view for view in views]).encode()
        yield measurements.values[rows].tobytes()
        yield measurements.amounts(rows).tobytes()
        for store in measurements.stores:
            yield np.array([store.count(row) for row in rows]).tobytes()
            yield from (store.read(row).tobytes() for row in rows)
