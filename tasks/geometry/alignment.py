"""Comparing maps, whose angles mean nothing until one is turned or mirrored onto the other."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from tasks.geometry.hyperbolic import angle_between
from tasks.geometry.map_files import MapLike, load_map
from tasks.geometry.maps import require_disk
from tasks.geometry.sides import (
    AnyMap,
    disk_of,
    largest_component_of,
    placed_anywhere,
    sides,
    true_map,
    with_sides,
)
from tasks.graph.graph import Graph, find_labels
from tasks.support.errors import InputError

FEWEST_SHARED = 3
MOST_NODES_LISTED = 5000


@dataclass(frozen=True)
class Alignment:
    map: AnyMap
    """The map, mirrored if `reflected` and then turned by `rotation` radians."""
    rotation: float
    reflected: bool
    correlation: float
    """The `angle_correlation` with the reference, over both sides if directed."""
    shifts: pd.DataFrame
    """For each node placed on both maps, what remains: `angle_shift` and `radial_shift`."""

    def __repr__(self) -> str:
        turn = f"{'mirrored and ' if self.reflected else ''}turned by {self.rotation:.3f}"
        return f"<Alignment: {len(self.shifts):,} nodes {turn}, correlation {self.correlation:.3f}>"


def angle_correlation(theta_a: ArrayLike, theta_b: ArrayLike) -> float:
    """The size of the circular correlation of Fisher and Lee, skipping NaN.

    With `C(x) = |mean exp(i x)|²`, it is `|C(a - b) - C(a + b)| / sqrt((1 - C(2a)) (1 - C(2b)))`:
    1 when the angles agree up to a rotation or a reflection, and near 0 when they are unrelated.
    """
    a, b = np.asarray(theta_a, np.float64), np.asarray(theta_b, np.float64)
    known = ~np.isnan(a + b)
    if known.sum() < 2:
        return float("nan")

    def concentration(angles: np.ndarray) -> float:
        return float(np.abs(np.exp(1j * angles[known]).mean()) ** 2)

    spread = (1 - concentration(2 * a)) * (1 - concentration(2 * b))
    if spread < 1e-14:
        return float("nan")
    return min(abs(concentration(a - b) - concentration(a + b)) / spread**0.5, 1.0)


def best_turn(theta: np.ndarray, reference: np.ndarray) -> tuple[int, float]:
    """The sign and rotation that bring `sign * theta + rotation` closest to the reference.

    They maximise the sum of the cosines of the remaining angles.
    """
    same, mirrored = (np.nansum(np.exp(1j * (reference - sign * theta))) for sign in (1, -1))
    if abs(same) >= abs(mirrored):
        return 1, float(np.angle(same))
    return -1, float(np.angle(mirrored))


def align_maps(network_map: MapLike, reference: MapLike) -> Alignment:
    """Turn, and if need be mirror, a map onto a reference. Nodes are matched by label.

    Both maps are disks, and only their largest components are compared.
    No distance changes: both sides of a directed map move as one. The result has the moved `map`,
    `reflected`, the `rotation` in radians, the angles' circular `correlation` (from 0 to 1), and
    `shifts`: each shared node's remaining `angle_shift`, in radians, and `radial_shift`.
    """
    network_map, reference = load_map(network_map), load_map(reference)
    if type(network_map) is not type(reference):
        raise InputError("One map is directed and the other is not. Embed both the same way.")
    require_disk(network_map, "Aligning")
    reference = disk_of(reference, "Aligning")
    found = find_labels(network_map.labels, reference.labels)
    found[~placed_anywhere(largest_component_of(network_map))] = -1
    here, there = np.flatnonzero(found >= 0), found[found >= 0]
    own, theirs = sides(network_map), sides(reference)
    theta = np.concatenate([side.theta[here] for side in own.values()])
    wanted = np.concatenate([side.theta[there] for side in theirs.values()])
    placed = ~np.isnan(theta + wanted).reshape(len(own), -1).all(axis=0)
    if placed.sum() < FEWEST_SHARED:
        raise InputError(
            f"The maps share {placed.sum()} placed nodes, and aligning needs {FEWEST_SHARED}. "
            "Check that both name their nodes the same way."
        )
    sign, rotation = best_turn(theta, wanted)
    turned = {
        suffix: replace(side, direction=(sign * side.theta + rotation) % (2 * np.pi))
        for suffix, side in own.items()
    }
    shifts = pd.DataFrame({"node": network_map.labels[here]})
    for suffix, side in turned.items():
        r, angle = theirs[suffix].point(there)
        shifts[f"angle_shift{suffix}"] = angle_between(side.theta[here], angle)
        shifts[f"radial_shift{suffix}"] = np.subtract(side.r[here], r)
    return Alignment(
        with_sides(turned.values()),
        rotation,
        sign < 0,
        angle_correlation(theta, wanted),
        shifts[placed].reset_index(drop=True),
    )


def compare_with_truth(graph: Graph, network_map: AnyMap) -> dict[str, pd.DataFrame]:
    """Compare a map with the graph's attributes, after one turn for both sides.

    `scores` has a row for each side, and `nodes` the true and inferred angles of the first nodes.
    """
    network_map = disk_of(network_map, "Comparing angles")
    truth = true_map(graph)
    scores, nodes = [], []
    for suffix, side in sides(align_maps(network_map, truth).map).items():
        name, true = suffix.removeprefix("_") or "undirected", sides(truth)[suffix]
        scores.append(
            {
                "side": name,
                "placed": side.placed.mean(),
                "angle_correlation": angle_correlation(side.theta, true.theta),
                "angle_error": np.nanmedian(angle_between(side.theta, true.theta)),
                "radius_correlation": pd.Series(side.r).corr(pd.Series(true.r)),
                "map_temperature": side.temperature,
            }
        )
        angles = {"side": name, "node": graph.labels, "true": true.theta, "inferred": side.theta}
        nodes.append(pd.DataFrame(angles).dropna().head(MOST_NODES_LISTED))
    return {"scores": pd.DataFrame(scores), "nodes": pd.concat(nodes, ignore_index=True)}


def change(alignment: Alignment) -> dict[str, float]:
    """How far two aligned maps still differ."""
    shifts = alignment.shifts.filter(like="angle_shift").to_numpy()
    return {"correlation": alignment.correlation, "angle_shift": float(np.nanmedian(shifts))}
