"""The cache, processes and clusters."""

import re
import socket
import subprocess
import sys
import time
from contextlib import ExitStack

import numpy as np
import pytest
from drawn import read_rows, writing
from PIL import Image
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import hwdemog
from hwdemog import HwdemogError
from hwdemog.extraction import cluster as dask_cluster
from hwdemog.extraction import reading, workers
from hwdemog.images import Source

SLOW = '''
import os, time, hwdemog
def slow(page):
    """Logs who called it."""
    with open(__file__ + ".log", "a") as log:
        log.write(f"{os.getpid()}\\n")
    time.sleep(0.05)
    return [page.ink.sum()]
@hwdemog.hookimpl
def feature():
    return [slow]
'''


@pytest.fixture
def decoded(monkeypatch, cache):
    """The pages that have been decoded since the test began."""
    calls, grey = [], Source.scan
    monkeypatch.setattr(Source, "scan", lambda source: calls.append(source.name) or grey(source))
    return calls


@pytest.fixture
def slow(tmp_path):
    (tmp_path / "slow.py").write_text(SLOW)
    (tmp_path / "slow.py.log").touch()
    return tmp_path / "slow.py"


def callers(slow):
    return slow.with_suffix(".py.log").read_text().split()


def start(folder, slow, out, *more):
    arguments = [
        "extract",
        folder,
        "--plugin",
        slow,
        "--feature",
        "slow",
        "--feature",
        "hinge",
        "--out",
        out,
    ]
    return subprocess.Popen(
        [sys.executable, "-m", "hwdemog", *arguments, *more], stderr=subprocess.PIPE, text=True
    )


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def local_values(folder, slow):
    hwdemog.load_plugin(slow)
    return hwdemog.extract(folder, ["slow", "hinge"], cache=False, jobs=8)


def test_a_repeated_run_decodes_no_page(folder, decoded):
    first = hwdemog.run(["hog", "lbp"], "cv:repeats=1", data=folder)
    assert len(decoded) == 60
    assert hwdemog.run(["hog", "lbp"], "cv:repeats=1", data=folder).predictions == first.predictions
    assert len(decoded) == 60


def test_the_key_covers_content_preparation_and_parameters_but_not_the_name(tmp_path, decoded):
    Image.fromarray(writing(0)).save(page := tmp_path / "a.bmp")
    first = hwdemog.extract(page, "hinge")
    hwdemog.extract(page := page.rename(tmp_path / "b.bmp"), "hinge:length=7")
    assert len(decoded) == 1
    others = [
        hwdemog.extract(page, "hinge:length=8"),
        hwdemog.extract(page, "hinge", prepare="paper"),
    ]
    Image.fromarray(writing(1)).save(page)
    assert not any(
        np.array_equal(first, other) for other in [*others, hwdemog.extract(page, "hinge")]
    )


def test_a_damaged_entry_is_a_miss(folder, cache):
    page = folder / "pages/01_a.png"
    first = hwdemog.extract(page, "hog")
    for damage in (lambda b: b[:-8], lambda b: b[:-1] + b"?", lambda b: b""):
        for entry in cache.glob("*/*"):
            entry.write_bytes(damage(entry.read_bytes()))
        np.testing.assert_array_equal(hwdemog.extract(page, "hog"), first)


def test_no_cache_and_pages_in_memory_leave_nothing(tmp_path, folder, cache, cli):
    page = folder / "pages/01_a.png"
    cli("extract", page, "--feature", "fractal", "--no-cache", "--out", tmp_path / "o.csv")
    ((path, *values),) = (row.items() for row in read_rows(tmp_path / "o.csv"))
    assert (path, values[1][0]) == (("path", str(page)), "generalized_dimensions[0]")
    assert [float(v) for _, v in values] == hwdemog.extract(hwdemog.read_page(page), "fractal")[
        0
    ].tolist()
    assert not cache.exists()


def test_a_killed_run_resumes_and_two_runs_share_the_cache(tmp_path, folder, slow, cache):
    with start(folder, slow, tmp_path / "a.npz", "--jobs", "1") as killed:
        wait_until(lambda: len(callers(slow)) > 20)
        killed.kill()
    assert not (tmp_path / "a.npz").exists()
    with (
        start(folder, slow, tmp_path / "a.npz") as one,
        start(folder, slow, tmp_path / "b.npz") as two,
    ):
        assert one.wait() == two.wait() == 0
    assert max(callers(slow).count(str(each.pid)) for each in (one, two)) <= 40
    expected = local_values(folder, slow)
    for name in ("a.npz", "b.npz"):
        np.testing.assert_array_equal(np.load(tmp_path / name)["features"], expected)


