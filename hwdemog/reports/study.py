"""A study's results as tables."""

from collections.abc import Iterator, Sequence

from hwdemog.data import grouped
from hwdemog.evaluation import METRICS, Cell, Results, StudyRun
from hwdemog.reports.scores import INTERVALS, data_name, data_notes, number, with_interval
from hwdemog.reports.table import Table


def study_title(study: StudyRun) -> str:
    return f"{study.title}, on {data_name(study.data)}"


def study_notes(study: StudyRun) -> list[str]:
    return [*study.notes, f"Preparation: {study.provenance['prepare']}.", *data_notes(study.data)]


def task_name(cell: Cell, cells: Sequence[Cell]) -> str:
    """As little of the protocol's and the task's name as tells this cell from the others."""
    several = len({each.task["name"] for each in cells}) > 1
    return f"{cell.setting} {cell.task['name']}" if several else cell.setting


def study_table(study: StudyRun, results: Results) -> Table:
    grid, cells = results.grid, results.cells
    by_task = grid.across == "tasks"
    published = any(cell.published is not None for cell in cells)

    def column(cell: Cell) -> str:
        own = [task_name(cell, cells)] * by_task
        return " ".join(own + [cell.classifier] * (not by_task or len(grid.classifiers) > 1))

    def row(cell: Cell) -> tuple[str, ...]:
        name = f"{cell.features}: {cell.chosen}" if cell.chosen and not by_task else cell.features
        return (name,) if by_task else (task_name(cell, cells), name)

    def entries(cell: Cell) -> dict[str, str]:
        found = {METRICS[m]: with_interval(m, cell.task["per_page"][m]) for m in grid.metrics}
        if grid.choose:
            found["Tuning %"] = number("accuracy", cell.tuning_accuracy)
        if grid.choose and by_task:
            found["Choice"] = cell.chosen
        if published:
            found["Published %"] = "" if cell.published is None else f"{cell.published:.2f}"
        return {f"{column(cell)}: {name}": text for name, text in found.items()}

    order = list(dict.fromkeys((cell.setting, cell.task["name"]) for cell in cells))
    lines = grouped(sorted(cells, key=lambda c: order.index((c.setting, c.task["name"]))), row)
    filled = {key: {k: v for c in own for k, v in entries(c).items()} for key, own in lines.items()}
    columns = list(dict.fromkeys(name for own in filled.values() for name in own))
    rows = [[*key, *(own.get(name, "") for name in columns)] for key, own in filled.items()]
    labels = ["Features"] if by_task else ["Task", "Features"]
    notes = [f"Scores are per page. {INTERVALS}"] * bool(rows) + results.notes
    if grid.choose and rows:
        notes.append("Tuning % is balanced accuracy on the validation set or the inner folds.")
    title = f"{grid.title or study.title}, on {data_name(study.data)}"
    return Table(title, [*labels, *columns], rows, notes, len(labels))


def study_records(study: StudyRun) -> Iterator[dict[str, object]]:
    """Every cell with all its numbers, for CSV and JSON."""
    for results in study.tables:
        for cell in results.cells:
            yield {
                "data": data_name(study.data),
                "table": results.grid.title,
                "protocol": cell.setting,
                "task": cell.task["name"],
                "features": cell.features,
                "chosen": cell.chosen,
                "classifier": cell.classifier,
                "test_pages": cell.task["test_pages"],
                **{
                    f"{metric}_{end}".removesuffix("_value"): value
                    for metric, estimate in cell.task["per_page"].items()
                    for end, value in estimate.items()
                },
                "tuning_accuracy": cell.tuning_accuracy,
                "published_percent": cell.published,
                "official_split": cell.task["official_split"],
                "split": cell.task["split"],
            }
