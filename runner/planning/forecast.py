"""What a run would do, and why."""

import pandas as pd

from runner.planning.backlog import backlog, estimated_seconds
from runner.planning.plan import Plan, Step
from runner.storage.records import StepRecord, latest_run, steps_of
from runner.storage.store import Store

# An item's rows: in the store, as Parquet and as CSV.
_ROW_BYTES = 200


def forecast(plan: Plan, store: Store) -> pd.DataFrame:
    """One row per stage: its items stored and to run, the reason, core seconds and bytes."""
    last_run = latest_run(store.folder, plan.campaign.name)
    before = {step.recipe: step for step in steps_of(last_run, store.folder)} if last_run else {}
    missing = backlog(plan, store)
    rows = []
    for step in plan.steps.values():
        to_run = sum(map(len, missing.get(step, ())))
        rows.append(
            {
                "experiment": step.experiment,
                "case": step.case,
                "stage": step.identity.name,
                "stored": step.items - store.count_missing(step.shelf, step.items),
                "to_run": to_run,
                "reason": _reason(step, before, store) if to_run else "",
                "seconds": to_run * estimated_seconds(step),
                "memory": step.stage.memory if to_run else 0.0,
                "disk": to_run * (step.stage.kept_size + _ROW_BYTES * step.batched),
            }
        )
    return pd.DataFrame(rows)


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
