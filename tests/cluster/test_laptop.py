"""Ray started by the command itself: private, equal to a serial run, and safe to kill."""

import ipaddress
import os
import re
import shutil
import signal
import sys
from pathlib import Path

import pytest

import geodesica
from tests.cluster.processes import TOY, family, finish, running, titled, wait_for

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("loopback_only")]

LONG = {"items": 60, "pause": 0.05}
ADDRESS = re.compile(r'(bind|connect|sendto|sendm?msg)\(.*(?:inet_addr\(|AF_INET6, )"([^"]+)"')


def command(desk, *more, **overrides):
    sets = [f"--set={key}={value}" for key, value in overrides.items()]
    return [*TOY, "run", desk.campaign, "--out", desk.out, "--workers=2", *sets, *more]


@pytest.fixture
def calm(desk):
    """The tables of an undisturbed serial run."""
    desk.run(out=desk.root / "calm", overrides=LONG)
    desk.computed()
    return desk.tables(desk.root / "calm")


def measured(desk):
    return [mark for mark in desk.marks() if mark[0].startswith("measure")]


def outside_addresses(trace):
    calls = ADDRESS.findall(trace.read_text())
    assert {"bind", "connect"} <= {call for call, _ in calls}
    addresses = {ipaddress.ip_address(address) for _, address in calls}
    return {
        each for each in addresses if not (getattr(each, "ipv4_mapped", None) or each).is_loopback
    }


def traced(trace, *words):
    return [
        "strace",
        "-f",
        "--seccomp-bpf",
        "-o",
        trace,
        "-e",
        "bind,connect,sendto,sendmsg,sendmmsg",
        *words,
    ]


def test_a_laptop_run_binds_and_attempts_only_loopback(desk, calm):
    trace = desk.root / "trace"
    # Without the wrapper's setting, so that it is the product that turns the statistics off.
    plain = {key: value for key, value in os.environ.items() if not key.startswith("RAY_")}
    assert finish(traced(trace, *command(desk, **LONG)), desk.root / "log", env=plain) == 0
    assert outside_addresses(trace) == set()
    assert "htons(53)" not in trace.read_text()
    assert len({pid for _, pid, _ in measured(desk)}) > 1
    assert desk.tables() == calm


def test_the_trace_would_see_a_listener_on_every_interface(desk):
    trace = desk.root / "trace"
    code = "from socket import *; a = create_server(('', 87)); socket().connect(('127.0.0.1', 87))"
    assert finish(traced(trace, sys.executable, "-c", code), desk.root / "log") == 0
    assert outside_addresses(trace) == {ipaddress.ip_address("0.0.0.0")}


def test_a_killed_worker_and_holder_are_replaced(desk, calm):
    with running(command(desk, "--batch-size=3", **LONG), desk.root / "log") as driver:
        worker = wait_for(lambda: measured(desk))[0][1]
        assert os.getpriority(os.PRIO_PROCESS, int(worker)) == os.getpriority(os.PRIO_PROCESS, 0)
        os.kill(int(worker), signal.SIGKILL)
        killed = wait_for(lambda: titled(driver, "ray::Holder"))
        for holder in killed:
            holder.kill()
        wait_for(lambda: set(titled(driver, "ray::Holder")) - set(killed))
        assert driver.wait(150) == 0
        wait_for(lambda: not family(driver))
    # The worker's batch is lost, and with the holder the four tasks that it had started.
    assert len(measured(desk)) <= 120 + 5 * 3
    assert desk.tables() == calm


@pytest.mark.parametrize("blow", [signal.SIGKILL, signal.SIGINT], ids=["kill", "ctrl-c"])
def test_a_stopped_driver_leaves_no_process_and_keeps_its_work(desk, calm, blow):
    with running(command(desk, "--batch-size=3", **LONG), desk.root / "log") as driver:
        wait_for(lambda: len(measured(desk)) > 30)
        # A terminal sends Ctrl-C to the whole foreground group.
        (os.killpg if blow == signal.SIGINT else os.kill)(driver.pid, blow)
        assert driver.wait(60) == (130 if blow == signal.SIGINT else -blow)
        wait_for(lambda: not family(driver), 30)
    assert "Traceback" not in (desk.root / "log").read_text()
    before = len(measured(desk))
    desk.computed()
    desk.run(overrides=LONG)
    # At most the four batches in flight are lost, and the two that were being written.
    assert 0 < len(measured(desk)) <= 120 - before + 6 * 3
    assert desk.tables() == calm


def test_a_task_that_always_dies_or_fits_no_node_is_reported(desk):
    desk.order("die total")
    assert finish(command(desk, memory=1e15, scale=1), desk.root / "log") == 1
    log = (desk.root / "log").read_text()
    assert re.search("Failed: place .* 1,000,000.0 GB of memory", log)
    assert re.search("Failed: total .*died without a word", log)
    assert desk.computed()["total"] == 4


