from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text

from tasks.figures.disk import geodesic_arcs
from tasks.figures.maps import draw_map
from tasks.figures.style import save_figure
from tasks.geometry.hyperbolic import distance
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


def test_names_are_plain_text_and_do_not_overlap(tmp_path):
    _, truth = generate_graph(100)
    labels = pd.Index([r"$\bad{$", *(f"node {each}" for each in range(99))])
    crowded = replace(truth, labels=labels, direction=truth.theta / 100)
    figure = draw_map(crowded, highlight=labels[:8], hubs=0, groups=pd.Series("_$x^$", labels))
    save_figure(figure, tmp_path / "map.png")
    texts = figure.axes[0].texts
    assert [text.get_text() for text in texts] == list(labels[:8])
    boxes = [Text.get_window_extent(text).shrunk(0.9, 0.8) for text in texts]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))


def test_a_map_with_no_placed_node_is_an_empty_disk():
    graph, truth = generate_graph(30)
    nowhere = replace(truth, r=truth.r * np.nan, direction=truth.theta * np.nan)
    figure = draw_map(nowhere, path=graph.labels[:3])
    assert not figure.axes[0].texts
    assert figure.get_suptitle() == "Unplaced, so not drawn: 0, 1, 2"
