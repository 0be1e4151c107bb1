"""Maps: a network's nodes in hyperbolic space, with the model that links them.

Every map, directed or not and of any dimension, has `labels`, `dim`, `component`, `side`,
`distance(sources, targets)` and `link_probability(sources, targets)`. Nodes are given by
position, and the arguments broadcast.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import expit

from tasks.geometry import hyperbolic
from tasks.geometry.hyperbolic import COLDEST, LEAST_UNSEEN, mean_chance
from tasks.support.arrays import freeze_fields
from tasks.support.errors import InputError, option

Nodes: TypeAlias = int | np.ndarray
# How much less likely a link is between two components that both have links. Near nodes nearly
# always share a neighbour, so nodes of two components are seldom near.
_NO_SHARED_NEIGHBOUR = 0.02


@dataclass(frozen=True, eq=False)
class HyperbolicMap:
    """Native polar coordinates beside `labels`; an unplaced node has NaN for both.

    In the complete network, two points at distance d are linked with probability
    `1 / (1 + exp((dim - 1) (d - radius) / (2 temperature)))`. A share `missing` of its links was
    not seen. In the disk, this is the random hyperbolic graph that Kitsak et al. (2023) fit.
    """

    labels: pd.Index
    r: np.ndarray
    direction: np.ndarray
    """In the disk, each node's angle. In more dimensions, a row for each node: a unit vector."""
    radius: float = float("nan")
    temperature: float = float("nan")
    """Both are NaN for bare points, which give distances and no probabilities."""
    missing: float = 0.0
    exponent: float = float("nan")
    uncertainty: np.ndarray | None = None
    """Each direction's posterior spread, in radians."""
    blur: np.ndarray | None = None
    """The radians by which `link_probability` smears each node among those of its component."""
    component: np.ndarray | None = None
    """From 0, the largest; -1 if unplaced. Where one lies beside another is arbitrary."""
    side: np.ndarray | None = None
    """Of a two-mode network: 0 or 1, and -1 if unplaced. No link joins two nodes of one side."""

    def __post_init__(self) -> None:
        freeze_fields(self)

    def __repr__(self) -> str:
        return f"<HyperbolicMap: {_outline(self, self.placed)}>"

    @property
    def dim(self) -> int:
        return 2 if self.direction.ndim == 1 else self.direction.shape[1]

    @property
    def theta(self) -> np.ndarray:
        """The angles, which only the disk has."""
        require_disk(self, "Working with angles")
        return self.direction

    @property
    def placed(self) -> np.ndarray:
        return ~np.isnan(self.direction if self.dim == 2 else self.direction[:, 0])

    @cached_property
    def alone(self) -> np.ndarray:
        """Whether each node is known to be a component by itself."""
        if self.component is None:
            return np.zeros(len(self.r), bool)
        return np.bincount(self.component + 1)[self.component + 1] == 1

    @property
    def beta(self) -> float:
        return (self.dim - 1) / max(self.temperature, COLDEST)

    def log_reach(self, nodes: Nodes | slice = slice(None)) -> np.ndarray:
        return self.radius / 4 - self.r[nodes] / 2

    def point(self, nodes: Nodes | slice = slice(None)) -> hyperbolic.Point:
        return self.r[nodes], self.theta[nodes]

    def distance(self, sources: Nodes, targets: Nodes) -> np.ndarray:
        return _distance(self, self, sources, targets)

    def link_probability(self, sources: Nodes, targets: Nodes) -> np.ndarray:
        """Each pair's chance of a link in the complete network, given all that the map knows."""
        return _link_probability(self, self, sources, targets)

    def probability(self, distance: ArrayLike) -> np.ndarray:
        """The bare law: the chance of a link between two points that lie exactly this far apart."""
        with np.errstate(divide="ignore"):
            depth = np.subtract(self.radius, distance) * (self.dim - 1)
            return expit(depth / np.float64(2 * self.temperature))


