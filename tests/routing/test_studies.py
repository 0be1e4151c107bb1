from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
import yaml

from tasks.protocol.study import Results
from tasks.routing.records import path_text
from tasks.routing.scoring import scorer_for
from tasks.routing.topology import Topology
from tasks.studies.routing import route_attacks
from tasks.studies.routing.route_attacks import draw_paths
from tasks.studies.routing.route_incident import incident_paths
from tasks.studies.routing.stages import signals_of, thin_topology
from tasks.support.errors import InputError
from tasks.support.files import PROJECT_ROOT
from tests.io.samples import saved
from tests.routing.internet import clean_routes, small_internet

ROUTES = pd.DataFrame({"path": [path_text(path) for path in clean_routes(300)]})


def test_each_attack_adds_only_its_own_flaw_to_held_out_paths():
    topology, network_map = small_internet()
    attacks = ["forged-link", "swapped-origin", "forged-middle", "near-forged-link", "leak"]
    drawn = draw_paths(topology, ROUTES, attacks, 40, seed=1)
    assert not set(drawn["calibration"].origins) & set(drawn["held-out"].origins)
    assert set(drawn["leak"].origins) <= set(drawn["held-out"].origins)
    scorer = scorer_for(topology, network_map)
    for attack, flaws in zip(attacks, [{(1, 0)}] * 4 + [{(0, 1)}], strict=True):
        signals = signals_of(scorer, drawn[attack])
        assert set(zip(signals["unseen-links"], signals["valleys"], strict=True)) == flaws
    near = scorer.nodes(drawn["near-forged-link"].numbers)
    for end in drawn["near-forged-link"].offsets[1:]:
        assert len(np.intersect1d(*map(topology.graph.neighbours, near[end - 2 : end])))


def test_chains_forge_two_links_and_dormant_numbers_are_not_in_the_topology():
    attacks = {"forged-chain": (2, 0), "dormant-origin": (1, 1), "dormant-chain": (2, 2)}
    drawn, scorer = (
        draw_paths(small_internet()[0], ROUTES, list(attacks), 40, seed=1),
        scorer_for(*small_internet()),
    )
    for attack, (links, unknown) in attacks.items():
        assert set(signals_of(scorer, drawn[attack])["unseen-links"]) == {links}
        assert np.sum(scorer.nodes(drawn[attack].numbers) < 0) == 40 * unknown


def test_leaks_need_relationships():
    with pytest.raises(InputError, match="relationships"):
        draw_paths(Topology(small_internet()[0].graph), ROUTES, ["leak"], 5, seed=1)


def test_a_removed_link_is_unseen_though_its_relationship_is_listed():
    topology, network_map = small_internet()
    thin = thin_topology(topology, 0.5, seed=1)
    paths = draw_paths(topology, ROUTES, [], 1, seed=1)["held-out"]
    kept = {
        frozenset(link)
        for link in np.array(thin.graph.labels, int)[np.transpose(thin.graph.links())]
    }
    lost = [
        sum(frozenset(link) not in kept for link in pairwise(paths[at])) for at in range(len(paths))
    ]
    assert signals_of(scorer_for(thin, network_map), paths)["unseen-links"].tolist() == lost


def test_with_earlier_routes_only_new_paths_through_the_culprit_are_hijacked():
    before = pd.DataFrame({"path": ["1 10 120", "1 10 100"], "prefix": ""})
    during = pd.DataFrame({"path": ["1 10 120 120", "10 120 11 121", "1 11"], "prefix": ""})
    table = incident_paths(scorer_for(*small_internet()), during, before, [120], {})
    assert dict(zip(table["path"], table["hijacked"], strict=True)) == {
        "1 10 120": False, "10 120 11 121": True,
    }  # fmt: skip


def test_a_case_without_a_swept_option_stays_in_the_report():
    rates = {"attack": "leak", "signal": "score", "caught": [0.5, 0.7], "false_alarm_rate": 0.01}
    table = pd.DataFrame({"embedder": [None, "mine"], "replicate": 0, "scorable": 1.0, **rates})
    caught, checks, *_ = route_attacks.present(Results({"": table}, ("embedder",), {}))
    assert caught.table["score"].tolist() == [0.5, 0.7] and len(checks.table) == 2


@pytest.mark.slow
def test_the_verdict_catches_forgeries_and_leaks_and_beats_each_plain_signal(cli, data, tmp_path):
    small = ["--set", "replicates=1", "--set", "missing=0", "--set", "paths=2000"]
    assert cli("run", "route-attacks", "--serial", "--out", tmp_path, *small).status == 0
    table = pd.read_parquet(tmp_path / "tables/attacks.parquet")
    caught = table.pivot_table("caught", "attack", "signal")
    verdict = caught.pop("score-by-length")
    assert verdict["forged-link"] >= 0.85 and verdict["swapped-origin"] >= 0.5
    assert caught["default-score"]["forged-link"] >= 0.75
    assert ((verdict > caught.drop(columns="score").max(axis=1)) | (verdict == 1)).all()
    assert table["false_alarm_rate"].between(0.003, 0.02).all()


@pytest.mark.slow
def test_telegrams_own_origins_flag_exactly_the_hijacked_paths(cli, data, tmp_path):
    outcome = cli("run", "telegram-hijack", "--serial", "--out", tmp_path, "--set", "replicates=1")
    assert outcome.status == 0
    table = pd.read_parquet(tmp_path / "tables/telegram.parquet")
    assert table["hijacked"].sum() > 200
    assert table["wrong_origin"].equals(table["hijacked"])
    assert (tmp_path / "figures/telegram-paths.png").exists()


@pytest.mark.slow
def test_real_hijacks_are_caught_and_clean_routes_keep_their_rate(cli, data, tmp_path):
    campaign = yaml.safe_load((PROJECT_ROOT / "experiments/real-hijacks.yaml").read_text())
    del campaign["experiments"]["jinx"]
    file, out = saved(tmp_path, yaml.safe_dump(campaign), "real.yaml"), tmp_path / "out"
    assert cli("run", file, "--serial", "--out", out, "--set", "replicates=1").status == 0
    hijacks, april, rib = (
        pd.read_parquet(out / f"tables/{name}.parquet") for name in campaign["experiments"]
    )
    forged = hijacks[hijacks["category"] == "forged_as_path"]
    assert len(hijacks) == 21 and forged["flagged"].mean() >= 0.5
    assert hijacks["unscorable"].max() < 0.02
    assert (hijacks["with_history"] >= 0.9).sum() == hijacks["with_history"].count() == 19
    assert april["flagged"].max() <= 0.04
    rates = rib.set_index("judged")["flagged"]
    assert rates["new prefixes"] <= 0.04 and rates["known prefixes"] <= 0.015
