"""A tiny study that notes each computation in a folder, and can be made slow or faulty."""

import os
import signal
import time
import uuid
from pathlib import Path

import numpy as np

from tasks.figures.style import new_figure
from tasks.protocol.stages import for_each, stage
from tasks.protocol.study import Output, Picture, Study, StudyOptions, Summary
from tasks.sources.graph_source import GraphOption
from tasks.studies.graph_stages import graph_stage
from tasks.support.randomness import stream


class Toy(StudyOptions):
    graph: GraphOption
    items: int = 6
    scale: float = 1.0
    note: str = "plain"
    pause: float = 0.0
    memory: float = 0.0


def visit(what):
    """Leave a mark, then obey any order that the test has left for this piece of work."""
    desk = Path(os.environ["TOY_DESK"])
    (desk / "marks" / f"{what} {os.getpid()} {uuid.uuid4().hex}").touch()
    if (desk / f"fail {what}").exists():
        raise ArithmeticError(f"ordered to fail at {what}")
    if (order := desk / f"swell {what}").exists():
        order.unlink()
        _ = [np.ones(1 << 24) for _ in range(32)]
    if (desk / f"die {what}").exists():
        os.kill(os.getpid(), signal.SIGKILL)


def place(graph, scale):
    visit("place")
    return {"height": graph.degrees * scale}


def pick(item, graph, seed):
    visit(f"pick-{item}")
    return {"node": stream(seed, item).integers(graph.node_count, size=item % 3)}


def measure(item, graph, placed, picked, pause):
    visit(f"measure-{item}")
    time.sleep(pause)
    assert not graph.indices.flags.writeable and not placed["height"].flags.writeable
    nodes = picked.get("node", np.array([], int))
    # Whole numbers at first, so that a column's type differs from batch to batch.
    mixed = item if item < 3 else item + 0.5
    return {
        "draw": item,
        "node": graph.labels[nodes],
        "height": placed["height"][nodes],
        "mixed": mixed,
    }


def total(picked):
    visit("total")
    return {"picks": len(picked), "last": picked["item"].max()}


def outputs(case):
    graph = graph_stage(case.graph, case)
    placed = stage(place, graph=graph, scale=case.scale).keep().costing(memory=case.memory)
    picked = for_each(case.items, pick, graph=graph, seed=case.seed_for("pick"))
    rows = for_each(
        case.items, measure, graph=graph, placed=placed, picked=picked, pause=case.pause
    )
    yield Output(rows.costing(seconds=case.pause), columns={"note": case.note})
    yield Output(stage(total, picked=picked), "totals")


def present(results):
    yield Summary("Heights", results.main.groupby("note", as_index=False)["height"].mean())
    figure, (axes,) = new_figure(panel=(1, 1))
    axes.set_axis_off()
    axes.set_title(results.main["note"].iloc[0])
    yield Picture(f"scale-{results.main['height'].min():.0f}", "Heights", figure)


STUDY = Study("How high are the nodes?", Toy, outputs, present)
