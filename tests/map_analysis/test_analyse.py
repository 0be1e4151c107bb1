from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tasks.api.map_analysis import align_series, analyse_map
from tasks.geometry.sides import on_labels
from tasks.map_analysis.tables import mantel, physical_distances
from tasks.sources.generate import generate_graph
from tasks.support.errors import InputError


@pytest.fixture(scope="module")
def generated():
    return generate_graph(150, directed=True, temperature=0, exponent=2.1, popularity_agreement=1)


def test_planted_relations_are_found_on_their_own_side(generated):
    graph, truth = generated
    theta = truth.outgoing.theta
    known = pd.DataFrame(
        {"size": -truth.outgoing.r, "x": np.cos(theta), "y": np.sin(theta), "half": theta < np.pi},
        graph.labels,
    )
    options = {"attributes": ["Size"], "position": ["x", "y"], "groups": "half", "sectors": 6}
    found = analyse_map(truth, known[:10:-1], graph=graph, **options)
    correlations = found.correlations.set_index("coordinate")
    assert correlations.pearson["r_out"] == pytest.approx(-1)
    assert correlations.spearman["theta_out"] == pytest.approx(1)
    assert abs(correlations.spearman["theta_in"]) < 0.05
    assert set(correlations.nodes) == {139}
    information = found.sectors.groupby("angle").mutual_information.min()
    assert information["theta_out"] > 0.3 > 0.1 > information["theta_in"]


def test_at_temperature_zero_the_core_is_a_clique(generated):
    graph, truth = generated
    found = analyse_map(truth, graph=graph)
    core = found.core.iloc[0]
    assert core.core == found.nodes.core.sum() > 2
    assert core.core_density == 1 > core.between_density > core.periphery_density


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"attributes": ["sise"]}, "Did you mean 'size'"),
        ({"attributes": ["kind"]}, "not a number"),
        ({"groups": "rare"}, "value for 1 of"),
        ({"sectors": 1}, "sectors: 1"),
    ],
)
def test_mistakes_are_named(generated, options, message):
    known = pd.DataFrame({"node": range(150), "size": 1.0, "kind": "a", "rare": ["x"] + [""] * 149})
    with pytest.raises(InputError, match=message):
        analyse_map(generated[1], known, **options)


def test_latitudes_and_longitudes_are_measured_over_the_globe():
    places = pd.DataFrame({"Lon": [179, -179, 0], "Lat": [0, 0, 90]})
    assert physical_distances(places)[0] == pytest.approx([0, 222.39, 10007.5], rel=1e-4)


def test_mantel_p_values_hold_for_unrelated_points():
    random = np.random.default_rng(0)
    matrices = [physical_distances(pd.DataFrame(random.lognormal(size=(20, 2)))) for _ in range(41)]
    p_values = np.array([mantel(matrices[0], each, 0)["p_value"] for each in matrices])
    assert p_values[0] == 0.005
    assert (p_values[1:] <= 0.05).sum() <= 5


def test_a_series_is_aligned_though_nodes_come_and_go():
    first = generate_graph(50)[1]
    second = on_labels(replace(first, direction=2 - first.theta), first.labels[10:])
    series = align_series(
        {2001: first, 2002: second, 2003: replace(first, direction=first.theta + 1)}
    )
    assert np.allclose(series.trajectories.groupby("node").theta.std(), 0)
    assert list(series.steps.time) == [2002, 2003]
    assert series.trajectories.query("rank == 1").r.min() == first.r.min()
