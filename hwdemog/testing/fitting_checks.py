"""Checks of the plugins that are fitted."""

from collections.abc import Sequence
from typing import Any

import numpy as np
lazy from sklearn.linear_model import RidgeClassifier

from hwdemog.data import Sample
from hwdemog.learning import Examples, Task, fit_predictor, fitting_conditions
from hwdemog.learning.encoding import Encoding, fit_encoder
from hwdemog.plugins.plugin import Plugin
from hwdemog.plugins.registry import PluginArg, resolve
from hwdemog.testing.requirements import documented, failing, require

_TRAIN = slice(0, 72)
_VALIDATION = slice(72, 96)
_TEST = slice(96, 120)
_EASY = 0.8  # The least accuracy on a task that any sound method gets right.


def check_classifier(classifier: PluginArg) -> None:
    """Learns two and three plain classes despite a constant column; repeatable."""
    plugin = documented("classifier", classifier)
    _check_learning(plugin.name, plugin, ())


def check_reducer(reducer: PluginArg) -> None:
    """Leaves a linear classifier what it needs to learn plain classes; repeatable."""
    plugin = documented("reducer", reducer)
    _check_learning(plugin.name, resolve("classifier", _linear), [plugin])


def _linear(task: Task) -> Any:
    return RidgeClassifier()


def _check_learning(name: str, classifier: Plugin, reducers: Sequence[Plugin]) -> None:
    columns = {"x": slice(0, 5)}
    for classes in (["a", "b"], ["a", "b", "c"]):
        writers = np.arange(_TEST.stop) // 2
        truth = writers % len(classes)
        values = np.random.default_rng(0).normal(3, 0.4, (len(truth), 5)).astype(np.float32)
        values[np.arange(len(truth)), truth] += 2
        values[:, -1] = 1
        samples = [
            Sample(None, {}, unit=str(writer), label=classes[code])
            for writer, code in zip(writers, truth, strict=True)
        ]
        train = Examples(samples[_TRAIN], values[_TRAIN].copy())
        for validation in (None, Examples(samples[_VALIDATION], values[_VALIDATION])):
            with failing(f"with {len(classes)} classes"), fitting_conditions():
                predictors = [
                    fit_predictor(classifier, classes, train, validation, columns, 0, reducers)
                    for _ in range(2)
                ]
                first, second = (each.log_probabilities(values[_TEST]) for each in predictors)
            require(np.array_equal(first, second), f"{name} is not deterministic.")
            accuracy = (first.argmax(axis=1) == truth[_TEST]).mean()
            require(accuracy >= _EASY, f"{name} got only {accuracy:.0%} on an easy task.")


def check_encoder(encoder: PluginArg) -> None:
    """One finite vector for a page, whatever the other pages; and repeatable."""
    plugin = documented("encoder", encoder)
    rng = np.random.default_rng(0)
    pages = [
        rng.normal(page % 2, 1, (rng.integers(30, 90), 6)).astype(np.float32) for page in range(20)
    ]
    new = [*pages[16:], pages[0][:1], pages[0][:0]]
    with failing("on made-up descriptors"), plugin.blamed(), fitting_conditions():
        fits = [fit_encoder(plugin, pages[:16], seed=0) for _ in range(2)]
        first, second = (Encoding(0, "", width, steps, own) for steps, own, width in fits)
        vectors = first.encode(new)
        alone = first.encode(new[1:2])
        repeated = second.encode(new)
    require(np.array_equal(vectors, repeated), f"{plugin.name} is not deterministic.")
    require(
        np.allclose(alone[0], vectors[1], atol=1e-5), f"{plugin.name} lets pages affect each other."
    )
    require(np.ptp(vectors[:4], axis=0).any(), f"{plugin.name} gives every page the same vector.")
