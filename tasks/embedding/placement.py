"""Placing new nodes on a map that stays as it is."""

from dataclasses import replace

import numpy as np

from tasks.embedding.likelihood.disk import UNKNOWN_SPREAD
from tasks.embedding.likelihood.model import Network, to_radians, to_turns
from tasks.embedding.likelihood.parameters import fit_tie
from tasks.embedding.likelihood.problem import network_of
from tasks.embedding.likelihood.state import State, angle_spread, cool, draws
from tasks.embedding.likelihood.trees import nearest_known
from tasks.geometry.hidden_degrees import COLDEST, curve_among, log_reach_of
from tasks.geometry.map_files import MapLike, graph_of_map, load_map
from tasks.geometry.maps import HyperbolicMap
from tasks.geometry.sides import AnyMap, has_link_law, map_for_graph, on_labels, sides, with_sides
from tasks.graph.graph import Graph, find_labels
from tasks.io.read import GraphLike
from tasks.support.errors import InputError
from tasks.support.randomness import stream

WARMING_DRAWS = 4
LEAST_R = 0.5


def place_nodes(network_map: MapLike, graph: GraphLike, *, seed: int = 0) -> AnyMap:
    """The map with the graph's other nodes added after its own, which do not move.

    The graph holds every known link of the new nodes; links among old nodes may be left out.
    Nodes that the map lists as unplaced count as new. One that no chain of links joins to a
    placed node stays unplaced.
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
    network = network_of(Graph.from_links(labels, sources, targets, directed=graph.directed))
    before = list(sides(on_labels(network_map, labels)).values())

    r, theta = (np.concatenate([getattr(side, name) for side in before]) for name in ("r", "theta"))
    spread = np.concatenate(
        [np.full(len(labels), np.nan) if s.uncertainty is None else s.uncertainty for s in before]
    )
    guess = nearest_known(network, theta)
    new = np.isnan(theta) & ~np.isnan(guess)
    linked, idle = (
        np.flatnonzero(new & each) for each in (network.degrees > 0, network.degrees == 0)
    )
    if len(linked):
        state = _settle(before, network, linked, guess, random := stream(seed, "placement"))
        r[linked] = before[0].radius / 2 - 2 * np.log(state.reach[state.frozen :], dtype=np.float64)
        theta[linked] = to_radians(state.angles[state.frozen :])
        spread[linked] = angle_spread(state, random)[state.frozen :]
    rims = np.array([np.nanmax(side.r) for side in before])
    r[idle], theta[idle] = rims[network.side[idle]], theta[network.twin[idle]]
    spread[idle] = UNKNOWN_SPREAD
    parts = (np.split(each, len(before)) for each in (r, theta, spread))
    return with_sides(
        replace(side, r=r, theta=theta, uncertainty=spread)
        for side, r, theta, spread in zip(before, *parts, strict=True)
    )


def _settle(
    before: list[HyperbolicMap],
    network: Network,
    new: np.ndarray,
    guess: np.ndarray,
    random: np.random.Generator,
) -> State:
    """The placed copies, frozen, and after them the new ones at their most likely angles."""
    model, log_reach = before[0], np.concatenate([log_reach_of(side) for side in before])
    old = np.flatnonzero(np.concatenate([side.placed for side in before]))
    largest = (model.radius / 2 - LEAST_R) / 2
    for side, partners in enumerate(reversed(before)):
        own = new[network.side[new] == side]
        reaches, degrees = curve_among(partners)
        wanted = np.log(network.degrees[own] / (1 - model.missing))
        log_reach[own] = np.minimum(np.interp(wanted, degrees, reaches), largest)
    nodes = np.concatenate([old, new])
    state = State(
        network.subset(nodes),
        nodes,
        reach=np.exp(log_reach[nodes]).astype(np.float32),
        angles=to_turns(guess[nodes]),
        temperature=max(model.temperature, COLDEST),
        missing=model.missing,
        tie=fit_tie(network.subset(old), to_turns(guess[old]))[0],
        frozen=len(old),
    )
    *_, warmed = draws(state, WARMING_DRAWS, random)
    return cool(replace(state, angles=warmed), random)
