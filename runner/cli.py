"""The `geodesica` command: it gathers the commands and turns mistakes into one message."""

import atexit
import gc
import logging
import sys
from contextlib import nullcontext
from typing import Annotated

import typer

from runner.commands.catalogue import SECTIONS, command_named
from runner.terminal import Waiting, remark
from tasks.support.errors import InputError, spelling_options, without_secrets
from tasks.support.files import current_folder
from tasks.support.progress import reporting_to

_OBJECTS_BETWEEN_COLLECTIONS = 1_000_000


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
    """Only the command that was `asked` for can run. The others are there to be listed."""
    app = typer.Typer(
        callback=_introduce,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
    )
    for heading, commands in SECTIONS.items():
        for name, _, does in commands:
            command = command_named(name) if name == asked else lambda: None
            app.command(name, short_help=does, rich_help_panel=heading)(command)
    return app


def _own_the_process() -> None:
    # A redirected console on Windows has a code page, which lacks most letters.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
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
    asked = next((each for each in arguments if not each.startswith("-")), None)
    # A campaign shows its own progress.
    progress = nullcontext() if asked == "run" else reporting_to(Waiting())
    try:
        current_folder()
        with spelling_options("command"), progress:
            build_app(asked)(arguments, prog_name="geodesica")
    except (InputError, OSError) as error:
        remark(f"Error: {without_secrets(str(error))}")
        sys.exit(1)
