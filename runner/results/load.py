"""Reading a results folder: its tables are all that is needed."""

import logging
from collections.abc import Iterator, Mapping
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from runner.results.gather import Gathered
from runner.results.summaries import baseline_of, differences_of, summary_of
from runner.storage.folder import Folder
from runner.storage.records import (
    Provenance,
    TableLabel,
    latest_run,
    read_label,
    runs,
    table_file,
    table_name,
)
from tasks.support.errors import InputError, suggestion

_log = logging.getLogger("geodesica")


class Tables(Mapping[str, pd.DataFrame]):
    """A results folder's tables by name, as they were when it was opened."""

    def __init__(self, folder: Folder, found: Gathered) -> None:
        self.folder = folder
        self.labels = found.labels
        """By experiment: how it was run, and which rows are absent."""
        self.timings = found.timings
        """By experiment: the CPU seconds of each case and method."""
        self._files = found.files
        self._derived = {
            table_name(name, table): (derive, label)
            for name, label in self.labels.items()
            for table, derive in {"summary": summary_of, "differences": differences_of}.items()
            if name in self._files and (table == "summary" or baseline_of(label) is not None)
        }

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name in self._files:
            return parquet.read_table(pa.BufferReader(self._files[name])).to_pandas()
        if name not in self._derived:
            raise KeyError(f"There is no table {name!r}. {suggestion(name, self)}")
        derive, label = self._derived[name]
        return derive(self[label.experiment], label)

    def __contains__(self, name: object) -> bool:
        return name in self._files or name in self._derived

    def __iter__(self) -> Iterator[str]:
        return iter(self._files | self._derived)

    def __len__(self) -> int:
        return len(self._files | self._derived)

    def __repr__(self) -> str:
        return f"<Tables in {self.folder.name}: {', '.join(self)}>"


def load_results(results: str | Path) -> Tables:
    """The tables of a results folder or URI, by name: `load_results("out")["precision"]`.

    Beside each experiment's own is `NAME-summary`, and with a baseline `NAME-differences`.
    """
    folder = Folder(results)
    if not (found := read_folder(folder)).labels:
        raise InputError(
            f"{folder.name} holds no tables. Give the folder that was --out of a finished run; "
            "`geodesica status` shows an unfinished one."
        )
    for name, label in found.labels.items():
        run = latest_run(folder, label.provenance.name)
        if run and run.provenance != label.provenance:
            _log.warning("%s is from an earlier run: the latest one has not finished.", name)
        if label.absent:
            _log.warning("%s is incomplete: %s", name, label.absent[0].cause)
    return Tables(folder, found)


def read_folder(folder: Folder, known: Gathered | None = None) -> Gathered:
    """The tables of each campaign in the folder, after those that are `known` already."""
    known = known or Gathered()
    found = Gathered(dict(known.labels), dict(known.files), dict(known.timings))
    campaigns = {label.provenance.name for label in known.labels.values()}
    for name, label in _labels(folder).items():
        if name in found.labels or label.provenance.name in campaigns:
            continue
        found.labels[name] = label
        # Read now, since a later run replaces the files; unpacked only when asked for.
        for table in label.tables:
            if folder.exists(file := table_file(name, table)):
                found.files[table_name(name, table)] = folder.read(file)
        if folder.exists(file := f"timings/{name}.csv"):
            found.timings[name] = pd.read_csv(pa.BufferReader(folder.read(file)))
    return found


def _labels(folder: Folder) -> dict[str, TableLabel]:
    found: dict[str, TableLabel] = {}
    for name in sorted(folder.sizes("tables")):
        label = read_label(folder, f"tables/{name}") if name.endswith(".parquet") else None
        # The first table speaks for its experiment; a renamed copy is the user's own.
        if label and f"tables/{name}" == table_file(label.experiment, label.tables[0]):
            found[label.experiment] = label
    latest: dict[str, Provenance] = {}
    for run in runs(folder):
        latest.setdefault(run.provenance.name, run.provenance)
        if {label.provenance.name for label in found.values()} <= latest.keys():
            break
    listed = [name for each in latest.values() for name in each.campaign["experiments"]]
    for name in listed:
        if name not in found and folder.exists(table_file(name, "")):
            raise InputError(
                f"{folder.name}/{table_file(name, '')} is damaged or was replaced. "
                "Move it away and run the campaign again."
            )
    # Tables of experiments that a campaign no longer has stay on disk, but are not its results.
    current = [name for name in listed if name in found]
    written = [name for x in found.values() for name in x.provenance.campaign["experiments"]]
    # Only a run's record tells which version of a campaign is the latest.
    return {name: found[name] for name in current or [*written, *found] if name in found}
