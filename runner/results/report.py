"""The figures and the one self-contained page of a results folder, drawn from its tables."""

import base64
import html
import io
from dataclasses import dataclass, field
from pathlib import Path

import jinja2
import pandas as pd
import yaml

from runner.campaign.schema import study_named
from runner.failure import Failure, failure_from
from runner.planning.plan import table_name
from runner.results.load import Tables, load_results
from runner.storage.folder import Folder
from runner.storage.records import TableLabel
from tasks.figures.style import styled
from tasks.protocol.study import Picture, Results, Summary

REPORT_FILE = "report.html"


@dataclass(frozen=True)
class Drawn:
    caption: str
    stem: str
    png: bytes


@dataclass
class Chapter:
    """One experiment in the report."""

    label: TableLabel
    question: str
    summaries: list[Summary] = field(default_factory=list)
    figures: list[Drawn] = field(default_factory=list)
    row_counts: dict[str, int] = field(default_factory=dict)
    failure: Failure | None = None


class Report(Tables):
    """A results folder's tables by name, with the summaries that its report shows."""

    def __init__(self, folder: Folder, chapters: list[Chapter]) -> None:
        super().__init__(folder)
        self.summaries = {chapter.label.experiment: chapter.summaries for chapter in chapters}
        """By experiment: small tables, each with a `caption`."""

    def _repr_html_(self) -> str:
        page = html.escape(self.folder.read(REPORT_FILE).decode())
        return f'<iframe sandbox srcdoc="{page}" style="width: 100%; height: 50em"></iframe>'


def report(results: str | Path) -> Report:
    """Redraw the figures and `report.html` from the tables alone. Returns what `run` does."""
    return write_report(load_results(results).folder)


def write_report(folder: Folder) -> Report:
    tables = Tables(folder)
    chapters = [_chapter(tables, label) for label in tables.labels.values()]
    current = {figure.stem for chapter in chapters for figure in chapter.figures}
    for name in (f"figures/{file}" for file in folder.sizes("figures")):
        redrawn = name.startswith(tuple(f"figures/{experiment}-" for experiment in tables.labels))
        outdated = redrawn and name[:-4] not in current and name.endswith((".png", ".pdf"))
        # The last report lists the figures that we drew; a copy under another name is the user's.
        if outdated and _was_listed(folder, name) and folder.is_ours(name):
            folder.delete(name)
    folder.publish(REPORT_FILE, io.BytesIO(_page(chapters).encode()))
    return Report(folder, chapters)


def _was_listed(folder: Folder, figure: str) -> bool:
    return folder.exists(REPORT_FILE) and f">{figure[:-4]}<".encode() in folder.read(REPORT_FILE)


@styled()
def _chapter(tables: Tables, label: TableLabel) -> Chapter:
    study = study_named(label.study)
    chapter = Chapter(label, study.question)
    frames = {table: tables[table_name(label.experiment, table)] for table in label.tables}
    chapter.row_counts = {table_name(label.experiment, key): len(frames[key]) for key in frames}
    if not any(chapter.row_counts.values()):
        return chapter
    written = label.provenance.campaign["experiments"][label.experiment]
    try:
        for part in study.present(Results(frames, tuple(label.swept), written)):
            if isinstance(part, Summary):
                chapter.summaries.append(part)
            else:
                chapter.figures.append(_save(part, label.experiment, tables.folder))
    except Exception as error:
        # Tables with gaps may defeat a figure. The page must still say what is absent.
        if not label.absent:
            raise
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


def _page(chapters: list[Chapter]) -> str:
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters |= {
        "base64": lambda content: base64.b64encode(content).decode(),
        "yaml": lambda data: yaml.safe_dump(
            data, sort_keys=False, allow_unicode=True, default_flow_style=None
        ),
        "cell": _cell,
    }
    provenance = chapters[0].label.provenance
    return pages.get_template(REPORT_FILE).render(chapters=chapters, provenance=provenance)


def _cell(value: object) -> str:
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return ""
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"
    return str(value)
