"""Writing tables: Parquet with the exact text, or CSV that a spreadsheet cannot execute."""

import csv
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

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
            _to_csv(part, scratch, header=place == 0, sep=separator, mode="a")


def csv_text(table: pd.DataFrame, *, header: bool = True) -> str:
    return _to_csv(table, None, header=header, lineterminator="\n")


def _to_csv(table: pd.DataFrame, path: Path | None, **options: Any) -> Any:
    safe = spreadsheet_safe(table)
    texts = [_names(safe), *(safe.iloc[:, place] for place in _text_columns(safe))]
    awkward = any(text.str.contains(_NEEDS_QUOTES).any() for text in texts)
    quoting = csv.QUOTE_NONNUMERIC if awkward else csv.QUOTE_MINIMAL
    return safe.to_csv(path, index=False, quoting=quoting, **options)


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
