"""The plan: each distinct stage once, keyed by content, and the tables that they fill."""

import math
import re
from dataclasses import dataclass, field
from typing import Any

from runner.campaign.campaign import Campaign, Case, Experiment
from runner.campaign.columns import Cell, describe
from runner.failure import failure_from
from runner.planning.call import Call
from runner.planning.keys import Identity, Keyer
from runner.storage.editions import Editions
from runner.storage.records import DERIVED_TABLES, table_name
from tasks.protocol.stages import Stage
from tasks.protocol.study import Output
from tasks.protocol.user_call import name_of
from tasks.support.errors import InputError

MOST_ITEMS = 1_000_000_000


@dataclass(eq=False)
class Step:
    """One distinct stage. A plain stage counts as one item."""

    identity: Identity
    stage: Stage
    call: Call
    inputs: list["Step"]
    experiment: str
    case: str
    turn: int
    """The number of the first case that needs it."""
    items: int = 0
    fills_table: bool = False
    timeout: float = 0.0
    """The seconds that one item may take: the most that any experiment which needs it allows."""

    @property
    def key(self) -> str:
        return self.identity.key

    @property
    def shelf(self) -> str:
        """The name that it is stored under: a plain stage is stored as rows if it fills a table."""
        return f"{self.key}-rows" if self.fills_table and not self.batched else self.key

    @property
    def batched(self) -> bool:
        return self.stage.items is not None

    @property
    def title(self) -> str:
        return f"{self.identity.name} in {self.experiment} ({self.case})"

    def title_of(self, item: int) -> str:
        return f"trial {item} of {self.title}" if self.batched else self.title


@dataclass(frozen=True)
class Section:
    """A run of a table's rows: the first `items` items of a step, after constant columns."""

    columns: dict[str, Cell]
    step: Step
    items: int
    counted_as: str
    charged: list[Step]


@dataclass
class Plan:
    campaign: Campaign
    keyer: Keyer
    steps: dict[str, Step] = field(default_factory=dict)
    """By key, each after its inputs."""
    tables: dict[str, dict[str, list[Section]]] = field(default_factory=dict)
    """By experiment, then by the study's name for the table."""
    warnings: dict[str, list[str]] = field(default_factory=dict)
    """By experiment, what its adaptive design could not reach."""
    undecided: dict[str, int] = field(default_factory=dict)
    """By experiment, the cases whose trials are not all known yet."""


def make_plan(campaign: Campaign, editions: Editions | None = None) -> Plan:
    plan = Plan(campaign, Keyer(campaign.code, editions))
    cases = [(each, case) for each in campaign.experiments for case in each.cases]
    # Cases share their graphs within a replicate, so in this order each graph is held briefly.
    sections: dict[int, list[tuple[str, Section]]] = {}
    for turn, (experiment, case) in enumerate(sorted(cases, key=lambda x: x[1].options.replicate)):
        sections[id(case)] = add_case(plan, experiment, case, turn)
    for experiment, case in cases:
        tables = plan.tables.setdefault(experiment.name, {})
        for table, section in sections[id(case)]:
            tables.setdefault(table, []).append(section)
    _check(plan)
    return plan


def add_case(
    plan: Plan, experiment: Experiment, case: Case, turn: int
) -> list[tuple[str, Section]]:
    """Give the plan a case's steps. Returns its sections, each with the name of its table."""
    sections = []
    added: dict[Stage, Step] = {}
    title = describe(case.columns)

    def add(stage: Stage) -> Step:
        if stage not in added:
            inputs = {each: add(each) for each in stage.inputs()}
            if any(each.items is not None and each.items < (stage.items or 0) for each in inputs):
                raise InputError(
                    f"{experiment.name}: {name_of(stage.function)} has more items than a for_each "
                    "that it reads. Give both the same count."
                )
            identities = {each: step.identity for each, step in inputs.items()}
            identity, call = plan.keyer.key(stage, identities, experiment.inputs)
            sources = list(dict.fromkeys(inputs.values()))
            new = Step(identity, stage, call, sources, experiment.name, title, turn)
            step = added[stage] = plan.steps.setdefault(identity.key, new)
            step.items = max(step.items, _items(stage))
            step.timeout = max(step.timeout, experiment.keys.timeout or math.inf)
        return added[stage]

    for output in _outputs(experiment, case):
        for name in output.columns.keys() & case.columns.keys():
            if output.columns[name] != case.columns[name]:
                raise InputError(
                    f"{experiment.name}: the study's column {name!r} would hide the swept option "
                    "of that name. Rename the column."
                )
        columns = case.columns | dict(output.columns)
        step = add(output.rows)
        step.fills_table = True
        if step.case == title:
            step.case = describe(columns)
        charged = [add(each) for each in output.charged]
        section = Section(columns, step, _items(output.rows), output.counted_as, charged)
        sections.append((output.table, section))
    return sections


def _outputs(experiment: Experiment, case: Case) -> list[Output]:
    """A user's study may yield its one stage without more ado."""
    try:
        given: Any = experiment.study.outputs(case.options)
        listed = [given] if isinstance(given, Stage | Output) else list(given)
    except InputError:
        raise
    except Exception as error:
        raise InputError(failure_from(error, f"{experiment.name}: ").cause) from error
    outputs = [Output(each) if isinstance(each, Stage) else each for each in listed]
    if not outputs or not all(isinstance(getattr(x, "rows", None), Stage) for x in outputs):
        raise InputError(f"{experiment.name}: the study must yield at least one Output(stage).")
    return outputs


def _items(stage: Stage) -> int:
    return 1 if stage.items is None else stage.items


def _check(plan: Plan) -> None:
    if (items := sum(step.items for step in plan.steps.values())) > MOST_ITEMS:
        raise InputError(
            f"The campaign has {items:,} items of work (such as pairs), over the limit of "
            f"{MOST_ITEMS:,}. Ask for fewer."
        )
    owners: dict[str, str] = {}
    for experiment, tables in plan.tables.items():
        for table in [*tables, *DERIVED_TABLES]:
            name = table_name(experiment, table)
            if name.casefold() in owners:
                raise InputError(
                    f"The experiments {owners[name.casefold()]!r} and {experiment!r} would both "
                    f"write tables/{name}.parquet. Rename one of them, or its table."
                )
            if not re.fullmatch(r"[\w .-]*", table):
                raise InputError(f"The table {table!r} names files: use letters, digits and - _ .")
            owners[name.casefold()] = experiment
