"""Maps: a network's nodes in the hyperbolic disk, with the model that links them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import expit

from tasks.geometry import hyperbolic
from tasks.support.arrays import freeze_fields


@dataclass(frozen=True, eq=False)
class HyperbolicMap:
    """Native polar coordinates beside `labels`; an unplaced node has NaN for both.

    In the complete network, two nodes at distance d are linked with probability
    `1 / (1 + exp((d - radius) / (2 temperature)))`. A share `missing` of its links was not seen.
    """

    labels: pd.Index
    r: np.ndarray
    theta: np.ndarray
    radius: float
    temperature: float
    missing: float = 0.0
    exponent: float = float("nan")
    uncertainty: np.ndarray | None = None
    """Each angle's posterior spread, in radians."""

    def __post_init__(self) -> None:
        freeze_fields(self)

    def __repr__(self) -> str:
        return f"<HyperbolicMap: {_outline(self, self.placed)}>"

    @property
    def placed(self) -> np.ndarray:
        return ~np.isnan(self.theta)

    def point(self, nodes: int | slice | np.ndarray = slice(None)) -> hyperbolic.Point:
        return self.r[nodes], self.theta[nodes]

    def distance(self, sources: int | np.ndarray, targets: int | np.ndarray) -> np.ndarray:
        return hyperbolic.distance(self.point(sources), self.point(targets))

    def probability(self, distance: ArrayLike) -> np.ndarray:
        """The chance of a link at this distance in the complete network."""
        with np.errstate(divide="ignore"):
            return expit(np.subtract(self.radius, distance) / np.float64(2 * self.temperature))


@dataclass(frozen=True, eq=False)
class DirectedMap:
    """Two copies of each node in one disk: a link runs from an out-copy to an in-copy.

    The two sides share their labels, radius, temperature and missing rate.
    """

    outgoing: HyperbolicMap
    incoming: HyperbolicMap

    def __repr__(self) -> str:
        placed = self.outgoing.placed | self.incoming.placed
        return f"<DirectedMap: {_outline(self.outgoing, placed)}>"

    @property
    def labels(self) -> pd.Index:
        return self.outgoing.labels

    def distance(self, sources: int | np.ndarray, targets: int | np.ndarray) -> np.ndarray:
        return hyperbolic.distance(self.outgoing.point(sources), self.incoming.point(targets))

    def probability(self, distance: ArrayLike) -> np.ndarray:
        return self.outgoing.probability(distance)


def _outline(model: HyperbolicMap, placed: np.ndarray) -> str:
    parts = [f"{placed.sum():,} of {len(placed):,} nodes placed"]
    if not np.isnan(model.radius + model.temperature):
        parts += [f"radius {model.radius:.1f}", f"temperature {model.temperature:.2f}"]
    if model.missing:
        parts.append(f"missing {model.missing:g}")
    return ", ".join(parts)
