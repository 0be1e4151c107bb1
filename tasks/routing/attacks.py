"""Attacks simulated on real paths, so that only the attack itself is made up."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from random import Random
from typing import Literal, TypeAlias

import numpy as np

from tasks.graph.graph import Graph
from tasks.routing.as_paths import AsPaths
from tasks.routing.topology import CUSTOMER, PEER, PROVIDER

Attack: TypeAlias = Literal[
    "forged-link",
    "swapped-origin",
    "forged-middle",
    "near-forged-link",
    "near-swapped-origin",
    "leak",
    "peer-leak",
]
Path: TypeAlias = tuple[int, ...]
Made: TypeAlias = tuple[Path, Path] | None
"""A false path in two parts, of which the first ends with the attacker."""

_MOST_TRIES_PER_PATH = 200
_TRIES_FOR_THE_FIRST = 5000


@dataclass(frozen=True)
class World:
    """A graph and real paths over its node positions. `ways[x]` lead from observers to x."""

    graph: Graph
    paths: list[Path]
    ways: dict[int, list[Path]]
    related: dict[int, tuple[np.ndarray, np.ndarray]]

    @staticmethod
    def of(graph: Graph, relations: np.ndarray, nodes: AsPaths) -> "World":
        paths = [tuple(nodes[path].tolist()) for path in range(len(nodes))]
        ways: dict[int, set[Path]] = defaultdict(set)
        for path in paths:
            for place, node in enumerate(path):
                ways[node].add(path[: place + 1])
        masks = {relation: relations == relation for relation in (PROVIDER, PEER, CUSTOMER)}
        related = {
            relation: (np.append(0, np.cumsum(mask))[graph.indptr], graph.indices[mask])
            for relation, mask in masks.items()
        }
        return World(graph, paths, {node: sorted(each) for node, each in ways.items()}, related)

    def neighbours(self, node: int, relation: int) -> np.ndarray:
        starts, nodes = self.related[relation]
        return nodes[starts[node] : starts[node + 1]]

    def linked(self, first: int, second: int) -> bool:
        row = self.graph.neighbours(second)
        place = row.searchsorted(first)
        return bool(place < len(row) and row[place] == first)


@dataclass(frozen=True)
class Attacked:
    """False paths over node positions, with the attacker's place among all their hops."""

    nodes: AsPaths
    hops: np.ndarray
    stock: np.ndarray
    """The origin of the real path that each was made from."""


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
    return Attacked(nodes, nodes.offsets[:-1] + np.array(places, int), np.array(stock, int))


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


def _any(nodes: np.ndarray, rng: Random) -> int:
    return int(nodes[rng.randrange(len(nodes))])


_ATTACKS: dict[str, Callable[[World, Path, Random], Made]] = {
    "forged-link": partial(_forge, cut=0, near=False),
    "swapped-origin": partial(_forge, cut=1, near=False),
    "forged-middle": _forge_middle,
    "near-forged-link": partial(_forge, cut=0, near=True),
    "near-swapped-origin": partial(_forge, cut=1, near=True),
    "leak": partial(_leak, heard_as=CUSTOMER),
    "peer-leak": partial(_leak, heard_as=PEER),
}
