"""From the stored pieces to an experiment's tables and summaries, and to what they lack."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pandas as pd
import pyarrow as pa

from runner.campaign.columns import describe
from runner.failure import failure_from
from runner.planning.plan import Section, Step
from runner.results.exports import write_rows, write_summary
from runner.results.status import obstacles
from runner.results.stored_rows import StoredRows
from runner.results.summaries import summaries_of
from runner.storage.folder import Folder, digest_of
from runner.storage.records import (
    DERIVED_TABLES,
    Absence,
    FailedItem,
    GraphSize,
    Manifest,
    RunRecord,
    TableLabel,
    table_name,
)
from runner.storage.store import Store
from tasks.io.table_files import csv_text
from tasks.studies.graph_stages import graph_name
from tasks.support.errors import InputError, suggestion

Extra = Mapping[str, pd.DataFrame]


@dataclass(frozen=True)
class Gathered:
    """An experiment's files as they were at one time, whatever a later run writes."""

    label: TableLabel
    manifest: Manifest | None
    files: dict[str, pa.NativeFile]
    """Each table's Parquet file and the timings, by path."""

    @classmethod
    def held(cls, folder: Folder, label: TableLabel, manifest: Manifest | None) -> "Gathered":
        names = [x for x in label.files() if x.endswith(".parquet") or x.startswith("timings/")]
        return cls(
            label, manifest, {x: file for x in names if (file := folder.hold(x)) is not None}
        )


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
        self._steps = {step.key: step for step in run.steps} if self._unfinished else {}
        self.failures = list(self._failures())
        extras = {table: csv_text(frame) for table, frame in extra.items()}
        made_of = _own_code(), run.designs[name], self.pieces, self.failures, extras
        self.stamp = digest_of(repr(made_of).encode())

    def write(self, folder: Folder, graphs: Sequence[GraphSize] = ()) -> Manifest:
        """Fill an empty local folder."""
        label = self._record.label.model_copy(update={"graphs": list(graphs)}, deep=True)
        outputs = {
            table: StoredRows(sections, self._store, label.groups or (), own=":" in label.study)
            for table, sections in self._record.tables.items()
        }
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
            write_rows(folder, label, table, rows.schema(key), rows.tables(key))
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
                # Only the main table has the study's units, and differences.
                own = asked.model_copy(update={"baseline": None, "units": []}) if key else asked
                found = summaries_of(rows.observations(key), own)
                place = f"{table_name(label.experiment, table)}: " if key else ""
                label.remarks += [place + each for each in found.layout.remarks]
                label.warnings += [place + each for each in found.layout.warnings]
                if key and asked.baseline is not None:
                    label.remarks.append(f"{place}Only the main table is set against the baseline.")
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
        for section in self._unfinished:
            gaps = self._store.missing(section.shelf, section.items)
            for item, failure in sorted(self._store.failures(section.key).items()):
                if any(item in gap for gap in gaps):
                    case = describe(section.columns)
                    yield FailedItem(case, item, failure.kind, failure.cause, section.key)
        seen = {section.key for section in self._unfinished}
        waiting = [key for section in self._unfinished for key in self._steps[section.key].inputs]
        for key in waiting:
            if key not in seen:
                seen.add(key)
                step = self._steps[key]
                waiting += step.inputs
                for item, failure in sorted(self._store.failures(key).items()):
                    trial = item if step.items > 1 else None
                    message = f"{step.name}: {failure.cause}"
                    yield FailedItem(step.case, trial, failure.kind, message, key)

    def _note_absent(self, label: TableLabel, outputs: dict[str, StoredRows]) -> list[FailedItem]:
        """List in the label what the tables lack. Returns the items that fit no table."""
        reasons = obstacles(self._run.steps, self._store) if self._unfinished else {}
        odd_items = []
        for table, rows in outputs.items():
            for number, section in enumerate(self._record.tables[table]):
                case, key = describe(section.columns), section.key
                gaps = {}
                if missing := self._store.count_missing(section.shelf, section.items):
                    gaps[reasons[key].cause if key in reasons else "not run"] = missing
                    blocked = key in reasons and any(x in reasons for x in self._steps[key].inputs)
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
        sections = tables.get("") or next(iter(tables.values()))
        return pd.DataFrame(
            section.columns
            | {
                "fit_seconds": sum(seconds(key, items) for key, items in section.charged),
                "run_seconds": seconds(section.shelf, section.items),
            }
            for section in sections
        )


def graph_sizes(sections: Iterable[Section], store: Store) -> list[GraphSize]:
    """One for each graph. Those that differ only from replicate to replicate count as one."""

    @cache
    def sources(step: Step) -> dict[Step, str]:
        found = {source: name for each in step.inputs for source, name in sources(each).items()}
        return found | ({step: name} if (name := graph_name(step.stage)) else {})

    seen: dict[tuple[str, str], dict[Step, list[int]]] = {}
    for section in sections:
        case = describe({x: y for x, y in section.columns.items() if x.split(".")[0] == "graph"})
        for step, name in sources(section.step).items():
            if size := next((each.graph for each in store.pieces(step.key) if each.graph), None):
                seen.setdefault((name, "" if case == f"graph={name}" else case), {})[step] = size
    sizes = []
    for (name, case), own in seen.items():
        nodes, links, directed = zip(*own.values(), strict=True)
        sizes.append(
            GraphSize(
                graph=name,
                case=case,
                nodes=(min(nodes), max(nodes)),
                links=(min(links), max(links)),
                directed=any(directed),
            )
        )
    return sizes


@cache
def _own_code() -> str:
    """The stages' keys leave out the code that makes tables of their rows."""
    files = sorted(Path(__file__).parent.glob("*.py"))
    return digest_of(b"".join(file.read_bytes() for file in files))
