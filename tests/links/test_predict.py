from functools import cache
from itertools import pairwise

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import geodesica
from tasks.geometry.held_out import OpenPairs
from tasks.geometry.sampling import has_links
from tasks.graph.damage import thin_links
from tasks.graph.graph import Graph
from tasks.io.read import read_graph
from tasks.links import pairs as pairs_module
from tasks.links.calibration import Sample, calibrate, most_lacking
from tasks.links.evidence import Evidence, supporting_nodes, walk_sums
from tasks.links.pairs import draw_pairs, draw_rate, shortlist
from tasks.links.predictor import fit_predictor, probability_of
from tasks.links.trees import fit_trees
from tasks.links.walks_kernel import long_walks
from tasks.support.errors import InputError
from tasks.support.ranking import auc, average_precision, calibration_error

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
    (sources, targets), (scores, _, _) = predictor.likeliest(OpenPairs.of(seen).all(), 500)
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
    found = calibrate(*samples, lacking=[chances.sum()]).log_odds(real)[0]
    best = np.argsort(-true_odds)
    assert (np.diff(found[best]) < 0).all()
    assert np.abs(expit(found) - chances)[best[:3000]].mean() < 0.04


@pytest.mark.slow
def test_the_shortlist_holds_the_best_of_all_pairs(monkeypatch):
    predictor = geometric()[3]
    best = set(zip(*predictor.likeliest(predictor.model.open_pairs.all(), 100)[0], strict=True))
    monkeypatch.setattr(pairs_module, "FEWEST_CANDIDATES", 10_000)
    short = set(zip(*shortlist(predictor.model.open_pairs, 100, 0), strict=True))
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
    assert list(listed) == ["source", "target", "score", "probability", "low", "high", "support"]
    assert len(listed) == 7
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
    assert "--node" in cli("predict", graph, "--pairs", pairs, "--node", "n0").err
    assert "missing" in cli("predict", graph, "--missing", 0).err


def test_top_takes_the_best_unlinked_of_given_pairs_once_each():
    pairs = [("n0", f"n{other}") for other in range(34)]
    every = geodesica.predict_links(CLUB, pairs).query("not linked and source != target")
    again = [(target, source) for source, target in pairs]
    best = geodesica.predict_links(CLUB, pairs + again + pairs, top=3)
    assert list(best.target) == list(every.nlargest(3, "score").target)


def test_a_node_gets_its_likeliest_partners_and_a_network_for_cytoscape(cli, tmp_path):
    graph, out, export = (tmp_path / name for name in ("links.txt", "out.csv", "net.graphml"))
    nx.write_edgelist(CLUB, graph, data=False)
    asked = "--node", "n9", "--node", "n33", "--top", 4
    ran = cli("predict", graph, *asked, "--out", out, "--graphml", export)
    assert "best simple score" in ran.err and "% of the links to be missing" in ran.err
    listed, everything = pd.read_csv(out), geodesica.predict_links(graph, top=1000)
    assert list(listed.source) == ["n9"] * 4 + ["n33"] * 4
    own = everything.query("source == 'n9' or target == 'n9'").head(4)
    assert list(listed.probability[:4]) == pytest.approx(list(own.probability))
    exported = nx.read_graphml(export)
    for link in listed.itertuples():
        data = exported.edges[link.source, link.target]
        assert not data["observed"] and data["probability"] == pytest.approx(link.probability)
        path = [link.source, *link.support.split("; ")[0].split(" > "), link.target]
        assert all(exported.edges[step]["observed"] for step in pairwise(path))
    assert "n33" in cli("predict", graph, "--node", "N33").err


@pytest.mark.parametrize("seed", range(3))
def test_support_is_the_short_paths_through_the_smallest_nodes(seed):
    graph = random_graph(25, 50, seed)
    network = nx.from_scipy_sparse_array(graph.to_scipy())
    degrees, ends = graph.degrees, np.triu_indices(26, 1)
    for *pair, found in zip(*ends, supporting_nodes(graph, *ends, 2), strict=True):
        paths = [tuple(path[1:-1]) for path in nx.all_simple_paths(network, *pair, cutoff=3)]
        paths = [path for path in paths if len(path) == 1] or [path for path in paths if path]
        costs = {path: degrees[list(path)].prod() for path in paths}
        by_last = {path[-1]: costs[path] for path in sorted(paths, key=costs.get, reverse=True)}
        named = [tuple(walk[walk >= 0]) for walk in found if walk[0] >= 0]
        assert [costs[path] for path in named] == sorted(by_last.values())[:2]


def test_trees_learn_the_odds_and_add_up_the_leaves_that_their_questions_reach():
    random = np.random.default_rng(0)
    table = random.normal(size=(4, 5000)).astype(np.float32)
    table[1, ::3], table[3] = np.nan, np.nan
    true_odds = 2 * table[0] + np.where(np.isnan(table[1]), -2, 0)
    trees = fit_trees(table[:, :2500], (random.logistic(size=5000) < true_odds)[:2500], random)
    answers = table[trees.columns] > trees.cuts[:, :, None]
    reached = np.einsum("tdr,d->tr", answers, 2 ** np.arange(answers.shape[1])[::-1])
    found = trees.log_odds(table)
    assert found == pytest.approx(np.take_along_axis(trees.leaves, reached, 1).sum(axis=0))
    assert np.abs(expit(found) - expit(true_odds))[2500:].mean() < 0.07


def test_trees_tell_apart_the_highest_hundredth_of_a_column():
    random = np.random.default_rng(0)
    table = random.random((1, 20_000), np.float32)
    trees = fit_trees(table, (table[0] > 0.996) | (table[0] < 0.5), random)
    below, above = expit(trees.log_odds(np.float32([[0.99, 0.999]])))
    assert below < 0.1 and above > 0.7


