"""The GRAPH argument with its reading options, declared once for every command."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from runner.commands.values import name_or_block
from runner.terminal import remark

if TYPE_CHECKING:
    from tasks.graph.graph import Graph
    from tasks.graph.transform import Transform
    from tasks.io.read import Reading


def _option(help_text: str, *flag: str, metavar: str | None = None) -> Any:
    return typer.Option(*flag, help=help_text, metavar=metavar, rich_help_panel="Reading the graph")


Encoding = Annotated[
    str | None,
    typer.Option(help="The code page of text that is not UTF-8, such as cp1251.", metavar="NAME"),
]


def _reading_options(
    *,
    directed: Annotated[bool, _option("Keep the direction of links.", "--directed")] = False,
    weight: Annotated[str | None, _option("The column of weights.", metavar="NAME")] = None,
    columns: Annotated[
        str | None,
        _option("The columns of a link's ends: names, or positions from 1.", metavar="A,B"),
    ] = None,
    where: Annotated[
        list[str] | None,
        _option("Keep such rows: year=2006, Type=S,Sp or 'score>700'. Repeatable.", metavar="TEST"),
    ] = None,
    repeats: Annotated[
        str | None,
        _option("How repeated links' weights merge (default: min).", metavar="min|max|sum"),
    ] = None,
    mutual: Annotated[bool, _option("Keep only links listed both ways.", "--mutual")] = False,
    two_mode: Annotated[
        bool, _option("The two columns are different kinds of node.", "--two-mode")
    ] = False,
    aliases: Annotated[
        str | None, _option("A table of old and new node names.", metavar="FILE")
    ] = None,
    alias_columns: Annotated[
        str | None, _option("The alias table's two columns.", metavar="OLD,NEW")
    ] = None,
    node_names: Annotated[
        str | None, _option("The node attribute that names nodes.", metavar="NAME")
    ] = None,
    part: Annotated[
        str | None, _option("The sheet, archived file or matrix to read.", metavar="NAME")
    ] = None,
    format: Annotated[
        str | None, _option("edges, matrix, adjacency-list, ... if it is unclear.", metavar="NAME")
    ] = None,
    separator: Annotated[
        str | None, _option("tab, comma, semicolon, bar or space, if ambiguous.", metavar="NAME")
    ] = None,
    header: Annotated[
        bool | None, _option("Whether the first row names the columns.", "--header/--no-header")
    ] = None,
    encoding: Encoding = None,
    transform: Annotated[
        str | None, _option("Change the graph after reading: NAME, or '{name: NAME, ...}'.")
    ] = None,
) -> None:
    """Only the signature matters: `reads_graph` adds it to a command's."""


@dataclass(frozen=True)
class GraphFile:
    path: Path
    options: dict[str, Any]

    @property
    def source(self) -> Path:
        """The file itself, also if the user named a bundled graph."""
        from tasks.io.bundled import network_file

        return network_file(self.path)

    def read_options(self, **overrides: Any) -> dict[str, Any]:
        """The options that were given, as `read_graph` takes them."""
        options = self.options | overrides
        return {name: value for name, value in options.items() if value is not None}

    def read(self, **overrides: Any) -> "Graph":
        return self.read_with_account(**overrides).graph

    def read_with_account(self, **overrides: Any) -> "Reading":
        from tasks.io.read import read_with_account

        reading = read_with_account(self.source, **self.read_options(**overrides))
        if reading.remarks:
            remark(f"{self.path.name}: {' '.join(reading.remarks)}")
        return reading


def _choose_transform(text: str) -> "Transform":
    from tasks.graph.transform import choose_transform

    return choose_transform(name_or_block(text, "--transform"))


def reads_graph(command: Callable[..., None]) -> Callable[..., None]:
    """Turn a command's first parameter, `graph: GraphFile`, into GRAPH and its options."""
    first, *own = inspect.signature(command).parameters.values()
    reading = inspect.signature(_reading_options).parameters
    argument = Annotated[Path, typer.Argument(help="A network file, or as-22july06.")]
    parameters = [first.replace(annotation=argument), *own, *reading.values()]

    @wraps(command)
    def with_graph(graph: Path, **given: Any) -> None:
        options = {name: given.pop(name) for name in reading}
        if options["transform"]:
            options["transform"] = _choose_transform(options["transform"])
        command(GraphFile(graph, options), **given)

    with_graph.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    with_graph.__annotations__ = {each.name: each.annotation for each in parameters}
    return with_graph


def reads_text(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command `--encoding`, if it lacks it, and let that hold for every file it reads."""
    own = inspect.signature(command, eval_str=True).parameters
    added = inspect.Parameter(
        "encoding", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Encoding
    )
    parameters = [*(each for each in own.values() if each.name != "encoding"), added]

    @wraps(command)
    def decoding(**given: Any) -> None:
        from tasks.io.options import checked_encoding
        from tasks.io.read import text_encoding

        with text_encoding(checked_encoding(given["encoding"])):
            command(**{name: given[name] for name in own})

    decoding.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    decoding.__annotations__ = {each.name: each.annotation for each in parameters}
    return decoding
