"""Nodes settled by A* under heuristics from the ground, from a map and from landmarks."""

import math
from collections.abc import Iterator
from typing import Annotated, Literal, get_args

from pydantic import Field, PositiveInt

from tasks.figures.plot import Plot
from tasks.protocol.stages import Rows, Stage, for_each, stage
from tasks.protocol.study import Output, Picture, Results, Roles, Study, Summary
from tasks.studies.plain_report import usual_pictures
from tasks.studies.travel_time.maps import MetricStudy
from tasks.support.input_file import InputFile
from tasks.support.options import Dimensions
from tasks.support.randomness import stream
from tasks.travel_time import astar
from tasks.travel_time.astar import Heuristic, HeuristicName, no_heuristic, search
from tasks.travel_time.methods import fit_layout
from tasks.travel_time.metric import PathMetric, network_row

_Landmarks = Annotated[int, Field(ge=1, le=1000)]


class AStar(MetricStudy):
    coordinates: InputFile | None = None
    """A table of node, x, y for `straight-line`, if the graph's own file has none."""
    heuristics: Annotated[tuple[HeuristicName, ...], Field(min_length=1)] = get_args(HeuristicName)
    method: Literal["landmark", "classical", "stress"] = "landmark"
    """How the map behind `embedding` and `embedding-scaled` is made."""
    dims: Annotated[tuple[Dimensions, ...], Field(min_length=1)] = (2, 8)
    """That map's dimensions."""
    landmarks: Annotated[tuple[_Landmarks, ...], Field(min_length=1)] = (4, 16)
    """The numbers of landmarks. Each takes two numbers a node, a distance to it and one back."""
    queries: PositiveInt = 1000


def outputs(case: AStar) -> Iterator[Output]:
    metric = case.metric_stage(case.coordinates)
    yield Output(stage(network_row, metric=metric), "network")
    for name in dict.fromkeys(case.heuristics):
        for numbers, heuristic in _heuristics(name, metric, case).items():
            rows = for_each(
                case.queries,
                answer_query,
                metric=metric,
                heuristic=heuristic.keep(),
                seed=case.seed_for("queries"),
            ).costing(seconds=case.search_seconds)
            yield Output(rows, columns={"heuristic": name, "numbers_per_node": numbers})


def _heuristics(name: str, metric: Stage, case: AStar) -> dict[int, Stage]:
    """The variants of one heuristic, by the numbers that they keep for each node."""
    seed = case.seed_for("heuristic")
    if name == "dijkstra":
        return {0: stage(astar.no_heuristic, metric=metric)}
    if name == "straight-line":
        return {2: stage(astar.straight_line, metric=metric)}
    if name == "landmarks":
        return {
            2 * count: stage(astar.landmark_bounds, metric=metric, count=count, seed=seed)
            for count in case.landmarks
        }
    fit, searches = (astar.moved_to_fit, 500) if name == "embedding" else (astar.shrunk_to_fit, 0)
    return {
        dim: stage(
            fit,
            metric=metric,
            layout=stage(fit_layout, metric=metric, method=case.method, dim=dim, seed=seed),
        ).costing(seconds=searches * dim * case.search_seconds)
        for dim in case.dims
    }


def present(results: Results) -> Iterator[Summary | Picture]:
    summary = results.summary
    settled, plain = (summary[summary["measure"] == x] for x in ("settled", "dijkstra_settled"))
    table = settled.drop(columns="measure").rename(columns={"mean": "settled"})
    caption = "Nodes settled per query, with 95% intervals. Every route was exactly shortest."
    yield Summary(caption, table.assign(of_dijkstra=table["settled"] / plain["mean"].to_numpy()))
    names = settled["heuristic"] + settled["numbers_per_node"].map(" ({} numbers)".format)
    rows = settled.assign(heuristic=names).drop(columns="numbers_per_node")
    labels = {"settled": "Nodes settled per query", "heuristic": "Heuristic"}
    plot = Plot(x="heuristic", y=("settled",), log=("y",), labels=labels, name="settled")
    note = "Fewer is better. In brackets: the numbers that a heuristic keeps for each node."
    yield from usual_pictures(results, rows, plot, note)


STUDY = Study(
    "Does moving the nodes help A*?", AStar, outputs, present, Roles(notes=("source", "target"))
)


def answer_query(item: int, metric: PathMetric, heuristic: Heuristic, seed: int) -> Rows:
    """One query's row. A route that is not exactly shortest fails the stage."""
    source, target = stream(seed, "query", item).choice(metric.size, 2, replace=False)
    shortest, most = search(metric, no_heuristic(metric), source, target)
    length, settled = search(metric, heuristic, source, target)
    labels = metric.graph.labels
    if not math.isclose(length, shortest, rel_tol=1e-9):
        raise ArithmeticError(
            f"A* found {length} from {labels[source]} to {labels[target]}, Dijkstra {shortest}."
        )
    return {
        "source": [labels[source]],
        "target": labels[target],
        "distance": length,
        "dijkstra_distance": shortest,
        "settled": settled,
        "dijkstra_settled": most,
    }
