"""What the commands on paths share: the pairs that they are asked about, and links' lengths."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from runner.commands.graph_input import GraphFile
from tasks.support.errors import InputError

if TYPE_CHECKING:
    from tasks.graph.graph import Graph

Source = Annotated[str | None, typer.Argument(help="One pair's source, instead of --pairs.")]
Target = Annotated[str | None, typer.Argument(help="That pair's target.")]
PairsFile = Annotated[Path | None, typer.Option(help="A CSV file with the header source,target.")]
Strengths = Annotated[
    bool, typer.Option("--strengths", help="The weights are strengths: length is 1 / weight.")
]
Hops = Annotated[bool, typer.Option("--hops", help="Count hops, whatever the times or weights.")]


def asked_pairs(
    source: str | None, target: str | None, file: Path | None
) -> Path | list[tuple[str, str]]:
    """Call it before reading the graph, so that a slip is reported at once."""
    if file is not None and source is None:
        return file
    if file is None and source is not None and target is not None:
        return [(source, target)]
    raise InputError("Give either two nodes, SOURCE TARGET, or --pairs FILE.csv.")


def read_for_paths(graph: GraphFile, strengths: bool) -> "Graph":
    """Of a repeated link, a path takes the shortest, which is the strongest."""
    usual = "max" if strengths and graph.options["weight"] else None
    return graph.read(repeats=graph.options["repeats"] or usual)
