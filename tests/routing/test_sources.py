import bz2
import contextlib
import gzip
import json
import random

import pytest

from tasks.routing import sources
from tasks.routing.as_paths import clean_paths
from tasks.routing.topology import links_in_routes, read_topology
from tasks.support.errors import InputError
from tests.io.samples import saved
from tests.routing.internet import CASES, mrt_update, read, read_routes

PATHS = ["7 7 4199999999", "7 8 {9,10}"]
ROUTE = "BGP4MP|1400000000|A|192.0.2.1|7|192.0.2.0/24|{}|IGP|192.0.2.1|0|0||NAG||\n"
UPDATE = {"type": "A", "timestamp": "2014-05-13T16:53:20"}
ELEMENT = {"type": "ANNOUNCE", "timestamp": 1400000000.6, "prefix": "192.0.2.0/24"}


def lines(route, withdrawal):
    return f"{route % PATHS[0]}\n{withdrawal}\n{route % PATHS[1]}\n".encode()


FILES = {
    "mrt": mrt_update([(2, [7, 7, 4199999999])])
    + mrt_update([], withdraw=True)
    + mrt_update([(2, [7, 8]), (1, [9, 10])]),
    "bgpdump": (
        ROUTE.format(PATHS[0])
        + "BGP4MP|1400000000|W|192.0.2.1|7|192.0.2.0/24\n"
        + ROUTE.replace("MP", "MP_AP").format(f"5|{PATHS[1]}")
    ).encode(),
    "ripestat": json.dumps({"data": {"updates": [
        UPDATE | {"attrs": {"target_prefix": "192.0.2.0/24", "path": [7, 7, 4199999999]}},
        {"type": "W", "attrs": {}},
        UPDATE | {"attrs": {"target_prefix": "192.0.2.0/24", "path": [7, 8, [9, 10]]}},
    ]}}).encode(),
    "bgpdump -p": (
        ROUTE.replace("MP|", "MP|0|").format(PATHS[0])
        + "BGP4MP|1|1400000000|W|192.0.2.1|7|192.0.2.0/24\n"
        + ROUTE.replace("MP|", "MP_AP|2|").format(f"5|{PATHS[1]}")
    ).encode(),
    "bgpreader": lines(
        "U|A|1400000000.0|ris|rrc00|||7|::1|192.0.2.0/24|::1|%s|9|7:1||",
        "U|W|1400000000.0|ris|rrc00|||7|::1|192.0.2.0/24||||||",
    ) + b"R|E|1400000000.0|ris|rrc00|||V|1400000000\n",
    "bgpreader 1": lines(
        "R|R|1400000000|ris|rrc00|7|::1|192.0.2.0/24|::1|%s|9|||",
        "U|W|1400000000|ris|rrc00|7|::1|192.0.2.0/24||||||",
    ),
    "pybgpstream": lines(
        "rib|R|1400000000.0|ris|rrc00|None|None|7|::1|192.0.2.0/24|::1|%s||None|None",
        "update|W|1400000000.0|ris|rrc00|None|None|7|::1|192.0.2.0/24|None|None|None|None|None",
    ),
    "bgpkit": lines(
        "A|1400000000.6|::1|7|192.0.2.0/24|%s|IGP|::1|0|0||false|||",
        "W|1400000000.6|::1|7|192.0.2.0/24|||||||false|||",
    ),
    "bgpkit json": "\n".join(json.dumps(ELEMENT | each) for each in [
        {"as_path": PATHS[0]}, {"type": "WITHDRAW", "as_path": None}, {"as_path": [7, 8, [9, 10]]},
    ]).encode(),
}  # fmt: skip


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_routes_across_blocks(tmp_path, monkeypatch, name):
    monkeypatch.setattr(sources, "_BLOCK_BYTES", 50)
    monkeypatch.setattr(sources, "_PIPE_BYTES", 25)
    path = saved(tmp_path, bz2.compress(FILES[name]), "routes.bz2")
    routes = read_routes(path)
    assert routes[["path", "record"]].to_numpy().tolist() == [[PATHS[0], 1], [PATHS[1], 3]]
    assert set(routes["prefix"]) == {"192.0.2.0/24"}
    assert set(routes["time"].astype("str")) == {"2014-05-13 16:53:20+00:00"}
    assert +read(path)[1].pathless == {"withdrawals": 1}


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("bgpreader.txt", 2),
        ("bgpkit.txt", 2),
        ("bgpkit.jsonl", 2),
        ("bgpdump-p.txt", 1),
    ],
)
def test_each_tools_output_gives_routes_and_a_topology(name, count):
    routes = read_routes(CASES / name)
    assert routes["path"].tolist() == ["7018 701 703 80", "9002 174 13335"][:count]
    assert read_topology(CASES / name)[0].graph.link_count == 2 * count + 1
    assert len(links_in_routes(CASES / name)) == 2 * count + 1


def test_ripestat_may_give_unix_times():
    assert read_routes(CASES / "ripestat-unix-times.json")["time"][0].timestamp() == 1_700_000_000


