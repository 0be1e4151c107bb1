import numpy as np
import pandas as pd
import pytest

import geodesica
from tasks.api.graphs import remove_links
from tasks.geometry.hyperbolic import angle_between
from tasks.geometry.map_files import save_map
from tasks.geometry.sampling import has_links
from tasks.graph.graph import Graph
from tasks.paths.evaluation import draw_pair
from tasks.paths.trials import draw_trials
from tasks.sources.generate import RandomHyperbolic
from tasks.support.errors import InputError

GRAPH, TRUE_MAP = RandomHyperbolic(nodes=300, mean_degree=8, temperature=0.3).graph_and_map(0)
CHAIN = Graph.from_links(9, range(8), range(1, 9), directed=True)
SMALL = {"generator": "hyperbolic", "nodes": 300, "mean_degree": 8}


@pytest.fixture
def run(tmp_path, no_figures):
    def table(**options):
        experiment = {"study": "link-removal", "graph": SMALL, "pairs": 30} | options
        return geodesica.run({"experiments": {"x": experiment}}, out=tmp_path / "out", serial=True)[
            "x"
        ]

    return table


def write_links(graph, path):
    np.savetxt(path, np.column_stack(graph.links()), fmt="%d")
    return str(path)


def by_degree(graph, *_):
    """A ranking without ties."""
    return np.where(graph.degrees > 1, np.arange(300) + graph.degrees * 300, np.nan)


def observations(scores, true_nodes, source, target, graph, full_graph):
    """A measure that works a row out again, from what the method and the judge were given."""
    core, own = graph.largest_component(), by_degree(graph)
    own[[source, target]] = np.nan
    top = np.argsort(-own)[: min(len(true_nodes), np.isfinite(own).sum())]
    relevance = draw_trials(full_graph).relevance(source, target)
    return {
        "hits": np.isin(top, true_nodes).sum() / len(true_nodes),
        "relevance": relevance[true_nodes].min(),
        "others": np.delete(relevance, true_nodes).max(),
        "core": len(core) / 300 * np.isin([source, target], core).all(),
        "lost": full_graph.link_count - graph.link_count,
        "hidden": "theta" in full_graph.attributes and not graph.attributes,
    }


def test_the_protocol_from_first_principles(run):
    methods = [{"name": by_degree, "label": "mine"}, "network"]
    table = run(graph=GRAPH, missing=0.7, methods=methods, measures=[observations])
    mine, network = (rows for _, rows in table.groupby("method"))
    assert (mine[["source", "target"]].values == network[["source", "target"]].values).all()
    assert mine["precision"].tolist() == pytest.approx(mine["hits"].tolist())
    assert table["hidden"].all() and (table["lost"] == round(0.7 * GRAPH.link_count)).all()
    # Other trials than the study's own, so the threshold of 0.05 holds but for their noise.
    assert table["relevance"].min() > 0.025 and table["others"].max() < 0.085
    assert table["on_map"].equals(table["core"]) and (table["true_nodes"] > 0).all()


def test_true_nodes_are_those_above_the_threshold():
    trials, core = draw_trials(GRAPH), GRAPH.largest_component()
    for item in range(30):
        pair = draw_pair(item, trials, core, 0.05, 0)
        relevance = trials.relevance(pair["source"], pair["target"])
        assert list(pair["node"]) == list(np.flatnonzero(relevance > 0.05))


def test_a_method_that_knows_the_truth_scores_one(run):
    def knowing(_, source, target):
        return draw_trials(GRAPH, removal=0).relevance(source, target)

    table = run(graph=GRAPH, removal=0, methods=[knowing])
    np.testing.assert_allclose(table[["precision", "average_precision"]], 1)


def test_fixed_pairs_stay_and_score_0_off_the_map(run):
    table = run(sweep={"missing": [0.1, 0.8]}, pairs_from="full", methods=["geodesic"])
    low, high = (rows.reset_index() for _, rows in table.groupby("missing"))
    assert low[["source", "target"]].equals(high[["source", "target"]])
    off = high[~high["ends_on_map"]]
    assert 0 < len(off) < 30 and not off[["precision", "average_precision"]].any(axis=None)


def test_pairs_lie_at_the_angle_asked_for(run):
    table = run(graph=GRAPH, angle=1.0, methods=["degree"])
    apart = angle_between(*(TRUE_MAP.theta[table[end].astype(int)] for end in ("source", "target")))
    assert apart == pytest.approx(1, abs=0.1)


