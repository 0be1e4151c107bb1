"""Streaming the stored pieces into each table's Parquet and CSV file."""

import tempfile
from collections.abc import Iterable, Iterator

import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from runner.campaign.columns import describe
from runner.planning.plan import Plan, Section, table_name
from runner.results.previous import Previous
from runner.results.status import obstacles
from runner.storage.codec import decode_value
from runner.storage.records import LABEL_KEY, Absence, RunRecord, TableLabel
from runner.storage.rows import ITEM, as_table, rows_in
from runner.storage.store import Store
from tasks.io.table_files import csv_text

_GROUP_ROWS = 100_000
# Pandas' own types would turn a column into floats only in the groups where it has gaps.
_WITH_GAPS = {pa.int64(): pd.Int64Dtype(), pa.int32(): pd.Int32Dtype()}


def table_files(plan: Plan) -> list[str]:
    return [
        f"tables/{table_name(experiment, table)}.{ending}"
        for experiment, tables in plan.tables.items()
        for table in tables
        for ending in ("parquet", "csv")
    ]


def gather(plan: Plan, run: RunRecord, store: Store) -> list[Absence]:
    """Write every table with the rows that exist, and list those that do not."""
    reasons = obstacles(run, store)
    previous = Previous(store.folder)
    all_absent = []
    for experiment in plan.campaign.experiments:
        tables = plan.tables[experiment.name]
        absent = [
            Absence(
                table=table_name(experiment.name, table),
                case=describe(section.columns),
                items=missing,
                of=section.items,
                cause=reasons[section.step.key].cause if section.step.key in reasons else "not run",
            )
            for table, sections in tables.items()
            for section in sections
            if (missing := store.count_missing(section.step.key, section.items))
        ]
        label = TableLabel(
            provenance=run.provenance,
            experiment=experiment.name,
            study=experiment.study_name,
            swept=experiment.swept,
            tables=list(tables),
            absent=absent,
        )
        for table, sections in tables.items():
            _write(f"tables/{table_name(experiment.name, table)}", sections, label, store, previous)
        all_absent += absent
    return all_absent


def _write(
    stem: str, sections: list[Section], label: TableLabel, store: Store, previous: Previous
) -> None:
    # A first pass settles each column's type, which one piece alone cannot tell.
    schema = as_table(sections[0].columns).schema
    for rows in _pieces(sections, store):
        schema = pa.unify_schemas([schema, rows.schema], promote_options="permissive")
    schema = schema.with_metadata({LABEL_KEY: label.model_dump_json()})
    with tempfile.TemporaryFile() as exact, tempfile.TemporaryFile() as text:
        with parquet.ParquetWriter(exact, schema, compression="zstd") as writer:
            for number, group in enumerate(_groups(_pieces(sections, store), schema)):
                writer.write_table(group)
                frame = group.to_pandas(types_mapper=_WITH_GAPS.get)
                text.write(csv_text(frame, header=number == 0).encode())
        previous.keep(f"{stem}.parquet", exact)
        store.folder.publish(f"{stem}.parquet", exact)
        store.folder.publish(f"{stem}.csv", text)


def _pieces(sections: list[Section], store: Store) -> Iterator[pa.Table]:
    for section in sections:
        step = section.step
        for span, piece in store.cover(step.key, section.items):
            payload = store.read(step.key, piece)
            if step.batched:
                rows = rows_in(payload, span).drop_columns(ITEM)
            else:
                rows = as_table(decode_value(payload))
            if rows.num_rows:
                constants = {
                    name: pa.repeat(value, rows.num_rows) for name, value in section.columns.items()
                }
                yield pa.table(constants | dict(zip(rows.column_names, rows.columns, strict=True)))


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
