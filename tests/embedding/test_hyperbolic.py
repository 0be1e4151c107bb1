from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tasks.api.graphs import remove_links, sample_graph
from tasks.api.map_quality import greedy_routing
from tasks.embedding.hyperbolic import embed, sample_maps
from tasks.embedding.likelihood import chain, field
from tasks.geometry.alignment import align_maps, angle_correlation
from tasks.geometry.hyperbolic import angle_between
from tasks.geometry.map_files import map_table
from tasks.geometry.sides import largest_component_of, sides
from tasks.graph.graph import Graph
from tasks.io.options import BUNDLED
from tasks.io.read import read_graph
from tasks.support.errors import InputError
from tasks.support.threads import limit_threads
from tests.embedding.graphs import SHAPES, all_probabilities, from_igraph, generated
from tests.embedding.scores import path_precision, true_paths


@cache
def default_map():
    return embed(generated())


@pytest.mark.parametrize("missing", [0.0, 0.5])
@pytest.mark.parametrize("temperature", [0.2, 0.5, 0.8])
def test_recovers_a_generated_graph_and_does_not_read_missing_links_as_heat(temperature, missing):
    graph = generated(3000, temperature)
    found = embed(remove_links(graph, missing), missing=missing)
    assert found.temperature == pytest.approx(temperature, abs=0.1)
    assert found.exponent == pytest.approx(2.5, abs=0.4)
    floor = 0.95 if temperature < 0.8 else 0.75
    assert angle_correlation(largest_component_of(found).theta, graph.attributes["theta"]) > floor


@pytest.mark.parametrize("missing", [0.0, 0.5])
def test_the_disk_expects_the_complete_networks_degrees_hubs_included(missing):
    graph = generated()
    found = embed(remove_links(graph, missing), missing=missing)
    expected, hubs = all_probabilities(found).sum(1), np.argsort(-graph.degrees)[:5]
    assert expected.sum() == pytest.approx(graph.degrees.sum(), rel=0.05)
    assert expected[hubs] == pytest.approx(graph.degrees[hubs], rel=0.2)
    hidden = map_table(found).hidden_degree.to_numpy()
    assert hidden[hubs] == pytest.approx(graph.degrees[hubs], rel=0.25)


def test_the_seed_alone_decides_the_map(monkeypatch):
    monkeypatch.setattr(chain, "NODES_A_SHARE", 100)
    monkeypatch.setattr(field, "CELLS_FOR_THREADS", 100)
    with limit_threads(1):
        alone = embed(generated())
    with limit_threads(3):
        shared = embed(generated())
    for name in ("r", "theta", "uncertainty"):
        np.testing.assert_array_equal(getattr(alone, name), getattr(shared, name))
    assert not np.allclose(embed(generated(), seed=1).theta, alone.theta, equal_nan=True)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gets_a_finite_map_that_favours_its_links(shape, directed):
    graph = from_igraph(SHAPES[shape], directed)
    found = embed(graph)
    for side in sides(found).values():
        assert np.isfinite([side.r, side.theta, side.uncertainty]).all()
        assert (side.r >= 0).all() and ((side.theta >= 0) & (side.theta < 2 * np.pi)).all()
    chance = all_probabilities(found)
    assert chance[graph.links()].mean() > chance.mean()


def test_a_stars_hub_keeps_its_links():
    assert all_probabilities(embed(from_igraph(SHAPES["star"])))[0, 1:].mean() > 0.9


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("nodes", [0, 1, 3])
def test_with_no_link_nothing_is_placed(nodes, directed):
    found = embed(Graph.from_links(nodes, [], [], directed=directed))
    assert len(found.labels) == nodes
    assert not any(side.placed.any() for side in sides(found).values())


def test_nodes_outside_the_largest_component_are_listed_as_unplaced():
    graph = Graph.from_links(pd.Index(list("abcdef")), [0, 3, 4], [1, 4, 5])
    found = embed(graph, components="largest")
    assert found.labels.equals(graph.labels)
    assert found.placed.tolist() == [False, False, False, True, True, True]
    assert np.isnan(found.r[:3]).all()


@pytest.mark.parametrize("temperature", [0.0, 0.3, 1.0])
def test_a_given_temperature_is_kept(temperature):
    found = embed(generated(), temperature=temperature)
    assert found.temperature == temperature
    assert all_probabilities(found).sum() == pytest.approx(2 * generated().link_count, rel=0.1)
    assert angle_correlation(found.theta, generated().attributes["theta"]) > 0.9


def test_a_given_radius_keeps_the_probabilities():
    found = embed(generated(), radius=30)
    assert found.radius == 30
    assert np.abs(all_probabilities(found) - all_probabilities(default_map())).max() < 0.05


