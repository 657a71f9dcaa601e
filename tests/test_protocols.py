"""Each protocol's counts against the papers."""

from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hwdemog import HwdemogError, Sample, Split
from hwdemog.data import assign_folds, load_data
from hwdemog.evaluation import make_plan

ONE_SCRIPT = ["arabic", "english", "arabic_to_english", "english_to_arabic"]


def splits(protocol, data="demo", seed=0):
    data = load_data(data) if isinstance(data, str | list) else data
    return make_plan(data, "gender", protocol, seed).splits


def pages(split):
    return len(split.train), len(split.validation), len(split.test)


def writers(split):
    return tuple(
        len({s.writer for s in side}) for side in (split.train, split.validation, split.test)
    )


@pytest.mark.parametrize(
    ("protocol", "people", "a_script"),
    [
        ("icdar2013", (282, 0, 193), 2),
        ("icdar2015", (300, 100, 100), 1),
        ("icfhr2016", (500, 250, 250), 1),
    ],
)
def test_the_competitions(protocol, people, a_script):
    mixed, *others = splits(protocol)
    assert [split.name for split in (mixed, *others)] == ["mixed", *ONE_SCRIPT]
    assert {writers(split) for split in (mixed, *others)} == {people}
    assert pages(mixed) == tuple(2 * a_script * count for count in people)
    assert {pages(split) for split in others} == {tuple(a_script * count for count in people)}
    across = others[2]
    assert {s.script for s in (*across.train, *across.validation)} == {"arabic"}
    assert {s.script for s in across.test} == {"english"}


def test_icdar2013_uses_the_official_writers_and_icdar2015_balanced_fixed_texts():
    assert {int(s.writer) for s in splits("icdar2013")[0].test} == set(range(283, 476))
    mixed = splits("icdar2015")[0]
    assert Counter((s.label, s.text) for s in mixed.test) == {
        ("female", "fixed"): 100,
        ("male", "fixed"): 100,
    }
    assert "drawn with seed 0, in the stated numbers" in mixed.note


def test_quwi():
    counts = {split.name: pages(split) for split in splits("quwi")}
    texts = [
        f"{script}_text_{kind}"
        for script in ("english", "arabic")
        for kind in ("dependent", "independent")
    ]
    assert counts == {
        "all": (1200, 300, 400),
        **dict.fromkeys(texts, (300, 75, 100)),
        **dict.fromkeys(ONE_SCRIPT, (600, 150, 200)),
    }


def test_mshd():
    found = splits("mshd", "demo:shape=mshd")
    assert {writers(split) for split in found} == {(42, 0, 42)}
    assert max(int(s.writer) for s in found[0].train) == 42
    assert Counter((split.name, len(split.test)) for split in found) == {
        ("all", 504): 1,
        **{(f"{script}_text_dependent", 42): 6 for script in ("french", "arabic")},
        **{(f"{script}_text_independent", 126): 2 for script in ("french", "arabic")},
        **{(task.replace("english", "french"), 252): 1 for task in ONE_SCRIPT},
    }
    for split in found:
        shared = {s.page for s in split.train} & {s.page for s in split.test}
        assert bool(shared) != ("independent" in split.name or "_to_" in split.name)


def test_cross_database():
    found = splits("cross_database", ["demo:writers=475", "demo:shape=mshd"])
    assert {split.name: pages(split) for split in found} == {
        "quwi_arabic_to_mshd_arabic": (950, 0, 504),
        "quwi_english_to_mshd_french": (950, 0, 504),
        "mshd_arabic_to_quwi_arabic": (504, 0, 950),
        "mshd_french_to_quwi_english": (504, 0, 950),
    }


def test_too_few_writers_are_drawn_in_proportion_and_a_missing_script_is_named(folder):
    plan = make_plan(load_data(folder), "gender", "icfhr2016", 0)
    assert writers(plan.splits[0]) == pytest.approx((15, 7.5, 7.5), abs=1)
    assert "proportions" in plan.splits[0].note
    assert list(plan.skipped_tasks) == ["arabic", "arabic_to_english", "english_to_arabic"]


@pytest.mark.parametrize("protocol", ["given", "icfhr2016", "quwi"])
def test_a_split_column_is_followed(protocol):
    data = load_data("demo:writers=20")
    roles = {s: "test" if int(s.writer) > 14 else "train" for s in data.samples}
    data = replace(
        data, samples=[replace(s, fields={**s.fields, "split": r}) for s, r in roles.items()]
    )
    assert writers(splits(protocol, data)[0]) == (14, 0, 6)


def test_cv_tests_each_page_once_a_repeat_and_depends_on_the_seed():
    found = splits("cv:repeats=2", "demo:writers=40")
    assert set(Counter(s.name for split in found for s in split.test).values()) == {2}
    assert {tuple(Counter(s.label for s in split.test).values()) for split in found} == {(16, 16)}
    others = found[5], splits("cv", "demo:writers=40", seed=1)[0]
    assert all({s.name for s in split.test} != {s.name for s in found[0].test} for split in others)


@given(
    st.lists(st.tuples(st.integers(0, 2), st.integers(1, 4)), min_size=5, max_size=40),
    st.integers(0, 99),
)
def test_folds_keep_units_whole_and_spread_each_class(people, seed):
    samples = [
        Sample(None, {}, unit=str(i), label=str(c))
        for i, (c, n) in enumerate(people)
        for _ in range(n)
    ]
    placed = {
        (s.unit, s.label, fold)
        for s, fold in zip(samples, assign_folds(samples, [1] * 5, seed), strict=True)
    }
    assert len(placed) == len(people)
    for label, count in Counter(str(c) for c, _ in people).items():
        assert len({fold for _, own, fold in placed if own == label}) == min(count, 5)


def test_a_protocol_that_shares_a_writer_is_refused():
    def by_page(samples):
        yield Split("all", samples[::2], samples[1::2])

    with pytest.raises(HwdemogError, match=r"shares writer 1 \(train and test\)"):
        splits(by_page, "demo:writers=10")


def test_too_few_writers_for_the_folds_gives_the_counts():
    with pytest.raises(HwdemogError, match=r"there are 4: female \(pages: 8, writers or groups: 2"):
        splits("cv", "demo:writers=4")
