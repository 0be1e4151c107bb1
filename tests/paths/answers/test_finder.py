"""The fitted object, its probabilities, and the self-check."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from tasks.api.graphs import remove_links
from tasks.api.paths import fit_paths
from tasks.geometry.map_files import save_map
from tasks.graph.graph import Graph
from tasks.paths.answers.forecast import Curve, logistic_fit
from tasks.paths.answers.rehearsal import check_methods
from tasks.paths.evaluation import forecast_measures
from tasks.paths.relevance import path_relevance
from tasks.paths.trials import connected_core
from tasks.sources.generate import RandomHyperbolic
from tasks.support.errors import InputError
from tasks.support.ranking import best_first
from tasks.support.threads import limit_threads
from tests.paths.oracles import random_graph, with_lengths

QUICK = {"name": "completion", "networks": 2}


@pytest.fixture(scope="module")
def full():
    return RandomHyperbolic(nodes=1200, mean_degree=8, temperature=0.3).generate(3)


@pytest.fixture(scope="module")
def finder(full):
    return fit_paths(remove_links(full, 0.5), missing=0.5)


@pytest.fixture(scope="module")
def pairs(finder):
    core = finder.graph.labels[connected_core(finder.graph)]
    return np.random.default_rng(0).choice(core, (150, 2), replace=False).tolist()


def test_probabilities_come_true_in_the_full_graph(full, finder, pairs):
    stated = finder.answer(pairs, top=100).nodes
    judged = stated.merge(path_relevance(full, pairs), how="left")
    sure = path_relevance(full, pairs, removal=0).rename(columns={"relevance": "sure"})
    judged = judged.merge(sure, how="left")
    measures = forecast_measures(judged.assign(true=judged.eval("relevance > 0.05 or sure > 0")))
    assert stated.eval("low <= probability <= high").all()
    assert measures["calibration error"] < 0.05
    assert measures["Brier"] < measures["Brier, rank only"]


def test_an_answer_depends_on_nothing_but_its_pair(finder, pairs):
    batch = finder.answer(pairs[:5] * 2, top=9).nodes
    assert batch["rank"].tolist() == list(range(1, 10)) * 5
    with limit_threads(1):
        alone = finder.between(*map(int, pairs[4]), top=4)
    pd.testing.assert_frame_equal(alone, batch[36:40].reset_index(drop=True))
    assert alone["probability"].is_monotonic_decreasing and not alone["node"].isin(pairs[4]).any()


def test_every_pair_of_known_nodes_is_answered_with_its_basis(caplog):
    names = pd.Index(["ann", "bob", "cy", "dee", "eve", "x", "y", "z", "loner", "hermit"])
    graph = Graph.from_links(names, [0, 1, 2, 3, 0, 5, 6], [1, 2, 3, 4, 2, 6, 7])
    finder = fit_paths(graph, method=QUICK)
    known = [("x", "z"), ("ann", "x"), ("loner", "eve"), ("loner", "hermit")]
    answers = finder.answer([("anne", "eve"), *known, ("cy", "cy")], top=1)
    assert answers.nodes["basis"].tolist() == ["joined", "apart", "one-end", "no-end"]
    assert answers.nodes["node"][[0, 2]].tolist() == ["y", "dee"]
    assert all(basis in caplog.text for basis in answers.nodes["basis"][1:])
    for reason, words in zip(answers.unanswered["reason"], ["mean 'ann'", "same"], strict=True):
        assert words in reason
    with pytest.raises(InputError, match="Did you mean 'ann'"):
        finder.between("anne", "eve")
    assert fit_paths(graph, missing=0).between("ann", "x").empty and "No path" in caplog.text


@pytest.mark.parametrize("method", ["completion", "network", "degree"])
def test_the_only_path_of_a_complete_network_is_certain(method):
    chain = Graph.from_links(9, [0, 1, 2, 3, 4, 5, 3, 7], [1, 2, 3, 4, 5, 6, 7, 8])
    stated = fit_paths(chain, method=method, missing=0).between(0, 6).set_index("node")
    assert (stated["probability"][list("12345")] > 0.99).all()
    assert (stated["probability"][list("78")] < 0.01).all()


@pytest.mark.parametrize("directed", [False, True])
def test_the_shortest_path_by_length_is_certain(directed):
    graph = with_lengths(random_graph(300, 1500, 0, directed=directed), np.arange(200.0) ** 2)
    finder, network = fit_paths(graph, missing=0), graph.to_igraph()
    for source, target in connected_core(graph)[:20].reshape(-1, 2):
        stated = finder.between(source, target, top=100).set_index("node")["probability"]
        path = network.get_shortest_path(source, target, weights="weight")[1:-1]
        assert (stated[graph.labels[path]] > 0.99).all()


def test_without_a_rate_a_complete_network_is_still_ranked_well(full):
    asked = np.random.default_rng(0).choice(connected_core(full), (40, 2), replace=False).tolist()
    stated = fit_paths(full).answer(asked, top=10).nodes
    assert stated.merge(path_relevance(full, asked), how="left")["relevance"].gt(0.05).mean() > 0.9
    assert (stated["high"] - stated["low"]).max() > 0.2


def test_an_older_version_teaches_the_check_and_the_probabilities():
    newer = RandomHyperbolic(nodes=300, mean_degree=8).generate(0)
    tails, heads = remove_links(newer, 0.4).links()
    # In another order, and with a node that has since gone.
    older = pd.DataFrame({"source": ["gone", *tails[::-1]], "target": ["0", *heads[::-1]]})
    older = older.astype(str)
    table = check_methods(newer, older=older, methods=["network-degree", "degree"], pairs=40)
    assert table["missing"].tolist() == pytest.approx([0.4, 0.4], abs=0.01)
    assert table["method"][0] == "network-degree" and table["precision"][0] < 0.9
    plain, taught = (fit_paths(newer, method=QUICK, missing=0.4, older=x) for x in (None, older))
    pair = newer.labels[connected_core(newer)[-2:]]
    before, after = plain.between(*pair), taught.between(*pair)
    assert before["node"].equals(after["node"])
    assert 0.001 < (before["probability"] - after["probability"]).abs().max() < 0.4
    with pytest.raises(InputError, match="earlier of the two"):
        check_methods(remove_links(newer, 0.4), older=newer)


def test_paths_follow_direction():
    graph = Graph.from_links(5, [0, 1, 2, 3, 4], [1, 2, 3, 0, 0], directed=True)
    finder = fit_paths(graph, method=QUICK, missing=0)
    assert finder.between(0, 2)["node"][0] == "1" and finder.between(2, 0)["node"][0] == "3"
    assert "direction" in finder.answer([(0, 4)]).unanswered["reason"][0]


def test_tied_nodes_share_a_probability_and_are_ordered_by_lot():
    scores = np.array([np.nan, 1, 2, 1, 1, 0])
    orders = {
        tuple(best_first(scores, 2, np.random.default_rng(seed), with_ties=True))
        for seed in range(40)
    }
    assert len(orders) == 6 and all(order[0] == 2 and len(order) == 4 for order in orders)
    stated = Curve(0, 1, by_rank=True).probabilities(np.array([2.0, 1, 1, 1]))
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
    assert finder.calibration.curve == fit_paths(graph, method="geodesic").calibration.curve
    np.testing.assert_allclose(finder.map.r, true_map.r)


@pytest.mark.parametrize(
    ("function", "options", "words"),
    [
        (fit_paths, {"network_map": 5}, "map"),
        (fit_paths, {"method": None}, "unknown"),
        (fit_paths, {"seed": "one"}, "seed"),
        (fit_paths, {"random_loss": True}, "needs the rate"),
        (fit_paths, {"strengths": True}, "needs weights"),
        (check_methods, {"hide": 0.2, "older": "old.csv"}, "only one"),
        (check_methods, {"methods": []}, "methods"),
        (check_methods, {"methods": ["degree", "degree"]}, "twice"),
        (remove_links, {"missing": "half"}, "missing"),
    ],
)
def test_wrong_arguments_are_input_errors(full, function, options, words):
    with pytest.raises(InputError, match=words):
        function(full, **options)
