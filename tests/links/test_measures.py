"""Each public measure against a plain oracle."""

from itertools import permutations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import spearmanr
from sklearn.metrics import average_precision_score, roc_auc_score

import geodesica
from tasks.geometry.sides import true_map
from tasks.support.ranking import calibration_error

ALL = 10_000


def table_of(network_map):
    nodes = np.arange(len(network_map.labels))
    return network_map.distance(nodes[:, None], nodes)


@pytest.fixture(params=["disk", "ball", "directed", "euclidean", "cosine", "dot"])
def case(request):
    """A graph, a map that is noisy enough to err, its options, and its table of distances."""
    kind = request.param
    model = {"ball": {"dim": 3}, "directed": {"directed": True}}.get(kind, {})
    graph = geodesica.generate_graph(40, mean_degree=5, temperature=0.7, seed=2, **model)[0]
    if kind in ("disk", "ball", "directed"):
        return graph, true_map(graph), {}, table_of(true_map(graph))
    points = np.random.default_rng(0).normal(size=(40, 3))
    return (
        graph,
        points,
        {"metric": kind},
        -points @ points.T if kind == "dot" else cdist(points, points, kind),
    )


def connected_pairs(graph):
    network = nx.convert_node_labels_to_integers(graph.to_networkx())
    core = max(nx.strongly_connected_components(network.to_directed()), key=len)
    return network, list(permutations(core, 2))


def test_held_out_scores(case):
    graph, found, options, apart = case
    hide = np.arange(graph.link_count) % 4 == 0
    hidden = np.array(graph.links()).T[hide]
    unlinked = np.argwhere(np.triu(graph.to_scipy().toarray() == 0, 1))[::7]
    named = [np.array(graph.labels)[pairs].tolist() for pairs in (hidden, unlinked)]
    scores = geodesica.held_out_scores(found, graph.keep_links(~hide), *named, **options)
    true = np.arange(len(hidden) + len(unlinked)) < len(hidden)
    near = -apart[tuple(np.vstack([hidden, unlinked]).T)]
    assert scores["auc"] == pytest.approx(roc_auc_score(true, near))
    assert scores["average_precision"] == pytest.approx(average_precision_score(true, near))
    with pytest.raises(geodesica.InputError, match="hidden links"):
        geodesica.held_out_scores(found, graph, named[0], **options)


def test_reconstruction(case):
    graph, found, options, apart = case
    linked = graph.to_scipy().toarray()
    each = [
        average_precision_score(np.delete(linked[node], node), -np.delete(apart[node], node))
        for node in np.flatnonzero(graph.degrees)
    ]
    assert geodesica.reconstruction(found, graph, **options) == pytest.approx(np.mean(each))


def test_mapping_accuracy(case):
    graph, found, options, apart = case
    network, pairs = connected_pairs(graph)
    hops = [nx.shortest_path_length(network, *pair) for pair in pairs]
    expected = spearmanr(hops, [apart[pair] for pair in pairs]).statistic
    measured = geodesica.mapping_accuracy(found, graph, pairs=ALL, **options)
    assert measured == pytest.approx(expected, abs=1e-3)


def test_greedy_routing(case):
    graph, found, options, apart = case
    (network, pairs), stretches = connected_pairs(graph), []
    for source, target in pairs:
        path = [source]
        while path[-1] != target and len(set(path)) == len(path) and network[path[-1]]:
            path.append(min(network[path[-1]], key=lambda x: (x != target, apart[x, target])))
        if path[-1] == target:
            stretches.append((len(path) - 1) / nx.shortest_path_length(network, source, target))
    assert geodesica.greedy_routing(found, graph, pairs=ALL, **options) == pytest.approx(
        {"greedy_success": len(stretches) / len(pairs), "greedy_stretch": np.mean(stretches)}
    )


def test_coordinate_recovery(case):
    graph, found, options, apart = case
    others = ~np.eye(40, dtype=bool)
    expected = spearmanr(apart[others], table_of(true_map(graph))[others]).statistic
    scores = geodesica.coordinate_recovery(found, graph, pairs=ALL, **options)
    assert scores.pop("distance_correlation") == pytest.approx(expected, abs=1e-3)
    assert len(scores) == (0 if options else 1 + (found.dim == 2))
    assert list(scores.values()) == pytest.approx([1] * len(scores))


def test_a_node_without_the_attribute_has_no_community():
    graph = nx.path_graph(30)
    nx.set_node_attributes(graph, {node: "ab"[node // 15] for node in range(0, 30, 2)}, "club")
    points = np.column_stack([np.arange(30) // 15 * 100 + np.arange(30) / 100, np.zeros(30)])
    assert geodesica.community_recovery(points, graph, "club")["community_nmi"] == pytest.approx(1)


def test_community_recovery_counts_the_misplaced():
    graph, groups = nx.path_graph(30), np.arange(30) // 10
    cluster = np.r_[1, groups[1:]]
    points = np.column_stack([cluster * 100 + np.arange(30) / 100, np.zeros(30)])
    joint = pd.crosstab(groups, cluster).to_numpy() / 30

    def entropy(shares):
        return -np.sum(shares[shares > 0] * np.log(shares[shares > 0]))

    apart = entropy(joint.sum(axis=0)) + entropy(joint.sum(axis=1))
    assert geodesica.community_recovery(points, graph, dict(enumerate(groups))) == pytest.approx(
        {"community_nmi": 2 * (apart - entropy(joint)) / apart, "community_accuracy": 29 / 30}
    )
    with pytest.raises(geodesica.InputError, match="labels"):
        geodesica.community_recovery(points, graph, {"x": 1, "y": 2})


def test_a_table_of_points_is_matched_by_label_and_an_unplaced_node_is_far():
    graph = nx.path_graph("abcd")
    table = pd.DataFrame({"node": list("cab"), "x": [2.0, 0, 1]})
    routed = geodesica.greedy_routing(table, graph, metric="euclidean")
    # Only the packets from a and b to d cannot tell where to go.
    assert routed == pytest.approx({"greedy_success": 10 / 12, "greedy_stretch": 1})
    with pytest.raises(geodesica.InputError, match="shape"):
        geodesica.reconstruction(np.zeros((3, 2)), graph)


def test_calibration_error_weighs_each_bins_gap():
    stated, true = np.array([0.15, 0.15, 0.15, 1.0]), np.array([1, 0, 0, 0], bool)
    assert calibration_error(stated, true) == pytest.approx(0.75 * (1 / 3 - 0.15) + 0.25)


def test_a_file_of_word2vec_is_read_without_its_line_of_sizes(tmp_path):
    (file := tmp_path / "points.emb").write_text("4 3\n2 2 0 0\n0 0 0 0\n1 1 0 0\n3 3 0 0\n")
    assert geodesica.reconstruction(file, nx.path_graph(4), metric="euclidean") == 1
