"""What the commands do, for Python."""

import os
from collections.abc import Collection, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, Unpack, get_args

from hwdemog import defaults, evaluation, studies
from hwdemog.arrays import FloatArray, Json
from hwdemog.audit import check_data
from hwdemog.data import DataArg, load_data
from hwdemog.errors import HwdemogError
from hwdemog.evaluation import Curve, Difference, Plan, ProtocolArg, Run
from hwdemog.extraction import Measurements, Options, PagesArg, Work, measure_features
from hwdemog.files import PathArg
from hwdemog.learning import Method
from hwdemog.models import Model, train_model
from hwdemog.outputs import claim_file, claim_folder
from hwdemog.outputs.ownership import CITATION_FILES
from hwdemog.plugins.registry import PluginArg, PluginsArg
from hwdemog.studies import StudyRun
lazy from hwdemog.reports.comparison_page import write_comparison
lazy from hwdemog.reports.curve_page import write_curve
lazy from hwdemog.reports.run_page import write_run_report
lazy from hwdemog.reports.study_page import write_study

FigureFormat = Literal["svg", "pdf"]

_CURVE_FILES = ("curve.json", "curve.csv", "curve.md", "curve.tex")
_TABLE_FILES = ("tables.md", "tables.tex", "tables.csv")


def run(
    feature: PluginsArg | None = None,
    protocol: ProtocolArg | None = None,
    *,
    data: DataArg = None,
    target: PluginArg | None = None,
    classifier: PluginArg | None = None,
    prepare: PluginArg | None = None,
    encoder: PluginsArg | None = None,
    view: PluginsArg | None = None,
    reduce: PluginsArg | None = None,
    seed: int | None = None,
    replay: PathArg | None = None,
    out: PathArg | None = None,
    overwrite: bool = False,
    figures: Sequence[FigureFormat] = (),
    **work: Unpack[Work],
) -> Run:
    """Evaluate a method on writers that it has not seen.

    A plugin is given by its name with any parameters, as in ``"hinge:length=5"``, or as a function.

    Parameters
    ----------
    feature : plugin or list of plugins, optional
        The descriptors to join, or files of features. By default, the recommended method's.
    protocol : plugin or path, optional
        How to split the writers, or a saved ``splits.csv``. By default ``cv``.
    data : path or list of paths, optional
        Manifests or data sets' folders. By default ``HWDEMOG_DATA``, or else the synthetic demo.
    target : plugin or column name, optional
        What to predict. By default ``gender``.
    classifier : plugin, optional
        By default the recommended one for the recommended feature, and otherwise ``svm``.
    prepare : plugin, optional
        How to find the ink. By default ``robust``.
    encoder : plugin or list of plugins, optional
        What turns a local feature into a vector. By default ``vlad``.
    view : plugin or list of plugins, optional
        Other looks at the training pages to learn from.
    reduce : plugin or list of plugins, optional
        What leaves the classifier fewer columns, such as ``"select:keep=100"`` or ``"pca"``.
    seed : int, optional
        For the splits and for everything that is fitted. By default 0.
    replay : path, optional
        A run folder whose method, target, splits and seed to use again, on its own data unless
        `data` is given. ``summary["replay"]`` then says what has changed.
    out : path, optional
        A folder for the results, with ``report.html``.
    overwrite : bool
        Replace the results of an earlier run there.
    figures : list of {"svg", "pdf"}
        Also save each figure in these formats.
    **work
        How to do the work, which changes no result: `jobs` (int), `cache` (bool),
        `processes` (bool), `scheduler` (a dask address) and `progress` (bool).

    Returns
    -------
    Run
        With its `summary`, its `tasks` by name, its `predictions` and its `splits`.

    Examples
    --------
    >>> run = hwdemog.run("hinge", "cv:repeats=1", data="my_data")
    >>> sorted(run.tasks["all"]["per_writer"]["auc"])
    ['high', 'low', 'value']
    """
    parts = {
        "feature": feature,
        "classifier": classifier,
        "prepare": prepare,
        "encoder": encoder,
        "view": view,
        "reduce": reduce,
    }
    job = evaluation.make_job(parts, data, target, protocol, seed, replay)
    inputs = [*_listed(data), evaluation.saved_splits(job.protocol)]
    with _results_folder(out, overwrite, figures, evaluation.RUN_FILES, inputs) as folder:
        result, plan, _ = _test(job.method, job.plan(), Options(**work))
        if job.earlier:
            result = evaluation.with_changes(result, plan, job.earlier)
        if folder:
            _save_run(result, folder, figures)
    return result


