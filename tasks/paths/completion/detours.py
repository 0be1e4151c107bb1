"""The distance to the geodesic, averaged over a few maps, quickly enough for every pair."""

from dataclasses import dataclass

import numpy as np

from tasks.geometry.maps import HyperbolicMap
from tasks.geometry.sides import AnyMap, ends
from tasks.support.arrays import read_only
from tasks.support.jit import VECTORISE, kernel

SIN_HALF, COS_HALF, EXP_R, EXP_MINUS_R = range(4)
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


@kernel(fastmath=VECTORISE)
def detour_product(outgoing: np.ndarray, incoming: np.ndarray, start: int, end: int) -> np.ndarray:
    """The product over maps of `2 cosh d(A,C) cosh d(C,B) / cosh d(A,B)`, for every point C.

    Its logarithm is close to the summed detour through C, at one logarithm for all maps.
    Points are `[map, column, node]`.
    """
    product = np.ones(outgoing.shape[2])
    for number in range(len(outgoing)):
        tails, heads = outgoing[number], incoming[number]
        a, b = _point(tails, start), _point(heads, end)
        scale = 2 / _cosh_distance(a, b)
        for node in range(len(product)):
            first = _cosh_distance(a, _point(heads, node))
            product[node] *= scale * first * _cosh_distance(_point(tails, node), b)
    return product


@kernel(inline="always")
def _point(points: np.ndarray, node: int) -> tuple[float, float, float, float]:
    return (
        np.float64(points[SIN_HALF, node]),
        np.float64(points[COS_HALF, node]),
        np.float64(points[EXP_R, node]),
        np.float64(points[EXP_MINUS_R, node]),
    )


@kernel(inline="always")
def _cosh_distance(a: tuple[float, ...], b: tuple[float, ...]) -> float:
    sine = a[SIN_HALF] * b[COS_HALF] - a[COS_HALF] * b[SIN_HALF]
    radial = a[EXP_R] * b[EXP_MINUS_R] + a[EXP_MINUS_R] * b[EXP_R]
    return (radial + (a[EXP_R] - a[EXP_MINUS_R]) * (b[EXP_R] - b[EXP_MINUS_R]) * sine * sine) / 2
