"""The distance to the geodesic, averaged over a few maps, quickly enough for every pair."""

from dataclasses import dataclass

import numpy as np

from tasks.geometry.maps import HyperbolicMap
from tasks.geometry.sides import AnyMap, ends
from tasks.paths.completion.support_kernel import detour_product
from tasks.support.arrays import read_only

_FARTHEST = 30.0


@dataclass(frozen=True, eq=False)
class Atlas:
    """Maps that place the same `nodes`, in the form that the kernel reads."""

    nodes: np.ndarray
    outgoing: np.ndarray
    incoming: np.ndarray | None

    @staticmethod
    def of(maps: list[AnyMap]) -> "Atlas":
        tails, heads = ends(maps[0])
        nodes = np.flatnonzero(tails.placed & heads.placed)
        outgoing = np.array([_points(ends(each)[0], nodes) for each in maps])
        if tails is heads:
            return Atlas(nodes, outgoing, None)
        return Atlas(nodes, outgoing, np.array([_points(ends(each)[1], nodes) for each in maps]))

    def detours(self, source: int, target: int) -> np.ndarray | None:
        """Half the mean detour through each of `nodes`; None if an end is not among them."""
        start, end = found = np.searchsorted(self.nodes, [source, target])
        if found.max() >= len(self.nodes) or list(self.nodes[found]) != [source, target]:
            return None
        incoming = self.outgoing if self.incoming is None else self.incoming
        points = read_only(self.outgoing), read_only(incoming)
        total: np.ndarray = np.log(detour_product(*points, start, end))
        return (total / (2 * len(self.outgoing))).clip(0, _FARTHEST)


def _points(side: HyperbolicMap, nodes: np.ndarray) -> np.ndarray:
    # Single precision holds exp(r) up to a radius of 88, far beyond any fitted map's.
    r, theta = np.minimum(side.r[nodes], 80), side.theta[nodes]
    return np.array([np.sin(theta / 2), np.cos(theta / 2), np.exp(r), np.exp(-r)], np.float32)
