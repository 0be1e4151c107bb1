"""What chance would give: a gene list and its candidates beside random lists like it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import stats

from tasks.geometry.maps import HyperbolicMap
from tasks.graph.graph import Graph
from tasks.pathways.geodesic import fit_geodesic
from tasks.pathways.ranking import Clues
from tasks.support.jit import kernel
from tasks.support.randomness import stream

# Hundreds of fits need a coarser search than one. The genes get the same, so the test stays fair.
_ANCHORS = 60
# Random lists are drawn until they have this many genes together, within these bounds.
_RANDOM_GENES, _FEWEST_LISTS, _MOST_LISTS = 300, 2, 10
_FOLDS = 5
_BAND_RATIO, _SMALLEST_BAND = 1.3, 30
_SWAPS_PER_GENE, _MOST_SWAPS = 100, 15_000


def recovery(clues: Clues, method: str, top: int, with_random: bool, seed: int) -> pd.DataFrame:
    """`genes, top, found, recall, random_recall, p_value`: whether hidden genes come back.

    A fifth of the genes is hidden at a time, and sought among the `top` from the rest. The same is
    done with random lists of like degrees, and Fisher's one-sided test compares the two counts.
    """
    genes, degrees, rng = clues.genes, clues.network.graph.degrees, stream(seed, "recovery")

    def found_of(members: np.ndarray) -> float:
        folds = np.array_split(rng.permutation(members), min(_FOLDS, len(members)))
        each = ((replace(clues, genes=np.setdiff1d(members, fold)), fold) for fold in folds)
        return sum(rest.found(method, fold, top) for rest, fold in each)

    found, random_recall, p_value = found_of(genes), np.nan, np.nan
    if with_random:
        lists = int(np.clip(_RANDOM_GENES // len(genes), _FEWEST_LISTS, _MOST_LISTS))
        bands = degree_bands(degrees, np.ones(len(degrees), bool))
        by_chance = sum(map(found_of, degree_matched(bands, genes, lists, rng)))
        random_recall, together = by_chance / (lists * len(genes)), round(found) + round(by_chance)
        p_value = stats.hypergeom.sf(
            round(found) - 1, (lists + 1) * len(genes), together, len(genes)
        )
    row = len(genes), top, found, found / len(genes), random_recall, p_value
    return pd.DataFrame(
        [row], columns=["genes", "top", "found", "recall", "random_recall", "p_value"]
    )


def link_tests(graph: Graph, genes: np.ndarray) -> pd.DataFrame:
    """For every node: `links_to_genes, expected_links, adjusted_p_value`.

    In a random list of like degrees, a node's neighbour is a member as often as its band of degree
    has members. The p-value is the binomial tail with that mean, which errs on the safe side.
    Candidates are picked from all nodes, so it is adjusted over all (Benjamini-Hochberg).
    """
    degrees, links = graph.degrees, graph.to_scipy(weighted=False)
    is_given = np.isin(np.arange(graph.node_count), genes)
    bands = degree_bands(degrees, np.ones(len(degrees), bool))
    chances = (np.bincount(bands, is_given) / np.maximum(np.bincount(bands), 1))[bands]
    met, expected = links @ is_given.astype(float), links @ chances
    p_values = stats.binom.sf(met - 1, degrees, np.minimum(expected / np.maximum(degrees, 1), 1))
    adjusted = np.full(len(degrees), np.nan)
    adjusted[~is_given] = stats.false_discovery_control(p_values[~is_given])
    return pd.DataFrame(
        {
            "links_to_genes": met.astype(int),
            "expected_links": expected,
            "adjusted_p_value": adjusted,
        }
    )


def alignment_tests(
    network_map: HyperbolicMap, degrees: np.ndarray, genes: np.ndarray, nulls: int, seed: int
) -> pd.DataFrame:
    """`null, rms, null_rms, p_value`: the genes' fit beside that of `nulls` random sets."""

    def rms(members: np.ndarray) -> float:
        return fit_geodesic(network_map.r[members], network_map.theta[members], _ANCHORS).rms

    genes = genes[network_map.placed[genes]]
    bands, rng, own = degree_bands(degrees, network_map.placed), stream(seed, "nulls"), rms(genes)
    kinds = {
        "degree-matched": degree_matched(bands, genes, nulls, rng),
        "equally clustered": equally_clustered(network_map, bands, genes, nulls, rng),
    }
    rows = []
    for kind, sets in kinds.items():
        fits = np.array([rms(members) for members in sets])
        as_good = np.sum(fits <= own * (1 + 1e-9) + 1e-9)
        rows.append((kind, own, fits.mean(), (1 + as_good) / (1 + nulls)))
    return pd.DataFrame(rows, columns=["null", "rms", "null_rms", "p_value"])


