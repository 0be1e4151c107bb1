import numpy as np
import pandas as pd
import pytest

import geodesica
from tasks.api.graphs import remove_links
from tasks.figures.arrangement import Arrangement
from tasks.geometry.hyperbolic import angle_between
from tasks.geometry.map_files import save_map
from tasks.graph.graph import Graph
from tasks.paths.evaluation import scoring
from tasks.paths.trials import draw_trials
from tasks.paths.truth import draw_pair
from tasks.protocol.stages import Stage, substitute
from tasks.sources.generators.hyperbolic import RandomHyperbolic
from tasks.studies.paths import removal_stages
from tasks.studies.paths.summaries import with_zipped_axis
from tasks.support.errors import InputError

GRAPH, TRUE_MAP = RandomHyperbolic(nodes=300, mean_degree=8, temperature=0.3).graph_and_map(0)
CHAIN = Graph.from_links(9, range(8), range(1, 9), directed=True)
SMALL = {"generator": "hyperbolic", "nodes": 300, "mean_degree": 8}


def compute(described):
    return substitute(described, Stage, lambda each: each.function(**compute(each.arguments)))


def rows_of(**options):
    """The study's rows, computed without the runner."""
    case = removal_stages.LinkRemoval.model_validate({"graph": SMALL, "pairs": 30} | options)
    rows = []
    for output in removal_stages.outputs(case):
        arguments = dict(output.rows.arguments)
        truth = arguments.pop("truth")
        drawing, arguments = compute([dict(truth.arguments), arguments])
        for item in range(case.pairs):
            true = {key: np.atleast_1d(each) for key, each in draw_pair(item, **drawing).items()}
            rows.append(output.columns | scoring.measure_pair(item, true, **arguments))
    return case, pd.DataFrame(rows)


def run(out, **options):
    experiment = {"study": "link-removal", "pairs": 10} | options
    return geodesica.run({"experiments": {"x": experiment}}, out=out, serial=True)["x"]


def write_links(graph, path):
    np.savetxt(path, np.column_stack(graph.links()), fmt="%d")
    return str(path)


def test_the_protocol_from_first_principles():
    seen = []

    def spy(graph, source, target):
        seen.append(graph)
        return np.where(graph.degrees > 1, np.arange(300) + graph.degrees * 300, np.nan)

    case, table = rows_of(missing=0.7, methods=[spy, "network"])
    full, trials = compute([case.full_stage(), case.trials_stage()])
    observed = seen[0]
    assert full.attributes and not observed.attributes
    assert observed.link_count == full.link_count - round(0.7 * full.link_count)
    ours, theirs = (rows[["source", "target"]].values for _, rows in table.groupby("method"))
    assert (ours == theirs).all()
    core = observed.largest_component()
    assert np.isin(ours.astype(int), core).all() and (table["on_map"] == len(core) / 300).all()
    for row in table.head(30).itertuples():
        pair = [int(row.source), int(row.target)]
        true = np.flatnonzero(trials.relevance(*pair) > 0.05)
        scores = spy(observed, *pair)
        scores[pair] = np.nan
        top = np.argsort(-scores)[: min(len(true), np.isfinite(scores).sum())]
        assert row.true_nodes == len(true) > 0
        assert row.precision == pytest.approx(np.isin(top, true).sum() / len(true))


def test_a_method_that_knows_the_truth_scores_one():
    case, _ = rows_of(pairs=1, methods=["degree"])
    trials = compute(case.trials_stage())
    _, table = rows_of(methods=[lambda _, source, target: trials.relevance(source, target)])
    np.testing.assert_allclose(table[["precision", "average_precision"]], 1)


def test_fixed_pairs_stay_and_score_0_off_the_map():
    low, high = (rows_of(missing=q, pairs_from="full", methods=["geodesic"])[1] for q in (0.1, 0.8))
    assert low[["source", "target"]].equals(high[["source", "target"]])
    off = high[~high["ends_on_map"]]
    assert 0 < len(off) < 30 and not off[["precision", "average_precision"]].any(axis=None)


def test_pairs_lie_at_the_angle_asked_for():
    case, table = rows_of(angle=1.0, methods=["degree"])
    theta = compute(case.full_stage()).attributes["theta"]
    apart = angle_between(theta[table["source"].astype(int)], theta[table["target"].astype(int)])
    assert apart == pytest.approx(1, abs=0.1)


def test_noise_destroys_the_geodesics_lead():
    variants = [{"name": "geodesic", "noise": noise} for noise in (0, 1)]
    means = rows_of(methods=variants)[1].groupby("method.noise")["precision"].mean()
    assert means[0] > 2 * means[1]


def test_a_rewired_graph_is_the_one_that_is_true_and_damaged():
    plain, control = (
        removal_stages.LinkRemoval(graph=SMALL, rewire=each) for each in (False, True)
    )
    first, full, observed = compute(
        [plain.full_stage(), control.full_stage(), control.observed_stage()]
    )
    assert (first.degrees == full.degrees).all()
    assert (observed.to_scipy() * full.to_scipy()).nnz == 2 * observed.link_count
    assert (observed.to_scipy() * first.to_scipy()).nnz < observed.link_count


def test_pairs_without_path_nodes_are_redrawn_and_counted():
    sparse = remove_links(GRAPH, 0.5)
    trials, core = draw_trials(sparse), sparse.largest_component()
    assert sum(draw_pair(item, trials, core, 0.2, 0)["redrawn"] for item in range(20)) > 0
    with pytest.raises(InputError, match="Lower 'threshold'"):
        draw_pair(0, draw_trials(sparse, trials=1, removal=1), core, 0.05, 0)


