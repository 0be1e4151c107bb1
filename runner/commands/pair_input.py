"""The pairs of nodes that a command is asked about."""

from pathlib import Path
from typing import Annotated

import typer

from tasks.support.errors import InputError

Source = Annotated[str | None, typer.Argument(help="One pair's source, instead of --pairs.")]
Target = Annotated[str | None, typer.Argument(help="That pair's target.")]
PairsFile = Annotated[Path | None, typer.Option(help="A CSV file with the header source,target.")]


def asked_pairs(
    source: str | None, target: str | None, file: Path | None
) -> Path | list[tuple[str, str]]:
    """Call it before reading the graph, so that a slip is reported at once."""
    if file is not None and source is None:
        return file
    if file is None and source is not None and target is not None:
        return [(source, target)]
    raise InputError("Give either two nodes, SOURCE TARGET, or --pairs FILE.csv.")
