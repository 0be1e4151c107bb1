import numpy as np
import pandas as pd
import pytest

import geodesica
from tasks.io.graphml import link_rows
from tasks.protocol.study import Results
from tasks.sources.generate import generate_graph
from tasks.studies.cases import mean_over_replicates
from tasks.support.errors import InputError


def run(folder, campaign, **overrides):
    return geodesica.run(campaign, out=folder, serial=True, overrides=overrides)


def one(experiment):
    return {"name": "small", "experiments": {"e": experiment}}


def test_a_series_fills_in_each_time(tmp_path):
    graph, truth = generate_graph(120, temperature=0.2)
    years = [link_rows(graph).iloc[year:].assign(year=year) for year in (1, 2)]
    pd.concat(years).to_csv(tmp_path / "links.csv", index=False)
    sizes = pd.DataFrame({"node": graph.labels, "size1": -truth.r, "size2": truth.r})
    sizes.to_csv(tmp_path / "sizes.csv", index=False)
    series = {
        "study": "map-series",
        "times": [1, 2],
        "graph": {"path": str(tmp_path / "links.csv"), "where": ["year={time}"]},
        "node_data": [{"path": str(tmp_path / "sizes.csv"), "columns": {"size": "size{time}"}}],
        "attributes": ["size"],
        "follow": [3],
    }
    tables = run(tmp_path / "out", one(series))
    assert np.sign(tables["e-correlations"].pearson).tolist() == [-1, 1]
    assert set(tables["e-trajectories"].query("followed").node) == {"3"}
    assert (tmp_path / "out" / "figures" / "e-trajectories.png").exists()


def test_a_series_of_one_unchanging_graph_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"needs \{time\}"):
        run(tmp_path, one({"study": "map-series", "times": [1, 2], "graph": "as-22july06"}))


@pytest.mark.slow
def test_geometric_or_not(tmp_path):
    fit = run(tmp_path, "geometric-or-not", samples=1)["fit"]
    assert (fit.verdict == "not geometric").tolist() == fit.graph.str.contains("rewired").tolist()


def test_directed_recovery_finds_both_sides_when_they_are_independent(tmp_path):
    small = {"replicates": 1, "graph.angle_agreement": 0}
    scores = run(tmp_path, "directed-recovery", **small)["recovery"]
    assert scores.side.tolist() == ["out", "in"]
    assert scores.angle_correlation.min() >= 0.9


@pytest.mark.slow
def test_directed_networks_beat_degrees(data, tmp_path):
    tables = run(tmp_path, "directed-networks", replicates=1, samples=1)
    auc = tables["fit-prediction"].set_index(["predictor", "graph"])
    assert (auc.held_out_auc["map"] > auc.held_out_auc["degrees"]).all()
    assert auc.held_out_auc["map", "C. elegans"] >= 0.84
    for graph, floor in {"C. elegans": 0.92, "email": 0.94, "energy trade": 0.88}.items():
        assert auc.in_sample_auc["map", graph] >= floor
    assert tables["fit"].links.tolist()[:2] == [2194, 5783]
    assert tables["backbone"].chosen.sum() == 2


@pytest.mark.slow
def test_directed_neurons_share_information_with_ganglia(data, tmp_path):
    tables = run(tmp_path, "directed-neurons", replicates=1)
    assert tables["neurons-nodes"].group.notna().sum() > 270
    assert (tables["neurons-sectors"].p_value < 0.01).all()


@pytest.mark.slow
def test_directed_trade_puts_large_economies_in_the_centre(data, tmp_path):
    times = {"manufacturing.times": [1986, 2006], "migration.times": [2000, 2005]}
    tables = run(tmp_path, "directed-trade", **times)
    for name in "manufacturing", "energy", "energy-2015":
        assert tables[f"{name}-correlations"].query("attribute == 'log GDP'").pearson.max() < -0.5


@pytest.mark.slow
def test_each_case_of_a_fit_gets_a_verdict_and_a_picture(tmp_path):
    fit = {
        "study": "fit-report",
        "graph": {"generator": "hyperbolic", "nodes": 200, "temperature": 0.2},
        "held_out": 0.4,
        "samples": 1,
        "sweep": {"graph.transform": [None, "rewire"]},
    }
    assert run(tmp_path, one(fit))["e"].verdict.tolist() == ["geometric", "not geometric"]
    assert len(list((tmp_path / "figures").glob("e-fit*.png"))) == 2


def test_p_values_are_never_averaged():
    table = pd.DataFrame({"replicate": [0, 1], "pearson": [0.2, 0.4], "p_value": [0.001, 0.08]})
    means = mean_over_replicates(Results({"": table}, (), {}), "")
    assert means.to_dict("records") == [{"pearson": pytest.approx(0.3), "largest_p_value": 0.08}]
