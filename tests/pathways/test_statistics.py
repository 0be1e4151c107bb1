import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tasks.geometry.hyperbolic import angle_between
from tasks.geometry.maps import HyperbolicMap
from tasks.graph.graph import Graph
from tasks.pathways.enrichment import enrich
from tasks.pathways.geodesic import Geodesic
from tasks.pathways.ranking import angular_nearness, walk_with_restart
from tasks.pathways.significance import (
    alignment_tests,
    branch_test,
    degree_bands,
    degree_matched,
    equally_clustered,
)
from tasks.support.ranking import best_first


@pytest.fixture(scope="module")
def disk():
    rng = np.random.default_rng(0)
    degrees = (2 * rng.random(2000) ** -0.7).astype(int)
    r, theta = 16 - 2 * np.log(degrees), rng.uniform(0, 2 * np.pi, 2000)
    r[:50] = theta[:50] = np.nan
    return HyperbolicMap(pd.RangeIndex(2000), r, theta, 16, 0.5), degrees


def sector(network_map, size, angle=1.0):
    near = np.flatnonzero(angle_between(network_map.theta, angle) < 0.15)
    return np.random.default_rng(1).choice(near, size, replace=False)


def test_p_values_of_random_gene_sets_are_uniform(disk):
    rng = np.random.default_rng(0)
    sets = [rng.choice(np.arange(50, 2000), 8, replace=False) for _ in range(200)]
    tests = pd.concat(alignment_tests(*disk, genes, 4, seed) for seed, genes in enumerate(sets))
    for _, p_values in tests.groupby("null")["p_value"]:
        counts = np.bincount(np.rint(5 * p_values).astype(int), minlength=6)[1:]
        assert stats.chisquare(counts).pvalue > 0.01


def test_a_line_passes_both_nulls_and_a_mere_cluster_only_one(disk):
    network_map, _ = disk
    line = np.argsort(Geodesic(2.0, 1.0).distance(network_map.point()))[:20]
    assert alignment_tests(*disk, line, 39, 0)["p_value"].max() == 1 / 40
    clusters = [sector(network_map, 20, angle) for angle in np.linspace(0, 6, 9)]
    p_values = np.array([alignment_tests(*disk, genes, 9, 0)["p_value"] for genes in clusters])
    assert p_values[:, 0].max() == 1 / 10
    assert np.median(p_values[:, 1]) >= 0.3


def test_null_sets_keep_what_they_should(disk):
    network_map, degrees = disk
    rng, genes = np.random.default_rng(0), sector(network_map, 20)
    bands = degree_bands(degrees, network_map.placed)
    assert np.bincount(bands[50:]).min() >= 30

    def closeness(members):
        a, b = np.triu_indices(20, 1)
        return np.log(np.cosh(network_map.distance(members[a], members[b]))).sum()

    clustered = list(equally_clustered(network_map, bands, genes, 5, rng))
    for members in [*degree_matched(bands, genes, 5, rng), *clustered]:
        assert len(set(members)) == 20
        assert sorted(bands[members]) == sorted(bands[genes])
        assert len(np.intersect1d(members, genes)) < 12
    assert max(abs(closeness(members) - closeness(genes)) for members in clustered) <= 10


def test_enrichment_equals_scipy_and_groups_related_terms():
    rng, background = np.random.default_rng(0), np.arange(600) < 500
    terms = {f"random {at}": rng.choice(600, 30, replace=False) for at in range(20)}
    terms |= {"a": np.arange(20), "like a": np.arange(3, 22), "b": np.arange(28, 42)}
    table, members = enrich(np.arange(40), background, terms | {"off": np.arange(499, 600)})
    assert set(table["term"]) == set(terms)
    for row, inside in zip(table.itertuples(), members, strict=True):
        size, hits = (terms[row.term] < 500).sum(), (terms[row.term] < 40).sum()
        counts = [[hits, 40 - hits], [size - hits, 460 - size + hits]]
        assert row.p_value == pytest.approx(stats.fisher_exact(counts, "greater").pvalue, abs=0)
        assert set(np.flatnonzero(inside)) == set(terms[row.term]) & set(range(40))
    np.testing.assert_allclose(table["fdr"], stats.false_discovery_control(table["p_value"]))
    clusters = table.dropna().set_index("term")["cluster"].to_dict()
    assert clusters == {"a": 1, "like a": 1, "b": 2}


def test_branches_that_part_the_classes_are_significant():
    def p_value(classes, branches):
        genes = pd.DataFrame({"class": list(classes), "branch": list(branches)})
        return branch_test(genes, 0)["p_value"][0]

    assert p_value("xxxxyyyy", "AAAABBBB") == pytest.approx(2 / 70)
    assert p_value("xyz" * 8, "AAB" * 8) < 0.001
    assert p_value("xyz" * 8, "AB" * 12) > 0.9
    assert p_value("xy", "AA") == 1


@pytest.mark.parametrize("weighted", [False, True])
def test_the_walk_solves_its_linear_system(weighted):
    rng = np.random.default_rng(0)
    tails, heads = np.r_[0:40, rng.integers(40, size=60)], np.r_[1:41, rng.integers(40, size=60)]
    graph = Graph.from_links(43, tails, heads, weights=rng.random(100) if weighted else None)
    adjacency = graph.to_scipy(weighted=weighted).toarray()[:41, :41]
    start = np.isin(np.arange(41), [2, 7]) / 2
    expected = np.linalg.solve(np.eye(41) - 0.7 * adjacency / adjacency.sum(axis=0), 0.3 * start)
    found = walk_with_restart(graph, np.array([2, 7]), 0.3)
    np.testing.assert_allclose(found, np.append(expected, [0, 0]), atol=1e-8)


def test_nearness_is_a_mean_of_normalised_kernels(disk):
    network_map, theta = disk[0], disk[0].theta[50:]
    kernels = 1 / (1 + (2 * np.sin((theta - theta[[10, 20], None]) / 2) / 0.02) ** 2)
    expected = (kernels / kernels.mean(axis=1, keepdims=True)).mean(axis=0)
    found = angular_nearness(network_map, np.array([0, 60, 70]))
    np.testing.assert_allclose(found, np.append(np.zeros(50), expected), rtol=1e-3)


def test_ties_are_not_broken_by_node_order():
    scores = np.array([np.nan, 1, 1, 1, 2])
    picks = {tuple(best_first(scores, 2, np.random.default_rng(seed))) for seed in range(20)}
    assert picks == {(4, 1), (4, 2), (4, 3)}
