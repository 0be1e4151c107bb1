import io
import sys
from types import SimpleNamespace

import pandas as pd
import pytest

from tasks.api.routes import check_routes
from tasks.geometry.map_files import save_map
from tasks.routing.topology import links_in_routes
from tasks.support.errors import InputError
from tests.io.samples import saved
from tests.routing.internet import CASES, caida_text, clean_routes, mrt_update, small_internet

CLEAN, FORGED, LEAK = "100 10 1 2 14 181", "100 10 1 2 14 181 330", "100 10 120 11 1 2"


def check(routes, **options):
    topology, network_map = small_internet()
    if "baseline" not in options:
        options.setdefault("threshold", 15)
    return check_routes(topology, routes, network_map=network_map, **options).table


def announced(*routes):
    return pd.DataFrame(routes, columns=["prefix", "path"])


def test_every_path_gets_a_verdict_and_every_alarm_its_hop():
    table = check([CLEAN, FORGED, LEAK, "100 100 10 64999", "100", "100 10 100", "x", CLEAN])
    assert table["verdict"].tolist() == ["ok", *["suspicious"] * 2, "ok", *["unscorable"] * 3, "ok"]
    assert table["hop"].tolist()[1:3] == ["181 330", "10 120 11"]
    assert table["reason"][1].startswith("unseen link: AS181-AS330")
    assert table["reason"][1].endswith(f"(score {table['score'][1]:.1f}, threshold 15.0)")
    assert "AS120 passes a route from provider AS11 to provider AS10" in table["reason"][2]
    assert table["reason"].tolist()[3:5] == ["private AS left out", "too short: only one AS"]
    assert table["score"].isna().equals(table["verdict"] == "unscorable")


def test_an_unknown_as_or_a_loop_hides_no_alarm():
    table = check([f"999 {FORGED}", f"{FORGED} 181"])
    assert set(table["verdict"]) == {"suspicious"}
    assert table["stretch"].isna().all()


@pytest.mark.parametrize("options", [{"threshold": 30}, {"baseline": clean_routes(300)}])
def test_an_unknown_as_is_evidence_by_its_place(options):
    cases = {
        "10 1 2 14 5000": "",
        "5000 10 1 2 14": "",
        "10 1 2 5000 14": "AS5000 is not on the map, yet passes a route on (",
        "10 1 2 14 5000 5001": "AS5000 is not on the map, yet passes a route on from another",
        "10 1 2 14 181 999999": "AS999999 is not on the map, and is an unlikely new customer",
    }
    table = check(list(cases), **options)
    assert table["verdict"].tolist() == ["ok"] * 2 + ["suspicious"] * 3
    assert all(
        words in reason for words, reason in zip(cases.values(), table["reason"], strict=True)
    )
    assert check(list(cases)[2:3], allow=["5000"], **options)["verdict"][0] == "allowed"


def test_the_baseline_vouches_for_an_unknown_as_only_on_its_own_links():
    table = check(["1 2 5000 14", "1 2 5000 21"], baseline=[*clean_routes(300), [3, 2, 5000, 14]])
    assert table["verdict"].tolist() == ["ok", "suspicious"]


@pytest.mark.parametrize(
    ("allow", "verdicts"),
    [
        (["AS330 AS181  # a new customer"], ["allowed", "suspicious", "suspicious"]),
        ([[330, 181]], ["allowed", "suspicious", "suspicious"]),
        (["120"], ["suspicious", "allowed", "suspicious"]),
        (["120", "181,330"], ["allowed"] * 3),
        ([LEAK], ["suspicious", "allowed", "suspicious"]),
    ],
)
def test_an_allowed_hop_hides_no_other(allow, verdicts):
    assert check([FORGED, LEAK, f"{LEAK} 14 181 330"], allow=allow)["verdict"].tolist() == verdicts


def test_a_baseline_sets_the_rate_of_false_alarms():
    table = check(clean_routes(1000, seed=1), baseline=clean_routes(1000), false_alarms=0.1)
    assert 0.05 < (table["verdict"] == "suspicious").mean() < 0.13


