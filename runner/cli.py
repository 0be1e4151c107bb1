"""The `geodesica` command: it gathers the commands and turns mistakes into one message."""

import logging
import sys
from typing import Annotated

import typer

from runner.commands import (
    analyse,
    campaigns,
    embed,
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
from runner.storage.secrets import without_secrets
from runner.terminal import remark
from tasks.support.errors import InputError, spelling_options

_HELP_SECTIONS = {
    "Campaigns": [campaigns],
    "Networks": [info, generate],
    "Hyperbolic maps": [embed, fit, maps, analyse],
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


def build_app() -> typer.Typer:
    app = typer.Typer(
        callback=_introduce,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
    )
    for heading, modules in _HELP_SECTIONS.items():
        for module in modules:
            for command in module.COMMANDS:
                app.command(rich_help_panel=heading)(checks_outputs(command))
    return app


def main(arguments: list[str] | None = None) -> None:
    """Run the command line, and exit with its status."""
    logging.getLogger("geodesica").handlers = [_Remarks()]
    try:
        with spelling_options("command"):
            build_app()(arguments, prog_name="geodesica")
    except (InputError, OSError) as error:
        remark(f"Error: {without_secrets(str(error))}")
        sys.exit(1)
