"""The hyperbolic stretch of AS paths, and the default score, which needs no baseline.

The stretch (Kitsak et al. 2023) is the largest `detour` of a path over the distance of its ends.

A path's score is that of its worst hop: `max(link + carry, 0) + detour / 2`, where, for an AS
with k links and c customers,

- `detour` is its distance to the geodesic between the path's ends;
- `link` is 0 if the topology has the link to the next AS, and else
  `-ln p + 3 ln k - 3 ln(1 + n) - ln(1 + 1000 s) / 2 - 3`: p is the link's probability on the map,
  n the number of neighbours that its ends share, and s the sum of 1 / degree over those.
  It is 14 more if an AS in transit so reaches one with 10 (1 + c) customers or more, whose own
  link onwards is unseen too;
- `carry` is 0 if it carries the route to or from a customer, `10 + 2.5 ln k - 2 ln(1 + c)` plus
  4 for each provider if it is known not to (a valley), and else `5 - 2.7 ln(1 + c)`.

A link with an AS that the map lacks is scored by `Scorer.unknown_terms`.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tasks.geometry.maps import HyperbolicMap
from tasks.geometry.sides import AnyMap, on_labels
from tasks.routing.as_paths import AS_TRANS, AsPaths, as_numbers
from tasks.routing.topology import CUSTOMER, PEER, PROVIDER, UNKNOWN, UNSEEN, Topology
from tasks.support.arrays import freeze_fields, read_only
from tasks.support.errors import InputError, option
from tasks.support.jit import kernel
from tasks.support.split_mix import GOLDEN

DEFAULT_THRESHOLD = 30.0
"""For want of a baseline: a score that few real paths pass on a CAIDA topology."""

# Columns of `ases`, which fill one cache line for each AS.
EXP_R, EXP_MINUS_R, SIN_HALF, COS_HALF, LINK_BASE, CARRY_UNSEEN, CARRY_VALLEY, CUSTOMERS = range(8)
_COLUMNS = 8

DETOUR_WEIGHT = 0.5
PER_PROVIDER = 4.0
TWO_UNSEEN = 14.0

_CACHE_BITS = 16
_PROVIDER_RATIO = 30
_COLDEST = 0.05

_INTO_UNKNOWN, _INTO_TWO_UNKNOWN, _OUT_OF_UNKNOWN = 40.0, 45.0, 35.0
# Registries hand out AS numbers in blocks, so close numbers suggest one age and one region.
_CLOSE_NUMBER, _FAR_NUMBER, _CLOSE_ANGLE = 256, 8192, 0.2


@dataclass(frozen=True)
class Scores:
    """`stretch` and `score` run beside the paths, and the rest beside their hops."""

    nodes: np.ndarray
    detour_weight: np.ndarray
    novelty: np.ndarray
    """What speaks against a link that is new to the map or the prefix; the judge fills it in."""
    stretch: np.ndarray
    score: np.ndarray
    detour: np.ndarray
    link: np.ndarray
    carry: np.ndarray
    relation: np.ndarray

    def of_hops(self) -> np.ndarray:
        usual = np.maximum(self.link + self.carry, 0) + self.detour_weight * self.detour
        return np.maximum(usual, self.novelty)


@dataclass(frozen=True, eq=False)
class Scorer:
    """A topology and its map, laid out for the kernel, with rising `numbers`. See `scorer_for`."""

    topology: Topology
    map: HyperbolicMap
    numbers: pd.Index
    positions: np.ndarray
    ases: np.ndarray
    relations: np.ndarray
    customers: np.ndarray
    node_numbers: np.ndarray

    def __post_init__(self) -> None:
        freeze_fields(self)

    def nodes(self, numbers: np.ndarray) -> np.ndarray:
        """Each AS's position on the map, or -1."""
        return self.positions[self.numbers.get_indexer(numbers)]

    def score(self, paths: AsPaths) -> Scores:
        graph, nodes = self.topology.graph, read_only(self.nodes(paths.numbers))
        found = score_hops(
            read_only(paths.offsets), nodes, self.ases, graph.indptr, graph.indices,
            self.relations, float(self.map.radius), max(float(self.map.temperature), _COLDEST),
        )  # fmt: skip
        return Scores(
            nodes, np.broadcast_to(DETOUR_WEIGHT, len(nodes)), np.zeros(len(nodes)), *found
        )

    def possible_customers(self, number: int) -> set[int]:
        """An AS's neighbours that are not known to be its providers or peers."""
        graph, node = self.topology.graph, self.nodes(np.array([number]))[0]
        row = slice(*graph.indptr[node : node + 2]) if node >= 0 else slice(0)
        served = graph.indices[row][self.relations[row] >= CUSTOMER]
        return set(self.node_numbers[served].tolist())

    def unknown_terms(self, paths: AsPaths, nodes: np.ndarray) -> np.ndarray:
        """For each hop, the default score of its link to the next AS if the map lacks either.

        An unknown AS in transit is rare, and always passes the default threshold. An unknown
        origin is common, and an unknown observer or the placeholder AS23456 is no evidence.
        """
        terms, hops = np.zeros(len(nodes)), paths.links()
        unknown = (nodes < 0) & (paths.numbers != AS_TRANS)
        transits = hops[1:][np.diff(hops) == 1]
        transits = transits[unknown[transits]]
        terms[hops[(nodes[hops] < 0) & unknown[hops + 1]]] = _OUT_OF_UNKNOWN
        terms[transits] = _OUT_OF_UNKNOWN
        terms[transits - 1] = np.where(unknown[transits + 1], _INTO_TWO_UNKNOWN, _INTO_UNKNOWN)
        last = hops[unknown[hops + 1] & (terms[hops] == 0)]
        pairs = list(zip(nodes[last].tolist(), paths.numbers[last + 1].tolist(), strict=True))
        found = {pair: self._new_origin(*pair) for pair in set(pairs)}
        terms[last] = [found[pair] for pair in pairs]
        return terms

    def _new_origin(self, provider: int, number: int) -> float:
        """`26 + 3 (15 t - ln a - ln(1 + c))`, and 6 more if no number at all is near this one.

        New customers have fresh numbers from their provider's region, and forgers take dormant or
        unassigned ones. Of the ASes with close numbers, the share t has customers, which marks an
        old block, and a times as many as chance lie near the provider, which has c customers.
        """
        reach = number + np.array([-_FAR_NUMBER, -_CLOSE_NUMBER, _CLOSE_NUMBER, _FAR_NUMBER])
        far_below, low, high, far_above = self.numbers.searchsorted(reach)
        close = self.positions[low:high][self.positions[low:high] >= 0]
        near = np.cos(self.map.theta[close] - self.map.theta[provider]) > np.cos(_CLOSE_ANGLE)
        odds = 15 * np.count_nonzero(self.customers[close]) / (len(close) + 10)
        odds -= np.log((near.sum() + 1) / (len(close) * _CLOSE_ANGLE / np.pi + 1))
        odds -= np.log1p(self.customers[provider])
        odds += 2 if far_below == far_above else 0
        return float(np.clip(26 + 3 * odds, 0, _INTO_UNKNOWN))