def branch_test(genes: pd.DataFrame, seed: int) -> pd.DataFrame:
    """`class, A, B, p_value`: the genes on each branch, and Fisher's exact test of the table."""
    counts = pd.crosstab(genes["class"], genes["branch"]).reindex(columns=["A", "B"], fill_value=0)
    p_value = 1.0
    if len(counts) > 1 and counts.any().all():
        sampled = stats.MonteCarloMethod(n_resamples=19_999, rng=stream(seed, "classes"))
        method = None if len(counts) == 2 else sampled
        p_value = stats.fisher_exact(np.asarray(counts), method=method).pvalue
    return counts.rename_axis(columns=None).reset_index().assign(p_value=p_value)


def degree_bands(degrees: np.ndarray, placed: np.ndarray) -> np.ndarray:
    """Each placed node's band of like degrees; -1 for the others. Thin bands join lower ones."""
    levels = (np.log(np.maximum(degrees, 1)) / np.log(_BAND_RATIO)).astype(int)
    counts = np.bincount(levels[placed], minlength=levels.max() + 1)
    band_of_level, band, filled = np.zeros(len(counts), int), 0, 0
    for level in reversed(range(len(counts))):
        if filled >= _SMALLEST_BAND and counts[: level + 1].sum() >= _SMALLEST_BAND:
            band, filled = band + 1, 0
        band_of_level[level] = band
        filled += counts[level]
    return np.where(placed, band_of_level[levels], -1)


def degree_matched(
    bands: np.ndarray, genes: np.ndarray, count: int, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """Sets with as many members in each band as `genes`."""
    wanted = np.unique(bands[genes], return_counts=True)
    pools = [(np.flatnonzero(bands == band), size) for band, size in zip(*wanted, strict=True)]
    for _ in range(count):
        yield np.concatenate([rng.choice(pool, size, replace=False) for pool, size in pools])


def equally_clustered(
    network_map: HyperbolicMap,
    bands: np.ndarray,
    genes: np.ndarray,
    count: int,
    rng: np.random.Generator,
) -> Iterator[np.ndarray]:
    """Degree-matched sets whose members lie as close to each other as `genes` do.

    A chain swaps members while the mean of ln cosh(distance) stays in a narrow window. It runs
    from the genes to a hub, and from the hub to each set (Besag and Clifford 1989), which makes
    the p-value valid even if the chain mixes slowly.
    """
    r, theta = network_map.r, network_map.theta
    shapes = np.stack([np.exp(r), np.exp(-r), np.sinh(r), np.cos(theta), np.sin(theta)])
    by_band = np.argsort(bands, kind="stable")
    first, last = (
        np.searchsorted(bands[by_band], bands[genes], side) for side in ("left", "right")
    )
    swaps, width = min(_SWAPS_PER_GENE * len(genes), _MOST_SWAPS), len(genes) / 2

    def wander(start: np.ndarray, level: float) -> tuple[np.ndarray, float]:
        members, slots = start.astype(np.int64), rng.integers(len(genes), size=swaps)
        offers = by_band[rng.integers(first[slots], last[slots])]
        return members, _swap(shapes, members, slots, offers, level, width)

    hub = wander(genes, rng.uniform(0, width))
    for _ in range(count):
        yield wander(*hub)[0]


@kernel
def _swap(
    shapes: np.ndarray,
    members: np.ndarray,
    slots: np.ndarray,
    offers: np.ndarray,
    level: float,
    width: float,
) -> float:
    """Take each offer that keeps `level`, a sum over the members' pairs, from 0 to `width`."""
    inside = np.zeros(shapes.shape[1], np.bool_)
    own, ratio = np.empty((5, len(members))), np.empty(len(members))
    for slot in range(len(members)):
        inside[members[slot]] = True
        for row in range(5):
            own[row, slot] = shapes[row, members[slot]]
    for step in range(len(slots)):
        slot, offer = slots[step], offers[step]
        if inside[offer]:
            continue
        new, old = _shape(shapes, offer), _shape(own, slot)
        for other in range(len(members)):
            there = _shape(own, other)
            ratio[other] = _twice_cosh(new, there) / _twice_cosh(old, there)
        ratio[slot] = 1.0
        moved, product = level, 1.0
        for other in range(len(members)):
            product *= ratio[other]
            if not 1e-150 < product < 1e150:
                moved, product = moved + np.log(product), 1.0
        moved += np.log(product)
        if 0 <= moved <= width:
            inside[members[slot]], inside[offer] = False, True
            members[slot], level = offer, moved
            for row in range(5):
                own[row, slot] = new[row]
    return level


@kernel(inline="always")
def _shape(shapes: np.ndarray, at: int) -> tuple[float, ...]:
    return shapes[0, at], shapes[1, at], shapes[2, at], shapes[3, at], shapes[4, at]


@kernel(inline="always")
def _twice_cosh(a: tuple[float, ...], b: tuple[float, ...]) -> float:
    return a[0] * b[1] + a[1] * b[0] + a[2] * b[2] * ((a[3] - b[3]) ** 2 + (a[4] - b[4]) ** 2)
