"""What long tables and reruns cost: `python -m tests.benchmarks.tables [TRIALS]`."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml

SIMS = """
import numpy as np

def curve(rng, case=0):
    return {"t": np.arange(20_000), "x": rng.random(20_000)}

def number(rng, case=0):
    return {"x": rng.random() + case}
"""


def cost(command, folder, experiments):
    """A whole command's CPU seconds and peak megabytes."""
    (file := folder / "campaign.yaml").write_text(yaml.safe_dump({"experiments": experiments}))
    arguments = [
        command,
        file,
        "--out",
        folder / "out",
        *(["--serial"] if command == "run" else []),
    ]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen([sys.executable, "-m", "runner", *arguments], **quiet)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def reruns(title, experiments, one_more):
    with tempfile.TemporaryDirectory() as name:
        (Path(name) / "sims.py").write_text(SIMS)
        steps = [
            ("first run", "run", experiments),
            ("plan", "plan", experiments),
            ("idle rerun", "run", experiments),
            ("one more case", "run", experiments | one_more),
        ]
        for step, command, campaign in steps:
            seconds, memory = cost(command, Path(name), campaign)
            print(f"{title}, {step}: {seconds:.1f} s, {memory:,.0f} MB", flush=True)


def main(trials=500):
    def curves(cases):
        return {"study": "sims:curve", "trials": trials // 2, "sweep": {"case": list(range(cases))}}

    def numbers(first, cases):
        sweep = {"case": list(range(first, first + cases))}
        return {"study": "sims:number", "trials": 20, "sweep": sweep}

    reruns(f"{trials * 20_000:,} rows", {"x": curves(2)}, {"x": curves(3)})
    many = {f"x{number}": numbers(10 * number, 3) for number in range(100)}
    reruns("100 experiments", many, {"x0": numbers(0, 4)})


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