def scorer_for(topology: Topology, network_map: AnyMap) -> Scorer:
    graph = topology.graph
    placed = on_labels(network_map, graph.labels)
    if not isinstance(placed, HyperbolicMap) or not np.isfinite(placed.radius + placed.temperature):
        raise InputError("Routes need an undirected map with its radius and temperature.")
    numbers = checked_as_numbers(graph.labels)
    usable = np.argsort(numbers)[np.count_nonzero(numbers < 0) :]
    positions = np.append(np.where(placed.placed[usable], usable, -1), -1).astype(np.int32)
    relations, degrees, customers = _standing(topology, placed)
    size, served = np.log(np.maximum(degrees, 1)), np.log1p(customers)
    ases = np.zeros((graph.node_count, _COLUMNS))
    ases[:, EXP_R], ases[:, EXP_MINUS_R] = np.exp(placed.r), np.exp(-placed.r)
    ases[:, SIN_HALF] = np.sin(placed.theta / 2)
    ases[:, COS_HALF] = np.cos(placed.theta / 2)
    ases[:, LINK_BASE] = 3 * size - 3
    ases[:, CARRY_UNSEEN] = 5 - 2.7 * served
    ases[:, CARRY_VALLEY] = 10 + 2.5 * size - 2 * served
    ases[:, CUSTOMERS] = customers
    rising = pd.Index(numbers[usable])
    return Scorer(topology, placed, rising, positions, ases, relations, customers, numbers)


