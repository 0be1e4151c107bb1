"""Putting an experiment's new files in the place of the old, so that nobody's work is lost.

The tables that a run replaces are set aside in `previous/`, and a file that the user has edited
is never replaced.
"""

import logging
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime

import pandas as pd

from runner.planning.plan import Plan
from runner.results.gather import Extra, Gathered, Gathering, graph_sizes
from runner.storage.folder import LEDGER, Folder
from runner.storage.records import (
    FAILURES_FILE,
    REPORT_FILE,
    Manifest,
    RunRecord,
    TableLabel,
    manifest_file,
    read_label,
    read_manifest,
    table_file,
)
from runner.storage.store import Store
from tasks.io.table_files import csv_text, without_escapes

_log = logging.getLogger("geodesica")
_FAILURE_COLUMNS = ["experiment", "case", "trial", "kind", "message"]

Stats = dict[str, tuple[int, int]]


class Publisher:
    """Writes one run's tables. An experiment whose tables are up to date costs next to nothing."""

    def __init__(self, store: Store) -> None:
        self._store, self._folder = store, store.folder
        self._extra: dict[str, Extra] = {}
        self._previous = ""
        self._set_aside: set[str] = set()
        """The experiments in this run's `previous/TIME`."""

    def refuse_foreign(self, plan: Plan) -> None:
        """Stop before any work if a table of the user's own would be in the way."""
        stats = self._folder.stats("tables")
        for name, tables in plan.tables.items():
            files = [table_file(name, x, end) for x in tables for end in ("parquet", "csv")]
            self._refuse_edited(files, read_manifest(self._folder, name), stats)

    def write(self, plan: Plan, run: RunRecord, name: str, extra: Extra | None = None) -> None:
        """Write one experiment's tables with the rows that exist, and some `extra` small tables."""
        self._extra[name] = extra or {}
        old = read_manifest(self._folder, name)
        self._write(plan, run, name, self._folder.stats_of(old.files if old else ()))

    def finish(self, plan: Plan, run: RunRecord) -> dict[str, Gathered]:
        """Write whatever is not up to date, and return the files of all the run's experiments."""
        stats = self._folder.stats("tables") | self._folder.stats("timings")
        gathered = {name: self._write(plan, run, name, stats) for name in run.experiments}
        self._write_failures(run)
        for name, each in gathered.items():
            for warning in each.label.warnings:
                _log.warning("%s: %s", name, warning)
        return gathered

    def _write(self, plan: Plan, run: RunRecord, name: str, stats: Stats) -> Gathered:
        gathering = Gathering(run, name, self._store, self._extra.get(name, {}))
        old = read_manifest(self._folder, name)
        if old and old.stamp == gathering.stamp and old.files.items() <= stats.items():
            gathered = Gathered.held(self._folder, old.label, old)
            # Another run may have replaced the files just now.
            if read_manifest(self._folder, name) == old:
                return gathered
        graphs = graph_sizes((x for own in plan.tables[name].values() for x in own), self._store)
        with self._folder.scratch() as scratch:
            manifest = gathering.write(scratch, graphs)
            gathered = Gathered.held(scratch, manifest.label, manifest)
            self._publish(scratch, manifest)
        if manifest.failures:
            self._write_failures(run)
        return gathered

    def _publish(self, scratch: Folder, manifest: Manifest) -> None:
        """Replace an experiment's files together, so that no summary stands beside other rows."""
        folder, label = self._folder, manifest.label
        new = [name for name in label.files() if scratch.exists(name)]
        digests = {name: scratch.digest(name) for name in new}
        for digest in digests.values():
            # Noted first, so that an existing file with this very content counts as ours.
            folder.claim(digest)
        with folder.locked():
            old = read_manifest(folder, label.experiment)
            before = old.label if old else read_label(folder, label.first_file())
            stats = folder.stats_of({*label.files(), *(before.files() if before else ())})
            self._refuse_edited(new, old, stats)
            if not (old and old.files.items() <= stats.items() and manifest.holds_all_of(old)):
                self._keep_previous(digests, before)
            folder.delete(manifest_file(label.experiment))
            replaced = {table_file(label.experiment, table) for table in label.tables}
            for name in stats.keys() - replaced:
                if name in new or folder.is_ours(name):
                    folder.delete(name)
            for name in new:
                folder.take(scratch, name)
            manifest.files = folder.stats_of(new)
            folder.write(manifest_file(label.experiment), manifest.model_dump_json().encode())

    def _keep_previous(self, successors: Mapping[str, str], before: TableLabel | None) -> None:
        """Copy aside each experiment of which a table is about to change or go.

        `successors` are the digests of the new files, and `before` is the label that they replace.
        """
        folder, labels = self._folder, dict[str, TableLabel]()
        for name in dict.fromkeys([*successors, *(before.files() if before else ())]):
            label = read_label(folder, name)
            if label is None or label.experiment in labels:
                continue
            if folder.digest(name) != successors.get(name):
                labels[label.experiment] = label
        for experiment, label in labels.items():
            # An experiment is kept again if another run has written it in the meantime.
            if experiment in self._set_aside or not self._previous:
                self._previous, self._set_aside = _new_place(), set()
                _log.warning("The tables replaced are kept in %s/%s", folder.name, self._previous)
            self._set_aside.add(experiment)
            for name in label.files():
                if name.endswith(".parquet") and folder.exists(name):
                    folder.copy(name, f"{self._previous}/{name}")

    def _refuse_edited(self, names: list[str], manifest: Manifest | None, stats: Stats) -> None:
        """A file that still has the size and time that we left it with need not be read."""
        ours = manifest.files if manifest else {}
        self._folder.refuse_foreign(x for x in names if x in stats and stats[x] != ours.get(x))

    def _write_failures(self, run: RunRecord) -> None:
        """The failures of this run's experiments, and of other campaigns in the folder."""
        folder = self._folder
        with folder.locked():
            listed = read_failures(folder)
            names = dict.fromkeys([*run.experiments, *listed["experiment"]])
            manifests = [
                each
                for name in names
                if (each := read_manifest(folder, name))
                and (name in run.experiments or each.label.provenance.name != run.provenance.name)
            ]
            if len(table := failure_table(manifests)):
                folder.publish({FAILURES_FILE: csv_text(table).encode()})
            elif len(listed) and folder.is_ours(FAILURES_FILE):
                folder.delete(FAILURES_FILE)


