"""The figures of a run whose target is a number."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from hwdemog.arrays import FloatArray
from hwdemog.data import grouped
from hwdemog.evaluation.predictions import Prediction, answer_columns, true_numbers
from hwdemog.reports.drawing import GUIDE, new_axes
from hwdemog.reports.formatting import with_unit

_MOST_DOTS = 2000  # More would hide one another, and each adds to the size of the report.
_MARGIN = 0.04  # Of the range of the numbers, on each side.
_CURVE_POINTS = 201


def predicted_against_true(title: str, rows: Sequence[Prediction], unit: str) -> Figure:
    """A dot for each page, at its first answer: a mean over repeats would flatter the method."""
    first_answers = [own[0] for own in grouped(rows, lambda row: row.path).values()]
    shown = _sample(first_answers)
    true = true_numbers(shown)
    predicted, _, _, baseline = answer_columns(shown)
    limits = _limits(np.append(true, predicted))

    figure, axes = new_axes(
        title,
        xlabel=with_unit("True", unit),
        ylabel=with_unit("Predicted", unit),
        xlim=limits,
        ylim=limits,
    )
    axes.plot(limits, limits, **GUIDE)
    label = "Pages" if len(shown) == len(first_answers) else f"{len(shown)} of the pages"
    axes.plot(true, predicted, "o", markersize=3.5, markeredgewidth=0, alpha=0.5, label=label)
    axes.plot(limits, np.full(2, baseline.mean()), "--", linewidth=1.2, label="The median")
    axes.legend(loc="upper left")
    return figure


def cumulative_errors(title: str, rows: Sequence[Prediction], unit: str) -> Figure:
    """The share of pages within each error, which work on age calls the cumulative score."""
    true = true_numbers(rows)
    predicted, _, _, baseline = answer_columns(rows)
    shares = np.linspace(0, 1, _CURVE_POINTS)

    figure, axes = new_axes(
        title, xlabel=with_unit("Absolute error", unit), ylabel="Pages within that error, %"
    )
    curves = [("The method", predicted, "-"), ("Always the median", baseline, "--")]
    for label, answers, dashes in curves:
        errors = np.quantile(np.abs(answers - true), shares, method="inverted_cdf")
        axes.step(errors, 100 * shares, dashes, where="post", linewidth=1.4, label=label)
    axes.set_xlim(left=0)
    axes.set_ylim(bottom=0)
    axes.legend(loc="lower right")
    return figure


def _sample(rows: Sequence[Prediction]) -> Sequence[Prediction]:
    if len(rows) <= _MOST_DOTS:
        return rows
    chosen = np.random.default_rng(0).choice(len(rows), _MOST_DOTS, replace=False)
    return [rows[i] for i in chosen.tolist()]


def _limits(values: FloatArray) -> tuple[float, float]:
    margin = _MARGIN * float(np.ptp(values)) or 1.0
    return float(values.min()) - margin, float(values.max()) + margin
