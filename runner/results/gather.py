"""From the stored pieces to each experiment's tables and summaries, and to `failures.csv`."""

import logging
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from runner.campaign.columns import describe
from runner.failure import failure_from
from runner.planning.plan import Plan
from runner.results.exports import MOST_CSV_ROWS, write_rows, write_summary
from runner.results.graph_sizes import graph_sizes
from runner.results.previous import Previous
from runner.results.status import obstacles
from runner.results.stored_rows import StoredRows
from runner.results.summaries import Summaries, summaries_of
from runner.storage.folder import Folder, digest_of
from runner.storage.records import (
    DERIVED_TABLES,
    FAILURES_FILE,
    Absence,
    ExperimentRecord,
    FailedItem,
    Manifest,
    RunRecord,
    SectionRecord,
    TableLabel,
    manifest_file,
    read_label,
    read_manifest,
    table_file,
    table_name,
)
from runner.storage.store import Store
from tasks.io.table_files import csv_text, without_escapes
from tasks.support.errors import InputError, suggestion

_log = logging.getLogger("geodesica")
_FAILURE_COLUMNS = ["experiment", "case", "trial", "kind", "message"]

Extra = Mapping[str, pd.DataFrame]


@dataclass
class Gathered:
    """Some experiments' tables as they were at one time, whatever a later run writes."""

    labels: dict[str, TableLabel] = field(default_factory=dict)
    files: dict[str, Any] = field(default_factory=dict)
    """Each table's Parquet file and each experiment's timings, by path, as `Folder.hold` gives."""
    manifests: dict[str, Manifest] = field(default_factory=dict)

    def add(self, folder: Folder, label: TableLabel, manifest: Manifest | None) -> None:
        self.labels[label.experiment] = label
        if manifest:
            self.manifests[label.experiment] = manifest
        for name in label.files():
            if name.endswith(".parquet") or name.startswith("timings/"):
                self.files[name] = folder.hold(name)

    def failures(self) -> pd.DataFrame:
        return _failure_table(self.manifests)


class Gatherer:
    """Writes one run's tables. An experiment whose tables are up to date costs next to nothing."""

    def __init__(self, store: Store) -> None:
        self._store, self._folder = store, store.folder
        self._previous = Previous(store.folder)
        self._extra: dict[str, Extra] = {}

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
        self._write(plan, run, name, self._folder.stats_of(old.files if old else ()), Gathered())

    def finish(self, plan: Plan, run: RunRecord) -> Gathered:
        """Write whatever is not up to date, and return all the run's tables."""
        gathered, stats = Gathered(), self._folder.stats("tables") | self._folder.stats("timings")
        for name in run.experiments:
            self._write(plan, run, name, stats, gathered)
        self._write_failures(run)
        for name, label in gathered.labels.items():
            for warning in label.warnings:
                _log.warning("%s: %s", name, warning)
        return gathered

    def _write(
        self,
        plan: Plan,
        run: RunRecord,
        name: str,
        stats: dict[str, tuple[int, int]],
        gathered: Gathered,
    ) -> None:
        gathering = Gathering(run, name, self._store, self._extra.get(name, {}))
        old = read_manifest(self._folder, name)
        if old and old.stamp == gathering.stamp and old.files.items() <= stats.items():
            gathered.add(self._folder, old.label, old)
            # Another run may have replaced the files just now.
            if read_manifest(self._folder, name) == old:
                return
        graphs = graph_sizes((x for own in plan.tables[name].values() for x in own), self._store)
        with self._folder.scratch() as scratch:
            manifest = gathering.write(scratch, graphs=graphs)
            gathered.add(scratch, manifest.label, manifest)
            self._publish(scratch, manifest)
        if manifest.failures:
            self._write_failures(run)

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
            first = table_file(label.experiment, label.tables[0])
            before = old.label if old else read_label(folder, first)
            stats = folder.stats_of({*label.files(), *(before.files() if before else ())})
            self._refuse_edited(new, old, stats)
            if not (old and old.files.items() <= stats.items() and manifest.holds_all_of(old)):
                self._previous.keep(digests, before)
            folder.delete(manifest_file(label.experiment))
            replaced = {table_file(label.experiment, table) for table in label.tables}
            for name in stats.keys() - replaced:
                if name in new or folder.is_ours(name):
                    folder.delete(name)
            for name in new:
                folder.take(scratch, name)
            manifest.files = folder.stats_of(new)
            folder.write(manifest_file(label.experiment), manifest.model_dump_json().encode())

    def _refuse_edited(
        self, names: list[str], manifest: Manifest | None, stats: dict[str, tuple[int, int]]
    ) -> None:
        """A file that still has the size and time that we left it with need not be read."""
        ours = manifest.files if manifest else {}
        self._folder.refuse_foreign(x for x in names if x in stats and stats[x] != ours.get(x))

    def _write_failures(self, run: RunRecord) -> None:
        """The failures of this run's experiments, and of other campaigns in the folder."""
        folder = self._folder
        with folder.locked():
            listed = read_failures(folder)
            names = dict.fromkeys([*run.experiments, *listed["experiment"]])
            manifests = {
                name: each
                for name in names
                if (each := read_manifest(folder, name))
                and (name in run.experiments or each.label.provenance.name != run.provenance.name)
            }
            if len(table := _failure_table(manifests)):
                folder.publish({FAILURES_FILE: csv_text(table).encode()})
            elif len(listed) and folder.is_ours(FAILURES_FILE):
                folder.delete(FAILURES_FILE)


