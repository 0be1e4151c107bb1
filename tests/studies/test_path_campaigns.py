"""Each shipped path-finding campaign at a small scale, and the quickstart in full."""

import pandas as pd
import pytest
import yaml

from tasks.support.files import PROJECT_ROOT
from tasks.support.statistics import summarise

SMALL = "graph={generator: hyperbolic, nodes: 120, mean_degree: 8}"
CAMPAIGNS = {
    "pair-up-close": [SMALL, "replicates=1"],
    "collateral-damage": [SMALL, "replicates=1", "sources=5"],
    "missing-links": [SMALL, "pairs=3", "missing=0.5"],
    "noise-and-dimensions": ["graph={generator: hyperbolic, nodes: 30, mean_degree: 5}", "pairs=3"],
    "exponent-and-temperature": [
        "pairs=3",
        "graph.nodes=120",
        "graph.exponent=[2.1, 2.9]",
        "graph.temperature=[0.1, 0.9]",
        "landmarks=[{generator: hyperbolic, nodes: 200, label: model}]",
    ],
    "spurious-links": [
        SMALL,
        "pairs=3",
        "replicates=1",
        "spurious=0.2",
        "with-missing.missing=0.5",
    ],
    "biased-losses": [SMALL, "pairs=3", "replicates=1", "missing=0.5"],
    "sceptics-controls": [
        SMALL,
        "pairs=3",
        "replicates=1",
        "missing=0.5",
        "removal=0.3",
        "definition.threshold=[0.01, 0.2]",
    ],
}
ON_REAL_DATA = {
    "missing-links-pgp": ["pairs=3", "missing=0.9"],
    "missing-links-ppi": ["pairs=3", "missing=0.9"],
    "missing-links-directed": ["pairs=3", "missing=0.9", "replicates=1"],
}


def run(cli, name, out, settings=()):
    done = cli("run", name, "--serial", "--out", out, *(f"--set={each}" for each in settings))
    assert done.status == 0, done.err
    shipped = yaml.safe_load((PROJECT_ROOT / "experiments" / f"{name}.yaml").read_text("utf-8"))
    for experiment, options in shipped["experiments"].items():
        table = pd.read_parquet(out / "tables" / f"{experiment}.parquet")
        assert list(out.glob(f"figures/{experiment}-*.png"))
        if "methods" in options:
            assert table["method"].nunique() == len(options["methods"])
        if "precision" in table:
            assert table["precision"].between(0, 1).all() and table["precision"].any()
    return table


@pytest.mark.slow
@pytest.mark.parametrize("name", CAMPAIGNS)
def test_campaign_runs_small(cli, tmp_path, name):
    assert len(run(cli, name, tmp_path, CAMPAIGNS[name]))


@pytest.mark.slow
@pytest.mark.parametrize("name", ON_REAL_DATA)
def test_campaign_runs_small_on_its_own_data(cli, tmp_path, data, name):
    assert len(run(cli, name, tmp_path, ON_REAL_DATA[name]))


@pytest.mark.slow
def test_quickstart_finds_path_nodes_at_every_rate(cli, tmp_path):
    run(cli, "quickstart", tmp_path)
    table = pd.read_parquet(tmp_path / "tables" / "precision.parquet")
    means = summarise(table, "precision", ["method", "missing"]).set_index(["method", "missing"])
    assert (means.loc["geodesic", "high"] >= 0.45).all()
    assert means.loc[("geodesic", 0.9), "mean"] >= 1.5 * means.loc[("network", 0.9), "mean"]
