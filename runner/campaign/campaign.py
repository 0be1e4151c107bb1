"""Loading a campaign: validated whole, and expanded into cases, before anything runs."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from pydantic import ValidationError

from runner.campaign.columns import Cell, cell_of, distinct_cases
from runner.campaign.document import (
    MOST_BYTES,
    Document,
    as_recorded,
    as_written,
    document_of,
    parse_document,
)
from runner.campaign.overrides import apply_override, parse_overrides
from runner.campaign.ranges import FIRST_TRIALS, MOST_CASES, Precision
from runner.campaign.schema import (
    CampaignKeys,
    ExperimentKeys,
    keys_of,
    runner_keys,
    settable_keys,
    study_for,
)
from runner.campaign.shipped import campaign_file
from runner.campaign.sweeps import Design, Setting, with_value
from tasks.protocol.study import Study, StudyOptions, Term
from tasks.protocol.user_code import UserCode
from tasks.sources.graph_source import FileGraph
from tasks.studies.catalogue import STUDIES
from tasks.support.errors import InputError, spelling_options, suggestion
from tasks.support.input_file import data_folders
from tasks.support.options import Options, Place, explain

Model = TypeVar("Model", bound=Options)
CampaignSource = str | Path | Mapping[str, Any]
Overrides = Iterable[str] | Mapping[str, Any]


@dataclass(frozen=True)
class Case:
    options: StudyOptions
    columns: dict[str, Cell]
    """The swept options and `replicate`, as the tables show them."""
    settings: Sequence[Setting] = ()
    """The swept options as they were written."""


@dataclass(frozen=True)
class Experiment:
    name: str
    study_name: str
    study: Study
    keys: ExperimentKeys
    swept: list[str]
    """All options that vary, the sampled ones among them."""
    cases: list[Case]
    validate: Callable[[list[Setting]], StudyOptions]
    precision: Precision | None
    inputs: tuple[Path, ...] | None = None
    """The files and folders that its code reads, if it has the key `inputs`."""

    @property
    def counted(self) -> str:
        return _counted(self.study)

    def glossary(self) -> list[Term]:
        explain = self.study.glossary
        terms = (term for case in self.cases for term in explain(case.options)) if explain else ()
        return list({term.name: term for term in terms}.values())

    def varied(self, case: Case, key: str, value: Any) -> Case:
        """A further case, in the same replicate: `case` with the dotted `key` set to `value`."""
        settings = [each for each in case.settings if each.key != key]
        settings.append(Setting(key, value, ("experiments", self.name, key)))
        replicate = case.options.replicate
        options = self.validate(settings).model_copy(update={"replicate": replicate})
        swept = {name: cell for name, cell in case.columns.items() if name != "replicate"}
        return Case(options, swept | {key: cell_of(options, key), "replicate": replicate}, settings)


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
        document = document_of(source)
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


def _load(document: Document, overrides: Overrides, stem: str, code: UserCode) -> Campaign:
    if not isinstance(document.data, dict):
        raise document.mistake(
            (), "a campaign is a block with the keys name, seed and experiments."
        )
    top, outlines = _outline(document, code)
    typed: set[str] = set()
    for override in parse_overrides(overrides):
        keys = settable_keys({name: outline.study for name, outline in outlines.items()})
        typed |= apply_override(document, override, keys)
        top, outlines = _outline(document, code)
    context = {"folder": code.folder, "typed": typed, "code": code, "downloads": {}}
    designs = {
        name: Design(outline.keys, document, ("experiments", name), context)
        for name, outline in outlines.items()
    }
    if (count := sum(design.count() for design in designs.values())) > MOST_CASES:
        message = f"{count:,} cases are over the limit of {MOST_CASES:,}. Sweep fewer values."
        raise document.mistake(("experiments",), message)
    experiments = [_load_experiment(x, outlines[x], designs[x], top.seed) for x in outlines]
    written = as_recorded(as_written(document.data))
    return Campaign(top.name or stem, top.description, top.seed, experiments, written, code)


class _Outline(NamedTuple):
    keys: ExperimentKeys
    study_name: str
    study: Study
    fixed: dict[str, Any]
    """The options that all cases share."""
    precision: Precision | None


def _outline(document: Document, code: UserCode) -> tuple[CampaignKeys, dict[str, _Outline]]:
    """Validate all but the studies' own options."""
    top = _validate(CampaignKeys, document.data, document, ())
    outlines = {}
    for name, block in document.data["experiments"].items():
        place = ("experiments", name)
        _sweep_files(document, name)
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
        fixed = dict(block)
        own = {key: fixed.pop(key) for key in runner_keys(study) if key in block}
        own |= {key: as_written(own[key]) for key in own.keys() - {"sweep", "zip", "cases"}}
        keys = _validate(ExperimentKeys, own, document, place)
        precision = _first_trials(fixed, keys, study, document, place)
        outlines[name] = _Outline(keys, study_name, study, fixed, precision)
    return top, outlines


def _counted(study: Study) -> str:
    """The option that an adaptive design raises."""
    return "pairs" if "pairs" in study.options.model_fields else "trials"


