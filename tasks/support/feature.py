"""A feature, declared once: its options, its function, and the tables and figures of its result.

    class SizeOptions(FeatureOptions):
        largest: bool = False
        '''Count the largest component alone.'''

    @dataclass(frozen=True, eq=False)
    class Size(Result):
        counts: "DataFrame"

        TABLES = (Table("counts", "Nodes and links"),)
        FILES = {"out": File("counts", "Write the counts here.")}

    @feature
    def size(graph: "GraphLike", *, options: SizeOptions) -> Size: ...

Users call `size(graph, largest=True)`. `runner.commands.declared` makes the command from this,
and `tasks.studies.feature_study` the study. A command's `--help` imports the feature's file, which
therefore imports the science inside its functions.
"""

import inspect
import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import wraps
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    ClassVar,
    Literal,
    NamedTuple,
    TypeAlias,
    TypeVar,
    get_args,
    get_origin,
)

from pydantic.fields import FieldInfo

from tasks.support.options import Options

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame

# By name; the main table's is "".
Tables: TypeAlias = Mapping[str, "DataFrame"]
MOST_PICTURED = 12
# When a user's function returns a result, this column of its main table says what can draw it.
RESULT_OF = "result_of"

_Returned = TypeVar("_Returned")


class FeatureOptions(Options):
    """Each field is a keyword of the function, an option of the command and a key of the study."""

    seed: int = 0
    """The same seed gives the same result."""

    def cost(self, links: float) -> dict[str, Any]:
        """The arguments of `Stage.costing` for a graph of about so many links."""
        return {}


@dataclass(frozen=True)
class Flag:
    """In a field's annotation, how the command shows it, where the usual way will not do."""

    name: str = ""
    metavar: str | None = None
    panel: str | None = None
    repeated: bool = False
    """Whether a tuple is given by repeating the option, as a list is, and not as `A,B`."""


@dataclass(frozen=True)
class Reads:
    """In a parameter's annotation, marks data that the command and the study take as a file.

    The command takes it as an argument if it has no default, and else as an option.
    """

    help: str
    flag: str = ""
    metavar: str | None = None
    repeated: bool = False
    """Whether it takes a list of files."""
    is_key: bool = False
    """Whether the study has a key for the file. If not, its case may make the data."""


@dataclass(frozen=True)
class Table:
    """A table of a result. Unless that overrides `tables`, it is the field of this name."""

    name: str
    caption: str = ""
    """With one, a study's report shows the table's means over the replicates."""
    by: tuple[str, ...] = ()
    """The columns that tell its rows apart."""
    shown: tuple[str, ...] = ()
    """The columns that the report shows, if not all numbers."""
    notes: tuple[str, ...] = ()
    """Numbers of which a mean says nothing."""
    only: str = ""
    """A column that is true in the rows that the report shows."""
    lowest: str = ""
    """A column whose lowest value the report shows too."""
    kept: Callable[[Any], object] = lambda case: True
    """Whether a study keeps the table, given the case's options and `replicate`."""


@dataclass(frozen=True)
class File:
    """A file that the command can write, from a field or method of the result."""

    attribute: str
    help: str
    kind: Literal["table", "graph", "graphml", "figure", "page"] = "table"
    needs: str = ""
    """An input without which there is nothing to write."""


OUT = "Write every row here (.csv or .parquet), replacing it."
PLOT = File("draw", "Draw a figure here (.png, .pdf or .svg).", "figure")


class Drawing(NamedTuple):
    name: str
    caption: str
    figure: "Figure"


