"""Running a campaign from its YAML to its report, or saying what a run would do."""

from contextlib import nullcontext
from numbers import Integral
from pathlib import Path

import pandas as pd

from runner.campaign.campaign import CampaignSource, Overrides, load_campaign
from runner.execution.backend import SerialBackend
from runner.execution.batching import Batcher
from runner.execution.progress import Progress
from runner.execution.ray_session import inside_job, ray_backend
from runner.execution.scheduler import Scheduler
from runner.planning.backlog import backlog
from runner.planning.forecast import forecast
from runner.planning.plan import Plan, make_plan
from runner.planning.record import record_of
from runner.results.gather import gather, table_files
from runner.results.page import REPORT_FILE
from runner.results.report import IncompleteError, Report, write_report
from runner.storage.folder import Folder
from runner.storage.records import Absence, latest_run, save_run
from runner.storage.store import DamagedPieceError, Store
from tasks.support.errors import InputError


def run(
    campaign: CampaignSource,
    *,
    out: str | Path | None = None,
    overrides: Overrides = (),
    workers: int | None = None,
    address: str | None = None,
    serial: bool = False,
    fail_fast: bool = False,
    batch_size: int | None = None,
) -> Report:
    """Compute what `out` lacks of a campaign, then write its tables, figures and report.

    `campaign` is a YAML file, a shipped campaign's name or a dict. `out` is a folder or a
    `pyarrow.fs` URI, by default `results/NAME`. `overrides` is as `--set`, or a dict such as
    `{"pairs": 100}`. It runs on `workers` cores of this machine, on the Ray cluster at `address`,
    or with `serial` in this process.

    Returns the tables by name, with their `summaries`; a notebook shows the report.
    Raises `IncompleteError` at the end if any work failed, or at once with `fail_fast`.
    """
    if serial and (address or workers):
        raise InputError("--serial runs in one process, so leave out --address and --workers.")
    for name, count in ("workers", workers), ("batch_size", batch_size):
        if count is not None and not (isinstance(count, Integral) and count >= 1):
            raise InputError(f"{name} must be a whole number from 1, not {count!r}.")
    work, folder = _prepare(campaign, out, overrides)
    _refuse_vanishing(folder)
    folder.refuse_foreign([*table_files(work), REPORT_FILE])
    # Refuses a folder that a newer release wrote, before anything in it changes.
    latest_run(folder)
    record = record_of(work)
    save_run(folder, record)
    store = Store(folder)

    def compute_and_gather() -> list[Absence]:
        if missing := backlog(work, store):
            place = nullcontext(SerialBackend()) if serial else ray_backend(address, workers)
            with place as backend, Progress(work.campaign.name, missing) as progress:
                scheduler = Scheduler(missing, store, backend, Batcher(batch_size), progress)
                scheduler.run(fail_fast=fail_fast)
        return gather(work, record, store)

    try:
        absent = compute_and_gather()
    except DamagedPieceError:
        store.discard_damaged()
        absent = compute_and_gather()
    report = write_report(folder)
    if absent:
        raise IncompleteError(
            f"The tables in {folder.name} lack {sum(gap.items for gap in absent):,} items of work. "
            f"First cause: {min(absent, key=lambda gap: gap.cause == 'not run').cause}\n"
            "`geodesica status --details` lists each failure. Running again retries only those.",
            report,
        )
    return report


def plan(
    campaign: CampaignSource, *, out: str | Path | None = None, overrides: Overrides = ()
) -> pd.DataFrame:
    """What `run` would do: for each stage its items stored and to run, why, and the rough cost."""
    work, folder = _prepare(campaign, out, overrides)
    return forecast(work, Store(folder))


def _prepare(
    campaign: CampaignSource, out: str | Path | None, overrides: Overrides
) -> tuple[Plan, Folder]:
    loaded = load_campaign(campaign, overrides)
    return make_plan(loaded), Folder(out or Path("results", loaded.name))


def _refuse_vanishing(folder: Folder) -> None:
    if not inside_job() or folder.local is None:
        return
    relative = not Path(folder.name).expanduser().is_absolute() and "://" not in folder.name
    if relative or "runtime_resources" in folder.local.resolve().parts:
        raise InputError(
            f"{folder.name} is inside the job's directory, which Ray deletes. Give --out a URI "
            "such as s3://BUCKET/NAME, or an absolute path on the head node."
        )
