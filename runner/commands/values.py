"""A command's options, made from the fields of an `Options` class, and values that many take."""

import csv
import inspect
from collections.abc import Callable, Iterator
from functools import wraps
from inspect import Parameter
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import typer
from pydantic.fields import FieldInfo

from tasks.support.feature import Flag, fields_of
from tasks.support.options import Options

Command = Callable[..., None]
_LONGEST_METAVAR = 24

Seed = Annotated[int, typer.Option(help="The same seed gives the same result.")]


def takes_options(
    kind: type[Options], *, without: tuple[str, ...] = (), into: str = "options", panel: str = ""
) -> Callable[[Command], Command]:
    """Give a command an option for each field of `kind`, in place of its parameter `into`.

    That parameter gets a dict of those that differ from their defaults. Options in a `panel` have
    no defaults, so the dict tells which were given. Put this decorator below `reads_graph`.
    """
    fields = {name: field for name, field in fields_of(kind).items() if name not in without}
    added = [option_for(kind, name, panel) for name in fields]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_options(*inputs: Any, **given: Any) -> None:
            typed = {each.name: given.pop(each.name) for each in added}
            options = {
                each.name: _value(typed[each.name], fields[each.name])
                for each in added
                if typed[each.name] != each.default
            }
            if not without and not panel:
                kind(**options)  # A slip is reported before any file is read.
            command(*inputs, **given, **{into: options})

        parameters = [
            each.replace(kind=Parameter.KEYWORD_ONLY)
            for own in inspect.signature(command).parameters.values()
            for each in (added if own.name == into else [own])
        ]
        return with_parameters(with_options, parameters)

    return decorate


def option_for(options: type[Options], name: str, panel: str = "") -> Parameter:
    """Numbers, paths and switches keep their type. All else is text, which the class checks."""
    field = options.model_fields[name]
    mark = next((each for each in field.metadata if isinstance(each, Flag)), Flag())
    flag, metavar = flag_of(mark.name or name), mark.metavar
    default: Any = Parameter.empty if field.is_required() else field.default
    help_text = " ".join(options.descriptions()[name].replace("`", "").split())
    kind, *others = _members(field.annotation)
    if kind is bool and default is not False:
        flag = f"{flag}/--no-{flag.removeprefix('--')}"
    elif get_origin(kind) is list or mark.repeated:
        kind, default = list[Path] if get_args(kind) == (Path,) else list[str], None
    elif get_origin(kind) is tuple:
        kind, default, metavar = str, ",".join(map(str, default or ())), metavar or "A,B"
    elif others or kind not in (bool, int, float, Path):
        choices = get_args(kind) if get_origin(kind) is Literal and not others else ()
        if len("|".join(choices)) > _LONGEST_METAVAR:
            help_text, choices = f"{help_text} One of: {', '.join(choices)}.", ()
        kind, metavar = str, metavar or "|".join(choices) or "NAME"
        default = default if default in (None, Parameter.empty) else str(default)
    if panel and default and "default" not in help_text:
        help_text += f" Default: {default}."
    if panel and default is not False:
        default = None
    shown_in = mark.panel or panel or None
    option = typer.Option(flag, help=help_text, metavar=metavar, rich_help_panel=shown_in)
    return keyword(name, Annotated[kind | None, option], default)


def keyword(name: str, annotation: Any, default: Any = Parameter.empty) -> Parameter:
    return Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def with_parameters(command: Command, parameters: list[Parameter]) -> Command:
    """The command, which typer now takes to have these parameters."""
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {each.name: each.annotation for each in parameters}
    return command


def flag_of(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def names_in(text: str) -> list[str]:
    """`A,B,"C, D"` as a list."""
    return next(csv.reader([text.replace("\n", " ")], skipinitialspace=True))


def name_or_block(text: str, option: str) -> Any:
    """`NAME` or `{name: NAME, OPTION: VALUE}`, read as a campaign would."""
    from runner.campaign.document import parse_document

    return parse_document(text, f"{option} {text!r}").data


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
    listed = isinstance(typed, str) and get_origin(next(_members(field.annotation))) is tuple
    return names_in(typed) if listed else typed
