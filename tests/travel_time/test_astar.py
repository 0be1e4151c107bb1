from dataclasses import replace

import numpy as np
import pytest

from tasks.studies.travel_time.a_star import answer_query
from tasks.support.errors import InputError
from tasks.travel_time import astar
from tasks.travel_time.astar import Heuristic, search
from tasks.travel_time.methods import fit_layout
from tasks.travel_time.metric import path_metric
from tests.travel_time.networks import floyd_warshall, path, town


def every_heuristic(metric):
    layout = fit_layout(metric, "landmark", 3)
    return {
        "dijkstra": astar.no_heuristic(metric),
        "straight-line": astar.straight_line(metric),
        "embedding-scaled": astar.shrunk_to_fit(metric, layout),
        "embedding": astar.moved_to_fit(metric, layout),
        "landmarks": astar.landmark_bounds(metric, 4, 0),
    }


@pytest.mark.parametrize("seed", range(6))
def test_every_route_is_exactly_shortest(seed):
    metric = path_metric(town(seed, 45, directed=seed < 4, weighted=seed != 3))
    true, settled = floyd_warshall(metric.graph), {}
    for name, heuristic in every_heuristic(metric).items():
        found = np.array([search(metric, heuristic, *pair) for pair in np.ndindex(true.shape)])
        np.testing.assert_allclose(found[:, 0], true.ravel(), rtol=1e-12, err_msg=name)
        settled[name] = found[:, 1].sum()
    assert settled["landmarks"] < settled["dijkstra"]
    assert settled["embedding"] < settled["embedding-scaled"] <= settled["dijkstra"]


def test_a_perfect_map_settles_only_the_route():
    metric = path_metric(path(np.ones(20)))
    exact = astar.shrunk_to_fit(metric, fit_layout(metric, "classical", 1))
    assert search(metric, exact, 10, 15) == (5, 6)
    assert search(metric, astar.no_heuristic(metric), 10, 15)[1] >= 10


def test_a_query_notices_a_heuristic_that_overestimates():
    metric = path_metric(town(0))
    greedy = Heuristic(1e4 * np.random.default_rng(0).random((metric.size, 2)), euclidean=True)
    with pytest.raises(ArithmeticError, match="Dijkstra"):
        [answer_query(item, metric, greedy, 0) for item in range(50)]


def test_a_straight_line_needs_coordinates():
    with pytest.raises(InputError, match="x and y"):
        astar.straight_line(path_metric(replace(town(0), attributes={})))
