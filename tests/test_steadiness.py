"""Answers that follow the writer: views, the classifier that uses them, and honest odds."""

import json
from dataclasses import replace

import numpy as np
import pytest
from drawn import write_data_set, writing
from PIL import Image
from scipy import ndimage
from scipy.special import expit
from sklearn.metrics import roc_auc_score

import hwdemog
from hwdemog import HwdemogError, Task, defaults
from hwdemog.learning import Method, apply_steps
from hwdemog.learning.calibration import Weighting, weigh_by_amount
from hwdemog_plugins.classifiers import steady
from hwdemog_plugins.classifiers.lanczos import solve_shifted
from hwdemog_plugins.views import lines, nibs, pens, scans, spacing, tilts

GREY = writing(900, slant=0.3)
CHEAP = {"feature": "hog", "classifier": "ridge"}


@pytest.fixture(scope="module")
def page():
    return hwdemog.read_page(GREY)


@pytest.fixture(scope="module")
def model(folder):
    return hwdemog.train("hinge", data=folder, classifier="steady", view=["lines", "pens"])


def log_odds(verdict):
    return np.log(verdict.probabilities["male"] / verdict.probabilities["female"])


def stroke_width(page):
    outline = page.ink & ~ndimage.binary_erosion(page.ink)
    return 2 * page.ink.sum() / outline.sum()


@pytest.mark.parametrize("seed", range(4))
def test_shifted_systems_are_solved_as_numpy_solves_them(seed):
    rng = np.random.default_rng(seed)
    rows = rng.normal(size=(rng.integers(5, 60), 30))
    matrix = rows.T @ rows / len(rows)
    right = rng.normal(size=(3, 30))
    shifts = [1, 0.1, 0.01]
    solutions = solve_shifted(lambda rows: rows @ matrix, right, shifts, tolerance=1e-4)
    for i, shift in enumerate(shifts):
        expected = np.linalg.solve(matrix + shift * np.eye(30), right.T).T
        assert solutions[:, i] == pytest.approx(expected, abs=1e-3 * np.abs(expected).max())


def confounded(pages=80):
    """The first column is the writer's. The second follows the label too, but views change it."""
    rng = np.random.default_rng(0)
    labels = np.arange(pages) % 2
    values = 5 + labels[:, None] + 0.4 * rng.normal(size=(pages, 2))
    viewed = values + np.outer(rng.uniform(-2, 2, pages), (0, 1))
    task = Task(0, [], {"all": slice(0, 2)}, pages=np.tile(np.arange(pages), 2))
    return np.vstack([values, viewed]), np.tile(labels, 2), task


def test_steady_is_least_squares_with_a_row_for_each_difference():
    values, labels, task = confounded()
    fitted = steady(task, penalty=0.01, views_weight=2).fit(values, labels, task=task)
    *scaling, _ = fitted.export()
    own, viewed = np.split(np.column_stack([apply_steps(scaling, values), np.ones(160)]), 2)
    gaps = viewed - own
    normal = (own.T @ own + 2 * gaps.T @ gaps) / 80 + 0.01 * np.eye(3)
    expected = own @ np.linalg.solve(normal, own.T @ (2 * labels[:80] - 1) / 80)
    assert fitted.decision_function(values[:80]) == pytest.approx(expected, abs=1e-3)


def test_steady_ignores_what_views_change_and_keeps_the_rest():
    values, labels, task = confounded()
    moves = {}
    for weight in (0, 1.5):
        fitted = steady(task, views_weight=weight).fit(values, labels, task=task)
        own, viewed = np.split(fitted.decision_function(values), 2)
        moves[weight] = np.abs(viewed - own).mean() / own.std()
        assert roc_auc_score(labels[:80], own) > 0.93
    assert moves[1.5] < moves[0] / 4


def test_steady_brings_its_views_however_it_is_named():
    for method in (Method.named(), Method.named("hinge", "steady:penalty=0.01")):
        assert tuple(view.name for view in method.views) == defaults.VIEWS
    assert not Method.named(classifier="ridge").views


def test_pens_and_nibs_widen_the_strokes(page):
    finer, wider, widest = map(stroke_width, pens(page))
    assert finer < stroke_width(page) < wider < widest
    assert stroke_width(*nibs(page)) > stroke_width(page)


def test_lines_are_small_parts_of_the_page(page):
    shares = [line.ink.sum() / page.ink.sum() for line in lines(page, count=3)]
    assert len(shares) == 3
    assert 0.03 < min(shares) < max(shares) < 0.35


def test_spacing_keeps_every_stroke(page):
    (spread,) = spacing(page)
    assert spread.ink.sum() == page.ink.sum()
    assert ndimage.label(spread.ink)[1] == ndimage.label(page.ink)[1]
    assert spread.ink.size > 2 * page.ink.size
    assert np.array_equal(np.sort(spread.grey[spread.ink]), np.sort(page.grey[page.ink]))