@pytest.mark.parametrize("prefix", ["250.0.0.0/208", "300.0.0.0/8", "2001:db8::/129"])
@pytest.mark.parametrize("name", ["bgpdump", "bgpreader", "bgpkit json", "ripestat"])
def test_an_impossible_prefix_is_damaged(tmp_path, name, prefix):
    paths, tally = read(saved(tmp_path, FILES[name].replace(b"192.0.2.0/24", prefix.encode(), 1)))
    assert (paths, tally.pathless["damaged records"]) == (PATHS[1:], 1)


def test_plain_paths_keep_their_lines(tmp_path):
    routes = read_routes(saved(tmp_path, "\ufeff# mine\r\n7 8\r\n\r\n2001:db8::/32 7 9 \r\n7 8"))
    assert routes[["record", "prefix", "path"]].to_numpy().tolist() == [
        [2, "", "7 8"], [4, "2001:db8::/32", "7 9"], [5, "", "7 8"],
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("text", "prefix"),
    [
        ("path\n7 8 {9,10}\n", ""),
        ('path,label\n"7 8 {9,10}",0\n', ""),
        ("Id;AS Path;Prefix\n1;7 8 {9,10};192.0.2.0/24\n", "192.0.2.0/24"),
    ],
)
def test_a_tables_other_columns_are_no_hops(tmp_path, text, prefix):
    routes = read_routes(saved(tmp_path, text))
    assert routes[["record", "path", "prefix"]].to_numpy().tolist() == [[2, PATHS[1], prefix]]


def test_a_cut_off_file_gives_its_whole_routes_and_says_so(tmp_path):
    paths, tally = read(saved(tmp_path, FILES["mrt"][:-3]))
    assert paths == PATHS[:1]
    assert "after record 2: the file is cut off" in tally.remarks[0]
    paths, tally = read(saved(tmp_path, gzip.compress(b"7 8\n7 3356\n", 0)[:-11], "x.gz"))
    assert paths == ["7 8"]
    assert "line 2: the file is cut off" in tally.remarks[0]
    paths, tally = read(saved(tmp_path, (ROUTE.format("7 8") + ROUTE.format("7 3356"))[:-31]))
    assert (paths, +tally.pathless) == (["7 8"], {"damaged records": 1})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"# nothing\n", "no routes"),
        (b"PK\3\4\0\0", "neither MRT nor"),
        (b"Dear all,\nthe routes follow.\n", "not an AS path"),
        (b"1|2|-1\n2|3|0\n", "not an AS path"),
        (FILES["ripestat"][:-5], "cut off"),
        (b'{"data": {"prefixes": []}}', "bgp-updates"),
    ],
)
def test_other_files_are_refused(tmp_path, content, message):
    with pytest.raises(InputError, match=f"links.csv, line 1.*{message}"):
        read(saved(tmp_path, content))


@pytest.mark.parametrize("name", FILES)
def test_fuzzed_files_give_routes_or_a_message(tmp_path, name):
    rng = random.Random(name)
    for _ in range(12):
        content = bytearray(FILES[name])
        for _ in range(2):
            content[rng.randrange(len(content))] = rng.choice(b'\0\1\xff"|{(\n9 ')
        with contextlib.suppress(InputError):
            routes = read_routes(saved(tmp_path, bytes(content)))
            assert len(clean_paths(routes["path"]).paths) == len(routes)


@pytest.mark.slow
def test_real_bgpdump_text_and_ripestat(data):
    paths, tally = read(data / "bgp/updates.example.bgpdump-m.txt.gz")
    assert (len(paths), len(set(paths)), tally.pathless.total()) == (126_269, 15_678, 10_975)
    paths, tally = read(data / "bgp/telegram-hijack-2026")
    assert (len(paths), tally.pathless.total()) == (12_451 + 356 + 189, 533)


def test_ris_live_gives_a_route_for_each_announced_prefix(tmp_path):
    def message(**data):
        return json.dumps(
            {"type": "ris_message", "data": {"timestamp": 60.5, "peer_asn": "7", **data}}
        )

    twice = [{"next_hop": hop, "prefixes": ["2001:db8::/32", "2001:db9::/32"]} for hop in "ab"]
    lines = [
        '{"type": "ris_subscribe_ok", "data": {}}',
        message(type="UPDATE", path=[7, 8, [9, 10]], announcements=twice, withdrawals=["::/1"]),
        message(type="UPDATE", path=[], announcements=[], withdrawals=["::/1"]),
        message(type="KEEPALIVE"),
        message(type="RIS_PEER_STATE", state="down"),
        message(type="UPDATE")[:-9],
    ]
    file = saved(tmp_path, "\n".join(lines), "live.jsonl")
    routes = read_routes(file)
    assert routes[["path", "prefix", "record"]].to_numpy().tolist() == [
        ["7 8 {9,10}", prefix, 2] for prefix in twice[0]["prefixes"]
    ]
    assert routes["time"][0].timestamp() == 60
    assert read(file)[1].pathless == {
        "withdrawals": 2, "state changes": 1, "records of other kinds": 2, "damaged records": 1,
    }  # fmt: skip
