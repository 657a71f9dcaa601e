"""Apply models to pages."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hwdemog.arrays import FloatArray
from hwdemog.errors import unknown
from hwdemog.extraction import Options, PagesArg, gather_pages, names_of
from hwdemog.models.familiarity import UPSIDE_DOWN
from hwdemog.models.judging import Evidence, examine
from hwdemog.models.odds import Odds, odds_of
from hwdemog.models.trained import Trained
from hwdemog.models.verdict import Verdict, at_base_rates, full_prior, with_class, with_number

_LOWEST_CAP = 2


class Finding(NamedTuple):
    """A verdict, and what a report needs to put it plainly."""

    model: Trained
    verdict: Verdict
    pages: Sequence[Evidence]
    odds: Odds | None = None  # Where a class is the answer.
    remarks: Sequence[str] = ()  # The sentences with which the verdict's `strength` ends.


def apply_models(
    models: Sequence[Trained],
    pages: PagesArg,
    prior: Mapping[str, float],
    same_writer: bool,
    options: Options,
) -> list[Verdict]:
    """Each page's verdicts, model by model."""
    return verdicts_of(find_answers(models, pages, prior, same_writer, options))


def verdicts_of(writers: Sequence[Sequence[Finding]]) -> list[Verdict]:
    return [finding.verdict for findings in writers for finding in findings]


def find_answers(
    models: Sequence[Trained],
    pages: PagesArg,
    prior: Mapping[str, float],
    same_writer: bool,
    options: Options,
    names: Sequence[str] = (),
) -> list[list[Finding]]:
    """For each page, or for the one writer of them all, a finding from each model."""
    stated = _spelled_as_classes(prior, models)
    priors = [full_prior(model.classes, stated) for model in models]
    items = gather_pages(pages)
    names = names or names_of(items)
    evidence = examine(models, items, options)
    everything = range(len(items))
    writers = [everything] if same_writer else [[page] for page in everything]
    return [
        [
            _finding(model, [names[page] for page in own], [found[page] for page in own], shares)
            for model, found, shares in zip(models, evidence, priors, strict=True)
        ]
        for own in writers
    ]


def _spelled_as_classes(prior: Mapping[str, float], models: Sequence[Trained]) -> dict[str, float]:
    classes = {label.casefold(): label for model in models for label in model.classes}
    for label in prior:
        if label.casefold() not in classes:
            raise unknown("class in the prior", label, classes.values())
    return {classes[label.casefold()]: share for label, share in prior.items()}


def _finding(
    model: Trained, names: Sequence[str], pages: Sequence[Evidence], prior: dict[str, float] | None
) -> Finding:
    """For one page, or for several by one writer."""
    verdict = Verdict(
        " + ".join(names),
        model.target,
        prior=prior,
        synthetic=model.card["data"]["synthetic"],
        unreadable=any(page.unreadable for page in pages),
    )
    pages = _with_scraps_pooled(model, pages)
    named = zip(names, pages, strict=True)
    objections = " ".join(f"{name}: {page.objection}" for name, page in named if page.objection)
    usable = _distinct([page for page in pages if not page.objection])
    if not usable:
        reasons = {page.objection for page in pages}
        reason = objections if len(reasons) > 1 else pages[0].objection
        return Finding(model, replace(verdict, reason=reason), pages)

    odds = None
    remarks = []
    if prior:
        odds = _odds(model, usable, prior)
        verdict = with_class(verdict, odds)
        if model.base_rates and verdict.equal_priors:
            likelihoods = dict(zip(prior, odds.likelihoods, strict=True))
            remarks.append(at_base_rates(likelihoods, model.base_rates))
    else:
        numbers = model.predictor.numbers(_vectors(usable)).mean(axis=0)
        verdict = with_number(verdict, numbers, model.card["settings"]["unit"])
    turned = next((page.turned for page in usable if page.turned), 0)
    if turned:
        remarks.append(f"{'A' if len(pages) > 1 else 'The'} page was turned {turned}° clockwise.")
    if objections:
        remarks.append(f"Left out: {objections}")
    verdict = replace(verdict, turned=turned, strength=" ".join([str(verdict.strength), *remarks]))
    return Finding(model, verdict, pages, odds, remarks)


def _with_scraps_pooled(model: Trained, pages: Sequence[Evidence]) -> list[Evidence]:
    """Scraps that are each too short are judged together, as one page that holds them all."""
    scraps = _distinct([page for page in pages if page.scrap])
    if not scraps or len(pages) == 1:
        return list(pages)
    outlines = _outlines(scraps)
    facts = [scrap.facts for scrap in scraps if scrap.facts]
    together = facts[outlines.argmax()]._replace(outline=float(outlines.sum()))
    vector = np.average(_vectors(scraps), axis=0, weights=outlines)
    everything = _distinct([page for page in pages if page.scrap or not page.objection])
    objection = model.familiarity.shortage(float(_outlines(everything).sum()))
    objection = objection or model.familiarity.objection(vector, together)
    if objection == UPSIDE_DOWN:
        objection += " Turn each scrap the right way up."
    pooled = Evidence(objection, vector, together)
    return [pooled if page.scrap else page for page in pages]


def _odds(model: Trained, pages: Sequence[Evidence], prior: Mapping[str, float]) -> Odds:
    """One writer's pages share most of their error, so their scores are averaged and not added.

    Where the model knows how, the odds then follow the amount of writing on all of them.
    """
    predictor = model.predictor
    vectors = _vectors(pages)
    outlines = _outlines(pages)
    in_all = np.full(len(pages), outlines.sum())
    by_page = predictor.log_probabilities(vectors, in_all)
    scores = np.average(by_page, axis=0, weights=outlines if predictor.weighting else None)
    # An unusual page is vouched for only by the few validation pages that were as unusual.
    peers = max(map(model.familiarity.peers, vectors, outlines, strict=True))
    cap = min(model.cap, max(peers, _LOWEST_CAP))
    return odds_of(model.discount * scores, cap, prior)


def _distinct(pages: Sequence[Evidence]) -> list[Evidence]:
    """A page that is given twice is no more writing."""
    return list({np.asarray(page.vector).tobytes(): page for page in pages}.values())


def _vectors(pages: Sequence[Evidence]) -> FloatArray:
    return np.array([page.vector for page in pages])


def _outlines(pages: Sequence[Evidence]) -> FloatArray:
    return np.array([page.facts.outline for page in pages if page.facts], float)
