"""Random route queries, each answered by Dijkstra's search and by A*."""

import math

from tasks.protocol.stages import Rows
from tasks.support.randomness import stream
from tasks.travel_time.astar import Heuristic, search
from tasks.travel_time.heuristics import no_heuristic
from tasks.travel_time.metric import PathMetric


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
