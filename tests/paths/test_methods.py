"""The contract that every ranking method keeps, and what each method means."""

import random
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tasks.api.graphs import remove_links
from tasks.graph.graph import Graph
from tasks.paths import ranking
from tasks.paths.map_methods import near_line
from tasks.paths.ranking import choose_method, fit_method
from tasks.paths.trials import connected_core, draw_trials
from tasks.sources.generate import RandomDirected, RandomHyperbolic
from tasks.support.errors import InputError
from tasks.support.ranking import auc
from tests.geometry.formulas import geodesic_distance, segment_distance
from tests.paths.oracles import random_graph


def planted(generator=RandomHyperbolic):
    return generator(nodes=300, mean_degree=8, temperature=0.2).graph_and_map(1)


def true_polar(graph, seed):
    true_map = planted()[1]
    return true_map.r, true_map.theta


def true_plane(graph, seed):
    r, theta = true_polar(graph, seed)
    return np.column_stack([r * np.cos(theta), r * np.sin(theta)])


def by_degree(graph, source, target, power=1):
    return graph.degrees**power


QUICK = {
    "cuts": {"networks": 4},
    "node2vec": {"dimensions": 8, "walks": 4, "length": 20, "q": 0.5},
    "deepwalk": {"dimensions": 8, "walks": 4, "length": 20},
    "euclidean": {"embedder": true_plane},
}
METHODS = [choose_method({"name": name, **QUICK.get(name, {})}) for name in ranking.METHODS]


@pytest.fixture(scope="module", params=[RandomHyperbolic, RandomDirected])
def full(request):
    return planted(request.param)[0]


@pytest.fixture(scope="module")
def truth():
    return planted()


@pytest.mark.parametrize("method", METHODS, ids=lambda method: method.kind)
def test_contract(method, full):
    observed = remove_links(full, 0.3)
    if full.directed and not method.follows_direction:
        with pytest.raises(InputError, match="direction"):
            fit_method(method, observed)
        return
    scores, again = (fit_method(method, observed, missing=0.3, seed=4) for _ in range(2))
    core, trials, quality = connected_core(observed), draw_trials(full), []
    pairs = np.random.default_rng(0).choice(core, (20, 2), replace=False)
    backwards = [again(*pair) for pair in pairs[::-1]][::-1]
    for pair, repeated in zip(pairs, backwards, strict=True):
        found = scores(*pair)
        assert found.shape == (full.node_count,) and found.dtype == float
        assert np.isnan(found[pair]).all() and not np.isinf(found).any()
        np.testing.assert_array_equal(found, repeated)
        true = trials.relevance(*pair) > 0.05
        quality.append(auc(found[true], found[~true]))
    assert np.nanmean(quality) > 0.6
    lonely = np.setdiff1d(range(full.node_count), core)[0]
    assert not np.isinf(scores(lonely, core[0])).any()


@pytest.mark.parametrize("method", METHODS, ids=lambda method: method.kind)
def test_a_graph_without_links_ranks_nothing_it_cannot_know(method, truth):
    bare = remove_links(truth[0], 1)
    scores = fit_method(method, bare)(0, 1)
    assert np.isnan(scores).all() != (method.kind in ("true-geodesic", "euclidean"))


@pytest.mark.parametrize("directed", [False, True])
def test_hop_methods_match_igraph(directed):
    graph = random_graph(80, 160, 0, directed=directed, skew=2)
    network = graph.to_igraph()
    hops = np.add(network.distances(0, mode="out")[0], network.distances(1, mode="in")[0])[2:]
    reached = np.isfinite(hops)
    plain, refined = (fit_method(name, graph)(0, 1)[2:] for name in ("network", "network-degree"))
    np.testing.assert_array_equal(plain, np.where(reached, -hops, np.nan))
    degrees = np.multiply(network.indegree(), network.outdegree())[2:]
    order = np.lexsort((-degrees[reached], hops[reached]))
    np.testing.assert_array_equal(np.argsort(-refined[reached], kind="stable"), order)


def test_random_walks_run_from_the_source_and_back_from_the_target():
    chain = Graph.from_links(6, [0, 1, 2, 3, 4], [1, 2, 3, 4, 5], directed=True)
    visits = fit_method({"name": "random-walk", "walks": 7, "steps": 2}, chain)(1, 4)
    np.testing.assert_array_equal(visits, [np.nan, np.nan, 14, 14, np.nan, np.nan])


