"""What a results folder says about itself: a record of each run, and a label in each table."""

import gzip
import re
import uuid
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, Literal, NamedTuple, Self, TypeVar

import pyarrow as pa
from pyarrow import parquet
from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError, model_validator

from runner.storage.folder import Folder, digest_of
from tasks.protocol.study import Term
from tasks.support.errors import InputError

RESULTS_FORMAT = 3
LABEL_KEY = b"geodesica"
# Worked out from an experiment's main table.
DERIVED_TABLES = ("summary", "differences")
REPORT_FILE, FAILURES_FILE = "report.html", "failures.csv"
# Formats 1 and 2 did not list these names among a study's notes, but never averaged them.
_ONCE_RESERVED = ["node", "p_value", "pair", "source", "target"]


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
    code: dict[str, str] = {}
    """For each function of the user's, a hash of all the code that it reaches."""
    code_inputs: dict[str, str] = {}
    """A hash of each file or folder that `inputs` names."""
    commit: str = ""
    """The git commit of that code, with `+edits` if it had edits that were not committed."""
    kept_results: bool = False
    """Whether some results are of earlier code, which `--keep-results` vouched for."""

    def of(self, experiment: str) -> "Provenance":
        """Without the options of the other experiments."""
        own = {x: y for x, y in self.campaign["experiments"].items() if x == experiment}
        return self.model_copy(update={"campaign": self.campaign | {"experiments": own}})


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
    without_code: str = ""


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
    """This and the next four are the study's `Roles`. `group_by` and the rows may add groups."""
    units: list[str] = []
    notes: list[str] = []
    ends: tuple[str, str] | None = None
    recurring: bool = False
    steps: list[str] = []
    """Like groups, but each trial passes through their values."""
    arrays: list[str] = []
    """The main table's columns that may have several values a trial."""
    returned: list[str] = []
    """Those of `tables` that the trials returned under a key. Each has a summary."""
    infers: bool = True
    """Whether the rows may add groups and steps."""
    fill: Literal["last", "skip"] | float | None = None
    baseline: Any = None
    csv: bool | None = None
    remarks: list[str] = []
    """Sentences on how the summary was made. They include the `warnings` and the `mistake`."""
    warnings: list[str] = []
    mistake: str = ""
    """Why there is no summary, if the experiment asks for one that cannot be."""
    partial: bool = False
    """Whether some work has not been tried yet."""
    place: int = 0
    """The experiment's number in its campaign."""
    own_figures: bool = False
    """Whether the user's code draws its figures, which only a run may import."""
    graphs: list[GraphSize] = []
    sampled: list[str] = []
    plots: list[dict[str, Any]] = []
    glossary: list[Term] = []

    @model_validator(mode="after")
    def _migrated(self) -> Self:
        if self.format < 3:
            if self.groups is None:
                self.groups, self.units = ["method"], ["pair"]
            self.notes = list(dict.fromkeys([*self.notes, *_ONCE_RESERVED]))
            self.ends = ("source", "target") if "pair" in self.units else None
            self.baseline = self.provenance.campaign["experiments"][self.experiment].get("baseline")
        return self

    def summaries(self) -> list[str]:
        """The names of the tables that are worked out from the others."""
        if "" not in self.tables or self.mistake:
            return []
        differences = [] if self.baseline is None else ["differences"]
        return ["summary", *differences, *(f"{table}-summary" for table in self.returned)]

    def first_file(self) -> str:
        """The table that speaks for the experiment."""
        return table_file(self.experiment, self.tables[0])

    def files(self) -> list[str]:
        """Every file that the experiment may have, its summaries last."""
        endings = {table: ["parquet", "csv"] for table in self.tables}
        endings |= {table: ["parquet", "csv", "tex", "md"] for table in self.summaries()}
        tables = [table_file(self.experiment, x, end) for x in endings for end in endings[x]]
        return [f"timings/{self.experiment}.csv", *tables]

    def is_from(self, run: "RunRecord") -> bool:
        """Whether the run has this experiment, with the same options, inputs and versions."""
        own, other = self.provenance.of(self.experiment), run.provenance.of(self.experiment)
        return own.inputs.items() <= other.inputs.items() and all(
            getattr(own, name) == getattr(other, name) for name in ("campaign", "seed", "versions")
        )


class SectionRecord(NamedTuple):
    """A run of a table's rows: the first `items` items of a step, after constant columns."""

    columns: dict[str, Any]
    key: str
    shelf: str
    items: int
    counted_as: str
    charged: list[tuple[str, int]]
    """The keys and items of the earlier steps whose time counts as these rows' own."""


