"""Which graph to read and how: the same options in Python, on the command line and in YAML."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import NonNegativeFloat, PositiveFloat, field_validator, model_validator

from tasks.support.errors import InputError
from tasks.support.feature import Flag
from tasks.support.files import PROJECT_ROOT
from tasks.support.input_file import InputFile
from tasks.support.options import Options, key_error

Format = Literal[
    "edges", "edge-index", "matrix", "adjacency-list", "json", "graphml", "gexf", "gml", "pajek",
    "ucinet", "matrix-market", "metis", "dimacs", "tntp", "sif", "tgf",
]  # fmt: skip
BUNDLED = {"as-22july06": PROJECT_ROOT / "experiments" / "data" / "as-22july06.tsv.gz"}


class DoubtError(InputError):
    """A mistake that some reading options might mend. `choices` are tried before any is advised."""

    def __init__(self, message: str, *choices: dict[str, Any]) -> None:
        super().__init__(message)
        self.choices = choices


def formats(*names: Format) -> list[dict[str, Any]]:
    return [{"format": name} for name in names]


@dataclass(frozen=True)
class Condition:
    column: str
    relation: str
    value: str

    @staticmethod
    def of(text: str) -> "Condition":
        match = re.fullmatch(r"([^<>=!]+)(>=|<=|!=|==|=|>|<)([^<>=]*)", text)
        if match is None:
            raise InputError(
                f"{text!r} is not a condition. Write one such as year=2006, Type=S,Sp or "
                "'score>=700', with =, !=, <, <=, > or >=."
            )
        return Condition(match[1].strip(), match[2].replace("==", "="), match[3].strip())


def checked_encoding(name: str | None) -> str | None:
    try:
        "a".encode(name or "utf-8")
    except (LookupError, ValueError):
        raise InputError(
            f"{name!r} is not an encoding. Give one such as cp1252, cp1251, gbk or utf-16."
        ) from None
    return name


class ReadOptions(Options):
    directed: bool = False
    """Keep the direction of links."""
    weight: str | None = None
    """The column or attribute that holds link weights."""
    columns: Annotated[str | None, Flag(metavar="A,B")] = None
    """The two columns that hold a link's ends, as `A,B`: names, or positions from 1."""
    where: Annotated[tuple[str, ...], Flag(metavar="TEST", repeated=True)] = ()
    """Keep the rows that meet every condition, such as `year=2006`, `Type=S,Sp` or `trade>0`."""
    repeats: Literal["min", "max", "sum"] = "min"
    """How the weights of a repeated link merge: `min` suits lengths, `sum` flows and counts."""
    mutual: bool = False
    """Keep only links that are listed in both directions."""
    two_mode: bool = False
    """The two columns are different kinds of node, even where their labels coincide."""
    aliases: Annotated[InputFile | None, Flag(metavar="FILE")] = None
    """A table that renames nodes: old names, then new ones."""
    alias_columns: Annotated[str | None, Flag(metavar="OLD,NEW")] = None
    """The alias table's columns of old and new names, as `A,B`, if it has more than two."""
    gene_table: Annotated[InputFile | None, Flag(metavar="FILE")] = None
    """Each gene's names, from NCBI, HGNC or STRING, so that proteins go by their symbols."""
    node_names: str | None = None
    """The node attribute that names the nodes, in formats that have attributes."""
    part: str | None = None
    """The sheet, archived file, matrix or network to read, if the file holds several."""
    format: Format | None = None
    """The file's format, if its name and first lines do not tell."""
    separator: Literal["tab", "comma", "semicolon", "bar", "space"] | None = None
    """What separates an edge list's fields, if that is ambiguous."""
    header: bool | None = None
    """Whether an edge list's first row names its columns, if that is ambiguous."""
    encoding: str | None = None
    """The code page of text that is not UTF-8, such as `cp1251`, if it is not recognised."""

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, given: str | None) -> str | None:
        return checked_encoding(given)

    @field_validator("columns", "alias_columns", mode="before")
    @classmethod
    def _join_columns(cls, given: Any) -> Any:
        return ",".join(map(str, given)) if isinstance(given, list | tuple) else given

    @field_validator("repeats", "format", "separator", mode="before")
    @classmethod
    def _any_case(cls, given: Any) -> Any:
        return given.lower() if isinstance(given, str) else given

    @field_validator("where", mode="before")
    @classmethod
    def _check_conditions(cls, given: Any) -> Any:
        conditions = given if isinstance(given, list | tuple) else [] if given is None else [given]
        for condition in conditions:
            Condition.of(str(condition))
        return conditions

    def expected_columns(self) -> list[str]:
        """The column names that these options use; a row that has them all is a header."""
        names = self.columns.split(",") if self.columns else []
        names += [self.weight] if self.weight else []
        return names + [Condition.of(condition).column for condition in self.where]


class ImportOptions(Options):
    layout: Literal["r", "kappa"] | None = None
    """What the second of three unnamed columns holds."""
    degrees: bool = False
    """Angles are in degrees."""
    radius: NonNegativeFloat | None = None
    """Of the disk, for a file of radii."""
    temperature: NonNegativeFloat | None = None
    """Of the link probability."""
    beta: PositiveFloat | None = None
    """(dim - 1) / temperature."""
    mu: PositiveFloat | None = None
    """The constant of the link probability, for a file of hidden degrees."""

    @model_validator(mode="after")
    def _one_temperature(self) -> Self:
        if self.beta is not None and self.temperature is not None:
            raise key_error("beta", "it is 1 / temperature. Give only one of them.")
        return self


def network_file(name: str | Path) -> Path:
    """The file of that name or, if there is none, the bundled network."""
    return Path(name) if Path(name).exists() else BUNDLED.get(str(name), Path(name))
