"""The keys of a campaign: the runner's own, beside those of each experiment's study."""

import math
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainValidator,
    PositiveFloat,
    PositiveInt,
    TypeAdapter,
)

from runner.campaign.ranges import Files, Find, Range, Sample
from tasks.figures.plot import Plot
from tasks.protocol.study import Study
from tasks.protocol.user_call import is_own, name_of
from tasks.protocol.user_code import UserCode
from tasks.studies.catalogue import STUDIES, study_named
from tasks.studies.function_study import study_of
from tasks.support.errors import InputError
from tasks.support.options import Options, known_name


def _file_safe(name: str) -> str:
    if not name[:1].isalnum() or not all(each.isalnum() or each in "-_. " for each in name):
        raise InputError(f"{name!r} names files, so use only letters, digits, spaces and - _ .")
    return name


Name = Annotated[str, Field(max_length=100), AfterValidator(_file_safe)]
Text = Annotated[str, BeforeValidator(lambda given: "" if given is None else given)]
_List = Annotated[list[Any], Field(min_length=1)]


def _values(given: Any) -> Any:
    if isinstance(given, dict):
        return (Files if "files" in given else Range).model_validate(given)
    return TypeAdapter(_List).validate_python(given)


def _fill(given: Any) -> Any:
    if given in ("last", "skip") or (type(given) in (int, float) and math.isfinite(given)):
        return given
    raise InputError(f"{given!r} is not 'last', 'skip' or a number.")


_Fill = Literal["last", "skip"] | float
Fill = Annotated[_Fill, PlainValidator(_fill, json_schema_input_type=_Fill)]
Values = Annotated[
    list[Any] | Range | Files, PlainValidator(_values, json_schema_input_type=_List | Range | Files)
]
# No study may have an option of these names. Every other key gives way to such an option.
RESERVED = ("study", "description", "replicates", "sweep", "zip", "cases", "baseline", "group_by")


class ExperimentKeys(Options):
    study: Any
    """The kind of experiment: one of ours, or your own `module:function` or `module:STUDY`."""
    description: Text = ""
    """Shown in the report."""
    replicates: PositiveInt = 1
    """How many times each case runs, with other random numbers."""
    sweep: dict[str, Values] = Field(default_factory=dict)
    """A grid: every combination of these options' lists, ranges or files."""
    zip: dict[str, Values] = Field(default_factory=dict)
    """Lists of equal length, whose values go together."""
    cases: Annotated[list[dict[str, Any]], Field(min_length=1)] = Field([{}])
    """Listed cases, each a block of options."""
    sample: Sample | None = None
    """`count` cases that fill the spans of these options evenly."""
    find: Find | None = None
    """For each case, the value of an option at which a measure's mean crosses a level."""
    timeout: PositiveFloat | None = None
    """The most seconds that one trial or pair may take."""
    inputs: tuple[str, ...] = ()
    """Files and folders that your code reads, from the campaign's folder."""
    baseline: str | dict[str, str | float | bool | None] | None = None
    """What paired differences are taken from: a method, or `{COLUMN: VALUE}`."""
    group_by: tuple[str, ...] = ()
    """Further columns of the table whose values are summarised apart."""
    fill: Fill | None = None
    """What a trial counts as at a step that it lacks: its `last` value, a number, or `skip`."""
    csv: bool | None = None
    """Whether to write the tables as CSV too. If absent, those of up to a million rows are."""
    plot: tuple[Plot, ...] = ()
    """The figures of the means, in place of the usual ones: a block, or a list of blocks."""


class CampaignKeys(Options):
    name: Name | None = None
    """Names the default results folder. The file's name if absent."""
    description: Text = ""
    """Shown in the report."""
    seed: int = 0
    """Every random number derives from it."""
    experiments: Annotated[dict[Name, dict[str, Any]], Field(min_length=1)]
    """Each becomes a table of its name."""


def keys_of(study: Study) -> list[str]:
    """The keys that an experiment of this study may have."""
    return [*runner_keys(study), *study.options.option_names()]


def settable_keys(studies: Mapping[str, Study]) -> dict[str, list[str]]:
    """By experiment, the keys that `--set KEY` reaches.

    If one study has an option such as `sample`, the runner's key of that name is meant in no other.
    """
    options = {name: study.options.option_names() for name, study in studies.items()}
    claimed = {option for own in options.values() for option in own}
    return {
        name: [key for key in runner_keys(study) if key not in claimed] + options[name]
        for name, study in studies.items()
    }


def runner_keys(study: Study) -> list[str]:
    """The keys that are the runner's in an experiment of this study, and not the study's."""
    options = study.options.option_names()
    return [key for key in ExperimentKeys.model_fields if key not in options]


def study_for(block: dict[str, Any], code: UserCode) -> tuple[str, Study]:
    """The name and the study of an experiment as it is written."""
    given = block["study"]
    if not (is_own(given) or isinstance(given, Study)):
        try:
            name = known_name(given, sorted(STUDIES), "study")
        except InputError as error:
            raise InputError(f"{error} Write your own as module:function, with no space.") from None
        return name, study_named(name)
    found = code.load(given) if isinstance(given, str) else given
    if isinstance(found, Study):
        study, name = found, f"{found.outputs.__module__}:STUDY"
    elif callable(found):
        study, name = study_of(found, _written_options(block)), name_of(found)
    else:
        raise InputError(f"{given} is a {type(found).__name__}, not a function or a Study.")
    for key in study.options.option_names():
        if key in RESERVED:
            raise InputError(f"every experiment has the key {key!r}, so rename the study's option.")
    return given if isinstance(given, str) else name, study


def _written_options(block: dict[str, Any]) -> list[str]:
    """What a function's `**options` may get: whatever is varied, or is no key of the runner's."""
    cases = block.get("cases")
    sections = [block.get("sweep"), block.get("zip"), *(cases if isinstance(cases, list) else [])]
    keys = {key for each in sections if isinstance(each, dict) for key in each} - {*RESERVED}
    if isinstance(sample := block.get("sample"), dict):
        keys |= sample.keys() - {"count"}
    if isinstance(find := block.get("find"), dict):
        keys.add(find.get("option", ""))
    keys |= block.keys() - ExperimentKeys.model_fields.keys()
    return sorted(key for key in map(str, keys) if "." not in key)
