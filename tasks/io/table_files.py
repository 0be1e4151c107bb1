"""Writing tables: Parquet with the exact text, or CSV that a spreadsheet cannot execute."""

import csv
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from tasks.support.files import check_table_name, replacing

_FORMULA = r"'*(?:\s*[=+\-@]|[\t\r])"
_NUMBER = r"[+-]?[0-9]+(\.[0-9]+)?"
# Unquoted, these would be trimmed, taken for a comment, or split where `;` separates cells.
_BLANK = "\\s\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000"
_NEEDS_QUOTES = rf"^[{_BLANK}#%]|[{_BLANK}]$|[;|\t\r\n]"


def spreadsheet_safe(table: pd.DataFrame) -> pd.DataFrame:
    """The table with an apostrophe before each text cell or name that would run as a formula."""
    safe = table.copy()
    for place in _text_columns(table):
        safe.isetitem(place, _with_escapes(table.iloc[:, place].astype("str")))
    return safe.set_axis(_with_escapes(_names(table)), axis="columns")


def without_escapes(text: pd.Series) -> pd.Series:
    """Undo `spreadsheet_safe` on a column of text."""
    if not text.str.startswith("'").any():
        return text
    return text.str.replace(f"^'({_FORMULA})", r"\1", regex=True)


def write_table(table: pd.DataFrame, path: str | Path) -> None:
    """Replace `path` with the table: Parquet if it ends in `.parquet`, else CSV."""
    write_tables([table], path)


def write_tables(parts: Iterable[pd.DataFrame], path: str | Path) -> None:
    """As `write_table`, for a table that comes in one or more parts with the same columns."""
    check_table_name(Path(path))
    with replacing(path) as scratch:
        if Path(path).suffix.lower() == ".parquet":
            _write_parquet(iter(parts), scratch)
            return
        separator = "\t" if ".tsv" in Path(path).name.lower()[-8:] else ","
        for place, part in enumerate(parts):
            cells = _bare_cells(part) if scratch.suffix in (".csv", ".tsv") else None
            rest = part if cells is None else part[:0]
            _to_csv(rest, scratch, header=place == 0, sep=separator, mode="a")
            if cells is not None:
                style = {"include_header": False, "delimiter": separator, "quoting_style": "none"}
                with scratch.open("ab") as file:
                    arrow_csv.write_csv(cells, file, arrow_csv.WriteOptions(**style))


def csv_text(table: pd.DataFrame, *, header: bool = True) -> str:
    return _to_csv(table, None, header=header)


def _to_csv(table: pd.DataFrame, path: Path | None, **options: Any) -> Any:
    safe = spreadsheet_safe(table)
    texts = [_names(safe), *(safe.iloc[:, place] for place in _text_columns(safe))]
    awkward = any(text.str.contains(_NEEDS_QUOTES).any() for text in texts)
    quoting = csv.QUOTE_NONNUMERIC if awkward else csv.QUOTE_MINIMAL
    return safe.to_csv(path, index=False, quoting=quoting, lineterminator="\n", **options)


def _bare_cells(table: pd.DataFrame) -> pa.Table | None:
    """A table of numbers and text that needs no quotes, which Arrow writes several times faster."""
    # A lone empty cell needs quotes, or its row would be a blank line.
    if table.shape[1] < 2 or _names(table).str.contains(_NEEDS_QUOTES).any():
        return None
    columns = []
    for _, column in spreadsheet_safe(table).items():
        if column.dtype in (np.float32, np.float64):
            columns.append(_float_text(column.to_numpy()))
        elif column.dtype.kind in "iu" or (
            column.dtype == "str" and not column.str.contains(f'[,"]|{_NEEDS_QUOTES}').any()
        ):
            columns.append(pa.array(column))
        else:
            return None
    return pa.table(columns, names=[""] * len(columns))


def _float_text(values: np.ndarray) -> pa.Array:
    """As pandas writes them. Arrow has the same digits, but its own whole numbers and exponents."""
    text, size = pa.array(values, from_pandas=True).cast(pa.large_string()), np.abs(values)
    odd = (size <= 1e-4) | (size >= 1e6) | (values == np.round(values))
    bits, which = np.unique(values[odd].view(f"i{values.itemsize}"), return_inverse=True)
    spelt = pa.array(bits.view(values.dtype).astype(str).tolist(), text.type).take(which)
    return pc.replace_with_mask(text, pa.array(odd), spelt)


def _write_parquet(parts: Iterator[pd.DataFrame], path: Path) -> None:
    import pyarrow.parquet as parquet

    first = pa.Table.from_pandas(next(parts), preserve_index=False)
    with parquet.ParquetWriter(path, first.schema) as writer:
        writer.write_table(first)
        for part in parts:
            writer.write_table(pa.Table.from_pandas(part, first.schema, preserve_index=False))


def _with_escapes(text: pd.Series) -> pd.Series:
    escaped = text.str.replace(f"^({_FORMULA})", r"'\1", regex=True)
    return escaped.mask(text.str.fullmatch(_NUMBER), text)


def _names(table: pd.DataFrame) -> pd.Series:
    return pd.Series(list(map(str, table.columns)), dtype="str")


def _text_columns(table: pd.DataFrame) -> list[int]:
    return [place for place, dtype in enumerate(table.dtypes) if dtype.kind in "OU"]
