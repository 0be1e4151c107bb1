from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text

from tasks.figures.disk import communities, geodesic_arcs, telling_links
from tasks.figures.maps import draw_map
from tasks.figures.style import save_figure
from tasks.geometry.hyperbolic import distance
from tasks.graph.graph import Graph
from tasks.sources.generate import generate_graph


@pytest.mark.parametrize("reach", [0.01, 3, 25])
def test_arcs_run_evenly_along_the_geodesic(reach):
    random = np.random.default_rng(0)
    a, b = ((random.uniform(0, reach, 20), random.uniform(0, 7, 20)) for _ in range(2))
    x, y = geodesic_arcs(a, b, 9).T
    points, along = (np.hypot(x, y), np.arctan2(y, x)), np.linspace(0, 1, 9)[:, None]
    assert distance(a, points) == pytest.approx(along * distance(a, b), abs=1e-4)
    assert distance(b, points) == pytest.approx((1 - along) * distance(a, b), abs=1e-4)


def test_an_arc_from_a_point_to_itself_stays_there():
    assert geodesic_arcs((2, 0), (2, 0), 3) == pytest.approx(np.tile([2, 0], (1, 3, 1)))


@pytest.mark.parametrize("inches", [6, 3])
def test_names_are_plain_text_and_do_not_overlap(tmp_path, inches):
    _, truth = generate_graph(100)
    labels = pd.Index([r"$\bad{$", *(f"node {each}" for each in range(99))])
    crowded = replace(truth, labels=labels, direction=truth.theta / 100)
    figure = draw_map(crowded, highlight=labels[:8], hubs=0, groups=pd.Series("_$x^$", labels))
    figure.set_size_inches(inches, inches)
    save_figure(figure, tmp_path / "map.png")
    texts = figure.axes[0].texts
    assert [text.get_text() for text in texts] == list(labels[:8])
    assert all(text.get_visible() for text in texts)
    boxes = [Text.get_window_extent(text) for text in texts]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))


def test_a_map_with_no_placed_node_is_an_empty_disk():
    graph, truth = generate_graph(30)
    nowhere = replace(truth, r=truth.r * np.nan, direction=truth.theta * np.nan)
    figure = draw_map(nowhere, path=graph.labels[:3])
    assert not figure.axes[0].texts
    assert figure.get_suptitle() == "Unplaced, so not drawn: 0, 1, 2"


def test_names_without_room_are_left_out(tmp_path):
    _, truth = generate_graph(100)
    labels = pd.Index([f"a rather long name {each}" for each in range(100)])
    crowded = replace(truth, labels=labels, r=truth.r * 0 + 5, direction=truth.theta / 100)
    figure = draw_map(crowded, hubs=40)
    save_figure(figure, tmp_path / "map.png")
    boxes = [Text.get_window_extent(text) for text in figure.axes[0].texts if text.get_visible()]
    assert 3 < len(boxes) < 40 and not any(a.overlaps(b) for a, b in combinations(boxes, 2))


def test_communities_are_the_cliques_and_are_named_for_their_hubs():
    links = [*combinations(range(5), 2), *combinations(range(5, 10), 2), (2, 7)]
    found = communities(Graph.from_links(11, *np.transpose(links)))
    assert found[:10].tolist() == ["around 2"] * 5 + ["around 7"] * 5 and pd.isna(found[10])


def test_a_large_graph_is_drawn_by_a_tree_and_a_small_one_whole():
    graph, truth = generate_graph(300)
    assert sorted(telling_links(truth, graph, graph.link_count)) == list(range(graph.link_count))
    ends = np.array(graph.links())[:, telling_links(truth, graph, 100)]
    outer = np.where(truth.r[ends[0]] > truth.r[ends[1]], *ends)
    assert len(set(outer)) == 100 and (np.diff(truth.r[outer]) >= 0).all()


def test_a_map_with_its_graph_is_coloured_by_community():
    graph, truth = generate_graph(200, temperature=0.2)
    figure = draw_map(truth, graph)
    assert figure.legends[0].texts[0].get_text().strip() == communities(graph).mode()[0]
    assert len(np.unique(figure.axes[0].collections[0].get_facecolors(), axis=0)) > 3
