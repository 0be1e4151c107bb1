"""A small made-up Internet with a known map, and routes through it."""

import struct
from functools import cache
from itertools import pairwise
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd

from tasks.geometry.maps import HyperbolicMap
from tasks.io.read import read_graph
from tasks.routing.records import Tally
from tasks.routing.sources import route_batches
from tasks.routing.topology import Topology

CASES = Path(__file__).with_name("cases")
CORES, REGIONS, STUBS = range(1, 4), range(10, 22), range(100, 340)


def region_of(stub):
    return REGIONS[(stub - STUBS[0]) * len(REGIONS) // len(STUBS)]


@cache
def small_internet():
    """Three peering cores, regional providers, and stubs, of which some have two providers."""
    rows = [(1, 2, True), (2, 3, True), (1, 3, True)]
    rows += [(CORES[(region - REGIONS[0]) // 4], region, False) for region in REGIONS]
    rows += [(region_of(stub), stub, False) for stub in STUBS]
    rows += [(region_of(stub) - 1, stub, False) for stub in STUBS[20::20]]
    relationships = pd.DataFrame(rows, columns=["first", "second", "peers"])
    relationships = relationships.astype({"first": "str", "second": "str"})
    graph = read_graph(relationships[["first", "second"]])
    tiers = [(CORES, 4.0), (REGIONS, 8.0), (STUBS, 16.0)]
    r = np.concatenate([np.full(len(tier), radius) for tier, radius in tiers])
    theta = np.concatenate(
        [(np.arange(len(tier)) + 0.5) * 2 * np.pi / len(tier) for tier, _ in tiers]
    )
    return Topology(graph, relationships), HyperbolicMap(graph.labels, r, theta, 20.0, 0.25)


def caida_text():
    rows = small_internet()[0].relationships.itertuples()
    return "".join(f"{row.first}|{row.second}|{0 if row.peers else -1}\n" for row in rows)


def clean_routes(count, seed=0):
    """Valley-free paths between random stubs."""
    network = nx.Graph(pairwise([1, 2, 3, 1]))
    network.add_edges_from((CORES[(region - REGIONS[0]) // 4], region) for region in REGIONS)
    network.add_edges_from((region_of(stub), stub) for stub in STUBS)
    rng = np.random.default_rng(seed)
    ends = (rng.choice(STUBS, 2, replace=False).tolist() for _ in range(count))
    return [nx.shortest_path(network, *pair) for pair in ends]


def read(source):
    tally = Tally()
    return [path for batch in route_batches(source, tally) for path in batch["path"]], tally


def read_routes(source):
    return pd.concat(route_batches(source, Tally()), ignore_index=True)


def mrt_record(kind, subtype, body):
    return struct.pack(">IHHI", 1_400_000_000, kind, subtype, len(body)) + body


def counted(data):
    return struct.pack(">H", len(data)) + data


def path_attribute(segments, width="I", kind=2):
    """A segment is (1 for a set or 2 for a sequence, numbers)."""
    parts = [struct.pack(f">BB{len(ases)}{width}", of, len(ases), *ases) for of, ases in segments]
    return bytes([80, kind]) + counted(b"".join(parts))


def mrt_update(segments, *, withdraw=False, subtype=4, more=b"", prefixes=bytes([24, 192, 0, 2])):
    """A BGP4MP record, with `more` attributes. In subtypes 1 and 8, AS numbers have 16 bits."""
    width = "H" if subtype in (1, 8) else "I"
    attributes = bytes([64, 1, 1, 0, 64, 3, 4, 192, 0, 2, 1]) + path_attribute(segments, width)
    body = counted(b"") + counted(attributes + more) + prefixes
    if withdraw:
        body = counted(prefixes) + counted(b"")
    message = b"\xff" * 16 + struct.pack(">HB", 19 + len(body), 2) + body
    return mrt_record(16, subtype, struct.pack(f">2{width}HH8x", 100, 1, 0, 1) + message)