class Result:
    """What a feature returns. It draws from its tables alone, so that a report can draw it too."""

    TABLES: ClassVar[Sequence[Table]] = ()
    """The first is the main one."""
    FILES: ClassVar[Mapping[str, File]] = {}
    """By the command's option."""

    @classmethod
    def kind(cls) -> str:
        """The class's name within `tasks.api`."""
        return f"{cls.__module__.rpartition('.')[2]}.{cls.__name__}"

    def part(self, attribute: str) -> Any:
        """A field's value, or what a method returns."""
        found = getattr(self, attribute)
        return found() if inspect.ismethod(found) else found

    @property
    def tables(self) -> dict[str, "DataFrame"]:
        """Every table by name, as a study stores them; the main one's name is empty."""
        main, *others = (table.name for table in self.TABLES)
        return {"": self.part(main)} | {name: self.part(name) for name in others}

    @property
    def rows_shown(self) -> int:
        """How many rows the command prints, if the user asked for more than it usually does."""
        return 0

    def remarks(self) -> Iterable[str]:
        """What the command says on standard error."""
        return ()

    def printed(self) -> Iterable["str | DataFrame"]:
        """What the command prints. With nothing here, it prints what `--out` would write."""
        return ()

    @classmethod
    def figures(cls, tables: Tables, title: str) -> Iterator[Drawing]:
        """The figures of one result."""
        return iter(())

    @classmethod
    def comparisons(cls, cases: Mapping[str, Sequence[Tables]]) -> Iterator[Drawing]:
        """The figures that set cases side by side, from each one's title and replicates."""
        return iter(())

    def draw(self) -> "Figure":
        """The result's main figure."""
        tables = self.tables
        own = next(self.figures(tables, ""), None)
        return (own or next(self.comparisons({"": [tables]}))).figure


def first_of_each(cases: Mapping[str, Sequence[Tables]], table: str) -> dict[str, "DataFrame"]:
    """By title, a table of the first replicate of as many cases as one figure can show."""
    return {title: cases[title][0][table] for title in list(cases)[:MOST_PICTURED]}


def feature(function: Callable[..., _Returned]) -> Callable[..., _Returned]:
    """Replace the keyword `options` by its class's fields, in calls, signature and docstring."""
    declared, kind = inspect.signature(function), options_of(function)
    fields = fields_of(kind)
    keywords = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=inspect.Parameter.empty if field.is_required() else field.default,
            annotation=_plain(field.annotation),
        )
        for name, field in fields.items()
    ]
    own = [
        parameter.replace(annotation=_plain(parameter.annotation))
        for name, parameter in declared.parameters.items()
        if name != "options"
    ]
    signature = declared.replace(parameters=sorted([*own, *keywords], key=lambda each: each.kind))

    @wraps(function)
    def with_keywords(*inputs: Any, **given: Any) -> _Returned:
        options = kind(**{name: given.pop(name) for name in fields if name in given})
        return function(*inputs, **given, options=options)

    texts = kind.descriptions()
    described = (
        textwrap.fill(f"- `{name}`: {texts[name]}", 96, subsequent_indent="  ") for name in fields
    )
    with_keywords.__doc__ = "\n".join([inspect.getdoc(function) or "", "\nOptions:\n", *described])
    with_keywords.__signature__ = signature  # type: ignore[attr-defined]
    with_keywords.__annotations__ = {each.name: each.annotation for each in (*own, *keywords)}
    return with_keywords


def declared_parameters(function: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    """A feature's parameters as they are written, with `options` as one."""
    return inspect.signature(inspect.unwrap(function)).parameters


def options_of(function: Callable[..., Any]) -> type[Options]:
    declared = declared_parameters(function)
    return declared["options"].annotation if "options" in declared else Options


def result_of(function: Callable[..., Any]) -> type[Result]:
    """The class of what a feature returns; a bare `Result` if that is something else."""
    kind = inspect.signature(function).return_annotation
    return kind if isinstance(kind, type) and issubclass(kind, Result) else Result


def files_read_by(function: Callable[..., Any]) -> dict[str, tuple[Reads, bool]]:
    """By parameter, each `Reads` mark and whether that file must be given."""
    return {
        name: (mark, parameter.default is parameter.empty)
        for name, parameter in declared_parameters(function).items()
        for mark in getattr(parameter.annotation, "__metadata__", ())
        if isinstance(mark, Reads)
    }


def fields_of(kind: type[Options]) -> dict[str, FieldInfo]:
    """In the order of their declaration, but with `seed` last."""
    return dict(sorted(kind.model_fields.items(), key=lambda field: field[0] == "seed"))


def _plain(annotation: Any) -> Any:
    """A type as a reader wants it, without its limits and marks."""
    if get_origin(annotation) is Annotated:
        inner = get_args(annotation)[0]
        return getattr(inner, "__forward_arg__", None) or _plain(inner)
    if type(None) in (members := get_args(annotation)) and len(members) == 2:
        return _plain(members[0]) | None
    return annotation
