import random

import numpy as np
import pytest

from tasks.sources.generate import GENERATORS
from tasks.support.errors import InputError

MODELS = {"erdos-renyi": {}, "barabasi-albert": {}, "blocks": {}, "hyperbolic": {"communities": 5}}


def make(name, seed=1, **options):
    return GENERATORS[name](**{"nodes": 3000, "mean_degree": 8} | options).generate(seed)


def share_between(graph):
    first, second = (graph.attributes["community"][end] for end in graph.links())
    return np.mean(first != second)


@pytest.mark.parametrize(("name", "options"), MODELS.items())
def test_a_model_has_the_mean_degree_and_follows_its_seed_alone(name, options):
    state = random.getstate()
    graph, again, other = (make(name, seed, **options) for seed in (1, 1, 2))
    assert graph.node_count == 3000 and graph.degrees.mean() == pytest.approx(8, rel=0.04)
    assert np.array_equal(graph.links(), again.links()) and random.getstate() == state
    assert not np.array_equal(graph.degrees, other.degrees)


def test_degrees_are_poisson_or_have_a_heavy_tail():
    assert make("erdos-renyi").degrees.var() == pytest.approx(8, rel=0.1)
    # The share of nodes with k links or more is m (m + 1) / (k (k + 1)).
    assert np.mean(make("barabasi-albert").degrees >= 20) == pytest.approx(20 / 420, rel=0.25)


def test_communities_hold_most_links():
    assert share_between(make("blocks", communities=7, mixing=0.3)) == pytest.approx(0.3, abs=0.02)
    graph = make("hyperbolic", communities=5, exponent=3, temperature=0.1)
    assert share_between(graph) < 0.05 and np.bincount(graph.attributes["community"]).min() > 500
    assert np.mean(np.cos(5 * graph.attributes["theta"])) == pytest.approx(0.578, abs=0.03)


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("barabasi-albert", {"mean_degree": 5}, "5 is not even"),
        ("erdos-renyi", {"nodes": 5}, "at most 4 "),
        ("blocks", {"nodes": 20}, "too high"),
        ("hyperbolic", {"communities": 3, "dim": 3}, "communities: only"),
    ],
)
def test_what_a_model_cannot_give_is_refused(name, options, expected):
    with pytest.raises(InputError, match=expected):
        make(name, **options)
