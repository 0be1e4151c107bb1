from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest

from tasks.api.routes import check_routes
from tasks.graph.damage import thin_links
from tasks.routing import detector
from tasks.routing.as_paths import AsPaths
from tasks.routing.baseline import (
    Baseline,
    learn_from,
    load_baseline,
    read_clean_routes,
    save_baseline,
)
from tasks.routing.evidence import LIKENESS, Hops, RouteEvidence, Usage
from tasks.routing.history import History
from tasks.routing.judge import Judge, Totals
from tasks.routing.origins import read_allow_list
from tasks.routing.scoring import scorer_for
from tasks.routing.topology import CUSTOMER, PROVIDER, Topology
from tasks.support.learner import Forest, _binned, fit_learner
from tests.routing.internet import clean_routes, small_internet

FORGED, MIDDLE, LEAK = "100 10 1 2 14 330", "100 10 1 2 14 21 330", "100 10 120 11 1 2"


@cache
def world():
    """The topology lacks a fifth of the stubs' links, as it would lack new customers."""
    topology, network_map = small_internet()
    graph = topology.graph
    stubs = graph.labels[graph.links()[1]].astype(int)
    thin = Topology(graph.keep_links((stubs < 100) | (stubs % 5 != 2)), topology.relationships)
    scorer = scorer_for(thin, network_map)
    clean = read_clean_routes(scorer, clean_routes(1500), 0.01)
    return clean.history, clean.paths


@pytest.fixture(scope="module")
def learnt():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(detector, "FEWEST_UNSEEN_LINKS", 20)
        patch.setattr(detector, "_FORGERIES", dict.fromkeys(detector._FORGERIES, 200))
        patch.setattr(detector, "_LEAKS", {"leak": 300})
        return learn_from(*world(), false_alarms=0.02, seed=1).judge


def judged(learnt, paths, allow=()):
    judge = replace(learnt, allowed=read_allow_list(allow))
    texts = [each if isinstance(each, str) else " ".join(map(str, each)) for each in paths]
    return judge.judge(pd.DataFrame({"path": texts, "prefix": ""}), Totals())


def test_alarms_name_the_attackers_hop_and_the_evidence(learnt):
    table = judged(learnt, [FORGED, MIDDLE, LEAK, "100 10 1 2 14 182", "100 10 5000", ""])
    assert table["verdict"].tolist() == ["suspicious"] * 3 + ["ok"] * 2 + ["unscorable"]
    assert table["hop"].tolist()[:3] == ["14 330", "14 21", "10 120 11"]
    assert any(clue.words[:20] in table["reason"][0] for clue in learnt.detector.links.clues)
    assert table["reason"][2].startswith("valley")


def test_new_routes_raise_the_chosen_share_of_alarms(learnt):
    assert 0.005 < (judged(learnt, clean_routes(1500, seed=1))["verdict"] != "ok").mean() < 0.04


def test_the_allow_list_excuses_a_learnt_alarm_and_no_other(learnt):
    table = judged(learnt, [FORGED, LEAK, MIDDLE], allow=["14 330", "120"])
    assert table["verdict"].tolist() == ["allowed", "allowed", "suspicious"]


def test_a_baseline_changes_no_verdict_on_a_loop_that_it_does_not_know(learnt):
    paths = [
        "100 10 120 11 1 10",
        "100 10 5000 14 5000",
        "5000 10 5000",
        "23456 10 1",
        "100 10 1 2 14 330 14 21",
    ]
    default = judged(Judge(History(learnt.scorer)), paths)
    assert set(default["verdict"]) == {"suspicious", "unscorable"}
    pd.testing.assert_frame_equal(judged(learnt, paths), default)
    assert judged(learnt, ["1 10 1"])["verdict"][0] != "unscorable"


def test_a_route_scores_the_same_in_any_company(learnt):
    paths = [FORGED, LEAK, *clean_routes(5)]
    alone = [judged(learnt, [path])["score"][0] for path in paths]
    assert judged(learnt, paths)["score"].tolist() == alone


def test_a_saved_detector_gives_the_same_verdicts(learnt, tmp_path):
    save_baseline(Baseline(learnt, 0.02, ()), tmp_path / "saved")
    loaded = load_baseline(tmp_path / "saved", learnt.scorer.topology).judge
    paths = [FORGED, MIDDLE, LEAK, "10 120 11", *clean_routes(200, seed=2)]
    pd.testing.assert_frame_equal(judged(loaded, paths), judged(learnt, paths))


def test_a_forest_answers_as_its_learner():
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(2, 600, 4)).round(1) * [1, 0, 10, 1]
    learner = fit_learner(
        rows[0], rows[0, :, 0] * rows[0, :, 2] > rng.normal(size=600), seed=0, trees=20
    )
    forest = Forest.of(learner)
    own = learner.trees.decision_function(_binned(2 * rows[1], learner.edges))
    np.testing.assert_allclose(forest.log_odds(2 * rows[1]), own)
    assert forest.is_sound(4) and not forest._replace(left=forest.left * 0).is_sound(4)


