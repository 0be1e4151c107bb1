"""Kinds of value that several commands take."""

import csv
from typing import Annotated, Any

import typer

Seed = Annotated[int, typer.Option(help="The same seed gives the same result.")]


def names_in(text: str) -> list[str]:
    """`A,B,"C, D"` as a list."""
    return next(csv.reader([text.replace("\n", " ")], skipinitialspace=True))


def name_or_block(text: str, option: str) -> Any:
    """`NAME` or `{name: NAME, OPTION: VALUE}`, read as a campaign would."""
    from runner.campaign.document import parse_document

    return parse_document(text, f"{option} {text!r}").data