class ExperimentRecord(BaseModel):
    """All that is needed to make an experiment's tables from the store."""

    model_config = ConfigDict(ser_json_inf_nan="constants")

    label: TableLabel
    """As far as it is known before any row is."""
    tables: dict[str, list[SectionRecord]]

    def design(self) -> str:
        incidental: dict[str, Any] = {"label": {"place": True, "provenance": {"commit"}}}
        return digest_of(self.model_dump_json(exclude=incidental).encode())


class _Plan(BaseModel):
    model_config = ConfigDict(ser_json_inf_nan="constants")

    steps: list[StepRecord]
    experiments: dict[str, ExperimentRecord]


class RunRecord(Versioned):
    """Written to `runs/` as a run starts or changes its plan, unless it would repeat the last."""

    provenance: Provenance
    designs: dict[str, str] = {}
    """By experiment, a digest of its record."""
    plan: str | None = None
    """The file that lists the `steps` and `experiments`, which equal runs share."""
    steps: list[StepRecord] = []
    """On disk, only format 1 has them here."""
    experiments: dict[str, ExperimentRecord] = {}


class FailedItem(NamedTuple):
    case: str
    item: int | None
    kind: str
    message: str
    key: str
    """The step's."""
    odd: bool = False
    """Whether the item is stored, but fits no table."""


class Manifest(Versioned):
    """What an experiment's files were made from, so that a rerun can leave them alone."""

    label: TableLabel
    design: str
    stamp: str
    """A digest of the design, the pieces and the failures."""
    pieces: list[str]
    failures: list[FailedItem]
    files: dict[str, tuple[int, int]] = {}
    """The size and time of each file, as it was written."""

    def finishes(self, run: RunRecord) -> bool:
        return self.design == run.designs.get(self.label.experiment) and not self.label.partial

    def holds_all_of(self, earlier: "Manifest") -> bool:
        """Whether these are the earlier rows, or those with their gaps filled."""
        own, others = set(self.pieces), set(earlier.pieces)
        return own == others or (own > others and bool(earlier.label.absent))


Record = TypeVar("Record", bound=Versioned)
_STEPS = TypeAdapter(list[StepRecord])


def table_name(experiment: str, table: str) -> str:
    return f"{experiment}-{table}" if table else experiment


def table_file(experiment: str, table: str, ending: str = "parquet") -> str:
    return f"tables/{table_name(experiment, table)}.{ending}"


def manifest_file(experiment: str) -> str:
    return f"runs/tables/{experiment}.json"


def merged(provenances: Iterable[Provenance]) -> list[Provenance]:
    """One for each campaign, from those of its experiments."""
    found: dict[str, Provenance] = {}
    for each in provenances:
        whole = found.setdefault(each.name, each.model_copy(deep=True))
        whole.campaign["experiments"] |= each.campaign["experiments"]
        whole.inputs |= each.inputs
        whole.code |= each.code
        whole.code_inputs |= each.code_inputs
        whole.commit = whole.commit or each.commit
        whole.kept_results |= each.kept_results
    return list(found.values())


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
    """The label of a file, if it is one of our tables."""
    if name.endswith(".parquet"):
        with suppress(FileNotFoundError, pa.ArrowInvalid), folder.open(name) as stream:
            if text := (parquet.read_schema(stream).metadata or {}).get(LABEL_KEY):
                return parse_record(TableLabel, text, f"{folder.name}/{name}")
    return None


def read_manifest(folder: Folder, experiment: str) -> Manifest | None:
    """None also if it is damaged, since the tables can be written again."""
    with suppress(FileNotFoundError, ValidationError):
        return Manifest.model_validate_json(folder.read(manifest_file(experiment)))
    return None


def save_run(folder: Folder, record: RunRecord) -> None:
    """Make this the folder's latest run."""
    text = _Plan(steps=record.steps, experiments=record.experiments).model_dump_json().encode()
    plan = f"runs/plans/{digest_of(text)[:24]}.json.gz"
    brief = record.model_copy(update={"plan": plan, "steps": [], "experiments": {}})
    if not folder.exists(plan):
        folder.write(plan, gzip.compress(text, 3, mtime=0))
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
    return with_plan(run, folder).steps


def with_plan(run: RunRecord, folder: Folder) -> RunRecord:
    """A run that was read from the folder, with its `steps` and `experiments`."""
    if run.plan is None:
        return run
    try:
        text = gzip.decompress(folder.read(run.plan))
        if run.format < 3:
            return run.model_copy(update={"steps": _STEPS.validate_json(text)})
        return run.model_copy(update=dict(_Plan.model_validate_json(text)))
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise InputError(
            f"{folder.name}/{run.plan} is absent or damaged. Delete it and run the campaign again."
        ) from error