def test_a_given_exponent_sets_the_hidden_degrees():
    found = embed(generated(), exponent=3.5)
    largest = map_table(found).hidden_degree.nlargest(100)
    assert found.exponent == 3.5
    assert np.polyfit(np.log(np.arange(1, 101)), np.log(largest), 1)[0] == pytest.approx(
        -0.4, abs=0.03
    )


def test_given_hidden_degrees_are_matched_by_label():
    wanted = pd.Series(generated().degrees + 3.0, generated().labels)
    found = map_table(embed(generated(), hidden_degrees=wanted[::-1], components="largest"))
    found = found.set_index("node").hidden_degree.dropna()
    assert found.to_numpy() == pytest.approx(wanted[found.index].to_numpy(), rel=0.15)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"missing": 1.0}, "missing: 1.0"),
        ({"missing": np.nan}, "missing: nan"),
        ({"temperature": -0.1}, "temperature: -0.1"),
        ({"temperature": "hot"}, "temperature: 'hot'"),
        ({"exponent": 1.0}, "exponent: 1.0"),
        ({"radius": 0.5}, "no room for the hubs"),
        ({"hidden_degrees": {"0": 2.0}}, "node '1' is none"),
        ({"hidden_degrees": {"0": 2.0}, "exponent": 2.5}, "only one"),
    ],
)
def test_bad_settings_are_named(options, message):
    with pytest.raises(InputError, match=message):
        embed(from_igraph(SHAPES["star"]), **options)


def test_a_start_keeps_the_rotation_and_may_lack_nodes():
    graph = generated()
    earlier = embed(graph.subgraph(np.arange(1300)[::-1]), seed=5)
    aligned = align_maps(embed(graph, start=earlier), earlier)
    assert not aligned.reflected
    assert angle_between(aligned.rotation, 0) < 0.05
    with pytest.raises(InputError, match="places no node"):
        embed(Graph.from_links(pd.Index(["a", "b"]), [0], [1]), start=earlier)


def test_a_start_from_a_far_smaller_network_does_not_trap_the_map():
    graph = generated()
    found = embed(graph, start=embed(graph.subgraph(np.arange(300))))
    assert angle_correlation(found.theta, graph.attributes["theta"]) > 0.95


def test_draws_scatter_as_the_uncertainty_says():
    best, drawn = default_map(), sample_maps(generated(), chains=2, samples=6)
    assert len(drawn) == 12
    scatter = np.median([angle_between(each.theta, best.theta) for each in drawn[:6]], axis=0)
    both = pd.DataFrame({"scatter": scatter, "uncertainty": best.uncertainty}).dropna()
    assert both.corr(method="spearman").iloc[0, 1] > 0.3
    assert 0.4 < (both.scatter / both.uncertainty).median() < 2.5
    assert all(angle_correlation(each.theta, best.theta) > 0.95 for each in drawn)


def test_a_hubs_leaves_are_less_certain_than_a_small_nodes():
    graph = remove_links(generated(), 0.6)
    uncertainty, leaves = embed(graph, missing=0.6).uncertainty, np.flatnonzero(graph.degrees == 1)
    parent_degrees = graph.degrees[graph.indices[graph.indptr[leaves]]]
    of_hubs, of_small = leaves[parent_degrees > 50], leaves[parent_degrees < 5]
    assert np.nanmedian(uncertainty[of_hubs]) > 5 * np.nanmedian(uncertainty[of_small])


@pytest.mark.filterwarnings("error")
@settings(max_examples=30)
@given(
    links=st.lists(st.tuples(st.integers(0, 24), st.integers(0, 24)), min_size=1, max_size=40),
    directed=st.booleans(),
    missing=st.sampled_from([0.0, 0.5, 0.99]),
)
def test_any_small_graph_has_all_its_nodes_placed_or_just_its_largest_component(
    links, directed, missing
):
    graph = Graph.from_links(25, *zip(*links, strict=True), directed=directed)
    for components, inside in ("all", np.ones(25, bool)), ("largest", graph.components() == 0):
        for side in sides(embed(graph, missing=missing, components=components)).values():
            placed = np.isfinite(side.r + side.theta)
            np.testing.assert_array_equal(placed, inside & (graph.link_count > 0))


@pytest.mark.slow
def test_the_internets_map_routes_and_keeps_its_hubs():
    graph = read_graph(BUNDLED["as-22july06"])
    found, hubs = embed(graph), graph.degrees > 100
    assert greedy_routing(found, graph)["greedy_success"] > 0.75
    assert sample_graph(found).degrees[hubs].sum() > 0.8 * graph.degrees[hubs].sum()
    assert len(np.unique(found.theta)) == graph.node_count


@pytest.mark.slow
def test_finds_path_nodes_in_half_a_trust_network(data):
    full = read_graph(data / "trust/PGPgiantcompo.graph.gz")
    seen = remove_links(full, 0.5)
    assert path_precision(embed(seen, missing=0.5), true_paths(full, seen, 600, 0)) > 0.39
