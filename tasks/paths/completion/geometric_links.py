"""Guesses at unseen links from a map: near nodes link, as often as their degrees call for."""

from dataclasses import dataclass

import numpy as np

from tasks.embedding.likelihood.disk import natural_radius
from tasks.geometry.hidden_degrees import log_reach_of
from tasks.geometry.maps import HyperbolicMap
from tasks.geometry.sampling import LinkDraws, sample_unseen_links
from tasks.geometry.sides import AnyMap, ends, sides, with_sides
from tasks.graph.graph import Graph
from tasks.paths.completion.structural_links import Links

# A map is surer of itself than it should be: warm it, and let each node's reach vary.
_WARMING, _REACH_SPREAD, _HOTTEST = 0.2, 0.7, 0.95
# Drawing twice the links and keeping half gives them about their true lengths.
_KEEP = 0.5
_ROUNDS, _PILOT_DRAWS, _PILOT_LINKS = 4, 16, 30_000


@dataclass(frozen=True, eq=False)
class LinkModel:
    """Arrays have a row for each side of the map."""

    graph: Graph
    missing: float
    degrees: np.ndarray
    log_reach: np.ndarray
    """NaN for a node without links."""
    theta: np.ndarray
    """NaN outside the map. Such nodes get a new angle in each draw, one for a whole fragment."""
    fragments: np.ndarray
    temperature: float

    def draw(self, shift: np.ndarray, rng: np.random.Generator, draws: int = 1) -> LinkDraws:
        """Unseen links, after `shift` is added to the log-reaches."""
        spread = _REACH_SPREAD / np.sqrt(self.degrees + 1)
        log_reach = self.log_reach + shift + rng.normal(-(spread**2) / 2, spread)
        count = self.graph.node_count
        anywhere = rng.uniform(0, 2 * np.pi, count)[self.fragments]
        anywhere = anywhere + 4 * rng.normal(size=count) * np.exp(2 * self.log_reach)
        theta = np.where(np.isnan(self.theta), anywhere, self.theta)
        radius = natural_radius(log_reach, self.temperature)
        drawn = with_sides(
            HyperbolicMap(self.graph.labels, radius / 2 - 2 * row, angles, radius, self.temperature)
            for row, angles in zip(log_reach, theta, strict=True)
        )
        seed = int(rng.integers(2**62))
        return sample_unseen_links(drawn, self.graph, self.missing, seed, draws=draws, keep=_KEEP)

    def links(self, shift: np.ndarray, rng: np.random.Generator) -> Links:
        drawn = self.draw(shift, rng)
        return drawn.sources, drawn.targets


def link_model(graph: Graph, degrees: np.ndarray, network_map: AnyMap, missing: float) -> LinkModel:
    """The map's model, extended to every node that has a link."""
    log_reach = np.array([log_reach_of(side) for side in sides(network_map).values()])
    theta = np.array([side.theta for side in sides(network_map).values()])
    size = np.log(np.maximum(degrees, 0.3))
    usual = np.nanmedian(log_reach - size)
    log_reach = np.where(np.isnan(log_reach), usual + size, log_reach)
    log_reach[:, ~degrees.any(axis=0)] = np.nan
    temperature = min(ends(network_map)[0].temperature, _HOTTEST)
    temperature += _WARMING * (1 - temperature)
    return LinkModel(graph, missing, degrees, log_reach, theta, graph.components(), temperature)


def fit_shift(model: LinkModel, wanted: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """What to add to each log-reach so that nodes draw `wanted` links.

    Nodes of one side and degree, on or off the map, share a shift, so the map keeps its say.
    """
    side = np.arange(len(wanted))[:, None]
    kinds = np.unique(4 * model.degrees + 2 * np.isnan(model.theta) + side, return_inverse=True)[1]
    goal = np.bincount(kinds.ravel(), wanted.ravel())
    draws = int(np.clip(_PILOT_LINKS / wanted.sum(), 2, _PILOT_DRAWS))
    shift = np.zeros(wanted.shape)
    for _ in range(_ROUNDS):
        pilot = model.draw(shift, rng, draws)
        weights = np.bitwise_count(pilot.words) / draws
        drawn = sum(
            np.bincount(row[nodes], weights, len(goal))
            for row, nodes in ((kinds[0], pilot.sources), (kinds[-1], pilot.targets))
        )
        error = np.log((goal + 3 / draws) / (drawn + 3 / draws))[kinds]
        # A link has two ends, so each makes up for half of the error that all share.
        shift += error - np.average(error, weights=wanted) / 2
    return shift
