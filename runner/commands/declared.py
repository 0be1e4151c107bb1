"""Commands made from declarations: a whole one from a feature, or its options from their class."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from functools import wraps
from inspect import Parameter
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import typer
from pydantic.fields import FieldInfo

from runner.commands import outputs
from runner.commands.console import deliver, deliver_graph, save_page, save_plot, show
from runner.commands.graph_input import GraphFile, reads_graph
from runner.commands.map_input import may_read_graph, read_for_map
from runner.commands.values import names_in
from runner.terminal import printable, remark
from tasks.support.feature import (
    File,
    Flag,
    Reads,
    Result,
    declared_parameters,
    fields_of,
    files_read_by,
    options_of,
    result_of,
)
from tasks.support.options import Options

Command = Callable[..., None]

_MARKS = {
    "table": outputs.TABLE,
    "graph": outputs.GRAPH,
    "map": outputs.MAP,
    "figure": outputs.FIGURE,
    "page": outputs.PAGE,
}


def takes_options(kind: type[Options], *, without: tuple[str, ...] = ()) -> Callable[..., Command]:
    """Give a command an option for each field of `kind`, in place of its parameter `options`.

    That parameter gets a dict of those that differ from their defaults, already checked. Put this
    decorator below `reads_graph`.
    """
    fields = {name: field for name, field in fields_of(kind).items() if name not in without}
    added = [_option_for(name, field) for name, field in fields.items()]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_options(*inputs: Any, **given: Any) -> None:
            typed = {each.name: given.pop(each.name) for each in added}
            options = {
                each.name: _value(typed[each.name], fields[each.name])
                for each in added
                if typed[each.name] != each.default
            }
            kind(**options)
            command(*inputs, **given, options=options)

        parameters = [
            each.replace(kind=Parameter.KEYWORD_ONLY)
            for own in inspect.signature(command).parameters.values()
            for each in (added if own.name == "options" else [own])
        ]
        return _with_parameters(with_options, parameters)

    return decorate


def command_of(function: Callable[..., Any]) -> Command:
    """The command that reads a feature's files, calls it, and hands over its result."""
    declared, files = declared_parameters(function), result_of(function).FILES
    inputs = files_read_by(function)

    def command(graph: GraphFile | None = None, *, options: dict[str, Any], **paths: Any) -> None:
        given = {name: paths[name] for name in inputs if paths[name] is not None}
        if graph is not None:
            given |= _graph_arguments(graph, given.get("network_map"), "reading" in declared)
        hand_over(function(**given, **options), paths)

    parameters = [
        *([_parameter("graph", GraphFile)] if "graph" in declared else []),
        *(_input_for(name, *each) for name, each in inputs.items()),
        _parameter("options", dict),
        *(_output_for(name, file) for name, file in files.items()),
    ]
    made = takes_options(options_of(function))(_with_parameters(command, parameters))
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
    if file.kind == "map":
        from tasks.geometry.map_files import map_table

        deliver(map_table(result.part(file.attribute)), path)
    elif file.attribute.startswith("write_"):
        getattr(result, file.attribute)(path)
        remark(f"Wrote {path}.")
    else:
        writers = {"table": deliver, "graph": deliver_graph, "figure": save_plot, "page": save_page}
        writers[file.kind](result.part(file.attribute), path)  # type: ignore[operator]


def _graph_arguments(file: GraphFile, map_file: Path | None, reads_itself: bool) -> dict[str, Any]:
    if reads_itself:
        return {"graph": file.source, **file.read_options()}
    if map_file is None:
        return {"graph": file.read()}
    from tasks.geometry.map_files import load_map

    network_map = load_map(map_file)
    return {"graph": read_for_map(file, network_map), "network_map": network_map}


def _parameter(name: str, annotation: Any, default: Any = Parameter.empty) -> Parameter:
    return Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def _with_parameters(command: Command, parameters: list[Parameter]) -> Command:
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {each.name: each.annotation for each in parameters}
    return command


def _input_for(name: str, mark: Reads, required: bool) -> Parameter:
    if required:
        argument = typer.Argument(help=mark.help, metavar=mark.metavar)
        return _parameter(name, Annotated[Path, argument])
    option = typer.Option(_flag(mark.flag or name), help=mark.help, metavar=mark.metavar)
    return _parameter(name, Annotated[Path | None, option], None)


def _output_for(name: str, file: File) -> Parameter:
    option = typer.Option(_flag(name), help=file.help)
    return _parameter(name, Annotated[Path | None, _MARKS[file.kind], option], None)


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _option_for(name: str, field: FieldInfo) -> Parameter:
    """Numbers, paths and switches keep their type. All else is text, which the class checks."""
    mark = next((each for each in field.metadata if isinstance(each, Flag)), Flag())
    flag, metavar = _flag(mark.name or name), mark.metavar
    default = Parameter.empty if field.is_required() else field.default
    kind, *others = _members(field.annotation)
    if kind is bool and default is not False:
        flag = f"{flag}/--no-{flag.removeprefix('--')}"
    elif get_origin(kind) is tuple:
        kind, default, metavar = str, ",".join(map(str, default or ())), metavar or "A,B"
    elif get_origin(kind) is list:
        kind, default = list[Path if get_args(kind) == (Path,) else str], None  # type: ignore[misc]
    elif others or kind not in (bool, int, float, Path):
        choices = get_args(kind) if get_origin(kind) is Literal and not others else ()
        kind, metavar = str, metavar or "|".join(choices) or "NAME"
        default = default if default in (None, Parameter.empty) else str(default)
    help_text = " ".join((field.description or "").replace("`", "").split())
    option = typer.Option(flag, help=help_text, metavar=metavar, rich_help_panel=mark.panel)
    return _parameter(name, Annotated[kind | None, option], default)


def _members(annotation: Any) -> Iterator[Any]:
    """The types that an annotation allows, other than None."""
    if get_origin(annotation) is Annotated:
        yield from _members(get_args(annotation)[0])
    elif get_origin(annotation) in (Union, UnionType):
        for member in get_args(annotation):
            yield from _members(member)
    elif annotation is not NoneType:
        yield annotation


def _value(typed: Any, field: FieldInfo) -> Any:
    return names_in(typed) if get_origin(next(_members(field.annotation))) is tuple else typed
