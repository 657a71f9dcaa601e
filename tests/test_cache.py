"""The cache is never stale, is kept where it can be, and stays within its limit."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import hwdemog

HOOK = "\n@hwdemog.hookimpl\ndef feature():\n    return [idea]\n"
READERS = {
    "on loading": "VALUE = float((HERE / 'value.txt').read_text())\ndef idea(page): return [VALUE]",
    "on each page": "def idea(page): return [np.loadtxt(HERE / 'value.txt')]",
    "on first use": (
        "value = functools.cache(lambda: np.loadtxt(next(HERE.glob('v*.txt'))))\n"
        "def idea(page): return [value()]"
    ),
}
HEAD = "import functools, pathlib, hwdemog, numpy as np\nHERE = pathlib.Path(__file__).parent\n"


@pytest.fixture
def page(folder):
    return folder / "pages/01_a.png"


def extracted(page, out, *arguments, **variables):
    """In a process of its own, which remembers nothing."""
    job = [sys.executable, "-m", "hwdemog", "extract", page, "--out", out, "--overwrite"]
    subprocess.run([*job, *arguments], check=True, env=os.environ | variables, cwd=out.parent)
    return np.load(out)["features"].tolist()


@pytest.mark.parametrize("reader", READERS)
def test_a_change_to_a_plugins_data_file_gives_fresh_features(tmp_path, page, reader):
    (tmp_path / "idea.py").write_text(HEAD + READERS[reader] + HOOK)
    for value in (1, 2):
        (tmp_path / "value.txt").write_text(str(value))
        job = ["--plugin", "idea.py", "--feature", "idea"]
        assert extracted(page, tmp_path / "o.npz", *job) == [[value]]


@pytest.mark.parametrize(
    "code",
    [
        "import utils\ndef idea(page): return [utils.VALUE]",
        "def idea(page):\n    from utils import VALUE\n    return [VALUE]",
        "lazy import utils\ndef idea(page): return [utils.VALUE]",
        "lazy from utils import VALUE\ndef idea(page): return [VALUE]",
    ],
    ids=["at the top", "in the function", "lazily", "a name lazily"],
)
def test_two_plugins_can_each_have_their_own_utils(tmp_path, page, code):
    for name, value in {"one": 1, "two": 2}.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "utils.py").write_text(f"VALUE = {value}")
        (tmp_path / name / "p.py").write_text((HEAD + code + HOOK).replace("idea", name))
        hwdemog.load_plugin(tmp_path / name / "p.py")
    assert hwdemog.extract(page, ["one", "two"]).tolist() == [[1, 2]]


def test_an_edit_to_unrelated_code_keeps_the_cache_and_one_to_a_feature_does_not(
    tmp_path, page, cache
):
    root = Path(hwdemog.__file__).parents[1]
    for package in ("hwdemog", "hwdemog_plugins"):
        shutil.copytree(root / package, tmp_path / package)

    def entries_after_editing(*files):
        for file in files:
            (tmp_path / file).write_text((tmp_path / file).read_text("utf-8") + "\n", "utf-8")
        extracted(page, tmp_path / "o.npz", "--feature", "hog")
        return len(list(cache.glob("*/*")))

    first = entries_after_editing()
    unrelated = "hwdemog/reports/table.py", "hwdemog_plugins/targets.py"
    assert entries_after_editing(*unrelated) == first
    assert entries_after_editing("hwdemog_plugins/features/texture.py") > first


def test_the_cache_keeps_to_its_limit_and_drops_the_oldest(folder, page, cache, monkeypatch):
    hwdemog.extract(page, "lbp")
    oldest = list(cache.glob("*/*"))
    for entry in oldest:
        os.utime(entry, (0, 0))
    (oldest[0].parent / "mine.txt").write_text("mine")
    monkeypatch.setenv("HWDEMOG_CACHE_GB", "0.0001")
    hwdemog.extract(folder / "pages", "obif_columns", prepare="paper")
    assert 80_000 < sum(entry.stat().st_size for entry in cache.glob("*/*")) <= 100_004
    assert not any(entry.exists() for entry in oldest)
    assert (oldest[0].parent / "mine.txt").exists()