def read_failures(folder: Folder) -> pd.DataFrame:
    try:
        with folder.open(FAILURES_FILE) as stream:
            table = pd.read_csv(stream, dtype="str", usecols=_FAILURE_COLUMNS, na_filter=False)
    except (FileNotFoundError, ValueError):
        return _failure_table({})
    trials = pd.to_numeric(table["trial"], errors="coerce").astype("Int64")
    return table.apply(without_escapes).assign(trial=trials)


def _failure_table(manifests: Mapping[str, Manifest]) -> pd.DataFrame:
    rows = [
        (name, each.case, each.item, each.kind, each.message)
        for name, manifest in manifests.items()
        for each in manifest.failures
    ]
    return pd.DataFrame(rows, columns=_FAILURE_COLUMNS).astype({"trial": "Int64"})


class Gathering:
    """One experiment's files, from a run's record and the store alone."""

    def __init__(self, run: RunRecord, name: str, store: Store, extra: Extra) -> None:
        self._run, self._store, self._extra = run, store, extra
        self._record = run.experiments[name]
        sections = [(table, x) for table, own in self._record.tables.items() for x in own]
        self.pieces = [
            digest_of(repr((table, each.columns, each.shelf, span, piece.checksum)).encode())[:16]
            for table, each in sections
            for span, piece in store.cover(each.shelf, each.items)
        ]
        """A name for each stored part of the tables."""
        self._unfinished = [x for _, x in sections if store.missing(x.shelf, x.items)]
        self.failures = list(self._failures())
        extras = {table: csv_text(frame) for table, frame in extra.items()}
        made_of = _own_code(), run.designs[name], self.pieces, self.failures, extras
        self.stamp = digest_of(repr(made_of).encode())

    def write(self, folder: Folder, **known: Any) -> Manifest:
        """Fill an empty local folder. `known` are further fields of the label."""
        label = self._record.label.model_copy(update=known, deep=True)
        outputs = {x: _stored_rows(self._record, x, self._store) for x in self._record.tables}
        tables = self._named(outputs)
        label.tables = [*tables, *self._extra]
        label.returned = [x for x, (rows, key) in tables.items() if key and rows is outputs.get("")]
        failures = [*self.failures, *self._note_absent(label, outputs)]
        for name, to in (x for rows in outputs.values() for x in rows.renamed().items()):
            label.warnings.append(f"{name!r} is taken, so the study's own column is {to!r}.")
        if main := outputs.get(""):
            label.arrays = main.arrays("")
            keys = {"": ""} | {table: tables[table][1] for table in label.returned}
            for table, frame in self._summarise(label, main, keys):
                write_summary(folder, label, table, frame)
        for table, (rows, key) in tables.items():
            count = write_rows(folder, label, table, rows.schema(key), rows.tables(key))
            if label.csv is None and count > MOST_CSV_ROWS:
                _log.warning(
                    "%s has %s rows, so it is written only as Parquet. 'csv: true' adds the CSV.",
                    table_name(label.experiment, table),
                    f"{count:,}",
                )
        for table, frame in self._extra.items():
            small = pa.Table.from_pandas(frame, preserve_index=False)
            write_rows(folder, label, table, small.schema, [small])
        folder.write(f"timings/{label.experiment}.csv", csv_text(self._timings()).encode())
        design = self._run.designs[label.experiment]
        return Manifest(
            label=label, design=design, stamp=self.stamp, pieces=self.pieces, failures=failures
        )

    def _named(self, outputs: dict[str, StoredRows]) -> dict[str, tuple[StoredRows, str]]:
        """Each table by its name in the experiment: the outputs, then what their items returned."""
        own = self._record.label.experiment
        tables = {table: (rows, "") for table, rows in outputs.items()}
        longer = [name.casefold() for name in self._run.experiments if len(name) > len(own)]

        def is_taken(table: str) -> bool:
            name = table_name(own, table).casefold()
            used = [*tables, *self._extra, *DERIVED_TABLES, *(f"{x}-summary" for x in tables)]
            return (
                table.casefold() in map(str.casefold, used)
                or f"{table}-summary".casefold() in map(str.casefold, tables)
                or any(f"{name}-".startswith(f"{x}-") or f"{name}-summary" == x for x in longer)
            )

        for output, rows in outputs.items():
            for key in filter(None, rows.shape.tables):
                table = "-".join(filter(None, [output, re.sub(r"[^\w .-]", "_", key)[:60]]))
                while is_taken(table):
                    table = f"{table.replace('-', '_')}_result"
                tables[table] = rows, key
        return tables

    def _summarise(
        self, label: TableLabel, rows: StoredRows, keys: dict[str, str]
    ) -> Iterator[tuple[str, pd.DataFrame]]:
        """The summaries by name. The label learns the grouping, or what the user must mend."""
        asked = label.model_copy()
        columns = {name for key in keys.values() for name in rows.schema(key).names}
        if rows.shape.unlike:
            label.remarks.append(
                f"The arrays {', '.join(rows.shape.unlike)} differ in length from others of their "
                "trial, so each has a table of its own."
            )
        try:
            for name in asked.groups or () if rows.shape.tables[""] else ():
                if name not in columns and not self._unfinished:
                    raise InputError(
                        f"group_by: there is no column {name!r}. {suggestion(name, columns)}"
                    )
            for table, key in keys.items():
                found = _summaries(rows, key, asked)
                place = f"{table_name(label.experiment, table)}: " if key else ""
                label.remarks += [place + each for each in found.layout.remarks]
                label.warnings += [place + each for each in found.layout.warnings]
                if not key:
                    groups = [*(asked.groups or ()), *found.layout.groups]
                    label.steps = found.layout.steps
                    label.groups = [x for x in dict.fromkeys(groups) if x not in label.steps]
                yield f"{table}-summary" if key else "summary", found.summary
                if found.differences is not None:
                    yield "differences", found.differences
        # The rows are written in any case.
        except Exception as error:
            label.mistake = failure_from(error).cause
        label.remarks += [*label.warnings, *filter(None, [label.mistake])]

    def _failures(self) -> Iterator[FailedItem]:
        """What failed of the missing items, and of the stages that they wait for."""
        steps = {step.key: step for step in self._run.steps} if self._unfinished else {}
        for section in self._unfinished:
            gaps = self._store.missing(section.shelf, section.items)
            for item, failure in sorted(self._store.failures(section.key).items()):
                if any(item in gap for gap in gaps):
                    case = describe(section.columns)
                    yield FailedItem(case, item, failure.kind, failure.cause, section.key)
        seen = {section.key for section in self._unfinished}
        waiting = [key for section in self._unfinished for key in steps[section.key].inputs]
        for key in waiting:
            if key not in seen:
                seen.add(key)
                step = steps[key]
                waiting += step.inputs
                for item, failure in sorted(self._store.failures(key).items()):
                    trial, message = (
                        item if step.items > 1 else None,
                        f"{step.name}: {failure.cause}",
                    )
                    yield FailedItem(step.case, trial, failure.kind, message, key)

    def _note_absent(self, label: TableLabel, outputs: dict[str, StoredRows]) -> list[FailedItem]:
        """List in the label what the tables lack. Returns the items that fit no table."""
        reasons = obstacles(self._run.steps, self._store) if self._unfinished else {}
        steps = {step.key: step for step in self._run.steps} if reasons else {}
        odd_items = []
        for table, rows in outputs.items():
            for number, section in enumerate(self._record.tables[table]):
                case, key = describe(section.columns), section.key
                gaps = {}
                if missing := self._store.count_missing(section.shelf, section.items):
                    gaps[reasons[key].cause if key in reasons else "not run"] = missing
                    blocked = key in reasons and any(x in reasons for x in steps[key].inputs)
                    label.partial |= missing > len(self._store.failures(key)) and not blocked
                if odd := rows.odd.get(number):
                    item, cause = next(iter(odd.items()))
                    gaps[f"{section.counted_as or 'item'} {item}: {cause}"] = len(odd)
                    odd_items += [
                        FailedItem(case, x, "error", y, key, odd=True) for x, y in odd.items()
                    ]
                name = table_name(label.experiment, table)
                label.absent += [
                    Absence(table=name, case=case, items=count, of=section.items, cause=cause)
                    for cause, count in gaps.items()
                ]
        return odd_items

    def _timings(self) -> pd.DataFrame:
        """CPU seconds, which differ from run to run and so stay out of `tables/`."""
        tables, seconds = self._record.tables, self._store.seconds
        sections: list[SectionRecord] = tables.get("") or next(iter(tables.values()))
        return pd.DataFrame(
            section.columns
            | {
                "fit_seconds": sum(seconds(key, items) for key, items in section.charged),
                "run_seconds": seconds(section.shelf, section.items),
            }
            for section in sections
        )


def _stored_rows(record: ExperimentRecord, table: str, store: Store) -> StoredRows:
    label = record.label
    return StoredRows(record.tables[table], store, label.groups or (), own=":" in label.study)


def _summaries(rows: StoredRows, key: str, label: TableLabel) -> Summaries:
    """Only the main table has the study's units, and differences."""
    label = label.model_copy(update={"baseline": None, "units": []}) if key else label
    return summaries_of(rows.observations(key), label)


@cache
def _own_code() -> str:
    """The stages' keys leave out the code that makes tables of their rows."""
    files = sorted(Path(__file__).parent.glob("*.py"))
    return digest_of(b"".join(file.read_bytes() for file in files))
