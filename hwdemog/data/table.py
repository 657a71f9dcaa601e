"""Read a table as people save one: CSV with any usual separator, or a workbook."""

import csv
import io
import re
from collections.abc import Collection, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

from hwdemog.errors import HwdemogError, some
from hwdemog.files import PathArg, unguarded

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", *_WORKBOOKS)

_TITLE_ROWS = 50
_MISSING = {"", "na", "n/a", "#n/a", "n.a.", "nan", "null", "-", "--", "?", "unknown"}
_MISSING |= {"#div/0!", "#name?", "#null!", "#num!", "#ref!", "#value!"}
_ALIASES = {
    **dict.fromkeys(["file", "filename", "file_name", "filepath", "file_path", "image"], "path"),
    **dict.fromkeys(["wid", "writer_id", "writerid", "author", "author_id"], "writer"),
    **dict.fromkeys(["participant", "participant_id", "subject_id"], "writer"),
    "set": "split",
}

_Grid = list[list[str]]


class Row(NamedTuple):
    """Cells by column name. Names are in lower case, with _ for spaces; a missing value is ""."""

    cells: Mapping[str, str]
    file: str
    number: int  # As a spreadsheet shows it.

    def __str__(self) -> str:
        return f"{self.file}, row {self.number}"


class MissingColumnsError(HwdemogError):
    """The file is a table of something else."""


class NotTextError(HwdemogError):
    """The file cannot be read, so what it is a table of is unknown."""


def read_table(path: PathArg, required: Collection[str]) -> list[Row]:
    """The rows under the header that names the `required` columns."""
    path = Path(path)
    workbook = path.suffix.lower() in _WORKBOOKS
    try:
        grids = list(_sheets(path) if workbook else _splittings(path, required))
    except UnicodeDecodeError:
        raise NotTextError(f"{path} is not UTF-8 text. Save it as 'CSV UTF-8'.") from None
    except OSError as error:
        raise HwdemogError(f"Cannot read {path}: {error.strerror or error}.") from None

    found = [(grid, start) for grid in grids if (start := _header_row(grid, required)) is not None]
    if not found:
        raise MissingColumnsError(f"{path} has no header row that names {' and '.join(required)}.")
    if len(found) > 1 and workbook:
        raise HwdemogError(f"{path} has such a table on {len(found)} sheets. Keep one of them.")
    grid, start = max(found, key=lambda each: len(each[0][each[1]]))
    return list(_rows(path, grid, start))


def column_name(header: str) -> str:
    """How a header is spelled in `Row.cells` and `Sample.fields`."""
    return re.sub(r"[\s_-]+", "_", header.strip().strip("\ufeff").casefold())


def rows_named(rows: Collection[Row]) -> str:
    """`labels.csv, rows 14 and 92`."""
    places = []
    for file in sorted({row.file for row in rows}):
        *firsts, last = numbers = sorted({row.number for row in rows if row.file == file})
        listed = some(numbers, 8) if len(numbers) > 8 else f"{some(firsts, 8)} and {last}"
        places.append(f"{file}, rows {listed}" if firsts else f"{file}, row {last}")
    return "; ".join(places)


def _splittings(path: Path, required: Collection[str]) -> Iterator[_Grid]:
    """The text, split by each separator that reveals the header."""
    text = path.read_text(encoding="utf-8-sig")
    for separator in ",;\t|":
        split = partial(csv.reader, delimiter=separator, skipinitialspace=True)
        opening = [line[:10_000] for line in text.split("\n", _TITLE_ROWS)[:_TITLE_ROWS]]
        if _header_row([next(split([line]), []) for line in opening], required) is None:
            continue
        # A quote that is never closed would swallow the rows after it, and this last one too.
        try:
            *rows, end = split(io.StringIO(f"{text}\nend"))
        except csv.Error as error:
            raise HwdemogError(f"{path}: {error}. Is a quote never closed?") from None
        if end != ["end"]:
            raise HwdemogError(f"{path}, row {len(rows) + 1} opens a quote that is never closed.")
        yield [[unguarded(cell) for cell in row] for row in rows]


def _sheets(path: Path) -> Iterator[_Grid]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(path.read_bytes())) as workbook:
            for name in workbook.sheet_names:
                sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
                rows = sheet.to_python(skip_empty_area=False)
                # A merged cell shows its value beside every row that it spans.
                for (top, left), (bottom, _) in sheet.merged_cell_ranges or []:
                    for row in rows[top + 1 : bottom + 1]:
                        row[left : left + 1] = rows[top][left : left + 1]
                yield [[_text(cell) for cell in row] for row in rows]
    except CalamineError as error:
        raise HwdemogError(f"Cannot read the workbook {path}: {error}.") from None


def _text(cell: object) -> str:
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)


def _header(cells: list[str]) -> list[str]:
    names = [column_name(cell) for cell in cells]
    for i, name in enumerate(names):
        if name in _ALIASES and _ALIASES[name] not in names:
            names[i] = _ALIASES[name]
    return names


def _header_row(grid: _Grid, required: Collection[str]) -> int | None:
    matches = (i for i, row in enumerate(grid[:_TITLE_ROWS]) if set(required) <= set(_header(row)))
    return next(matches, None)


def _rows(path: Path, grid: _Grid, start: int) -> Iterator[Row]:
    names = _header(grid[start])
    if twice := [name for name in names if name and names.count(name) > 1]:
        raise HwdemogError(f"{path}, row {start + 1}: two columns are named {twice[0]}.")
    for number, raw in enumerate(grid[start + 1 :], start + 2):
        cells = [cell.strip() for cell in raw]
        if not any(cells) or raw == grid[start]:
            continue
        if any(cells[len(names) :]):
            raise HwdemogError(
                f"{path}, row {number} has more cells than the header. "
                "Put quotes around any value that holds the separator."
            )
        values = ["" if cell.casefold() in _MISSING else cell for cell in cells]
        values += [""] * (len(names) - len(values))
        yield Row({n: v for n, v in zip(names, values, strict=False) if n}, str(path), number)