def checked_as_numbers(labels: pd.Index) -> np.ndarray:
    numbers = as_numbers(labels)
    if (numbers < 0).mean() > 0.5:
        raise InputError(
            f"The graph's nodes must be AS numbers, but one is {labels[np.argmin(numbers)]!r}. "
            f"Choose other columns with {option('columns')}, or rename the nodes with "
            f"{option('aliases')}."
        )
    twice = pd.Index(numbers).duplicated() & (numbers >= 0)
    if twice.any():
        raise InputError(f"The graph spells AS {numbers[twice][0]} in two ways. Use one.")
    return numbers


def _standing(topology: Topology, network_map: HyperbolicMap) -> tuple[np.ndarray, ...]:
    """Each link's relation, and each AS's numbers of links and customers, estimated if need be."""
    graph, relations = topology.graph, topology.relations()
    if not graph.link_count:
        rim = np.nanquantile(network_map.r, 0.9)
        degrees = np.exp(np.nan_to_num(rim - network_map.r) / 2)
        return relations, degrees, np.maximum(degrees - 3, 0)
    degrees = graph.degrees
    owners = np.repeat(np.arange(graph.node_count), degrees)
    served = relations == CUSTOMER
    if (relations == UNKNOWN).all():
        own, other = degrees[owners], degrees[graph.indices]
        served = other < own
        relations = np.select(
            [own >= _PROVIDER_RATIO * other, other >= _PROVIDER_RATIO * own],
            [CUSTOMER, PROVIDER],
            UNKNOWN,
        ).astype(np.int8)
    return relations, degrees, np.bincount(owners[served], minlength=graph.node_count)


@kernel(forceinline=True)
def _exp_distance(ases: np.ndarray, a: int, b: int) -> float:
    """e^d, from the form of the distance that never cancels."""
    sine = ases[a, SIN_HALF] * ases[b, COS_HALF] - ases[a, COS_HALF] * ases[b, SIN_HALF]
    outward, inward = ases[a, EXP_R] * ases[b, EXP_MINUS_R], ases[b, EXP_R] * ases[a, EXP_MINUS_R]
    sinhs = (ases[a, EXP_R] - ases[a, EXP_MINUS_R]) * (ases[b, EXP_R] - ases[b, EXP_MINUS_R])
    excess = max((outward + inward) / 2 - 1, 0.0) + sinhs * sine * sine / 2
    return 1 + excess + np.sqrt(excess * (excess + 2))


@kernel
def _find(indices: np.ndarray, start: int, stop: int, wanted: int) -> int:
    place = start + int(np.searchsorted(indices[start:stop], wanted))
    return place if place < stop and indices[place] == wanted else -1


@kernel
def _judge_link(
    ases: np.ndarray, indptr: np.ndarray, indices: np.ndarray, relations: np.ndarray,
    radius: float, temperature: float, a: int, b: int,
) -> tuple[int, float]:  # fmt: skip
    small, large = (a, b) if indptr[a + 1] - indptr[a] < indptr[b + 1] - indptr[b] else (b, a)
    place = _find(indices, indptr[small], indptr[small + 1], large)
    if place >= 0:
        relation = int(relations[place])
        return (CUSTOMER - relation if small == b and relation <= CUSTOMER else relation), 0.0
    shared, closeness = 0, 0.0
    for neighbour in indices[indptr[small] : indptr[small + 1]]:
        if _find(indices, indptr[large], indptr[large + 1], neighbour) >= 0:
            shared += 1
            closeness += 1 / (indptr[neighbour + 1] - indptr[neighbour])
    beyond = (np.log(_exp_distance(ases, a, b)) - radius) / (2 * temperature)
    improbability = max(beyond, 0.0) + np.log1p(np.exp(-abs(beyond)))
    familiarity = 3 * np.log1p(shared) + np.log1p(1000 * closeness) / 2
    return UNSEEN, improbability + ases[a, LINK_BASE] - familiarity


