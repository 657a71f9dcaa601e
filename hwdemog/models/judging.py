"""Measure pages for some models, turn those that lie the wrong way, and hear each objection."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from hwdemog.arrays import FloatArray
from hwdemog.errors import NoWritingError
from hwdemog.extraction import Facts, Item, Measurements, Options, Recipe, measure_pages
from hwdemog.images import Scan, Source
from hwdemog.models.familiarity import MIRRORED, UNLIKE, UPSIDE_DOWN
from hwdemog.models.trained import Trained
from hwdemog.pages import Page
from hwdemog.plugins.plugin import Plugin

HOW_TO_TURN = "Add #turn=90 or #turn=270 to its name."

_HALF_TURN = 180
_TURNS = (_HALF_TURN, 90, 270)  # The likeliest first.
_SIDEWAYS = f"The page lies on its side, and this model cannot tell which way is up. {HOW_TO_TURN}"


class Evidence(NamedTuple):
    """What one model makes of one page."""

    objection: str | None
    vector: FloatArray | None = None
    facts: Facts | None = None
    turned: int = 0
    unreadable: bool = False
    scrap: bool = False  # Whether it has too little writing to be judged alone.
    scan_turned: int = 0  # The part of `turned` that came before the preparation.


def examine(
    models: Sequence[Trained], items: Sequence[Item], options: Options
) -> list[list[Evidence]]:
    """For each model, its evidence on each page. Nothing about the pages is left in the cache."""
    uncached = replace(options, cache=False)
    evidence: dict[Trained, list[Evidence]] = {}
    for preparation in {model.preparation.full_spec for model in models}:
        alike = [model for model in models if model.preparation.full_spec == preparation]
        evidence.update(zip(alike, _examine_alike(alike, items, uncached), strict=True))
    return [evidence[model] for model in models]


def recipe_for(models: Sequence[Trained]) -> Recipe:
    """Every feature of some models that have one preparation."""
    features = {feature.full_spec: feature for model in models for feature in model.features}
    return Recipe(models[0].preparation, list(features.values()), signatures=False)


def _examine_alike(
    models: Sequence[Trained], items: Sequence[Item], options: Options
) -> list[list[Evidence]]:
    """Models with one preparation share every measurement."""
    preparation = models[0].preparation
    recipe = recipe_for(models)

    measurements = measure_pages([_fit_for(preparation, item) for item in items], recipe, options)
    evidence = [_evidence(model, measurements, turn=0) for model in models]
    for turn in _TURNS:
        doubts = [
            {page for page, found in enumerate(own) if _may_help(turn, model, found)}
            for model, own in zip(models, evidence, strict=True)
        ]
        pages = sorted(set().union(*doubts))
        if not pages:
            continue
        measurements = measure_pages(
            [_turned(items[page], turn) for page in pages], recipe, options
        )
        for model, own, doubted in zip(models, evidence, doubts, strict=True):
            for page, found in zip(pages, _evidence(model, measurements, turn), strict=True):
                if page in doubted and not found.objection:
                    own[page] = found
    return [[_after_turning(found) for found in own] for own in evidence]


def _after_turning(found: Evidence) -> Evidence:
    """Another script can look upside-down, but turning it does not help."""
    return found._replace(objection=UNLIKE) if found.objection == UPSIDE_DOWN else found


def _evidence(model: Trained, measurements: Measurements, turn: int) -> list[Evidence]:
    own = measurements.only(model.features)
    return [_on_page(model, own, row, turn) for row in range(len(own.names))]


def _on_page(model: Trained, measurements: Measurements, row: int, turn: int) -> Evidence:
    if row in measurements.failures:
        why = measurements.failures[row]
        return Evidence(str(why), unreadable=not isinstance(why, NoWritingError))
    (vector,) = model.predictor.vectors(measurements, [row])
    facts = measurements.facts[row]
    shortage = model.familiarity.shortage(facts.outline)
    if shortage:
        return Evidence(shortage, vector, facts, scrap=True)
    objection = model.familiarity.objection(vector, facts)
    turned = (turn + facts.turned) % 360
    if facts.turned and not model.familiarity.knows_which_way_up:
        objection = _SIDEWAYS
    elif turned and not objection:
        objection = None if model.familiarity.is_plainly_upright(vector, facts.outline) else UNLIKE
    return Evidence(objection, vector, facts, turned, scan_turned=turn)


def _may_help(turn: int, model: Trained, found: Evidence) -> bool:
    """No turn adds writing to a page, or puts a mirror image right."""
    if not model.familiarity.knows_which_way_up or found.objection in (None, MIRRORED):
        return False
    if found.vector is None or found.facts is None or found.scrap:
        return False
    if found.facts.turned:  # It lay on its side, and the preparation could only guess which.
        return True
    if turn == _HALF_TURN:
        return model.familiarity.wrong_way(found.vector) == UPSIDE_DOWN
    return not found.facts.lines_run_across


def _fit_for(preparation: Plugin, item: Item) -> Item:
    """A page from another preparation, or from none, is prepared again."""
    if isinstance(item, Page) and item.preparation != preparation.full_spec:
        return item.scan or Scan(item.grey)
    return item


def _turned(item: Item, degrees: int) -> Item:
    if isinstance(item, Source):
        return replace(item, turn=(item.turn + degrees) % 360)
    if isinstance(item, Page):
        return (item.scan or Scan(item.grey)).turned(degrees)
    return item.turned(degrees)
