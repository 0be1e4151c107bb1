"""The explorer: a network, its map and any results, packed into one page that needs no server."""

import base64
import gzip
import html
import json
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import pandas as pd
from matplotlib.colors import to_hex

from tasks.figures.disk import GROUP_COLOURS, communities, telling_links
from tasks.figures.path_nodes import SHADES
from tasks.geometry.hyperbolic import Point
from tasks.geometry.map_files import MapLike, map_with_graph
from tasks.geometry.maps import require_disk
from tasks.geometry.sides import AnyMap, on_labels, placed_anywhere, sides
from tasks.graph.graph import Graph
from tasks.io.lengths import Meaning, likely_meaning
from tasks.io.read import GraphLike, read_graph
from tasks.map_analysis.node_data import column_in, read_node_data, rows_for
from tasks.support.errors import InputError
from tasks.support.files import check_page_name, replacing

MOST_NODES, MOST_LINKS = 1_000_000, 10_000_000
_FOLDER = Path(__file__).parent


@dataclass(frozen=True, repr=False)
class Page:
    """A map to explore. A notebook shows it, and `save` writes it."""

    html: str

    def save(self, path: str | Path) -> None:
        """Replace `path`, which ends in `.html`, with the page."""
        check_page_name(Path(path))
        with replacing(path) as scratch:
            scratch.write_text(self.html, "utf-8")

    def __repr__(self) -> str:
        return f"<Page of {len(self.html) / 1e6:.1f} MB: .save('map.html') writes it>"

    def _repr_html_(self) -> str:
        return (
            f'<iframe sandbox="allow-scripts allow-downloads" srcdoc="{html.escape(self.html)}" '
            'title="Map" style="width: 100%; height: 44em; border: 0"></iframe>'
        )


@dataclass(frozen=True, eq=False)
class Finding:
    """A result to show on the map. Nodes are given by label."""

    title: str
    text: str
    table: pd.DataFrame
    """Its column `node` says which nodes to mark."""
    shade: str
    """A column of numbers from 0 to 1 that colours them, or else the legend's word for them."""
    ends: Sequence[Hashable] = ()
    routes: Sequence[pd.DataFrame] | None = None
    """Each route's links, if it answers a pair. Otherwise its nodes lead from end to end."""
    given: Sequence[Hashable] = ()
    geodesic: Point | None = None
    """Two radii and two angles, for a geodesic that runs between no nodes."""


def check_size(graph: Graph) -> None:
    if graph.node_count > MOST_NODES or graph.link_count > MOST_LINKS:
        raise InputError(
            f"A page holds up to {MOST_NODES:,} nodes and {MOST_LINKS:,} links, and this network "
            f"has {graph.node_count:,} and {graph.link_count:,}. Explore a part of it."
        )


def map_page(
    graph: Graph,
    network_map: AnyMap,
    title: str,
    *,
    known: pd.DataFrame | None = None,
    colour: str | None = None,
    findings: Sequence[Finding] = (),
    meaning: Meaning | None = None,
) -> Page:
    """The rows of `known`, by default the graph's attributes, follow the graph's nodes."""
    check_size(graph)
    require_disk(network_map, "Exploring")
    network_map = on_labels(network_map, graph.labels)
    known = pd.DataFrame(dict(graph.attributes)) if known is None else known
    community = "found community" if "community" in known else "community"
    columns = [_column(community, communities(graph)) | {"searched": False}]
    columns += [_column(str(name), known[name]) for name in known if known[name].notna().any()]
    points, (tails, heads) = list(sides(network_map).values()), graph.links()
    spreads = [side.uncertainty for side in points if side.uncertainty is not None]
    data = {
        "labels": [str(label) for label in graph.labels],
        "directed": graph.directed,
        "r": _numbers(np.concatenate([side.r for side in points])),
        "theta": _numbers(np.concatenate([side.theta for side in points])),
        "uncertainty": _numbers(np.concatenate(spreads).round(7)) if spreads else None,
        "component": None if network_map.component is None else network_map.component.tolist(),
        "tails": tails.tolist(),
        "heads": heads.tolist(),
        "weights": None if (weights := graph.link_weights()) is None else weights.tolist(),
        "weightName": graph.weight_column or "weight",
        "meaning": meaning or likely_meaning(graph),
        "drawn": telling_links(network_map, graph).tolist(),
        "columns": columns,
        # The page adds the degrees as a last column.
        "colour": [*(each["name"] for each in columns), "degree"].index(colour or community),
        "palette": GROUP_COLOURS,
        "ramp": [to_hex(each) for each in SHADES.to_rgba(np.linspace(0, 1, 49))],
        "findings": [_finding(each, graph) for each in findings],
    }
    packed = gzip.compress(json.dumps(data, separators=(",", ":")).encode(), 4, mtime=0)
    template = jinja2.Template((_FOLDER / "page.html").read_text("utf-8"), autoescape=True)
    modules = {
        file.stem: f"data:text/javascript;base64,{base64.b64encode(file.read_bytes()).decode()}"
        for file in sorted(_FOLDER.glob("*.js"))
    }
    style, text = (_FOLDER / "style.css").read_text("utf-8"), base64.b64encode(packed).decode()
    return Page(template.render(title=title, style=style, modules=modules, data=text))


