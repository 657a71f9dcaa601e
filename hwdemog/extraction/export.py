"""Descriptors as files for other programs."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from hwdemog.extraction.batch import Batch
from hwdemog.files import PathArg, replacing, write_csv


def write_npz(path: PathArg, batch: Batch, names: Sequence[str]) -> None:
    kept = list(batch.facts)
    features = batch.values[kept] if batch.failures else batch.values
    with replacing(path) as file:
        np.savez(file, features=features, paths=[names[i] for i in kept], columns=batch.columns)


def write_table(path: PathArg, batch: Batch, names: Sequence[str]) -> None:
    rows = ([names[i], *batch.values[i].tolist()] for i in batch.facts)
    write_csv(path, chain([["path", *batch.columns]], rows))


WRITERS = {".npz": write_npz, ".csv": write_table}
