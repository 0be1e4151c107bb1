"""Placing new nodes on a map that stays as it is."""

from dataclasses import replace

import numpy as np

from tasks.embedding.likelihood.ball import Average, Dynamics
from tasks.embedding.likelihood.chain import State, angle_spread, cool, draws
from tasks.embedding.likelihood.mapping import BLUR
from tasks.embedding.likelihood.model import Network, nearest_known, to_radians, to_turns
from tasks.embedding.likelihood.parameters import fit_tie
from tasks.embedding.likelihood.problem import network_of
from tasks.geometry.hidden_degrees import degree_curves
from tasks.geometry.hyperbolic import COLDEST, UNKNOWN_SPREAD
from tasks.geometry.map_files import MapLike, graph_of_map, load_map
from tasks.geometry.maps import HyperbolicMap
from tasks.geometry.sides import (
    AnyMap,
    has_link_law,
    map_for_graph,
    on_labels,
    only_placing,
    placed_anywhere,
    sides,
    with_sides,
)
from tasks.graph.graph import Graph, find_labels
from tasks.graph.two_mode import parity_from
from tasks.io.read import GraphLike
from tasks.support.errors import InputError, option
from tasks.support.randomness import stream

WARMING_DRAWS, WARMING_ROUNDS, AVERAGED_ROUNDS = 4, 6, 8
LEAST_R = 0.5


def place_nodes(network_map: MapLike, graph: GraphLike, *, seed: int = 0) -> AnyMap:
    """The map with the graph's other nodes added after its own, which do not move.

    The graph holds every known link of the new nodes; links among old nodes may be left out.
    Nodes that the map lists as unplaced count as new, and so do those of a smaller component that
    the graph now joins to a larger one. A new node that no chain of links joins to a placed node
    stays unplaced.
    """
    network_map = load_map(network_map)
    graph = graph_of_map(graph, network_map)
    map_for_graph(network_map, graph)
    if not has_link_law(network_map):
        raise InputError(
            "The map has no radius and temperature. Load it with its graph, or pass it through "
            "'geodesica import-map', to fit them."
        )
    labels = network_map.labels.append(
        graph.labels[find_labels(graph.labels, network_map.labels) < 0]
    )
    position = find_labels(graph.labels, labels)
    sources, targets = (position[end] for end in graph.links())
    graph = Graph.from_links(labels, sources, targets, directed=graph.directed)
    before = list(sides(_numbered(on_labels(network_map, labels), graph)).values())
    network = network_of(graph, before[0].side)

    def stacked(name: str) -> np.ndarray:
        columns = (getattr(side, name) for side in before)
        return np.concatenate([np.full(len(labels), np.nan) if c is None else c for c in columns])

    r, direction, spread, blur = map(stacked, ("r", "direction", "uncertainty", "blur"))
    guess = nearest_known(network, direction)
    new = np.isnan(r) & ~np.isnan(guess.reshape(len(r), -1)[:, 0])
    linked, idle = (
        np.flatnonzero(new & each) for each in (network.degrees > 0, network.degrees == 0)
    )
    if len(linked):
        log_reach = _log_reaches(before, network, linked)
        nodes = np.concatenate([np.flatnonzero(~np.isnan(r)), linked])
        settle = _settle_in_disk if network_map.dim == 2 else _settle_in_ball
        direction[linked], spread[linked] = settle(
            before[0],
            network.subset(nodes),
            log_reach[nodes],
            guess[nodes],
            len(nodes) - len(linked),
            stream(seed, "placement"),
        )
        r[linked] = before[0].radius / 2 - 2 * log_reach[linked]
    rims = np.array([np.nanmax(side.r) for side in before])
    r[idle], direction[idle] = rims[idle // len(labels)], direction[network.twin[idle]]
    spread[idle] = UNKNOWN_SPREAD
    blur[new] = BLUR * spread[new]
    if (component := before[0].component) is not None:
        spread[new & (np.tile(component, len(before)) > 0)] = UNKNOWN_SPREAD
    parts = (np.split(each, len(before)) for each in (r, direction, spread, blur))
    return with_sides(
        replace(s, r=r, direction=to, uncertainty=spread, blur=None if s.blur is None else blur)
        for s, r, to, spread, blur in zip(before, *parts, strict=True)
    )


def _numbered(network_map: AnyMap, graph: Graph) -> AnyMap:
    """The map with a component and a side for each node that the graph's links lead to."""
    component, side = network_map.component, network_map.side
    if component is not None:
        piece, none = graph.components(), component.max() + 1
        largest = np.full(piece.max() + 1, none)
        np.minimum.at(largest, piece, np.where(component < 0, none, component))
        joined = np.where(largest < none, largest, -1)[piece]
        network_map, component = only_placing(network_map, component == joined), joined
    if side is not None:
        placed = np.flatnonzero(placed_anywhere(network_map))
        odd, root = parity_from(graph.to_scipy(weighted=False), placed)
        side = np.where(root < 0, -1, side[root] ^ odd)
        sources, targets = graph.links()
        if (within := (side[sources] == side[targets]) & (side[sources] >= 0)).any():
            a, b = graph.labels[[sources[within][0], targets[within][0]]]
            raise InputError(
                f"The map is two-mode, and the link from {a!r} to {b!r} joins two nodes of one "
                f"side. Remove it, or embed the network with {option('one_mode', True)}."
            )
    return with_sides(
        replace(each, component=component, side=side) for each in sides(network_map).values()
    )


def _log_reaches(before: list[HyperbolicMap], network: Network, new: np.ndarray) -> np.ndarray:
    """Every copy's log-reach. A `new` one gets that at which it expects its degree."""
    model, log_reach = before[0], np.array([side.log_reach() for side in before])
    degrees = np.zeros(log_reach.shape)
    degrees.flat[new] = network.degrees[new] / (1 - model.missing)
    largest = (model.radius / 2 - LEAST_R) / 2
    for own, wanted, partners in zip(log_reach, degrees, before[::-1], strict=True):
        for nodes, (reaches, curve) in degree_curves(partners):
            chosen = nodes & (wanted > 0)
            own[chosen] = np.minimum(np.interp(np.log(wanted[chosen]), curve, reaches), largest)
    return log_reach.ravel()


def _settle_in_disk(
    model: HyperbolicMap,
    network: Network,
    log_reach: np.ndarray,
    guess: np.ndarray,
    frozen: int,
    random: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """The most likely angles, and their spread, of the nodes after the first `frozen`."""
    angles = to_turns(guess)
    state = State(
        network,
        np.arange(network.count),
        reach=np.exp(log_reach).astype(np.float32),
        angles=angles,
        temperature=max(model.temperature, COLDEST),
        missing=model.missing,
        tie=fit_tie(network.subset(np.arange(frozen)), angles[:frozen])[0],
        frozen=frozen,
    )
    *_, warmed = draws(state, WARMING_DRAWS, random)
    state = cool(replace(state, angles=warmed), random)
    return to_radians(state.angles[frozen:]), angle_spread(state, random)[frozen:]


def _settle_in_ball(
    model: HyperbolicMap,
    network: Network,
    log_reach: np.ndarray,
    guess: np.ndarray,
    frozen: int,
    random: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """The mean directions, and their spread, of the nodes after the first `frozen`."""
    temperature = max(model.temperature, COLDEST)
    chain = Dynamics(network, guess, log_reach, temperature, model.missing, random, frozen)
    average = Average()
    for number in range(WARMING_ROUNDS + AVERAGED_ROUNDS):
        chain.run()
        if number >= WARMING_ROUNDS:
            average.add(chain.direction[frozen:])
    return average.result()
