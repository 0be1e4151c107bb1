"""The keys of a campaign: the runner's own, beside those of each experiment's study."""

from typing import Annotated, Any

from pydantic import AfterValidator, Field, PositiveInt

from tasks.protocol.study import Study
from tasks.support.errors import InputError
from tasks.support.options import Options


def _file_safe(name: str) -> str:
    if not name[:1].isalnum() or not all(each.isalnum() or each in "-_. " for each in name):
        raise InputError(f"{name!r} names files, so use only letters, digits, spaces and - _ .")
    return name


Name = Annotated[str, Field(max_length=100), AfterValidator(_file_safe)]
Values = Annotated[list[Any], Field(min_length=1)]


class ExperimentKeys(Options):
    study: str
    """The kind of experiment."""
    description: str = ""
    """Shown in the report."""
    replicates: PositiveInt = 1
    """How many times each case runs, with other random numbers."""
    sweep: dict[str, Values] = Field(default_factory=dict)
    """A grid: every combination of these options' values."""
    zip: dict[str, Values] = Field(default_factory=dict)
    """Lists of equal length, whose values go together."""
    cases: Annotated[list[dict[str, Any]], Field(min_length=1)] = Field([{}])
    """Listed cases, each a block of options."""


class CampaignKeys(Options):
    name: Name | None = None
    """Names the default results folder. The file's name if absent."""
    description: str = ""
    """Shown in the report."""
    seed: int = 0
    """Every random number derives from it."""
    experiments: Annotated[dict[Name, dict[str, Any]], Field(min_length=1)]
    """Each becomes a table of its name."""


def keys_of(study: Study) -> list[str]:
    """The keys that an experiment of this study may have."""
    own = [key for key in study.options.model_fields if key != "replicate"]
    return [*ExperimentKeys.model_fields, *own]
