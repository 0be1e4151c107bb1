"""Packing a network, its map and any results into one page that needs no server."""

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
from matplotlib import colormaps
from matplotlib.colors import to_hex

from tasks.figures.disk import GROUP_COLOURS, communities, telling_links
from tasks.geometry.hyperbolic import Point
from tasks.geometry.maps import require_disk
from tasks.geometry.sides import AnyMap, on_labels, placed_anywhere, sides
from tasks.graph.graph import Graph
from tasks.support.errors import InputError
from tasks.support.files import check_page_name, replacing

MOST_NODES, MOST_LINKS = 1_000_000, 10_000_000
_FOLDER = Path(__file__).parent
_RAMP = [to_hex(each) for each in colormaps["viridis_r"](np.linspace(0.08, 1, 48))]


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
    links: Sequence[tuple[Hashable, Hashable]] = ()
    unseen: str = "guessed link"
    """The legend's word for a link that the graph lacks."""
    ends: Sequence[Hashable] = ()
    answers_pair: bool = False
    """Whether picking its ends on the page shows it."""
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
        "drawn": telling_links(network_map, graph).tolist(),
        "columns": columns,
        # The page adds the degrees as a last column.
        "colour": [*(each["name"] for each in columns), "degree"].index(colour or community),
        "palette": GROUP_COLOURS,
        "ramp": _RAMP,
        "findings": [_finding(each, graph) for each in findings],
    }
    packed = gzip.compress(json.dumps(data, separators=(",", ":")).encode(), 4, mtime=0)
    template = jinja2.Template((_FOLDER / "page.html").read_text("utf-8"), autoescape=True)
    modules = {
        file.stem: f"data:text/javascript;base64,{base64.b64encode(file.read_bytes()).decode()}"
        for file in sorted(_FOLDER.glob("*.js"))
    }
    return Page(
        template.render(
            title=title,
            outline=_outline(graph, network_map, len(data["drawn"])),
            style=(_FOLDER / "style.css").read_text("utf-8"),
            modules=modules,
            data=base64.b64encode(packed).decode(),
        )
    )


def _outline(graph: Graph, network_map: AnyMap, drawn: int) -> str:
    text = f"{graph.node_count:,} nodes and {graph.link_count:,} links"
    text += f", of which {drawn:,} are drawn." if drawn < graph.link_count else "."
    if unplaced := int(np.sum(~placed_anywhere(network_map))):
        text += f" Not on the map: {unplaced:,} of the nodes."
    if network_map.component is not None and (apart := int(np.sum(network_map.component > 0))):
        text += f" The angles of {apart:,} nodes outside the largest component are arbitrary."
    return text


def _numbers(values: np.ndarray) -> list[float | None]:
    listed = values.astype(object)
    listed[~np.isfinite(values)] = None
    return listed.tolist()


def _column(name: str, values: pd.Series) -> dict[str, Any]:
    numeric = values.infer_objects().dtype.kind in "iuf"
    if numeric:
        cells: list[Any] = _numbers(values.to_numpy(float, na_value=np.nan))
    else:
        absent = values.isna()
        cells = [None if gap else str(x) or None for x, gap in zip(values, absent, strict=True)]
    return {"name": name, "values": cells, "numeric": numeric, "searched": not numeric}


def _finding(finding: Finding, graph: Graph) -> dict[str, Any]:
    def positions(labels: Any) -> list[int]:
        return graph.positions(labels).tolist() if len(labels) else []

    table, linked = finding.table, positions([end for link in finding.links for end in link])
    as_text = table.assign(node=table["node"].map(str))
    cells = {name: _column(name, as_text[name])["values"] for name in table}
    ends = np.array(finding.geodesic).T.tolist() if finding.geodesic else []
    return {
        "title": finding.title,
        "text": finding.text,
        "table": {
            "columns": list(cells),
            "rows": list(zip(*cells.values(), strict=True)),
            "nodes": positions(table["node"]),
        },
        "shade": finding.shade,
        "shades": cells.get(finding.shade),
        "links": list(zip(linked[::2], linked[1::2], strict=True)),
        "unseen": finding.unseen,
        "ends": positions(finding.ends),
        "answersPair": finding.answers_pair,
        "given": positions(finding.given),
        "geodesic": [{"r": r, "theta": theta} for r, theta in ends] or None,
    }
