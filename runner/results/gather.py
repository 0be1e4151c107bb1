"""Joining the stored pieces into each table's Parquet and CSV file."""

import io
import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from runner.campaign.campaign import Experiment
from runner.campaign.columns import describe
from runner.planning.plan import Plan, Section
from runner.results.graph_sizes import graph_sizes
from runner.results.previous import Previous
from runner.results.status import obstacles
from runner.storage.codec import decode_table
from runner.storage.records import (
    LABEL_KEY,
    Absence,
    RunRecord,
    TableLabel,
    table_file,
    table_name,
)
from runner.storage.rows import ITEM, mixed_types, of_items
from runner.storage.store import Store
from tasks.io.table_files import csv_text
from tasks.support.errors import InputError

_GROUP_ROWS = 100_000
# Pandas' own types would turn a column into floats only in the groups where it has gaps.
_WITH_GAPS = {pa.int64(): pd.Int64Dtype(), pa.int32(): pd.Int32Dtype()}


@dataclass
class Gathered:
    """A run's own tables, whatever another run writes to the folder."""

    labels: dict[str, TableLabel] = field(default_factory=dict)
    files: dict[str, Any] = field(default_factory=dict)
    """Each table's Parquet file, by the table's name."""
    timings: dict[str, pd.DataFrame] = field(default_factory=dict)


def table_files(plan: Plan) -> list[str]:
    return [
        table_file(experiment, table, ending)
        for experiment, tables in plan.tables.items()
        for table in tables
        for ending in ("parquet", "csv")
    ]


def gather(plan: Plan, run: RunRecord, store: Store) -> Gathered:
    """Write every table with the rows that exist. Its label lists those that do not."""
    reasons = obstacles(run.steps, store)
    previous, gathered = Previous(store.folder), Gathered()
    for experiment in plan.campaign.experiments:
        name, tables = experiment.name, plan.tables[experiment.name]
        absent = [
            Absence(
                table=table_name(name, table),
                case=describe(section.columns),
                items=missing,
                of=section.items,
                cause=reasons[section.step.key].cause if section.step.key in reasons else "not run",
            )
            for table, sections in tables.items()
            for section in sections
            if (missing := store.count_missing(section.step.shelf, section.items))
        ]
        label = gathered.labels[name] = _label(experiment, tables, run, absent)
        label.graphs = graph_sizes((x for sections in tables.values() for x in sections), store)
        files: dict[str, Any] = {}
        for table, sections in tables.items():
            exact, text = _write(_Rows(table_name(name, table), sections, store), label)
            files |= {table_file(name, table): exact, table_file(name, table, "csv"): text}
            gathered.files[table_name(name, table)] = exact
            previous.keep(table_file(name, table), exact)
        gathered.timings[name] = _timings(tables.get("") or next(iter(tables.values())), store)
        files[f"timings/{name}.csv"] = csv_text(gathered.timings[name]).encode()
        store.folder.publish(files)
    return gathered


def _label(
    experiment: Experiment, tables: dict[str, list[Section]], run: RunRecord, absent: list[Absence]
) -> TableLabel:
    roles = experiment.study.roles
    constants = [name for section in tables.get("", ()) for name in section.columns]
    groups = [*constants, *roles.groups, *experiment.keys.group_by]
    return TableLabel(
        provenance=run.provenance,
        experiment=experiment.name,
        study=experiment.study_name,
        swept=experiment.swept,
        tables=list(tables),
        absent=absent,
        question=experiment.study.question,
        groups=[x for x in dict.fromkeys(groups) if x not in (*experiment.swept, "replicate")],
        units=list(roles.units),
        notes=list(roles.notes),
        own_figures=":" in experiment.study_name and experiment.study.present is not None,
        sampled=list(experiment.keys.sample.spans) if experiment.keys.sample else [],
        plots=[plot.model_dump(exclude_defaults=True) for plot in experiment.keys.plot],
        glossary=experiment.glossary(),
    )


def _timings(sections: list[Section], store: Store) -> pd.DataFrame:
    """CPU seconds, which differ from run to run and so stay out of `tables/`."""
    return pd.DataFrame(
        section.columns
        | {
            "fit_seconds": sum(store.seconds(step.key, step.items) for step in section.charged),
            "run_seconds": store.seconds(section.step.shelf, section.items),
        }
        for section in sections
    )


