"""Files of what is known about nodes: tables, JSON groups, and rows named in a first line."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from pydantic import field_validator

from tasks.geometry.map_columns import cells_of, column_among, indexed_by_node, read_labels
from tasks.io.options import ReadOptions
from tasks.io.read import Cells, are_missing, are_numbers, plain_name, read_cells, read_text
from tasks.support.errors import InputError
from tasks.support.input_file import InputFile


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
    """The file's columns, indexed by label. Those that hold only numbers are numeric."""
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
    if (are_numbers(text) | are_missing(text)).all():
        return cells.numbers(name)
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
