"""Loading a campaign: validated whole, and expanded into cases, before anything runs."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from pydantic import ValidationError

from runner.campaign.columns import Cell, distinct_cases
from runner.campaign.document import MOST_BYTES, Document, as_recorded, as_written, parse_document
from runner.campaign.overrides import apply_override, parse_overrides
from runner.campaign.schema import CampaignKeys, ExperimentKeys, keys_of, study_for
from runner.campaign.shipped import campaign_file
from runner.campaign.sweeps import Setting, count_cases, expand, with_value
from tasks.protocol.study import Study, StudyOptions
from tasks.protocol.user_code import UserCode
from tasks.sources.graph_source import FileGraph
from tasks.studies.catalogue import STUDIES
from tasks.support.errors import InputError, spelling_options, suggestion
from tasks.support.options import Options, Place, explain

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
    study: Study
    keys: ExperimentKeys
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
    code: UserCode


@contextmanager
def open_campaign(source: CampaignSource, overrides: Overrides = ()) -> Iterator[Campaign]:
    """Load a YAML file, a shipped campaign by name, or the same data as a dict.

    Inside the block, the user's modules are those that the campaign has just read.
    """
    if isinstance(source, Mapping):
        file = Path("campaign")
        document = Document("campaign", as_written(source))
    else:
        file = campaign_file(source)
        with file.open("rb") as stream:
            document = parse_document(stream.read(MOST_BYTES + 1), str(file))
    code = UserCode(file.parent.absolute())
    try:
        with spelling_options("campaign"):
            yield _load(document, overrides, file.stem, code)
    finally:
        code.leave()


def load_campaign(source: CampaignSource, overrides: Overrides = ()) -> Campaign:
    with open_campaign(source, overrides) as campaign:
        return campaign


def _load(document: Document, overrides: Overrides, stem: str, code: UserCode) -> Campaign:
    if not isinstance(document.data, dict):
        raise document.mistake(
            (), "a campaign is a block with the keys name, seed and experiments."
        )
    top, outlines = _outline(document, code)
    typed: set[str] = set()
    for override in parse_overrides(overrides):
        keys = {name: keys_of(outline.study) for name, outline in outlines.items()}
        typed |= apply_override(document, override, keys)
        top, outlines = _outline(document, code)
    if (count := sum(count_cases(each.keys) for each in outlines.values())) > MOST_CASES:
        message = f"{count:,} cases are over the limit of {MOST_CASES:,}. Sweep fewer values."
        raise document.mistake(("experiments",), message)
    context = {"folder": code.folder, "typed": typed, "code": code, "downloads": {}}
    experiments = [
        _load_experiment(name, outline, top.seed, document, context)
        for name, outline in outlines.items()
    ]
    written = as_recorded(document.data)
    return Campaign(top.name or stem, top.description, top.seed, experiments, written, code)


class _Outline(NamedTuple):
    keys: ExperimentKeys
    study_name: str
    study: Study


def _outline(document: Document, code: UserCode) -> tuple[CampaignKeys, dict[str, _Outline]]:
    """Validate all but the studies' own options."""
    top = _validate(CampaignKeys, document.data, document, ())
    outlines = {}
    for name, block in top.experiments.items():
        place = ("experiments", name)
        if "study" not in block:
            choices = ", ".join(sorted(STUDIES))
            raise document.mistake(place, f"add 'study': module:function, or one of: {choices}.")
        try:
            study_name, study = study_for(block, code)
        except InputError as error:
            raise document.mistake((*place, "study"), str(error)) from error
        known = keys_of(study)
        for key in block:
            if key not in known:
                advice = suggestion(key, known)
                if key in FileGraph.model_fields:
                    advice = f"It belongs to the graph: 'graph: {{path: FILE, {key}: ...}}'."
                raise document.mistake((*place, key), f"unknown key. {advice}")
        own = {key: value for key, value in block.items() if key in ExperimentKeys.model_fields}
        outlines[name] = _Outline(
            _validate(ExperimentKeys, own, document, place), study_name, study
        )
    return top, outlines


def _load_experiment(
    name: str, outline: _Outline, seed: int, document: Document, context: dict[str, Any]
) -> Experiment:
    place, keys = ("experiments", name), outline.keys
    written = document.data["experiments"][name]
    fixed = {key: value for key, value in written.items() if key not in ExperimentKeys.model_fields}
    swept: dict[str, None] = {}
    validated = []
    for settings in expand(keys, document, place):
        given = {"seed": seed} | fixed
        # Whole blocks first, so that `graph.nodes` applies to whichever `graph` is swept.
        for setting in sorted(settings, key=lambda each: each.key.count(".")):
            if setting.key == "replicate":
                raise document.mistake(setting.place, "write 'replicates: N' in the experiment.")
            outer, dot, inner = setting.key.partition(".")
            if dot and isinstance(given.get(outer), list):
                advice = "Write each variant in it, as a block of its own."
                if outer == "methods":
                    advice = (
                        f"To vary an option of its methods, sweep 'method.{inner.split('.')[-1]}'."
                    )
                raise document.mistake(setting.place[:-1], f"{outer!r} is a list. {advice}")
            given = with_value(given, setting.key.split("."), setting.value)
        swept |= dict.fromkeys(setting.key for setting in settings)
        validated.append(
            _validate(outline.study.options, given, document, place, settings, context)
        )
    try:
        distinct = distinct_cases(validated, list(swept))
    except InputError as error:
        raise document.mistake(place, str(error)) from error
    cases = [
        Case(options.model_copy(update={"replicate": replicate}), row | {"replicate": replicate})
        for options, row in distinct
        for replicate in range(keys.replicates)
    ]
    return Experiment(name, outline.study_name, outline.study, keys, list(swept), cases)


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
        can_be_swept = issubclass(model, StudyOptions)
        if listed and can_be_swept and error.errors()[0]["type"].endswith("_type"):
            key = ".".join(map(str, inner))
            message += f" To try each, write 'sweep: {{{key}: [...]}}' in the experiment."
        if re.match(r"'[^' ,]+(, ?[^' ,]+)+' ", message):
            message += " Several values go in brackets, as in [0.1, 0.5]."
    for setting in sorted(settings, key=lambda each: -each.key.count(".")):
        path = tuple(setting.key.split("."))
        if inner[: len(path)] == path:
            raise document.mistake((*setting.place, *inner[len(path) :]), message)
    raise document.mistake((*place, *inner), message)