def test_processes_give_the_values_of_threads(tmp_path, folder, slow, cache):
    with start(folder, slow, tmp_path / "a.npz", "--processes", "--jobs", "2") as run:
        assert run.wait() == 0
    assert str(run.pid) not in callers(slow)
    np.testing.assert_array_equal(
        np.load(tmp_path / "a.npz")["features"], local_values(folder, slow)
    )


@pytest.fixture
def cluster(tmp_path):
    """A scheduler and two workers, each a process on loopback."""
    with ExitStack() as stack:

        def launch(*arguments):
            command = [
                sys.executable,
                "-m",
                "dask",
                *arguments,
                "--host",
                "127.0.0.1",
                "--no-dashboard",
                "--dashboard-address",
                "127.0.0.1:0",
            ]
            process = stack.enter_context(
                subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL)
            )
            stack.callback(process.kill)
            return process

        file = tmp_path / "scheduler.json"
        launch("scheduler", "--port", "0", "--scheduler-file", file)
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        address = re.search(r"tcp://[\d.:]+", file.read_text())[0]
        yield (
            address,
            [launch("worker", address, "--nthreads", "1", "--no-nanny") for _ in range(2)],
        )


def test_a_cluster_gives_local_values_even_if_a_worker_is_killed(
    tmp_path, folder, slow, cache, cluster
):
    address, (doomed, survivor) = cluster
    with start(folder, slow, tmp_path / "a.npz", "--scheduler", address) as run:
        wait_until(lambda: str(doomed.pid) in callers(slow))
        doomed.kill()
        assert run.wait(120) == 0, run.stderr.read()
    assert set(callers(slow)) == {str(doomed.pid), str(survivor.pid)}
    np.testing.assert_array_equal(
        np.load(tmp_path / "a.npz")["features"], local_values(folder, slow)
    )


def test_a_worker_without_the_plugin_and_a_cluster_without_workers_are_errors(
    folder, slow, cache, cluster, monkeypatch
):
    address, processes = cluster
    hwdemog.load_plugin(slow)
    slow.unlink()
    with pytest.raises(HwdemogError, match="A worker lacks the feature slow"):
        hwdemog.extract(folder, "slow", scheduler=address)
    for process in processes:
        process.kill()
    monkeypatch.setattr(dask_cluster, "_NO_WORKERS_SECONDS", 1)
    with pytest.raises(HwdemogError, match=r"has no workers|failed"):
        hwdemog.extract(folder, "hog", scheduler=address)


def test_an_unreachable_scheduler_is_an_error(folder, monkeypatch):
    monkeypatch.setattr(dask_cluster, "_CONNECT_SECONDS", 1)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # Held but not listening, so nothing else can be there.
        with pytest.raises(HwdemogError, match="Cannot reach a dask scheduler"):
            hwdemog.extract(folder, "hog", scheduler=f"127.0.0.1:{ours.getsockname()[1]}")


def test_features_work_in_a_grid_search_and_name_their_columns(folder):
    rows = read_rows(folder / "manifest.csv")
    paths, labels, writers = ([row[name] for row in rows] for name in ("path", "gender", "writer"))
    pipeline = make_pipeline(hwdemog.Features(), StandardScaler(), LogisticRegression())
    search = GridSearchCV(
        pipeline, {"features__feature": ["box_dimension", "chain_code"]}, cv=GroupKFold(3)
    )
    search.fit([folder / path for path in paths], labels, groups=writers)
    assert search.best_score_ > 0.9
    assert search.best_estimator_[:-1].get_feature_names_out().tolist() == [
        f"chain_code[{i}]" for i in range(8)
    ]


def test_a_long_batch_moves_to_processes_and_gives_the_same_values(folder, monkeypatch):
    on_threads = hwdemog.extract(folder / "pages", "hinge", cache=False)
    read_here = []

    def counted(item, recipe):
        read_here.append(item)
        return reading.read(item, recipe)

    monkeypatch.setattr(workers, "read", counted)
    monkeypatch.setattr(workers, "_LONG_BATCH", 0)
    moved = hwdemog.extract(folder / "pages", "hinge", cache=False, jobs=2, processes=None)
    np.testing.assert_array_equal(moved, on_threads)
    assert 0 < len(read_here) < len(moved)
