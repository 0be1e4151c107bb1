"""A results table's files: Parquet, which is exact, and its copies as CSV, LaTeX and Markdown."""

import logging
from collections.abc import Iterable, Iterator
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow import compute, parquet

from runner.storage.folder import Folder
from runner.storage.records import LABEL_KEY, TableLabel, table_file
from tasks.figures.tables import latex, markdown
from tasks.io.table_files import csv_text

MOST_CSV_ROWS, _MOST_PRINTED_ROWS = 1_000_000, 10_000
_CSV_ROWS_AT_ONCE = 100_000
# Pandas' own types would turn a column into floats only in the parts where it has gaps.
_WITH_GAPS = {pa.int64(): pd.Int64Dtype(), pa.int32(): pd.Int32Dtype()}
_NEEDS_NO_CARE = r"^[\pL\pN_]([\pL\pN_ ./:=()+-]*[\pL\pN_)])?$"


def write_rows(
    folder: Folder, label: TableLabel, table: str, schema: pa.Schema, parts: Iterable[pa.Table]
) -> None:
    """Write a labelled table to a local folder."""
    path = _path(folder, table_file(label.experiment, table))
    schema, count = schema.with_metadata({LABEL_KEY: label.model_dump_json()}), 0
    # A dictionary only slows down measured numbers, which seldom repeat.
    keys = {*label.swept, *(label.groups or ()), *label.steps}
    listed = [x.name for x in schema if x.name in keys or not pa.types.is_floating(x.type)]
    with parquet.ParquetWriter(path, schema, compression="zstd", use_dictionary=listed) as writer:
        for part in parts:
            writer.write_table(part)
            count += len(part)
    if label.csv or (label.csv is None and count <= MOST_CSV_ROWS):
        _copy_as_csv(path)
    elif label.csv is None:
        logging.getLogger("geodesica").warning(
            "%s has %s rows, so it is written only as Parquet. 'csv: true' adds the CSV.",
            path.stem,
            f"{count:,}",
        )


def write_summary(folder: Folder, label: TableLabel, table: str, summary: pd.DataFrame) -> None:
    path = _path(folder, table_file(label.experiment, table))
    summary.to_parquet(path, index=False)
    _copy_as_csv(path)
    if len(summary) <= _MOST_PRINTED_ROWS:
        for ending, text in ((".tex", latex), (".md", markdown)):
            path.with_suffix(ending).write_bytes(text(summary).encode())


def _path(folder: Folder, name: str) -> Path:
    path = Path(folder.name, name)
    path.parent.mkdir(exist_ok=True)
    return path


def _copy_as_csv(path: Path) -> None:
    with parquet.ParquetFile(path) as exact, path.with_suffix(".csv").open("wb") as sink:
        sink.writelines(csv_parts(exact))


def csv_parts(exact: parquet.ParquetFile) -> Iterator[bytes]:
    yield csv_text(pd.DataFrame(columns=exact.schema_arrow.names)).encode()
    yield from map(_csv_lines, exact.iter_batches(_CSV_ROWS_AT_ONCE, use_threads=False))


def _csv_lines(rows: pa.RecordBatch) -> bytes:
    """Arrow prints numbers and plain words ten times as fast as pandas, which does all else."""
    texts = [_as_text(column) for column in rows.columns]
    if any(each is None for each in texts):
        return csv_text(rows.to_pandas(types_mapper=_WITH_GAPS.get), header=False).encode()
    lines = compute.binary_join_element_wise(*texts, ",", null_handling="replace")
    together = pa.ListArray.from_arrays([0, len(lines)], lines)
    return compute.binary_join(together, "\n")[0].as_buffer().to_pybytes() + b"\n"


def _as_text(column: pa.Array) -> pa.Array | None:
    if pa.types.is_integer(column.type) or column.type == pa.null():
        return column.cast(pa.string())
    if column.type == pa.bool_():
        return compute.if_else(column, "True", "False")
    if column.type in (pa.float64(), pa.float32()):
        text = compute.if_else(compute.is_nan(column), None, column.cast(pa.string()))
        # With its point, a whole number is read back as a float.
        whole = compute.ascii_is_decimal(compute.ascii_ltrim(text, "-"))
        return compute.if_else(whole, compute.binary_join_element_wise(text, ".0", ""), text)
    if column.type in (pa.string(), pa.large_string()):
        plain = compute.match_substring_regex(column.unique(), _NEEDS_NO_CARE)
        return column.cast(pa.string()) if compute.all(plain, min_count=0).as_py() else None
    return None
