"""The built-in classifiers, as portable steps, against scikit-learn's own."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.compose import TransformedTargetRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler, scale
from sklearn.svm import SVC, SVR
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.estimator_checks import check_estimator

import hwdemog
from hwdemog import Sample, Task
from hwdemog.learning import Examples, apply_steps, calibrate, fit_predictor
from hwdemog.plugins import registry

RNG = np.random.default_rng(0)
CLASSES = (RNG.random(90) < 0.3).astype(int)
VALUES = RNG.normal(size=(90, 6)) + CLASSES[:, None] * 0.7


def fitted(spec, values=VALUES, classes=CLASSES, validation=None):
    task = Task(0, list(KFold(3).split(values)), {"x": slice(0, values.shape[1])}, validation)
    return registry.resolve("classifier", spec)(task).fit(values, classes, task=task)


@pytest.mark.parametrize(
    ("spec", "peer"),
    [
        ("svm:gamma=2", SVC(C=10, gamma=2 / 6)),
        ("svm_poly:C=10,degree=2", SVC(C=10, kernel="poly", degree=2, gamma=1 / 6, coef0=1)),
        ("logistic:C=0.1", LogisticRegression(alpha=10)),
    ],
)
def test_exported_steps_score_as_scikit_learn_does(spec, peer):
    peer.set_params(class_weight="balanced").fit(scale(VALUES), CLASSES)
    ours = apply_steps(fitted(spec).export(), VALUES)[:, 0]
    np.testing.assert_allclose(ours, peer.decision_function(scale(VALUES)), atol=0.02)


@pytest.mark.parametrize("columns", [6, 200], ids=["primal", "dual"])
def test_ridge_equals_scikit_learns_in_either_form(columns):
    values = RNG.random((90, columns)) + 0.2 * CLASSES[:, None]
    ours = fitted("ridge:penalty=0.01", values)
    scaled = apply_steps(ours.export()[:2], values)
    peer = Ridge(0.01 * 90).fit(scaled, 2 * CLASSES - 1, compute_sample_weight("balanced", CLASSES))
    np.testing.assert_allclose(ours.decision_function(values), peer.predict(scaled), atol=1e-3)
    assert scaled.var(axis=0).sum() == pytest.approx(1)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("spec", ["svm", "svm_poly", "ann"])
def test_tuning_finds_a_boundary_that_no_line_can(spec):
    values = np.random.default_rng(1).normal(size=(900, 2))
    classes = (values.prod(axis=1) > 0).astype(int)
    model = fitted(spec, values[:500], classes[:500], (values[500:700], classes[500:700]))
    assert model.score(values[700:], classes[700:]) > 0.85


def test_the_validation_set_tunes_but_does_not_train():
    memorised, reversed_ = (fitted("svm", validation=(VALUES, c)) for c in (CLASSES, 1 - CLASSES))
    assert memorised.best_params_["gamma"] > reversed_.best_params_["gamma"]
    alone = fitted(f"svm:gamma={reversed_.best_params_['gamma']}")
    np.testing.assert_allclose(reversed_.decision_function(VALUES), alone.decision_function(VALUES))


def test_calibration_recovers_the_true_likelihood_ratio_whatever_the_class_sizes():
    classes = (np.arange(40_000) % 10 == 0).astype(int)
    scores = RNG.normal(size=40_000) + classes  # The log likelihood ratio is score - 0.5.
    step = calibrate(np.column_stack([-scores, scores]), classes)
    np.testing.assert_allclose(
        step(np.array([[0.0, 0], [-2, 2]])) @ (-1, 1), [-0.5, 1.5], atol=0.08
    )


def test_a_capped_solver_is_reported():
    run = hwdemog.run(
        "box_dimension", "icfhr2016", data="demo:writers=120", classifier="svm_poly:C=1e7"
    )
    assert "iteration cap" in run.summary["notes"][0]


@pytest.mark.parametrize("spec", ["ridge", "svm", "logistic"])
def test_held_out_scores_come_from_fits_that_never_saw_the_writer(spec):
    """The labels are random and a writer's pages alike, so seeing one gives away the rest."""
    rng = np.random.default_rng(0)
    writers = np.arange(60).repeat(4)
    values = rng.random((60, 80))[writers] + rng.normal(0, 0.01, (240, 80))
    samples = [Sample(None, {}, unit=str(w), label="ab"[w % 2]) for w in writers]
    plugin = registry.resolve("classifier", spec)

    def certainty(samples):
        examples = Examples(samples, values.copy())
        predictor = fit_predictor(plugin, ["a", "b"], examples, None, {"x": slice(0, 80)}, 0)
        return np.exp(predictor.log_probabilities(values)).max(axis=1).mean()

    assert certainty(samples) < 0.75
    assert certainty([replace(s, unit=str(i)) for i, s in enumerate(samples)]) > 0.95


