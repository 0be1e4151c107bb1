"""A study: a kind of experiment, from its options to its summaries and figures."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

import pandas as pd

from tasks.protocol.stages import Stage
from tasks.support.options import Options
from tasks.support.randomness import derive_seed

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class StudyOptions(Options):
    """One case of an experiment: every option with the sweep's values filled in."""

    seed: int = 0
    """The campaign's seed, unless the experiment sets its own."""
    replicate: int = 0
    """Counted from 0 by the runner, up to the experiment's `replicates`."""

    @classmethod
    def option_names(cls) -> list[str]:
        """The keys that an experiment may give."""
        return [name for name in cls.model_fields if name != "replicate"]

    def seed_for(self, *purpose: str | float) -> int:
        """A seed for one purpose in this replicate, the same whatever else is swept."""
        return derive_seed(self.seed, self.replicate, *purpose)


@dataclass(frozen=True)
class Output:
    """A stage whose rows go into a table, after `columns`, the swept options and `replicate`.

    The main table is named for the experiment; another, `EXPERIMENT-table`.
    """

    rows: Stage
    table: str = ""
    columns: Mapping[str, str | float | bool | None] = field(default_factory=dict)
    counted_as: str = ""
    """If given, a column of this name says which item of a `for_each` gave each row."""
    charged: Sequence[Stage] = ()
    """Earlier stages whose CPU time counts as these rows' own, such as a method's fit."""


@dataclass(frozen=True)
class Results:
    """An experiment's tables, the names of its swept columns, and its options as written."""

    tables: Mapping[str, pd.DataFrame]
    swept: tuple[str, ...]
    options: Mapping[str, Any]
    summary: pd.DataFrame = field(default_factory=pd.DataFrame)
    """The swept options, the groups, and `measure, mean, low, high, count`."""
    steps: tuple[str, ...] = ()
    """Columns of the summary along which a trial proceeds, such as a time."""
    sampled: tuple[str, ...] = ()
    """The swept columns that `sample` drew."""
    plots: Sequence[Mapping[str, Any]] = ()
    """The blocks of the experiment's `plot`."""
    summaries: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    """The summary of each table that the trials returned under a key."""
    drawn: tuple[str, ...] = ()
    """The main tables of those of our own results that the trials returned."""
    differences: Callable[[pd.DataFrame, Any], pd.DataFrame] = lambda rows, baseline: pd.DataFrame()
    """For some of the main table's rows and a `baseline`, what `NAME-differences` would hold."""

    @property
    def main(self) -> pd.DataFrame:
        return self.tables[""]


@dataclass(frozen=True)
class Summary:
    """A small table for the report. An experiment's first one is also printed."""

    caption: str
    table: pd.DataFrame


@dataclass(frozen=True)
class Picture:
    """A figure for the report, also saved as `figures/EXPERIMENT-name.png`, `.pdf` and `.svg`."""

    name: str
    caption: str
    figure: "Figure"


@dataclass(frozen=True)
class Roles:
    """What the columns of a study's main table are. Its other numbers are measures."""

    groups: tuple[str, ...] = ()
    """Columns whose values are summarised apart, beside those of `Output.columns`."""
    units: tuple[str, ...] = ("trial",)
    """Columns that name what was observed, by which rows are paired. Rows that agree in the first
    are not independent. Without these columns, the unit is the item."""
    notes: tuple[str, ...] = ()
    """Numbers of which a mean says nothing."""
    ends: tuple[str, str] | None = None
    """If the unit is a pair, the columns of its ends, so that one drawn twice counts once."""
    recurring: bool = False
    """Whether every replicate has the same units. They then stay the independent ones."""


@dataclass(frozen=True)
class Term:
    """A method, a measure or another word, explained in a line for the report's reader."""

    name: str
    meaning: str
    better: Literal["higher", "lower"] | None = None
    baseline: bool = False


def first_line(described: Any) -> str:
    """What the docstring of a function, a partial or a class opens with."""
    own = inspect.unwrap(getattr(described, "func", described))
    return (inspect.getdoc(own) or "").partition("\n")[0]


@dataclass(frozen=True)
class Study:
    """`outputs` describes one case's work without doing it; `present` sees only the tables.

    Without `present`, the report shows each measure's mean against the swept options.
    """

    question: str
    options: type[StudyOptions]
    outputs: Callable[[Any], Iterable[Output]]
    present: Callable[[Results], Iterable[Summary | Picture]] | None = None
    roles: Roles = Roles()
    glossary: Callable[[Any], Iterable[Term]] | None = None
    """The terms of one case."""
