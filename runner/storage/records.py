"""What a results folder says about itself: a record of each run, and a label in each table."""

import gzip
import hashlib
import re
import uuid
import zlib
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, TypeVar

import pyarrow as pa
from pyarrow import parquet
from pydantic import BaseModel, TypeAdapter, ValidationError

from runner.storage.folder import Folder
from tasks.protocol.study import Term
from tasks.support.errors import InputError

RESULTS_FORMAT = 2
LABEL_KEY = b"geodesica"
# Worked out from an experiment's main table.
DERIVED_TABLES = ("summary", "differences")


class Versioned(BaseModel):
    format: int = RESULTS_FORMAT


class Provenance(BaseModel):
    name: str
    description: str
    seed: int
    campaign: dict[str, Any]
    """As written, with the overrides applied."""
    inputs: dict[str, str]
    """The SHA-256 of each input file."""
    versions: dict[str, str]


class StepRecord(BaseModel):
    name: str
    experiment: str
    case: str
    items: int
    recipe: str
    data: str
    key: str
    inputs: list[str]
    fills_table: bool
    shelf: str | None = None
    """The name that it is stored under; in format 1, always its key."""


class RunRecord(Versioned):
    """Written to `runs/` as a run starts, unless it would repeat the last."""

    provenance: Provenance
    steps: list[StepRecord] = []
    """On disk, only format 1 has them here."""
    plan: str | None = None
    """The file that lists the steps, which equal runs share."""


class Absence(BaseModel):
    """Rows that a table lacks."""

    table: str
    case: str
    items: int
    of: int
    cause: str


class GraphSize(BaseModel):
    graph: str
    case: str
    nodes: tuple[int, int]
    """The fewest and the most, over the replicates."""
    links: tuple[int, int]
    directed: bool


class TableLabel(Versioned):
    """Kept in a Parquet table's metadata. It holds no time, so equal runs write equal files."""

    provenance: Provenance
    experiment: str
    study: str
    swept: list[str]
    tables: list[str]
    """The study's names for all the experiment's tables."""
    absent: list[Absence]
    question: str = ""
    groups: list[str] | None = None
    """With `units` and `notes`, the study's `Roles`; format 1 has none."""
    units: list[str] = []
    notes: list[str] = []
    own_figures: bool = False
    """Whether the user's code draws its figures, which only a run may import."""
    graphs: list[GraphSize] = []
    sampled: list[str] = []
    plots: list[dict[str, Any]] = []
    glossary: list[Term] = []


Record = TypeVar("Record", bound=Versioned)
_STEPS = TypeAdapter(list[StepRecord])


def table_name(experiment: str, table: str) -> str:
    return f"{experiment}-{table}" if table else experiment


def table_file(experiment: str, table: str, ending: str = "parquet") -> str:
    return f"tables/{table_name(experiment, table)}.{ending}"


def parse_record(kind: type[Record], text: bytes, origin: str) -> Record:
    try:
        if (version := Versioned.model_validate_json(text).format) > RESULTS_FORMAT:
            raise InputError(
                f"{origin} has results format {version}, and this Geodesica reads up to "
                f"{RESULTS_FORMAT}. Upgrade it."
            )
        return kind.model_validate_json(text)
    except ValidationError as error:
        raise InputError(
            f"{origin} is damaged. Move it away and run the campaign again."
        ) from error


def label_in(stream: Any, origin: str) -> TableLabel | None:
    """The label of a Parquet file, if it is one of our tables."""
    try:
        text = (parquet.read_schema(stream).metadata or {}).get(LABEL_KEY)
    except pa.ArrowInvalid:
        return None
    return parse_record(TableLabel, text, origin) if text else None


def read_label(folder: Folder, name: str) -> TableLabel | None:
    with suppress(FileNotFoundError), folder.open(name) as stream:
        return label_in(stream, f"{folder.name}/{name}")
    return None


def save_run(folder: Folder, record: RunRecord) -> None:
    """Make this the folder's latest run."""
    steps = _STEPS.dump_json(record.steps)
    plan = f"runs/plans/{hashlib.sha256(steps).hexdigest()[:24]}.json.gz"
    brief = RunRecord(provenance=record.provenance, plan=plan)
    if not folder.exists(plan):
        folder.write(plan, gzip.compress(steps, 3, mtime=0))
    if latest_run(folder) != brief:
        name = f"runs/run-{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}-{uuid.uuid4().hex[:6]}.json"
        folder.write(name, brief.model_dump_json().encode())


def runs(folder: Folder) -> Iterator[RunRecord]:
    """The folder's runs, the latest first."""
    for name in sorted(folder.sizes("runs"), reverse=True):
        if re.fullmatch(r"run-\d{8}T.*Z-\w+\.json", name):
            yield parse_record(RunRecord, folder.read(f"runs/{name}"), f"{folder.name}/runs/{name}")


def latest_run(folder: Folder, campaign: str | None = None) -> RunRecord | None:
    return next((run for run in runs(folder) if campaign in (None, run.provenance.name)), None)


def steps_of(run: RunRecord, folder: Folder) -> list[StepRecord]:
    if run.plan is None:
        return run.steps
    try:
        return _STEPS.validate_json(gzip.decompress(folder.read(run.plan)))
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise InputError(
            f"{folder.name}/{run.plan} is absent or damaged. Delete it and run the campaign again."
        ) from error
