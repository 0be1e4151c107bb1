import numpy as np
import pandas as pd
import pytest

from tasks.graph.transform import Transform
from tasks.routing.as_paths import AsPaths, clean_paths
from tasks.routing.detector import calibrate
from tasks.routing.scoring import scorer_for
from tasks.routing.topology import CUSTOMER, PEER, PROVIDER, UNKNOWN, read_topology
from tasks.studies.routing.stages import detection, signals_of
from tests.routing.internet import clean_routes, small_internet
from tests.routing.oracle import score_of


def test_the_kernel_equals_the_definitions():
    topology, network_map = small_internet()
    scorer, graph, rng = scorer_for(topology, network_map), topology.graph, np.random.default_rng(1)
    paths = [*clean_routes(30), [1, 10, 120, 11, 121], [1, 2, 3], [10, 100, 21, 200]]
    for _ in range(200):
        walk = [rng.integers(graph.node_count)]
        for _ in range(rng.integers(1, 8)):
            walk.append(rng.choice(graph.neighbours(walk[-1]) if rng.random() < 0.7 else 255))
        if len(set(walk)) > 1:
            paths.append(graph.labels[list(dict.fromkeys(walk))].astype(int).tolist())
    scores, relations = scorer.score(AsPaths.of(paths)), topology.relations()
    expected = [score_of(graph, relations, network_map, graph.positions(path)) for path in paths]
    np.testing.assert_allclose(np.column_stack([scores.stretch, scores.score]), expected, rtol=1e-9)


def test_signals_count_unseen_links_and_valleys():
    paths = AsPaths.of([[100, 10, 1], [10, 120, 11], [1, 2, 3], [1, 10, 300, 20, 3], [1, 999]])
    signals = signals_of(scorer_for(*small_internet()), paths)
    np.testing.assert_equal(signals["unseen-links"], [0, 0, 0, 1, 1])
    np.testing.assert_equal(signals["valleys"], [0, 1, 1, 1, 0])


@pytest.mark.parametrize(
    ("text", "hops", "fault"),
    [
        ("7 7 7 8 4199999999 4199999999", [7, 8, 4199999999], ""),
        ("AS7,as8\t1.10 i", [7, 8, 65546], ""),
        ("[7, 8]", [7, 8], ""),
        ("7 8 {8}", [7, 8], ""),
        ("7 8 {9,10}", [7, 8], ""),
        ("(65001 65002) [65003,65004] 7 8", [7, 8], ""),
        ("7 64512 8 4200000000 65001", [7, 8, 65001], ""),
        ("7 {9,10} 8", [], "AS set"),
        ("7 8 9 8", [7, 8, 9, 8], "loop: AS8"),
        ("7 23456", [7, 23456], "placeholder"),
        ("7 7", [7], "too short"),
        ("", [], "too short"),
        ("7 4294967296", [], "malformed"),
        ("7 {8", [], "malformed"),
        ("7 -8", [], "malformed"),
    ],
)
def test_cleaning(text, hops, fault):
    cleaned = clean_paths(pd.Series(["1 7", text, "8 2"]), known=pd.Index([65001]))
    assert [cleaned.paths[path].tolist() for path in range(3)] == [[1, 7], hops, [8, 2]]
    assert cleaned.faults[1].startswith(fault)
    assert bool(cleaned.faults[1]) == bool(fault)


@pytest.mark.parametrize(
    "text",
    [
        "1|2|-1|bgp\n2|3|0|bgp,mlp\n3|4|-1|bgp\n4|3|-1|bgp\n",
        "# FromNodeId\tToNodeId\tRelationship\n1\t2\t1\n2\t1\t-1\n2\t3\t0\n3\t4\t2\n",
    ],
)
def test_relationships_in_caidas_and_snaps_opposite_conventions(tmp_path, text):
    (tmp_path / "rel.txt").write_text(text)
    relations = read_topology(tmp_path / "rel.txt")[0].relations()
    assert relations.tolist() == [CUSTOMER, PROVIDER, PEER, PEER, UNKNOWN, UNKNOWN]


def test_thresholds_hold_the_rate_overall_and_thrice_it_at_any_length():
    rng = np.random.default_rng(0)
    lengths = rng.choice([3, 4, 8], (2, 200_000), p=[0.5, 0.45, 0.05])
    scores = rng.normal(lengths / 2)
    flagged = scores[1] > calibrate(scores[0], lengths[0], 0.01).at(lengths[1])
    assert flagged.mean() == pytest.approx(0.01, abs=0.001)
    assert flagged[lengths[1] == 8].mean() == pytest.approx(0.03, abs=0.007)


def test_a_tied_signal_gets_its_whole_share_of_false_alarms():
    clean = np.repeat([0.0, 1.0], [96, 4])
    assert detection(clean, clean, 0.01) == pytest.approx(0.01)
    assert detection(clean, np.array([1.0, 2.0]), 0.01) == pytest.approx((0.25 + 1) / 2)


def test_relationships_follow_aliases_filters_and_transforms(tmp_path):
    class Unchanged(Transform):
        def apply(self, graph):
            return graph

    (tmp_path / "rel.csv").write_text("source,target,rel,year\n1,2,0,2005\n1,2,-1,2006\n")
    (tmp_path / "new.csv").write_text("old,new\n2,5\n")
    options = {"aliases": tmp_path / "new.csv", "where": "year=2006", "transform": Unchanged()}
    topology = read_topology(tmp_path / "rel.csv", **options)[0]
    assert topology.relations().tolist() == [CUSTOMER, PROVIDER]
