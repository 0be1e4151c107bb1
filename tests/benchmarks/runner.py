"""The runner's own costs: `python -m tests.benchmarks.runner [speedup|long|batches|memory]`.

It starts Ray, and needs a quiet machine: `speedup` and `long` compare wall times.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from pathlib import Path

import geodesica


def wall_seconds(*arguments):
    started = time.perf_counter()
    subprocess.run([sys.executable, "-m", "runner", *arguments], check=True, capture_output=True)
    return time.perf_counter() - started


def speedup(scratch, replicates=4):
    """Two workers against one process, start-up and report included."""
    # On Ray, so that neither side is the first to compile the kernels or to read Ray from disk.
    wall_seconds("run", "quickstart", "--set=pairs=2", "--set=missing=0.5", f"--out={scratch}/warm")
    campaign = ["run", "quickstart", f"--set=replicates={replicates}", "--set=pairs=1000"]
    serial = wall_seconds(*campaign, "--serial", f"--out={scratch}/serial")
    parallel = wall_seconds(*campaign, "--workers=2", f"--out={scratch}/ray")
    rerun = wall_seconds(*campaign, "--workers=2", f"--out={scratch}/ray")
    tables = [
        Path(scratch, side, "tables", "precision.parquet").read_bytes()
        for side in ("serial", "ray")
    ]
    print(f"serial {serial:.0f} s, two workers {parallel:.0f} s: speed-up {serial / parallel:.2f}")
    print(
        f"equal tables: {tables[0] == tables[1]}; a rerun, which starts no Ray, takes {rerun:.1f} s"
    )
    # What the machine allows: its cores may share a cache, memory or a physical core.
    half = [*campaign, f"--set=replicates={replicates // 2}", "--serial"]
    with ThreadPoolExecutor(2) as pool:
        halves = max(pool.map(lambda side: wall_seconds(*half, f"--out={scratch}/{side}"), "ab"))
    print(f"two serial halves at once, with no Ray, {halves:.0f} s: speed-up {serial / halves:.2f}")


def campaign_of(method, graph, pairs):
    experiment = {"study": "link-removal", "graph": graph, "pairs": pairs, "trials": 64}
    return {"experiments": {"cost": experiment | {"methods": [method], "missing": 0.1}}}


def driver_cost(scratch, count):
    """The driver's CPU seconds for `count` batches of one item."""
    campaign = campaign_of("degree", {"generator": "hyperbolic", "nodes": 200}, count // 2)
    started = time.process_time()
    geodesica.run(campaign, out=f"{scratch}/{count}", batch_size=1)
    return time.process_time() - started


def batches(scratch):
    costs = {}
    for count in (20, 2_020, 20_020):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
            costs[count] = fresh.submit(driver_cost, scratch, count).result()
    start_up = costs.pop(20)
    for count, seconds in costs.items():
        each = (seconds - start_up) / (count - 20)
        print(
            f"{count - 20:>6,} batches: {each * 1e3:.2f} ms of CPU each; "
            f"enough for {1 / each:,.0f} cores at a second a batch"
        )


def note_memory(graph, source, target, folder):
    """A ranking method that notes whether its worker's graph lies in shared memory or is a copy."""
    import pyarrow as pa

    labels = pa.array(graph.labels.array)
    addresses = [graph.indices.ctypes.data, graph.indptr.ctypes.data, labels.buffers()[2].address]
    shared = [
        range(*(int(edge, 16) for edge in line.split()[0].split("-")))
        for line in Path("/proc/self/maps").read_text().splitlines()
        if "plasma" in line
    ]
    in_store = all(any(address in span for span in shared) for address in addresses)
    size = (graph.indices.nbytes + graph.indptr.nbytes + labels.nbytes) / 1e6
    Path(folder, f"note {os.getpid()}").write_text(
        f"worker: the {size:.0f} MB graph and its labels lie in the shared object store: {in_store}"
    )
    return graph.degrees


def memory(scratch):
    method = {"name": "tests.benchmarks.runner:note_memory", "folder": scratch, "label": "probe"}
    graph = {"generator": "hyperbolic", "nodes": 1_000_000, "mean_degree": 10}
    geodesica.run(campaign_of(method, graph, 12), out=f"{scratch}/large", batch_size=2)
    for note in Path(scratch).glob("note *"):
        print(note.read_text())


if __name__ == "__main__":
    long = partial(speedup, replicates=10)
    parts = {"speedup": speedup, "long": long, "batches": batches, "memory": memory}
    for part in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[part](folder)