def test_a_full_disk_is_one_message_and_loses_no_finished_work(desk, calm):
    small = desk.root / "small"
    small.mkdir()
    script = 'mount -t tmpfs -o size=100k none "$0" && "$@"; s=$?; cp -r "$0" "$0/../out"; exit $s'
    words = command(desk, "--batch-size=1", **LONG)
    words[words.index(desk.out)] = small
    assert finish(["unshare", "--mount", "sh", "-c", script, small, *words], desk.root / "log") == 1
    log = (desk.root / "log").read_text()
    assert "No space left on device" in log and "Traceback" not in log
    stages = geodesica.plan(desk.campaign, out=desk.out, overrides=LONG).set_index("stage")
    desk.computed()
    desk.run(overrides=LONG)
    # Nothing that reached the disk is done again.
    assert (
        desk.computed().total() == stages["to_run"].drop("load graph", errors="ignore").sum() < 175
    )
    assert desk.tables() == calm


def test_two_runs_share_a_folder(desk, calm):
    sets = [f"--set={key}={value}" for key, value in LONG.items()]
    words = [*TOY, "run", desk.campaign, "--out", desk.out, "--serial", *sets]
    with (
        running([*words, "--batch-size=4"], desk.root / "first") as first,
        running([*words, "--batch-size=7"], desk.root / "second") as second,
    ):
        assert (first.wait(150), second.wait(150)) == (0, 0)
    assert desk.tables() == calm
    shutil.rmtree(desk.out / "tables")
    desk.computed()
    desk.run(overrides=LONG)
    assert not desk.computed() and desk.tables() == calm


def test_a_dead_raylet_is_one_message_and_the_run_goes_on_later(desk, calm):
    with running(command(desk, "--batch-size=3", **LONG), desk.root / "log") as driver:
        wait_for(lambda: len(measured(desk)) > 10)
        (raylet,) = (each for each in family(driver) if each.name() == "raylet")
        raylet.kill()
        assert driver.wait(120) == 1
        wait_for(lambda: not family(driver), 90)
    log = (desk.root / "log").read_text()
    assert log.count("Error: ") == 1 and "raylet) on this machine has died" in log
    assert "Traceback" not in log
    desk.run(overrides=LONG)
    assert desk.tables() == calm


def test_a_full_temporary_folder_is_one_message(desk):
    (small := desk.root / "small").mkdir()
    script = 'mount -t tmpfs -o size=64k none "$0" && RAY_TMPDIR=$0 "$@"'
    assert (
        finish(["unshare", "--mount", "sh", "-c", script, small, *command(desk)], desk.root / "log")
        == 1
    )
    (line,) = (desk.root / "log").read_text().splitlines()
    assert f"{small} is full" in line


@pytest.fixture
def memory_cap():
    """A control group of 2 GB, in which the kernel kills what takes too much."""
    # Inside our own group, whose limits then still hold.
    ours = dict(line.split(":")[1:] for line in Path("/proc/self/cgroup").read_text().splitlines())
    old = "memory" in ours
    top = f"/sys/fs/cgroup/memory{ours['memory']}" if old else f"/sys/fs/cgroup{ours['']}"
    group = Path(top, f"geodesica-test-{os.getpid()}")
    try:
        group.mkdir()
        (group / ("memory.limit_in_bytes" if old else "memory.max")).write_text(str(2 << 30))
    except OSError:
        pytest.skip("needs the right to make a control group with a memory limit")
    yield group
    group.rmdir()


def test_tables_are_equal_after_a_real_out_of_memory_kill(desk, calm, memory_cap):
    desk.order("swell measure-20")
    inside = ["sh", "-c", 'echo $$ > "$0/cgroup.procs" && exec "$@"', memory_cap]
    assert finish([*inside, *command(desk, **LONG)], desk.root / "log") == 0
    events = [file.read_text() for file in memory_cap.glob("memory.[eo][vo]*")]
    assert any(re.search(r"oom_kill [1-9]", text) for text in events)
    assert desk.tables() == calm


def test_two_trials_with_room_for_one_run_one_after_the_other(project, memory_cap):
    project.code("""
        def f(trial):
            held = np.ones(900 << 17)
            time.sleep(3)
            return {"x": held[trial]}
    """)
    inside = ["sh", "-c", 'echo $$ > "$0/cgroup.procs" && exec "$@"', memory_cap]
    for name, more in ("local", []), ("ray", ["--workers=2"]):
        out = project.root / name
        words = [sys.executable, "-m", "runner", "run", project.campaign(trials=2), "--out", out]
        assert finish([*inside, *words, *more], project.root / "log") == 0
        assert len(geodesica.load_results(out)["x"]) == 2
