"""What a results folder says about itself: a record of each run, and a label in each table."""

import re
import uuid
from datetime import UTC, datetime
from typing import Any, TypeVar

import pyarrow as pa
from pyarrow import parquet
from pydantic import BaseModel, ValidationError

from runner.storage.folder import Folder
from tasks.support.errors import InputError

RESULTS_FORMAT = 1
LABEL_KEY = b"geodesica"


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


class RunRecord(Versioned):
    """Written to `runs/` as a run starts."""

    provenance: Provenance
    steps: list[StepRecord]


class Absence(BaseModel):
    """Rows that a table lacks."""

    table: str
    case: str
    items: int
    of: int
    cause: str


class TableLabel(Versioned):
    """Kept in a Parquet table's metadata. It holds no time, so equal runs write equal files."""

    provenance: Provenance
    experiment: str
    study: str
    swept: list[str]
    tables: list[str]
    """The study's names for all the experiment's tables."""
    absent: list[Absence]


Record = TypeVar("Record", bound=Versioned)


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


def read_label(folder: Folder, name: str) -> TableLabel | None:
    """The label of a Parquet file, if it is one of our tables."""
    try:
        with folder.open(name) as stream:
            text = (parquet.read_schema(stream).metadata or {}).get(LABEL_KEY)
    except (pa.ArrowInvalid, FileNotFoundError):
        return None
    return parse_record(TableLabel, text, f"{folder.name}/{name}") if text else None


def save_run(folder: Folder, record: RunRecord) -> None:
    name = f"runs/run-{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}-{uuid.uuid4().hex[:6]}.json"
    folder.write(name, record.model_dump_json().encode())


def latest_run(folder: Folder) -> RunRecord | None:
    names = [
        name for name in folder.sizes("runs") if re.fullmatch(r"run-\d{8}T.*Z-\w+\.json", name)
    ]
    if not names:
        return None
    name = f"runs/{max(names)}"
    return parse_record(RunRecord, folder.read(name), f"{folder.name}/{name}")
