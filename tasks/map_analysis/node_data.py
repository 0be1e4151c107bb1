"""What is known about nodes: read from tables or JSON groups, and brought into a map's order."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from pydantic import field_validator

from tasks.geometry.map_columns import cells_of, column_among, indexed_by_node, read_labels
from tasks.graph.graph import Graph, find_labels
from tasks.io.options import ReadOptions
from tasks.io.read import Cells, are_missing, are_numbers, fold, plain_name, read_cells, read_text
from tasks.support.errors import InputError, suggestion
from tasks.support.input_file import InputFile

FEWEST_KNOWN = 3
# Digits that a number would not keep, as in the postcode 01004.
_CODE = r"0[0-9]+|[0-9]{16,}"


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


class NodeFile(InputFile):
    """A table with a row for each node, or JSON `{group: [node, ...]}`, which gives `group`."""

    node: str | None = None
    """The column of labels; by default `node`, or else the first."""
    where: tuple[str, ...] = ()
    """Keep the rows that meet every condition, such as `year=2006`."""
    columns: dict[str, str] = {}  # noqa: RUF012
    """Keep only these, as `new name: name or position`."""
    logarithm: bool = False
    """Take the natural logarithm of the columns kept."""
    names_in_first_line: bool = False
    """The rows have no labels: a first line, `#A B C`, lists them in order."""

    @field_validator("where", mode="before")
    @classmethod
    def _check_conditions(cls, given: Any) -> tuple[str, ...]:
        return ReadOptions(where=given).where

    def at(self, time: str) -> Self:
        """With `{time}` filled in, in `where` and `columns`."""
        where = tuple(each.replace("{time}", time) for each in self.where)
        columns = {new: old.replace("{time}", time) for new, old in self.columns.items()}
        return self.model_copy(update={"where": where, "columns": columns})


def read_node_file(file: NodeFile) -> pd.DataFrame:
    """The file's columns, indexed by label. Those of numbers, but not of codes, are numeric."""
    path = file.local()
    if plain_name(path).suffix.lower() == ".json":
        return _json_groups(path).to_frame("group")
    if file.names_in_first_line:
        cells = _named_in_first_line(path)
    else:
        expected = [*file.columns.values(), *filter(None, [file.node])]
        cells = read_cells(path, expected=expected, subject="nodes")
    cells = cells.where(file.where)
    node = cells.name_of(file.node or column_among(cells, "node") or "1")
    kept = {new: cells.name_of(old) for new, old in file.columns.items()}
    kept = kept or {name: name for name in cells.rows if name != node}
    cells = cells.keep(~cells.rows.duplicated([node, *kept.values()]).to_numpy())
    values = {new: _values(cells, old, file.logarithm) for new, old in kept.items()}
    return pd.DataFrame(values, read_labels(cells, node))


def read_node_data(source: Any) -> pd.DataFrame:
    """By label: a DataFrame, a file, or a dict with the keys of `NodeFile`."""
    if not isinstance(source, str | Path | Mapping):
        return indexed_by_node(source, "node_data")
    options = dict(source) if isinstance(source, Mapping) else {"path": source}
    if isinstance(options.get("path"), Path):
        options["path"] = str(options["path"])
    return read_node_file(NodeFile.from_block(options, None))


def read_groups(source: Any) -> pd.Series:
    """Each node's group: by label, from JSON, or from a table's `group` or only column."""
    if isinstance(source, Mapping | pd.Series):
        source = pd.DataFrame(source.items(), columns=["node", "group"])
    if isinstance(source, str | Path) and plain_name(source).suffix.lower() == ".json":
        return _json_groups(Path(source))
    cells = cells_of(source, "groups", expected=("node", "group"), header=None, subject="nodes")
    node = cells.name_of(column_among(cells, "node") or "1")
    others = [name for name in cells.rows if name != node]
    if len(others) != 1 and not column_among(cells, "group"):
        raise InputError(
            f"{cells.origin} has the columns {', '.join(list(cells.rows)[:8])}. "
            "Name the one that holds the groups 'group'."
        )
    groups = cells.rows[column_among(cells, "group") or others[0]].astype("str")
    return groups.mask(groups == "").set_axis(read_labels(cells, node))


def _values(cells: Cells, name: str, logarithm: bool) -> Any:
    if logarithm:
        numbers = cells.numbers(name)
        return np.log(np.where(numbers > 0, numbers, np.nan))
    text = cells.rows[name].astype("str")
    missing = are_missing(text)
    if (are_numbers(text) | missing).all():
        return text.mask(missing).array if text.str.fullmatch(_CODE).any() else cells.numbers(name)
    return text.array


def _named_in_first_line(path: Path) -> Cells:
    names = read_text(path).line(0).lstrip("#").split()
    rows = read_cells(path, header=False).rows
    if len(names) != len(rows):
        raise InputError(
            f"{path}, line 1: it lists {len(names)} names for {len(rows)} rows. "
            "Make them agree, or leave out names_in_first_line."
        )
    return Cells(str(path), rows.assign(node=names))


def _json_groups(path: Path) -> pd.Series:
    try:
        groups = json.loads(read_text(path).data)
    except ValueError as error:
        raise InputError(f"{path} is not JSON: {error}.") from error
    if not (isinstance(groups, dict) and all(isinstance(each, list) for each in groups.values())):
        raise InputError(f'{path} should list groups, as in {{"group": ["node", "node"]}}.')
    # A member that is itself a group belongs to a coarser grouping. But a number is a node, and so
    # is the member after which a group is named.
    nested = {name for name, own in groups.items() if not (name.isdecimal() or name in own)}
    found: dict[str, str] = {}
    for group, members in groups.items():
        for node in (str(member) for member in members if str(member) not in nested):
            if found.setdefault(node, group) != group:
                raise InputError(
                    f"{path}: {node!r} is in both {found[node]!r} and {group!r}. Keep one."
                )
    return pd.Series(found, dtype="str")
