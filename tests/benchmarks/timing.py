"""CPU time, which other work on the machine disturbs less than it does wall time."""

from time import process_time


def timed(work, *arguments, repeats=1, **options):
    """The result of `work(*arguments, **options)`, and the CPU seconds of its quickest run."""
    seconds = []
    for _ in range(repeats):
        start = process_time()
        result = work(*arguments, **options)
        seconds.append(process_time() - start)
    return result, min(seconds)
