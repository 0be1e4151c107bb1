"""One experiment's part of the report: drawn from its tables, and kept for the next run."""

import gzip
import io
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
import pyarrow as pa
from pydantic import BaseModel, ConfigDict, Field

from runner.failure import failure_from
from runner.results.load import Tables
from runner.results.reading import plain_reading, table_reading, threshold_reading
from runner.storage.folder import Folder, digest_of
from runner.storage.records import TableLabel, table_name
from tasks.protocol.study import Picture, Study, Summary
from tasks.studies import plain_report
from tasks.studies.catalogue import STUDIES, study_named
from tasks.support.errors import InputError
from tasks.support.files import PROJECT_ROOT

_MOST_BYTES, _MOST_CELLS = 1_500_000, 500_000
_SPREAD_ROWS, _FIRST_ROWS = 1_000_000, 20


class _Stored(BaseModel):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")


class Drawn(_Stored):
    caption: str
    stem: str
    png: bytes
    inches: float = 0
    """Its width, or 0 if that is unknown."""
    for_phones: bytes | None = None


class Download(_Stored):
    """A table, with its file for the page to carry unless that is too large."""

    name: str
    rows: int
    ending: str
    content: bytes = b""


class Chapter(_Stored):
    stamp: str = ""
    """A digest of all that it was drawn from, if it may be used again."""
    tables: list[tuple[str, bytes]] = []
    """The summaries as they are stored: each caption, and Parquet."""
    summaries: Annotated[list[Any], Field(exclude=True)] = []
    figures: list[Drawn] = []
    sizes: dict[str, int] = {}
    """The bytes of each figure's files."""
    measures: list[str] = []
    reading: list[str] = []
    downloads: list[Download] = []
    question: str = ""
    failure: str = ""


def stamp_of(tables: Tables, experiment: str) -> str:
    """Empty if the chapter must be drawn in any case. The user's own drawing may read anything."""
    label, stamp = tables.labels[experiment], tables.stamps[experiment]
    if not stamp or label.own_figures:
        return ""
    return digest_of(f"{stamp} {label.model_dump_json()} {_drawing_code()}".encode())


@cache
def _drawing_code() -> str:
    folders = ("tasks/figures", "tasks/studies", "runner/results")
    files = sorted(file for x in folders for file in (PROJECT_ROOT / x).rglob("*.py"))
    return digest_of(b"".join(map(Path.read_bytes, files))) + metadata.version("matplotlib")


def kept_chapter(
    folder: Folder, experiment: str, stamp: str, sizes: dict[str, int]
) -> Chapter | None:
    """The chapter of an earlier run, if it has this stamp and its figures have these sizes."""
    # It is only a saving, so one that is absent or damaged is drawn again.
    with suppress(FileNotFoundError, ValueError):
        chapter = Chapter.model_validate_json(folder.read(_file(experiment)))
        if chapter.stamp == stamp and chapter.sizes.items() <= sizes.items():
            chapter.summaries = [
                Summary(x, pd.read_parquet(io.BytesIO(y))) for x, y in chapter.tables
            ]
            return chapter
    return None


def keep_chapter(folder: Folder, experiment: str, chapter: Chapter) -> None:
    # A table that Parquet cannot hold is made again by each run.
    with suppress(pa.ArrowException, ValueError):
        chapter.tables = [(x.caption, x.table.to_parquet()) for x in chapter.summaries]
        folder.write(_file(experiment), chapter.model_dump_json().encode())


def _file(experiment: str) -> str:
    return f"runs/chapters/{experiment}.json"


def draw_chapter(
    tables: Tables, label: TableLabel, study: Study | None, files: dict[str, bytes]
) -> Chapter:
    """Its figures' files are added to `files`."""
    from tasks.figures.style import styled

    for name in (table_name(label.experiment, table) for table in label.tables):
        if name not in tables:
            raise InputError(f"{tables.folder.name} lacks tables/{name}.parquet. Run again.")
    # Only our own studies are looked up by the name that a folder gives.
    study = study or (study_named(label.study) if label.study in STUDIES else None)
    names = [table_name(label.experiment, x) for x in (*label.tables, *label.summaries())]
    chapter = Chapter(
        question=label.question or (study.question if study else ""),
        downloads=[_download(tables, name) for name in names if name in tables],
    )
    if not any(each.rows for each in chapter.downloads):
        return chapter
    try:
        with styled():
            for part in _parts(tables, label, study, chapter):
                if isinstance(part, Summary):
                    chapter.summaries.append(part)
                else:
                    _save(part, label.experiment, chapter, files)
    except Exception as error:
        chapter.failure = failure_from(error).cause
    return chapter


