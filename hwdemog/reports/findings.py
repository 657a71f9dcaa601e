"""One writer's answers, with what lies behind them. `inspect` and `serve` both show this."""

from collections.abc import Iterator
from math import ceil
from typing import NamedTuple

import numpy as np
from PIL import Image

from hwdemog.models import CAUTION
from hwdemog.models.answering import Finding
from hwdemog.models.familiarity import HOW_TO_SEE
from hwdemog.models.inspecting import Inspection
from hwdemog.models.judging import HOW_TO_TURN
from hwdemog.models.verdict import rounded
from hwdemog.reports import scales, wording
from hwdemog.reports.html import rendered_template
from hwdemog.reports.page_pictures import coloured_words, data_uri


class Response(NamedTuple):
    """What a model responded to on one page."""

    page: str
    picture: Image.Image
    largest: str  # A sentence on the largest effect of any word.


class Answer(NamedTuple):
    trait: str
    headline: str
    decided: bool
    sentence: str
    qualifications: list[str]
    odds: scales.OddsScale | None
    number: scales.NumberScale | None
    sides: tuple[str, str]
    responses: list[Response]


def findings_html(inspection: Inspection, *, folded: bool) -> str:
    """A part of a page. If `folded`, it shows one trait's coloured words at a time."""
    answers = answers_of(inspection)
    explained = [answer for answer in answers if answer.responses]
    reasons = {finding.verdict.reason for finding in inspection.findings}
    return rendered_template(
        "findings.html",
        answers=answers,
        abstention=answers[0].sentence if len(reasons) == 1 and None not in reasons else None,
        explained=explained,
        unfolded=sorted(explained, key=lambda each: not each.decided)[:1] if folded else explained,
        folded=folded,
        synthetic=any(finding.verdict.synthetic for finding in inspection.findings),
        measured=scales.measured(inspection),
        has_ranges=bool(inspection.ranges),
        pages=[page.source.name for page in inspection.pages],
        caution=CAUTION,
        data_uri=data_uri,
    )


def answers_of(inspection: Inspection) -> list[Answer]:
    return [_answer(finding, inspection) for finding in inspection.findings]


def _answer(finding: Finding, inspection: Inspection) -> Answer:
    verdict = finding.verdict
    return Answer(
        trait=wording.trait(verdict.target),
        headline=wording.headline(finding),
        decided=finding.odds.telling if finding.odds else verdict.answered,
        sentence=_without_commands(wording.sentence(finding)),
        qualifications=[_without_commands(each) for each in wording.qualifications(finding)],
        odds=scales.odds_scale(finding) if finding.odds else None,
        number=scales.number_scale(finding) if verdict.value is not None else None,
        sides=scales.sides_of(finding),
        responses=list(_responses(finding, inspection)),
    )


def _without_commands(text: str) -> str:
    """Advice for the command line is of no use beside the picture."""
    return text.replace(f" {HOW_TO_SEE}", "").replace(HOW_TO_TURN, "Turn it the right way up.")


def _responses(finding: Finding, inspection: Inspection) -> Iterator[Response]:
    column = scales.right_hand_class(finding) if finding.model.classes else 0
    for inspected in inspection.pages:
        explanation = inspected.explanations.get(finding.model)
        if not explanation or not explanation.effects.any():
            continue
        effects = explanation.effects[:, column]
        picture = coloured_words(explanation.page, effects)
        yield Response(
            inspected.source.name, picture, _largest(finding, float(np.abs(effects).max()))
        )


def _largest(finding: Finding, effect: float) -> str:
    """Colours are relative, so the reader needs to be told how little the deepest means."""
    if finding.model.classes:
        percent = ceil(100 * np.expm1(effect))
        return f"The strongest word moves this page's odds by about {percent}%."
    amount = f"{rounded(effect)} {wording.unit_of(finding)}".strip()
    return f"The strongest word moves this page's answer by about {amount}."
