"""The registry, plugin files, and the conformance checks."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.preprocessing import FunctionTransformer

import hwdemog
from hwdemog import HwdemogError, Page, Split, testing
from hwdemog.errors import NoWritingError
from hwdemog.hookspecs import KINDS
from hwdemog.plugins import parameters, registry


def built_in(kind):
    return [each.name for each in registry.registry().of_kind(kind) if each.package == "hwdemog"]


def source(body, name="idea"):
    hook = f"@hwdemog.hookimpl\ndef feature():\n    return [{name}]\n"
    return f"import hwdemog\ndef {name}(page):\n    return {body}\n{hook}"


@pytest.mark.parametrize("name", built_in("feature"))
def test_built_in_features_conform(name):
    if name == "network":
        pytest.importorskip("torch")
    testing.check_feature(name)


@pytest.mark.parametrize("name", built_in("classifier"))
def test_built_in_classifiers_conform(name):
    has_trees = "trees" in registry.resolve("classifier", name).parameters
    testing.check_classifier(f"{name}:trees=5" if has_trees else name)


@pytest.mark.parametrize("name", built_in("protocol"))
def test_built_in_protocols_conform(name):
    testing.check_protocol(name)


@pytest.mark.parametrize("kind", ["preparation", "encoder", "view"])
def test_other_built_ins_conform(kind):
    for name in built_in(kind):
        getattr(testing, f"check_{kind}")(name)


def centred(pages):
    sums = np.array([page.sum(axis=0) for page in pages])
    return sums - sums.mean(axis=0)


def scribbles(page):
    page.ink[:] = False
    return [1]


@pytest.mark.parametrize(
    ("check", "plugin", "message"),
    [
        (testing.check_feature, lambda page: page.ink.sum(axis=0), "no fixed length"),
        (testing.check_feature, lambda page: [np.nan], "NaN"),
        (
            testing.check_feature,
            lambda page: np.random.default_rng().random(2),
            "not deterministic",
        ),
        (testing.check_feature, lambda page: np.ones((2, 2, 2)), "1-D arrays or rows"),
        (testing.check_feature, lambda page: page.ink, "no fixed length"),
        (testing.check_preparation, lambda grey: grey < 128, "must return a Page"),
        (testing.check_preparation, lambda grey: Page(grey[40:] < 128), "changes the size"),
        (testing.check_preparation, lambda grey: Page(grey[::-1] < 128), "not lie on the writing"),
        (testing.check_view, lambda page: [page], "no new view"),
        (testing.check_view, lambda page: page, "list of Page"),
        (testing.check_encoder, lambda: FunctionTransformer(centred), "affect each other"),
        (testing.check_encoder, lambda: FunctionTransformer(np.vstack), "one row"),
        (testing.check_feature, scribbles, "changed the page"),
        (testing.check_classifier, lambda task: DummyClassifier(), "easy task"),
        (testing.check_protocol, lambda s: [Split("all", s[::2], s[1::2])], "shares writer"),
        (testing.check_protocol, lambda s: [Split("all", [0, 1], [2])], "not their indices"),
        (testing.check_protocol, lambda s: [], "no split"),
        (
            lambda target: testing.check_target(target, []),
            lambda fields: fields["town"],
            "KeyError",
        ),
        (
            lambda reader: testing.check_dataset(reader, "."),
            lambda root: [hwdemog.Sample("a", {})],
            "claimed",
        ),
    ],
)
def test_the_checks_catch_faulty_plugins(check, plugin, message):
    plugin.__doc__ = "Faulty."
    with pytest.raises(AssertionError, match=message):
        check(plugin)


def test_a_full_spec_reads_back_as_the_same_parameters():
    for kind in KINDS:
        for plugin in registry.registry().of_kind(kind):
            assert registry.resolve(kind, plugin.full_spec).parameters == plugin.parameters


def test_editing_a_file_that_a_plugin_imports_invalidates_its_cached_features(tmp_path, folder):
    (tmp_path / "idea.py").write_text("import helper\n" + source("[helper.VALUE]"))
    job = [
        "extract",
        folder / "pages/01_a.png",
        "--feature",
        "idea",
        "--plugin",
        tmp_path / "idea.py",
    ]
    for value in (1, 22):
        (tmp_path / "helper.py").write_text(f"VALUE = {value}")
        out = tmp_path / f"{value}.npz"
        subprocess.run([sys.executable, "-m", "hwdemog", *job, "--out", out], check=True)
        assert np.load(out)["features"].tolist() == [[value]]


def test_editing_a_plugin_file_invalidates_its_cached_features(tmp_path, folder):
    for value in (1, 2):
        (tmp_path / "idea.py").write_text(source(f"[{value}]"))
        hwdemog.load_plugin(tmp_path / "idea.py")
        assert hwdemog.extract(folder / "pages/01_a.png", "idea").tolist() == [[value]]


@pytest.mark.parametrize(
    ("body", "message"),
    [("1 / 0", "failed: ZeroDivisionError"), ("[float('nan')]", "returned NaN")],
)
def test_a_feature_that_fails_is_named_with_the_page(tmp_path, folder, cli, body, message):
    width = hwdemog.read_page(folder / "pages/02_a.png").ink.sum()
    (tmp_path / "idea.py").write_text(source(f"{body} if page.ink.sum() == {width} else [1]"))
    result = cli(
        "extract",
        folder,
        "--feature",
        "idea",
        "--plugin",
        tmp_path / "idea.py",
        "--out",
        tmp_path / "o.csv",
        status=1,
    )
    assert f"02_a.png: The feature idea {message}" in result.stderr


def test_reloading_a_plugin_file_picks_up_its_edited_helper(tmp_path, folder):
    (tmp_path / "idea.py").write_text("import aide\n" + source("[aide.VALUE]"))
    for value in (1, 22):
        (tmp_path / "aide.py").write_text(f"VALUE = {value}")
        hwdemog.load_plugin(tmp_path / "idea.py")
        assert hwdemog.extract(folder / "pages/01_a.png", "idea").tolist() == [[value]]


def test_one_feature_cannot_mark_a_page_blank_for_the_others(folder, cache):
    def picky(page):
        raise NoWritingError

    with pytest.raises(HwdemogError, match="picky refused it"):
        hwdemog.extract(folder / "pages/01_a.png", picky)
    assert hwdemog.extract(folder / "pages/01_a.png", "hog").shape == (1, 12)


def test_a_default_that_text_cannot_hold_is_left_out_of_the_full_spec():
    def pairs(page, *, offsets=((0, 1), (1, 0)), bins=4):
        return [bins]

    assert registry.resolve("feature", pairs).full_spec == "pairs:bins=4"


def test_a_feature_of_varying_length_is_an_error(folder):
    with pytest.raises(HwdemogError, match="must have one length"):
        hwdemog.extract(folder, lambda page: page.ink.sum(axis=0))


def test_broken_and_clashing_packages_stop_nothing_else(tmp_path, folder):
    for package, text in {"broken": "import no_such_module", "rival": source("[1]", "hog")}.items():
        (info := tmp_path / f"{package}-1.dist-info").mkdir()
        (info / "METADATA").write_text(f"Name: {package}\nVersion: 1\n")
        (info / "entry_points.txt").write_text(f"[hwdemog]\n{package} = {package}\n")
        (tmp_path / f"{package}.py").write_text(text)

    def command(*arguments):
        environment = os.environ | {"PYTHONPATH": str(tmp_path)}
        return subprocess.run(
            [sys.executable, "-m", "hwdemog", *arguments],
            env=environment,
            capture_output=True,
            text=True,
        )

    assert (
        "no_such_module"
        in json.loads(command("list", "--json").stdout)["problems"]["broken (broken)"]
    )
    extract = ["extract", folder / "pages/01_a.png", "--out", tmp_path / "o.csv", "--feature"]
    assert "defined by hwdemog and rival" in command(*extract, "hog").stderr
    assert command(*extract, "lbp").returncode == 0


def test_a_plugin_may_name_types_that_only_a_type_checker_imports():
    @hwdemog.per_page
    def ink_pixels(page: Unseen) -> Unseen:  # noqa: F821
        return page.ink.sum()

    def scaled_ink(page: Unseen, *, factor: float = 1.0) -> Unseen:  # noqa: F821
        return [factor * ink_pixels(page)]

    page = hwdemog.Page.from_ink([[1, 0, 1]])
    assert hwdemog.extract(page, scaled_ink).tolist() == [[2]]
    assert parameters.parse(scaled_ink, "factor=2.5") == {"factor": 2.5}
