"""The hidden degrees that a map's radii stand for."""

from pathlib import Path

import numpy as np
import pandas as pd

from tasks.embedding.likelihood.popularity import degree_curve
from tasks.embedding.likelihood.problem import COLDEST
from tasks.geometry.map_columns import read_labels
from tasks.geometry.maps import HyperbolicMap
from tasks.geometry.sides import AnyMap, sides
from tasks.graph.reading.table import read_cells


def hidden_degrees(network_map: AnyMap) -> pd.DataFrame:
    """By node, the degree expected in the complete network if angles were uniform.

    The column is `hidden_degree`, or `hidden_degree_out` and `hidden_degree_in`.
    """
    named = sides(network_map)
    columns = {}
    for (suffix, side), partners in zip(named.items(), reversed(named.values()), strict=True):
        degrees = np.full(len(side.labels), np.nan)
        if partners.placed.any():
            degrees = np.exp(np.interp(log_reach_of(side), *curve_among(partners)))
        columns[f"hidden_degree{suffix}"] = degrees
    return pd.DataFrame(columns, index=network_map.labels.rename("node"))


def read_hidden_degrees(path: str | Path, column: str) -> pd.Series:
    """A column of a table that also has the column `node`, by label."""
    cells = read_cells(path, expected=("node", column), header=True)
    degrees = cells.numbers(cells.name_of(column))
    return pd.Series(degrees, read_labels(cells, cells.name_of("node")))


def log_reach_of(side: HyperbolicMap) -> np.ndarray:
    return side.radius / 4 - side.r / 2


def curve_among(partners: HyperbolicMap) -> tuple[np.ndarray, np.ndarray]:
    """Log-reaches, and the log of the degree that each expects among these nodes."""
    beta = 1 / max(partners.temperature, COLDEST)
    return degree_curve(log_reach_of(partners)[partners.placed], beta)
