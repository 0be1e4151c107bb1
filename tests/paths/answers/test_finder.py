"""The fitted object, its probabilities, and the self-check."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from tasks.api.graphs import remove_links
from tasks.api.paths import fit_paths
from tasks.geometry.map_files import save_map
from tasks.graph.graph import Graph
from tasks.paths.answers.calibration import Calibration, best_nodes, logistic_fit
from tasks.paths.answers.self_check import check_methods
from tasks.paths.evaluation.reliability import forecast_measures
from tasks.paths.relevance import path_relevance
from tasks.paths.truth import connected_core
from tasks.sources.generators.hyperbolic import RandomHyperbolic
from tasks.support.errors import InputError
from tasks.support.threads import limit_threads

QUICK = {"name": "completion", "networks": 2}


@pytest.fixture(scope="module")
def full():
    return RandomHyperbolic(nodes=1200, mean_degree=8, temperature=0.3).generate(3)


@pytest.fixture(scope="module")
def finder(full):
    return fit_paths(remove_links(full, 0.5))


@pytest.fixture(scope="module")
def pairs(finder):
    core = finder.graph.labels[connected_core(finder.graph)]
    return np.random.default_rng(0).choice(core, (150, 2), replace=False).tolist()


def test_probabilities_come_true_in_the_full_graph(full, finder, pairs):
    stated = finder.answer(pairs, top=100).nodes
    judged = stated.merge(path_relevance(full, pairs), how="left")
    measures = forecast_measures(judged.assign(true=judged["relevance"] > 0.05))
    assert measures["calibration error"] < 0.05
    assert measures["Brier"] < measures["Brier, rank only"]


def test_an_answer_depends_on_nothing_but_its_pair(finder, pairs):
    batch = finder.answer(pairs[:5] * 2, top=9).nodes
    assert batch["rank"].tolist() == list(range(1, 10)) * 5
    with limit_threads(1):
        alone = finder.between(*map(int, pairs[4]), top=4)
    pd.testing.assert_frame_equal(alone, batch[36:40].reset_index(drop=True))
    assert alone["probability"].is_monotonic_decreasing and not alone["node"].isin(pairs[4]).any()


def test_what_cannot_be_placed_is_said_and_stops_nothing(caplog):
    names = pd.Index(["ann", "bob", "cy", "dee", "eve", "x", "y", "z", "loner"])
    graph = Graph.from_links(names, [0, 1, 2, 3, 0, 5, 6], [1, 2, 3, 4, 2, 6, 7])
    finder = fit_paths(graph, method=QUICK)
    asked = [("ann", "x"), ("loner", "eve"), ("anne", "eve"), ("cy", "cy"), ("x", "z")]
    answers = finder.answer([*asked, ("ann", "eve")], top=2)
    assert answers.nodes["node"].tolist()[0] == "y"
    assert answers.nodes["source"].tolist() == ["x", "ann", "ann"]
    expected = ["'x': it lies in a separate", "'loner': it has no link", "mean 'ann'", "same node"]
    for reason, words in zip(answers.unanswered["reason"], expected, strict=True):
        assert words in reason
    assert finder.between("loner", "eve").empty and "no link" in caplog.text
    with pytest.raises(InputError, match="Did you mean 'ann'"):
        finder.between("anne", "eve")


def test_paths_follow_direction():
    graph = Graph.from_links(5, [0, 1, 2, 3, 4], [1, 2, 3, 0, 0], directed=True)
    finder = fit_paths(graph, method=QUICK, missing=0)
    assert finder.between(0, 2)["node"][0] == "1" and finder.between(2, 0)["node"][0] == "3"
    assert "direction" in finder.answer([(0, 4)]).unanswered["reason"][0]


def test_tied_nodes_share_a_probability_and_are_ordered_by_lot():
    scores = np.array([np.nan, 1, 2, 1, 1, 0])
    orders = {tuple(best_nodes(scores, 2, np.random.default_rng(seed))) for seed in range(40)}
    assert len(orders) == 6 and all(order[0] == 2 and len(order) == 4 for order in orders)
    stated = Calibration(0, 1, by_rank=True).probabilities(np.array([2.0, 1, 1, 1]))
    np.testing.assert_allclose(stated, [1 / 2, 1 / 4, 1 / 4, 1 / 4])


def test_the_logistic_fit_recovers_a_known_curve():
    rng = np.random.default_rng(0)
    odds = rng.normal(0, 2, 40_000)
    outcomes = rng.random(len(odds)) < expit(-0.7 + 1.5 * odds)
    assert logistic_fit(odds, outcomes) == pytest.approx((-0.7, 1.5), abs=0.05)


def test_forecast_measures_by_hand():
    forecasts = pd.DataFrame({"rank": [1, 2] * 10, "probability": [0.9, 0.3] * 10})
    measures = forecast_measures(forecasts.assign(true=[True, False] * 10))
    assert list(measures.values()) == pytest.approx([0.2, 0.3, 0.05, 0])


def test_the_self_check_ranks_methods_as_the_truth_does(full):
    table = check_methods(full, methods=["degree", "network-degree"], hide=0.1, pairs=60)
    assert table["method"].tolist() == ["network-degree", "degree"]
    assert table["behind"][1] == pytest.approx(-table["precision"].diff()[1])
    assert table["behind"][1] > table["margin"][1] > 0
    with pytest.raises(InputError, match="too small"):
        check_methods(Graph.from_links(2, [0], [1]))


def test_a_map_in_a_file_takes_no_part_where_links_are_hidden(tmp_path):
    graph, true_map = RandomHyperbolic(nodes=100).graph_and_map(0)
    save_map(true_map, tmp_path / "map.csv")
    method = {"name": "geodesic", "map": str(tmp_path / "map.csv")}
    with pytest.raises(InputError, match="has seen the links"):
        check_methods(graph, methods=[method])
    finder = fit_paths(graph, method=method)
    assert finder.calibration == fit_paths(graph, method="geodesic").calibration
    np.testing.assert_allclose(finder.map.r, true_map.r)


@pytest.mark.parametrize(
    ("function", "options", "words"),
    [
        (fit_paths, {"network_map": 5}, "map"),
        (fit_paths, {"method": None}, "unknown"),
        (fit_paths, {"seed": "one"}, "seed"),
        (check_methods, {"methods": []}, "methods"),
        (check_methods, {"methods": ["degree", "degree"]}, "twice"),
        (remove_links, {"missing": "half"}, "missing"),
    ],
)
def test_wrong_arguments_are_input_errors(full, function, options, words):
    with pytest.raises(InputError, match=words):
        function(full, **options)