def _numbers(values: np.ndarray) -> list[float | None]:
    listed = values.astype(object)
    listed[~np.isfinite(values)] = None
    return listed.tolist()


def _column(name: str, values: pd.Series) -> dict[str, Any]:
    kind = values.infer_objects().dtype.kind
    # The page's numbers are floats, which would change the last digits of a long identifier.
    numeric = kind == "f" or (kind in "iu" and not (values.abs() > 2**53).any())
    if numeric:
        cells: list[Any] = _numbers(values.to_numpy(float, na_value=np.nan))
    else:
        absent = values.isna()
        cells = [None if gap else str(x) or None for x, gap in zip(values, absent, strict=True)]
    return {"name": name, "values": cells, "numeric": numeric, "searched": not numeric}


def _finding(finding: Finding, graph: Graph) -> dict[str, Any]:
    def positions(labels: Any) -> list[int]:
        return graph.positions(labels).tolist() if len(labels) else []

    def route(links: pd.DataFrame) -> dict[str, Any]:
        nodes = positions([finding.ends[0], *links["to_node"]])
        return {"nodes": nodes, "support": _numbers(links["support"].to_numpy())[0]}

    table = finding.table.assign(node=finding.table["node"].map(str))
    return vars(finding) | {
        "table": {
            "columns": list(table),
            "rows": list(zip(*(_column(x, table[x])["values"] for x in table), strict=True)),
            "nodes": positions(finding.table["node"]),
        },
        "ends": positions(finding.ends),
        "routes": None if finding.routes is None else [route(each) for each in finding.routes],
        "given": positions(finding.given),
        "geodesic": finding.geodesic and np.array(finding.geodesic).T.tolist(),
    }


def explore(
    graph: GraphLike,
    network_map: MapLike | None = None,
    *,
    node_data: Any = None,
    colour: str | None = None,
    title: str | None = None,
    seed: int = 0,
) -> Page:
    """One page that works offline. A notebook shows it, and `.save("map.html")` writes it.

    Without `network_map`, the graph is embedded with `seed`. `node_data`, as for `analyse_map`,
    adds columns to the graph's attributes. The page shows and searches them all, and starts
    coloured by the one named `colour`, or else by community. It holds the whole network.
    """
    title = title or (Path(graph).name if isinstance(graph, str | Path) else "Map")
    if network_map is None:
        graph = read_graph(graph)
    else:
        network_map, graph = map_with_graph(network_map, graph)
    check_size(graph)
    table = None if node_data is None else read_node_data(node_data).convert_dtypes()
    known = rows_for(graph.labels, table, graph)
    if table is not None and known[table.columns].isna().all(axis=None):
        raise InputError(
            f"The node data has no value for any node: it names {list(table.index[:3])}, and the "
            f"graph {list(graph.labels[:3])}. Check that the two belong together."
        )
    if colour is not None and (colour not in ("community", "degree") or colour in known):
        colour = str(column_in(known, colour, slice(None), fewest=1).name)
    if network_map is None:
        from tasks.embedding.hyperbolic import embed

        network_map = embed(graph, seed=seed)
    if not placed_anywhere(network_map).any():
        raise InputError("No node is placed, so there is nothing to explore. Give a linked graph.")
    return map_page(graph, network_map, title, known=known, colour=colour)