def test_long_walks_forget_each_batch_on_a_long_thin_network():
    graph = read_graph(nx.path_graph(60))
    a, share = graph.to_scipy().toarray(), np.diag(1 / graph.degrees)
    found = long_walks(graph.indptr, graph.indices, 4, *every_pair(graph), 3)[:, -1]
    assert found == pytest.approx((np.linalg.matrix_power(share @ a, 4) @ share).ravel())


def test_leaves_share_the_walks_of_their_hub():
    graph = read_graph(nx.barabasi_albert_graph(40, 1, seed=0))
    a, share, ends = graph.to_scipy().toarray(), np.diag(1 / graph.degrees), every_pair(graph)
    columns = Evidence(graph, None, None, 8).of(*ends)
    walks = [(np.linalg.matrix_power(share @ a, steps) @ share).ravel() for steps in range(1, 9)]
    assert columns["walk_any"] == pytest.approx(sum(walks) * a.sum(), rel=1e-4)
    assert columns["walk_3"] == pytest.approx(walks[2] * a.sum(), rel=1e-4)
    assert columns["three"] == pytest.approx((a @ a @ a).ravel())


def test_pairs_that_score_like_hidden_links_bound_how_many_are_missing():
    random = np.random.default_rng(0)
    unlinked = np.append(random.normal(4, 2, 300), random.normal(-4, 2, 50_000))
    hidden, pairs = (Sample(x, np.ones(len(x))) for x in (random.normal(4, 2, 3000), unlinked))
    assert most_lacking(hidden, pairs).links == pytest.approx(300, rel=0.15)


@pytest.mark.parametrize(
    "network",
    [
        *(nx.grid_2d_graph(*sides) for sides in [(20, 20), (10, 10), (13, 47), (6, 60)]),
        nx.grid_graph([6, 6, 6]),
        nx.triangular_lattice_graph(12, 24, periodic=True),
        nx.hexagonal_lattice_graph(12, 12, periodic=True),
        nx.caveman_graph(20, 7),
        nx.disjoint_union_all(map(nx.complete_graph, range(3, 15))),
        nx.ring_of_cliques(15, 6),
    ],
)
def test_a_regular_network_that_lacks_nothing_gets_low_probabilities(network):
    found = geodesica.missing_links(nx.convert_node_labels_to_integers(network), top=5)
    assert found.links.probability.max() < 0.2


def test_a_given_share_that_the_data_rule_out_is_said_to_be():
    found = geodesica.missing_links(nx.caveman_graph(10, 20), missing=0.2)
    assert found.share.most[0] < 0.05 and "too high" in " ".join(found.remarks())
    assert (found.links.low == found.links.high).all()


@pytest.mark.parametrize("share", [0.03, 0.3])
@pytest.mark.parametrize(
    "network", [nx.caveman_graph(30, 9), nx.random_geometric_graph(300, 0.22, seed=1)]
)
def test_the_share_is_estimated_and_the_probabilities_come_true(network, share):
    seen = thin_links(read_graph(network), share, seed=0)
    found = geodesica.missing_links(seen, top=round(share * len(network.edges)))
    links, true = found.links, came_true(found.links, network)
    assert share / 2 < found.share.missing[0] < share * 2
    assert links.probability.mean() == pytest.approx(true.mean(), abs=0.15)
    assert ((links.low <= links.probability) & (links.probability <= links.high)).all()


def came_true(links, network):
    return np.array([network.has_edge(*pair) for pair in links[["source", "target"]].to_numpy()])


def test_the_stated_accuracy_is_that_of_links_hidden_by_someone_else():
    _, seen, _, predictor = geometric()
    thinner, hidden = split(seen)
    others = OpenPairs.of(seen).all()
    scores = [walk_sums(thinner, *ends)["allocation"] for ends in (hidden.links(), others)]
    stated = predictor.rehearsed.accuracy().set_index("method")
    expected = auc(*scores), average_precision(*scores)
    assert tuple(stated.loc["resource allocation"]) == pytest.approx(expected, abs=0.03)
    assert stated.average_precision.idxmax() == "predict"


@pytest.mark.parametrize("predictable", [True, False])
def test_an_older_version_corrects_the_probabilities_by_what_came_true(predictable):
    """The network grows by links that close its cliques, or else by links between strangers."""
    cliques, strangers = nx.caveman_graph(25, 9), nx.gnm_random_graph(225, 160, seed=0)
    random = np.random.default_rng(0)
    own, other = (random.permutation(list(each.edges)).tolist() for each in (cliques, strangers))
    gained = own[-160:] if predictable else other
    older, now, later = (nx.Graph(own[:-160] + gained[:count]) for count in (0, 80, 160))
    links = geodesica.predict_links(now, older=older, top=60)
    assert links.probability.mean() == pytest.approx(
        float(predictable), abs=0.55 if predictable else 0.1
    )
    assert came_true(links, later).mean() == pytest.approx(float(predictable), abs=0.05)
    with pytest.raises(InputError, match="must be the earlier"):
        geodesica.predict_links(older, older=now)


@pytest.mark.slow
def test_a_real_network_is_calibrated_without_its_share(data):
    full = read_graph(data / "link-prediction" / "Yeast.mat")
    network, errors = full.to_networkx(), []
    for share in 0.03, 0.3:
        links = geodesica.predict_links(thin_links(full, share, seed=0), top=1000)
        errors.append(calibration_error(links.probability.to_numpy(), came_true(links, network)))
    assert np.mean(errors) < 0.06