@pytest.mark.parametrize("view", [scans, tilts])
def test_a_view_is_the_same_writing_and_the_same_every_time(page, view):
    for first, again in zip(view(page), view(page), strict=True):
        assert np.array_equal(first.ink, again.ink)
        assert not np.array_equal(first.ink, page.ink)
        assert first.ink.sum() == pytest.approx(page.ink.sum(), rel=0.35)


def test_the_weighting_of_simulated_parts_is_recovered():
    rng = np.random.default_rng(0)
    truth = Weighting(half=300, typical=1000)
    amounts = rng.uniform(30, 1000, 40_000)
    odds = rng.normal(0, 2, len(amounts))
    classes = (rng.random(len(odds)) < expit(odds * truth(amounts))).astype(int)
    found = weigh_by_amount(np.outer(odds, (-0.5, 0.5)), classes, amounts, truth.typical)
    assert found.half == pytest.approx(truth.half, rel=0.15)


def test_one_line_gets_weaker_odds_than_its_page(model, page):
    """Drawn hands differ so plainly that a line tells all, so the weighting here is made up."""
    typical = model.predictor.weighting.typical

    def odds(pages, weighting):
        predictor = replace(model.predictor, weighting=weighting)
        uncapped = replace(model, predictor=predictor, discount=0.1)
        return np.array([log_odds(verdict) for verdict in uncapped.predict(pages)])

    pages = [page, *lines(page)]
    of_page, *of_lines = odds(pages, Weighting(typical / 10, typical)) / odds(pages, None)
    assert of_page == pytest.approx(1, abs=0.1)
    assert 0.3 < min(of_lines) <= max(of_lines) < 0.9 * of_page


def test_scraps_make_an_answer_together_but_not_by_repetition(model, tmp_path):
    scraps = [tmp_path / f"{seed}.png" for seed in range(6)]
    for seed, path in enumerate(scraps):
        Image.fromarray(writing(900 + seed, slant=0.3)[30:140, 40:220]).save(path)
    assert all("Too little" in verdict.reason for verdict in model.predict(scraps))
    assert model.predict(scraps, same_writer=True)[0].answered
    assert "Too little" in model.predict([scraps[0]] * 6, same_writer=True)[0].reason


def test_a_discount_scales_the_log_odds_and_is_saved(folder, page, tmp_path):
    plain = hwdemog.train(data=folder, **CHEAP)
    hwdemog.train(data=folder, discount=0.25, out=tmp_path / "m", **CHEAP)
    discounted = hwdemog.load_model(tmp_path / "m")
    assert (plain.card["discount"], discounted.card["discount"]) == (1, 0.25)
    values = hwdemog.extract([page], "hog")
    female, male = plain.predictor.log_probabilities(values)[0]
    assert log_odds(*discounted.predict(page)) == pytest.approx((male - female) / 4, rel=1e-4)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"discount": 0}, "share of the log odds"),
        ({"discount": 1.5}, "share of the log odds"),
        ({"base_rate": {"left": 0.1}}, "base rate"),
        ({"base_rate": {"male": 1.5}}, "add up to 1"),
    ],
)
def test_a_card_that_cannot_be_is_refused(folder, options, message):
    with pytest.raises(HwdemogError, match=message):
        hwdemog.train(data=folder, **CHEAP, **options)


def test_an_answer_says_what_its_odds_mean_at_the_base_rate(model, page):
    rare = replace(model, cap=4, base_rates={"female": 0.9, "male": 0.1})
    (verdict,) = rare.predict(page)
    assert (verdict.label, verdict.likelihood_ratio) == ("male", pytest.approx(4))
    assert "1 writer in 10 is male" in verdict.strength
    assert f"still most likely female ({9 / 13:.0%})" in verdict.strength


def test_outside_data_is_scored_and_never_fitted(folder, page, tmp_path, cli):
    both = write_data_set(tmp_path / "both", writers=42)
    header, *rows = (both / "manifest.csv").read_text().splitlines()
    (both / "manifest.csv").write_text("\n".join([header, *rows[60:]]))
    job = ["train", "--data", folder, "--feature", "hog", "--classifier", "ridge", "--json"]
    card = json.loads(cli(*job, "--outside", both, "--out", tmp_path / "m").stdout)
    (outside,) = card["outside"]
    assert outside["pages"] == 24
    assert outside["per_page"]["auc"]["value"] > 0.8
    alone = hwdemog.train(data=folder, **CHEAP)
    assert hwdemog.predict(page, tmp_path / "m") == alone.predict(page)
    with pytest.raises(HwdemogError, match="were trained on"):
        hwdemog.train(data=folder, outside=folder, **CHEAP)