def test_noise_destroys_the_geodesics_lead(run):
    variants = [{"name": "geodesic", "noise": noise} for noise in (0, 1)]
    means = run(methods=variants).groupby("method.noise")["precision"].mean()
    assert means[0] > 2 * means[1]


def test_a_rewired_graph_is_the_one_that_is_true_and_damaged(run):
    def overlap(scores, true_nodes, graph, full_graph):
        return {
            "same_degrees": (full_graph.degrees == GRAPH.degrees).all(),
            "in_full": has_links(full_graph, *graph.links()).mean(),
            "in_first": has_links(GRAPH, *graph.links()).mean(),
        }

    row = run(graph=GRAPH, rewire=True, pairs=1, methods=["degree"], measures=[overlap]).iloc[0]
    assert row["same_degrees"] and row["in_full"] == 1 and row["in_first"] < 0.5


def test_pairs_without_path_nodes_are_redrawn_and_counted():
    sparse = remove_links(GRAPH, 0.5)
    trials, core = draw_trials(sparse), sparse.largest_component()
    assert sum(draw_pair(item, trials, core, 0.2, 0)["redrawn"] for item in range(20)) > 0
    with pytest.raises(InputError, match="Lower 'threshold'"):
        draw_pair(0, draw_trials(sparse, trials=1, removal=1), core, 0.05, 0)


def test_a_new_method_computes_only_its_own_rows(run, tmp_path):
    first = run(methods=["geodesic"])
    both = {"graph": SMALL, "methods": ["geodesic-exact", "geodesic"]}
    campaign = {"experiments": {"x": {"study": "link-removal", "pairs": 30} | both}}
    stages = geodesica.plan(campaign, out=tmp_path / "out").query("to_run > 1")
    assert stages["stage"].tolist() == ["measure pair [ExactGeodesic]"]
    second = run(**both)
    pd.testing.assert_frame_equal(second.tail(30).reset_index(drop=True), first)