def test_other_observers_keep_the_default_score(learnt):
    paths = AsPaths.of([[10, 1, 2, 14, 330], [10, 120, 11], [1, 2, 14, 181]])
    default = learnt.scorer.score(paths).score * learnt.detector.default_scale
    np.testing.assert_allclose(learnt.detector.score(paths).score, default)


def test_a_topology_with_every_link_of_the_baseline_still_flags_new_ones(monkeypatch):
    monkeypatch.setattr(detector, "_LEAKS", {"leak": 300})
    found = learn_from(History(scorer_for(*small_internet())), world()[1], 0.02, seed=1).judge
    assert found.detector.links is None
    paths = AsPaths.of([list(map(int, path.split())) for path in (FORGED, LEAK)])
    assert (found.detector.score(paths).score > found.thresholds.at(paths.lengths)).all()


def test_without_relationships_a_baseline_is_learnt_unless_a_threshold_is_set(monkeypatch, caplog):
    monkeypatch.setattr(detector, "_LEAKS", {"leak": 300})
    monkeypatch.setattr("tasks.routing.scoring._PROVIDER_RATIO", 3)
    topology, network_map = small_internet()

    def check(**options):
        paths = [FORGED, LEAK, "1 2 14 181"]
        return check_routes(topology.graph, paths, network_map=network_map, **options).table

    baseline = clean_routes(1200)
    assert check(baseline=baseline)["verdict"].tolist() == ["suspicious", "suspicious", "ok"]
    assert "learnt" in caplog.text and "rescaled" in caplog.text
    assert check(baseline=baseline, threshold=15).equals(check(threshold=15))


def test_a_small_baseline_only_sets_thresholds():
    history, paths = world()
    found = learn_from(history, paths.take(np.arange(500)), false_alarms=0.02, seed=1)
    assert found.judge.detector is None and "1,000" in found.remarks[1]


def test_usage_counts_the_other_origins():
    usage = Usage.of(AsPaths.of([[1, 2, 3], [0, 1, 2, 3], [1, 2, 4], [1, 2]]))
    origins, ones = np.array([3, 9, 2]), np.ones(3, int)
    assert usage.others(origins, 2 * ones).tolist() == [1, 2, 2]
    assert usage.others(origins, ones, 2 * ones).tolist() == [2, 3, 2]
    assert usage.others(origins, ones, 2 * ones, 3 * ones).tolist() == [0, 1, 1]


def test_the_likeness_kernel_equals_the_definitions():
    topology, placed = small_internet()
    graph = thin_links(topology.graph, 0.1, seed=1)
    scorer, rng = (
        scorer_for(Topology(graph, topology.relationships), placed),
        np.random.default_rng(0),
    )
    pairs = AsPaths.of(
        np.vstack([rng.integers(size, size=(60, 2)) for size in (20, 60, 255)]).tolist()
    )
    hops = Hops.of(pairs, np.zeros(len(pairs.numbers)), pairs.links())
    found = RouteEvidence.of(scorer, Usage.of(pairs)).of_links(hops)[list(LIKENESS)].to_numpy()
    links, numbers = graph.to_scipy().toarray(), graph.labels.astype(int).to_numpy()
    roles = np.full(links.shape, -1)
    roles[links > 0] = scorer.relations
    degrees = np.maximum(graph.degrees, 1)
    cosine = links @ links / np.sqrt(np.outer(degrees, degrees))
    walks = np.linalg.matrix_power(links / degrees[:, None], 3)
    angles = abs(np.angle(np.exp(1j * np.subtract.outer(placed.theta, placed.theta))))
    for row, (a, b) in zip(found, pairs.numbers.reshape(-1, 2), strict=True):
        own, theirs = links[a] > 0, links[b] > 0
        gaps = abs(numbers[own] - numbers[b])
        expected = [
            np.sum(own & theirs),
            np.sum((own & theirs) / degrees),
            np.sum((roles[a] == CUSTOMER) & (roles[b] == PROVIDER)),
            np.sum((roles[a] == PROVIDER) & (roles[b] == PROVIDER)),
            cosine[a, theirs].max(initial=0),
            cosine[a, theirs].sum() / degrees[b],
            walks[a, b],
            angles[a, theirs].min(initial=np.pi),
            np.sum(angles[b, own] < 0.1) / degrees[a],
            np.sum(gaps < 1024) / degrees[a],
            gaps.min(initial=2**32) * degrees[a],
        ]
        np.testing.assert_allclose(row, expected, atol=1e-9)
