"""The one self-contained page of a results folder."""

import base64
from dataclasses import dataclass, field
from pathlib import Path

import jinja2
import pandas as pd
import yaml

from runner.failure import Failure
from runner.storage.records import TableLabel
from tasks.protocol.study import Summary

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
    }
    provenances = list({x.label.provenance.name: x.label.provenance for x in chapters}.values())
    page = pages.get_template(REPORT_FILE)
    return page.render(chapters=chapters, provenance=provenances[0], provenances=provenances)


def _cell(value: object) -> str:
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return ""
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"
    return str(value)
