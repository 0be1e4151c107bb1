"""The GRAPH argument with its reading options, declared once for every command."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from tasks.graph.graph import Graph


def _option(help_text: str, *flag: str, metavar: str | None = None) -> Any:
    return typer.Option(*flag, help=help_text, metavar=metavar, rich_help_panel="Reading the graph")


def _reading_options(
    *,
    directed: Annotated[bool, _option("Keep the direction of links.", "--directed")] = False,
    weight: Annotated[str | None, _option("The column of weights.", metavar="NAME")] = None,
    columns: Annotated[
        str | None,
        _option("The columns of a link's ends: names, or positions from 1.", metavar="A,B"),
    ] = None,
    transform: Annotated[
        str | None, _option("Change the graph after reading: NAME, or '{name: NAME, ...}'.")
    ] = None,
) -> None:
    """Only the signature matters: `reads_graph` adds it to a command's."""


@dataclass(frozen=True)
class GraphFile:
    path: Path
    options: dict[str, Any]

    def read(self, **overrides: Any) -> "Graph":
        import yaml

        from tasks.graph.reading.read import read_graph
        from tasks.graph.transform import choose_transform
        from tasks.protocol.graph_source import BUNDLED

        options = self.options | overrides
        transform = options.pop("transform")
        path = self.path if self.path.exists() else BUNDLED.get(str(self.path), self.path)
        graph = read_graph(path, **options)
        return choose_transform(yaml.safe_load(transform)).apply(graph) if transform else graph


def reads_graph(command: Callable[..., None]) -> Callable[..., None]:
    """Turn a command's first parameter, `graph: GraphFile`, into GRAPH and its options."""
    first, *own = inspect.signature(command).parameters.values()
    reading = inspect.signature(_reading_options).parameters
    argument = Annotated[Path, typer.Argument(help="A network file, or as-22july06.")]
    parameters = [first.replace(annotation=argument), *own, *reading.values()]

    @wraps(command)
    def with_graph(graph: Path, **given: Any) -> None:
        options = {name: given.pop(name) for name in reading}
        command(GraphFile(graph, options), **given)

    with_graph.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    with_graph.__annotations__ = {each.name: each.annotation for each in parameters}
    return with_graph
