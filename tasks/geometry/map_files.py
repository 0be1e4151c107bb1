"""Maps as files: one table, a row for each node, whose constant columns hold the parameters."""

from pathlib import Path

import numpy as np
import pandas as pd

from tasks.geometry.sides import AnyMap, coordinates, ends, sides
from tasks.table_files import write_table

FORMAT_VERSION = 1


def map_table(network_map: AnyMap) -> pd.DataFrame:
    """The map as `save_map` stores it. An unplaced node keeps its row, with no coordinates."""
    model, each_side = ends(network_map)[0], sides(network_map).items()
    return pd.DataFrame(
        {
            "node": network_map.labels,
            **{name: np.asarray(each, float) for name, each in coordinates(network_map).items()},
            **{
                f"uncertainty{suffix}": np.asarray(side.uncertainty, float)
                for suffix, side in each_side
                if side.uncertainty is not None
            },
            "disk_radius": float(model.radius),
            "temperature": float(model.temperature),
            "missing": float(model.missing),
            **{f"exponent{suffix}": float(side.exponent) for suffix, side in each_side},
            "map_format": FORMAT_VERSION,
        }
    )


def save_map(network_map: AnyMap, path: str | Path) -> None:
    """Replace `path` with the map: Parquet if it ends in `.parquet`, else CSV."""
    write_table(map_table(network_map), path)
