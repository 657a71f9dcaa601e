"""From `--data` to samples that have names, pages and units."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from hwdemog import defaults
from hwdemog.data.columns import column_name
from hwdemog.data.manifest import read_manifest
from hwdemog.data.sample import STRUCTURE, Sample, writer_id
from hwdemog.data.table import TABLE_SUFFIXES
from hwdemog.data.units import with_units
from hwdemog.errors import HwdemogError
from hwdemog.files import PathArg
from hwdemog.images import natural_order, pages_of
from hwdemog.images.disk import as_on_disk, composed, is_file, is_folder
from hwdemog.images.formats import is_image
from hwdemog.plugins import registry
from hwdemog.plugins.parameters import signature_of

DataArg = PathArg | Sequence[PathArg] | None

_MANIFEST_NAMES = [f"manifest{suffix}" for suffix in TABLE_SUFFIXES]
_ROLE_SPELLINGS = {
    "training": "train",
    "val": "validation",
    "valid": "validation",
    "dev": "validation",
    "testing": "test",
}


@dataclass(frozen=True)
class DataSet:
    specs: list[str]  # What `--data` was.
    samples: list[Sample]  # In a fixed order, whatever the order of the files or rows.
    unmatched: list[Sample]  # Rows that name no file.
    roots: list[Path]

    @property
    def synthetic(self) -> bool:
        return any(sample.draw for sample in self.samples)

    def skipped(self, pages: Mapping[Sample, str]) -> list[dict[str, str]]:
        """These pages with their reasons, and each manifest row whose path is blank."""
        reasons = [(sample.source.name, reason) for sample, reason in pages.items()]
        for sample in self.unmatched:
            if sample.row and sample.row.cells.get("path") == "":
                reasons.append((str(sample.row), "The row names no file."))
        return [{"path": path, "reason": reason} for path, reason in reasons]


def load_data(data: DataArg = None, default: Sequence[str] = (defaults.DATA,)) -> DataSet:
    """Read and join data sets. With none given, `HWDEMOG_DATA`, or else the synthetic demo."""
    data = data or os.environ.get("HWDEMOG_DATA") or default
    if isinstance(data, str | os.PathLike):
        data = [data]
    specs = [os.fspath(each) for each in data]

    roots = []
    listed = []
    for spec in dict.fromkeys(specs):
        root, own = _read(spec)
        listed += own
        if root:
            roots.append(root)
    samples = [sample for sample in listed if sample.path is not None]
    unmatched = [sample for sample in listed if sample.path is None]
    if len({sample.draw is None for sample in samples}) > 1:
        raise HwdemogError("Synthetic and real pages cannot be joined: leave out the demo data.")

    samples = _with_distinct_names(samples)
    samples.sort(key=lambda sample: (sample.database, natural_order(sample.name)))
    return DataSet(specs, with_units(samples), unmatched, roots)


def _with_distinct_names(samples: list[Sample]) -> list[Sample]:
    """Two data sets may use one relative path for different files."""
    if _names_clash(samples):
        samples = [replace(sample, name=f"{sample.database}/{sample.name}") for sample in samples]
        if _names_clash(samples):
            samples = [replace(sample, name=sample.source.name) for sample in samples]
    return samples


def _names_clash(samples: Sequence[Sample]) -> bool:
    names = {sample.name for sample in samples}
    return len(names) < len({(sample.name, sample.source) for sample in samples})


def _read(spec: str) -> tuple[Path | None, list[Sample]]:
    """One data set's folder, if it has one, and its samples."""
    if _needs_no_folder(spec):
        reader = registry.resolve("dataset", spec)
        with reader.blamed():
            return None, _tidied(reader(None), Path(), reader.name)

    path = Path(as_on_disk(str(Path(spec).expanduser())))
    if is_image(path):
        raise HwdemogError(f"{spec} is not a table. Give a manifest or a data set's folder.")
    if is_file(path):
        root = path.parent
        database = _database_of(path)
        samples = read_manifest(path)
    elif is_folder(path):
        root = path
        database, samples = _read_folder(path)
    else:
        raise HwdemogError(f"There is no folder or manifest at {spec}.")
    if not any(sample.path for sample in samples):
        raise HwdemogError(f"{spec} lists no pages.")
    return root, _tidied(samples, root, database)


def _needs_no_folder(spec: str) -> bool:
    """Whether `spec` names a reader whose `root` defaults to None, as the demo's does."""
    if not registry.has("dataset", spec):
        return False
    reader = registry.resolve("dataset", spec)
    root, *_ = signature_of(reader.function).parameters.values()
    return root.default is None


def _read_folder(root: Path) -> tuple[str, list[Sample]]:
    """The database's name and the samples, from the folder's manifest or else from its layout."""
    manifests = [path for path in root.iterdir() if path.name.lower() in _MANIFEST_NAMES]
    if len(manifests) > 1:
        raise HwdemogError(f"{root} holds {len(manifests)} manifests. Name the one to use.")
    if manifests:
        return _database_of(manifests[0]), read_manifest(manifests[0])

    readings = dict(_readings(root))
    if not readings:
        raise HwdemogError(
            f"{root} has no manifest.csv, and is in no layout that a reader knows. "
            "Add a manifest.csv with the columns path, writer and a label such as gender."
        )
    best = max(readings, key=lambda name: _knowledge(readings[name]))
    return best, readings[best]


def _readings(root: Path) -> Iterator[tuple[str, list[Sample]]]:
    """The name and the samples of each reader that knows this layout."""
    for reader in registry.registry().of_kind("dataset"):
        with reader.blamed():
            samples = list(reader(root) or [])
        if samples:
            yield reader.name, samples


def _knowledge(samples: Sequence[Sample]) -> tuple[bool, int]:
    """Where layouts overlap, the reader that learns more from the files is the one to trust."""
    return max((bool(sample.writer), len(sample.fields)) for sample in samples)


def _database_of(manifest: Path) -> str:
    if manifest.stem.lower() == "manifest":
        return manifest.resolve().parent.name
    return manifest.stem


def _tidied(samples: Iterable[Sample], root: Path, database: str) -> list[Sample]:
    """A named sample for each page of each file, with its fields in one spelling."""
    root = Path(os.path.normpath(root))
    tidied = []
    for sample in samples:
        fields = _tidy_fields(sample.fields, database)
        if sample.path is None or sample.draw:
            tidied.append(replace(sample, fields=fields, name=str(sample.path or "")))
        else:
            tidied += _pages(sample, fields, root)
    return tidied


def _tidy_fields(given: Mapping[str, str], database: str) -> dict[str, str]:
    fields = {column_name(name): composed(str(value)).strip() for name, value in given.items()}
    fields["database"] = fields.get("database") or composed(database)
    for name in fields.keys() & STRUCTURE:
        fields[name] = fields[name].casefold()
    for name in fields.keys() & {"writer", "page"}:
        fields[name] = writer_id(fields[name])
    if "split" in fields:
        fields["split"] = _ROLE_SPELLINGS.get(fields["split"], fields["split"])
    return fields


def _pages(sample: Sample, fields: Mapping[str, str], root: Path) -> Iterator[Sample]:
    try:
        pages = pages_of(os.path.normpath(str(sample.path)))
    except HwdemogError as error:
        raise HwdemogError(f"{sample.row}: {error}" if sample.row else str(error)) from None
    for page in pages:
        path = Path(page.path)
        relative = path.relative_to(root) if path.is_relative_to(root) else path
        yield replace(
            sample,
            path=path,
            fields=fields,
            frame=page.frame,
            region=page.region,
            turn=page.turn,
            name=composed(relative.as_posix()) + page.suffix,
        )
