from functools import cache

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import geodesica
from tasks.geometry.held_out import OpenPairs
from tasks.geometry.sampling import has_links
from tasks.graph.graph import Graph
from tasks.io.read import read_graph
from tasks.links import pairs as pairs_module
from tasks.links.calibration import Sample, calibrate
from tasks.links.evidence import Evidence, walk_sums
from tasks.links.pairs import draw_pairs, draw_rate, shortlist
from tasks.links.predictor import fit_predictor, probability_of
from tasks.links.walks_kernel import long_walks
from tasks.support.errors import InputError
from tasks.support.statistics import auc

CLUB = nx.relabel_nodes(nx.Graph(nx.karate_club_graph().edges), "n{}".format)


def random_graph(nodes, links, seed, directed=False):
    ends = np.random.default_rng(seed).integers(nodes, size=(2, links))
    return Graph.from_links(nodes + 1, *ends, directed=directed)


def every_pair(graph):
    return np.divmod(np.arange(graph.node_count**2), graph.node_count)


def split(graph):
    hide = np.random.default_rng(0).random(graph.link_count) < 0.1
    return graph.keep_links(~hide), graph.keep_links(hide)


@cache
def geometric():
    full = geodesica.generate_graph(600, mean_degree=12, temperature=0.3, seed=1)[0]
    seen, hidden = split(full)
    return full, seen, hidden, fit_predictor(seen, missing=hidden.link_count / full.link_count)


@pytest.mark.parametrize("seed", range(3))
def test_walks_equal_matrix_products(seed):
    graph = random_graph(70, 160, seed)
    a, degrees = graph.to_scipy().toarray(), graph.degrees
    share, ends = np.diag(1 / np.maximum(degrees, 1)), every_pair(graph)
    likeness = a @ a / np.maximum(degrees[:, None] + degrees - a @ a, 1)
    expected = {
        "common": a @ a,
        "allocation": a @ share @ a,
        "three": a @ a @ a,
        "three_by_degrees": a @ share @ a @ share @ a,
        "three_by_roots": a @ share**0.5 @ a @ share**0.5 @ a,
        "likeness": likeness @ a,
        "best_likeness": (likeness[:, :, None] * a).max(axis=1),
    }
    order = np.random.default_rng(seed).permutation(len(ends[0]))
    for name, found in walk_sums(graph, ends[0][order], ends[1][order]).items():
        assert found == pytest.approx(expected[name].ravel()[order]), name
    for steps, found in enumerate(long_walks(graph.indptr, graph.indices, 5, *ends, 16).T, 1):
        chances = np.linalg.matrix_power(share @ a, steps) @ share
        assert found == pytest.approx(chances.ravel(), rel=1e-4)


def test_directed_walks_follow_the_arrows():
    graph = random_graph(30, 120, 0, directed=True)
    a, columns = (
        graph.to_scipy().toarray(),
        Evidence(graph, None, None, 0).of(*every_pair(graph)),
    )
    share = np.diag(1 / np.maximum(graph.undirected().degrees, 1))
    for name, (first, second) in {
        "onward": (a, a),
        "same_targets": (a, a.T),
        "same_sources": (a.T, a),
        "backward": (a.T, a.T),
    }.items():
        assert columns[f"{name}_allocation"] == pytest.approx((first @ share @ second).ravel())
    assert (columns["returned"] == a.T.ravel()).all()


@pytest.mark.parametrize("directed", [False, True])
def test_pairs_are_drawn_at_the_stated_rate(directed):
    graph, draws = random_graph(12, 25, 1, directed), 400_000
    plain, count = graph.undirected(), graph.node_count
    nodes = np.flatnonzero(plain.degrees)
    sources, targets = draw_pairs(graph, plain, nodes, draws, np.random.default_rng(0))
    met = np.bincount(sources * count + targets, minlength=count**2).reshape(count, count)
    ends = OpenPairs.of(graph).among(np.repeat(nodes, len(nodes)), np.tile(nodes, len(nodes)))
    rate = draw_rate(graph, plain, Evidence(graph, None, None, 0).of(*ends))
    assert (met if directed else met + met.T)[ends] == pytest.approx(rate * draws, rel=0.1)


