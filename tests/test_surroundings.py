"""Commands in odd shells, and a library that leaves the process as it found it."""

import json
import os
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from drawn import manifest_rows, write_rows
from skimage.morphology import skeletonize
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_info

import hwdemog
from hwdemog import Page

HWDEMOG = [sys.executable, "-m", "hwdemog"]
ASCII = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
posix = pytest.mark.skipif(os.name != "posix", reason="It needs a POSIX shell.")


def command(*arguments, cwd=None, **variables):
    return subprocess.run(
        [*HWDEMOG, *arguments], env=os.environ | variables, cwd=cwd, capture_output=True
    )


@pytest.mark.parametrize(
    "twice",
    ["--target gender --target age", "--classifier svm --classifier ridge", "--seed 1 --seed 2"],
)
def test_an_option_with_one_value_cannot_be_given_twice(cli, folder, twice):
    result = cli("run", "--data", folder, "--feature", "hog", *twice.split(), status=2)
    assert "given twice" in result.stderr


def test_naming_the_recommended_feature_keeps_the_recommended_method(cli):
    job = ["run", "--data", "demo:writers=12", "--protocol", "cv:folds=2,repeats=1", "--json"]
    unnamed = json.loads(cli(*job).stdout)
    named = json.loads(cli(*job, "--feature", unnamed["settings"]["features"][0]).stdout)
    assert named == unnamed


def test_missing_files_are_named_as_the_cause(tmp_path, folder, cli):
    rows = manifest_rows(folder)
    rows = [
        row | {"path": f"{i}.png"} if row["gender"] == "male" else row for i, row in enumerate(rows)
    ]
    result = cli(
        "run", "--feature", "hog", "--data", write_rows(tmp_path / "m.csv", rows), status=2
    )
    assert "30 of 60 pages cannot be used" in result.stderr.splitlines()[-1]
    assert result.stderr.count("No such file") == 31
    assert "Too few writers" not in result.stderr


@posix
def test_check_under_an_ascii_locale_names_what_it_cannot_open(tmp_path, folder):
    rows = manifest_rows(folder)[:6]
    rows[0]["path"] = shutil.copy(rows[0]["path"], tmp_path / "é.png").name
    result = command("check", write_rows(tmp_path / "m.csv", rows), **ASCII)
    assert b"Traceback" not in result.stderr
    assert b"Counts in" in result.stdout


def test_csv_on_stdout_is_utf_8_whatever_the_terminal(tmp_path, folder):
    shutil.copy(folder / "pages/01_a.png", tmp_path / "é כ.png")
    result = command("predict", ".", "--csv", cwd=tmp_path, PYTHONIOENCODING="cp1252")
    assert "é כ.png," in result.stdout.decode()


@posix
@pytest.mark.parametrize("ending", ["| true", ">&-"])
@pytest.mark.parametrize("form", ["", "--csv"])
def test_a_closed_stdout_gives_no_traceback(folder, form, ending):
    line = f"'{sys.executable}' -m hwdemog predict pages/01_a.png {form} {ending}"
    result = subprocess.run(line, shell=True, cwd=folder, capture_output=True, text=True)
    assert "Error" not in result.stderr
    assert "Exception" not in result.stderr


def test_an_unbuilt_checkout_says_how_to_build_it(tmp_path):
    source = Path(hwdemog.__file__).parent
    shutil.copytree(source, tmp_path / "hwdemog", ignore=shutil.ignore_patterns("*.so", "*.pyd"))
    # Without -S, an editable install would lend its kernels.
    libraries = str(Path(np.__file__).parents[1])
    job = [sys.executable, "-S", "-m", "hwdemog", "predict", "scan.png"]
    environment = os.environ | {"PYTHONPATH": libraries}
    result = subprocess.run(job, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert result.stderr.startswith("Error: This copy of hwdemog has no compiled kernels")


@pytest.mark.parametrize("shape", [(1, 1), (5, 1), (1, 5)])
def test_obif_columns_takes_a_page_one_pixel_wide(shape):
    assert hwdemog.extract(Page.from_ink(np.ones(shape, bool)), "obif_columns").shape == (1, 484)


def test_ink_can_be_given_to_libraries_that_want_to_write(folder):
    page = hwdemog.read_page(folder / "pages/01_a.png")
    assert 0 < skeletonize(page.ink).sum() < page.ink.sum() / 2


def test_a_feature_that_writes_on_the_page_spoils_no_other(folder):
    def vandal(page):
        page.ink[:] = page.grey[:] = 1
        return [len(hwdemog.imaging.contours(page))]

    def tone(page):
        return [page.grey.mean()]

    page = hwdemog.read_page(folder / "pages/01_a.png")
    alone = hwdemog.extract(page, ["hinge", tone])
    np.testing.assert_array_equal(hwdemog.extract(page, [vandal, "hinge", tone])[:, 1:], alone)
    assert not page.ink.all()


def test_ctrl_c_stops_a_network_that_is_being_fitted(folder, cli, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(MLPClassifier, "_backprop", interrupt)
    job = ["--feature", "slant_curvature", "--classifier", "ann", "--protocol", "cv:repeats=1"]
    result = cli("run", *job, "--data", folder, "--jobs", 1, status=2)
    assert (result.stdout, result.stderr[:8]) == ("", "Stopped.")


@posix
def test_ctrl_c_does_not_wait_for_fits_on_other_threads(tmp_path, folder):
    (tmp_path / "slow.py").write_text(
        "import time, hwdemog\n"
        "def slow(task):\n    print(flush=True)\n    time.sleep(600)\n"
        "@hwdemog.hookimpl\ndef classifier():\n    return [slow]\n"
    )
    job = ["run", "--plugin", "slow.py", "--classifier", "slow", "--feature", "hog", "--jobs", "2"]
    process = subprocess.Popen(
        [*HWDEMOG, *job, "--data", folder],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    with process:
        try:
            process.stdout.readline()
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 2
        finally:
            process.kill()


def test_runs_on_several_threads_hold_the_blas_limit_and_then_give_it_back(folder):
    from sklearn.naive_bayes import GaussianNB

    def blas_threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    first_began, second_began = threading.Event(), threading.Event()
    seen = set()

    def first(task):
        first_began.set()
        second_began.wait(60)
        return GaussianNB()

    def second(task):
        second_began.set()
        thread.join(60)
        seen.update(blas_threads())
        return GaussianNB()

    def run(classifier):
        hwdemog.run("hog", "cv:folds=2,repeats=1", data=folder, classifier=classifier, jobs=1)

    before = blas_threads()
    thread = threading.Thread(target=run, args=[first])
    thread.start()
    first_began.wait(60)
    run(second)
    assert (seen, blas_threads()) == ({1}, before)


def test_a_pool_on_windows_has_at_most_61_processes(folder, monkeypatch):
    sizes = []

    def refuse(processes, *arguments):
        sizes.append(processes)
        raise OSError

    monkeypatch.setattr("hwdemog.extraction.processes.ProcessPoolExecutor", refuse)
    page = hwdemog.read_page(folder / "pages/01_a.png")
    extract = hwdemog.extract
    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(OSError):
        extract(page, "hog", processes=True, jobs=96)
    assert sizes == [61]


def test_no_private_name_of_a_library_is_imported():
    sources = Path(hwdemog.__file__).parents[1].glob("hwdemog*/**/*.py")
    lines = [line for path in sources for line in path.read_text("utf-8").splitlines()]
    imports = [line.split()[1] for line in lines if line.lstrip().startswith(("from ", "import "))]
    assert len(imports) > 100
    assert [name for name in imports if "._" in name and not name.startswith("hwdemog")] == []
