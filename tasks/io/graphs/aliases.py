"""Renaming nodes through a table of old and new names."""

from pathlib import Path

import pandas as pd

from tasks.io.tables.table import read_cells
from tasks.support.errors import InputError, excerpt, option


def read_aliases(path: str | Path, columns: str | None = None) -> pd.DataFrame:
    """The distinct pairs `old`, `new` of an alias table. Ensembl ids lose their version."""
    cells = read_cells(path, expected=columns.split(",") if columns else (), header=None)
    if columns is None and cells.rows.shape[1] != 2:
        raise InputError(
            f"{path} has the columns {', '.join(cells.rows.columns)}. An alias table needs two: "
            f"name those of the old and the new names, such as {option('alias_columns', '1,2')}."
        )
    old, new = (cells.rows[name].astype("str") for name in cells.two_columns(columns or "1,2"))
    pairs = pd.DataFrame({"old": _unversioned(old), "new": _unversioned(new)}).dropna()
    return pairs[~pairs.isin(["", "-"]).any(axis="columns")].drop_duplicates()


def _unversioned(names: pd.Series) -> pd.Series:
    return names.str.replace(r"^(ENS[A-Z]+[0-9]{11})\.[0-9]+$", r"\1", regex=True)


def rename(labels: pd.Index, path: Path, columns: str | None) -> tuple[pd.Index, str]:
    """The new labels, and a remark. A label with no new name, or several, stays as it is."""
    pairs = read_aliases(path, columns)
    several = pairs["old"].duplicated(keep=False)
    own = pd.Series(list(map(str, labels)), dtype="str")
    old = _unversioned(own)
    new = old.map(pairs[~several].set_index("old")["new"])
    ambiguous = old.isin(pairs["old"][several])
    if new.isna().all() and ambiguous.any():
        raise InputError(
            f"{path} renames no node: it has several new names for each, such as "
            f"{excerpt(own[ambiguous].iloc[0])}. Give a table with one name a node."
        )
    if new.isna().all():
        raise InputError(
            f"{path} renames no node: the graph has labels such as {excerpt(own[0])}. "
            f"Name the columns of old and new names with {option('alias_columns', 'OLD,NEW')}."
        )
    renamed = pd.Index(new.fillna(own), dtype="str")
    parts = [f"Renamed {new.notna().sum():,} of {len(own):,} nodes"]
    for which, what in ((new.isna() & ~ambiguous, "no alias"), (ambiguous, "several aliases")):
        if which.any():
            example = excerpt(own[which].iloc[0])
            parts.append(f"{which.sum():,} with {what}, such as {example}, keep their label")
    if (merged := renamed.duplicated()).any():
        example = excerpt(renamed[merged][0])
        parts.append(f"{merged.sum():,} merged into a node of the same name, such as {example}")
    return renamed, "; ".join(parts) + "."
