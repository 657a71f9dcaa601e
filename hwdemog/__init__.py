"""Predict a writer's gender, age and handedness from handwriting, and measure such methods."""

# Each name loads on first use, so that `hwdemog --help` imports neither NumPy nor scikit-learn.
lazy from hwdemog import data, imaging, kernels, learning, models, testing
lazy from hwdemog.api import check, compare, curve, extract, fuse, reproduce, run, train
lazy from hwdemog.data import Sample, Split
lazy from hwdemog.downloading import download_file
lazy from hwdemog.errors import HwdemogError, PageError
lazy from hwdemog.evaluation import load_run
lazy from hwdemog.hookspecs import hookimpl
lazy from hwdemog.learning import Task
lazy from hwdemog.models import load_model, predict
lazy from hwdemog.pages import Page, per_page, read_page
lazy from hwdemog.plugins.quantity import Quantity
lazy from hwdemog.plugins.references import cites
lazy from hwdemog.plugins.registry import load_plugin
lazy from hwdemog.transformer import Features

__version__ = "0.2.0"

__all__ = [
    "Features",
    "HwdemogError",
    "Page",
    "PageError",
    "Quantity",
    "Sample",
    "Split",
    "Task",
    "check",
    "cites",
    "compare",
    "curve",
    "data",
    "download_file",
    "extract",
    "fuse",
    "hookimpl",
    "imaging",
    "kernels",
    "learning",
    "load_model",
    "load_plugin",
    "load_run",
    "models",
    "per_page",
    "predict",
    "read_page",
    "reproduce",
    "run",
    "testing",
    "train",
]
