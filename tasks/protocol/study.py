"""A study: a kind of experiment, from its options to its summaries and figures."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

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


@dataclass(frozen=True)
class Results:
    """An experiment's tables, the names of its swept columns, and its options as written."""

    tables: Mapping[str, pd.DataFrame]
    swept: tuple[str, ...]
    options: Mapping[str, Any]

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
    """A figure for the report, also saved as `figures/EXPERIMENT-name.png` and `.pdf`."""

    name: str
    caption: str
    figure: "Figure"


@dataclass(frozen=True)
class Study:
    """`outputs` describes one case's work without doing it; `present` sees only the tables."""

    question: str
    options: type[StudyOptions]
    outputs: Callable[[Any], Iterable[Output]]
    present: Callable[[Results], Iterable[Summary | Picture]]
