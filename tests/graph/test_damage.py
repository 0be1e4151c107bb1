import numpy as np
import pandas as pd
import pytest

from tasks.api.graphs import remove_links, write_graphml
from tasks.graph.damage import (
    MONITORS,
    add_spurious_links,
    extend,
    hide_coordinates,
    on_nodes_of,
    traceroute_sample,
)
from tasks.graph.graph import Graph
from tasks.io.read import read_graph
from tasks.sources.generate import Lattice, RandomHyperbolic
from tasks.studies.graph_stages import remove_by_degree, remove_by_length
from tasks.support.errors import InputError
from tests.paths.oracles import random_graph


def links(graph):
    return set(zip(*graph.links(), strict=True))


@pytest.fixture(params=[False, True], ids=["undirected", "directed"])
def graph(request):
    return random_graph(200, 1000, 0, directed=request.param, skew=2)


@pytest.mark.parametrize("damage", [remove_links, traceroute_sample])
def test_the_exact_share_goes_and_higher_rates_lose_more_of_the_same(graph, damage):
    before = links(graph)
    for missing in (0, 0.1, 0.5, 0.9, 1):
        left = damage(graph, missing, seed=1)
        assert left.link_count == graph.link_count - round(missing * graph.link_count)
        assert links(left) <= before and left.labels.equals(graph.labels)
        before = links(left)
    assert links(damage(graph, 0.5, seed=1)) != links(damage(graph, 0.5, seed=2))


def test_every_link_is_as_likely_to_go():
    path = Graph.from_links(11, range(10), range(1, 11), directed=True)
    kept = np.mean([remove_links(path, 0.3, seed=seed).degrees[:10] for seed in range(800)], axis=0)
    assert kept == pytest.approx(0.7, abs=0.06)


def test_biased_losses_take_the_links_that_they_name():
    graph, truth = RandomHyperbolic(nodes=500).graph_and_map(0)

    def size(left):
        return np.log(graph.degrees[np.array(left.links())]).mean()

    def length(left):
        return truth.distance(*left.links()).mean()

    small, large = (size(remove_by_degree(graph, 0.5, 0, first)) for first in (True, False))
    assert small + 0.2 < size(graph) < large - 0.2
    short, long = (length(remove_by_length(graph, truth, 0.5, 0, first)) for first in (True, False))
    assert short + 0.5 < length(graph) < long - 0.5


def test_traceroutes_join_up_and_miss_the_links_between_leaves():
    rim = np.arange(1, 401)
    wheel = Graph.from_links(401, [*rim * 0, *rim], [*rim, *np.roll(rim, 1)])
    seen = traceroute_sample(wheel, 0.7)
    # A monitor sees at most two hops of the rim each way.
    assert seen.degrees[0] >= seen.link_count - 4 * MONITORS
    assert len(seen.largest_component()) == np.count_nonzero(seen.degrees)


def test_spurious_links_are_new_and_never_restore_a_removed_one(graph):
    observed = remove_links(graph, 0.5)
    noisy = add_spurious_links(observed, graph, 3.0)
    assert links(noisy) & links(graph) == links(observed)
    assert noisy.link_count == 4 * observed.link_count
    with pytest.raises(InputError, match="unlinked"):
        add_spurious_links(observed, graph, 1000)


def test_an_observed_graph_is_matched_by_label():
    full = Graph.from_links(pd.Index(list("abc")), [0, 1], [1, 2])
    assert links(on_nodes_of(Graph.from_links(pd.Index(list("cb")), [0], [1]), full)) == {(1, 2)}
    with pytest.raises(InputError, match="'z'"):
        on_nodes_of(Graph.from_links(pd.Index(list("az")), [0], [1]), full)


def test_an_exported_map_tells_a_method_nothing(tmp_path):
    graph, truth = RandomHyperbolic(nodes=60).graph_and_map(0)
    kinds = pd.DataFrame({"node": graph.labels, "kind": "router"})
    write_graphml(graph, tmp_path / "mapped.graphml", truth, attributes=kinds)
    left = hide_coordinates(read_graph(tmp_path / "mapped.graphml")).attributes
    assert [name for name, values in left.items() if len(set(values)) > 1] == [] and "kind" in left
    assert set(hide_coordinates(Lattice(side=2).generate(0)).attributes) == {"x", "y"}


def test_an_extended_graph_keeps_its_centroids():
    zones = {"centroid": np.array([True, False, False])}
    longer = extend(Graph.from_links(3, [0], [1], attributes=zones), Graph.from_links(3, [1], [2]))
    assert longer.link_count == 2 and longer.attributes["centroid"].tolist() == [True, False, False]
