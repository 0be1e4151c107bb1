"""Reading a network to map: how long its links are, and where its nodes lie on the ground.

Links are never counted, nor a strength taken, on a guess.
"""

import logging
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tasks.geometry.map_columns import cells_of
from tasks.graph.graph import Graph, find_labels
from tasks.graph.transform import choose_transform
from tasks.io.lengths import Meaning, as_lengths, meaning_of
from tasks.io.options import ReadOptions
from tasks.io.read import GraphLike, Listing, are_numbers, build_graph, list_links, words_of
from tasks.support.errors import InputError, option, plural
from tasks.travel_time.metric import PathMetric, path_metric

_TIMES = {"time", "traveltime", "seconds", "minutes", "mins", "hours"}
_DISTANCES = {"length", "distance", "dist", "cost", "km", "miles", "metres", "meters"}
# Any other word may turn the meaning around, as in `contact_time` or `km_per_hour`.
_QUALIFIERS = {
    "travel", "free", "flow", "drive", "driving", "walk", "walking", "road", "link", "edge",
    "in", "s", "sec", "min", "h", "m", "mi", "ft",
}  # fmt: skip
_DOUBTFUL = _TIMES | _DISTANCES | {"duration", "weight"}
_IDENTIFIERS = {"id", "osmid", "key", "index", "unnamed", "year", "timestamp", "relationship"}
_EARLIEST_UNIX_TIME = 5e8
_SAMPLE_ROWS = 1000

_log = logging.getLogger("geodesica")

_WIDEST_REGION_DEGREES = 20
_AXIS_NAMES = (("x", "lon", "lng", "long", "longitude"), ("y", "lat", "latitude"))
_NODE_WORDS = {"node", "id", "osmid"}


def read_metric(
    source: GraphLike, *, meaning: Meaning | None = None, transform: Any = None, **reading: Any
) -> PathMetric:
    """The distances in a network, which is read with the options of `read_graph`."""
    if isinstance(source, PathMetric):
        return source
    if isinstance(source, Graph):
        graph = source
        if reading:
            raise InputError(f"A Graph is already read: give {min(reading)!r} with its source.")
        if graph.weights is None and meaning != "hops":
            raise InputError(
                "This Graph has no weights, though its source may have had lengths. Give the "
                "source itself, or read it with weight='NAME', or count links with hops=True."
            )
    else:
        graph = _read(source, meaning, reading)
    column = graph.weight_column or "weight"
    if transform is not None:
        graph = choose_transform(transform).apply(graph)
    # A column that was picked for its name has been announced already.
    if meaning or isinstance(source, Graph) or reading.get("weight") or graph.weights is None:
        meaning = meaning_of(graph, meaning)
    unit = f"1 / {column}" if meaning == "strengths" else column
    return path_metric(as_lengths(graph, meaning or "lengths"), unit)


def _read(source: GraphLike, meaning: Meaning | None, reading: dict[str, Any]) -> Graph:
    options = ReadOptions(**{"repeats": "max" if meaning == "strengths" else "min", **reading})
    listing = list_links(source, options)
    origin = listing.cells.origin
    if meaning in (None, "lengths") and not options.weight and (own := _own_lengths(listing)):
        way_out = option("weight", "NAME")
        _log.warning("%s: Taking %r as the links' lengths; %s changes it.", origin, own, way_out)
        options = options.model_copy(update={"weight": own})
    built = build_graph(listing, options)
    if built.remarks:
        _log.warning("%s: %s", origin, " ".join(built.remarks))
    return built.graph