@pytest.mark.parametrize("count", [5, 150, 10_000])
def test_a_sample_holds_different_unlinked_pairs(count):
    graph = read_graph(CLUB)
    drawn = list(zip(*OpenPairs.of(graph).sample(count, np.random.default_rng(0)), strict=True))
    assert len(set(map(frozenset, drawn))) == len(drawn) == min(count, 34 * 33 // 2 - 78)
    assert not has_links(graph, *np.transpose(drawn)).any()


def test_it_beats_resource_allocation_and_its_probabilities_come_true():
    full, seen, hidden, predictor = geometric()
    links, others = hidden.links(), OpenPairs.of(full).sample(5000, np.random.default_rng(0))
    plain = auc(*(walk_sums(seen, *ends)["allocation"] for ends in (links, others)))
    assert auc(predictor.score(*links), predictor.score(*others)) > plain + 0.005
    assert (predictor.score(*links) == predictor.score(*links[::-1])).all()
    sources, targets, scores = predictor.likeliest(500, 0)
    assert not has_links(seen, sources, targets).any() and (np.diff(scores) <= 0).all()
    true = has_links(hidden, sources, targets)
    assert probability_of(scores).mean() == pytest.approx(true.mean(), abs=0.05)


def test_calibration_undoes_overconfidence_and_the_shift_from_rehearsal_to_graph():
    random = np.random.default_rng(0)
    true_odds = random.normal(-5, 2.5, 100_000)
    chances = expit(true_odds)
    rehearsed, real = 1.5 * true_odds, 1.5 * true_odds + 1
    hidden = random.choice(len(chances), 6000, p=chances / chances.sum())
    samples = (Sample(each, np.ones(len(each))) for each in (rehearsed[hidden], rehearsed, real))
    found = calibrate(*samples, lacking=chances.sum()).log_odds(real)
    best = np.argsort(-true_odds)
    assert (np.diff(found[best]) < 0).all()
    assert np.abs(expit(found) - chances)[best[:3000]].mean() < 0.04


@pytest.mark.slow
def test_the_shortlist_holds_the_best_of_all_pairs(monkeypatch):
    predictor = geometric()[3]
    best = set(zip(*predictor.likeliest(100, 0)[:2], strict=True))
    monkeypatch.setattr(pairs_module, "FEWEST_CANDIDATES", 10_000)
    short = set(zip(*shortlist(predictor.open_pairs, 100, 0), strict=True))
    assert len(short) == 10_000 and len(best & short) >= 98


def test_it_learns_direction():
    # Links run only from lower to higher numbers.
    ends = np.transpose(nx.watts_strogatz_graph(150, 10, 0.05, seed=0).edges)
    seen, hidden = split(Graph.from_links(150, *np.sort(ends, axis=0), directed=True))
    predictor, links = fit_predictor(seen), hidden.links()
    assert np.mean(predictor.score(*links) > predictor.score(*links[::-1])) > 0.85


def test_two_mode_links_cross_the_sides():
    women = nx.davis_southern_women_graph()
    listed = geodesica.predict_links(women, top=10_000)
    side = dict(women.nodes(data="bipartite"))
    assert len(listed) == 18 * 14 - women.number_of_edges()
    assert (listed.source.map(side) == 0).all() and (listed.target.map(side) == 1).all()
    assert geodesica.predict_links(women, [("E1", "E2")]).probability[0] == 0


def test_a_complete_graph_lacks_nothing_and_a_tiny_one_is_refused():
    assert geodesica.predict_links(nx.complete_graph(5)).empty
    with pytest.raises(InputError, match="2 links"):
        geodesica.predict_links(nx.path_graph(3))


def test_the_command_lists_links_and_answers_pairs_row_for_row(cli, tmp_path):
    graph, pairs, out = (tmp_path / name for name in ("links.txt", "pairs.csv", "out.csv"))
    graph.write_text("\n".join([*map(" ".join, CLUB.edges), "far away"]))
    assert cli("predict", graph, "--top", 7, "--out", out).status == 0
    listed = pd.read_csv(out)
    assert list(listed) == ["source", "target", "score", "probability"] and len(listed) == 7
    asked = [(listed.target[0], listed.source[0]), ("n0", "n1"), ("n5", "n5"), ("n5", "far")]
    pd.DataFrame(asked, columns=["source", "target"]).to_csv(pairs, index=False)
    assert cli("predict", graph, "--pairs", pairs, "--out", out).status == 0
    found = pd.read_csv(out)
    assert list(zip(found.source, found.target, strict=True)) == asked
    assert list(found.probability[:3]) == [listed.probability[0], 1, 0]
    assert 0 < found.probability[3] < found.probability[0]
    assert list(found.linked) == [False, True, False, False]

    pairs.write_text("source,target\nn0,n9\nn0,stranger\n")
    refused = cli("predict", graph, "--pairs", pairs)
    assert refused.status and all(x in refused.err for x in ("stranger", "3", "--new-nodes"))
    assert "stranger" in cli("predict", graph, "--pairs", pairs, "--new-nodes").out
    assert "--top" in cli("predict", graph, "--pairs", pairs, "--top", 3).err
    assert "missing" in cli("predict", graph, "--missing", 0).err
