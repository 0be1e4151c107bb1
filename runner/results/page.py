"""The one self-contained page of a results folder."""

import base64
import gzip
from dataclasses import dataclass, field
from pathlib import Path

import jinja2
import pandas as pd
import yaml

from runner.failure import Failure
from runner.results.reading import number
from runner.storage.records import REPORT_FILE, GraphSize, TableLabel, merged
from tasks.io.table_files import csv_text
from tasks.protocol.study import Summary

_MOST_BYTES, _MOST_CELLS = 1_500_000, 500_000


@dataclass(frozen=True)
class Drawn:
    caption: str
    stem: str
    png: bytes


@dataclass(frozen=True)
class Download:
    """A table, with its file for the page to carry unless that is too large."""

    name: str
    rows: int
    ending: str = "csv"
    content: bytes = b""


@dataclass
class Chapter:
    """One experiment in the report."""

    label: TableLabel
    question: str
    summaries: list[Summary] = field(default_factory=list)
    figures: list[Drawn] = field(default_factory=list)
    reading: list[str] = field(default_factory=list)
    downloads: list[Download] = field(default_factory=list)
    failure: Failure | None = None


def download(name: str, table: pd.DataFrame) -> Download:
    """As CSV, compressed if it is long."""
    content = csv_text(table).encode() if table.size <= _MOST_CELLS else b""
    ending = "csv"
    if len(content) > _MOST_BYTES:
        content, ending = gzip.compress(content, 4, mtime=0), "csv.gz"
    return Download(name, len(table), ending, content if len(content) <= _MOST_BYTES else b"")


def report_page(chapters: list[Chapter]) -> str:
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
        "span": lambda ends: " to ".join(f"{each:,}" for each in dict.fromkeys(ends)),
    }
    provenances = merged(chapter.label.provenance for chapter in chapters)
    page = pages.get_template(REPORT_FILE)
    graphs: dict[str, tuple[GraphSize, list[str]]] = {}
    for chapter in chapters:
        for size in chapter.label.graphs:
            graphs.setdefault(repr(size), (size, []))[1].append(chapter.label.experiment)
    return page.render(
        chapters=chapters,
        graphs=list(graphs.values()),
        provenance=provenances[0],
        provenances=provenances,
    )


def _cell(value: object) -> str:
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return ""
    return number(value) if isinstance(value, float) else str(value)