@dataclass(frozen=True, eq=False)
class DirectedMap:
    """Two copies of each node in one space: a link runs from an out-copy to an in-copy.

    The two sides share their labels, components, radius, temperature and missing rate.
    """

    outgoing: HyperbolicMap
    incoming: HyperbolicMap

    def __repr__(self) -> str:
        placed = self.outgoing.placed | self.incoming.placed
        return f"<DirectedMap: {_outline(self.outgoing, placed)}>"

    @property
    def labels(self) -> pd.Index:
        return self.outgoing.labels

    @property
    def dim(self) -> int:
        return self.outgoing.dim

    @property
    def component(self) -> np.ndarray | None:
        return self.outgoing.component

    @property
    def side(self) -> None:
        return None

    def distance(self, sources: Nodes, targets: Nodes) -> np.ndarray:
        return _distance(self.outgoing, self.incoming, sources, targets)

    def link_probability(self, sources: Nodes, targets: Nodes) -> np.ndarray:
        return _link_probability(self.outgoing, self.incoming, sources, targets)

    def probability(self, distance: ArrayLike) -> np.ndarray:
        return self.outgoing.probability(distance)


def require_disk(network_map: HyperbolicMap | DirectedMap, purpose: str) -> None:
    """Refuse a map of more dimensions. `purpose` begins the message, as in "Drawing"."""
    if network_map.dim != 2:
        raise InputError(
            f"{purpose} needs a map in the disk, and this one has {network_map.dim} dimensions. "
            f"Embed the network with {option('dim', '2')}, the default."
        )


def _distance(tails: HyperbolicMap, heads: HyperbolicMap, a: Nodes, b: Nodes) -> np.ndarray:
    if tails.dim == 2:
        return hyperbolic.distance(tails.point(a), heads.point(b))
    # One axis at a time, so that a table of pairs takes no more memory than in the disk.
    axes = zip(tails.direction.T, heads.direction.T, strict=True)
    squared_chord = sum((here[a] - there[b]) ** 2 for here, there in axes) / 4
    return hyperbolic.distance_by_chord(tails.r[a], heads.r[b], squared_chord)


def _link_probability(tails: HyperbolicMap, heads: HyperbolicMap, a: Nodes, b: Nodes) -> np.ndarray:
    """The map's law, widened by the blur. Between components it is `m u / (m + u)`.

    There m is the law's mean over all directions, and u the share of links that went unseen.
    """
    distance = _distance(tails, heads, a, b)
    log_scale = tails.log_reach(a) + heads.log_reach(b)
    anywhere = mean_chance(log_scale, tails.beta, tails.dim)
    if tails.blur is None or heads.blur is None:
        chance = tails.probability(distance)
    else:
        # Blur widens the law and lowers it, so that each node expects as many links as before.
        widened = np.log(np.exp(2 * log_scale) + (tails.blur[a] ** 2 + heads.blur[b] ** 2) / 4) / 2
        lowered = np.minimum(anywhere / mean_chance(widened, tails.beta, tails.dim), 1)
        chance = tails.probability(distance - 2 * (widened - log_scale)) * lowered
    if tails.component is not None:
        # Only degrees speak for a link between components, and it exists only if it went unseen.
        unseen = max(tails.missing, LEAST_UNSEEN)
        odds = np.where(
            tails.alone[a] | tails.alone[b], 1, max(tails.missing**2, _NO_SHARED_NEIGHBOUR)
        )
        between = odds * anywhere * unseen / (anywhere + unseen)
        chance = np.where(tails.component[a] != tails.component[b], between, chance)
    if tails.side is not None:
        chance = chance * (tails.side[a] != tails.side[b])
    return chance


def _outline(model: HyperbolicMap, placed: np.ndarray) -> str:
    parts = [f"{placed.sum():,} of {len(placed):,} nodes placed"]
    if model.dim > 2:
        parts.append(f"{model.dim} dimensions")
    if model.side is not None:
        parts.append("two-mode")
    if model.component is not None and model.component.max(initial=0) > 0:
        parts.append(f"{len(np.unique(model.component[placed])):,} components")
    if not np.isnan(model.radius + model.temperature):
        parts += [f"radius {model.radius:.1f}", f"temperature {model.temperature:.2f}"]
    if model.missing:
        parts.append(f"missing {model.missing:g}")
    return ", ".join(parts)
