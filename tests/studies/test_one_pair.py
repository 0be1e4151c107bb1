import numpy as np
import pytest

import geodesica
from tasks.graph.graph import Graph
from tasks.paths.trials import draw_trials
from tasks.studies.paths.collateral_damage import closeness_after_removals, pair_after_removals
from tasks.studies.paths.damaged_graph import choose_pair
from tasks.support.errors import InputError
from tests.paths.oracles import random_graph

# Two routes from 0 to 1, through 2 and through 3 and 4, and an island.
ROUTES = Graph.from_links(7, [0, 2, 0, 3, 4, 5], [2, 1, 3, 4, 1, 6])


def test_the_pair_takes_detours_until_it_is_cut():
    rows = pair_after_removals(ROUTES, np.array([5, 2, 4, 3, 6]), 4, [0, 1])
    np.testing.assert_array_equal(rows["hops"], [2, 2, 3, np.nan, np.nan])


@pytest.mark.parametrize("item", range(8))
def test_mean_inverse_distance_matches_igraph(item):
    graph, order = random_graph(30, 70, 0), np.arange(30)
    rows = closeness_after_removals(item, graph, order, [0, 12], seed=0)
    for removed, found in zip(rows["removed"], rows["inverse_distance"], strict=True):
        left = graph.keep_links(graph.links()[0] >= removed).to_igraph()
        assert found == pytest.approx(left.harmonic_centrality(int(rows["source"])))


@pytest.mark.parametrize(
    ("ends", "message"), [(("0", "0"), "twice"), (("0", "5"), "outside"), (("0", "x"), "no node")]
)
def test_impossible_ends_are_explained(ends, message):
    with pytest.raises(InputError, match=message):
        choose_pair(ROUTES, ends, draw_trials(ROUTES), 0.05, 0)


def test_a_close_up_gives_each_node_its_role(tmp_path):
    file = tmp_path / "routes.txt"
    np.savetxt(file, np.column_stack(ROUTES.links()), fmt="%d")
    study = {"study": "pair-close-up", "graph": str(file), "ends": [0, 1]}
    nodes = geodesica.run({"experiments": {"x": study}}, out=tmp_path / "out", serial=True)["x"]
    assert nodes["role"].tolist() == ["end", "end", "shortest", "near", "near", "other", "other"]
    assert nodes["relevance"][2:5].tolist() == pytest.approx([1 / 4, 3 / 32, 3 / 32], abs=0.04)
    assert nodes["distance"].isna().tolist() == [False] * 5 + [True] * 2