@kernel
def score_hops(
    offsets: np.ndarray, nodes: np.ndarray, ases: np.ndarray, indptr: np.ndarray,
    indices: np.ndarray, relations: np.ndarray, radius: float, temperature: float,
) -> tuple[np.ndarray, ...]:  # fmt: skip
    """Per path its stretch and score; per hop its detour, link and carry terms and relation.

    A node of -1 is not on the map: it voids the stretch, and the score covers the other hops.
    """
    count = len(offsets) - 1
    stretch, score = np.full(count, np.nan), np.zeros(count)
    detour, link, carry = np.zeros(len(nodes)), np.zeros(len(nodes)), np.zeros(len(nodes))
    relation = np.full(len(nodes), UNSEEN, np.int8)
    # Routes share most of their links, so the latest verdict in each slot is kept.
    cached_key = np.full(1 << _CACHE_BITS, -1, np.int64)
    cached_relation, cached_term = np.empty(len(cached_key), np.int8), np.empty(len(cached_key))
    log_two = np.log(2.0)
    for path in range(count):
        start, last = offsets[path], offsets[path + 1] - 1
        if last <= start:
            continue
        observer, origin = nodes[start], nodes[last]
        spanned = observer >= 0 and origin >= 0
        whole = spanned
        span = _exp_distance(ases, observer, origin) if spanned else 1.0
        furthest = log_two
        for hop in range(start, last + 1):
            a = nodes[hop]
            if a < 0:
                whole = False
                continue
            b = nodes[hop + 1] if hop < last else -1
            if b >= 0:
                key = np.int64(a) * len(ases) + b
                slot = (np.uint64(key) * GOLDEN) >> np.uint64(64 - _CACHE_BITS)
                if cached_key[slot] != key:
                    cached_key[slot] = key
                    cached_relation[slot], cached_term[slot] = _judge_link(
                        ases, indptr, indices, relations, radius, temperature, a, b
                    )
                relation[hop], link[hop] = cached_relation[slot], cached_term[slot]
                twice = hop > start + 1 and relation[hop] == relation[hop - 1] == UNSEEN
                carrier = nodes[hop - 1] if twice else -1
                if carrier >= 0 and ases[a, CUSTOMERS] >= 10 * (1 + ases[carrier, CUSTOMERS]):
                    link[hop - 1] += TWO_UNSEEN
            detour[hop] = log_two
            if start < hop < last:
                if spanned:
                    via = _exp_distance(ases, observer, a) * _exp_distance(ases, a, origin)
                    detour[hop] += np.log(via / span) / 2
                    furthest = max(furthest, detour[hop])
                # `before` is what this AS is to the previous one.
                before, after = relation[hop - 1], relation[hop]
                if PEER <= before <= CUSTOMER and after <= PEER:
                    providers = int(before == CUSTOMER) + int(after == PROVIDER)
                    carry[hop] = ases[a, CARRY_VALLEY] + PER_PROVIDER * providers
                elif before != PROVIDER and after != CUSTOMER:
                    carry[hop] = ases[a, CARRY_UNSEEN]
        for hop in range(start, last + 1):
            term = max(link[hop] + carry[hop], 0.0) + DETOUR_WEIGHT * detour[hop]
            score[path] = max(score[path], term)
        if whole:
            stretch[path] = furthest / np.log(span)
    return stretch, score, detour, link, carry, relation
