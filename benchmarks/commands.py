"""Time commands beside another installation: python benchmarks/commands.py DATA PYTHON [WORD...]

DATA holds csafe/ and hhd/, and PYTHON belongs to an environment with another version of hwdemog.
Each time is the best of the tries that fit in a few seconds, taken in turns. Words choose jobs.
"""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from timeit import repeat

import numpy as np
from PIL import Image

from hwdemog.reports.table import Table, markdown

PATIENCE = 20  # Seconds.
BYTECODE = tempfile.TemporaryDirectory()  # As pip leaves a package: compiled.


def jobs(data):
    """Each job's arguments, and whether its features are cached."""
    page = min((data / "csafe/pages").iterdir())
    main = ["run", "--feature", "obif_columns", "--protocol", "icfhr2016"]
    write = ["--overwrite", "--out"]
    csafe = ["--data", data / "csafe"]
    return {
        "--help": (["--help"], False),
        "list": (["list"], False),
        "predict, one A4 page": (["predict", page], False),
        "inspect": (["inspect", page, *write, "page.html"], False),
        "check CSAFE": (["check", data / "csafe"], False),
        "the main job, cold": (main, False),
        "the main job, cached": (main, True),
        "run on CSAFE, cold": (["run", *csafe], False),
        "train on CSAFE, cached": (["train", *csafe, *write, "m"], True),
        "run on 2,800 synthetic pages, cached": (["run", "--data", "demo:writers=700"], True),
    }


def seconds(python, arguments, folder, cache):
    environment = os.environ | {"HWDEMOG_CACHE": str(cache), "PYTHONPYCACHEPREFIX": BYTECODE.name}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    command = [python, "-m", "hwdemog", *arguments]
    start = time.perf_counter()
    result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert result.returncode < 2, result.stderr
    return time.perf_counter() - start


def best_times(arguments, cached, pythons):
    times = [[] for _ in pythons]
    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(scratch, str(number)) for number in range(len(pythons))]
        for python, folder in zip(pythons, folders, strict=True):
            folder.mkdir()
            if cached:
                seconds(python, arguments, folder, folder / "warm")
        began = time.perf_counter()
        while time.perf_counter() - began < PATIENCE:
            for python, folder, own in zip(pythons, folders, times, strict=True):
                cache = folder / ("warm" if cached else str(len(own)))
                own.append(seconds(python, arguments, folder, cache))
    return np.array([min(own) for own in times])


def commands(data, pythons, words):
    rows = []
    for name, job in jobs(data).items():
        if any(word in name for word in words):
            ours, theirs = best_times(*job, pythons)
            rows.append([name, f"{ours:.2f}", f"{ours / theirs:.2f}x"])
            print(*rows[-1], sep="\t", file=sys.stderr)
    return Table("Commands", ["Job", "Seconds", "Against the other"], rows)


def further_pages(data, pythons):
    """What one more page adds to `predict` on one core, beyond Pillow's time to decode it."""
    rows = []
    for name in ("csafe", "hhd"):
        first, *further = sorted((data / name / "pages").iterdir())[::4][:41]
        one, many = (
            best_times(["predict", *pages, "--jobs", "1"], False, pythons)
            for pages in ([first], [first, *further])
        )
        decoding = min(repeat(partial(decode, further), number=1))
        ours, theirs = many - one - decoding
        each = f"{1000 * ours / len(further):.0f}"
        rows.append([name, each, f"{ours / decoding:.1f}x", f"{ours / theirs:.2f}x"])
    header = ["Pages", "Milliseconds", "Against decoding", "Against the other"]
    return Table("Each further page in predict", header, rows)


def decode(paths):
    for path in paths:
        Image.open(path).load()


if __name__ == "__main__":
    data = Path(sys.argv[1]).resolve()
    pythons = sys.executable, Path(sys.argv[2]).absolute()
    words = sys.argv[3:] or [""]
    with tempfile.TemporaryDirectory() as scratch:
        for python in pythons:  # So that no job is timed while Python compiles its libraries.
            seconds(python, ["run", "--data", "demo:writers=30"], scratch, scratch)
    print(markdown(commands(data, pythons, words)))
    if any(word in "predict" for word in words):
        print(markdown(further_pages(data, pythons)))
