"""Attacks simulated on real paths, so that only the attack itself is made up."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from tasks.graph.graph import Graph
from tasks.routing.topology import CUSTOMER, PEER, PROVIDER
from tasks.support.errors import InputError

Attack: TypeAlias = Literal["forged-link", "swapped-origin", "leak", "peer-leak"]
Path: TypeAlias = tuple[int, ...]

_MOST_TRIES_PER_PATH = 200


@dataclass(frozen=True)
class World:
    """The true graph and real paths over its node positions. `ways[x]` lead from observers to x."""

    graph: Graph
    relations: np.ndarray
    paths: list[Path]
    ways: dict[int, list[Path]]

    @staticmethod
    def of(graph: Graph, relations: np.ndarray, paths: list[Path]) -> "World":
        ways: dict[int, set[Path]] = defaultdict(set)
        for path in paths:
            for place, node in enumerate(path):
                ways[node].add(path[: place + 1])
        return World(graph, relations, paths, {node: sorted(each) for node, each in ways.items()})

    def neighbours(self, node: int, relation: int) -> np.ndarray:
        row = slice(self.graph.indptr[node], self.graph.indptr[node + 1])
        return self.graph.indices[row][self.relations[row] == relation]


def simulate(world: World, attack: Attack, count: int, rng: np.random.Generator) -> list[Path]:
    found: list[Path] = []
    for _ in range(count * _MOST_TRIES_PER_PATH):
        path = _ATTACKS[attack](world, world.paths[rng.integers(len(world.paths))], rng)
        if path and len(set(path)) == len(path):
            found.append(path)
            if len(found) == count:
                return found
    raise InputError(
        f"These routes and this topology allow too few paths of the attack {attack!r}. Leaks need "
        "a topology with relationships, such as CAIDA's; else leave them out of 'attacks'."
    )


def _forge(world: World, path: Path, rng: np.random.Generator) -> Path | None:
    """The path's origin claims a link to a random victim."""
    victim = int(rng.integers(world.graph.node_count))
    return None if victim in world.graph.neighbours(path[-1]) else (*path, victim)


def _swap(world: World, path: Path, rng: np.random.Generator) -> Path | None:
    """The origin's upstream, a real transit AS, claims that link instead."""
    forged = _forge(world, path[:-1], rng)
    return None if forged == path else forged


def _leak(world: World, path: Path, rng: np.random.Generator, heard_as: int) -> Path | None:
    """A customer or peer of an AS on the path passes the route to a provider of its own."""
    place = rng.integers(len(path))
    leakers = world.neighbours(path[place], heard_as)
    if not len(leakers):
        return None
    leaker = int(leakers[rng.integers(len(leakers))])
    providers = [node for node in world.neighbours(leaker, PROVIDER).tolist() if node in world.ways]
    if not providers:
        return None
    ways = world.ways[providers[rng.integers(len(providers))]]
    return (*ways[rng.integers(len(ways))], leaker, *path[place:])


_ATTACKS: dict[str, Callable[[World, Path, np.random.Generator], Path | None]] = {
    "forged-link": _forge,
    "swapped-origin": _swap,
    "leak": lambda world, path, rng: _leak(world, path, rng, CUSTOMER),
    "peer-leak": lambda world, path, rng: _leak(world, path, rng, PEER),
}
