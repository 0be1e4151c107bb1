"""Any embedder's result, hyperbolic or flat, as far as judging it needs."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from tasks.geometry.hyperbolic import unit_vectors
from tasks.geometry.map_columns import cells_of, read_labels
from tasks.geometry.maps import Nodes
from tasks.geometry.sides import AnyMap, has_link_law, placed_anywhere, sides
from tasks.graph.graph import find_labels
from tasks.io.read import read_text
from tasks.support.errors import InputError

Metric = Literal["euclidean", "cosine", "dot"]
_PAIRS_AT_ONCE = 20_000


@dataclass(frozen=True, eq=False)
class FlatMap:
    """A row of `points` beside each of `labels`; NaN if unplaced."""

    labels: pd.Index
    points: np.ndarray
    metric: Metric = "euclidean"

    def distance(self, sources: Nodes, targets: Nodes) -> np.ndarray:
        """By node position. Under `cosine` and `dot`, it is minus that similarity."""
        here, there = self.points[sources], self.points[targets]
        if self.metric == "euclidean":
            return np.sqrt(_dot(apart := here - there, apart))
        if self.metric == "dot":
            return -_dot(here, there)
        return -_dot(here, there) / np.maximum(
            np.sqrt(_dot(here, here) * _dot(there, there)), 1e-30
        )


Space: TypeAlias = AnyMap | FlatMap


def _dot(here: np.ndarray, there: np.ndarray) -> np.ndarray:
    return np.einsum("...i,...i->...", here, there)


def read_flat_map(table: object, labels: pd.Index, metric: Metric) -> FlatMap:
    """A file or DataFrame of `node` and then coordinates, on these labels."""
    if isinstance(table, str | Path) and (plain := _word2vec_rows(Path(table))) is not None:
        table = plain
    cells = cells_of(table, "points", header=None)
    node, *axes = list(cells.rows) or [""]
    if not axes or cells.rows.empty:
        raise InputError(f"{cells.origin} needs rows of a node and then its coordinates.")
    rows = find_labels(labels, read_labels(cells, node))
    if (rows < 0).all():
        raise InputError(
            f"The first column of {cells.origin} names none of the graph's nodes, such as "
            f"{labels[0]!r}. Check that the two belong together."
        )
    points = np.column_stack([cells.numbers(axis) for axis in axes])
    return FlatMap(labels, np.where(rows[:, None] >= 0, points[rows], np.nan), metric)


def _word2vec_rows(path: Path) -> pd.DataFrame | None:
    """The rows of a file in word2vec's format, whose first line gives their number and length."""
    if path.suffix.lower() in (".parquet", ".xlsx", ".xls"):
        return None
    first, *lines = read_text(path).data.decode().strip().splitlines() or [""]
    if not lines or first.split() != [str(len(lines)), str(len(lines[0].split()) - 1)]:
        return None
    return pd.DataFrame(map(str.split, lines)).add_prefix("x")


def placed_in(space: Space) -> np.ndarray:
    if isinstance(space, FlatMap):
        return ~np.isnan(space.points).any(axis=1)
    return placed_anywhere(space)


def distances(space: Space, sources: Nodes, targets: Nodes) -> np.ndarray:
    """For a list of pairs of any length. An unplaced node is infinitely far from all."""
    ends = np.array(np.broadcast_arrays(sources, targets))
    batches = np.array_split(ends, 1 + ends.shape[1] // _PAIRS_AT_ONCE, axis=1)
    found = np.concatenate([space.distance(*batch) for batch in batches])
    return np.where(np.isnan(found), np.inf, found)


def link_scores(space: Space, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """The link probability of a map that has one, or else minus the distance."""
    if isinstance(space, FlatMap) or not has_link_law(space):
        return -distances(space, sources, targets)
    if not all(side.temperature > 0 and side.blur is not None for side in sides(space).values()):
        # The bare law keeps the order of the distances, but rounds many to a tie.
        return -distances(space, sources, targets)
    chances = space.link_probability(sources, targets)
    return np.where(np.isnan(chances), -np.inf, chances)


def similarity_points(space: Space) -> np.ndarray:
    """Points in which communities should gather: a hyperbolic map's directions, without radii."""
    if isinstance(space, FlatMap):
        lengths = np.linalg.norm(space.points, axis=1, keepdims=True)
        return space.points / (1 if space.metric == "euclidean" else np.maximum(lengths, 1e-30))
    directions = [unit_vectors(side.direction) for side in sides(space).values()]
    return np.nan_to_num(np.hstack(directions))
