"""Drawing a results folder's figures and page from its tables."""

import html
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from runner.failure import failure_from
from runner.results.gather import Gathered
from runner.results.load import Tables, read_folder, read_results
from runner.results.page import Chapter, Drawn, download, report_page
from runner.results.previous import adopt
from runner.results.reading import plain_reading, table_reading
from runner.storage.folder import Folder
from runner.storage.records import REPORT_FILE, TableLabel, table_name
from tasks.figures.style import FIGURE_KINDS, figure_files, on_paper, styled
from tasks.protocol.study import Picture, Study, Summary
from tasks.studies import plain_report
from tasks.studies.catalogue import STUDIES, study_named
from tasks.support.errors import InputError


class Report(Tables):
    """A results folder's tables by name, with the summaries and page that were drawn from them."""

    def __init__(self, folder: Folder, found: Gathered) -> None:
        super().__init__(folder, found)
        self.summaries: dict[str, list[Summary]] = {}
        """By experiment: small tables, each with a `caption`."""
        self.page = ""

    def _repr_html_(self) -> str:
        page = html.escape(self.page)
        size = 'style="width: 100%; height: 50em"'
        return f'<iframe sandbox="allow-downloads" srcdoc="{page}" {size}></iframe>'


class IncompleteError(RuntimeError):
    """Some work failed. `report` holds the rest, as `run` would have returned it."""

    def __init__(self, message: str, report: Report) -> None:
        super().__init__(message)
        self.report = report


def report(
    results: str | Path, *, width: str | None = None, font_size: float | None = None
) -> Report:
    """Redraw the figures and `report.html` from the tables alone. Returns what `run` does.

    `width`, such as "85mm" or "3.5in", and `font_size`, in points, fit the figures to a journal's
    column. It imports no code of yours, so figures that your own study draws are shown as they are.
    """
    with on_paper(width, font_size):
        found = read_results(folder := Folder(results))
        adopt(folder)
        return write_report(folder, found, {})


def write_report(folder: Folder, own: Gathered, studies: Mapping[str, Study]) -> Report:
    """The page shows every campaign in the folder, and the result holds the `own` tables."""
    drawn, everything = Report(folder, own), Tables(folder, read_folder(folder, own))
    files: dict[str, Any] = {}
    chapters = [
        _chapter(everything, x, studies.get(x.experiment), files)
        for x in everything.labels.values()
    ]
    ours = [chapter for chapter in chapters if chapter.label.experiment in own.labels]
    drawn.summaries = {chapter.label.experiment: chapter.summaries for chapter in ours}
    drawn.page = report_page(chapters)
    _remove_outdated(chapters, files, folder)
    folder.publish(files | {REPORT_FILE: drawn.page.encode()})
    for chapter in ours:
        # Tables with gaps may well defeat a figure, and the page says what is absent.
        if chapter.failure and not chapter.label.absent:
            message = f"Not every figure of {chapter.label.experiment} could be drawn"
            raise IncompleteError(f"{message}: {chapter.failure.cause}", drawn)
    return drawn


def _remove_outdated(chapters: list[Chapter], files: Mapping[str, Any], folder: Folder) -> None:
    current = {figure.stem for chapter in chapters for figure in chapter.figures}
    for experiment in (chapter.label.experiment for chapter in chapters):
        figures = (x for x in _listed_figures(folder, experiment) if x not in current)
        outdated = [f"{stem}.{ending}" for stem in figures for ending in FIGURE_KINDS]
        for name in outdated:
            if name not in files and folder.exists(name) and folder.is_ours(name):
                folder.delete(name)


def _listed_figures(folder: Folder, experiment: str) -> list[str]:
    """The figures that the last report showed. A copy under another name is the user's."""
    page = folder.read(REPORT_FILE) if folder.exists(REPORT_FILE) else b""
    stems = (
        f"figures/{name[:-4]}" for name in sorted(folder.sizes("figures")) if name.endswith(".png")
    )
    return [
        x for x in stems if x.startswith(f"figures/{experiment}-") and f">{x}<".encode() in page
    ]


@styled()
def _chapter(
    tables: Tables, label: TableLabel, study: Study | None, files: dict[str, Any]
) -> Chapter:
    """Its exports and figures are added to `files`."""
    # Only our own studies are looked up by the name that a folder gives.
    study = study or (study_named(label.study) if label.study in STUDIES else None)
    experiment = label.experiment
    chapter = Chapter(label, label.question or (study.question if study else ""))
    names = {table: table_name(experiment, table) for table in label.tables}
    if absent := [name for name in names.values() if name not in tables]:
        raise InputError(f"{tables.folder.name} lacks tables/{absent[0]}.parquet. Run again.")
    frames = {table: tables[name] for table, name in names.items()}
    chapter.downloads = [download(name, frames[table]) for table, name in names.items()]
    if not any(map(len, frames.values())):
        return chapter
    try:
        summary = tables.get(table_name(experiment, "summary"), pd.DataFrame())
        if len(summary):
            chapter.downloads.append(download(table_name(experiment, "summary"), summary))
        results = tables.results(experiment)
        if label.own_figures and study is None:
            chapter.summaries += [
                x for x in plain_report.present(results) if isinstance(x, Summary)
            ]
            chapter.figures += _as_last_drawn(tables.folder, experiment)
        else:
            _add(chapter, ((study and study.present) or plain_report.present)(results), files)
        _add(chapter, plain_report.asked_pictures(results), files)
        # Where one of our studies names no groups, its rows are nodes or curves, not trials.
        own_summary = label.study in STUDIES and label.groups == [] and chapter.summaries
        chapter.reading = (
            table_reading(chapter.summaries[0])
            if own_summary
            else plain_reading(summary, label.glossary)
        )
        if len(differences := tables.get(table_name(experiment, "differences"), pd.DataFrame())):
            chapter.downloads.append(download(table_name(experiment, "differences"), differences))
            chapter.summaries += plain_report.means_tables(differences, "Paired differences")
    except Exception as error:
        chapter.failure = failure_from(error)
    return chapter


def _add(chapter: Chapter, parts: Iterable[Summary | Picture], files: dict[str, Any]) -> None:
    for part in parts:
        if isinstance(part, Summary):
            chapter.summaries.append(part)
        else:
            chapter.figures.append(_save(part, chapter.label.experiment, files))


def _as_last_drawn(folder: Folder, experiment: str) -> list[Drawn]:
    caption = "Drawn by your own study when the campaign last ran; run it again to redraw this."
    return [Drawn(caption, x, folder.read(f"{x}.png")) for x in _listed_figures(folder, experiment)]


def _save(picture: Picture, experiment: str, files: dict[str, Any]) -> Drawn:
    safe = "".join(each if each.isalnum() or each in "-_." else "-" for each in picture.name)
    stem = f"figures/{experiment}-{safe}"
    files |= {f"{stem}.{kind}": content for kind, content in figure_files(picture.figure).items()}
    return Drawn(picture.caption, stem, files[f"{stem}.png"])
