"""The `geodesica` command: it gathers the commands and turns mistakes into one message."""

import atexit
import gc
import logging
import sys
from contextlib import nullcontext
from typing import Annotated

import typer

from runner.commands import (
    analyse,
    campaigns,
    embed,
    explore,
    fit,
    generate,
    info,
    maps,
    mds,
    paths,
    pathway,
    predict,
    relevance,
    routes,
)
from runner.commands.outputs import checks_outputs
from runner.commands.waiting import Waiting
from runner.storage.secrets import without_secrets
from runner.terminal import remark
from tasks.support.errors import InputError, spelling_options
from tasks.support.progress import reporting_to

_OBJECTS_BETWEEN_COLLECTIONS = 200_000
_HELP_SECTIONS = {
    "Campaigns": [campaigns],
    "Networks": [info, generate],
    "Hyperbolic maps": [embed, explore, fit, maps, analyse],
    "Links and paths": [predict, paths, relevance],
    "Applications": [routes, pathway, mds],
}


class _Remarks(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        remark(record.getMessage())


def _print_version(asked: bool) -> None:
    if asked:
        from runner.provenance import own_version

        print(f"geodesica {own_version()}")
        raise typer.Exit


def _introduce(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Map networks, find path nodes when links are missing, and run campaigns on Ray."""


def build_app(asked: str | None = None) -> typer.Typer:
    """With the command that was `asked` for, since each takes time to build, or else with all."""
    app = typer.Typer(
        callback=_introduce,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
    )
    commands = {
        command.__name__.replace("_", "-"): (heading, command)
        for heading, modules in _HELP_SECTIONS.items()
        for module in modules
        for command in module.COMMANDS
    }
    for heading, command in [commands[asked]] if asked in commands else commands.values():
        app.command(rich_help_panel=heading)(checks_outputs(command))
    return app


def _own_the_process() -> None:
    # Imports make many lasting objects, which the collector would search again and again.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    logging.getLogger("geodesica").setLevel(logging.INFO)


def main(arguments: list[str] | None = None) -> None:
    """Run the command line, and exit with its status."""
    logging.getLogger("geodesica").handlers = [_Remarks()]
    if arguments is None:
        arguments = sys.argv[1:]
        _own_the_process()
    asked = arguments[0] if arguments else None
    # A campaign shows its own progress.
    progress = nullcontext() if asked == "run" else reporting_to(Waiting())
    try:
        with spelling_options("command"), progress:
            build_app(asked)(arguments, prog_name="geodesica")
    except (InputError, OSError) as error:
        remark(f"Error: {without_secrets(str(error))}")
        sys.exit(1)
