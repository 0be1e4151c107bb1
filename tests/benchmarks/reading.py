"""Reading 10 million links, against `pandas.read_csv` plus factorising the labels.

python -m tests.benchmarks.reading [LINKS]

Each reader runs in a process of its own, for its CPU time and peak memory. Ours also builds the
graph, which pandas does not.
"""

import re
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from tasks.io.read import read_with_account
from tests.benchmarks.timing import timed


def with_pandas(path):
    table = pd.read_csv(path, sep="\t", header=None)
    return len(pd.factorize(pd.concat([table[0], table[1]]))[1])


def with_geodesica(path):
    return read_with_account(path).graph.node_count


def write_links(path, links, prefix):
    """Skewed degrees, ten links a node, in random order."""
    rng, nodes = np.random.default_rng(1), links // 10
    names = pa.array(rng.permutation(nodes)).cast(pa.string())
    names = pc.binary_join_element_wise(prefix, names, "")
    ends = [names.take((nodes * rng.random(links) ** 2).astype(int)) for _ in range(2)]
    options = csv.WriteOptions(include_header=False, delimiter="\t", quoting_style="none")
    csv.write_csv(pa.table(ends, names=["a", "b"]), path, options)


def measure(reader, path):
    command = [sys.executable, "-m", __spec__.name, "--child", reader.__name__, str(path)]
    return [float(word) for word in subprocess.check_output(command, text=True).split()]


def peak_gigabytes():
    """Linux's rusage carries the parent's peak over into a child, so ask the kernel's own file."""
    status = Path("/proc/self/status")
    if status.exists():
        return int(re.search(r"VmHWM:\s*(\d+)", status.read_text())[1]) * 1024 / 1e9
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e9


def main(links):
    with tempfile.TemporaryDirectory() as folder:
        for kind, prefix in (("numbers", ""), ("names", "ENSG")):
            path = Path(folder, "links.tsv")
            write_links(path, links, prefix)
            nodes, peer, peer_peak = measure(with_pandas, path)
            found, ours, peak = measure(with_geodesica, path)
            assert found == nodes
            print(
                f"{links:,} links between {kind}: {ours:.1f} s and {peak:.2f} GB; "
                f"pandas {peer:.1f} s and {peer_peak:.2f} GB; {ours / peer:.2f} times its time"
            )


if __name__ == "__main__":
    if sys.argv[1:2] == ["--child"]:
        print(*timed(globals()[sys.argv[2]], sys.argv[3]), peak_gigabytes())
    else:
        main(int(sys.argv[1]) if sys.argv[1:] else 10_000_000)
