"""How a map's coordinates go with what else is known about its nodes."""

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from scipy.stats import rankdata

from tasks.geometry.sides import AnyMap, sides
from tasks.support.errors import InputError
from tasks.support.randomness import stream

SHUFFLES = 199
EARTH_RADIUS_KM = 6371.0
_LATITUDE, _LONGITUDE = {"lat", "latitude"}, {"lon", "lng", "long", "longitude"}


def radius_correlations(network_map: AnyMap, numbers: pd.DataFrame) -> pd.DataFrame:
    """Pearson's and Spearman's correlation of each radius with each column, in the map's order."""
    rows = []
    for name, values in numbers.items():
        for suffix, side in sides(network_map).items():
            both = pd.DataFrame({"r": side.r, "value": values.to_numpy(float)})
            both = both[np.isfinite(both).all(axis=1)]
            pearson, spearman = both.corr().iloc[0, 1], both.corr("spearman").iloc[0, 1]
            rows.append((name, f"r{suffix}", len(both), pearson, spearman))
    return pd.DataFrame(rows, columns=["attribute", "coordinate", "nodes", "pearson", "spearman"])


def physical_distances(position: pd.DataFrame) -> np.ndarray:
    """Between all rows: in km over the globe for a latitude and a longitude, else Euclidean."""
    names = [str(name).casefold() for name in position]
    if len(names) != 2 or not (_LATITUDE & set(names) and _LONGITUDE & set(names)):
        return cdist(position.to_numpy(float), position.to_numpy(float))
    degrees = position.to_numpy(float).T
    north, east = np.radians(degrees if names[0] in _LATITUDE else degrees[::-1])
    if (np.abs(north) > np.pi / 2).any():
        worst = np.degrees(north[np.argmax(np.abs(north))])
        raise InputError(f"A latitude of {worst:g} is not on the globe. Give it in degrees.")
    points = np.column_stack(
        [np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)]
    )
    return 2 * EARTH_RADIUS_KM * np.arcsin(np.minimum(cdist(points, points) / 2, 1))


def mantel(a: np.ndarray, b: np.ndarray, seed: int) -> dict[str, float]:
    """The correlation of two distance matrices, with a two-sided p-value from shuffled nodes.

    Pairs that share a node are not independent, so the usual p-value would be far too small.
    """
    upper = np.triu_indices(len(a), 1)
    x, y = a[upper], b[upper]
    if len(a) < 3 or np.ptp(x) == 0 or np.ptp(y) == 0:
        return dict.fromkeys(["pearson", "spearman", "p_value"], np.nan)
    centred, random = x - x.mean(), stream(seed, "mantel")
    orders = (random.permutation(len(a)) for _ in range(SHUFFLES))
    shuffled = np.array([centred @ b[order[upper[0]], order[upper[1]]] for order in orders])
    return {
        "pearson": np.corrcoef(x, y)[0, 1],
        "spearman": np.corrcoef(rankdata(x), rankdata(y))[0, 1],
        "p_value": (1 + np.sum(np.abs(shuffled) >= abs(centred @ y) * (1 - 1e-9))) / (1 + SHUFFLES),
    }
