from dataclasses import replace

import numpy as np
import pytest

from tasks.geometry.link_law import fit_link_law, pair_distances, probability_curve
from tasks.geometry.sampling import sample_links
from tasks.sources.generate import generate_graph


@pytest.mark.parametrize("directed", [False, True])
def test_sampled_pairs_stand_for_all_pairs_at_every_distance(directed):
    graph, truth = generate_graph(600, directed=directed)
    every, some = pair_distances(truth, graph), pair_distances(truth, graph, budget=60_000)
    assert every.weights.sum() == 600 * 599 / (1 if directed else 2)
    assert len(some.weights) < len(every.weights) / 2
    assert some.linked.sum() == graph.link_count
    edges = [0, 12, 16, 20, 24, 50]
    samples = [pair_distances(truth, graph, seed, 60_000) for seed in range(12)]
    counts = [np.histogram(each.distances, edges, weights=each.weights)[0] for each in samples]
    assert np.mean(counts, axis=0) == pytest.approx(
        np.histogram(every.distances, edges)[0], rel=0.05
    )


def test_a_thinned_graph_follows_its_maps_curve_and_gives_back_the_law():
    truth = replace(generate_graph(3000, temperature=0.4)[1], missing=0.5)
    graph = sample_links(truth, 1, keep=0.5).graph(truth)
    curve = probability_curve(truth, pair_distances(truth, graph)).query("links > 300")
    assert len(curve) > 4
    assert curve.empirical.to_numpy() == pytest.approx(curve.model, rel=0.2)
    fitted = fit_link_law(replace(truth, radius=np.nan, temperature=np.nan), graph)
    assert fitted.radius == pytest.approx(truth.radius, abs=0.1)
    assert fitted.temperature == pytest.approx(0.4, abs=0.02)


def test_a_radius_is_fitted_for_the_temperature_that_is_stated():
    graph, truth = generate_graph(300, temperature=0.2)
    fitted = fit_link_law(replace(truth, radius=np.nan, temperature=0.8), graph)
    assert fitted.temperature == 0.8
    expected = fitted.probability(fitted.distance(*np.triu_indices(300, 1))).sum()
    assert expected == pytest.approx(graph.link_count, rel=0.02)