class _Rows:
    """A table's pieces, read once and kept as they are stored: compressed."""

    def __init__(self, name: str, sections: list[Section], store: Store) -> None:
        self._pieces = [
            (section, span, store.read(piece))
            for section in sections
            for span, piece in store.cover(section.step.shelf, section.items)
        ]
        self._renamed: set[str] = set()
        # One piece alone can tell neither a column's type nor whether it repeats a constant.
        schemas = {_constant_types(sections[0].columns): None}
        own = []
        for section, span, payload in self._pieces:
            schema = pa.ipc.open_stream(payload).schema
            if len(schema) > 1:
                own.append((section, schema))
            if set(schema.names) & {*section.columns, section.counted_as}:
                self._renamed |= _clashes(section, of_items(decode_table(payload), span))
        for clash in sorted(self._renamed):
            logging.getLogger("geodesica").warning(
                "In %s, %r is taken, so the study's own column is %r.",
                name,
                clash,
                f"{clash}_result",
            )
        for section, schema in own:
            schemas[_constant_types(section.columns | {section.counted_as: 0})] = None
            schemas[
                pa.schema(x.with_name(to) for x in schema if (to := self._name(x.name, section)))
            ] = None
        try:
            self.schema = pa.unify_schemas(list(schemas), promote_options="permissive")
        except (pa.ArrowInvalid, pa.ArrowTypeError) as error:
            raise InputError(f"{name}: {mixed_types(error)}") from None

    def __iter__(self) -> Iterator[pa.Table]:
        for section, span, payload in self._pieces:
            rows = of_items(decode_table(payload), span)
            if rows.num_rows:
                columns = _constants(section, rows)
                for name in rows.column_names:
                    if target := self._name(name, section):
                        columns[target] = rows[name]
                yield pa.table(columns)

    def _name(self, column: str, section: Section) -> str | None:
        """What the table calls one of the study's columns; None if it only repeats a constant."""
        if column in self._renamed:
            return f"{column}_result"
        return None if column in (ITEM, section.counted_as, *section.columns) else column


def _constant_types(columns: dict[str, Any]) -> pa.Schema:
    return pa.schema((name, pa.scalar(value).type) for name, value in columns.items() if name)


def _constants(section: Section, rows: pa.Table) -> dict[str, Any]:
    columns = {name: pa.repeat(value, rows.num_rows) for name, value in section.columns.items()}
    return columns | ({section.counted_as: rows[ITEM]} if section.counted_as else {})


def _clashes(section: Section, rows: pa.Table) -> set[str]:
    return {
        name
        for name, values in _constants(section, rows).items()
        if name in rows.column_names and rows[name].to_pylist() != values.to_pylist()
    }


def _write(rows: _Rows, label: TableLabel) -> tuple[Any, Any]:
    schema = rows.schema.with_metadata({LABEL_KEY: label.model_dump_json()})
    exact, text = io.BytesIO(), io.BytesIO()
    with parquet.ParquetWriter(exact, schema, compression="zstd") as writer:
        for number, group in enumerate(_groups(rows, schema)):
            writer.write_table(group)
            frame = group.to_pandas(types_mapper=_WITH_GAPS.get)
            text.write(csv_text(frame, header=number == 0).encode())
    return exact.getbuffer(), text.getbuffer()


def _groups(pieces: Iterable[pa.Table], schema: pa.Schema) -> Iterator[pa.Table]:
    """The rows in groups of one size, so that the files do not depend on the batches."""

    def joined(tables: list[pa.Table]) -> pa.Table:
        tables = [schema.empty_table(), *tables]
        return pa.concat_tables(tables, promote_options="permissive").combine_chunks()

    waiting: list[pa.Table] = []
    count = 0
    for piece in pieces:
        waiting.append(piece)
        count += piece.num_rows
        if count > _GROUP_ROWS:
            rows = joined(waiting)
            while rows.num_rows > _GROUP_ROWS:
                yield rows.slice(0, _GROUP_ROWS)
                rows = rows.slice(_GROUP_ROWS)
            waiting, count = [rows], rows.num_rows
    yield joined(waiting)
