"""Fit, calibrate, predict, save and load."""

from hwdemog.models.calibration import log_softmax
from hwdemog.models.familiarity import summarize
from hwdemog.models.model import Model
from hwdemog.models.orientation import learn_orientation
from hwdemog.models.predicting import open_models, predict, starter_models
from hwdemog.models.probe import draw_loops, make_probe
from hwdemog.models.scorer import Examples, Scorer, Task, check_enough, fit_scorer
from hwdemog.models.steps import Affine, ElementWise, Kernel, Step, apply_steps
from hwdemog.models.store import load_model
from hwdemog.models.verdict import CAUTION, Verdict

__all__ = [
    "CAUTION",
    "Affine",
    "ElementWise",
    "Examples",
    "Kernel",
    "Model",
    "Scorer",
    "Step",
    "Task",
    "Verdict",
    "apply_steps",
    "check_enough",
    "draw_loops",
    "fit_scorer",
    "learn_orientation",
    "load_model",
    "log_softmax",
    "make_probe",
    "open_models",
    "predict",
    "starter_models",
    "summarize",
]
