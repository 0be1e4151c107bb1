import random
import shutil
import struct
import subprocess

import pytest

from tasks.routing.mrt import mrt_batches
from tasks.routing.records import Tally
from tasks.routing.sources import route_batches
from tests.io.samples import saved
from tests.routing.internet import CASES, counted, mrt_record, mrt_update, path_attribute, read

needs_bgpdump = pytest.mark.skipif(not shutil.which("bgpdump"), reason="needs bgpdump")

SHORT, PREFIX, PATH_ID = [(2, [7, 8])], bytes([24, 192, 0, 2]), bytes([0, 0, 0, 5])
V6 = bytes([32, 0x20, 1, 0x0D, 0xB8])
PEERS = mrt_record(13, 1, bytes(6) + b"\0\1" + bytes([2, 0, 0, 0, 1, 192, 0, 2, 1, 0, 0, 0, 7]))


def attribute(kind, value):
    return bytes([144, kind]) + counted(value)


def as4(*segments):
    return path_attribute(segments, kind=17)


def rib(subtype, head, *attributes, path_id=b""):
    entries = b"".join(bytes(6) + path_id + counted(each) for each in attributes)
    return mrt_record(13, subtype, bytes(4) + head + struct.pack(">H", len(attributes)) + entries)


def old_rib(family, address, attributes):
    head = bytes(4) + address + bytes([24, 1]) + bytes(4 + len(address)) + b"\0\7"
    return mrt_record(12, family, head + counted(attributes))


EVERY_KIND = [
    PEERS,
    rib(2, PREFIX, path_attribute(SHORT), path_attribute([(2, [7, 400000])])),
    rib(4, V6, path_attribute(SHORT)),
    rib(8, PREFIX, path_attribute(SHORT), path_id=PATH_ID),
    old_rib(1, bytes([192, 0, 2, 0]), path_attribute([(2, [7, 23456])], "H") + as4((2, [400000]))),
    old_rib(2, V6[1:].ljust(16, b"\0"), path_attribute(SHORT, "H")),
    mrt_update(SHORT, prefixes=PREFIX * 2 + b"\0" + bytes([24, 198, 51, 100])),
    mrt_update(SHORT, subtype=9, prefixes=PATH_ID + PREFIX),
    mrt_update(SHORT, prefixes=b"", more=attribute(14, b"\0\2\1\x10" + bytes(17) + V6)),
    mrt_update([(3, [5, 4]), (4, [3, 2]), (2, [7, 8]), (1, [10, 9])]),
    mrt_record(17, 4, bytes(4) + mrt_update(SHORT)[12:]),
]


def routes_in(file):
    tally, found = Tally(), []
    for batch in route_batches(file, tally):
        found += zip(batch["prefix"].tolist(), batch["path"].tolist(), strict=True)
    return found, tally


def dumped(file):
    text = subprocess.run(["bgpdump", "-m", file], capture_output=True, text=True).stdout
    rows = (line.split("|") for line in text.splitlines())
    return [(row[5], row[6 + row[0].endswith("_AP")]) for row in rows if row[2] in ("A", "B")]


@needs_bgpdump
def test_every_kind_of_record_equals_bgpdump(tmp_path):
    for file in [saved(tmp_path, b"".join(EVERY_KIND), "all.mrt"), *CASES.glob("*.mrt")]:
        assert routes_in(file)[0] == dumped(file)


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("rfc8950_rib", 4),
        ("rfc8950_v4_over_v6", 3),
        ("trailing_bits", 3),
        ("as4path_from_new_speaker", 3),
        ("open_orf", 2),
    ],
)
def test_rare_but_valid_records_cost_no_route(name, count):
    paths, tally = read(CASES / f"{name}.mrt")
    assert (paths, +tally.pathless) == (["7018 701 703"] * count, {})


@pytest.mark.parametrize(
    ("segments", "more", "path"),
    [
        ([(2, [7, 8, 23456, 23456])], as4((2, [8, 197342, 197342])), "7 8 197342 197342"),
        (
            [(2, [7, 23456]), (1, [9, 23456])],
            as4((2, [70000]), (1, [9, 70001])),
            "7 70000 {9,70001}",
        ),
        ([(3, [5]), (2, [23456])], as4((3, [6]), (2, [70000])), "(5) 70000"),
        ([(2, [7, 23456])], as4((2, [6, 7, 70000])), "7 23456"),
        ([(2, [7, 23456])], attribute(17, b"\2\5\0"), "7 23456"),
        ([(2, [7, 23456])], as4((2, [70000])) + attribute(7, b"\0\7" + bytes(4)), "7 70000"),
        (
            SHORT,
            as4((2, [70000])) + attribute(7, b"\0\7" + bytes(4)) + attribute(18, bytes(8)),
            "7 8",
        ),
        (SHORT, path_attribute([(2, [9])], "H"), "7 8"),
    ],
)
def test_paths_from_16_bit_speakers_follow_rfc_6793(tmp_path, segments, more, path):
    assert read(saved(tmp_path, mrt_update(segments, subtype=1, more=more)))[0] == [path]


@pytest.mark.parametrize(
    ("record", "routes", "pathless"),
    [
        (rib(6, b"\0\2\1" + V6, path_attribute(SHORT)), 1, None),
        (rib(12, b"\0\1\1" + PATH_ID + PREFIX, path_attribute(SHORT)), 1, None),
        (mrt_record(16, 4, mrt_update(SHORT)[12:48] + b"\0\x15\3\x63\x63"), 0, None),
        (mrt_update(SHORT, more=attribute(14, b"\0\1\x80\0\0\xff")), 1, "records of other kinds"),
        (mrt_update(SHORT, more=attribute(15, b"\0\2\1" + V6)), 1, "withdrawals"),
        (rib(2, PREFIX, attribute(2, b"\2\3\0"), path_attribute(SHORT)), 1, "damaged records"),
        (mrt_update(SHORT, prefixes=bytes([208]) + bytes(26)), 0, "damaged records"),
        (mrt_update([(9, [7])]), 0, "damaged records"),
    ],
)
def test_each_entry_is_accounted_for_and_costs_no_other(tmp_path, record, routes, pathless):
    paths, tally = read(saved(tmp_path, record + mrt_update(SHORT)))
    assert paths == ["7 8"] * (routes + 1)
    assert +tally.pathless == ({pathless: 1} if pathless else {})


def test_damage_inside_a_record_spares_the_next():
    rng, records = random.Random(0), []
    for record in EVERY_KIND * 200:
        changed = bytearray(record)
        changed[rng.randrange(12, len(record))] = rng.choice([0, 1, 2, 16, 33, 129, 255])
        records += [changed, mrt_update([(2, [1234, 5678])])]
    (batch,) = mrt_batches("", iter([b"".join(records)]), Tally())
    assert (batch["path"] == "1234 5678").sum() == len(records) // 2


@pytest.mark.slow
@needs_bgpdump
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
def test_real_archives_equal_bgpdump(data, name, count, withdrawals):
    found, tally = routes_in(data / "bgp" / name)
    assert found == dumped(data / "bgp" / name)
    assert (len(found), tally.pathless["withdrawals"]) == (count, withdrawals)
    assert bool(tally.remarks) == ("firstMB" in name)
