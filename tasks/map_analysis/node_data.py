"""What is known about nodes, brought into a map's order."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from tasks.graph.graph import Graph, find_labels
from tasks.io.read import fold
from tasks.support.errors import InputError, suggestion

FEWEST_KNOWN = 3


def rows_for(
    labels: pd.Index, table: pd.DataFrame | None, graph: Graph | None = None
) -> pd.DataFrame:
    """A row for each label: the graph's attributes, and the columns of a table indexed by label.

    Names that find no exact partner may differ in letter case and zero padding: VA01 is va1.
    """
    known = pd.DataFrame(dict(graph.attributes) if graph else {}, pd.RangeIndex(len(labels)))
    if table is None:
        return known
    found = find_labels(labels, table.index)
    lost, spare = np.flatnonzero(found < 0), np.setdiff1d(np.arange(len(table)), found)
    partners = _by_loose_name(table.index, spare).reindex(
        (own := _by_loose_name(labels, lost)).index
    )
    found[own.to_numpy()] = partners.fillna(-1)
    matched = table.reset_index(drop=True).reindex(found).reset_index(drop=True)
    return known.drop(columns=matched.columns, errors="ignore").join(matched)


def numbers_in(known: pd.DataFrame, names: Sequence[str], placed: np.ndarray) -> pd.DataFrame:
    """The named columns, which must hold numbers."""
    numbers = pd.DataFrame(index=known.index)
    for name in names:
        column = column_in(known, name, placed, FEWEST_KNOWN)
        numbers[name] = pd.to_numeric(column, errors="coerce").astype(float)
        if len(text := column[numbers[name].isna() & column.notna()]):
            raise InputError(
                f"The column {name!r} holds {text.iloc[0]!r}, which is not a number. Correct it "
                "or, if the column names groups, use it as 'groups'."
            )
    return numbers


def text_in(
    known: pd.DataFrame, name: str, placed: np.ndarray, fewest: int = FEWEST_KNOWN
) -> pd.Series:
    """The named column as text, which `fewest` of the placed nodes must have."""
    return column_in(known, name, placed, fewest).convert_dtypes().astype("str")


def column_in(known: pd.DataFrame, name: str, placed: np.ndarray | slice, fewest: int) -> pd.Series:
    """The named column, in any letter case, which `fewest` of the placed nodes must have."""
    alike = [each for each in known if each == name] or [
        each for each in known if fold(each) == fold(name)
    ]
    if not alike:
        advice = suggestion(name, known) if len(known.columns) else "Give a table of node data."
        raise InputError(f"The nodes have no column {name!r}. {advice}")
    column = known[alike[0]].mask(known[alike[0]] == "")
    if (count := int(column[placed].notna().sum())) < fewest:
        raise InputError(
            f"The column {name!r} has a value for {count} of the map's nodes, and needs "
            f"{fewest}. Check that the table names its nodes as the map does."
        )
    return column


def _by_loose_name(labels: pd.Index, positions: np.ndarray) -> pd.Series:
    """Positions by a name without case and zero padding, where that is unique."""
    names = pd.Index([str(label).casefold() for label in labels[positions]], dtype="str")
    loose = names.str.replace(r"(^|[^0-9.])0+([0-9])", r"\1\2", regex=True)
    return pd.Series(positions, loose)[~loose.duplicated(keep=False)]
