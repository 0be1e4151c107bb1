"""The options that name files to write, and the checks on them that come before any work."""

import inspect
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from tasks.support.errors import InputError
from tasks.support.files import (
    check_figure_name,
    check_graph_name,
    check_graphml_name,
    check_page_name,
    check_table_name,
)


@dataclass(frozen=True)
class Writes:
    """In an option's annotation, marks it as a file to write."""

    check_name: Callable[[Path], None]
    updates: tuple[str, ...] = ()
    """The inputs whose successor it is, and whose place it may therefore take."""


TABLE = Writes(check_table_name)
FIGURE = Writes(check_figure_name)
GRAPH = Writes(check_graph_name)
PAGE = Writes(check_page_name)
MAP = Writes(check_table_name, ("map_file",))
MAP_OR_GRAPH = Writes(check_graph_name, ("map_file", "start"))

Out = Annotated[
    Path | None, TABLE, typer.Option(help="Write every row here (.csv or .parquet), replacing it.")
]
Plot = Annotated[Path | None, FIGURE, typer.Option(help="Draw a figure here (.png, .pdf or .svg).")]
Explore = Annotated[
    Path | None, PAGE, typer.Option(help="Write a page here (.html) to explore the results on.")
]
Graphml = Annotated[
    Path | None,
    Writes(check_graphml_name),
    typer.Option(help="Write the results as a subnetwork here (.graphml), for Cytoscape."),
]


def checks_outputs(command: Callable[..., None]) -> Callable[..., None]:
    """Refuse an output in an unknown format, or one that is an input or another output."""
    marks = {
        name: mark
        for name, parameter in inspect.signature(command).parameters.items()
        for mark in getattr(parameter.annotation, "__metadata__", ())
        if isinstance(mark, Writes)
    }

    @wraps(command)
    def checked(**given: Any) -> None:
        outputs: set[Path] = set()
        for name, mark in marks.items():
            if (output := given[name]) is None:
                continue
            mark.check_name(output)
            if output.resolve() in outputs:
                raise InputError(f"Two options would write {output}. Give each its own file.")
            outputs.add(output.resolve())
            for source in given.keys() - marks.keys() - set(mark.updates):
                _refuse_replacing(given[source], output)
        command(**given)

    return checked


def _refuse_replacing(given: Any, output: Path) -> None:
    for each in given if isinstance(given, list) else [given]:
        # Unlike `Path.is_file`, `isfile` takes any text.
        names_file = isinstance(each, str | Path) and os.path.isfile(each)  # noqa: PTH113
        if names_file and output.exists() and output.samefile(each):
            raise InputError(f"Writing {output} would replace the input {each}. Name another file.")
