"""Run splits, score them, and compare, tabulate and audit."""

from hwdemog.evaluation.audit import audit
from hwdemog.evaluation.comparison import Difference, compare_runs
from hwdemog.evaluation.evaluate import evaluate, measure_samples
from hwdemog.evaluation.folder import load_run, save_run
from hwdemog.evaluation.metrics import METRICS, Estimate, estimates
from hwdemog.evaluation.plan import ProtocolArg, make_plan
from hwdemog.evaluation.predictions import Prediction
from hwdemog.evaluation.run import Json, Run, record
from hwdemog.evaluation.study import CHOSEN, Cell, Results, StudyRun, run_study
from hwdemog.evaluation.study_file import read_study
from hwdemog.evaluation.training import train_model

__all__ = [
    "CHOSEN",
    "METRICS",
    "Cell",
    "Difference",
    "Estimate",
    "Json",
    "Prediction",
    "ProtocolArg",
    "Results",
    "Run",
    "StudyRun",
    "audit",
    "compare_runs",
    "estimates",
    "evaluate",
    "load_run",
    "make_plan",
    "measure_samples",
    "read_study",
    "record",
    "run_study",
    "save_run",
    "train_model",
]
