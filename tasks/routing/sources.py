"""Streaming routes from files, folders or standard input, in any of the formats."""

import os
import re
import sys
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from tasks.io.read import UNPACKING_ERRORS, open_unpacked
from tasks.routing.mrt import is_mrt, mrt_batches
from tasks.routing.records import (
    DAMAGED,
    Tally,
    batch_of,
    impossible_prefixes,
    path_text,
    route_batch,
)
from tasks.routing.text_routes import is_tool_output, ripestat_batches, text_batches
from tasks.support.errors import InputError

RouteSource: TypeAlias = str | Path | pd.DataFrame | Iterable[Any]
"""A file, a folder or "-"; a list of those; a list of paths, each a list of AS numbers; or a
DataFrame with the column `path` and perhaps `prefix`."""

STANDARD_INPUT = "-"
_BLOCK_BYTES = 2**22
_PIPE_BYTES = 2**16
_OPENING_BYTES = 2**12
_BATCH_ROWS = 2**16


def route_batches(source: RouteSource, tally: Tally) -> Iterator[pd.DataFrame]:
    """The routes in order, a bounded number at a time; at least one batch, which may be empty."""
    yield batch_of("", [])
    for batch in _all_batches(source, tally):
        damaged = impossible_prefixes(batch["prefix"])
        tally.pathless[DAMAGED] += int(damaged.sum())
        yield batch[~damaged].reset_index(drop=True) if damaged.any() else batch


def _all_batches(source: RouteSource, tally: Tally) -> Iterator[pd.DataFrame]:
    if isinstance(source, pd.DataFrame):
        if "path" not in source:
            raise InputError("A DataFrame of routes needs the column 'path'.")
        prefixes = source["prefix"].fillna("") if "prefix" in source else [""] * len(source)
        yield from _given_batches(zip(source["path"], prefixes, strict=True))
        return
    if not isinstance(source, os.PathLike | Iterable):
        raise InputError(
            f"Cannot read routes from a {type(source).__name__}. Give a file name, a list of "
            "paths such as [[3356, 15169]], or a DataFrame with the column 'path'."
        )
    items = iter([source] if isinstance(source, str | os.PathLike) else source)
    for first in items:
        if not _is_file_name(first):
            yield from _given_batches((path, "") for path in chain([first], items))
            return
        for file in files_in([first, *items]):
            yield from _file_batches(file, tally)


def files_in(source: RouteSource | None) -> list[str]:
    """The files that a source names, with folders opened; none if it holds the paths itself."""
    names = source if isinstance(source, list | tuple) else [source]
    if not names or not _is_file_name(names[0]):
        return []
    files = []
    for name in map(str, names):
        inside = sorted(str(file) for file in Path(name).glob("[!.]*") if file.is_file())
        if Path(name).is_dir() and not inside:
            raise InputError(f"The folder {name} has no files. Name the files of routes.")
        files += inside or [name]
    return files


def holds_routes(path: str | Path) -> bool:
    """Whether a file is MRT or the output of a BGP tool, which no network file resembles."""
    if not Path(path).is_file():
        return False
    with open_unpacked(path) as stream:
        try:
            opening = stream.read(_OPENING_BYTES).removeprefix(BOM_UTF8)
        except UNPACKING_ERRORS:
            return False
    return is_mrt(opening) or is_tool_output(opening)


def _is_file_name(item: object) -> bool:
    if isinstance(item, str):
        like_a_path = re.fullmatch(r"(AS|[\d\s{},()\[\]])*", item)
        return not like_a_path or (item != "" and Path(item[:255]).exists())
    return isinstance(item, os.PathLike)


def _given_batches(routes: Iterator[tuple[Any, str]]) -> Iterator[pd.DataFrame]:
    done = 0
    while batch := list(islice(routes, _BATCH_ROWS)):
        paths = [
            path_text(path) if pd.api.types.is_list_like(path) else str(path) for path, _ in batch
        ]
        records = range(done + 1, done + len(batch) + 1)
        yield route_batch("", records, paths, [prefix for _, prefix in batch], None)
        done += len(batch)


def _file_batches(file: str, tally: Tally) -> Iterator[pd.DataFrame]:
    piped = file == STANDARD_INPUT
    name = "standard input" if piped else file
    with nullcontext(sys.stdin.buffer) if piped else open_unpacked(file) as stream:
        blocks = _blocks(stream, piped)
        try:
            first = next(blocks, b"").removeprefix(BOM_UTF8)
        except EOFError:
            raise InputError(
                f"{name}, line 1: the compressed file is cut off or damaged before its first "
                "route. Download it again, or correct its ending if it is not compressed."
            ) from None
        if not first:
            raise InputError(f"{name}, line 1: it is empty. Give AS paths, one a line.")
        if is_mrt(first):
            reader = mrt_batches
        elif re.match(rb'\s*\{\s*["}]', first) and not is_tool_output(first[:_OPENING_BYTES]):
            reader = ripestat_batches
        else:
            reader = text_batches
        yield from reader(name, chain([first], blocks), tally)


def _blocks(stream: Any, piped: bool) -> Iterator[bytes]:
    """Blocks of bytes. If unpacking fails, EOFError follows all that could be unpacked."""
    held = bytearray()
    try:
        while piece := stream.read1(_PIPE_BYTES):
            held += piece
            # A live feed is answered as soon as it pauses.
            if len(held) >= _BLOCK_BYTES or (piped and len(piece) < _PIPE_BYTES and b"\n" in held):
                yield bytes(held)
                held.clear()
    except UNPACKING_ERRORS as error:
        if held:
            yield bytes(held)
        raise EOFError from error
    if held:
        yield bytes(held)