def test_own_method_and_embedder_and_another_tools_map(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_map(TRUE_MAP, "map.csv")
    (tmp_path / "own_paths.py").write_text(
        "from tasks.geometry.map_files import load_map\n"
        "def hubs(graph, source, target, power): return graph.degrees ** power\n"
        "def mapped(graph, seed): return load_map('map.csv')\n"
    )
    methods = [
        "degree",
        {"name": "own_paths:hubs", "power": 2, "label": "mine"},
        {"name": "geodesic", "map": "map.csv", "label": "file"},
        {"name": "geodesic", "embedder": "own_paths:mapped"},
    ]
    graph, observed = (
        write_links(GRAPH, "all.txt"),
        write_links(remove_links(GRAPH, 0.5), "half.txt"),
    )
    table = run(graph=graph, observed=observed, missing=0.5, methods=methods)
    precision = table.pivot(index="pair", columns="method", values="precision")
    assert precision["mine"].equals(precision["degree"])
    assert precision["file"].equals(precision["geodesic embedder=mapped"])
    with pytest.raises(InputError, match="has seen links"):
        run(graph=graph, methods=methods)
    with pytest.raises(InputError, match="has seen links"):
        run(graph=graph, methods=methods, missing=0, spurious=0.5)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"methods": ["degree", "degree"]}, "listed twice"),
        ({"methods": [{"name": "node2vec", "dimension": 8}]}, "'dimensions'"),
        ({"methods": []}, "methods"),
        ({"graph": "as-22july06", "methods": ["true-geodesic"]}, "true coordinates"),
        ({"missing": 50}, "missing"),
        ({"observed": "as-22july06"}, "add 'missing'"),
        ({"graph": {"path": "as-22july06", "directed": True}, "methods": ["commute"]}, "direction"),
        (
            {"graph": {"generator": "directed-hyperbolic", "nodes": 99}, "methods": ["mds"]},
            "direction",
        ),
        ({"graph": CHAIN, "methods": ["node2vec"]}, "direction"),
    ],
)
def test_mistakes_are_refused_before_anything_runs(run, tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        run(**options)
    assert not (tmp_path / "out").exists()


def test_a_graph_with_one_link_left_is_still_reported(tmp_path):
    study = {"study": "link-removal", "graph": SMALL, "missing": 0.999, "methods": ["degree"]}
    table = geodesica.run({"experiments": {"x": study | {"pairs": 3}}}, out=tmp_path, serial=True)[
        "x"
    ]
    assert table["removals"].isna().all() and (tmp_path / "figures" / "x-accuracy.png").exists()


@pytest.mark.parametrize(("options", "node"), [({}, "b"), ({"strengths": True}, "slow")])
def test_truth_and_methods_follow_lengths(run, tmp_path, options, node):
    file = tmp_path / "net.csv"
    file.write_text("source,target,ms\na,slow,100\nslow,z,100\na,b,1\nb,z,1\n")
    knowing = {"name": lambda graph, source, target: {node: 1}, "label": "knowing"}
    table = run(
        graph={"path": str(file), "weight": "ms"},
        pairs=[["a", "z"]],
        missing=0,
        removal=0,
        methods=["network", "network-degree", knowing],
        **options,
    )
    assert table["precision"].tolist() == [1, 1, 1] and (table["true_nodes"] == 1).all()


def test_of_repeated_strengths_a_path_takes_the_strongest(run, tmp_path):
    file = tmp_path / "net.csv"
    file.write_text("source,target,flow\na,b,1\nb,a,9\nb,z,9\na,c,3\nc,z,3\n")
    options = {"pairs": [["a", "z"]], "missing": 0, "removal": 0, "strengths": True}
    graph = {"path": str(file), "weight": "flow"}
    table = run(graph=graph, methods=[lambda *_: {"b": 1}], **options)
    assert table["precision"].tolist() == [1]


def test_a_method_that_ignores_direction_fails_on_a_users_directed_graph(run):
    graph = {"generator": lambda: CHAIN}
    with pytest.raises(geodesica.IncompleteError, match="direction"):
        run(graph=graph, pairs=[[0, 2]], missing=0, methods=["mds"])


def test_any_two_linked_nodes_are_asked_about_and_completion_leads_degree(run):
    graph = SMALL | {"nodes": 1000, "temperature": 0.3}
    methods = ["completion", "degree"]
    table = run(graph=graph, missing=0.85, pairs=80, pairs_from="linked", methods=methods)
    means = table[~table["ends_on_map"]].groupby("method")["precision"].agg(["mean", "size"])
    assert means["size"].min() > 20
    assert means["mean"]["completion"] > means["mean"]["degree"] + 0.04


def test_the_calibration_study_drops_no_pair(run, tmp_path):
    chain = write_links(Graph.from_links(12, range(11), range(1, 12)), tmp_path / "chain.txt")
    table = run(study="path-probabilities", graph=chain, missing=0, pairs=60)
    inside = table.groupby("pair")["true"].sum()
    assert len(inside) == 60 and inside.min() == 0 and inside.max() >= 8
    assert (table["probability"] - table["true"]).abs().max() < 0.01


def test_a_collectors_routes_serve_as_observed_and_take_no_option_in_vain(run, tmp_path):
    (tmp_path / "all.txt").write_text("1 2\n2 3\n3 4\n4 5\n1 5\n")
    routes = tmp_path / "routes.txt"
    routes.write_text(
        "TABLE_DUMP2|1400000000|B|10.0.0.1|1|192.0.2.0/24|1 2 3|IGP|10.0.0.1|0|0||NAG||\n"
    )
    options = {"graph": str(tmp_path / "all.txt"), "missing": 0.6, "pairs": 5, "methods": "degree"}
    table = run(observed=str(routes), **options)
    assert {*table.source.astype(str), *table.target.astype(str)} <= {"1", "2", "3"}
    with pytest.raises(InputError, match="transform"):
        run(observed={"path": str(routes), "transform": "rewire"}, **options)


def test_a_fuller_source_may_only_add_to_the_observed_graph(run, tmp_path):
    (tmp_path / "seen.txt").write_text("a b\nb c\nc d\n")
    (tmp_path / "more.txt").write_text("a c\nc elsewhere\n")
    files = {"graph": str(tmp_path / "more.txt"), "observed": str(tmp_path / "seen.txt")}

    def sizes(scores, true_nodes, graph, full_graph):
        return {
            "nodes": full_graph.node_count,
            "all": full_graph.link_count,
            "seen": graph.link_count,
        }

    table = run(
        **files, missing=0.25, extend_observed=True, pairs=1, methods="degree", measures=[sizes]
    )
    assert table[["nodes", "all", "seen"]].values.tolist() == [[4, 4, 3]]
