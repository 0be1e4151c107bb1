"""The arguments GRAPH, MAP and SOURCE TARGET, with the options for reading them."""

import inspect
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from runner.commands.values import Command, keyword, name_or_block, option_for, with_parameters
from runner.terminal import remark
from tasks.io.options import ReadOptions, checked_encoding
from tasks.support.errors import InputError

if TYPE_CHECKING:
    from tasks.geometry.sides import AnyMap
    from tasks.graph.graph import Graph
    from tasks.io.read import Reading

MapFile = Annotated[Path, typer.Argument(metavar="MAP", help="A saved map, or another tool's.")]

_PANEL = "Reading the graph"
_TRANSFORM = typer.Option(
    help="Change the graph after reading: NAME, or '{name: NAME, ...}'.", rich_help_panel=_PANEL
)
_READING = {name: option_for(ReadOptions, name, _PANEL) for name in ReadOptions.model_fields}
_READING["transform"] = keyword("transform", Annotated[str | None, _TRANSFORM], None)
Source = Annotated[str | None, typer.Argument(help="One pair's source, instead of --pairs.")]
Target = Annotated[str | None, typer.Argument(help="That pair's target.")]
PairsFile = Annotated[Path | None, typer.Option(help="A CSV file with the header source,target.")]


@dataclass(frozen=True)
class GraphFile:
    path: Path
    options: dict[str, Any]

    @property
    def source(self) -> Path:
        """The file itself, also if the user named a bundled graph."""
        from tasks.io.options import network_file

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


def reads_graph(command: Command) -> Command:
    """Turn a command's first parameter, `graph: GraphFile`, into GRAPH and its options."""
    argument = typer.Argument(help="A network file, or as-22july06.")
    return _with_graph(command, keyword("graph", Annotated[Path, argument]))


def may_read_graph(command: Command) -> Command:
    """As `reads_graph`, but the first parameter is `--graph`, and None if that is left out."""
    option = typer.Option(help="The map's network: a file, or as-22july06.")
    return _with_graph(command, keyword("graph", Annotated[Path | None, option], None))


def _with_graph(command: Command, first: inspect.Parameter) -> Command:
    @wraps(command)
    def with_graph(graph: Path | None, **given: Any) -> None:
        options = {name: given.pop(name) for name in _READING}
        if options["transform"]:
            from tasks.graph.transform import choose_transform

            options["transform"] = choose_transform(
                name_or_block(options["transform"], "--transform")
            )
        command(GraphFile(graph, options) if graph else None, **given)

    _, *own = inspect.signature(command).parameters.values()
    keywords = [each.replace(kind=each.KEYWORD_ONLY) for each in own]
    return with_parameters(with_graph, [first, *keywords, *_READING.values()])


def reads_text(command: Command) -> Command:
    """Give a command `--encoding`, if it lacks it, and let that hold for every file it reads."""
    own = inspect.signature(command, eval_str=True).parameters
    added = option_for(ReadOptions, "encoding")

    @wraps(command)
    def decoding(**given: Any) -> None:
        from tasks.io.read import text_encoding

        with text_encoding(checked_encoding(given["encoding"])):
            command(**{name: given[name] for name in own})

    return with_parameters(
        decoding, list(own.values()) if "encoding" in own else [*own.values(), added]
    )


def read_for_map(file: GraphFile, network_map: "AnyMap | None") -> "Graph":
    """The graph, read with direction if the map has it."""
    from tasks.geometry.maps import DirectedMap

    return file.read(directed=file.options["directed"] or isinstance(network_map, DirectedMap))


def asked_pairs(
    source: str | None, target: str | None, file: Path | None
) -> Path | list[tuple[str, str]]:
    """Call it before reading the graph, so that a slip is reported at once."""
    if file is not None and source is None:
        return file
    if file is None and source is not None and target is not None:
        return [(source, target)]
    raise InputError("Give either two nodes, SOURCE TARGET, or --pairs FILE.csv.")
