"""Guessed links against the links that were really removed."""

import numpy as np
import pytest

from tasks.api.graphs import remove_links
from tasks.geometry.sampling import has_links
from tasks.graph.graph import Graph
from tasks.graph.search import index_links
from tasks.paths.completion import guesses
from tasks.paths.completion.guesses import choose_lenders, fit_shift, link_model, unseen_degrees
from tasks.sources.generate import RandomDirected, RandomHyperbolic
from tests.paths.oracles import random_graph, with_lengths


@pytest.mark.parametrize("generator", [RandomHyperbolic, RandomDirected])
@pytest.mark.parametrize("missing", [0.3, 0.7])
def test_unseen_degrees_match_the_removed_links(generator, missing):
    full = generator(nodes=20_000, mean_degree=6, exponent=3, temperature=0.9).generate(0)
    observed = remove_links(full, missing)
    visible = observed.undirected().degrees > 0
    tails, heads = full.links()
    lost = full.keep_links(visible[tails] & visible[heads]).degrees - observed.degrees
    expected = unseen_degrees(index_links(observed), missing)[0]
    assert not expected[~visible].any()
    for degree in range(not full.directed, 4):
        alike = visible & (observed.degrees == degree)
        assert expected[alike].mean() == pytest.approx(lost[alike].mean(), rel=0.15)


def test_the_map_draws_the_wanted_links_also_for_fragments():
    full, true_map = RandomHyperbolic(nodes=2000, mean_degree=5).graph_and_map(0)
    graph, rng = remove_links(full, 0.6), np.random.default_rng(0)
    fragment = (graph.components() > 0) & (graph.degrees > 0)
    off = np.where(graph.components() > 0, np.nan, 0)
    partial = type(true_map)(full.labels, true_map.r + off, true_map.theta + off, 14.0, 0.5)
    model = link_model(graph, graph.degrees[None], partial, 0.6)
    wanted = unseen_degrees(index_links(graph), 0.6) / 2
    shift = fit_shift(model, wanted, rng)
    links = np.hstack([model.links(shift, rng) for _ in range(20)])
    drawn = np.bincount(links.ravel(), minlength=2000) / 20
    assert not has_links(graph, *links).any() and not drawn[graph.degrees == 0].any()
    for nodes in fragment, graph.degrees == 2, graph.degrees > 10:
        assert drawn[nodes].sum() == pytest.approx(wanted[0, nodes].sum(), rel=0.2)


@pytest.mark.parametrize("directed", [False, True])
def test_closing_links_run_beside_observed_walks(directed):
    graph, rng = random_graph(200, 300, 0, directed=directed), np.random.default_rng(0)
    links = graph.to_scipy().toarray()
    triangles = guesses.closing_triangles(index_links(graph), 500, rng)
    squares = guesses.closing_squares(index_links(graph), 500, rng)
    assert len(triangles[0]) == len(squares[0]) == 500
    assert (links @ links)[triangles].all() and (links @ links.T @ links)[squares].all()


@pytest.mark.parametrize("mutual", [0, 0.5, 1])
def test_as_many_links_are_returned_as_were_lost(mutual):
    tails, heads = random_graph(20_000, 20_000, 0, directed=True).links()
    back = slice(int(mutual * len(tails)))
    ends = np.append(tails, heads[back]), np.append(heads, tails[back])
    full = Graph.from_links(20_000, *ends, directed=True)
    observed = remove_links(full, 0.5)
    drawn = guesses.returning(index_links(observed), 0.5, np.random.default_rng(0))
    reverses = observed.links()[::-1]
    lost = has_links(full, *reverses).sum() - has_links(observed, *reverses).sum()
    assert np.sum(~has_links(observed, *drawn)) == pytest.approx(lost, rel=0.06, abs=10)


def test_guessed_lengths_follow_distance_only_where_observed_ones_do():
    rng = np.random.default_rng(0)
    points = rng.random((1500, 2))
    gaps = np.linalg.norm(points[:, None] - points, axis=2)
    tails, heads = np.nonzero(gaps < 0.05)
    roads = Graph.from_links(1500, tails, heads, weights=gaps[tails, heads])
    asked = rng.integers(1500, size=(2, 2000))
    lent = choose_lenders(roads, rng).lend(*asked, rng)
    assert np.corrcoef(lent, gaps[*asked])[0, 1] > 0.7
    assert np.median(lent / np.maximum(gaps[*asked], 1e-9)) == pytest.approx(1, abs=0.5)

    placeless = with_lengths(random_graph(1500, 6000, 0), np.linspace(0, 1, 100))
    lent = choose_lenders(placeless, rng).lend(*asked, rng)
    assert np.quantile(lent, [0.1, 0.5, 0.9]) == pytest.approx([0.1, 0.5, 0.9], abs=0.1)
