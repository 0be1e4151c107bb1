from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

from tasks.api.fit_report import fit_report
from tasks.embedding.hyperbolic import embed
from tasks.figures.fit import fit_figure
from tasks.figures.style import save_figure
from tasks.fit_report.structure import compare_structure, node_measures
from tasks.fit_report.tables import held_out_auc, in_sample_auc, judge
from tasks.graph.graph import Graph
from tasks.graph.transform import Rewire
from tasks.io.read import read_graph
from tasks.sources.generate import generate_graph
from tasks.support.errors import InputError
from tasks.support.statistics import Estimate

QUICK = {"held_out": 0.3, "samples": 2}


@pytest.mark.parametrize("directed", [False, True])
def test_a_generated_graph_is_geometric_until_it_is_rewired(directed):
    graph, _ = generate_graph(700, directed=directed, temperature=0.4)
    report, rewired = fit_report(graph, **QUICK), fit_report(Rewire().apply(graph), **QUICK)
    assert (report.verdict, rewired.verdict) == ("geometric", "not geometric")
    assert abs(rewired.summary.geometry_score[0]) < 0.1
    assert len(report.prediction) == 2 + directed


def test_a_random_graph_looks_good_in_sample_only():
    summary = fit_report(read_graph(nx.gnm_random_graph(400, 2000, seed=1)), **QUICK).summary
    assert summary.verdict[0] == "not geometric"
    assert summary.in_sample_auc[0] > 0.6
    assert summary.held_out_auc[0] == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("shape", [nx.path_graph(2), nx.star_graph(9), nx.complete_graph(12)])
def test_a_graph_that_cannot_be_tested_is_undecided(shape, tmp_path):
    report = fit_report(read_graph(shape), **QUICK)
    assert report.verdict == "undecided"
    figure = fit_figure(report.prediction, report.probability, report.distributions, "")
    save_figure(figure, tmp_path / "fit.svg")


def test_nodes_off_the_map_do_not_lower_its_scores():
    graph, _ = generate_graph(300, temperature=0.2)
    links = np.hstack([graph.links(), np.arange(300, 1300).reshape(2, -1)])
    summary = fit_report(Graph.from_links(1300, *links), **QUICK).summary.iloc[0]
    assert (summary.nodes, summary.placed) == (1300, len(graph.largest_component()))
    assert summary.in_sample_auc > 0.95


def test_a_graph_with_no_links_is_refused():
    with pytest.raises(InputError, match="no links"):
        fit_report(Graph.from_links(3, [], []))


def test_the_embedder_sees_no_hidden_link_and_folds_do_not_overlap():
    graph, truth = generate_graph(100)
    every, hidden = set(zip(*graph.links(), strict=True)), []

    def embed(seen, missing, seed):
        assert missing == pytest.approx(0.6)
        hidden.append(every - set(zip(*seen.links(), strict=True)))
        return truth

    held_out_auc(graph, embed, 0.2, 0.5, 0)
    assert {len(fold) for fold in hidden} == {round(0.2 * len(every))}
    assert len(set.union(*hidden)) == sum(map(len, hidden)) > 0.75 * len(every)


def test_auc_equals_the_count_over_every_link_and_unlinked_pair():
    graph, truth = generate_graph(60, mean_degree=20, directed=True)
    nodes, linked = np.arange(60), graph.to_scipy().toarray() > 0
    distances = truth.distance(nodes[:, None], nodes)
    expected = (distances[linked][:, None] < distances[~linked & (nodes[:, None] != nodes)]).mean()
    found = in_sample_auc(graph, {"map": truth}, lambda *_, **__: truth.outgoing, 0)
    assert found["map"] == pytest.approx(expected)


@pytest.mark.parametrize("directed", [False, True])
def test_node_measures_equal_networkx(directed):
    network = nx.gnm_random_graph(30, 120, seed=1, directed=directed)
    found = node_measures(read_graph(network, directed=directed), np.arange(30))
    between = np.array(list(nx.betweenness_centrality(network).values()))
    assert found["betweenness"] == pytest.approx(between * 28 / 30)
    assert found["clustering"] == pytest.approx(list(nx.clustering(nx.Graph(network)).values()))


def test_samples_of_the_true_map_resemble_the_graph():
    summary, _ = compare_structure(*generate_graph(1000), 2, 0)
    assert summary.largest_gap.max() < 0.07


@pytest.mark.parametrize(
    ("score", "clustering", "verdict"),
    [
        ((0.8, 0.7, 0.9, 500), 0.4, "geometric"),
        ((0.8, 0.7, 0.9, 500), 0.0, "partly geometric"),
        ((0.2, 0.15, 0.25, 500), 0.4, "partly geometric"),
        ((0.0, -0.1, 0.1, 500), 0.4, "not geometric"),
        ((0.2, 0.0, 0.4, 50), 0.4, "undecided"),
        ((0.9, 0.8, 1.0, 10), 0.4, "undecided"),
    ],
)
def test_verdicts(score, clustering, verdict):
    assert judge(Estimate(*score), clustering, 0.5)[0] == verdict


def test_the_verdict_and_the_row_map_are_about_the_given_map():
    graph, truth = generate_graph(500, temperature=0.3)
    shuffled = replace(truth, direction=np.random.default_rng(0).permutation(truth.theta))
    good, bad = (fit_report(graph, each, **QUICK) for each in (truth, shuffled))
    assert (good.verdict, bad.verdict) == ("geometric", "not geometric")
    assert abs(bad.summary.geometry_score[0]) < 0.1 < 0.5 < bad.summary.new_embedding_score[0]
    rows = bad.prediction.set_index("predictor")
    assert rows.loc["map"].drop("in_sample_auc").isna().all()
    assert rows.in_sample_auc["map"] < 0.8 < 0.9 < rows.held_out_auc["new embedding"]


def test_a_given_map_that_memorised_a_random_network_fails():
    graph = Rewire().apply(generate_graph(500)[0])
    assert fit_report(graph, embed(graph), **QUICK).verdict == "not geometric"
