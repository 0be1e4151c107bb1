"""A map's parts: core and periphery, the best equal sectors, and how these match known groups."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import entr

from tasks.geometry.sides import AnyMap, ends, placed_anywhere
from tasks.graph.graph import Graph
from tasks.support.randomness import stream

_GROUP_SHUFFLES = 999


def in_core(network_map: AnyMap) -> np.ndarray:
    """Whether each node lies within half the radius, where pairs tend to link at any angle.

    A directed map is judged by the mean of a node's two radii.
    """
    tails, heads = ends(network_map)
    return tails.r + heads.r <= tails.radius


def core_summary(network_map: AnyMap, graph: Graph | None = None) -> dict[str, float]:
    """The core's size and, with a graph in the map's order, the link density of each block."""
    core, placed = in_core(network_map), placed_anywhere(network_map)
    inner, outer = int(core.sum()), int((placed & ~core).sum())
    summary = {"placed": inner + outer, "core": inner, "core_share": inner / (inner + outer)}
    if graph is None:
        return summary
    sources, targets = graph.links()
    ends_in_core = (core[sources].astype(int) + core[targets])[placed[sources] & placed[targets]]
    links = np.bincount(ends_in_core, minlength=3) * (1 if graph.directed else 2)
    density = pd.Series(links) / [outer * (outer - 1), 2 * inner * outer, inner * (inner - 1)]
    return summary | {
        "core_density": density[2],
        "between_density": density[1],
        "periphery_density": density[0],
    }


@dataclass(frozen=True)
class Cut:
    start: float
    """The angle at which sector 1 begins."""
    index: float
    curve: pd.DataFrame
    """The `sector_index` of every distinct cut, by its `start`."""


def best_cut(theta: np.ndarray, distances: np.ndarray, count: int) -> Cut:
    """Try every distinct turn of `count` equal sectors, given symmetric pair distances.

    The index is 1 less the mean, over sectors with two nodes or more, of the mean distance
    inside the sector over the mean distance from it to the other nodes. This is our reading of
    the index that the paper on the A-PSO model describes in words.
    """
    theta, width = theta % (2 * np.pi), 2 * np.pi / count
    order = np.argsort(theta)
    sums = np.zeros((len(theta) + 1,) * 2)
    sums[1:, 1:] = distances[np.ix_(order, order)]
    np.fill_diagonal(sums, 0)
    sums = sums.cumsum(axis=0).cumsum(axis=1)

    changes = np.unique(theta % width)
    starts = np.sort((changes + np.diff(changes, append=changes[0] + width) / 2) % width)
    low = np.searchsorted(theta[order], starts[:, None] + width * np.arange(count))
    high = np.roll(low, -1, axis=1)
    size = high - low
    inside = sums[high, high] - 2 * sums[low, high] + sums[low, low]
    to_all = sums[high, -1] - sums[low, -1]
    # The last sector wraps past angle 0, so these sums are of all the other sectors.
    size[:, -1] += len(theta)
    inside[:, -1] += sums[-1, -1] + 2 * to_all[:, -1]
    to_all[:, -1] += sums[-1, -1]

    others = len(theta) - size
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = inside * others / ((to_all - inside) * (size - 1))
    index = 1 - pd.DataFrame(ratio).where((size > 1) & (others > 0)).mean(axis=1).to_numpy()
    best = np.argmax(np.nan_to_num(index, nan=-np.inf))
    return Cut(starts[best], index[best], pd.DataFrame({"start": starts, "sector_index": index}))


def sector_of(theta: np.ndarray, start: float, count: int) -> np.ndarray:
    """Each angle's sector, from 1; NaN for an unplaced node."""
    return np.floor((theta - start) * count / (2 * np.pi)) % count + 1


def mutual_information(a: np.ndarray, b: np.ndarray) -> float:
    """Of two groupings coded from 0: `2 (H(a) + H(b) - H(a, b)) / (H(a) + H(b))`, from 0 to 1."""

    def entropy(codes: np.ndarray) -> float:
        return entr(np.bincount(codes) / len(codes)).sum()

    apart, joint = entropy(a) + entropy(b), entropy(a * (b.max() + 1) + b)
    return float(2 * (apart - joint) / apart) if apart else float("nan")


def shared_information(sectors: np.ndarray, groups: pd.Series, seed: int) -> dict[str, float]:
    """The normalised mutual information, with its mean and p-value under shuffled groups."""
    known = ~np.isnan(sectors) & groups.notna().to_numpy()
    a, b = pd.factorize(sectors[known])[0], pd.factorize(groups[known])[0]
    found, random = mutual_information(a, b), stream(seed, "groups")
    shuffled = np.array(
        [mutual_information(a, random.permutation(b)) for _ in range(_GROUP_SHUFFLES)]
    )
    return {
        "mutual_information": found,
        "shuffled_information": float(shuffled.mean()),
        "p_value": (1 + np.sum(~(shuffled < found - 1e-12))) / (1 + _GROUP_SHUFFLES),
    }