def _first_trials(
    fixed: dict[str, Any], keys: ExperimentKeys, study: Study, document: Document, place: Place
) -> Precision | None:
    """Put into `fixed` the count that an adaptive design begins with, and return any precision."""
    counted = _counted(study)
    given = fixed.get(counted) if counted in study.options.model_fields else None
    precision = None
    if isinstance(given, dict) and given.keys() & Precision.model_fields.keys():
        precision = _validate(Precision, given, document, (*place, counted))
        if keys.find:
            message = "'find' has a precision of its own, and chooses their number. Leave this out."
            raise document.mistake((*place, counted), message)
        fixed[counted] = min(FIRST_TRIALS, precision.most)
    elif keys.find:
        if counted not in study.options.model_fields or not isinstance(given or 0, int):
            message = "it adds trials or random pairs as it needs them, and this study has none."
            raise document.mistake((*place, "find"), message)
        if keys.find.option.partition(".")[0] not in study.options.option_names():
            advice = suggestion(keys.find.option, study.options.option_names())
            message = f"the study has no option {keys.find.option!r}. {advice}"
            raise document.mistake((*place, "find", "option"), message)
        fixed[counted] = max(given or FIRST_TRIALS // 2, 2)
    return precision


def _sweep_files(document: Document, name: str) -> None:
    """`graph: {files: ...}` is a sweep, wherever it is written."""
    place, block = ("experiments", name), document.data["experiments"][name]
    sweep = block.get("sweep", {})
    many = isinstance(block.get("graph"), dict) and "files" in block["graph"]
    if many and isinstance(sweep, dict) and "graph" not in sweep:
        block["sweep"] = {"graph": block.pop("graph")} | sweep
        document.origins[(*place, "sweep", "graph")] = document.origin((*place, "graph"))


def _load_experiment(name: str, outline: _Outline, design: Design, seed: int) -> Experiment:
    place, document, model = design.place, design.document, outline.study.options

    def validate(settings: list[Setting]) -> StudyOptions:
        given = _with_settings({"seed": seed} | outline.fixed, settings, document)
        plain = as_written(given)
        # A function of the user's gets its tuples, arrays and paths, unless its types refuse them.
        if theirs := {key: given[key] for key in given if key not in model.model_fields}:
            with suppress(ValidationError):
                return model.model_validate(plain | theirs, context=design.context)
        return _validate(model, plain, document, place, settings, design.context)

    own_seed = outline.fixed.get("seed")
    written = list(design.cases(own_seed if isinstance(own_seed, int) else seed, validate))
    swept = list(dict.fromkeys(setting.key for settings in written for setting in settings))
    validated = [validate(settings) for settings in written]
    try:
        distinct = distinct_cases(validated, swept)
    except InputError as error:
        raise document.mistake(place, str(error)) from error
    _check_plots(outline, swept, list(distinct.values()), document, (*place, "plot"))
    cases = [
        Case(validated[at].model_copy(update=replicate), row | replicate, written[at])
        for at, row in distinct.items()
        for replicate in ({"replicate": number} for number in range(outline.keys.replicates))
    ]
    study = outline.study_name, outline.study
    return Experiment(
        name, *study, outline.keys, swept, cases, validate, outline.precision, _inputs(design)
    )


def _inputs(design: Design) -> tuple[Path, ...] | None:
    if "inputs" not in design.keys.model_fields_set:
        return None
    found, folder = [], design.context["folder"]
    for at, name in enumerate(design.keys.inputs):
        places = [Path(os.path.normpath(x / Path(name).expanduser())) for x in data_folders(folder)]
        if not (place := next(filter(os.path.exists, places), None)):
            advice = suggestion(name, [each.name for each in folder.iterdir()])
            message = f"there is no file or folder {name!r} in {folder}. {advice}"
            raise design.document.mistake((*design.place, "inputs", at), message)
        found.append(place.absolute())
    return tuple(found)


def _check_plots(
    outline: _Outline, swept: list[str], cases: list[Any], document: Document, place: Place
) -> None:
    """Before any trial, as far as can be told without knowing what the trials return."""
    known = [*swept, *outline.keys.group_by, *outline.study.roles.groups]
    for number, plot in enumerate(outline.keys.plot):
        try:
            plot.check(known)
            for key in plot.where.keys() & swept:
                plot.wanted(key, [case[key] for case in cases])
        except InputError as error:
            own = (*place, number) if len(outline.keys.plot) > 1 else place
            raise document.mistake(own, str(error)) from None


def _with_settings(given: dict[str, Any], settings: list[Setting], document: Document) -> Any:
    # Whole blocks first, so that `graph.nodes` applies to whichever `graph` is swept.
    for setting in sorted(settings, key=lambda each: each.key.count(".")):
        if setting.key == "replicate":
            raise document.mistake(setting.place, "write 'replicates: N' in the experiment.")
        outer, dot, inner = setting.key.partition(".")
        if dot and isinstance(given.get(outer), list | tuple):
            advice = "Write each variant in it, as a block of its own."
            if outer == "methods":
                advice = f"To vary an option of its methods, sweep 'method.{inner.split('.')[-1]}'."
            raise document.mistake(setting.place[:4], f"{outer!r} is a list. {advice}")
        block = {outer: as_written(given.get(outer))} if dot else {}
        given = with_value(given | block, setting.key.split("."), setting.value)
    return given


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
