"""Loading a campaign: validated whole, and expanded into cases, before anything runs."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from runner.campaign.columns import Cell, swept_columns
from runner.campaign.document import MOST_BYTES, Document, LiveFunctions, as_yaml, parse_document
from runner.campaign.overrides import apply_override
from runner.campaign.schema import CampaignKeys, ExperimentKeys, keys_of
from runner.campaign.shipped import campaign_file
from runner.campaign.sweeps import Setting, count_cases, expand, with_value
from tasks.protocol.study import StudyOptions
from tasks.sources.graph_source import FileGraph
from tasks.studies.catalogue import STUDIES, study_named
from tasks.support.errors import InputError, suggestion
from tasks.support.options import Options, Place, explain, known_name

MOST_CASES = 100_000

Model = TypeVar("Model", bound=Options)
CampaignSource = str | Path | Mapping[str, Any]
Overrides = Iterable[str] | Mapping[str, Any]


@dataclass(frozen=True)
class Case:
    options: StudyOptions
    columns: dict[str, Cell]
    """The swept options and `replicate`, as the tables show them."""


@dataclass(frozen=True)
class Experiment:
    name: str
    study_name: str
    description: str
    written: dict[str, Any]
    swept: list[str]
    cases: list[Case]


@dataclass(frozen=True)
class Campaign:
    name: str
    description: str
    seed: int
    experiments: list[Experiment]
    written: dict[str, Any]
    """The campaign as data, with the overrides applied."""


def load_campaign(source: CampaignSource, overrides: Overrides = ()) -> Campaign:
    """Load a YAML file, a shipped campaign by name, or the same data as a dict."""
    live: LiveFunctions = {}
    if isinstance(overrides, Mapping):
        overrides = [f"{key}={as_yaml(value, live)}" for key, value in overrides.items()]
    if isinstance(source, Mapping):
        file = Path("campaign")
        document = parse_document(as_yaml(dict(source), live), "campaign")
        document.origins.clear()
    else:
        file = campaign_file(source)
        with file.open("rb") as stream:
            document = parse_document(stream.read(MOST_BYTES + 1), str(file))
    if not isinstance(document.data, dict):
        raise document.mistake(
            (), "a campaign is a block with the keys name, seed and experiments."
        )
    top, experiments = _outline(document)
    typed: set[str] = set()
    for override in [overrides] if isinstance(overrides, str) else overrides:
        typed |= apply_override(document, override)
        top, experiments = _outline(document)
    if (count := sum(map(count_cases, experiments.values()))) > MOST_CASES:
        message = f"{count:,} cases are over the limit of {MOST_CASES:,}. Sweep fewer values."
        raise document.mistake(("experiments",), message)
    context = {"folder": file.parent, "typed": typed, "live": live}
    loaded = [
        _load_experiment(name, keys, top.seed, document, context)
        for name, keys in experiments.items()
    ]
    return Campaign(top.name or file.stem, top.description, top.seed, loaded, document.data)


def _outline(document: Document) -> tuple[CampaignKeys, dict[str, ExperimentKeys]]:
    """Validate all but the studies' own options."""
    top = _validate(CampaignKeys, document.data, document, ())
    experiments = {}
    for name, block in top.experiments.items():
        place = ("experiments", name)
        if "study" not in block:
            raise document.mistake(place, f"add 'study', one of: {', '.join(sorted(STUDIES))}.")
        try:
            study = known_name(block["study"], sorted(STUDIES), "study")
        except InputError as error:
            raise document.mistake((*place, "study"), str(error)) from error
        known = keys_of(study_named(study))
        for key in block:
            if key not in known:
                advice = suggestion(key, known)
                if key in FileGraph.model_fields:
                    advice = f"It belongs to the graph: 'graph: {{path: FILE, {key}: ...}}'."
                raise document.mistake((*place, key), f"unknown key. {advice}")
        own = {key: value for key, value in block.items() if key in ExperimentKeys.model_fields}
        experiments[name] = _validate(ExperimentKeys, own | {"study": study}, document, place)
    return top, experiments


def _load_experiment(
    name: str, keys: ExperimentKeys, seed: int, document: Document, context: dict[str, Any]
) -> Experiment:
    place = ("experiments", name)
    written = document.data["experiments"][name]
    fixed = {key: value for key, value in written.items() if key not in ExperimentKeys.model_fields}
    model = study_named(keys.study).options
    swept: dict[str, None] = {}
    distinct: dict[str, StudyOptions] = {}
    for settings in expand(keys, document, place):
        given = {"seed": seed} | fixed
        # Whole blocks first, so that `graph.nodes` applies to whichever `graph` is swept.
        for setting in sorted(settings, key=lambda each: each.key.count(".")):
            if setting.key == "replicate":
                raise document.mistake(setting.place, "write 'replicates: N' in the experiment.")
            outer, dot, _ = setting.key.partition(".")
            if dot and isinstance(given.get(outer), list):
                message = f"{outer!r} is a list. Write each variant in it, as a block of its own."
                raise document.mistake(setting.place[:-1], message)
            given = with_value(given, setting.key.split("."), setting.value)
        swept |= dict.fromkeys(setting.key for setting in settings)
        options = _validate(model, given, document, place, settings, context)
        distinct.setdefault(repr(options), options)
    try:
        columns = swept_columns(list(distinct.values()), list(swept))
    except InputError as error:
        raise document.mistake(place, str(error)) from error
    cases = [
        Case(options.model_copy(update={"replicate": replicate}), row | {"replicate": replicate})
        for options, row in zip(distinct.values(), columns, strict=True)
        for replicate in range(keys.replicates)
    ]
    return Experiment(name, keys.study, keys.description, written, list(swept), cases)


def _validate(
    model: type[Model],
    given: Any,
    document: Document,
    place: Place,
    settings: Iterable[Setting] = (),
    context: dict[str, Any] | None = None,
) -> Model:
    try:
        return model.model_validate(given, context=context)
    except ValidationError as error:
        inner, message = explain(error)
        listed = isinstance(error.errors()[0]["input"], list)
        if listed and error.errors()[0]["type"].endswith("_type"):
            key = ".".join(map(str, inner))
            message += f" To try each, write 'sweep: {{{key}: [...]}}' in the experiment."
    for setting in sorted(settings, key=lambda each: -each.key.count(".")):
        path = tuple(setting.key.split("."))
        if inner[: len(path)] == path:
            raise document.mistake((*setting.place, *inner[len(path) :]), message)
    raise document.mistake((*place, *inner), message)