def curve(
    feature: PluginsArg | None = None,
    protocol: ProtocolArg = defaults.PROTOCOL,
    *,
    data: DataArg = None,
    target: PluginArg = defaults.TARGET,
    classifier: PluginArg | None = None,
    prepare: PluginArg = defaults.PREPARATION,
    encoder: PluginsArg | None = None,
    view: PluginsArg | None = None,
    reduce: PluginsArg | None = None,
    seed: int = 0,
    metric: str | None = None,
    out: PathArg | None = None,
    overwrite: bool = False,
    figures: Sequence[FigureFormat] = (),
    **work: Unpack[Work],
) -> Curve:
    """Score a method against the number of training writers, and say whether more would help.

    Parameters
    ----------
    feature, protocol, data, target, classifier, prepare, encoder, view, reduce, seed, **work
        As in `run`.
    metric : str, optional
        What to draw and test. By default ``auc``, or ``mean_absolute_error`` for a numeric target.
    out, overwrite, figures
        As in `run`. The folder gets ``curve.json``, the table in Markdown, LaTeX and CSV, and
        each size's run.

    Returns
    -------
    Curve
        With its `summary`, its `tasks` by name, and its `runs`.

    Examples
    --------
    >>> curve = hwdemog.curve("hinge", "cv:repeats=1", data="my_data", classifier="ridge")
    >>> [point["train_writers"] for point in curve.tasks["all"]["points"]]
    [6.0, 12.0, 18.0, 24.0]
    """
    method = Method.named(feature, classifier, prepare, encoder, view, reduce)
    options = Options(**work)
    inputs = [*_listed(data), evaluation.saved_splits(protocol)]
    with _results_folder(out, overwrite, figures, _CURVE_FILES, inputs) as folder:
        plan = evaluation.make_plan(load_data(data), target, protocol, seed)
        metric = evaluation.curve_metric(plan, metric)
        plan, measurements = _measure(method, plan, options)
        result = evaluation.learning_curve(method, plan, measurements, metric, options)
        if folder:
            write_curve(result, folder, figures)
    return result


def fuse(
    runs: Sequence[Run | PathArg],
    *,
    out: PathArg | None = None,
    overwrite: bool = False,
    figures: Sequence[FigureFormat] = (),
) -> Run:
    """Make one run of several: the mean of their calibrated scores, or of their numbers.

    Parameters
    ----------
    runs : list of Run or path
        Two or more runs, or run folders, with the same splits.
    out, overwrite, figures
        As in `run`.

    Returns
    -------
    Run

    Examples
    --------
    >>> runs = [hwdemog.run(name, "cv:repeats=1", data="my_data") for name in ("hog", "hinge")]
    >>> hwdemog.fuse(runs).method
    'the mean of (hog with svm) and (hinge with svm)'
    """
    with _results_folder(out, overwrite, figures, evaluation.RUN_FILES, _files_of(runs)) as folder:
        result = evaluation.fuse_runs(_by_name(runs))
        if folder:
            _save_run(result, folder, figures)
    return result