def read_failures(folder: Folder) -> pd.DataFrame:
    try:
        with folder.open(FAILURES_FILE) as stream:
            table = pd.read_csv(stream, dtype="str", usecols=_FAILURE_COLUMNS, na_filter=False)
    except (FileNotFoundError, ValueError):
        return failure_table([])
    trials = pd.to_numeric(table["trial"], errors="coerce").astype("Int64")
    return table.apply(without_escapes).assign(trial=trials)


def failure_table(manifests: Iterable[Manifest]) -> pd.DataFrame:
    rows = [
        (manifest.label.experiment, each.case, each.item, each.kind, each.message)
        for manifest in manifests
        for each in manifest.failures
    ]
    return pd.DataFrame(rows, columns=_FAILURE_COLUMNS).astype({"trial": "Int64"})


def adopt(folder: Folder) -> None:
    """Take over results whose `runs/` is gone, so that nothing tells our files from edited ones.

    What may be replaced is copied aside first; a labelled table is when it does get replaced.
    """
    if folder.exists(LEDGER):
        return
    names = [
        f"{part}/{name}" for part in ("tables", "figures", "timings") for name in folder.sizes(part)
    ]
    labelled = {name for name in names if read_label(folder, name)}
    place = _new_place()
    for name in [*names, REPORT_FILE, FAILURES_FILE] if labelled else ():
        if folder.exists(name):
            if name not in labelled:
                folder.copy(name, f"{place}/{name}")
            folder.claim(folder.digest(name))


def _new_place() -> str:
    return f"previous/{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}"