def test_calibration_uses_an_estimators_held_out_scores_in_place_of_refitting():
    fits = []

    class Boastful(LogisticRegression):
        def fit(self, X, y):
            fits.append(len(X))
            self.held_out_scores_ = np.where(np.arange(len(y)) % 4, 2 * y - 1, 1 - 2 * y)
            return super().fit(X, y)

    samples = [Sample(None, {}, unit=str(i), label="ab"[i // 200]) for i in range(400)]
    examples = Examples(samples, np.repeat([[0.0], [1.0]], 200, axis=0))
    plugin = registry.resolve("classifier", lambda task: Boastful())
    predictor = fit_predictor(plugin, ["a", "b"], examples, None, {"x": slice(0, 1)}, 0)
    assert fits == [400]
    # A score of 1 was right three times in four.
    log_odds = predictor.calibration(np.array([[-1.0, 1.0]])) @ (-1, 1)
    assert log_odds == pytest.approx(np.log(3), abs=0.03)


def test_a_plugin_that_only_recognises_writers_comes_out_unsure():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(80, 5)).repeat(4, axis=0) + rng.normal(0, 0.01, (320, 5))
    samples = [Sample(None, {}, unit=str(i // 4), label="ab"[i // 4 % 2]) for i in range(320)]
    nearest = registry.resolve("classifier", lambda task: KNeighborsClassifier(1))

    def certainty(samples):
        predictor = fit_predictor(nearest, ["a", "b"], Examples(samples, values), None, {}, 0)
        return np.exp(predictor.log_probabilities(rng.normal(size=(50, 5)))).max()

    assert certainty(samples) < 0.7
    assert certainty([replace(s, unit=str(i)) for i, s in enumerate(samples)]) > 0.9


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("numeric", [False, True])
@pytest.mark.parametrize("spec", ["ridge", "svm"])
def test_a_built_in_passes_scikit_learns_own_checks(spec, numeric):
    estimator = registry.resolve("classifier", spec)(Task(0, [], {}, numeric=numeric))
    results = check_estimator(estimator, on_fail=None)
    assert len(results) > 30
    assert [each["check_name"] for each in results if each["status"] == "failed"] == []


def test_without_groups_a_built_in_takes_a_fixed_setting_and_with_them_it_tunes():
    svm = registry.resolve("classifier", "svm")(Task(0, [], {}))
    assert svm.fit(VALUES[:, :3], CLASSES).best_params_ == {"gamma": 1, "C": 10}
    assert not hasattr(svm, "held_out_scores_")
    assert svm.fit(VALUES, CLASSES, groups=np.arange(90) // 2).best_params_["gamma"] < 1


def test_regressors_equal_scikit_learns():
    numbers = 30 + 5 * VALUES[:, 0] + RNG.normal(size=90)
    task = Task(0, list(KFold(3).split(VALUES)), {"x": slice(0, 6)}, numeric=True)
    svm, ridge = (
        registry.resolve("classifier", spec)(task).fit(VALUES, numbers, task=task)
        for spec in ("svm:gamma=2", "ridge:penalty=0.01")
    )
    peer = TransformedTargetRegressor(SVR(C=10, gamma=2 / 6), transformer=StandardScaler())
    expected = peer.fit(scale(VALUES), numbers).predict(scale(VALUES))
    np.testing.assert_allclose(svm.predict(VALUES), expected, atol=0.05)
    scaled = apply_steps(ridge.export()[:2], VALUES)
    expected = Ridge(0.01 * 90).fit(scaled, numbers).predict(scaled)
    np.testing.assert_allclose(ridge.predict(VALUES), expected, atol=0.01)