def test_a_new_method_computes_only_its_own_rows(tmp_path):
    first = run(tmp_path, graph=SMALL, methods=["geodesic"])
    both = {"graph": SMALL, "methods": ["geodesic-exact", "geodesic"]}
    campaign = {"experiments": {"x": {"study": "link-removal", "pairs": 10} | both}}
    stages = geodesica.plan(campaign, out=tmp_path).query("to_run > 1")
    assert stages["stage"].tolist() == ["measure pair [ExactGeodesic]"]
    second = run(tmp_path, **both)
    pd.testing.assert_frame_equal(second.tail(10).reset_index(drop=True), first)


def test_own_method_and_embedder_and_another_tools_map(tmp_path, monkeypatch):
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
    table = run("out", graph=graph, observed=observed, missing=0.5, methods=methods)
    precision = table.pivot(index="pair", columns="method", values="precision")
    assert precision["mine"].equals(precision["degree"])
    assert precision["file"].equals(precision["geodesic embedder=mapped"])
    with pytest.raises(InputError, match="has seen links"):
        run("out", graph=graph, methods=methods)
    with pytest.raises(InputError, match="has seen links"):
        run("out", graph=graph, methods=methods, missing=0, spurious=0.5)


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
def test_mistakes_are_refused_before_anything_runs(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        run(tmp_path / "out", **{"graph": SMALL} | options)
    assert not (tmp_path / "out").exists()


def test_a_graph_with_one_link_left_is_still_reported(tmp_path):
    table = run(tmp_path, graph=SMALL, missing=0.999, methods=["degree"], pairs=3)
    assert table["removals"].isna().all() and (tmp_path / "figures" / "x-accuracy.png").exists()


def test_zipped_options_share_an_axis():
    table = pd.DataFrame({"missing": [0.1, 0.7] * 2, "t": [2, 6] * 2, "spurious": [0, 0, 1, 1]})
    joined, layout = with_zipped_axis(table, Arrangement("missing", ["t", "spurious"]))
    assert layout.panels == ["spurious"] and joined[layout.along][1] == "0.7 / 6"


@pytest.mark.parametrize(("options", "node"), [({}, "b"), ({"strengths": True}, "slow")])
def test_truth_and_methods_follow_lengths(tmp_path, options, node):
    file = tmp_path / "net.csv"
    file.write_text("source,target,ms\na,slow,100\nslow,z,100\na,b,1\nb,z,1\n")
    knowing = {"name": lambda graph, source, target: {node: 1}, "label": "knowing"}
    table = run(
        tmp_path / "out",
        graph={"path": str(file), "weight": "ms"},
        pairs=[["a", "z"]],
        missing=0,
        removal=0,
        methods=["network", "network-degree", knowing],
        **options,
    )
    assert table["precision"].tolist() == [1, 1, 1] and (table["true_nodes"] == 1).all()


def test_of_repeated_strengths_a_path_takes_the_strongest(tmp_path):
    file = tmp_path / "net.csv"
    file.write_text("source,target,flow\na,b,1\nb,a,9\nb,z,9\na,c,3\nc,z,3\n")
    options = {"pairs": [["a", "z"]], "missing": 0, "removal": 0, "strengths": True}
    graph = {"path": str(file), "weight": "flow"}
    table = run(tmp_path / "out", graph=graph, methods=[lambda *_: {"b": 1}], **options)
    assert table["precision"].tolist() == [1]


def test_a_method_that_ignores_direction_fails_on_a_users_directed_graph(tmp_path):
    graph = {"generator": lambda: CHAIN}
    with pytest.raises(geodesica.IncompleteError, match="direction"):
        run(tmp_path, graph=graph, pairs=[[0, 2]], missing=0, methods=["mds"])


def test_any_two_linked_nodes_are_asked_about_and_completion_leads_degree():
    graph = SMALL | {"nodes": 1000, "temperature": 0.3}
    methods = ["completion", "degree"]
    _, table = rows_of(graph=graph, missing=0.85, pairs=80, pairs_from="linked", methods=methods)
    means = table[~table["ends_on_map"]].groupby("method")["precision"].agg(["mean", "size"])
    assert means["size"].min() > 20
    assert means["mean"]["completion"] > means["mean"]["degree"] + 0.04


def test_the_calibration_study_drops_no_pair(tmp_path):
    chain = write_links(Graph.from_links(12, range(11), range(1, 12)), tmp_path / "chain.txt")
    table = run(tmp_path / "out", study="path-probabilities", graph=chain, missing=0, pairs=60)
    inside = table.groupby("pair")["true"].sum()
    assert len(inside) == 60 and inside.min() == 0 and inside.max() >= 8
    assert (table["probability"] - table["true"]).abs().max() < 0.01


def test_a_fuller_source_may_only_add_to_the_observed_graph(tmp_path):
    (tmp_path / "seen.txt").write_text("a b\nb c\nc d\n")
    (tmp_path / "more.txt").write_text("a c\nc elsewhere\n")
    files = {"graph": str(tmp_path / "more.txt"), "observed": str(tmp_path / "seen.txt")}
    case = removal_stages.LinkRemoval(**files, missing=0.25, extend_observed=True)
    full, observed = compute([case.full_stage(), case.observed_stage()])
    assert (full.node_count, full.link_count, observed.link_count) == (4, 4, 3)
