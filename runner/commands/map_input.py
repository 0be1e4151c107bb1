"""The arguments that commands on saved maps share."""

import csv
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from runner.commands.graph_input import GraphFile

if TYPE_CHECKING:
    from tasks.geometry.sides import AnyMap
    from tasks.graph.graph import Graph

MapFile = Annotated[Path, typer.Argument(metavar="MAP", help="A saved map, or another tool's.")]
MapOut = Annotated[Path | None, typer.Option(help="Write the map here (.csv or .parquet).")]
OptionalGraph = Annotated[
    Path | None, typer.Option(help="The map's network: a file, or as-22july06.")
]


def graph_for_map(path: Path | None, network_map: "AnyMap") -> "Graph | None":
    """The graph, read with direction if the map has it."""
    from tasks.geometry.maps import DirectedMap

    options = {"directed": isinstance(network_map, DirectedMap), "transform": None}
    return GraphFile(path, options).read() if path else None


def names_in(text: str) -> list[str]:
    """`A,B,"C, D"` as a list."""
    return next(csv.reader([text.replace("\n", " ")], skipinitialspace=True))
