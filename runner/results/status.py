"""How far the latest run of a results folder has come."""

from pathlib import Path

import pandas as pd

from runner.campaign.columns import describe
from runner.failure import Failure
from runner.storage.folder import Folder
from runner.storage.records import (
    FAILURES_FILE,
    RunRecord,
    StepRecord,
    latest_run,
    read_label,
    read_manifest,
    with_plan,
)
from runner.storage.store import Store
from tasks.support.errors import InputError

_MOST_NAMED = 5


def status(results: str | Path) -> pd.DataFrame:
    """One row per stage: its `state`, its items `done` and `failed`, and any `reason`."""
    folder = Folder(results)
    run, store = last_run(folder), Store(folder)
    steps = _by_experiment(run)
    reasons = obstacles(steps, store)
    # `stages/` is a cache: without it, whole tables of this very campaign show the work done.
    finished = not folder.exists("stages") and _tables_are_whole(folder, run)
    odd = _odd_items(folder, run)
    needed: set[str] = set()
    rows = []
    for step in reversed(steps):
        missing = 0
        if step.fills_table and not finished:
            missing = store.count_missing(step.shelf or step.key, step.items)
        if step.key in needed and not missing:
            missing = store.count_missing(step.key, step.items)
        failures = sorted(store.failures(step.key).items()) if missing else []
        failures = [(item, each) for item, each in failures if item < step.items]
        needed.update(step.inputs if missing else ())
        reason = reasons[step.key].cause if missing and step.key in reasons else ""
        if unfit := sorted(odd.get(step.key, {}).items()):
            failures, missing = failures + unfit, missing + len(unfit)
        failure = failures[0][1] if failures else None
        if failures:
            reason = _listed(step, failures)
        # A value that was made and not stored is done, though it would be made again.
        if step.items == 1 and store.pieces(step.key) and not failure:
            missing = 0
        rows.append(
            {
                "experiment": step.experiment,
                "case": step.case,
                "stage": step.name,
                "state": "failed" if failure else "waiting" if missing else "done",
                "done": step.items - missing,
                "failed": len(failures),
                "items": step.items,
                "fills_table": step.fills_table,
                "reason": reason,
                "details": "\n".join(each.details for _, each in failures[:_MOST_NAMED]),
            }
        )
    return pd.DataFrame(rows[::-1])


def last_run(folder: Folder) -> RunRecord:
    if (run := latest_run(folder)) is None:
        raise InputError(f"{folder.name} holds no run. Give the folder that was --out of a run.")
    return with_plan(run, folder)


def _by_experiment(run: RunRecord) -> list[StepRecord]:
    """A step that fills the tables of several experiments is listed for each."""
    steps = {step.key: step for step in run.steps}
    shared = {
        (name, x.key): steps[x.key].model_copy(
            update={"experiment": name, "case": describe(x.columns), "items": x.items}
        )
        for name, experiment in run.experiments.items()
        for sections in experiment.tables.values()
        for x in sections
        if steps[x.key].experiment != name
    }
    return [*run.steps, *shared.values()]


def trial_counts(stages: pd.DataFrame) -> pd.DataFrame:
    """By experiment, the trials of its tables. Those behind a failed stage are waiting."""
    trials = stages[["done", "failed", "items"]].mul(stages["fills_table"], axis=0)
    trials["failed"] = stages["failed"]
    trials["waiting"] = (trials.pop("items") - trials["done"] - trials["failed"]).clip(lower=0)
    return trials.groupby(stages["experiment"], sort=False).sum().reset_index()


def _listed(step: StepRecord, failures: list[tuple[int, Failure]]) -> str:
    if step.items == 1:
        return f"{step.name}: {failures[0][1].cause}"
    lines = [f"trial {item} of {step.name}: {each.cause}" for item, each in failures[:_MOST_NAMED]]
    if more := len(failures) - len(lines):
        lines.append(f"and {more:,} more, which {FAILURES_FILE} lists")
    return "\n  ".join(lines)


def _odd_items(folder: Folder, run: RunRecord) -> dict[str, dict[int, Failure]]:
    """By key, the items that are stored but fit no table."""
    found: dict[str, dict[int, Failure]] = {}
    for name, design in run.designs.items():
        manifest = read_manifest(folder, name)
        for each in manifest.failures if manifest and manifest.design == design else ():
            if each.odd:
                found.setdefault(each.key, {})[each.item or 0] = Failure(each.message)
    return found


def _tables_are_whole(folder: Folder, run: RunRecord) -> bool:
    labels = (read_label(folder, f"tables/{name}") for name in folder.sizes("tables"))
    whole = {
        label.experiment for label in labels if label and label.is_from(run) and not label.absent
    }
    return whole == set(run.provenance.campaign["experiments"])


def obstacles(steps: list[StepRecord], store: Store) -> dict[str, Failure]:
    """By key, the failure of each stage that failed or that waits for one that did."""
    found: dict[str, Failure] = {}
    for step in steps:
        if failure := next(iter(store.failures(step.key).values()), None):
            found[step.key] = Failure(f"{step.name}: {failure.cause}")
        elif blocked := [found[key] for key in step.inputs if key in found]:
            found[step.key] = blocked[0]
    return found
