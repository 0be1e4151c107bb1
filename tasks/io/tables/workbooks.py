"""A sheet of an Excel workbook as tab-separated text, which is then read like any other."""

import csv
import io
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from tasks.io.tables.files import File, check_size, choose_part, reading_as


def sheet_text(file: File, part: str | None) -> File:
    # openpyxl warns of the styles and extensions that it skips.
    with reading_as(file.origin, "a workbook"), warnings.catch_warnings(action="ignore"):
        sheets = _old_sheets(file.data) if file.kind == "xls" else _sheets(file.data)
        tables, cells = {}, 0
        for name, sheet in sheets.items():
            rows = []
            for row in sheet:
                check_size(file.origin, cells=(cells := cells + max(len(row), 1)))
                rows.append(_without_empty_end(row))
            if any(rows):
                tables[name] = rows
    name, remarks = choose_part(file.origin, "sheet", list(tables), part, subject=file.subject)
    width = max(map(len, tables[name]))
    check_size(file.origin, cells=width * len(tables[name]))
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    for row in tables[name]:
        writer.writerow([*map(_spelt, row), *[""] * (width - len(row))] if row else [])
    return replace(file, data=text.getvalue().encode(), remarks=(*file.remarks, *remarks))


def _sheets(data: bytes) -> dict[str, Iterable[Sequence]]:
    """Row by row, as pandas would allocate every cell up to the farthest one."""
    import openpyxl

    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    for sheet in book.worksheets:
        sheet.reset_dimensions()
    return {sheet.title: sheet.values for sheet in book.worksheets}


def _old_sheets(data: bytes) -> dict[str, Iterable[Sequence]]:
    import xlrd

    def value(cell: Any) -> Any:
        if cell.ctype == xlrd.XL_CELL_DATE:
            return xlrd.xldate_as_datetime(cell.value, book.datemode)
        failed = cell.ctype == xlrd.XL_CELL_ERROR
        return xlrd.error_text_from_code[cell.value] if failed else cell.value

    book = xlrd.open_workbook(file_contents=data, ragged_rows=True, logfile=io.StringIO())
    return {sheet.name: [list(map(value, row)) for row in sheet] for sheet in book}


def _without_empty_end(row: Sequence) -> Sequence:
    return row[: max((end for end, cell in enumerate(row, 1) if cell not in (None, "")), default=0)]


def _spelt(value: Any) -> str:
    if value is None or isinstance(value, str):
        return " ".join((value or "").replace("\t", " ").splitlines())
    return str(value).removesuffix(".0").removesuffix(" 00:00:00")
