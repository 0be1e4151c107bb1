"""Routes as text: one AS path a line, a table of them, or the output of `bgpdump -m`."""

import re
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd

from tasks.io.column_names import fold
from tasks.io.fields import split_columns
from tasks.io.separator import NO_SEPARATOR
from tasks.io.text import Text, excerpt
from tasks.routing.records import DAMAGED, STATE_CHANGES, WITHDRAWALS, Tally, route_batch
from tasks.support.errors import InputError

_LONGEST_LINE = 2**24
_LEADING_PREFIX = r"^([0-9A-Fa-f:.]+/[0-9]+)[\s,;|]+"


def is_bgpdump(opening: bytes) -> bool:
    return re.match(rb"\s*(BGP4MP|TABLE_DUMP)\w*\|", opening) is not None


def text_batches(name: str, blocks: Iterator[bytes], tally: Tally) -> Iterator[pd.DataFrame]:
    done, parse = 0, None
    try:
        for data in _whole_lines(blocks, name):
            # Bytes that are not ASCII belong in no AS path, so they only need to stay visible.
            data = data if data.isascii() else data.decode(errors="replace").encode()
            text = Text(name, data.replace(b"\r\n", b"\n").replace(b"\r", b"\n"))
            rows = np.flatnonzero(~text.matching(r"#|[\s,;]*$", starts="#,;"))
            if len(rows):
                parse = parse or _choose_parser(text, rows)
                batch = parse(text, rows, tally)
                yield batch.assign(record=batch["record"] + done)
            done += len(text)
    except EOFError:
        tally.cut_off(f"{name}, line {done + 1:,}")
    if parse is None:
        raise InputError(f"{name}, line 1: it has no routes. Give AS paths, one a line.")


def _whole_lines(blocks: Iterator[bytes], name: str) -> Iterator[bytes]:
    rest = b""
    for block in blocks:
        data = rest + block
        # A last CR may be half of a CRLF.
        end = max(data.rfind(b"\n"), data.rfind(b"\r", 0, -1)) + 1
        if b"\0" in block or len(data) - end > _LONGEST_LINE:
            raise InputError(
                f"{name}, line 1 onwards: this is neither MRT nor UTF-8 text. Save text as "
                "UTF-8, let a compressed file's name end in .gz, .bz2 or .xz, and unpack what "
                "goes to standard input."
            )
        if end:
            yield data[:end]
        rest = data[end:]
    if rest:
        yield rest + b"\n"


def _choose_parser(text: Text, rows: np.ndarray) -> Callable[..., pd.DataFrame]:
    lines = [text.line(row) for row in rows[:100]]
    if any(is_bgpdump(line.encode()) for line in lines):
        return _bgpdump_routes
    separator = next((mark for mark in "\t;,|" if mark in lines[0]), NO_SEPARATOR)
    names = [fold(name.strip('" ')) for name in lines[0].split(separator)]
    if paths := [place for place, name in enumerate(names) if name in ("path", "aspath")]:
        prefix = names.index("prefix") if "prefix" in names else len(names)
        return partial(_table_routes, separator=separator, columns=(paths[0], prefix))
    if len(lines) > 1 and not any(
        re.match(r'[\s"\[({]*(AS)?\d[^|]*$|\S+/\d', line, re.I) for line in lines
    ):
        raise text.error(
            rows[0],
            f"{excerpt(lines[0])} is not an AS path, nor are the next lines. Give one path a line "
            "such as '3356 701 15169', bgpdump -m text, MRT or RIPEstat JSON.",
        )
    return _plain_routes


def _plain_routes(text: Text, rows: np.ndarray, tally: Tally) -> pd.DataFrame:
    lines = pd.Series(pd.array(text.lines.take(rows), "str")).str.strip()
    prefixes = ""
    if b"/" in text.data:
        prefixes = lines.str.extract(_LEADING_PREFIX)[0].fillna("")
        lines = lines.str.replace(_LEADING_PREFIX, "", regex=True)
    return route_batch(text.origin, rows + 1, lines, prefixes, None)


def _table_routes(
    text: Text, rows: np.ndarray, tally: Tally, *, separator: str, columns: tuple[int, int]
) -> pd.DataFrame:
    """A table with a column of paths and perhaps one of prefixes, such as our own output."""
    fields, _ = split_columns(text, rows, separator, max(columns) + 1)
    fields = fields[~fields[columns[0]].str.fullmatch("(?i)(as[ _]?)?path")]
    paths, prefixes = (fields[column].array for column in columns)
    return route_batch(text.origin, fields.index, paths, prefixes, None)


def _bgpdump_routes(text: Text, rows: np.ndarray, tally: Tally) -> pd.DataFrame:
    # bgpdump quotes nothing, so a stray quote must not swallow lines.
    text = Text(text.origin, text.data.replace(b'"', b"'"))
    fields, widths = split_columns(text, rows, "|", 8)
    has_path_id = fields[0].str.endswith("_AP").to_numpy()
    # A path that no bar follows was cut off, and would look like a route to another origin.
    routes = fields[2].isin(["A", "B"]).to_numpy() & (widths > 7 + has_path_id)
    withdrawals, changes = (int((fields[2] == kind).sum()) for kind in ("W", "STATE"))
    tally.pathless.update({WITHDRAWALS: withdrawals, STATE_CHANGES: changes})
    tally.pathless[DAMAGED] += len(rows) - int(routes.sum()) - withdrawals - changes
    paths = fields[6].mask(has_path_id, fields[7])[routes]
    times = fields[1][routes]
    seconds = times.where(times.str.fullmatch(r"[0-9]+(\.[0-9]+)?"), "nan").astype(
        "float64[pyarrow]"
    )
    return route_batch(
        text.origin,
        paths.index,
        paths,
        fields[5][routes].array,
        seconds.to_numpy(float, na_value=np.nan),
    )
