"""Reading a results folder: its tables are all that is needed."""

import logging
from collections.abc import Iterator, Mapping
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from runner.planning.plan import table_name
from runner.storage.folder import Folder
from runner.storage.records import TableLabel, latest_run, read_label
from tasks.support.errors import InputError, suggestion

_log = logging.getLogger("geodesica")


class Tables(Mapping[str, pd.DataFrame]):
    """A results folder's tables by name, as they were when it was opened."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.labels = _labels(folder)
        """By experiment: how it was run, and which rows are absent."""
        names = [
            table_name(label.experiment, table)
            for label in self.labels.values()
            for table in label.tables
        ]
        # Read now, since a later run replaces the files; unpacked only when asked for.
        self._files = {
            name: folder.read(file)
            for name in names
            if folder.exists(file := f"tables/{name}.parquet")
        }

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name not in self._files:
            raise KeyError(f"There is no table {name!r}. {suggestion(name, self._files)}")
        return parquet.read_table(pa.BufferReader(self._files[name])).to_pandas()

    def __contains__(self, name: object) -> bool:
        return name in self._files

    def __iter__(self) -> Iterator[str]:
        return iter(self._files)

    def __len__(self) -> int:
        return len(self._files)

    def __repr__(self) -> str:
        return f"<Tables in {self.folder.name}: {', '.join(self._files)}>"


def load_results(results: str | Path) -> Tables:
    """The tables of a results folder or URI, by name: `load_results("out")["precision"]`."""
    tables = Tables(Folder(results))
    run = latest_run(tables.folder)
    for name, label in tables.labels.items():
        if run and run.provenance != label.provenance:
            _log.warning("%s is from an earlier run: the latest one has not finished.", name)
        if label.absent:
            _log.warning("%s is incomplete: %s", name, label.absent[0].cause)
    return tables


def _labels(folder: Folder) -> dict[str, TableLabel]:
    found: dict[str, TableLabel] = {}
    for name in sorted(folder.sizes("tables")):
        label = read_label(folder, f"tables/{name}") if name.endswith(".parquet") else None
        # The first table speaks for its experiment; a renamed copy is the user's own.
        if label and name == f"{table_name(label.experiment, label.tables[0])}.parquet":
            found[label.experiment] = label
    run = latest_run(folder)
    for name in run.provenance.campaign["experiments"] if run else ():
        if name not in found and folder.exists(f"tables/{name}.parquet"):
            raise InputError(
                f"{folder.name}/tables/{name}.parquet is damaged or was replaced. "
                "Move it away and run the campaign again."
            )
    if not found:
        raise InputError(
            f"{folder.name} holds no tables. Give the folder that was --out of a finished run; "
            "`geodesica status` shows an unfinished one."
        )
    provenance = run.provenance if run else next(iter(found.values())).provenance
    # Tables of experiments that the campaign no longer has stay on disk, but are not its results.
    current = [name for name in provenance.campaign["experiments"] if name in found]
    # Only a run's record tells which campaign is the latest.
    names = current if run and current else [*current, *found]
    return {name: found[name] for name in names}
