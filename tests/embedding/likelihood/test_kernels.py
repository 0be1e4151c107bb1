from itertools import permutations

import igraph
import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import isotonic_regression

from tasks.embedding.likelihood import lanes
from tasks.embedding.likelihood.chain import likelihood_of, nearest_rising
from tasks.embedding.likelihood.communities import find_communities
from tasks.embedding.likelihood.field import field_of, make_bands, pair_function, sums_at_nodes
from tasks.embedding.likelihood.fit import prune
from tasks.embedding.likelihood.model import Network, Tie, to_radians, to_turns
from tasks.embedding.likelihood.moves import make_noise, move_nodes
from tasks.embedding.likelihood.parameters import fit_reach
from tasks.embedding.likelihood.start import best_order
from tasks.geometry.hyperbolic import link_chance
from tasks.support.jit import kernel
from tests.embedding.graphs import from_igraph


@kernel
def lane_functions(values, angles, table, out):
    given = lanes.load(values, 0)
    lanes.store(out, 0, lanes.log2(given))
    lanes.store(out, 16, lanes.exp2(given))
    lanes.store(out, 32, lanes.chord(lanes.arcs(angles, 0, angles[0])))
    lanes.store(out, 48, lanes.interpolate(table, 0, 6, angles))
    return lanes.total(given), lanes.best_lane(given)


def test_lanes_agree_with_numpy():
    random, out = np.random.default_rng(0), np.empty(64, np.float32)
    for _ in range(200):
        values = np.exp(random.uniform(-20, 4, 16)).astype(np.float32)
        theta, table = random.uniform(0, 2 * np.pi, 16), random.random(64, np.float32)
        total, best = lane_functions(values, to_turns(theta), table, out)
        logs, powers, chords, read = out.reshape(4, 16)
        assert logs == pytest.approx(np.log2(values), abs=2e-4)
        assert powers == pytest.approx(np.exp2(values), rel=2e-4)
        assert chords == pytest.approx(np.abs(np.sin((theta - theta[0]) / 2)), rel=3e-4, abs=1e-8)
        grid = np.arange(64) * 2 * np.pi / 64
        assert read == pytest.approx(np.interp(theta, grid, table, period=2 * np.pi), abs=1e-5)
        assert (total, best) == (pytest.approx(values.sum(), rel=1e-5), values.argmax())


def chances(theta, reach, other_theta, other_reach, beta):
    chord = np.abs(np.sin((theta[:, None] - other_theta) / 2)) + 1e-12
    return link_chance(np.log(chord / (np.reshape(reach, (-1, 1)) * other_reach)), beta)


@pytest.mark.parametrize("sides", [1, 2])
def test_field_is_near_the_sum_over_all_pairs(sides):
    random = np.random.default_rng(0)
    theta = random.vonmises(0, 1.5, 1000)
    reach = (0.1 * (1 + random.pareto(2.5, 1000))).astype(np.float32)
    side = random.integers(sides, size=1000).astype(np.int8)
    bands = make_bands(reach, side)
    found = sums_at_nodes(
        bands, pair_function(bands, lambda x: link_chance(x, 2.0)), to_turns(theta)
    )
    exact = (
        chances(theta, reach, theta, reach, 2.0) * ((side[:, None] != side) | (sides == 1))
    ).sum(1)
    assert np.quantile(np.abs(found / exact - 1), 0.9) < 0.1
    assert found.sum() == pytest.approx(exact.sum(), rel=0.03)


