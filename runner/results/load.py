"""Reading a results folder: its tables, or the rows so far of a run that has not written them."""

import io
import logging
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cache, cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from runner.results.exports import csv_parts
from runner.results.gather import Gathered, Gathering
from runner.results.layout import observations_in
from runner.results.publish import failure_table, read_failures
from runner.results.summaries import summaries_of
from runner.storage.folder import Folder
from runner.storage.records import (
    DERIVED_TABLES,
    RunRecord,
    TableLabel,
    read_label,
    read_manifest,
    runs,
    table_file,
    table_name,
    with_plan,
)
from runner.storage.store import Store
from tasks.io.table_files import csv_text
from tasks.protocol.study import Results
from tasks.support.errors import InputError, suggestion
from tasks.support.feature import RESULT_OF

_log = logging.getLogger("geodesica")
_Value = TypeVar("_Value")


class Tables(Mapping[str, pd.DataFrame]):
    """A results folder's tables by name, as they were when it was opened."""

    def __init__(self, folder: Folder, found: Mapping[str, Gathered]) -> None:
        self.folder = folder
        self.labels = {name: each.label for name, each in found.items()}
        """By experiment: how it was run, whether it is `partial`, and which rows are `absent`."""
        self.stamps = {x: each.manifest.stamp if each.manifest else "" for x, each in found.items()}
        """By experiment: a text that changes whenever its tables do, or none if that is unknown."""
        self._manifests = [each.manifest for each in found.values() if each.manifest]
        held = {path: file for each in found.values() for path, file in each.files.items()}
        self.timings: Mapping[str, pd.DataFrame] = _OnDemand(
            (name for name in found if f"timings/{name}.csv" in held),
            lambda name: pd.read_csv(io.BytesIO(_content(held[f"timings/{name}.csv"]))),
        )
        """By experiment: the CPU seconds of each case and method."""
        self._files: dict[str, pa.NativeFile] = {}
        self._unwritten: dict[str, tuple[TableLabel, str]] = {}
        for name, label in self.labels.items():
            for table in [*label.tables, *label.summaries()]:
                if table_file(name, table) in held:
                    self._files[table_name(name, table)] = held[table_file(name, table)]
                elif table in DERIVED_TABLES and name in self._files:
                    self._unwritten[table_name(name, table)] = label, table

    @cached_property
    def failures(self) -> pd.DataFrame:
        """A row for each trial that failed: `experiment, case, trial, kind, message`."""
        if self._manifests:
            return failure_table(self._manifests)
        listed = read_failures(self.folder)
        return listed[listed["experiment"].isin(self.labels)]

    def rows(self, name: str) -> int:
        """A table's length, without reading it."""
        return self._open(name).metadata.num_rows if name in self._files else len(self[name])

    def as_csv(self, name: str) -> bytes:
        if name in self._files:
            return b"".join(csv_parts(self._open(name)))
        return csv_text(self[name]).encode()

    def has_csv(self, name: str) -> bool:
        """Whether the folder has the table as CSV, which a very long or a partial one is not."""
        return self.folder.exists(f"tables/{name}.csv")

    def head(self, name: str, count: int) -> pd.DataFrame:
        """A table's first rows, without reading the rest."""
        if self.rows(name) <= count or name not in self._files:
            return self[name].head(count)
        return next(self._open(name).iter_batches(count)).to_pandas()

    def results(self, experiment: str) -> Results:
        """An experiment as its study's `present` sees it. A table is read when first asked for."""
        label = self.labels[experiment]

        def read(table: str) -> pd.DataFrame:
            return self.get(table_name(experiment, table), pd.DataFrame())

        def is_drawn(table: str) -> bool:
            name = table_name(experiment, table)
            return name in self._files and RESULT_OF in self._open(name).schema_arrow.names

        def differences(rows: pd.DataFrame, baseline: Any) -> pd.DataFrame:
            asked = label.model_copy(update={"baseline": baseline})
            return summaries_of(observations_in(rows, asked), asked).differences

        return Results(
            _OnDemand(label.tables, read),
            tuple(label.swept),
            label.provenance.campaign["experiments"][experiment],
            read("summary"),
            steps=(*(label.groups or ()), *label.steps),
            sampled=tuple(label.sampled),
            plots=label.plots,
            drawn=tuple(filter(is_drawn, label.tables)),
            summaries=_OnDemand(label.returned, lambda table: read(f"{table}-summary")),
            differences=differences,
        )

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name in self._files:
            return self._open(name).read().to_pandas()
        if name not in self._unwritten:
            raise KeyError(f"There is no table {name!r}. {suggestion(name, self)}")
        label, table = self._unwritten[name]
        rows = observations_in(self[label.experiment], label)
        return getattr(summaries_of(rows, label), table)

    def __contains__(self, name: object) -> bool:
        return name in self._files or name in self._unwritten

    def __iter__(self) -> Iterator[str]:
        return iter(self._files | self._unwritten)

    def __len__(self) -> int:
        return len(self._files | self._unwritten)

    def __repr__(self) -> str:
        partial = [name for name, label in self.labels.items() if label.partial]
        mark = f"; partial: {', '.join(partial)}" if partial else ""
        return f"<Tables in {self.folder.name}: {', '.join(self)}{mark}>"

    def _open(self, name: str) -> parquet.ParquetFile:
        return parquet.ParquetFile(self._files[name])


