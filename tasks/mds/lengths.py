"""Reading a network with its lengths, so that a forgotten option does not turn them into hops."""

import logging
from typing import Any

import pandas as pd

from tasks.errors import InputError
from tasks.graph.graph import Graph
from tasks.graph.reading.build import Reading, build_graph
from tasks.graph.reading.cells import looks_numeric
from tasks.graph.reading.column_names import words_of
from tasks.graph.reading.listing import TWO_WAY, Listing
from tasks.graph.reading.options import ReadOptions
from tasks.graph.reading.read import list_links

# The words that name a length, the most fitting kind first.
_KINDS = (
    {"time", "traveltime", "duration", "seconds", "minutes", "hours"},
    {"length", "distance", "dist", "km", "miles", "metres", "meters", "cost"},
    {"weight", "weights", "w"},
)
_SAMPLE_ROWS = 1000
_UNIX_TIMES = (5e8, 3e9)


def with_lengths(source: Any) -> Graph:
    """A `Graph` as it is, or anything else that `read_graph` takes, read with its lengths."""
    if isinstance(source, Graph):
        return source
    reading, _ = read_with_lengths(source)
    if reading.remarks:
        logging.getLogger("geodesica").warning(" ".join(reading.remarks))
    return reading.graph


def read_with_lengths(
    source: Any, *, hops: bool = False, **options: Any
) -> tuple[Reading, str | None]:
    """The network and the name of its weight: the one given, or else the source's own."""
    chosen = ReadOptions(**{"repeats": "min", **options})
    if hops and chosen.weight:
        raise InputError(f"Give --hops or --weight {chosen.weight}, not both.")
    listing = list_links(source, chosen)
    if not hops and not chosen.weight:
        chosen = chosen.model_copy(update={"weight": _length_column(listing)})
    return build_graph(listing, chosen), chosen.weight


def _length_column(listing: Listing) -> str | None:
    cells = listing.cells
    sample = cells.rows.head(_SAMPLE_ROWS).drop(columns=[*listing.ends, TWO_WAY], errors="ignore")
    numbers = sample.astype("str").apply(pd.to_numeric, errors="coerce")
    # One number is enough: a stray word among lengths must be an error, and not a way to hops.
    numeric = [
        name for name in sample if numbers[name].notna().any() or looks_numeric(sample[name])
    ]
    unnamed = not cells.has_header and sample.shape[1] == len(numeric) == 1
    for words in _KINDS:
        fitting = [name for name in numeric if words & set(words_of(name))]
        if len(fitting) > 1:
            raise InputError(
                f"{cells.origin} has several lengths: {', '.join(map(repr, fitting))}. "
                "Choose one with --weight NAME, or count links with --hops."
            )
        if fitting:
            break
    else:
        if not unnamed:
            return None
    name = (fitting or numeric)[0]
    if (not fitting or words_of(name) == ["time"]) and numbers[name].between(*_UNIX_TIMES).all():
        raise InputError(
            f"{cells.origin}: column {name!r} may hold dates, as Unix times, or lengths. "
            f"Take it with --weight {name}, or count links with --hops."
        )
    return name if fitting else "weight"
