"""Time and peak memory on very many and very large pages, all synthetic: python benchmarks/scale.py

It needs Linux, 2 GB of disk and about half an hour. Name `pages` or `collections` to run one half.
"""

import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from PIL import Image

from hwdemog.data import load_data
from hwdemog.reports.table import Table, markdown

ALL = ["--feature", "siddiqi2015", "--feature", "multiscale", "--feature", "obif_histogram"]


def measured(folder, *arguments):
    """Seconds, peak GiB and exit status of one command."""
    start, environment = time.perf_counter(), os.environ | {"HWDEMOG_CACHE": str(folder / "cache")}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen(
        [sys.executable, "-m", "hwdemog", *arguments], env=environment, **quiet
    )
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    return [
        f"{seconds:.1f}",
        f"{usage.ru_maxrss / 2**20:.2f}",
        str(os.waitstatus_to_exitcode(status)),
    ]


def draw(kind, side, path):
    if kind == "writing":
        block = Image.fromarray(load_data("demo:writers=1").samples[3].draw()).resize((3840, 1280))
        image = Image.fromarray(np.tile(block, (10, 4))[:side, :side]).convert("RGB")
    elif kind == "noise":
        image = Image.fromarray(np.random.default_rng(0).integers(0, 256, (side, side), np.uint8))
    else:
        image = Image.fromarray(np.tile(np.uint8([[0, 255], [255, 0]]), (side // 2, side // 2)))
    image.save(path, compress_level=1)


def pages(folder):
    for kind, side in [
        ("writing", 11_832),
        *((k, s) for k in ("noise", "checks") for s in (2000, 4000, 8000)),
    ]:
        with ProcessPoolExecutor(1) as pool:  # A child's peak memory starts from its parent's.
            pool.submit(draw, kind, side, folder / "page.png").result()
        for prepare in ("robust", "paper"):
            job = ["extract", folder / "page.png", *ALL, "--prepare", prepare, "--no-cache"]
            cost = measured(folder, *job, "--out", folder / "out.npz", "--overwrite")
            yield [f"{kind}, {side**2 / 1e6:.0f} Mpx, {prepare}", *cost]


def collections(folder):
    job = ["--data", "demo:writers=10000"]
    yield ["run, 40,000 pages, cold", *measured(folder, "run", *job)]
    yield ["run, cached", *measured(folder, "run", *job)]
    yield ["train, cached", *measured(folder, "train", *job, "--out", folder / "m")]


if __name__ == "__main__":
    for part in (pages, collections):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with tempfile.TemporaryDirectory() as scratch:
                rows = list(part(Path(scratch)))
            header = ["Job", "Seconds", "Peak GiB", "Exit status"]
            print(markdown(Table(f"Synthetic {part.__name__}", header, rows)), flush=True)