def _parts(
    tables: Tables, label: TableLabel, study: Study | None, chapter: Chapter
) -> Iterator[Summary | Picture]:
    """The chapter's tables and figures. Its reading is filled in on the way."""
    results = tables.results(label.experiment)
    summary, first = results.summary, table_name(label.experiment, label.tables[0])
    chapter.measures = list(summary["measure"].unique()) if len(summary) else []
    chapter.reading = plain_reading(summary, label.glossary)
    if search := plain_report.search_of(results):
        found = results.tables["threshold"]
        chapter.reading = threshold_reading(found, search)
        caption = f"Where {search['measure']} crosses {search['equals']}, with 95% intervals"
        yield Summary(caption, found.rename(columns={"value": search["option"]}))
    if study and study.present:
        yield from study.present(results)
        # Where one of our studies names no groups, its rows are nodes or curves, not trials.
        if label.study in STUDIES and label.groups == [] and chapter.summaries and not search:
            chapter.reading = table_reading(chapter.summaries[0])
    else:
        yield from plain_report.usual_tables(results)
        if not label.own_figures:
            yield from plain_report.every_picture(results)
    name = table_name(label.experiment, "differences")
    if label.baseline is not None and name in tables:
        results = replace(results, summaries={**results.summaries, "differences": tables[name]})
        yield from plain_report.means_tables(tables[name], "Paired differences from the baseline")
    if not chapter.summaries:
        yield Summary("The first rows", tables.head(first, _FIRST_ROWS))
    yield from plain_report.asked_pictures(results)
    presented = label.own_figures or (study and study.present and chapter.figures)
    if not (label.plots or presented) and (alone := plain_report.unvaried(summary)):
        yield from _spread(tables, label, alone)


def _spread(tables: Tables, label: TableLabel, measures: Iterable[str]) -> Iterator[Picture]:
    from tasks.figures.means import spread_figure

    rows = tables.head(label.experiment, _SPREAD_ROWS)
    # A scalar stands in every row of its trial.
    units = [name for name in ("replicate", *label.units) if name in rows]
    trials = rows.drop_duplicates(units) if label.arrays else rows
    values = {x: (rows if x in label.arrays else trials)[x] for x in measures if x in rows}
    caption = "How each measure is spread"
    if tables.rows(label.experiment) > len(rows):
        caption += f", in the first {len(rows):,} rows"
    if values:
        yield Picture("spread", f"{caption}.", spread_figure(values))


def _save(picture: Picture, experiment: str, chapter: Chapter, files: dict[str, bytes]) -> None:
    from tasks.figures.style import figure_files, for_a_phone

    safe = "".join(each if each.isalnum() or each in "-_." else "-" for each in picture.name)
    stem, figure = f"figures/{experiment}-{safe}", picture.figure
    while f"{stem}.png" in files:
        stem += "-2"
    own = {f"{stem}.{kind}": content for kind, content in figure_files(figure).items()}
    files |= own
    chapter.sizes |= {name: len(content) for name, content in own.items()}
    chapter.figures.append(
        Drawn(
            caption=picture.caption,
            stem=stem,
            png=own[f"{stem}.png"],
            inches=figure.get_figwidth(),
            for_phones=for_a_phone(figure),
        )
    )


def _download(tables: Tables, name: str) -> Download:
    """As CSV, compressed if it is long."""
    rows = tables.rows(name)
    if rows * tables.head(name, 1).shape[1] <= _MOST_CELLS:
        content, ending = tables.as_csv(name), "csv"
        if len(content) > _MOST_BYTES:
            content, ending = gzip.compress(content, 4, mtime=0), "csv.gz"
        if len(content) <= _MOST_BYTES:
            return Download(name=name, rows=rows, ending=ending, content=content)
    return Download(name=name, rows=rows, ending="csv" if tables.has_csv(name) else "parquet")
