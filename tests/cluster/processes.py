"""Starting, watching and ending the processes of a test, always by id."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import psutil

from tasks.support.files import PROJECT_ROOT

TOY = [sys.executable, "-m", "tests.runner.toy_cli"]


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.1)
    return found


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def listening(host, port):
    with socket.socket() as probe:
        return probe.connect_ex((host, port)) == 0


def family(leader):
    """The living processes of the session that `leader` began, orphans included."""
    members = []
    for process in psutil.process_iter():
        with suppress(OSError, psutil.Error):
            if os.getsid(process.pid) == leader.pid and process.status() != psutil.STATUS_ZOMBIE:
                members.append(process)
    return members


def titled(leader, title):
    found = []
    for process in family(leader):
        with suppress(psutil.Error):
            if " ".join(process.cmdline()).startswith(title):
                found.append(process)
    return found


def kill_family(leader):
    for process in family(leader):
        with suppress(psutil.Error):
            process.kill()
    leader.wait()


@contextmanager
def running(command, log, **settings):
    """A command in a session of its own, with all its output in the file `log`."""
    with log.open("ab") as output:
        leader = subprocess.Popen(
            [str(word) for word in command],
            **{"cwd": PROJECT_ROOT} | settings,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
            # A test run in a shell's background would otherwise pass on its deafness to Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
    try:
        yield leader
    finally:
        kill_family(leader)
        print(log.read_text(errors="replace")[-4000:])


def finish(command, log, **settings):
    """Run a command to its end, see that it leaves no process, and return its status."""
    with running(command, log, **settings) as leader:
        status = leader.wait(300)
        wait_for(lambda: not family(leader), 60)
    return status