def test_origins_come_from_the_table_first_and_then_from_the_baseline(tmp_path):
    baseline = announced(
        ("192.0.2.0/24", "10 100"), ("2001:db8::/32", "10 101"), ("0.0.0.0/0", "1")
    )
    routes = announced(
        ("192.0.2.0/24", "10 100"),
        ("192.0.2.128/25", "10 102"),
        ("2001:DB8:0::/48", "11 999"),
        ("198.51.100.0/24", "10 103"),
    )
    table = check(routes, baseline=baseline)
    assert table["verdict"].tolist() == ["ok", "suspicious", "suspicious", "ok"]
    facts = "wrong origin: AS102 .*192.0.2.128/25.*baseline.*192.0.2.0/24.*AS100"
    assert table["reason"].str.fullmatch(facts)[1]
    origins = saved(tmp_path, "ASN;IP Prefix\nAS102;192.0.2.0/24\n")
    table = check(routes, baseline=baseline, origins=origins, allow=["2001:db8::/32 999"])
    assert table["verdict"].tolist() == ["suspicious", "ok", "allowed", "ok"]
    table = check(routes, origins={"192.0.2.0/24": 100}, allow=["192.0.2.128/25 102"])
    assert table["verdict"][1] == "allowed"


@pytest.mark.parametrize("form", ["csv", "json", "frame"])
def test_an_rpki_export_follows_rfc_6811(tmp_path, form):
    origins = CASES / "vrps.csv"
    if form != "csv":
        origins = pd.read_csv(origins).set_axis(["asn", "prefix", "maxLength", "ta"], axis=1)
    if form == "json":
        origins = saved(tmp_path, f'{{"roas": {origins.to_json(orient="records")}}}', "vrps.json")
    cases = {
        ("198.51.100.0/24", "10 701"): "",
        ("198.51.96.0/20", "10 80"): "",
        ("198.51.96.0/21", "10 80"): "no longer than /20",
        ("198.51.100.0/25", "10 701"): "no longer than /24",
        ("198.51.0.0/16", "10 80"): "to AS701",
        ("198.51.0.0/16", "10 701 {701}"): "an AS set",
        ("198.51.0.0/16", "10 701 64512"): "AS64512",
        ("198.50.0.0/15", "10 80"): "",
        ("203.0.113.0/24", "10 701"): "nobody",
        ("203.0.113.0/24", "10 0"): "nobody",
    }
    table = check(announced(*cases), origins=origins, threshold=30)
    for row, cause in zip(table.itertuples(), cases.values(), strict=True):
        assert (row.verdict == "suspicious") == bool(cause)
        assert cause in row.reason


