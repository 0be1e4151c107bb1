"""The plan: each distinct stage once, keyed by content, and the tables that they fill."""

from dataclasses import dataclass, field

from runner.campaign.campaign import Campaign, Experiment
from runner.campaign.columns import Cell, describe
from runner.planning.call import Call
from runner.planning.keys import Identity, Keyer
from tasks.protocol.stages import Stage
from tasks.studies.catalogue import study_named
from tasks.support.errors import InputError

MOST_ITEMS = 1_000_000_000


@dataclass(eq=False)
class Step:
    """One distinct stage. A plain stage counts as one item."""

    identity: Identity
    stage: Stage
    call: Call
    inputs: list["Step"]
    items: int
    held: bool
    experiment: str
    case: str
    turn: int
    """The number of the first case that needs it."""

    @property
    def key(self) -> str:
        return self.identity.key

    @property
    def batched(self) -> bool:
        return self.stage.items is not None

    @property
    def title(self) -> str:
        return f"{self.identity.name} in {self.experiment} ({self.case})"


@dataclass(frozen=True)
class Section:
    """A run of a table's rows: the first `items` items of a step, after constant columns."""

    columns: dict[str, Cell]
    step: Step
    items: int


@dataclass
class Plan:
    campaign: Campaign
    keyer: Keyer = field(default_factory=Keyer)
    steps: dict[str, Step] = field(default_factory=dict)
    """By key, each after its inputs."""
    tables: dict[str, dict[str, list[Section]]] = field(default_factory=dict)
    """By experiment, then by the study's name for the table."""

    def outputs(self) -> set[Step]:
        """The steps whose rows go into a table."""
        return {
            section.step
            for tables in self.tables.values()
            for sections in tables.values()
            for section in sections
        }


def table_name(experiment: str, table: str) -> str:
    return f"{experiment}-{table}" if table else experiment


def make_plan(campaign: Campaign) -> Plan:
    plan = Plan(campaign)
    cases = [(each, case) for each in campaign.experiments for case in each.cases]
    for turn, (experiment, case) in enumerate(cases):
        tables = plan.tables.setdefault(experiment.name, {})
        added: dict[Stage, Step] = {}
        for output in study_named(experiment.study_name).outputs(case.options):
            columns = case.columns | dict(output.columns)
            step = _add(plan, output.rows, added, experiment, describe(case.columns), turn)
            if step.case == describe(case.columns):
                step.case = describe(columns)
            section = Section(columns, step, _items(output.rows))
            tables.setdefault(output.table, []).append(section)
    _check(plan)
    return plan


def _items(stage: Stage) -> int:
    return 1 if stage.items is None else stage.items


def _add(
    plan: Plan,
    stage: Stage,
    added: dict[Stage, Step],
    experiment: Experiment,
    case: str,
    turn: int,
) -> Step:
    if stage in added:
        return added[stage]
    inputs = {each: _add(plan, each, added, experiment, case, turn) for each in stage.inputs()}
    if any(each.items is not None and each.items < (stage.items or 0) for each in inputs):
        raise TypeError(f"{stage.function.__name__} has more items than a for_each that it reads.")
    identity, call = plan.keyer.key(stage, {each: step.identity for each, step in inputs.items()})
    step = plan.steps.setdefault(
        identity.key,
        Step(
            identity,
            stage,
            call,
            list(dict.fromkeys(inputs.values())),
            items=0,
            held=False,
            experiment=experiment.name,
            case=case,
            turn=turn,
        ),
    )
    step.items = max(step.items, _items(stage))
    step.held |= stage.held
    added[stage] = step
    return step


def _check(plan: Plan) -> None:
    if (items := sum(step.items for step in plan.steps.values())) > MOST_ITEMS:
        raise InputError(
            f"The campaign has {items:,} items of work (such as pairs), over the limit of "
            f"{MOST_ITEMS:,}. Ask for fewer."
        )
    owners: dict[str, str] = {}
    for experiment, tables in plan.tables.items():
        for table in tables:
            name = table_name(experiment, table)
            if (owner := owners.setdefault(name.casefold(), experiment)) != experiment:
                raise InputError(
                    f"The experiments {owner!r} and {experiment!r} would both write "
                    f"tables/{name}.parquet. Rename one of them."
                )