@pytest.mark.parametrize("jumps", [False, True])
@pytest.mark.parametrize("twin", [-1, 301])
def test_moves_sample_the_exact_posterior(jumps, twin, monkeypatch):
    # A fine field, so that what is left is the error of the moves themselves.
    monkeypatch.setattr("tasks.embedding.likelihood.field.CELLS_PER_NODE", 16)
    monkeypatch.setattr("tasks.embedding.likelihood.field.CELLS_PER_REACH", 128)
    random, beta, unseen, tie = np.random.default_rng(0), 2.0, 0.3, Tie(0.8, 0.1)
    theta = random.vonmises(1, 0.4, 302) % (2 * np.pi)
    theta[[0, 1, 2, 301]] = 1.0, 1.0, 1.6, 1.5
    reach = np.full(302, 0.1, np.float32)
    reach[[0, 1, 2]] = 0.1, 1.2, 1.2
    links = sparse.csr_array(([1] * 4, ([0, 0, 1, 2], [1, 2, 0, 0])), shape=(302, 302))
    network = Network.of(links, np.arange(302) > 0, np.array([twin] + [-1] * 301))
    likelihood, angles = likelihood_of(network, reach, beta, unseen, tie), to_turns(theta)
    field, noise = field_of(likelihood.bands, likelihood.unlinked, angles), make_noise(random)
    drawn = np.empty(20_000, np.int32)
    for step, key in enumerate(random.integers(2**62, size=len(drawn))):
        moved = move_nodes(
            np.zeros(1, np.int32), likelihood.terms, angles, field, noise, key, jumps, 1.0
        )
        drawn[step] = angles[0] = moved[0]

    grid = (np.arange(4000) + 0.5) * 2 * np.pi / 4000
    chance = (1 - unseen) * chances(grid, reach[0], theta[1:], reach[1:], beta)
    density = chance[:, :2].prod(1) * (1 - chance[:, 2:]).prod(1)
    if twin > 0:
        gap = np.sin((grid - theta[twin]) / 2) ** 2
        density *= 1 - tie.share + tie.share * tie.width / (gap + (1 - gap) * tie.width**2)
    found = np.searchsorted(np.sort(to_radians(drawn)), grid) / len(drawn)
    assert np.abs(found - np.cumsum(density) / density.sum()).max() < 0.025


def test_best_order_matches_exhaustive_search():
    random = np.random.default_rng(0)
    for _ in range(5):
        widths = random.dirichlet(np.full(6, 3.0)) * 0.3
        between = np.tril(random.random((6, 16), np.float32) ** 3, -1)
        outside = random.random((6, 16), np.float32)

        def cost(order, widths=widths, between=between, outside=outside):
            centres = np.empty(6)
            centres[order] = np.cumsum(widths[order]) - widths[order] / 2
            chords = np.sin(np.pi * np.abs(centres[:, None] - centres)) + np.eye(6)
            points = np.linspace(0, 0.3, 16)
            pulls = [np.interp(at, points, row) for at, row in zip(centres, outside, strict=True)]
            return (between[:, :6] * np.log2(chords)).sum() + sum(pulls)

        least = min(cost(list(order)) for order in permutations(range(6)))
        assert cost(best_order(between, outside, widths, 3000, random)) < least + 0.01


def test_communities_are_as_modular_as_igraphs_and_obey_the_cap():
    shape, random = igraph.Graph.Famous("Zachary"), np.random.default_rng(0)
    graph = from_igraph(shape)
    rows = graph.indptr.copy(), graph.indices.copy(), np.ones(len(graph.indices), np.float32)
    found, count = find_communities(*rows, 20, 1.0, random)
    assert set(found) == set(range(count))
    assert shape.modularity(found) > shape.community_fastgreedy().as_clustering().modularity
    assert find_communities(*rows, 2, 1.0, random)[1] <= 2


@pytest.mark.parametrize("sides", [1, 2])
def test_reach_gives_every_node_its_degree_hubs_included(sides):
    hidden = np.tile(3 * (np.arange(1, 501) / 500) ** -0.7, sides)
    side = np.repeat(np.arange(sides), 500).astype(np.int8)
    reach = fit_reach(hidden, side, 2.0, 0.8)
    theta = (np.arange(4000) + 0.5) * 2 * np.pi / 4000
    for node in (0, 3, 50, 499):
        expected = 0.8 * chances(theta, reach[node], np.zeros(500), reach[-500:], 2.0).mean(0).sum()
        assert expected == pytest.approx(hidden[node], rel=0.03)


def test_pruning_leaves_the_two_core_and_counts_every_node():
    shape = igraph.Graph.Ring(10) + igraph.Graph.Tree(15, 2) + [(0, 10)]
    pruning = prune(Network.of(from_igraph(shape).to_scipy()))
    assert pruning.core.tolist() == list(range(10))
    assert pruning.sizes.tolist() == [16] + [1] * 9


def test_isotonic_regression_matches_scipy():
    rng = np.random.default_rng(0)
    values, weights = np.arange(300) + rng.normal(0, 9, 300), rng.uniform(1, 50, 300)
    expected = isotonic_regression(values, weights=weights).x
    assert nearest_rising(values, weights) == pytest.approx(expected)
