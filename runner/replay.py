"""Running one trial again, with the inputs and random numbers that it had, and storing nothing."""

import bdb
import inspect
import math
import pdb
import sys
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from types import FrameType
from typing import Any

import pandas as pd
import pyarrow as pa

from runner.campaign.campaign import CampaignSource, Overrides, open_campaign
from runner.campaign.columns import Cell, describe
from runner.designs.inquiries import count_of, with_count
from runner.execution.backend import Backend, SerialBackend
from runner.execution.local_backend import LocalBackend
from runner.execution.scheduler import Scheduler
from runner.planning.backlog import with_inputs
from runner.planning.plan import Plan, Section, Step, add_case, make_plan
from runner.planning.record import section_record
from runner.results.stored_rows import StoredRows
from runner.storage.editions import Editions
from runner.storage.folder import Folder
from runner.storage.store import Piece, Store
from tasks.protocol.user_call import UserCall
from tasks.support.errors import InputError, suggestion

_MOST_CASES_SHOWN = 8


def replay(
    campaign: CampaignSource,
    experiment: str,
    trial: int,
    *,
    case: Mapping[str, Any] | None = None,
    results: str | Path | None = None,
    overrides: Overrides = (),
    debug: bool = False,
) -> dict[str, pd.DataFrame]:
    """The rows of one trial or pair, by table. The main table's name is empty.

    `case` picks among the swept options, `method` and `replicate`. Stored inputs are taken from
    `results`, by default `results/NAME`. With `debug`, Python's debugger opens where the trial
    raises; or at its first line, if it is known to succeed, crash or hang.
    """
    with open_campaign(campaign, overrides) as loaded:
        store = Store(Folder(results or Path("results", loaded.name)))
        editions = Editions(store, loaded.code.watch)
        sections = _sections_of(make_plan(loaded, editions), experiment, trial, case or {})
        section = _chosen(sections, experiment, case or {})
        step = section.step
        if not 0 <= trial < section.items:
            raise InputError(f"There is no trial {trial}: they run from 0 to {section.items - 1}.")

        def repeat(backend: Backend) -> Piece:
            scheduler = Scheduler(store, editions, backend)
            for source in with_inputs(step.inputs):
                if source.batched:
                    count = trial + 1 if step.batched else source.items
                    scheduler.agenda.want(source, store.missing(source.key, count))
            scheduler.agenda.repeat(step, trial)
            scheduler.finish()
            if failure := scheduler.first_failure:
                raise InputError(
                    f"{failure.details}\n{step.title_of(trial)}: {failure.cause}".strip()
                )
            if (step, trial) not in scheduler.repeated:
                raise InputError(
                    f"{step.title_of(trial)} lacks its inputs. Run the campaign first."
                )
            return scheduler.repeated[step, trial]

        if debug:
            failure = store.failures(step.key).get(trial)
            is_stored = not any(trial in gap for gap in store.missing(step.shelf, section.items))
            step.timeout, backend = math.inf, SerialBackend(loaded.code)
            from_start = is_stored or bool(failure and failure.kind != "error")
            piece = _debugged(repeat, backend, _code_of(step) if from_start else None)
        else:
            with closing(LocalBackend(loaded.code, 1)) as worker:
                piece = repeat(worker)
    store.save(replace(piece, shelf="replay"))
    record = section_record(section)._replace(shelf="replay", items=trial + 1)
    rows = StoredRows([record], store, (), own=True)
    tables = {key: [rows.schema(key).empty_table(), *rows.tables(key)] for key in rows.shape.tables}
    return {key: pa.concat_tables(parts).to_pandas() for key, parts in tables.items()}


def _sections_of(plan: Plan, name: str, trial: int, wanted: Mapping[str, Any]) -> list[Section]:
    """Under `precision` or `find` any trial may have run, though after an edit none is stored."""
    if name not in plan.tables:
        raise InputError(
            f"The campaign has no experiment {name!r}. {suggestion(name, plan.tables)}"
        )
    experiment = next(each for each in plan.campaign.experiments if each.name == name)
    cases, find = experiment.cases, experiment.keys.find
    if not (goal := find or experiment.precision):
        return plan.tables[name].get("") or next(iter(plan.tables[name].values()))
    if find:
        if math.isnan(value := _number(wanted.get(find.option))):
            raise InputError(f"Say at which value the trial ran, with --case {find.option}=NUMBER.")
        whole = type(cases[0].columns[find.option]) is int and value.is_integer()
        cases = [experiment.varied(x, find.option, int(value) if whole else value) for x in cases]
    count = max(min(trial + 1, goal.most), count_of(experiment, cases[0]))
    added = (add_case(plan, experiment, with_count(experiment, x, count), 0) for x in cases)
    return [section for own in added for table, section in own if not table]


def _chosen(sections: list[Section], experiment: str, wanted: Mapping[str, Any]) -> Section:
    for key, value in wanted.items():
        known = {str(each.columns[key]): None for each in sections if key in each.columns}
        if not known:
            raise InputError(f"No case has {key!r}. {suggestion(key, sections[0].columns)}")
        if not (sections := [x for x in sections if _same(x.columns.get(key), value)]):
            raise InputError(f"No case has {key}={value}. {suggestion(value, known)}")
    if len(sections) > 1:
        first = sections[0].columns
        open_keys = [
            key for key in first if any(x.columns.get(key) != first[key] for x in sections)
        ]
        listed = (describe({key: x.columns.get(key) for key in open_keys}) for x in sections)
        raise InputError(
            f"{experiment} has {len(sections):,} such cases. Choose one with --case KEY=VALUE for "
            f"{' and '.join(open_keys)}: {'; '.join(list(listed)[:_MOST_CASES_SHOWN])}."
        )
    return sections[0]


def _same(cell: Cell, written: Any) -> bool:
    if isinstance(cell, bool):
        return str(cell).lower() == str(written).lower()
    return str(cell) == str(written) or cell == _number(written)


def _number(written: Any) -> float:
    try:
        return float(written)
    except (TypeError, ValueError):
        return math.nan


def _code_of(step: Step) -> tuple[str, str]:
    """The file and name of the user's function, where one of ours only wraps it."""
    calls = (each.function for each in step.call.arguments.values() if isinstance(each, UserCall))
    function = next(calls, step.call.function)
    plain = inspect.unwrap(getattr(function, "func", function))
    code = getattr(plain, "__code__", None) or type(plain).__call__.__code__
    return code.co_filename, code.co_name


def _debugged(
    repeat: Callable[[Backend], Piece], backend: SerialBackend, stop_in: tuple[str, str] | None
) -> Piece:
    def await_function(frame: FrameType, *_: Any) -> Any:
        if (frame.f_code.co_filename, frame.f_code.co_name) != stop_in:
            return None
        (debugger := pdb.Pdb()).set_trace(frame)
        return debugger.trace_dispatch

    tracing = sys.gettrace()
    sys.settrace(await_function if stop_in else tracing)
    try:
        try:
            return repeat(backend)
        finally:
            sys.settrace(tracing)
    except (InputError, KeyboardInterrupt) as ending:
        error = backend.watchdog.first_error or ending
        if isinstance(error, bdb.BdbQuit):
            raise InputError("The trial was left unfinished.") from None
        print(f"{type(error).__name__}: {error}", file=sys.stderr)
        pdb.post_mortem(error.__traceback__)
        raise
