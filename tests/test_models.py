"""Training, model files and predictions."""

import io
import json
import pickle
import subprocess
import sys
import zipfile
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from drawn import noisy, writing
from PIL import Image
from scipy import ndimage
from sklearn.naive_bayes import GaussianNB

import hwdemog
from hwdemog import HwdemogError, defaults
from hwdemog.data import load_data
from hwdemog.learning.sampling import representative_pages
from hwdemog.models import judging, starter_models
from hwdemog.models.familiarity import MIRRORED, UPSIDE_DOWN
from hwdemog_plugins.features import contour
from hwdemog_plugins.views.parts import line_bands

FIXTURE = Path(__file__).parent / "fixtures/v1.model"


@pytest.fixture(scope="module")
def saved(folder, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "gender.model"
    hwdemog.train(data=folder, out=path)
    return path


@pytest.fixture
def scans(tmp_path):
    """Two new pages by a man."""
    paths = [tmp_path / "one.png", tmp_path / "two.png"]
    for seed, path in enumerate(paths):
        Image.fromarray(writing(900 + seed, slant=0.3)).save(path)
    return paths


def edited(path, out, change):
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(out, "w") as new:
        members = {name: old.read(name) for name in old.namelist()}
        document = json.loads(members["model.json"])
        change(document, members)
        for name, content in (members | {"model.json": json.dumps(document)}).items():
            new.writestr(name, content)
    return out


@pytest.mark.parametrize("classifier", ["svm", "svm_poly", "ann:hidden=4", "logistic", "ridge"])
def test_a_saved_model_predicts_exactly_what_the_fitted_one_did(
    tmp_path, folder, scans, classifier
):
    model = hwdemog.train("hog", data=folder, classifier=classifier, out=tmp_path / "m")
    verdicts = model.predict(scans)
    assert [verdict.label for verdict in verdicts] == ["male", "male"]
    assert hwdemog.load_model(tmp_path / "m").predict(scans) == verdicts


def test_the_prior_moves_probabilities_and_not_the_likelihood_ratio(saved, scans):
    (even,), (skewed,) = (hwdemog.predict(scans[0], saved, prior=p) for p in (None, {"Male": 0.3}))
    assert even.likelihood_ratio == pytest.approx(skewed.likelihood_ratio)
    assert 1 < even.likelihood_ratio <= 15 + 1e-9  # There are 15 writers of each class.
    odds = skewed.probabilities["male"] / skewed.probabilities["female"]
    assert odds == pytest.approx(even.likelihood_ratio * 3 / 7)
    assert "prior outweighs" in hwdemog.predict(scans[0], saved, prior={"male": 0.001})[0].strength
    for prior, message in [({"mle": 0.5}, "Did you mean male"), ({"male": 1.2}, "add up to 1")]:
        with pytest.raises(HwdemogError, match=message):
            hwdemog.predict(scans, saved, prior=prior)


def test_one_writers_pages_are_not_independent_evidence(folder, scans):
    model = hwdemog.train("box_dimension", data=folder, target="age")
    (once,), (thrice,) = (model.predict([scans[0]] * n, same_writer=True) for n in (1, 3))
    assert len(once.probabilities) == 3
    assert thrice.probabilities == pytest.approx(once.probabilities)


def test_starter_models_abstain_on_what_is_not_enough_writing(tmp_path, cli, cache):
    rng = np.random.default_rng(0)
    clouds = sum(ndimage.gaussian_filter(rng.normal(size=(900, 1200)), s) * s for s in (2, 6, 30))
    images = {
        "blank": noisy(np.full((900, 1200), 240), 3),
        "noise": rng.integers(0, 256, (900, 1200), np.uint8),
        "speckle": (rng.random((900, 1200)) > 0.1) * np.uint8(255),
        "photo": noisy(128 + 80 * clouds, 1),
        "word": writing()[30:140, 40:300],
    }
    for name, grey in images.items():
        Image.fromarray(grey).save(tmp_path / f"{name}.png")
    verdicts = json.loads(cli("predict", tmp_path, "--json").stdout)
    assert len(verdicts) == len(images) * len(starter_models())
    for verdict in verdicts:
        assert verdict["reason"]
        assert verdict["label"] is verdict["probabilities"] is verdict["likelihood_ratio"] is None
    assert "Too little writing" in verdicts[-1]["reason"]
    assert not cache.exists()


def test_starter_models_clear_chance_and_hold_no_page():
    assert [model.target for model in starter_models()] == ["gender", "age:split=40", "handedness"]
    for model in starter_models():
        scores = model.card["validation"]["per_page"]
        (outside,) = model.card["outside"]
        assert max(scores["auc"]["low"], outside["per_page"]["auc"]["low"]) > 0.5
        assert model.discount == 0.4
        assert scores["balanced_log_loss"]["value"] < np.log(2)
        assert {type(step).__name__ for step in model.predictor.steps} == {"ElementWise", "Affine"}
        assert "CSAFE" in model.card["data"]["credit"]
        assert ".png" not in json.dumps(model.card)


def test_starter_models_answer_on_real_english_pages_from_elsewhere(real):
    assert all(verdict.label for verdict in hwdemog.predict(real / "data/quwi/images"))


@pytest.mark.parametrize("turn", [90, 180, 270])
def test_the_starter_models_turn_a_real_page_and_say_so(real, turn):
    grey = np.asarray(Image.open(real / "data/quwi/images/0001_4.jpg"))
    upright = hwdemog.predict(hwdemog.read_page(grey))
    turned = hwdemog.predict(hwdemog.read_page(np.rot90(grey, turn // 90)))
    for expected, verdict in zip(upright, turned, strict=True):
        assert (expected.turned, verdict.turned) == (0, turn)
        assert f"turned {turn}°" in verdict.strength
        assert verdict.probabilities == pytest.approx(expected.probabilities, abs=0.03)


def test_a_page_that_the_preparation_turns_the_wrong_way_is_still_answered(real):
    verdicts = hwdemog.predict(real / "data/csafe/pages/w0528_s01_pLND_r01.png#turn=270")
    assert [verdict.turned for verdict in verdicts] == [90] * 3


def test_a_page_in_another_script_is_not_tried_on_its_side(real, monkeypatch):
    turns = []
    turned = judging._turned
    monkeypatch.setattr(judging, "_turned", lambda *how: turns.append(how[1]) or turned(*how))
    verdicts = hwdemog.predict(real / "data/hhd/pages/0015.jpg")
    assert not any(verdict.answered for verdict in verdicts)
    assert set(turns) <= {180}


@pytest.mark.parametrize("quarters", [1, 3])
def test_one_line_on_its_side_is_turned_and_answered(real, quarters):
    page = hwdemog.read_page(real / "data/csafe/pages/w0451_s01_pLND_r01.png")
    line = np.pad(page.grey[line_bands(page.ink)[2]], 30, constant_values=255)
    verdicts = hwdemog.predict(hwdemog.read_page(np.rot90(line, quarters)))
    assert [verdict.turned for verdict in verdicts] == [90 * quarters] * 3


def test_a_real_page_seen_from_its_back_gets_no_answer(real):
    grey = np.asarray(Image.open(real / "data/quwi/images/0001_4.jpg"))
    assert all("mirrored" in v.reason for v in hwdemog.predict(hwdemog.read_page(grey[:, ::-1])))


def test_a_model_learns_which_way_up_its_pages_are(saved):
    """This page hardly leans, so that its mirror images are as usual as it is."""
    grey = writing(900, slant=0.1)
    views = [grey, np.flip(grey), np.fliplr(grey), np.flipud(grey)]
    upright, upside_down, *mirrored = hwdemog.predict(map(hwdemog.read_page, views), saved)
    assert (upright.turned, upside_down.turned) == (0, 180)
    assert upside_down.probabilities == upright.probabilities
    assert [verdict.label for verdict in mirrored] == [None, None]

    familiarity = hwdemog.load_model(saved).familiarity
    vectors = hwdemog.extract(map(hwdemog.read_page, views), defaults.FEATURE)
    assert list(map(familiarity.wrong_way, vectors)) == [None, UPSIDE_DOWN, MIRRORED, MIRRORED]


def test_a_page_from_another_preparation_is_prepared_again(saved, scans):
    pages = [hwdemog.read_page(scans[0], "paper"), scans[0]]
    from_paper, from_file = hwdemog.predict(pages, saved)
    assert from_paper.probabilities == from_file.probabilities
    assert from_paper.label == "male"


def test_every_script_of_a_large_regular_data_set_is_familiar():
    """With four pages a writer, every second page of 1,500 or more is always the same two."""
    samples = load_data("demo:writers=1200").samples
    chosen = representative_pages(samples, 1500)
    assert len(chosen) == 1500
    assert len({sample.unit for sample in chosen}) == 1200
    assert min(Counter(sample.page for sample in chosen)[page] for page in "1234") > 300
    assert representative_pages(samples[::-1], 1500) == chosen


def test_predict_writes_a_table_or_csv_and_names_unreadable_files(saved, scans, cli):
    assert "identifies no one" in cli("predict", *scans, "--model", saved).stdout
    result = cli("predict", scans[0], "gone.png", "--model", saved, "--csv", status=1)
    assert [line.split(",")[2] for line in result.stdout.splitlines()] == ["label", "male", ""]
    assert "gone.png: No such file" in result.stderr


@pytest.mark.parametrize(
    ("command", "heavy"), [("--help", "numpy"), ("list", "sklearn"), ("predict", "scipy")]
)
def test_quick_commands_do_not_import_heavy_libraries(scans, command, heavy):
    arguments = [command, scans[0]] if command == "predict" else [command]
    result = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "hwdemog", *arguments],
        capture_output=True,
        text=True,
        check=True,
    )
    assert " click\n" in result.stderr
    assert heavy not in result.stderr


def test_damaged_foreign_and_newer_files_are_refused(tmp_path, saved):
    content = saved.read_bytes()
    middle = len(content) // 2
    for bad in (
        b"",
        content[:middle],
        content[:middle] + bytes(64) + content[middle + 64 :],
        pickle.dumps({}),
    ):
        (tmp_path / "bad").write_bytes(bad)
        with pytest.raises(HwdemogError, match="damaged, or is not a hwdemog model"):
            hwdemog.load_model(tmp_path / "bad")
    with pytest.raises(HwdemogError, match="version 3 is newer"):
        hwdemog.load_model(edited(saved, tmp_path / "new", lambda d, _: d.update(version=3)))
    with pytest.raises(HwdemogError, match="no longer gives the answer"):
        hwdemog.load_model(edited(saved, tmp_path / "cut", lambda d, _: d["steps"].pop(0)))


def test_a_pickled_array_inside_a_model_is_never_opened(tmp_path, saved):
    class Trap:
        def __reduce__(self):
            return Path.touch, (tmp_path / "sprung",)

    np.save(buffer := io.BytesIO(), np.array([Trap()]), allow_pickle=True)
    with pytest.raises(HwdemogError, match="damaged"):
        hwdemog.load_model(
            edited(saved, tmp_path / "m", lambda _, m: m.update({"0.npy": buffer.getvalue()}))
        )
    assert not (tmp_path / "sprung").exists()


def test_a_changed_descriptor_is_an_error(saved, monkeypatch):
    monkeypatch.setattr(contour, "normalized", lambda counts: counts.ravel() / (counts.sum() + 9))
    with pytest.raises(HwdemogError, match=r"feature \w+ has changed"):
        hwdemog.load_model(saved)


THRESHOLD = """
import hwdemog
def fixed(grey):
    return hwdemog.Page.from_ink(grey < {level})
@hwdemog.hookimpl
def preparation():
    return [fixed]
"""


def test_a_preparation_may_change_a_little_but_not_much(tmp_path, folder):
    def install(level):
        (tmp_path / "mine.py").write_text(THRESHOLD.format(level=level))
        hwdemog.load_plugin(tmp_path / "mine.py")

    install(128)
    hwdemog.train("hog", data=folder, prepare="fixed", classifier="ridge", out=tmp_path / "m")
    install(132)
    assert hwdemog.load_model(tmp_path / "m").classes == ["female", "male"]
    install(225)
    with pytest.raises(HwdemogError, match="the preparation fixed has changed"):
        hwdemog.load_model(tmp_path / "m")


def test_an_estimator_that_skops_cannot_load_is_not_called_damage(tmp_path, folder, monkeypatch):
    def refuse(*arguments, **keywords):
        raise TypeError("Can't find loader for protocol 99")

    hwdemog.train("hog", data=folder, classifier=lambda task: GaussianNB(), out=tmp_path / "m")
    monkeypatch.setattr("skops.io.loads", refuse)
    with pytest.raises(HwdemogError, match=r"saved with skops \d.*Install that version"):
        hwdemog.load_model(tmp_path / "m", trust=True)


def test_a_plugins_estimator_loads_only_with_trust(tmp_path, folder, scans):
    model = hwdemog.train(
        "hog", data=folder, classifier=lambda task: GaussianNB(), out=tmp_path / "m"
    )
    with pytest.raises(HwdemogError, match="--trust"):
        hwdemog.load_model(tmp_path / "m")
    assert hwdemog.predict(scans, tmp_path / "m", trust=True) == model.predict(scans)


def test_the_version_1_model_opens_and_says_that_it_is_synthetic(tmp_path, cli):
    samples = load_data("demo:writers=6,seed=1").samples
    verdicts = hwdemog.predict([sample.source for sample in samples], FIXTURE)
    assert (
        np.mean([v.label == s.fields["gender"] for v, s in zip(verdicts, samples, strict=True)])
        > 0.5
    )
    Image.fromarray(samples[0].draw()).save(tmp_path / "page.png")
    assert (
        "synthetic"
        in cli("predict", tmp_path / "page.png", "--model", FIXTURE).stdout.splitlines()[0]
    )
