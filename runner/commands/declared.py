"""The command of a feature, made from its declaration."""

from collections.abc import Callable, Mapping
from inspect import Parameter
from pathlib import Path
from typing import Annotated, Any

import typer

from runner.commands import outputs
from runner.commands.graph_input import GraphFile, may_read_graph, read_for_map, reads_graph
from runner.commands.outputs import SHOWN_ROWS, deliver, deliver_graph, save_page, save_plot, show
from runner.commands.values import Command, flag_of, keyword, takes_options, with_parameters
from runner.terminal import printable, remark
from tasks.io.options import ReadOptions
from tasks.support.errors import InputError
from tasks.support.feature import (
    File,
    Reads,
    Result,
    declared_parameters,
    files_read_by,
    options_of,
    result_of,
)

_MARKS = {
    "table": outputs.TABLE,
    "graph": outputs.GRAPH,
    "graphml": outputs.GRAPH,
    "figure": outputs.FIGURE,
    "page": outputs.PAGE,
}


def command_of(function: Callable[..., Any]) -> Command:
    """The command that reads a feature's files, calls it, and hands over its result."""
    declared, files = declared_parameters(function), result_of(function).FILES
    # An input that is also a reading option arrives with those.
    inputs = {k: v for k, v in files_read_by(function).items() if k not in ReadOptions.model_fields}

    def command(graph: GraphFile | None = None, *, options: dict[str, Any], **paths: Any) -> None:
        given = {name: paths[name] for name in inputs if paths[name] is not None}
        for name, file in files.items():
            if paths[name] and file.needs and file.needs not in given:
                raise InputError(
                    f"{flag_of(name)} has nothing to write: add {flag_of(file.needs)}."
                )
        if graph is not None:
            given |= _graph_arguments(graph, given.get("network_map"), "reading" in declared)
        hand_over(function(**given, **options), paths)

    parameters = [
        *([keyword("graph", GraphFile)] if "graph" in declared else []),
        *(_input_for(name, *each) for name, each in inputs.items()),
        keyword("options", dict),
        *(_output_for(name, file) for name, file in files.items()),
    ]
    made = takes_options(options_of(function))(with_parameters(command, parameters))
    if "graph" not in declared:
        return made
    return (reads_graph if declared["graph"].default is Parameter.empty else may_read_graph)(made)


def hand_over(result: Result, paths: Mapping[str, Path | None]) -> None:
    """Say and print what a result has to, and write those of its `FILES` that have a path."""
    for line in result.remarks():
        remark(line)
    printed = list(result.printed())
    for number, each in enumerate(printed):
        if number:
            print()
        if isinstance(each, str):
            print(printable(each))
        else:
            show(each, len(each))
    for name, file in result.FILES.items():
        if paths[name] is not None or (name == "out" and not printed):
            _write(result, file, paths[name])


def _write(result: Result, file: File, path: Any) -> None:
    if file.kind == "graphml":
        getattr(result, file.attribute)(path)
        remark(f"Wrote {path}.")
    elif file.kind == "table":
        deliver(result.part(file.attribute), path, max(SHOWN_ROWS, result.rows_shown))
    else:
        writers = {"graph": deliver_graph, "figure": save_plot, "page": save_page}
        writers[file.kind](result.part(file.attribute), path)  # type: ignore[operator]


def _graph_arguments(file: GraphFile, map_file: Path | None, reads_itself: bool) -> dict[str, Any]:
    if reads_itself:
        return {"graph": file.source, **file.read_options()}
    if map_file is None:
        return {"graph": file.read()}
    from tasks.geometry.map_files import load_map

    network_map = load_map(map_file)
    return {"graph": read_for_map(file, network_map), "network_map": network_map}


def _input_for(name: str, mark: Reads, required: bool) -> Parameter:
    if required:
        argument = typer.Argument(help=mark.help, metavar=mark.metavar)
        return keyword(name, Annotated[Path, argument])
    option = typer.Option(flag_of(mark.flag or name), help=mark.help, metavar=mark.metavar)
    kind: Any = list[Path] if mark.repeated else Path
    return keyword(name, Annotated[kind | None, option], None)


def _output_for(name: str, file: File) -> Parameter:
    option = typer.Option(flag_of(name), help=file.help)
    return keyword(name, Annotated[Path | None, _MARKS[file.kind], option], None)
