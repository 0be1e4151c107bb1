"""Whole commands beside plain scripts: `python -m tests.benchmarks.everyday [PART...]`.

It needs a quiet machine, and joblib. `percolation` also needs `ray[tune]`, and starts Ray. Each
figure is the median wall time of some runs, which take turns after one round that is not counted.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import yaml

import geodesica
from tasks.support.files import PROJECT_ROOT

SIMS = """
def percolate(graph, rng, keep: float = 0.5):
    left = graph.keep_links(rng.random(graph.link_count) < keep)
    return {"largest": len(left.largest_component()) / graph.node_count}

def draw(rng):
    return {"x": rng.random()}

def many(rng):
    return {"x": rng.random(20_000)}

def spans(rng, keep: float):
    from scipy import ndimage
    grid = rng.random((127, 129)) < keep
    grid[::2, ::2], grid[1::2, 1::2] = True, False
    parts = ndimage.label(grid)[0]
    return {"spans": bool(set(parts[::2, 0]) & set(parts[::2, -1]))}
"""
# Each script does the same trials with the same function, and saves them. It draws nothing.
SCRIPT = """
import os, numpy as np, pandas as pd, sims
{setup}
def trial(number, options):
    return options | sims.{function}({graph}rng=np.random.default_rng(number), **options)
jobs = [(number, options) for options in {cases} for number in range({trials})]
if __name__ == "__main__":
{run}
    pd.DataFrame(rows).to_csv("script.csv")
"""
RUNS = {
    "joblib": """
    from joblib import Parallel, delayed
    rows = Parallel(-1)(delayed(trial)(*job) for job in jobs)""",
    "Pool": """
    from multiprocessing import Pool
    with Pool() as pool:
        rows = pool.starmap(trial, jobs)""",
    # A Tune trial for each case: one for each of ours would take minutes.
    "Tune": """
    import ray
    from ray import tune
    ray.init(include_dashboard=False)
    def case(config):
        tune.report({"rows": [trial(*job) for job in jobs if job[1]["keep"] == config["keep"]]})
    space = {"keep": tune.grid_search(sorted({options["keep"] for _, options in jobs}))}
    where = tune.RunConfig(storage_path=os.path.abspath("tune"), verbose=0)
    results = tune.Tuner(case, param_space=space, run_config=where).fit()
    rows = [row for result in results for row in result.metrics["rows"]]""",
}


def script(peer, function, trials, cases=({},), graph=False):
    setup = 'import geodesica; graph = geodesica.read_graph("as-22july06")' if graph else ""
    parts = {"function": function, "trials": trials, "cases": list(cases), "setup": setup}
    text = SCRIPT.format(**parts, graph="graph, " if graph else "", run=RUNS[peer].lstrip("\n"))
    Path(f"with_{peer}.py").write_text(text)
    return [sys.executable, f"with_{peer}.py"]


def ours(*words, **experiment):
    Path("x.yaml").write_text(yaml.safe_dump({"experiments": {"x": experiment}}))
    return [sys.executable, "-P", "-m", "runner", *words, "x.yaml"]


def compare(title, commands, rounds=3, afresh=True):
    seconds = {name: [] for name in commands}
    for _ in range(rounds + 1):
        for name, command in commands.items():
            if afresh and "runner" in command:
                shutil.rmtree("results", ignore_errors=True)
            started = time.perf_counter()
            subprocess.run(command, check=True, capture_output=True)
            seconds[name].append(time.perf_counter() - started)
    medians = {name: statistics.median(each[1:]) for name, each in seconds.items()}
    first = next(iter(medians.values()))
    shown = (f"{name} {each:.2f} s ({first / each:.2f})" for name, each in medians.items())
    print(f"{title}, with the first's ratio to each: {', '.join(shown)}", flush=True)


def both_ways(**experiment):
    return {"default": ours("run", **experiment), "serial": ours("run", "--serial", **experiment)}


def percolation():
    keep = [0.05, 0.1, 0.2, 0.4]
    cases = [{"keep": each} for each in keep]
    peers = {peer: script(peer, "percolate", 200, cases, graph=True) for peer in RUNS}
    experiment = {"study": "sims:percolate", "graph": "as-22july06", "sweep": {"keep": keep}}
    compare("The README's percolation", both_ways(**experiment, trials=200) | peers)


def short():
    compare("One trial", both_ways(study="sims:draw"), rounds=9)


def trivial():
    peers = {peer: script(peer, "draw", 300_000) for peer in ("joblib", "Pool")}
    compare("300,000 trivial trials", both_ways(study="sims:draw", trials=300_000) | peers, 1)


def idle():
    experiment = {"study": "sims:many", "trials": 500}
    compare("10 million rows", {"default": ours("run", **experiment)}, 1)
    commands = {"run": ours("run", **experiment), "plan": ours("plan", **experiment)}
    compare("Nothing to do, with those rows", commands, rounds=7, afresh=False)


def precision():
    """The script must give every case the trials that the hardest one needs."""
    keep, goal = [round(0.3 + 0.02 * step, 2) for step in range(21)], 0.0125
    fixed = round((1.96 * 0.5 / goal) ** 2)
    trials = {"precision": goal, "of": "spans"}
    commands = {"default": ours("run", study="sims:spans", trials=trials, sweep={"keep": keep})}
    commands["joblib"] = script("joblib", "spans", fixed, [{"keep": each} for each in keep])
    compare("A sweep across a threshold", commands, 1)
    summary = geodesica.load_results("results/x")["x-summary"]
    widest, used = ((summary["high"] - summary["low"]) / 2).max(), summary["count"].sum()
    print(f"{used:,} trials against {fixed * len(keep):,}; the widest half-width is {widest:.4f}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (percolation, short, trivial, idle, precision)}
    os.environ["PYTHONPATH"] = str(PROJECT_ROOT)
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            Path("sims.py").write_text(SIMS)
            parts[name]()
            os.chdir(PROJECT_ROOT)
