"""A results folder's figures, and its one self-contained page."""

import base64
import html
import importlib
import re
from collections.abc import Mapping
from pathlib import Path

import pandas as pd
import yaml

from runner.results.chapter import (
    Chapter,
    Drawn,
    draw_chapter,
    keep_chapter,
    kept_chapter,
    stamp_of,
)
from runner.results.gather import Gathered
from runner.results.load import Tables, read_folder, read_results
from runner.results.publish import adopt
from runner.results.reading import number
from runner.storage.folder import Folder
from runner.storage.records import REPORT_FILE, GraphSize, merged
from tasks.protocol.study import Study, Summary

_MOST_ROWS = 1000


class Report(Tables):
    """A results folder's tables by name, with the summaries and page that were drawn from them."""

    def __init__(self, folder: Folder, found: Mapping[str, Gathered]) -> None:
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


def preload() -> None:
    """Import what drawing needs. That takes longer than a figure, and can overlap the trials."""
    backends = (f"matplotlib.backends.backend_{kind}" for kind in ("agg", "pdf", "svg"))
    for name in ("tasks.figures.means", *backends, "fontTools.subset", "jinja2"):
        importlib.import_module(name)


def report(
    results: str | Path, *, width: str | None = None, font_size: float | None = None
) -> Report:
    """Redraw the figures and `report.html` from the tables alone. Returns what `run` does.

    `width`, such as "85mm" or "3.5in", and `font_size`, in points, fit the figures to a journal's
    column. It imports no code of yours, so figures that your own study draws are shown as they are.
    """
    from tasks.figures.style import on_paper

    with on_paper(width, font_size):
        found = read_results(folder := Folder(results))
        adopt(folder)
        return write_report(folder, found, {}, afresh=True)


def write_report(
    folder: Folder,
    own: Mapping[str, Gathered],
    studies: Mapping[str, Study],
    *,
    afresh: bool = False,
) -> Report:
    """The page shows every campaign in the folder, and the result holds the `own` tables.

    An experiment whose tables and options are as they were is not drawn again, unless `afresh`.
    """
    drawn, everything = Report(folder, own), Tables(folder, read_folder(folder, own))
    sizes = {f"figures/{name}": size for name, size in folder.sizes("figures").items()}
    last_page = folder.read(REPORT_FILE) if folder.exists(REPORT_FILE) else b""
    # A copy of a figure under another name is the user's.
    shown = {x.decode() for x in re.findall(rb"<code>(figures/[^<]*)</code>", last_page)}
    files: dict[str, bytes] = {}
    chapters: dict[str, Chapter] = {}
    for name, label in everything.labels.items():
        stamp = "" if afresh else stamp_of(everything, name)
        if stamp and (kept := kept_chapter(folder, name, stamp, sizes)):
            chapters[name] = kept
            continue
        chapters[name] = chapter = draw_chapter(everything, label, studies.get(name), files)
        if label.own_figures and name not in studies:
            chapter.figures += _as_last_drawn(everything, name, shown - _stems(chapters), sizes)
        if stamp and not chapter.failure:
            chapter.stamp = stamp
            keep_chapter(folder, name, chapter)
    drawn.summaries = {name: chapters[name].summaries for name in own}
    drawn.page = _page(everything, chapters)
    with folder.locked():
        outdated = {x for x in shown - _stems(chapters) if _owner(x, everything)}
        for name in sizes:
            if name.rpartition(".")[0] in outdated and folder.exists(name) and folder.is_ours(name):
                folder.delete(name)
        page = drawn.page.encode()
        folder.publish(files if page == last_page and not files else files | {REPORT_FILE: page})
    for name, label in drawn.labels.items():
        # Tables with gaps may well defeat a figure, and the page says what is absent.
        if chapters[name].failure and not label.absent:
            message = f"Not every figure of {name} could be drawn: {chapters[name].failure}"
            raise IncompleteError(message, drawn)
    return drawn


def _stems(chapters: dict[str, Chapter]) -> set[str]:
    return {figure.stem for chapter in chapters.values() for figure in chapter.figures}


def _owner(stem: str, tables: Tables) -> str | None:
    """The experiment that a figure belongs to. One name may begin with another."""
    names = (name for name in tables.labels if stem.startswith(f"figures/{name}-"))
    return max(names, key=len, default=None)


def _as_last_drawn(
    tables: Tables, experiment: str, stems: set[str], sizes: dict[str, int]
) -> list[Drawn]:
    caption = "Drawn by your own study when the campaign last ran; run it again to redraw this."
    return [
        Drawn(caption=caption, stem=stem, png=tables.folder.read(f"{stem}.png"))
        for stem in sorted(stems)
        if _owner(stem, tables) == experiment and f"{stem}.png" in sizes
    ]


def _page(tables: Tables, chapters: dict[str, Chapter]) -> str:
    import jinja2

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
        "thousands": "{:,}".format,
        "span": lambda ends: " to ".join(f"{each:,}" for each in dict.fromkeys(ends)),
    }
    graphs: dict[str, tuple[GraphSize, list[str]]] = {}
    for name, label in tables.labels.items():
        for size in label.graphs:
            graphs.setdefault(repr(size), (size, []))[1].append(name)
    failures = dict(list(tables.failures.groupby("experiment")))
    return pages.get_template(REPORT_FILE).render(
        chapters=[(tables.labels[name], chapter) for name, chapter in chapters.items()],
        graphs=list(graphs.values()),
        provenances=merged(label.provenance for label in tables.labels.values()),
        failures={name: rows.drop(columns="experiment") for name, rows in failures.items()},
        most_rows=_MOST_ROWS,
    )


def _cell(value: object) -> str:
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return ""
    return number(value) if isinstance(value, float) else str(value)
