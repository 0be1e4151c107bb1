"""The runner's own costs: `python -m tests.benchmarks.runner PART...`.

It starts Ray, and `speedup`, `tiny` and `slow_store` need a quiet machine for their wall times.
`slow_store` needs SeaweedFS's `weed`.
"""

import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil
import yaml

import geodesica
from tests.cluster import s3


def measured(*arguments):
    """A command's wall seconds, and the peak memory of its own process and of all together."""
    started, own, total = time.perf_counter(), 0, 0
    free = psutil.virtual_memory().available
    process = psutil.Popen(
        [sys.executable, "-m", "runner", *map(str, arguments)], stdout=subprocess.DEVNULL
    )
    while process.poll() is None:
        with suppress(psutil.Error):
            own = max(own, process.memory_info().rss)
        total = max(total, free - psutil.virtual_memory().available)
        time.sleep(0.1)
    assert process.returncode == 0
    return time.perf_counter() - started, own, total


def files_in(folder):
    sizes = [file.stat().st_size for file in Path(folder).rglob("*") if file.is_file()]
    return f"{len(sizes):,} files of {sum(sizes) / 1e6:,.1f} MB"


def link_removal(scratch, name, nodes, *more, **options):
    graph = {"generator": "hyperbolic", "nodes": nodes}
    experiment = {"study": "link-removal", "graph": graph} | options
    (file := scratch / f"{name}.yaml").write_text(
        yaml.safe_dump({"experiments": {"x": experiment}})
    )
    seconds, own, total = measured("run", file, "--out", scratch / name, *more)
    print(
        f"{name}: {seconds:,.1f} s; driver {own / 1e6:,.0f} MB, all {total / 1e9:.1f} GB; "
        f"{files_in(scratch / name)}",
        flush=True,
    )
    return seconds


def speedup(scratch, replicates=2):
    """Two workers against two plain processes that each do half, start-up and report included."""
    # On Ray, so that neither side is the first to compile the kernels or to read Ray from disk.
    measured("run", "quickstart", f"--out={scratch}/quickstart")
    print(f"the quickstart leaves {files_in(scratch / 'quickstart')}")
    campaign = ["run", "quickstart", "--set=pairs=1000"]
    parallel, *_ = measured(
        *campaign, f"--set=replicates={replicates}", "--workers=2", f"--out={scratch}/ray"
    )
    half = [*campaign, f"--set=replicates={replicates // 2}", "--serial"]
    with ThreadPoolExecutor(2) as pool:
        halves = max(pool.map(lambda side: measured(*half, f"--out={scratch}/{side}")[0], "ab"))
    print(f"two workers {parallel:.1f} s, two halves {halves:.1f} s: {parallel / halves - 1:+.1%}")


def driver(scratch):
    link_removal(
        scratch, "200,000 nodes", 200_000, pairs=100, methods=["completion", "geodesic", "network"]
    )


def million(scratch):
    link_removal(scratch, "1,000,000 nodes", 1_000_000, pairs=100, methods=["completion"])


def ten_million(scratch):
    link_removal(
        scratch, "10,000,000 nodes", 10_000_000, pairs=100, methods=["geodesic", "network"]
    )


def tiny(scratch, counts=(10, 1010, 10_010)):
    """What one more case costs, beyond those of the smallest run."""
    options = {"pairs": 2, "trials": 64, "methods": ["network"]}
    seconds = [
        link_removal(scratch, f"{n} cases", 100, "--workers=2", replicates=n, **options)
        for n in counts
    ]
    for count, taken in zip(counts[1:], seconds[1:], strict=True):
        print(f"{(taken - seconds[0]) / (count - counts[0]) * 1e3:.1f} ms a case, of {count:,}")


def nap(trial):
    started = time.time()
    time.sleep(0.1)
    return {"start": started, "end": time.time(), "worker": os.getpid()}


def slow_store(scratch, workers=32, seconds=120):
    """Sleeping workers, whose results go to a real S3 server that answers after 30 ms."""
    os.environ.update(s3.ENVIRONMENT)
    with s3.serving(scratch):
        s3.Relay(s3.PORT + 1, 0.03)
        experiment = {"study": "tests.benchmarks.runner:nap", "trials": workers * seconds * 10}
        before = time.process_time()
        out = s3.address("naps", s3.PORT + 1)
        naps = geodesica.run({"experiments": {"x": experiment}}, out=out, workers=workers)["x"]
        cost = time.process_time() - before
    # Two cores take a while to start so many processes.
    start, end = naps.groupby("worker")["start"].min().nsmallest(workers).max(), naps["end"].max()
    busy = (naps["end"].clip(start) - naps["start"].clip(start)).sum() / (workers * (end - start))
    print(
        f"{naps['worker'].nunique()} workers were {busy:.1%} busy in the {end - start:.0f} s from "
        f"when the last one began; the driver took {cost:.1f} CPU seconds"
    )


if __name__ == "__main__":
    parts = [speedup, driver, tiny, slow_store, million, ten_million]
    for name in sys.argv[1:] or [part.__name__ for part in parts[:4]]:
        with tempfile.TemporaryDirectory() as folder:
            {part.__name__: part for part in parts}[name](Path(folder))
