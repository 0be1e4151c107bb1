"""Attacks simulated on real paths, so that only the attack itself is made up."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from random import Random
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from tasks.graph.graph import Graph
from tasks.routing.as_paths import AS_TRANS, LARGEST_AS, AsPaths, as_numbers, is_private
from tasks.routing.topology import CUSTOMER, PEER, PROVIDER

Attack: TypeAlias = Literal[
    "forged-link",
    "swapped-origin",
    "forged-middle",
    "near-forged-link",
    "near-swapped-origin",
    "forged-chain",
    "dormant-origin",
    "dormant-chain",
    "leak",
    "peer-leak",
]
Path: TypeAlias = tuple[int, ...]
Made: TypeAlias = tuple[Path, Path] | None
"""A false path in two parts, of which the first ends with the attacker. An AS that is no
node of the graph stands as its negative number."""

_MOST_TRIES_PER_PATH = 200
_TRIES_FOR_THE_FIRST = 5000
_DORMANT_REACH = 50


@dataclass(frozen=True)
class World:
    """A graph and real paths over its node positions. `ways[x]` lead from observers to x."""

    graph: Graph
    paths: list[Path]
    ways: dict[int, list[Path]]
    related: dict[int, tuple[np.ndarray, np.ndarray]]
    numbers: pd.Index

    @staticmethod
    def of(graph: Graph, relations: np.ndarray, nodes: AsPaths) -> "World":
        paths = list(map(tuple, nodes.lists()))
        ways: dict[int, set[Path]] = defaultdict(set)
        for path in paths:
            for place, node in enumerate(path):
                ways[node].add(path[: place + 1])
        masks = {relation: relations == relation for relation in (PROVIDER, PEER, CUSTOMER)}
        related = {
            relation: (np.append(0, np.cumsum(mask))[graph.indptr], graph.indices[mask])
            for relation, mask in masks.items()
        }
        ordered = {node: sorted(each) for node, each in ways.items()}
        return World(graph, paths, ordered, related, pd.Index(as_numbers(graph.labels)))

    def neighbours(self, node: int, relation: int) -> np.ndarray:
        starts, nodes = self.related[relation]
        return nodes[starts[node] : starts[node + 1]]

    def linked(self, first: int, second: int) -> bool:
        row = self.graph.neighbours(second)
        place = row.searchsorted(first)
        return bool(place < len(row) and row[place] == first)


@dataclass(frozen=True)
class Attacked:
    """False paths of AS numbers, with the attacker's place among all their hops."""

    paths: AsPaths
    hops: np.ndarray
    stock: np.ndarray
    """The node that originates the real path that each was made from."""


def simulate(world: World, attack: Attack, count: int, seed: int) -> Attacked:
    """`count` paths, or fewer if the world seldom allows the attack."""
    rng, paths, places, stock = Random(seed), [], [], []
    for tried in range(count * _MOST_TRIES_PER_PATH):
        real = rng.choice(world.paths)
        if made := _ATTACKS[attack](world, real, rng):
            path = made[0] + made[1]
            if len(set(path)) == len(path) and path != real:
                paths.append(path)
                places.append(len(made[0]) - 1)
                stock.append(real[-1])
        if len(paths) == count or tried > _TRIES_FOR_THE_FIRST + len(paths) * _MOST_TRIES_PER_PATH:
            break
    nodes = AsPaths.of(paths)
    numbers = world.numbers.to_numpy()[np.maximum(nodes.numbers, 0)]
    false = AsPaths(nodes.offsets, np.where(nodes.numbers < 0, -nodes.numbers, numbers))
    return Attacked(false, nodes.offsets[:-1] + np.array(places, int), np.array(stock, int))


def _forge(world: World, path: Path, rng: Random, *, cut: int, near: bool) -> Made:
    """The origin or, with `cut`, its upstream claims a link to a victim.

    The victim is any AS or, if `near`, a neighbour of one of the attacker's neighbours.
    """
    way = path[: len(path) - cut]
    if not near:
        victim = rng.randrange(world.graph.node_count)
    elif len(around := world.graph.neighbours(way[-1])):
        victim = _any(world.graph.neighbours(_any(around, rng)), rng)
    else:
        return None
    return None if world.linked(way[-1], victim) else (way, (victim,))


def _forge_middle(world: World, path: Path, rng: Random) -> Made:
    """An AS claims a link to the victim's true upstream, so that the last link is real."""
    way, tail = path[: len(path) - rng.randrange(2)], rng.choice(world.paths)[-2:]
    return None if world.linked(way[-1], tail[0]) else (way, tail)


def _forge_chain(world: World, path: Path, rng: Random) -> Made:
    """The origin claims a way through any AS to any other, over two links that do not exist."""
    middle, victim = (rng.randrange(world.graph.node_count) for _ in range(2))
    real = world.linked(path[-1], middle) or world.linked(middle, victim)
    return None if real else (path, (middle, victim))


def _dormant(world: World, path: Path, rng: Random, *, count: int) -> Made:
    """The origin or its upstream appends unused AS numbers from among those in use."""
    numbers = [
        _any(world.numbers, rng) + rng.randint(-_DORMANT_REACH, _DORMANT_REACH)
        for _ in range(count)
    ]
    for number in numbers:
        public = (
            0 < number <= LARGEST_AS and number != AS_TRANS and not is_private(np.array(number))
        )
        if number in world.numbers or not public:
            return None
    return path[: len(path) - rng.randrange(2)], tuple(-number for number in numbers)


def _leak(world: World, path: Path, rng: Random, *, heard_as: int) -> Made:
    """A customer or peer of an AS on the path passes the route to a provider of its own."""
    place = rng.randrange(len(path))
    leakers = world.neighbours(path[place], heard_as)
    if not len(leakers):
        return None
    leaker = _any(leakers, rng)
    providers = [node for node in world.neighbours(leaker, PROVIDER).tolist() if node in world.ways]
    if not providers:
        return None
    return (*rng.choice(world.ways[rng.choice(providers)]), leaker), path[place:]


def _any(nodes: np.ndarray | pd.Index, rng: Random) -> int:
    return int(nodes[rng.randrange(len(nodes))])


_ATTACKS: dict[str, Callable[[World, Path, Random], Made]] = {
    "forged-link": partial(_forge, cut=0, near=False),
    "swapped-origin": partial(_forge, cut=1, near=False),
    "forged-middle": _forge_middle,
    "near-forged-link": partial(_forge, cut=0, near=True),
    "near-swapped-origin": partial(_forge, cut=1, near=True),
    "forged-chain": _forge_chain,
    "dormant-origin": partial(_dormant, count=1),
    "dormant-chain": partial(_dormant, count=2),
    "leak": partial(_leak, heard_as=CUSTOMER),
    "peer-leak": partial(_leak, heard_as=PEER),
}
