"""Drawing a results folder's figures and page from its tables."""

import html
import io
from pathlib import Path

from runner.failure import failure_from
from runner.planning.plan import table_name
from runner.results.load import Tables, load_results
from runner.results.page import REPORT_FILE, Chapter, Drawn, report_page
from runner.storage.folder import Folder
from runner.storage.records import TableLabel
from tasks.figures.style import styled
from tasks.protocol.study import Picture, Results, Summary
from tasks.studies.catalogue import study_named
from tasks.support.errors import InputError


class Report(Tables):
    """A results folder's tables by name, with the summaries and page that were drawn from them."""

    def __init__(self, folder: Folder) -> None:
        super().__init__(folder)
        self.summaries: dict[str, list[Summary]] = {}
        """By experiment: small tables, each with a `caption`."""
        self.page = ""

    def _repr_html_(self) -> str:
        page = html.escape(self.page)
        return f'<iframe sandbox srcdoc="{page}" style="width: 100%; height: 50em"></iframe>'


class IncompleteError(RuntimeError):
    """Some work failed. `report` holds the rest, as `run` would have returned it."""

    def __init__(self, message: str, report: Report) -> None:
        super().__init__(message)
        self.report = report


def report(results: str | Path) -> Report:
    """Redraw the figures and `report.html` from the tables alone. Returns what `run` does."""
    return write_report(load_results(results).folder)


def write_report(folder: Folder) -> Report:
    drawn = Report(folder)
    chapters = [_chapter(drawn, label) for label in drawn.labels.values()]
    drawn.summaries = {chapter.label.experiment: chapter.summaries for chapter in chapters}
    drawn.page = report_page(chapters)
    _remove_outdated_figures(chapters, folder)
    folder.publish(REPORT_FILE, io.BytesIO(drawn.page.encode()))
    for chapter in chapters:
        # Tables with gaps may well defeat a figure, and the page says what is absent.
        if chapter.failure and not chapter.label.absent:
            message = f"Not every figure of {chapter.label.experiment} could be drawn"
            raise IncompleteError(f"{message}: {chapter.failure.cause}", drawn)
    return drawn


def _remove_outdated_figures(chapters: list[Chapter], folder: Folder) -> None:
    experiments = [chapter.label.experiment for chapter in chapters]
    current = {figure.stem for chapter in chapters for figure in chapter.figures}
    for name in (f"figures/{file}" for file in folder.sizes("figures")):
        redrawn = name.startswith(tuple(f"figures/{experiment}-" for experiment in experiments))
        outdated = redrawn and name[:-4] not in current and name.endswith((".png", ".pdf"))
        # The last report lists the figures that we drew; a copy under another name is the user's.
        if outdated and _was_listed(folder, name) and folder.is_ours(name):
            folder.delete(name)


def _was_listed(folder: Folder, figure: str) -> bool:
    return folder.exists(REPORT_FILE) and f">{figure[:-4]}<".encode() in folder.read(REPORT_FILE)


@styled()
def _chapter(tables: Tables, label: TableLabel) -> Chapter:
    study = study_named(label.study)
    chapter = Chapter(label, study.question)
    names = {table: table_name(label.experiment, table) for table in label.tables}
    if absent := [name for name in names.values() if name not in tables]:
        raise InputError(f"{tables.folder.name} lacks tables/{absent[0]}.parquet. Run again.")
    frames = {table: tables[name] for table, name in names.items()}
    chapter.row_counts = {name: len(frames[table]) for table, name in names.items()}
    if not any(chapter.row_counts.values()):
        return chapter
    written = label.provenance.campaign["experiments"][label.experiment]
    try:
        for part in study.present(Results(frames, tuple(label.swept), written)):
            if isinstance(part, Summary):
                chapter.summaries.append(part)
            else:
                chapter.figures.append(_save(part, label.experiment, tables.folder))
    except InputError:
        raise
    except Exception as error:
        chapter.failure = failure_from(error)
    return chapter


def _save(picture: Picture, experiment: str, folder: Folder) -> Drawn:
    safe = "".join(each if each.isalnum() or each in "-_." else "-" for each in picture.name)
    stem = f"figures/{experiment}-{safe}"
    png, pdf = io.BytesIO(), io.BytesIO()
    picture.figure.savefig(png, format="png")
    picture.figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    folder.publish(f"{stem}.png", png)
    folder.publish(f"{stem}.pdf", pdf)
    return Drawn(picture.caption, stem, png.getvalue())