def test_geodesic_methods_measure_on_the_map_that_they_are_given(truth):
    graph, true_map = truth
    ends = true_map.point(0), true_map.point(1), true_map.point(slice(2, None))
    for method, given, formula in [
        ("true-geodesic", None, geodesic_distance),
        ({"name": "geodesic", "embedder": true_polar}, None, geodesic_distance),
        ("geodesic", true_map, geodesic_distance),
        ("geodesic-exact", true_map, segment_distance),
    ]:
        found = fit_method(method, graph, network_map=given)(0, 1)
        np.testing.assert_allclose(found[2:], -formula(*ends))


def test_a_method_sees_every_attribute_but_the_true_coordinates(full):
    def spy(graph, source, target):
        seen.extend(graph.attributes)
        return graph.degrees

    seen = []
    fit_method(spy, replace(full, attributes={**full.attributes, "age": full.degrees}))(0, 1)
    assert full.attributes and seen == ["age"]


def test_distance_to_a_euclidean_segment():
    points = np.array([[0, 0], [4, 0], [1, 2], [7, 4], [-3, 0], [np.nan, np.nan]])
    np.testing.assert_allclose(near_line(points, 0, 1), [0, 0, -2, -5, -3, np.nan])
    assert near_line(points, 0, 0)[4] == -3


def test_a_users_method_answers_by_position_or_by_label():
    graph = Graph.from_links(pd.Index(list("abcd")), [0, 1, 2], [2, 2, 3])

    def scores(function, **arguments):
        return fit_method({"name": function, **arguments}, graph)(0, 1)[2:]

    assert scores(by_degree, power=2).tolist() == [9, 1]
    np.testing.assert_array_equal(scores(lambda *_: {"d": 5}), [np.nan, 5])
    seeded = fit_method(lambda *_, seed: np.full(4, seed), graph)
    assert seeded(0, 1)[3] == seeded(0, 1)[3] != seeded(0, 2)[3]
    with pytest.raises(InputError, match=r"score .*4 nodes"):
        scores(lambda *_: [1, 2])


def test_names_show_the_options_given():
    assert str(choose_method({"name": "Node2Vec", "dimensions": 8, "q": 2})) == (
        "node2vec dimensions=8 q=2"
    )
    assert str(choose_method({"name": "degree", "label": "hubs"})) == "hubs"
    with pytest.raises(InputError, match="Did you mean 'geodesic'"):
        choose_method("geodesik")


LINE = Graph.from_links(pd.Index(list("abcd")), [0, 1, 2], [1, 2, 3])
ONES, NOWHERE = np.ones(4), np.full(4, np.nan)


@pytest.mark.parametrize(
    ("method", "words"),
    [
        ("mine.hubs", "module:function"),
        ({"mine": "hubs"}, "module:function"),
        ({"name": by_degree, "powr": 2}, "powr"),
        (lambda graph: ONES, r"cannot be called with \(graph, source, target\)"),
        (lambda *_: None, "'return'"),
        (lambda *_: NOWHERE, "only NaN"),
        (lambda *_: {0: 1.0}, "no node's label"),
        (lambda *_: list("abcd"), "numbers"),
        ({"name": "geodesic", "embedder": by_degree}, r"cannot be called with \(graph\)"),
        ({"name": "geodesic", "embedder": lambda _: (NOWHERE, ONES)}, "placed no node"),
        ({"name": "geodesic", "embedder": lambda _: (np.inf * ONES, ONES)}, "infinity"),
        ({"name": "geodesic", "embedder": lambda _: (ONES, 90 * ONES)}, "radians"),
        ({"name": "euclidean", "embedder": lambda _: NOWHERE[:, None]}, "placed no node"),
    ],
)
def test_a_slip_in_a_users_function_is_named_and_never_scored(method, words):
    with pytest.raises(InputError, match=words):
        fit_method(method, LINE)(0, 3)


def test_the_global_generators_repeat_in_a_users_function_and_are_put_back():
    scores = fit_method(lambda *_: np.random.rand(4) + random.random(), LINE)  # noqa: NPY002
    before = random.getstate(), np.random.get_state()[1].tolist()  # noqa: NPY002
    assert scores(0, 3)[1] == scores(0, 3)[1] != scores(0, 2)[1]
    assert before == (random.getstate(), np.random.get_state()[1].tolist())  # noqa: NPY002
