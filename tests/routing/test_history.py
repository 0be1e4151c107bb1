"""What a prefix's past adds to a verdict, and the baseline that stores it."""

import json

import numpy as np
import pandas as pd
import pytest

from tasks.api.routes import check_routes
from tasks.routing.records import parse_prefix, path_text, prefix_text
from tasks.support.errors import InputError
from tests.io.samples import saved
from tests.routing.internet import CASES, caida_text, clean_routes
from tests.routing.test_check import announced, check
from tests.routing.test_detector import world

BLOCK = [("20.0.0.0/12", "2 1 10"), ("20.9.0.0/24", "1 3 21 331")]
TENANTS = [(f"20.{n}.0.0/24", f"1 3 21 {320 + n}") for n in range(2, 7)]
PART = "20.1.2.0/24"


def kinds(table):
    return table["reason"].str.partition(":")[0].where(table["verdict"] != "ok", "").tolist()


@pytest.mark.parametrize(
    ("prefix", "path", "kind"),
    [
        ("20.0.0.0/12", "3 1 10", ""),
        ("20.0.0.0/12", "1 10 100", "wrong origin"),
        (PART, "2 1 10", ""),
        (PART, "1 10 100", ""),
        (PART, "1 11 120", ""),
        (PART, "1 3 21 331", ""),
        (PART, "1 3 21 330", "wrong origin"),
        (PART, "2 1", "wrong origin"),
        (PART, "2 1 11 10", "unseen link"),
        (PART, "1 10 5000", "unknown AS"),
        (PART, "330", "wrong origin"),
        ("30.0.0.0/24", "1 10 5000", ""),
        ("30.0.0.0/24", "330", ""),
    ],
)
def test_who_may_announce_a_known_prefix_or_a_new_part_of_it(prefix, path, kind):
    assert kinds(check(announced((prefix, path)), baseline=announced(*BLOCK))) == [kind]


def test_a_table_of_origins_stays_strict():
    table = check(announced((PART, "1 10 100")), origins={"20.0.0.0/12": 10})
    assert kinds(table) == ["wrong origin"]


def test_a_stranger_in_a_shared_block_only_halves_the_threshold():
    table = check(announced((PART, "1 3 21 330")), baseline=announced(*BLOCK, *TENANTS))
    assert (table["verdict"][0], table["threshold"][0]) == ("ok", 15)


def test_a_route_through_the_owner_clears_no_other_route_of_the_stranger():
    routes = announced((PART, "10 1 3 21 330"), (PART, "1 3 21 330"), (PART, "1 10"))
    assert kinds(check(routes, baseline=announced(*BLOCK))) == ["", "wrong origin", ""]


def test_the_input_is_its_own_history():
    routes = {
        ("20.0.0.0/16", "1 10 100"): "",
        ("20.0.0.0/16", "3 21 330"): "conflicting origins",
        ("20.0.0.0/16", "2 1 10 100"): "",
        ("20.0.0.0/16", "2 1 10"): "related origins",
        ("20.0.0.0/16", "2 1 10 23456"): "placeholder",
        ("20.0.1.0/24", "1 10 101"): "",
        ("20.0.2.0/24", "3 21 330"): "conflicting origins",
        ("20.0.2.0/24", "1 3 21 330"): "conflicting origins",
        ("20.0.3.0/24", "3 21 330"): "conflicting origins",
        ("30.0.0.0/24", "3 21 330"): "conflicting origins",
        ("40.0.0.0/24", "3 21 331"): "",
        ("0.0.0.0/0", "10 1"): "",
        ("0.0.0.0/0", "14 2"): "",
    }
    assert kinds(check(announced(*routes))) == list(routes.values())


def table_of(count):
    """Routes to stubs, of which four in five announce a part of their provider's block."""
    rows = [(f"{region}.0.0.0/8", f"100 10 1 {region}") for region in (11, 12, 13)]
    rows += [(f"{region}.0.0.0/8", f"2 {region}") for region in range(14, 18)]
    rows += [(f"{region}.0.0.0/8", f"3 {region}") for region in range(18, 22)]
    for n, path in enumerate(clean_routes(count)):
        rows.append((f"{path[-2] if n % 5 else 50}.{n // 256}.{n % 256}.0/24", path_text(path)))
    return announced(*rows)


def test_the_stated_rate_for_new_prefixes_is_that_of_the_whole_verdict(caplog, monkeypatch):
    monkeypatch.setattr("tasks.routing.detector.FEWEST_PATHS", 10**6)
    routes = table_of(3000)
    rate = np.mean(check(routes[1500:], baseline=routes[:1500])["verdict"] != "ok")
    stated = float(caplog.text.split("other prefixes, ")[1].split("%")[0]) / 100
    assert rate <= 0.04 and stated == pytest.approx(rate, abs=0.02)


def test_prefixes_survive_their_bits():
    for text in ("0.0.0.0/0", "192.0.2.128/25", "1.2.3.4/32", "::/0", "2001:db8::1/128"):
        assert prefix_text(parse_prefix(text)) == text
    assert parse_prefix("192.0.2.77/24") == parse_prefix("192.0.2.0/25")[:-1]


def test_a_saved_baseline_needs_neither_its_routes_nor_its_map(cli, tmp_path):
    topology, kept = saved(tmp_path, caida_text(), "as-rel.txt"), tmp_path / "kept"
    table_of(300).to_csv(clean := tmp_path / "clean.csv", index=False)
    routes = saved(tmp_path, f"11.9.0.0/24 3 21 330\n{PART} 1 3 20\n100 10 120 11\n", "new.txt")
    assert cli("routes", topology, "--baseline", clean, "--save-baseline", kept).status == 0
    learnt, loaded = (cli("routes", topology, routes, "--baseline", each) for each in (clean, kept))
    assert "wrong origin" in loaded.out and loaded.out == learnt.out
    assert "1% false alarms" in loaded.err


def sample(routes, file=CASES / "baseline-1.npz", **options):
    return check_routes(
        options.pop("topology", world()[0].scorer.topology), routes, baseline=file, **options
    )


def test_a_baseline_of_format_1_still_opens():
    expected = pd.read_csv(CASES / "baseline-1-verdicts.csv", dtype={"path": "str"})
    table = sample(expected[["prefix", "path"]]).table
    assert table["verdict"].tolist() == expected["verdict"].tolist()
    np.testing.assert_allclose(table["score"], expected["score"], atol=1e-4)


def test_a_saved_baseline_that_does_not_fit_is_refused(tmp_path):
    file = CASES / "baseline-1.npz"
    with np.load(file) as arrays:
        header = np.frombuffer(json.dumps({"format": 2}).encode(), np.uint8)
        np.savez(tmp_path / "newer.npz", **{**arrays, "geodesica_baseline": header})
        np.savez(tmp_path / "objects.npz", **{**arrays, "r": np.array([None])})
    for options, message in [
        ({"file": tmp_path / "newer.npz"}, "format 2.*Upgrade"),
        ({"file": tmp_path / "objects.npz"}, "damaged"),
        ({"file": saved(tmp_path, file.read_bytes()[:-99], "cut")}, "cut off"),
        ({"file": [file, file]}, "alone"),
        ({"false_alarms": 0.5}, "learnt for"),
        ({"topology": saved(tmp_path, caida_text() + "1|7|-1\n")}, "another topology"),
    ]:
        with pytest.raises(InputError, match=message):
            sample(["1 10"], **options)
