"""CPU time, which other work on the machine disturbs less than it does wall time."""

import resource
import signal
import subprocess
from time import process_time


def timed(work, *arguments, repeats=1, **options):
    """The result of `work(*arguments, **options)`, and the CPU seconds of its quickest run."""
    seconds = []
    for _ in range(repeats):
        start = process_time()
        result = work(*arguments, **options)
        seconds.append(process_time() - start)
    return result, min(seconds)


def command_seconds(command, cap=None):
    """The command's CPU seconds, or infinity if it was stopped at `cap` of them."""

    def limit():
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_CPU, (cap, cap + 1))

    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run(
        command, preexec_fn=cap and limit, capture_output=True, text=True, check=False
    )
    if done.returncode == -signal.SIGXCPU:
        return float("inf")
    if done.returncode:
        raise RuntimeError(done.stderr[-2000:].strip())
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
