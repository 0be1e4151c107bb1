"""What a run would do, and why."""

from collections import Counter, defaultdict
from datetime import timedelta

import pandas as pd

from runner.campaign.columns import describe
from runner.planning.backlog import backlog, estimated_seconds
from runner.planning.plan import Plan, Step
from runner.storage.records import StepRecord, latest_run, steps_of
from runner.storage.store import Piece, Store

# An item's rows: in the store, as Parquet and as CSV. The guess is for rows that none has seen.
_ROW_BYTES, _COPIES = 200, 3
_START_AND_REPORT_SECONDS = 3


def forecast(plan: Plan, store: Store) -> pd.DataFrame:
    """One row per stage: its items stored and to run, the reason, core seconds and bytes.

    The costs are `known` unless the user's code has never been timed. Under `precision` or `find`,
    `to_run` reaches to the next decision, and `at_most` to the limit.
    """
    last_run = latest_run(store.folder, plan.campaign.name)
    recorded = steps_of(last_run, store.folder) if last_run else []
    before = {step.recipe: step for step in recorded}
    missing = backlog(plan.steps.values(), store)
    measured, most = _measured(plan, recorded, store), _most_items(plan)
    rows = []
    for step in plan.steps.values():
        guess = estimated_seconds(step), step.stage.kept_size + _ROW_BYTES * step.batched
        seconds, size = measured.get(step.identity.name, guess)
        to_run = sum(map(len, missing.get(step, ())))
        rows.append(
            {
                "experiment": step.experiment,
                "case": step.case,
                "stage": step.identity.name,
                "stored": step.items - store.count_missing(step.shelf, step.items),
                "to_run": to_run,
                "reason": _reason(step, before, store) if to_run else "",
                "seconds": to_run * seconds,
                "memory": step.stage.memory if to_run else 0.0,
                "disk": to_run * size,
                "known": step.identity.name in measured
                or bool(step.stage.seconds)
                or not step.call.own,
                "at_most": max(most.get(step, 0) - step.items, 0) + to_run,
            }
        )
    return pd.DataFrame(rows)


def in_words(stages: pd.DataFrame) -> str:
    """The sum of a forecast."""
    if not (to_run := stages["to_run"].sum()):
        return "Everything is stored: nothing to compute."
    time = timedelta(seconds=round(stages["seconds"].sum() + _START_AND_REPORT_SECONDS))
    lines = [
        f"To run: {to_run:,} items. Estimated time: {time} on one core. "
        f"Estimated memory of the largest stage: {max(stages['memory'].max() / 1e6, 1):,.0f} MB. "
        f"Estimated disk: {stages['disk'].sum() / 1e6 + 1:,.0f} MB."
    ]
    if (at_most := stages["at_most"].sum()) > to_run:
        lines.append(f"Their results decide how many follow: at most {at_most:,} items in all.")
    if not stages.loc[stages["to_run"] > 0, "known"].all():
        lines.append(
            "Your code has not run yet, so its time and disk are guesses. A few trials tell."
        )
    return "\n".join(lines)


def _measured(
    plan: Plan, recorded: list[StepRecord], store: Store
) -> dict[str, tuple[float, float]]:
    """For each of the user's functions, the seconds and bytes of an item that is stored."""
    own = {step.identity.name for step in plan.steps.values() if step.call.own and step.batched}
    pieces: dict[str, list[Piece]] = defaultdict(list)
    for step in recorded:
        pieces[step.name] += store.pieces(step.key) if step.name in own else ()
    return {
        name: (sum(x.seconds for x in each) / items, _COPIES * sum(x.size for x in each) / items)
        for name, each in pieces.items()
        if (items := sum(x.stop - x.start for x in each))
    }


def _most_items(plan: Plan) -> dict[Step, int]:
    """For the steps of the tables that are still being decided, the items that they may yet get."""
    most: dict[Step, int] = {}
    for experiment in plan.campaign.experiments:
        if (goal := experiment.keys.find or experiment.precision) and plan.undecided[
            experiment.name
        ]:
            sections = plan.tables[experiment.name][""]
            # The limit of `find` is for all the values of its option together.
            option = experiment.keys.find.option if experiment.keys.find else None
            cases = [
                describe({k: v for k, v in x.columns.items() if k != option}) for x in sections
            ]
            sharing = Counter(cases)
            most |= {
                x.step: goal.most // sharing[case] for x, case in zip(sections, cases, strict=True)
            }
    return most


def _reason(step: Step, before: dict[str, StepRecord], store: Store) -> str:
    earlier = before.get(step.identity.recipe)
    if earlier is None:
        return "new options" if before else "new"
    if earlier.data != step.identity.data:
        return "input file changed"
    if earlier.key != step.key:
        return "code or library changed"
    if store.failures(step.key):
        return "failed"
    if not (step.batched or step.fills_table) and store.seconds(step.key, 1):
        return "not stored, so made again"
    return "more items" if earlier.items < step.items else "unfinished"
