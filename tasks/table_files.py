"""Writing tables: Parquet with the exact text, or CSV that a spreadsheet cannot execute."""

from pathlib import Path

import pandas as pd

from tasks.files import replacing

_FORMULA = r"^('*[=+\-@\t\r])"
_NUMBER = r"[+-]?\d+(\.\d+)?"


def spreadsheet_safe(table: pd.DataFrame) -> pd.DataFrame:
    """The table with an apostrophe before each text cell that would run as a formula."""
    safe = table.copy()
    for name in table.select_dtypes(include=["str", "object", "category"]):
        text = table[name].astype("str")
        escaped = text.str.replace(_FORMULA, r"'\1", regex=True)
        safe[name] = escaped.mask(text.str.fullmatch(_NUMBER), text)
    return safe


def write_table(table: pd.DataFrame, path: str | Path) -> None:
    """Replace `path` with the table: Parquet if it ends in `.parquet`, else CSV."""
    with replacing(path) as scratch:
        if scratch.suffix.lower() == ".parquet":
            table.to_parquet(scratch, index=False)
        else:
            spreadsheet_safe(table).to_csv(scratch, index=False)
