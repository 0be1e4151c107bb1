"""Adding a network's smaller components to the map of its largest, which stays as it is."""

from dataclasses import replace

import numpy as np

from tasks.geometry.hidden_degrees import degree_curves
from tasks.geometry.hyperbolic import (
    NEAREST_TO_CENTRE,
    UNKNOWN_SPREAD,
    as_directions,
    random_directions,
    unit_vectors,
)
from tasks.geometry.maps import HyperbolicMap
from tasks.geometry.sides import AnyMap, ends, sides, with_sides
from tasks.graph.graph import Graph


def with_other_components(
    main: AnyMap,
    rest: AnyMap | None,
    graph: Graph,
    component: np.ndarray,
    side: np.ndarray | None,
    random: np.random.Generator,
) -> AnyMap:
    """The main map with every node placed. `rest` places the other nodes that have links.

    `rest` was fitted on its own, so its reaches are too long for the main map. Each component's
    angles and reaches shrink together until its nodes expect their degrees there, which keeps the
    probabilities within it. A node without links lies on the rim, in a random direction.
    """
    base = list(sides(main).values())
    anywhere = random_directions(graph.node_count, main.dim, random)
    rim = max(np.nanmax(each.r) for each in base)
    added = [replace(each, r=np.full(len(anywhere), rim), direction=anywhere) for each in base]
    if rest is not None:
        shrunk = _shrunk(rest, main, graph, component, side)
        added = [_overlaid(top, below) for top, below in zip(shrunk, added, strict=True)]
    whole = []
    for own, others in zip(base, added, strict=True):
        unknown = None if own.uncertainty is None else np.full(len(anywhere), UNKNOWN_SPREAD)
        merged = _overlaid(own, replace(others, uncertainty=unknown))
        blur = None if merged.blur is None else np.nan_to_num(merged.blur, nan=UNKNOWN_SPREAD)
        whole.append(replace(merged, blur=blur, component=component, side=side))
    return with_sides(whole)


def _overlaid(top: HyperbolicMap, below: HyperbolicMap) -> HyperbolicMap:
    """The first map, with the second's values for the nodes that it leaves unplaced."""
    columns = {}
    for name in ("r", "direction", "uncertainty", "blur"):
        if getattr(top, name) is not None:
            columns[name] = getattr(below, name).copy()
            columns[name][top.placed] = getattr(top, name)[top.placed]
    return replace(top, **columns)


def _shrunk(
    rest: AnyMap, main: AnyMap, graph: Graph, component: np.ndarray, side: np.ndarray | None
) -> list[HyperbolicMap]:
    model, own_sides, count = ends(main)[0], list(sides(rest).values()), component.max() + 1
    degrees = [graph.degrees, np.bincount(graph.indices, minlength=graph.node_count)]
    excess, weight, centres = np.zeros(count), np.zeros(count), np.zeros((count, rest.dim))
    for own, seen, partners in zip(own_sides, degrees, reversed(ends(main)), strict=False):
        np.add.at(centres, component[own.placed], unit_vectors(own.direction[own.placed]))
        for nodes, (reaches, curve) in degree_curves(replace(partners, side=side)):
            linked = np.flatnonzero(nodes & own.placed & (seen > 0))
            wanted = np.interp(np.log(seen[linked] / (1 - model.missing)), curve, reaches)
            excess += np.bincount(component[linked], own.log_reach(linked) - wanted, count)
            weight += np.bincount(component[linked], minlength=count)
    shift = np.maximum(excess / np.maximum(weight, 1), 0)[component]
    # A component that is spread evenly has no centre, so any will do.
    centres[np.linalg.norm(centres, axis=1) < 1e-9, 0] = 1
    centres = (centres / np.linalg.norm(centres, axis=1, keepdims=True))[component]
    factor = np.exp(-2 * shift)
    return [
        replace(
            own,
            r=np.maximum(model.radius / 2 - 2 * (own.log_reach() - shift), NEAREST_TO_CENTRE),
            direction=_towards(centres, unit_vectors(own.direction), factor),
            blur=None if own.blur is None else own.blur * factor,
        )
        for own in own_sides
    ]


def _towards(centres: np.ndarray, points: np.ndarray, factor: np.ndarray) -> np.ndarray:
    """The directions whose angles from their centres are `factor` times those of the points."""
    along = np.einsum("ij,ij->i", points, centres)[:, None]
    across = points - along * centres
    sine = np.linalg.norm(across, axis=1, keepdims=True)
    angle = np.arctan2(sine, along) * factor[:, None]
    return as_directions(np.cos(angle) * centres + np.sin(angle) * across / np.maximum(sine, 1e-12))
