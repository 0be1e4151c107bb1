"""The real planner, scheduler and store against a simulated cluster: how busy are its cores?

`python -m tests.benchmarks.simulated_cluster [CORES...]`. The driver's own time is measured as it
runs. What Ray adds to each task is a constant below, and `--measure` prints it for this machine.
"""

import heapq
import os
import sys
import tempfile
import time

import numpy as np
import psutil

import geodesica
from runner.campaign.campaign import open_campaign
from runner.execution.backend import Backend
from runner.execution.pace import CORES_A_HOLDER, tasks_at_a_time
from runner.execution.scheduler import Scheduler
from runner.execution.work import Load, Receipt, Result
from runner.planning.backlog import backlog, estimated_seconds
from runner.planning.plan import make_plan
from runner.storage.editions import Editions
from runner.storage.folder import Folder
from runner.storage.store import Piece, Store
from tasks.protocol.parcel import pack

# Seconds: in the driver for each call to or from a holder; for each task in its holder, and in its
# worker beside the work. The first is what a task costs the driver when it has its calls to itself.
DRIVER, HOLDER, WORKER = 3.1e-3, 4.3e-3, 5.2e-3
WRITE_DELAY, BYTES_A_ROW = 0.03, 60


class SlowFolder(Folder):
    def write(self, name, *parts):
        time.sleep(WRITE_DELAY)
        # The made-up rows are zeros, so a sparse file holds them without filling the disk.
        super().write(name, *parts[:2])
        os.truncate(self.local / name, sum(map(len, parts)))


class SimulatedBackend(Backend):
    """Its clock runs with the driver's processor time, and jumps ahead when the driver waits."""

    def __init__(self, cores, plan):
        self.count, self.steps, self.busy = cores, plan.steps, 0.0
        self.free, self.holders = [0.0] * cores, [0.0] * (1 + cores // CORES_A_HOLDER)
        self.ending, self.skipped, self.started = [], 0.0, time.process_time()
        self.outbox = []
        self.random = np.random.default_rng(0)

    def now(self):
        return time.process_time() - self.started + self.skipped

    def cores(self):
        return self.count

    def most_threads(self):
        return 1

    def has_room(self):
        return len(self.outbox) < min(
            tasks_at_a_time(self.count), 2 * self.count - len(self.ending)
        )

    def release(self, number):
        pass

    def submit(self, task):
        pack(task.order)
        self.outbox.append(task)

    def start(self, task):
        holder = task.case % len(self.holders)
        self.holders[holder] = max(self.holders[holder], self.now()) + HOLDER
        results, work = [], 0.0
        for job in task.order.jobs:
            results.append(self.result(job, task.order.wanted, task.order.seconds - work))
            work += sum(piece.seconds for piece in results[-1].pieces)
            if results[-1].unreached:
                results += [Result(unreached=x.items) for x in task.order.jobs[len(results) :]]
                for each, result in zip(task.order.jobs, results, strict=True):
                    is_value = isinstance(each, Load) or not each.call.batched
                    result.size = 1000 if is_value and not result.unreached else None
                break
        end = max(self.free[0], self.holders[holder]) + WORKER + work
        heapq.heapreplace(self.free, end)
        self.busy += work
        heapq.heappush(self.ending, (end, task.number, Receipt(results), holder))

    def result(self, job, wanted, seconds_left):
        """As on a worker, a job ends with the first item that passes the task's deadline."""
        size = 1000 if job.key in wanted else None
        if seconds_left < 0:
            return Result(unreached=job.items)
        if isinstance(job, Load):
            return Result(size=size)
        each = estimated_seconds(self.steps[job.key]) * self.random.lognormal(0, 0.3)
        items = job.items[: int(seconds_left / each) + 1]
        piece = Piece(job.key, items.start, items.stop, each * len(items))
        if job.call.batched:
            piece.payload, size = bytes(BYTES_A_ROW * len(items)), None
        return Result([piece], {}, job.items[len(items) :], each, size)

    def finished(self):
        sent, self.outbox = self.outbox, []
        self.skipped += DRIVER * len({task.case % len(self.holders) for task in sent})
        for task in sent:
            self.start(task)
        if len(sent) < tasks_at_a_time(self.count):
            self.skipped += max(self.ending[0][0] - self.now(), 0)
        ended, now = [], self.now()
        while self.ending and self.ending[0][0] <= now:
            ended.append(heapq.heappop(self.ending))
        self.skipped += DRIVER * len({holder for *_, holder in ended})
        return [(number, receipt) for _, number, receipt, _ in ended]


def simulate(cores):
    """The quickstart's kind of work, with one damaged graph for every ten cores."""
    experiment = {"study": "link-removal", "graph": "as-22july06", "pairs": 200_000}
    experiment |= {"methods": ["completion", "geodesic", "network"], "replicates": cores // 10}
    with (
        tempfile.TemporaryDirectory() as out,
        open_campaign({"experiments": {"x": experiment}}) as campaign,
    ):
        plan, store = make_plan(campaign), Store(SlowFolder(out))
        backend = SimulatedBackend(cores, plan)
        scheduler = Scheduler(store, Editions(store, campaign.code.watch), backend)
        with store.writing():
            for step, items in backlog(plan.steps.values(), store).items():
                scheduler.agenda.want(step, items)
            scheduler.finish()
            seconds = backend.now()
    print(
        f"{cores:,} simulated cores: {backend.busy / cores / seconds:.1%} busy for {seconds:,.0f} s"
    )


def note_costs(trial):
    """The processor time so far of this worker, its holder and the driver."""
    if trial % 200:
        return {}
    me = psutil.Process()
    driver = me.parent().parent()
    (holder,) = (x for x in me.parent().children() if "ray::Holder" in " ".join(x.cmdline()))
    processes = {"driver": driver, "holder": holder, "worker": me}
    return {name: sum(process.cpu_times()[:2]) for name, process in processes.items()}


def measure():
    experiment = {"study": "tests.benchmarks.simulated_cluster:note_costs", "trials": 601}
    with tempfile.TemporaryDirectory() as out:
        table = geodesica.run({"experiments": {"x": experiment}}, out=out, workers=1, batch_size=1)[
            "x"
        ]
    print(
        "Milliseconds a task:",
        table[["driver", "holder", "worker"]].diff().tail(2).mean().mul(5).round(2).to_dict(),
    )


if __name__ == "__main__":
    for word in sys.argv[1:] or ["1000", "10000"]:
        measure() if word == "--measure" else simulate(int(word))