def train(
    feature: PluginsArg | None = None,
    *,
    data: DataArg = None,
    target: PluginArg = defaults.TARGET,
    classifier: PluginArg | None = None,
    prepare: PluginArg = defaults.PREPARATION,
    encoder: PluginsArg | None = None,
    view: PluginsArg | None = None,
    reduce: PluginsArg | None = None,
    seed: int = 0,
    credit: str = "",
    discount: float = 1.0,
    base_rate: Mapping[str, float] | None = None,
    outside: DataArg = None,
    out: PathArg | None = None,
    overwrite: bool = False,
    **work: Unpack[Work],
) -> Model:
    """Fit a model on all of the data. Its card gets the scores of a cross-validation.

    Parameters
    ----------
    feature, data, target, classifier, prepare, encoder, view, reduce, seed, **work
        As in `run`.
    credit : str
        The data's source and terms, for the card.
    discount : float
        The share of its log odds that the model is to state, for use on other populations.
    base_rate : dict of str to float, optional
        How common a class is among all writers. Verdicts then say what the odds mean at that rate.
    outside : path or list of paths, optional
        Other data sets to score the model on, for the card. Nothing is fitted on them.
    out : path, optional
        The model file to write.
    overwrite : bool
        Replace an earlier model there.

    Returns
    -------
    Model

    Examples
    --------
    >>> model = hwdemog.train("hinge", data="my_data", classifier="ridge")
    >>> model.card["data"]["classes"]["male"]
    {'pages': 30, 'writers_or_groups': 15}
    """
    method = Method.named(feature, classifier, prepare, encoder, view, reduce)
    if method.files:
        raise method.files[0].cannot_measure()
    options = Options(**work)
    with nullcontext() if out is None else claim_file(out, overwrite, _listed(data)):
        plan = evaluation.make_plan(load_data(data), target, defaults.PROTOCOL, seed)
        evaluation.check_card(plan, discount, base_rate or {})
        elsewhere = [load_data(each) for each in _listed(outside)]
        cross_validation, plan, measurements = _test(method, plan, options)
        card = evaluation.model_card(plan, cross_validation, credit, discount, base_rate or {})
        tested = cross_validation.predictions
        model = train_model(method, measurements, plan.samples, card, options, tested)
        model.card["outside"] = [
            evaluation.outside_scores(model, each, target, measurements, options)
            for each in elsewhere
        ]
        if out is not None:
            model.save(out)
    return replace(model, skipped=plan.skipped)


def reproduce(
    study: PathArg,
    *,
    data: DataArg = None,
    prepare: PluginArg | None = None,
    seed: int = 0,
    out: PathArg | None = None,
    overwrite: bool = False,
    figures: Sequence[FigureFormat] = (),
    **work: Unpack[Work],
) -> StudyRun:
    """Run a study: a grid of methods and protocols.

    Parameters
    ----------
    study : str or path
        The name of a shipped study, such as ``"gattal2018"``, or a TOML file.
    prepare : plugin, optional
        In place of the study's own preparation.
    data, seed, out, overwrite, figures, **work
        As in `run`. The folder gets the tables in Markdown, LaTeX and CSV, and each cell's run.
        A study that was stopped goes on from where it was, if it is given the same folder.

    Returns
    -------
    StudyRun
        With its `tables`, each with its `cells`, each with its `run`.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("two.toml").write_text('features = ["hog", "lbp"]')
    >>> (table,) = hwdemog.reproduce("two.toml", data="my_data").tables
    >>> [cell.features for cell in table.cells]
    ['hog', 'lbp']
    """
    grids = studies.read_study(study, prepare)
    checkpoints = studies.Checkpoints(out)
    with _results_folder(out, overwrite, figures, _TABLE_FILES, _listed(data)) as folder:
        pages = load_data(data, grids.demo)
        result = studies.run_study(grids, pages, seed, Options(**work), checkpoints)
        if folder:
            write_study(result, folder, figures)
    checkpoints.clear()
    return result


def extract(
    pages: PagesArg,
    feature: PluginsArg,
    *,
    prepare: PluginArg = defaults.PREPARATION,
    on_error: Literal["raise", "nan"] = "raise",
    **work: Unpack[Work],
) -> FloatArray | list[FloatArray]:
    """Measure descriptors.

    Parameters
    ----------
    pages : path, Page, or a list of them
        Files, folders, regions or pages. A `Page` is measured as it is.
    feature, prepare, **work
        As in `run`.
    on_error : {"raise", "nan"}
        Pages that cannot be used are named in one `PageError`, once the rest are done and cached.
        With ``"nan"`` they get a row of NaN instead.

    Returns
    -------
    array of shape (pages, values)
        For a local feature, which must come alone: a list with an (n, d) array for each page.

    Examples
    --------
    >>> hwdemog.extract("scan.png", ["obif_columns", "hinge"]).shape
    (1, 740)
    """
    if on_error not in ("raise", "nan"):
        raise HwdemogError(f"on_error must be 'raise' or 'nan', not {on_error!r}.")
    measurements = measure_features(pages, feature, prepare, Options(**work))
    if measurements.failures and on_error == "raise":
        raise measurements.failures_error()
    return measurements.descriptors() if measurements.stores else measurements.values


