"""Running a campaign from its YAML to its report, or saying what a run would do."""

import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass
from functools import cache
from numbers import Integral
from pathlib import Path
from types import TracebackType

import pandas as pd

from runner.campaign.campaign import Campaign, CampaignSource, Overrides, open_campaign
from runner.conductor import Conductor
from runner.designs.course import Course
from runner.execution.backend import Backend, SerialBackend
from runner.execution.choice import backend_for
from runner.execution.progress import Progress
from runner.execution.ray_session import check_address, inside_job
from runner.execution.recheck import Recheck
from runner.execution.scheduler import Scheduler
from runner.planning.backlog import backlog
from runner.planning.forecast import forecast
from runner.planning.plan import Plan, make_plan
from runner.planning.record import record_of
from runner.results.baseline import check_baselines
from runner.results.gather import Gathered
from runner.results.publish import Publisher, adopt
from runner.results.report import IncompleteError, Report, preload, write_report
from runner.storage.editions import Editions
from runner.storage.folder import Folder
from runner.storage.records import FAILURES_FILE, REPORT_FILE, RunRecord, latest_run, save_run
from runner.storage.store import DamagedPieceError, Store
from runner.terminal import ending_on_sigterm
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
    keep_results: bool = False,
) -> Report:
    """Compute what `out` lacks of a campaign, then write its tables, figures and report.

    `campaign` is a YAML file, a shipped campaign's name or a dict. `out` is a folder or a
    `pyarrow.fs` URI, by default `results/NAME`. `overrides` is as `--set`, or a dict such as
    `{"pairs": 100}`. It runs on `workers` cores of this machine, on the Ray cluster at `address`,
    or with `serial` in this process. With `keep_results` you vouch that your edits of your code
    since the last run change no stored result.

    Returns the tables by name, with their `summaries`; a notebook shows the report.
    Raises `IncompleteError` at the end if any work failed, or at once with `fail_fast`.
    """
    if serial and (address or workers):
        raise InputError("--serial runs in one process, so leave out --address and --workers.")
    for name, count in ("workers", workers), ("batch_size", batch_size):
        if count is not None and not (isinstance(count, Integral) and count >= 1):
            raise InputError(f"{name} must be a whole number from 1, not {count!r}.")
    check_address(address)
    with ending_on_sigterm(), open_campaign(campaign, overrides) as loaded:
        folder = Folder(out or Path("results", loaded.name))
        _refuse_vanishing(folder)
        # Refuses a folder that a newer release wrote, before anything in it changes.
        latest_run(folder)
        adopt(folder)
        store = Store(folder)

        def open_backend(work: Plan) -> AbstractContextManager[Backend]:
            return backend_for(work, serial=serial, address=address, workers=workers)

        editions = Editions(store, loaded.code.watch, keep_results=keep_results)
        this_run = _Run(loaded, store, editions, open_backend)
        try:
            gathered = this_run.compute_and_gather(batch_size, fail_fast=fail_fast)
        except DamagedPieceError:
            store.discard_damaged()
            gathered = this_run.compute_and_gather(batch_size, fail_fast=fail_fast)
        report = write_report(folder, gathered, {x.name: x.study for x in loaded.experiments})
    if absent := [gap for label in report.labels.values() for gap in label.absent]:
        raise IncompleteError(
            f"The tables in {folder.name} lack {sum(gap.items for gap in absent):,} trials. "
            f"First cause: {min(absent, key=lambda gap: gap.cause == 'not run').cause}\n"
            f"{FAILURES_FILE} lists each failure, and `geodesica replay` runs one again. "
            "The next run retries only those.",
            report,
        ).with_traceback(this_run.users_frames)
    for name, label in report.labels.items():
        if label.mistake:
            raise IncompleteError(f"{name} has no summary. {label.mistake}", report)
    return report


def plan(
    campaign: CampaignSource, *, out: str | Path | None = None, overrides: Overrides = ()
) -> pd.DataFrame:
    """What `run` would do: for each stage its items stored and to run, why, and the rough cost."""
    with open_campaign(campaign, overrides) as loaded:
        store = Store(Folder(out or Path("results", loaded.name)))
        return forecast(_course_of(loaded, store, Editions(store, loaded.code.watch)).plan, store)


@dataclass
class _Run:
    campaign: Campaign
    store: Store
    editions: Editions
    open_backend: Callable[[Plan], AbstractContextManager[Backend]]
    users_frames: TracebackType | None = None
    """Of the first failure in this process, so that a debugger can reach them."""
    _record: RunRecord | None = None

    def __post_init__(self) -> None:
        self._publisher = Publisher(self.store)

    def compute_and_gather(self, batch_size: int | None, *, fail_fast: bool) -> dict[str, Gathered]:
        work = self._planned()
        self._publisher.refuse_foreign(work)
        self.store.folder.refuse_foreign([REPORT_FILE, FAILURES_FILE])
        with self.store.writing(), ExitStack() as stack:
            backend = cache(lambda: stack.enter_context(self.open_backend(work)))
            recheck = Recheck(self.store, self.editions, backend)
            stack.callback(self.editions.end)
            work = recheck.confirmed(work, self._planned)
            self._record = None
            self._save_record()
            if missing := backlog(work.steps.values(), self.store):
                self._compute(backend(), batch_size, fail_fast=fail_fast)
                recheck.repeat_new_code(missing)
        recheck.tell_of_unsteady_code(work)
        self._publish(list(self._course.questions))
        gathered = self._publisher.finish(work, record := self._save_record())
        # Another campaign may have begun in this folder meanwhile.
        save_run(self.store.folder, record)
        return gathered

    def _planned(self) -> Plan:
        self._course = _course_of(self.campaign, self.store, self.editions)
        return self._course.plan

    def _compute(self, backend: Backend, batch_size: int | None, *, fail_fast: bool) -> None:
        if not isinstance(backend, SerialBackend):
            threading.Thread(target=preload).start()
        with Progress(self.campaign.name) as progress:
            scheduler = Scheduler(self.store, self.editions, backend, progress, batch_size)
            conductor = Conductor(self._course, self.store, scheduler, backend.cores, self._publish)
            try:
                conductor.run(fail_fast=fail_fast)
            finally:
                self._save_record()
        if isinstance(backend, SerialBackend) and (error := backend.watchdog.first_error):
            self.users_frames = error.__traceback__

    def _save_record(self) -> RunRecord:
        """Only a plan with an adaptive design changes while it runs."""
        if self._record is None or self._course.has_grown:
            self._course.update_tables()
            self._record = record_of(self._course.plan)
            save_run(self.store.folder, self._record)
        return self._record

    def _publish(self, experiments: list[str]) -> None:
        if changed := self.editions.changed_meanwhile():
            raise InputError(
                f"{changed[0]}, which your code reads, changed during the run. Run again."
            )
        record = self._save_record()
        for name in experiments:
            self._publisher.write(self._course.plan, record, name, self._course.extra_tables(name))


def _course_of(campaign: Campaign, store: Store, editions: Editions) -> Course:
    work = make_plan(campaign, editions)
    check_baselines(work)
    return Course(work, store)


def _refuse_vanishing(folder: Folder) -> None:
    if not inside_job() or folder.local is None:
        return
    relative = not Path(folder.name).expanduser().is_absolute() and "://" not in folder.name
    if relative or "runtime_resources" in folder.local.resolve().parts:
        raise InputError(
            f"{folder.name} is inside the job's directory, which Ray deletes. Give --out a URI "
            "such as s3://BUCKET/NAME, or an absolute path on the head node."
        )
