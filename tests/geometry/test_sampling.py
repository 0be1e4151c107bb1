import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

from tasks.api.graphs import sample_graph
from tasks.geometry.hyperbolic import random_directions
from tasks.geometry.maps import DirectedMap, HyperbolicMap
from tasks.geometry.sampling import sample_links, sample_unseen_links

NODES = 60


def some_map(temperature, directed, seed=0):
    random = np.random.default_rng(seed)

    def side():
        r, theta = random.uniform(-0.5, 7, NODES), random.uniform(-7, 7, NODES)
        theta[:6] = [0, 0, np.pi, np.pi, 2 * np.pi, -1e-20]
        r[:6] = 3.4
        r[-1] = theta[-1] = np.nan
        return HyperbolicMap(pd.RangeIndex(NODES).astype("str"), r, theta, 7.0, temperature)

    return DirectedMap(side(), side()) if directed else side()


def exact_chances(network_map):
    nodes = np.arange(NODES)
    chances = np.nan_to_num(network_map.probability(network_map.distance(nodes[:, None], nodes)))
    np.fill_diagonal(chances, 0)
    return chances


def tally(samples, directed):
    counts = np.zeros((NODES, NODES), int)
    for links in samples:
        np.add.at(counts, (links.sources, links.targets), np.bitwise_count(links.words))
    return counts if directed else counts + counts.T


def assert_binomial(counts, trials, chances):
    tail = np.minimum(binom.cdf(counts, trials, chances), binom.sf(counts - 1, trials, chances))
    assert tail.min() > 1e-7
    spread = np.sqrt(2 * trials * (chances * (1 - chances)).sum())
    assert abs(counts.sum() - trials * chances.sum()) <= 4 * spread


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_at_temperature_zero_links_are_the_pairs_within_the_radius(directed, seed):
    network_map = some_map(0.0, directed, seed)
    assert (tally([sample_links(network_map, 1)], directed) == exact_chances(network_map)).all()


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize(
    ("temperature", "draws", "keep"), [(0.5, 1, 1.0), (0.1, 64, 1.0), (0.9, 64, 0.5), (2, 7, 0.3)]
)
def test_each_pair_is_linked_as_often_as_the_model_says(directed, temperature, draws, keep):
    network_map = some_map(temperature, directed)
    samples = [sample_links(network_map, seed, draws=draws, keep=keep) for seed in range(300)]
    assert_binomial(tally(samples, directed), 300 * draws, keep * exact_chances(network_map))


def test_draws_are_alike_and_independent():
    network_map = some_map(0.6, True)
    chances = exact_chances(network_map)
    words = np.concatenate([sample_links(network_map, seed, draws=64).words for seed in range(50)])
    bits = (words[:, None] >> np.arange(64, dtype=np.uint64) & 1).astype(float)
    together = bits.T @ bits / 50
    assert together.diagonal() == pytest.approx(chances.sum(), rel=0.01)
    assert together[np.triu_indices(64, 1)] == pytest.approx((chances**2).sum(), rel=0.02)


@pytest.mark.parametrize("directed", [False, True])
def test_unseen_links_follow_the_posterior(directed):
    network_map, missing = some_map(0.5, directed), 0.3
    seen = sample_links(network_map, 0, keep=1 - missing).graph(network_map)
    p = exact_chances(network_map)
    expected = p * missing / (1 - p * (1 - missing)) * (1 - seen.to_scipy().toarray())
    samples = [sample_unseen_links(network_map, seen, missing, s, draws=64) for s in range(50)]
    assert_binomial(tally(samples, directed), 50 * 64, expected)
    assert len(sample_unseen_links(network_map, seen, 0, 0).words) == 0


def test_a_dense_map_outgrows_the_first_buffer():
    labels = pd.RangeIndex(300).astype("str")
    close = HyperbolicMap(labels, np.full(300, 0.5), np.linspace(0, 6, 300), 5.0, 0.0)
    assert sample_graph(close).link_count == 300 * 299 // 2


def test_a_map_with_no_placed_node_has_no_links():
    empty = HyperbolicMap(pd.Index(["a"]), np.array([np.nan]), np.array([np.nan]), 5.0, 0.5)
    assert sample_graph(empty).link_count == 0


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize(("dim", "temperature", "keep"), [(3, 0.0, 1), (3, 0.5, 1), (6, 0.9, 0.5)])
def test_in_more_dimensions_each_pair_is_linked_as_the_model_says(directed, dim, temperature, keep):
    random = np.random.default_rng(0)

    def side():
        r, direction = random.uniform(3, 4.5, NODES), random_directions(NODES, dim, random)
        r[:2], direction[2], r[-1], direction[-1] = 0.5, direction[3], np.nan, np.nan
        return HyperbolicMap(pd.RangeIndex(NODES).astype("str"), r, direction, 6.0, temperature)

    network_map = DirectedMap(side(), side()) if directed else side()
    samples = [sample_links(network_map, seed, keep=keep) for seed in range(200)]
    assert_binomial(tally(samples, directed), 200, keep * exact_chances(network_map))
