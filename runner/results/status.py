"""How far the latest run of a results folder has come."""

from pathlib import Path

import pandas as pd

from runner.failure import Failure
from runner.storage.folder import Folder
from runner.storage.records import (
    RunRecord,
    StepRecord,
    latest_run,
    read_label,
    read_manifest,
    steps_of,
)
from runner.storage.store import Store
from tasks.support.errors import InputError


def status(results: str | Path) -> pd.DataFrame:
    """One row per stage: its `state`, its items `done` and `failed`, and any `reason`."""
    folder = Folder(results)
    if (run := latest_run(folder)) is None:
        raise InputError(f"{folder.name} holds no run. Give the folder that was --out of a run.")
    store = Store(folder)
    steps = steps_of(run, folder)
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
            reason = reason or f"{step.name}: trial {unfit[0][0]}: {unfit[0][1].cause}"
        failure = failures[0][1] if failures else None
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
                "reason": reason,
                "details": failure.details if failure else "",
            }
        )
    return pd.DataFrame(rows[::-1])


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
