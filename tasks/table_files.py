"""Writing tables: Parquet with the exact text, or CSV that a spreadsheet cannot execute."""

import csv
from pathlib import Path

import pandas as pd

from tasks.errors import InputError
from tasks.files import replacing

_FORMULA = r"'*(?:\s*[=+\-@]|[\t\r])"
_NUMBER = r"[+-]?[0-9]+(\.[0-9]+)?"
# Unquoted, these would be trimmed, taken for a comment, or split where `;` separates cells.
_NEEDS_QUOTES = r"^[\s\p{Z}#%]|[\s\p{Z}]$|[;|\t\r]"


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
    ending = Path(path).suffix.lower()
    if ending in (".xlsx", ".xls", ".ods", ".json"):
        raise InputError(f"Cannot write {path} in that format. End the name in .csv or .parquet.")
    with replacing(path) as scratch:
        if ending == ".parquet":
            table.to_parquet(scratch, index=False)
            return
        safe = spreadsheet_safe(table)
        texts = [_names(safe), *(safe.iloc[:, place] for place in _text_columns(safe))]
        awkward = any(text.str.contains(_NEEDS_QUOTES).any() for text in texts)
        safe.to_csv(
            scratch,
            index=False,
            sep="\t" if ending == ".tsv" else ",",
            quoting=csv.QUOTE_NONNUMERIC if awkward else csv.QUOTE_MINIMAL,
        )


def _with_escapes(text: pd.Series) -> pd.Series:
    escaped = text.str.replace(f"^({_FORMULA})", r"'\1", regex=True)
    return escaped.mask(text.str.fullmatch(_NUMBER), text)


def _names(table: pd.DataFrame) -> pd.Series:
    return pd.Series(list(map(str, table.columns)), dtype="str")


def _text_columns(table: pd.DataFrame) -> list[int]:
    return [place for place, dtype in enumerate(table.dtypes) if dtype.kind in "OU"]
