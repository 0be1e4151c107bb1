import bz2
import contextlib
import gzip
import json
import random
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tasks.routing import mrt, sources
from tasks.routing.as_paths import clean_paths
from tasks.routing.records import Tally
from tasks.routing.sources import route_batches
from tasks.support.errors import InputError
from tests.io.samples import saved
from tests.routing.internet import mrt_update, read_routes

PATHS = ["7 7 4199999999", "7 8 {9,10}"]
ROUTE = "BGP4MP|1400000000|A|192.0.2.1|7|192.0.2.0/24|{}|IGP|192.0.2.1|0|0||NAG||\n"
UPDATE = {"type": "A", "timestamp": "2014-05-13T16:53:20"}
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
}  # fmt: skip


def read(source):
    tally = Tally()
    return [path for batch in route_batches(source, tally) for path in batch["path"]], tally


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


@pytest.mark.parametrize("hidden", [197342, 400000])
def test_32_bit_numbers_are_restored_whatever_their_bytes(tmp_path, hidden):
    old = mrt_update([(2, [7, 8, *[23456] * 3])], as4_path=[(2, [8, *[hidden] * 3])])
    paths, _ = read(saved(tmp_path, FILES["mrt"] + old + mrt_update([(2, [7, 23456])])))
    assert paths == [*PATHS, f"7 8 {hidden} {hidden} {hidden}", "7 23456"]


def test_sets_keep_their_order_and_confederations_are_marked(tmp_path):
    update = mrt_update([(3, [5, 4]), (4, [3, 2]), (2, [7, 8]), (1, [10, 9])])
    paths, _ = read(saved(tmp_path, update))
    assert paths == ["(5 4) [3,2] 7 8 {10,9}"]
    assert clean_paths(paths).paths[0].tolist() == [7, 8]
    assert signal.getsignal(signal.SIGPIPE) == signal.SIG_IGN


def test_mrt_is_read_in_a_side_thread_too(tmp_path, monkeypatch):
    monkeypatch.delitem(sys.modules, "mrtparse", raising=False)
    mrt._reader.cache_clear()
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(read, saved(tmp_path, FILES["mrt"])).result()[0] == PATHS


def test_an_update_that_repeats_a_prefix_is_counted_and_not_misread(tmp_path):
    more = bytes([24, 192, 0, 2, 24, 198, 51, 100, 24, 203, 0, 113])
    paths, tally = read(saved(tmp_path, mrt_update([(2, [7, 8])], more_prefixes=more)))
    assert (paths, +tally.pathless) == ([], {"damaged records": 1})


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
    for _ in range(25):
        content = bytearray(FILES[name])
        for _ in range(2):
            content[rng.randrange(len(content))] = rng.choice(b'\0\1\xff"|{(\n9 ')
        with contextlib.suppress(InputError):
            routes = read_routes(saved(tmp_path, bytes(content)))
            assert len(clean_paths(routes["path"]).paths) == len(routes)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("bgpdump"), reason="needs bgpdump")
@pytest.mark.parametrize(
    ("name", "count", "withdrawals"),
    [
        ("routeviews.route-views.jinx.ribs.1401487200.bz2", 503_590, 0),
        ("rib.20140523.0600_firstMB.bz2", 270_005, 0),
        ("updates.example.bz2", 126_269, 10_975),
        ("routeviews.route-views.jinx.updates.1427846400.bz2", 8_160, 451),
        ("ris.rrc06.updates.1427846400.gz", 1_435, 122),
    ],
)
def test_mrt_equals_bgpdump(data, name, count, withdrawals):
    dumped = subprocess.run(["bgpdump", "-m", data / "bgp" / name], capture_output=True, text=True)
    rows = (line.split("|") for line in dumped.stdout.splitlines())
    expected = [(row[5], row[6]) for row in rows if row[2] in ("A", "B")]
    tally, found = Tally(), []
    for batch in route_batches(data / "bgp" / name, tally):
        found += zip(batch["prefix"].tolist(), batch["path"].tolist(), strict=True)
    assert found == expected
    assert (len(found), tally.pathless["withdrawals"]) == (count, withdrawals)
    assert bool(tally.remarks) == ("firstMB" in name)


@pytest.mark.slow
def test_real_bgpdump_text_and_ripestat(data):
    paths, tally = read(data / "bgp/updates.example.bgpdump-m.txt.gz")
    assert (len(paths), len(set(paths)), tally.pathless.total()) == (126_269, 15_678, 10_975)
    paths, tally = read(data / "bgp/telegram-hijack-2026")
    assert (len(paths), tally.pathless.total()) == (12_451 + 356 + 189, 533)
