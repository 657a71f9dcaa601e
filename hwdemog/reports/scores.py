"""Tables of a run's scores, of comparisons, and of a model's card."""

from collections.abc import Iterator, Sequence

from hwdemog.evaluation import METRICS, Difference, Estimate, Json, Run
from hwdemog.reports.table import Table

_SHOWN = ("accuracy", "balanced_accuracy", "auc", "log_loss")
INTERVALS = "In brackets: 95% intervals, from resampling writers or groups."


def number(metric: str, value: float, sign: str = "") -> str:
    return f"{100 * value:{sign}.1f}" if "accuracy" in metric else f"{value:{sign}.3f}"


def with_interval(metric: str, estimate: Estimate) -> str:
    value, low, high = estimate["value"], estimate["low"], estimate["high"]
    if value is None:
        return "n/a"
    if low is None or high is None:
        return number(metric, value)
    ends = (f"{100 * end:.0f}" if "accuracy" in metric else f"{end:.2f}" for end in (low, high))
    return f"{number(metric, value)} ({'-'.join(ends)})"


def data_name(data: Json) -> str:
    """What every heading calls the data."""
    name = ", ".join(data.get("databases") or data["sources"])
    return "synthetic data" if data["synthetic"] else name


def run_title(run: Run) -> str:
    target, data = run.summary["settings"]["target"], data_name(run.summary["data"])
    return f"{target} on {data}: {run.method}"


def run_table(run: Run) -> Table:
    rows = [
        [
            name,
            f"{task[f'test_{unit}s']} {unit}s",
            *(with_interval(metric, scores[metric]) for metric in _SHOWN),
            number("accuracy", task["majority"][f"per_{unit}"]),
        ]
        for name, task in run.tasks.items()
        for unit in ("page", "writer")
        if (scores := task[f"per_{unit}"])
    ]
    header = ["Task", "Scored on", *(METRICS[metric] for metric in _SHOWN), "Majority %"]
    return Table(run_title(run), header, rows, list(_run_notes(run)), labels=2)


def _run_notes(run: Run) -> Iterator[str]:
    data, settings = run.summary["data"], run.summary["settings"]
    yield (
        f"Classes: {', '.join(run.classes)}. Protocol: {settings['protocol']}. "
        f"Preparation: {settings['prepare']}. {INTERVALS}"
    )
    yield from filter(None, dict.fromkeys(task["split"] for task in run.tasks.values()))
    yield from data_notes(data)
    for task in run.summary["skipped_tasks"]:
        yield f"The task {task['name']} was skipped: {task['reason'].rstrip('.')}."
    if unscored := [name for name, task in run.tasks.items() if not task["per_page"]]:
        yield (
            f"The test writers have no labels, so {', '.join(unscored)} cannot be scored. With "
            f"--out, submission.csv holds each one's probability from {unscored[0]}. For scores, "
            "use --protocol cv."
        )
    yield from run.summary["notes"]


def data_notes(data: Json) -> Iterator[str]:
    if data["synthetic"]:
        yield "Synthetic pages with planted differences: these scores say nothing about real hands."
    if not data.get("writer_disjoint", True):
        yield (
            "There is no column writer: groups or neighbouring files were kept together, "
            "but this is not proven writer-disjoint."
        )
    if data.get("unlabelled"):
        yield f"Pages without a label, and so not trained on or scored: {data['unlabelled']}."
    if skipped := data["skipped"]:
        yield f"Pages skipped: {skipped if isinstance(skipped, int) else len(skipped)}."


def comparison_table(differences: Sequence[Difference], data: Json) -> Table:
    def p_value(p: float) -> str:
        return "<0.001" if p < 0.001 else f"{p:.3f}"

    rows = [
        [
            d.task,
            METRICS[d.metric],
            d.first,
            d.second,
            *(number(d.metric, value) for value in (d.first_value, d.second_value)),
            "{} ({} to {})".format(
                *(number(d.metric, v, "+") for v in (d.difference, d.low, d.high))
            ),
            p_value(d.p),
            p_value(d.corrected_p),
        ]
        for d in differences
    ]
    header = ["Task", "Metric", "Run A", "Run B", "A", "B", "B - A", "p", "Corrected p"]
    found = sum(each.corrected_p < 0.05 for each in differences)
    notes = [
        f"Scores are per page. {INTERVALS} Corrected p is by Holm's method, over this table.",
        f"Differences that stand out from chance (corrected p under 0.05): {found} of {len(rows)}.",
    ]
    return Table(f"Paired differences on {data_name(data)}", header, rows, notes, labels=4)


def card_table(card: Json) -> Table:
    data, settings, validation = card["data"], card["settings"], card["validation"]
    classes = (
        f"{label} ({own['pages']} pages, {own['writers_or_groups']} writers or groups)"
        for label, own in data["classes"].items()
    )
    rows = [
        ["Method", f"{' + '.join(settings['features'])} with {settings['classifier']}"],
        ["Preparation", settings["prepare"]],
        ["Classes", ", ".join(classes)],
        ["Scripts", ", ".join(data["scripts"])],
        ["Validation", validation["split"]],
        *([name, with_interval(m, validation["per_page"][m])] for m, name in METRICS.items()),
        *([["Credit", data["credit"]]] if data["credit"] else []),
    ]
    notes = [INTERVALS, *data_notes(data), *card["notes"]]
    return Table(
        f"Model card: {card['target']}, trained on {data_name(data)}", ["", ""], rows, notes, 2
    )
