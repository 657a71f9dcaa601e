"""Predict with models, model files or the starter models."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Unpack

from hwdemog.extraction import Options, PagesArg, Work
from hwdemog.files import PathArg
from hwdemog.models.model import Model, apply_models
from hwdemog.models.store import load_model
from hwdemog.models.verdict import Verdict

_STARTERS = ("gender", "age", "handedness")


def predict(
    pages: PagesArg,
    model: Model | PathArg | Sequence[Model | PathArg] | None = None,
    *,
    prior: Mapping[str, float] | None = None,
    same_writer: bool = False,
    trust: bool = False,
    **work: Unpack[Work],
) -> list[Verdict]:
    """A verdict for each page and model; by default the starter models."""
    given = [model] if isinstance(model, Model | str | os.PathLike) else model or ["starter"]
    chosen = open_models(given, trust)
    return apply_models(chosen, pages, prior or {}, same_writer, Options(**work))


def open_models(given: Sequence[Model | PathArg], trust: bool) -> list[Model]:
    """Each model as it is, each file loaded, and the starter models for the name `starter`."""
    chosen = []
    for each in given:
        if each == "starter":
            chosen += starter_models()
        else:
            chosen.append(each if isinstance(each, Model) else load_model(each, trust=trust))
    return chosen


def starter_models() -> list[Model]:
    """The models that come with the package: those of the three that cleared chance."""
    paths = (Path(__file__).parents[1] / "resources" / f"{name}.model" for name in _STARTERS)
    return [load_model(path) for path in paths if path.exists()]