class _OnDemand(Mapping[str, _Value]):
    def __init__(self, names: Iterable[str], read: Callable[[str], _Value]) -> None:
        self._names, self._read = list(names), cache(read)

    def __getitem__(self, name: str) -> _Value:
        if name not in self._names:
            raise KeyError(name)
        return self._read(name)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


def _content(file: pa.NativeFile) -> bytes:
    return file.read_at(file.size(), 0)


def load_results(results: str | Path) -> Tables:
    """The tables of a results folder or URI, by name: `load_results("out")["precision"]`.

    Beside each experiment's own is `NAME-summary`, and with a baseline `NAME-differences`. While a
    run is going, or after it was interrupted, these hold the rows so far, and the experiment's
    entry in `labels` is marked `partial`.
    """
    folder = Folder(results)
    return Tables(folder, read_results(folder))


def read_results(folder: Folder) -> dict[str, Gathered]:
    """Everything in the folder, with a warning for each experiment that lacks rows."""
    if not (found := read_folder(folder, {})):
        raise InputError(f"{folder.name} holds no tables. Give the folder that was --out of a run.")
    for name, each in found.items():
        if each.label.partial:
            _log.warning("%s is partial: it has only the rows so far of an unfinished run.", name)
        elif each.label.absent:
            _log.warning("%s is incomplete: %s", name, each.label.absent[0].cause)
    return found


def read_folder(folder: Folder, known: Mapping[str, Gathered]) -> dict[str, Gathered]:
    """The tables of each campaign in the folder, after those that are `known` already."""
    found, store = dict(known), cache(lambda: Store(folder))
    campaigns = {each.label.provenance.name for each in known.values()}
    written = _labels(folder, but=[each.label for each in known.values()])
    latest = _latest_runs(folder, written.values())
    planned = cache(lambda campaign: with_plan(latest[campaign], folder))
    for name, run in _current_experiments(latest.values(), written).items():
        origin = run or written[name]
        if name in found or origin.provenance.name in campaigns:
            continue
        if label := written.get(name) or _label_of_new(folder, table_file(name, "")):
            found[name] = _as_written(folder, label)
        if run is None:
            continue
        manifest = found[name].manifest if label else None
        if run.designs and not (manifest and manifest.finishes(run)):
            # The run has not written these tables yet, so they are made of what it has stored.
            gathering = Gathering(planned(run.provenance.name), name, store(), {})
            is_newer = manifest is None or manifest.stamp != gathering.stamp
            if label is None or (is_newer and (gathering.pieces or gathering.failures)):
                with TemporaryDirectory() as scratch:
                    manifest = gathering.write(Folder(scratch))
                    found[name] = Gathered.held(Folder(scratch), manifest.label, manifest)
        if name in found and not found[name].label.is_from(run):
            _log.warning("%s is from an earlier run: the latest one has not finished.", name)
    return found


def _current_experiments(
    latest: Iterable[RunRecord], written: Collection[str]
) -> Mapping[str, RunRecord | None]:
    """Each with its latest run. Those that a campaign no longer has are not its results."""
    current: dict[str, RunRecord] = {}
    for run in latest:
        for name in run.provenance.campaign["experiments"]:
            current.setdefault(name, run)
    if any(name in written or run.designs for name, run in current.items()):
        return current
    # No run tells of these tables, as in a copy of `tables/`.
    return dict.fromkeys(written)


def _label_of_new(folder: Folder, file: str) -> TableLabel | None:
    """The label of a table that had none a moment ago, and that a run may have written since."""
    if not folder.exists(file):
        return None
    if (label := read_label(folder, file)) is None:
        raise InputError(
            f"{folder.name}/{file} is damaged or was replaced. "
            "Move it away and run the campaign again."
        )
    return label


def _as_written(folder: Folder, label: TableLabel) -> Gathered:
    """Hold an experiment's files, once more if a run replaces them meanwhile."""
    name, first = label.experiment, label.first_file()
    while True:
        manifest = read_manifest(folder, name)
        label = read_label(folder, first) or label
        # Files that were copied in from elsewhere are not those of the manifest.
        own = manifest if manifest and manifest.label == label else None
        gathered = Gathered.held(folder, label, own)
        if read_manifest(folder, name) == manifest:
            return gathered


def _labels(folder: Folder, but: Iterable[TableLabel]) -> dict[str, TableLabel]:
    """The experiments that have tables on disk, in their campaigns' order."""
    found, skipped = [], {file for label in but for file in label.files()}
    for name in sorted(folder.stats("tables").keys() - skipped):
        label = read_label(folder, name)
        # A renamed copy is the user's own.
        if label and name == label.first_file():
            found.append(label)
    return {label.experiment: label for label in sorted(found, key=lambda label: label.place)}


def _latest_runs(folder: Folder, labels: Iterable[TableLabel]) -> dict[str, RunRecord]:
    """By campaign, the latest first: the very last run, and back to each one that has tables."""
    wanted = {label.provenance.name for label in labels}
    latest: dict[str, RunRecord] = {}
    for run in runs(folder):
        latest.setdefault(run.provenance.name, run)
        if wanted <= latest.keys():
            break
    return latest