@pytest.mark.parametrize("text", ["192.0.2.0/24 7\n", "prefix,origin\n192.0.2.0/24,7\n"])
def test_a_table_of_one_origin(tmp_path, text):
    table = check(announced(("192.0.2.0/24", "10 100")), origins=saved(tmp_path, text))
    assert table["verdict"][0] == "suspicious"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"baseline": [CLEAN]}, "1 distinct paths .* takes 99"),
        ({"false_alarms": 5}, "between 0 and 1"),
        ({"false_alarms": 0.1}, "baseline"),
        ({"origins": {"192.0.2.0/33": 7}}, "not a prefix"),
        ({"origins": pd.DataFrame({"as": [7], "prefix": "::/32", "max_len": 8})}, "32 to 128"),
        ({"allow": ["1 2", "my friends"]}, "line 2: cannot allow"),
        ({"allow": 7}, "as a list"),
        ({"origins": 7}, "as a file"),
    ],
)
def test_mistakes(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        check_routes(
            saved(tmp_path, caida_text()), [CLEAN], network_map=small_internet()[1], **options
        )


@pytest.fixture
def files(tmp_path):
    save_map(small_internet()[1], tmp_path / "map.csv")
    return saved(tmp_path, caida_text(), "as-rel.txt"), tmp_path / "map.csv"


def test_the_command_answers_row_for_row_and_its_totals_add_up(cli, files, tmp_path):
    paths = saved(tmp_path, f"{CLEAN}\n{FORGED}\n=1+1\n{CLEAN}\n", "paths.txt")
    updates = saved(tmp_path, mrt_update([], withdraw=True) + mrt_update([(2, [10, 100])]), "mrt")
    outcome = cli(
        "routes", files[0], paths, updates, "--map", files[1], "--threshold", 15,
        "--out", tmp_path / "x.csv", "--plot", tmp_path / "x.png",
    )  # fmt: skip
    assert pd.read_csv(tmp_path / "x.csv")["path"].tolist() == [
        CLEAN,
        FORGED,
        "'=1+1",
        CLEAN,
        "10 100",
    ]
    assert (
        "6 records: 3 ok; 1 suspicious (1 unseen link); 1 unscorable (1 malformed); 1 withdrawals."
    ) in outcome.err
    assert (tmp_path / "x.png").stat().st_size > 10_000


@pytest.mark.parametrize(
    ("content", "cause", "rows"),
    [
        ((CASES / "impossible-prefix.txt").read_bytes(), "1 damaged", None),
        (mrt_update([], withdraw=True), "1 withdrawals", None),
        (b"10\n11\n", "2 too short", 2),
        (b"7|8|9\n", "1 malformed", 1),
    ],
)
def test_input_without_any_verdict_is_an_error(cli, files, tmp_path, content, cause, rows):
    routes, out = saved(tmp_path, content, "routes"), tmp_path / "x.csv"
    outcome = cli("routes", files[0], routes, "--map", files[1], "--out", out)
    assert outcome.status != 0 and cause in outcome.err
    assert (len(pd.read_csv(out)) if out.exists() else None) == rows
    with pytest.raises(InputError, match=cause):
        check(routes)


def test_a_map_alone_judges_standard_input(cli, files, monkeypatch):
    piped = io.BufferedReader(io.BytesIO(f"{CLEAN}\n{FORGED}\n".encode()))
    monkeypatch.setattr(sys, "stdin", SimpleNamespace(buffer=piped))
    table = pd.read_csv(io.StringIO(cli("routes", files[1], "-", "--out", "-").out))
    assert table["stretch"].tolist() == pytest.approx(check([CLEAN, FORGED])["stretch"].tolist())
    assert table["score"][1] > table["score"][0] + 10


def test_without_out_the_alarms_come_first(cli, files, tmp_path):
    lines = [" ".join(map(str, path)) for path in clean_routes(30)] + [FORGED] * 2
    shown = cli("routes", files[0], saved(tmp_path, "\n".join(lines)), "--map", files[1]).out
    assert FORGED in shown.splitlines()[1]
    assert shown.count(FORGED) == 1


def test_a_rib_gives_a_topology_but_is_never_judged_against_itself(cli, files, tmp_path):
    rib = b"".join(mrt_update([(2, [*path, path[-1], 64512])]) for path in clean_routes(50))
    rib, copy = saved(tmp_path, rib, "rib"), saved(tmp_path, rib, "copy")
    cli("topology", rib, "--out", tmp_path / "links.csv")
    links = pd.read_csv(tmp_path / "links.csv")
    assert set(zip(links["source"], links["target"], strict=True)) == {
        tuple(sorted(path[hop : hop + 2]))
        for path in clean_routes(50)
        for hop in range(len(path) - 1)
    }
    paths = saved(tmp_path, "10 1 2\n", "paths.txt")
    assert "1 record: 1 ok." in cli("routes", rib, paths, "--map", files[1]).err
    assert "cannot also be judged" in cli("routes", rib, copy).err
    assert "cannot also set thresholds" in cli("routes", rib, paths, "--baseline", copy).err


def test_a_graph_of_other_things_than_ases_is_refused(cli, tmp_path):
    outcome = cli("routes", saved(tmp_path, "a b\n"), saved(tmp_path, "1 2\n", "paths.txt"))
    assert "must be AS numbers" in outcome.err


def test_the_result_counts_and_draws():
    topology, network_map = small_internet()
    result = check_routes(topology, [CLEAN, FORGED], network_map=network_map, threshold=15)
    assert repr(result).startswith("2 records: 1 ok; 1 suspicious (1 unseen link).")
    assert result.draw().axes[1].get_title().startswith("Suspicious")
    with pytest.raises(InputError, match="routes from a int"):
        check(7)


def test_a_wrong_origin_is_shown_above_higher_scores(cli, files, tmp_path):
    routes = saved(tmp_path, f"{FORGED}\n" * 30 + "192.0.2.0/24 10 102\n")
    origins = saved(tmp_path, "192.0.2.0/24 100\n", "origins.txt")
    shown = cli("routes", files[0], routes, "--map", files[1], "--origins", origins).out
    assert shown.splitlines()[1].split()[:6] == ["1", "1", "1", "192.0.2.0/24", "10", "102"]


def test_alarms_are_grouped_by_cause_across_files_the_gravest_first(cli, files, tmp_path):
    def updates(name, *routes):
        lines = (f"BGP4MP|{time}|A|10.0.0.1|1|{to}|{path}|IGP\n" for time, to, path in routes)
        return saved(tmp_path, "".join(lines), name)

    own = [(5, f"11.0.{n}.0/24", f"100 330 21 {320 + n}") for n in range(9)]
    leaks = [(7, "12.0.0.0/24", "1 10 120 11 121"), (8, "12.0.1.0/24", "100 10 120 11 1")]
    first = updates("a", *own, (60, "13.0.0.0/24", FORGED), leaks[0], (1, "14.0.0.0/24", CLEAN))
    second = updates("b", (30, "13.0.0.0/24", FORGED[4:]), leaks[1], (90, "14.0.0.0/24", "10 100"))
    options = "--map", files[1], "--threshold", 12, "--events", tmp_path / "events.csv"
    assert cli("routes", files[0], first, second, *options, "--fail-on-alarm").status == 3
    events = pd.read_csv(tmp_path / "events.csv", index_col="cause")
    assert events.index[[0, -1]].tolist() == ["conflicting origins 100", "new neighbour 100 330"]
    assert events[["routes", "prefixes", "peers"]].T.to_dict("list") == {
        "conflicting origins 100": [1, 1, 1],
        "unseen link 181 330": [2, 1, 2],
        "transit 120": [2, 2, 2],
        "new neighbour 100 330": [9, 9, 1],
    }
    assert events["first_time"]["unseen link 181 330"].startswith("1970-01-01 00:00:30")
    quiet = cli("routes", files[0], CLEAN, *options, "--fail-on-alarm")
    assert quiet.status == 0 and "No origin was checked" in quiet.err
    assert pd.read_csv(tmp_path / "events.csv").empty


def test_a_path_as_an_argument(cli, files):
    assert "1 suspicious" in cli("routes", files[0], FORGED, "--map", files[1]).err


def test_an_observer_that_the_map_lacks_is_named(caplog):
    check([f"999 {CLEAN}", "999 10 100", CLEAN])
    assert "Most routes pass AS999, which is not on the map" in caplog.text


def test_links_from_a_cut_off_rib_come_with_a_remark(tmp_path, caplog):
    assert len(links_in_routes(saved(tmp_path, (mrt_update([(2, [7, 8])]) * 2)[:-3]))) == 1
    assert "cut off" in caplog.text


def test_direction_and_weights_change_nothing_but_get_a_remark(cli, files, tmp_path):
    links = saved(tmp_path, caida_text().replace("|-1", "|3").replace("|0", "|2"))
    plain = cli("routes", links, FORGED, "--map", files[1])
    asked = cli("routes", links, FORGED, "--map", files[1], "--directed", "--weight", 3)
    assert (asked.status, asked.out) == (0, plain.out)
    assert "routes need neither" in asked.err