def compare(
    runs: Sequence[Run | PathArg],
    metrics: str | Sequence[str] = (),
    *,
    out: PathArg | None = None,
    overwrite: bool = False,
    figures: Sequence[FigureFormat] = (),
) -> list[Difference]:
    """Test whether runs on the same test pages really differ.

    Parameters
    ----------
    runs : list of Run or path
        Two or more runs, or run folders.
    metrics : str or list of str, optional
        By default ``balanced_accuracy``, or ``mean_absolute_error`` for a numeric target.
    out, overwrite, figures
        As in `run`. The folder gets the tables in Markdown, LaTeX and CSV, and the report has
        the runs' ROC curves in one figure.

    Returns
    -------
    list of Difference
        One for each task, metric and pair of runs, with `difference`, `low`, `high`, `p` and
        `corrected_p`.

    Examples
    --------
    >>> runs = [hwdemog.run(name, data="my_data") for name in ("box_dimension", "hinge")]
    >>> (found,) = hwdemog.compare(runs)
    >>> found.difference > 0
    True
    """
    with _results_folder(out, overwrite, figures, _TABLE_FILES, _files_of(runs)) as folder:
        named = _by_name(runs)
        differences = evaluation.compare_runs(named, _listed(metrics))
        if folder:
            write_comparison(named, differences, folder, figures)
    return differences


def check(
    data: DataArg, targets: str | Sequence[str] = (), *, seed: int = 0, **work: Unpack[Work]
) -> Json:
    """Audit a data set: counts, bad labels and pages, copies, and confounds.

    Parameters
    ----------
    data, seed, **work
        As in `run`.
    targets : str or list of str, optional
        By default, all that the data has.

    Returns
    -------
    dict
        What ``hwdemog check --json`` prints.

    Examples
    --------
    >>> audit = hwdemog.check("my_data", "gender")
    >>> audit["data"]["pages"], audit["duplicates"]
    (60, [])
    """
    return check_data(load_data(data), _listed(targets), seed, Options(**work))


def _measure(method: Method, plan: Plan, options: Options) -> tuple[Plan, Measurements]:
    """The plan without its unusable pages, and what was measured."""
    evaluation.require_tasks(plan)
    measurements = method.measure(plan.samples, plan.viewable, options)
    return evaluation.screen(plan, measurements), measurements


def _test(method: Method, plan: Plan, options: Options) -> tuple[Run, Plan, Measurements]:
    """The run, and what `_measure` gives."""
    plan, measurements = _measure(method, plan, options)
    outcome = evaluation.evaluate(method, plan, measurements, options)
    return evaluation.record(method, plan, measurements, outcome), plan, measurements


def _save_run(run: Run, folder: Path, figures: Sequence[str]) -> None:
    evaluation.save_run(run, folder)
    write_run_report(run, folder, figures)


def _by_name(runs: Sequence[Run | PathArg]) -> dict[str, Run]:
    named = {}
    for number, each in enumerate(_listed(runs), 1):
        if isinstance(each, Run):
            named[f"{number}: {each.method}"] = each
        else:
            named[os.fspath(each)] = evaluation.load_run(each)
    return named


def _files_of(runs: Sequence[Run | PathArg]) -> list[Path]:
    """What `out` must not replace: each run's folder, or a study's folder around it."""
    folders = [Path(each) for each in _listed(runs) if not isinstance(each, Run)]
    return [*folders, *(folder / "run.json" for folder in folders)]


def _results_folder(
    out: PathArg | None,
    overwrite: bool,
    figures: Sequence[str],
    names: Collection[str],
    inputs: Collection[object],
) -> AbstractContextManager[Path | None]:
    if figures and (out is None or not set(figures) <= set(get_args(FigureFormat))):
        raise HwdemogError("Figures are svg or pdf, and need a folder to go to: give --out.")
    if out is None:
        return nullcontext()
    return claim_folder(out, overwrite, [*names, "report.html", *CITATION_FILES], inputs)


def _listed(given: Any) -> list[Any]:
    """Where one thing may stand for a list of one."""
    if given is None:
        return []
    return [given] if isinstance(given, str | os.PathLike | Run) else list(given)
