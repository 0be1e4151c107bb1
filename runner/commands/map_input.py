"""The arguments that commands on saved maps share."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from runner.commands.graph_input import GraphFile, reads_graph
from runner.commands.outputs import MAP

if TYPE_CHECKING:
    from tasks.geometry.sides import AnyMap
    from tasks.graph.graph import Graph

MapFile = Annotated[Path, typer.Argument(metavar="MAP", help="A saved map, or another tool's.")]
MapOut = Annotated[Path | None, MAP, typer.Option(help="Write the map here (.csv or .parquet).")]
Dim = Annotated[
    str, typer.Option(help="Dimensions: from 2, the disk, to 16; or auto.", metavar="D|auto")
]
OneMode = Annotated[
    bool, typer.Option("--one-mode", help="Let any two nodes link, even if the graph is bipartite.")
]
_GraphOption = Annotated[
    Path | None, typer.Option(help="The map's network: a file, or as-22july06.")
]


def may_read_graph(command: Callable[..., None]) -> Callable[..., None]:
    """As `reads_graph`, but the first parameter is `--graph`, and None if that is left out."""

    @wraps(command)
    def or_none(graph: GraphFile, **given: Any) -> None:
        command(graph if graph.path else None, **given)

    wrapped: Any = reads_graph(or_none)
    first, *others = inspect.signature(wrapped).parameters.values()
    option = first.replace(annotation=_GraphOption, default=None, kind=first.KEYWORD_ONLY)
    wrapped.__signature__ = inspect.Signature(sorted([option, *others], key=lambda each: each.kind))
    wrapped.__annotations__[option.name] = _GraphOption
    return wrapped


def read_for_map(file: GraphFile, network_map: "AnyMap | None") -> "Graph":
    """The graph, read with direction if the map has it."""
    from tasks.geometry.maps import DirectedMap

    return file.read(directed=file.options["directed"] or isinstance(network_map, DirectedMap))
