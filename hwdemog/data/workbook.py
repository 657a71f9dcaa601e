"""The cells of a workbook, as text."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
lazy from xml.etree import ElementTree
lazy from zipfile import ZipFile

lazy from python_calamine import CalamineError, CalamineWorkbook, MergedCellsNotSupported

from hwdemog.errors import HwdemogError

Grid = list[list[str]]

_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # A zip, as .xlsx and .ods are; an old .xls.
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


class _Merge(NamedTuple):
    """A cell that spans the rows from `top` to `bottom`, inclusive."""

    top: int
    bottom: int
    column: int


def is_workbook(content: bytes) -> bool:
    return content.startswith(_SIGNATURES)


def sheets(path: Path, content: bytes) -> Iterator[Grid]:
    """Each sheet's rows. A merged cell shows its value beside every row that it spans."""
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as workbook:
            for name in workbook.sheet_names:
                try:
                    sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
                    ranges = sheet.merged_cell_ranges
                    merges = [_Merge(top, bottom, left) for (top, left), (bottom, _) in ranges]
                except MergedCellsNotSupported:
                    sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
                    merges = list(_ods_merges(content, name))
                yield _grid(sheet.to_python(skip_empty_area=False), merges)
    except CalamineError as error:
        raise HwdemogError(f"Cannot read the workbook {path}: {str(error).rstrip('.')}.") from None


def _grid(rows: list[list[Any]], merges: list[_Merge]) -> Grid:
    for top, bottom, column in merges:
        for row in rows[top + 1 : bottom + 1]:
            row[column : column + 1] = rows[top][column : column + 1]
    return [[_text(cell) for cell in row] for row in rows]


def _text(cell: object) -> str:
    is_whole = isinstance(cell, float) and cell.is_integer()
    return f"{cell:.0f}" if is_whole else str(cell)


def _ods_merges(content: bytes, sheet_name: str) -> Iterator[_Merge]:
    """The merged cells in one sheet of an .ods, which calamine does not report."""
    with ZipFile(io.BytesIO(content)) as archive:
        xml = archive.read("content.xml")
    if b"number-rows-spanned" not in xml:
        return
    tables = ElementTree.fromstring(xml).iter(f"{_ODS}table")
    table = next(each for each in tables if each.get(f"{_ODS}name") == sheet_name)
    top = 0
    for row in table.iter(f"{_ODS}table-row"):
        column = 0
        for cell in row:
            span = int(cell.get(f"{_ODS}number-rows-spanned", 1))
            if span > 1:
                yield _Merge(top, top + span - 1, column)
            column += int(cell.get(f"{_ODS}number-columns-repeated", 1))
        top += int(row.get(f"{_ODS}number-rows-repeated", 1))
