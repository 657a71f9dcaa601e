"""Predictions for people and for spreadsheets."""

from collections.abc import Iterator, Sequence

from hwdemog.models import CAUTION, Verdict
from hwdemog.reports.table import Table


def verdict_table(verdicts: Sequence[Verdict]) -> Table:
    rows = [
        [
            each.path,
            each.target,
            each.label or "no answer",
            _shares(each.probabilities or {}),
            each.strength or each.reason or "",
        ]
        for each in verdicts
    ]
    priors = "; ".join(dict.fromkeys(_shares(each.prior or {}) for each in verdicts))
    title = "Predictions" + " by a model of synthetic data" * any(v.synthetic for v in verdicts)
    header = ["Page", "Target", "Label", "Probabilities", "How sure"]
    return Table(title, header, rows, [f"Priors: {priors}.", CAUTION], labels=5)


def verdict_rows(verdicts: Sequence[Verdict]) -> Iterator[list[object]]:
    """For CSV: a row for each verdict, and a column for each class."""
    classes = list(dict.fromkeys(label for each in verdicts for label in each.prior or {}))
    plain = ["path", "target", "label", "likelihood_ratio", "strength", "reason", "synthetic"]
    yield [*plain, *(f"{kind}_{label}" for kind in ("p", "prior") for label in classes)]
    for each in verdicts:
        shares = (
            own.get(c) for own in (each.probabilities or {}, each.prior or {}) for c in classes
        )
        yield [*(getattr(each, name) for name in plain), *shares]


def _shares(shares: dict[str, float]) -> str:
    return ", ".join(f"{label} {share:.2f}" for label, share in shares.items())