def _own_lengths(listing: Listing) -> str | None:
    """The column that plainly holds times or else distances; None if no column could."""
    cells = listing.cells
    rows = cells.rows.iloc[:: len(cells.rows) // _SAMPLE_ROWS + 1]
    texts = {
        name: column.dropna().astype("str").loc[lambda text: text != ""]
        for name, column in rows.items()
        if name in listing.attributes
    }
    if listing.format == "DIMACS" and listing.directed and "weight" in texts:
        return "weight"  # The shortest-path format defines it as a length.
    named = _named_as(_TIMES, texts) or _named_as(_DISTANCES, texts)
    if len(named) == 1 and not _may_be_dates(named[0], texts[named[0]]):
        return named[0]
    if cells.has_header:
        texts.pop("1", None)  # pandas and R leave their column of row numbers unnamed.
    doubtful = [name for name, text in texts.items() if _may_be_lengths(name, text)]
    if not named and not doubtful:
        return None
    choices = list(dict.fromkeys(named + doubtful))
    raise InputError(
        f"{cells.origin} does not say how long its links are: it has "
        f"{plural('column', len(choices))} {', '.join(map(repr, choices[:8]))}. Name a length "
        f"or a travel time with {option('weight', repr(choices[0]))}. For strengths or flows, "
        f"add {option('strengths', True)}; or count links with {option('hops', True)}."
    )


def _named_as(kind: set[str], texts: dict[str, pd.Series]) -> list[str]:
    plain = _TIMES | _DISTANCES | _QUALIFIERS
    return [name for name in texts if kind & (words := set(words_of(name))) and words <= plain]


def _may_be_dates(name: str, text: pd.Series) -> bool:
    numbers = pd.to_numeric(text.str.replace(",", "."), errors="coerce")
    return words_of(name) == ["time"] and not (numbers < _EARLIEST_UNIX_TIME).any()


def _may_be_lengths(name: str, text: pd.Series) -> bool:
    words = set(words_of(name))
    if words & _IDENTIFIERS or text.isin(["1", "1.0", "True"]).all():
        return False
    return bool(words & _DOUBTFUL) or are_numbers(text).mean() >= 0.5


def ground_names(names: Iterable[str]) -> list[str] | None:
    """Those of `names` that mean x and y, if both are there."""
    folded = {name.casefold(): name for name in names}
    found = [[folded[name] for name in axis if name in folded] for axis in _AXIS_NAMES]
    return [axis[0] for axis in found] if all(found) else None


def ground_positions(graph: Graph) -> np.ndarray | None:
    """The attributes `x` and `y` as plane coordinates; None unless every node has both.

    What looks like the longitude and latitude of a region is narrowed to true proportions.
    """
    if (names := ground_names(graph.attributes)) is None:
        return None
    axes = [pd.to_numeric(graph.attributes[name], errors="coerce") for name in names]
    points = np.column_stack(axes).astype(float)
    if not np.isfinite(points).all() or not np.ptp(points, axis=0).any():
        return None
    on_globe = (np.abs(points) <= [180, 90]).all() and (points % 1).any()
    if on_globe and np.ptp(points, axis=0).max() < _WIDEST_REGION_DEGREES:
        points[:, 0] *= np.cos(np.radians(points[:, 1].mean()))
    return points


def with_coordinates(metric: PathMetric, table: str | Path | pd.DataFrame) -> PathMetric:
    """Each node with `x` and `y`, from columns so named, or else in the order node, x, y."""
    cells = cells_of(table, "coordinates", header=None, subject="nodes")
    names = list(cells.rows)
    if len(names) < 3:
        raise InputError(f"{cells.origin} needs three columns: node, x and y.")
    axes = ground_names(names) or names[1:3]
    others = [name for name in names if name not in axes]
    node = next((name for name in others if _NODE_WORDS & set(words_of(name))), others[0])
    # A TNTP row ends in a semicolon.
    text = cells.rows[[node, *axes]].apply(lambda column: column.astype("str").str.rstrip(";"))
    cells = replace(cells, rows=text.drop_duplicates())
    nodes = pd.Index(cells.rows[node])
    if nodes.has_duplicates:
        row = int(nodes.duplicated().argmax())
        raise cells.error(row, f"node {nodes[row]!r} has two places. Keep one.")
    graph = metric.graph
    rows = find_labels(map(str, graph.labels), nodes)
    if (lacking := rows < 0).any():
        raise InputError(
            f"{cells.origin} has no row for node {graph.labels[lacking].tolist()[0]!r} in column "
            f"{node!r} ({lacking.sum():,} nodes have none). Give the table of this network."
        )
    x, y = (cells.numbers(axis)[rows] for axis in axes)
    if (unplaced := ~np.isfinite(x + y)).any():
        raise cells.error(rows[unplaced].min(), "a coordinate is missing. Fill it in.")
    return replace(metric, graph=replace(graph, attributes={"x": x, "y": y}))
