from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tasks.embedding.hyperbolic import embed
from tasks.embedding.placement import place_nodes
from tasks.geometry.hyperbolic import angle_between
from tasks.geometry.sides import on_labels, sides
from tasks.graph.graph import Graph
from tasks.support.errors import InputError
from tests.embedding.graphs import generated, generated_directed


@pytest.mark.parametrize("directed", [False, True])
def test_new_nodes_go_where_a_whole_embedding_has_them_and_old_ones_stay(directed):
    graph = generated_directed(1.0, 600) if directed else generated()
    whole = embed(graph)
    old = graph.node_count * 9 // 10
    sources, targets = graph.links()
    new_links = graph.keep_links((sources >= old) | (targets >= old))
    grown = place_nodes(on_labels(whole, graph.labels[:old]), new_links)
    assert grown.labels.equals(graph.labels)
    for before, after in zip(sides(whole).values(), sides(grown).values(), strict=True):
        np.testing.assert_array_equal(after.theta[:old], before.theta[:old])
        np.testing.assert_array_equal(after.r[:old], before.r[:old])
        np.testing.assert_array_equal(after.placed, before.placed)
        assert np.nanquantile(angle_between(after.theta, before.theta)[old:], 0.8) < 0.05
        assert np.nanmedian(np.abs(after.r - before.r)[old:]) < 0.4


def test_chains_of_new_nodes_are_placed_and_strays_are_not():
    before = embed(generated())
    graph = Graph.from_links(pd.Index(["7", "a", "b", "x", "y"]), [0, 1, 3], [1, 2, 4])
    after = place_nodes(before, graph)
    assert after.placed[-4:].tolist() == [True, True, False, False]
    assert after.probability(after.distance(-4, -3)) > 0.5
    with pytest.raises(InputError, match="no radius"):
        place_nodes(replace(before, radius=np.nan), graph)
    with pytest.raises(InputError, match="none of the graph's nodes"):
        place_nodes(before, graph.subgraph(np.array([3, 4])))


def test_a_new_node_with_no_incoming_link_gets_an_in_copy_on_the_rim():
    before = embed(generated_directed(1.0, 600))
    after = place_nodes(before, Graph.from_links(pd.Index(["a", "7"]), [0], [1], directed=True))
    assert after.incoming.theta[-1] == after.outgoing.theta[-1]
    assert after.incoming.r[-1] == np.nanmax(before.incoming.r)


def test_a_new_hub_larger_than_the_map_stays_inside_the_disk():
    before = embed(Graph.from_links(2, [0], [1]))
    after = place_nodes(before, Graph.from_links(20, np.full(19, 19), np.arange(19)))
    assert (after.r >= 0).all()
