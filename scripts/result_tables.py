"""Rewrite the manual's result tables from the campaigns' own tables.

    python -m scripts.result_tables RESULTS [PAGE ...]

RESULTS has a folder for each campaign, as `geodesica run` writes them. A page marks a table with a
comment that holds the fields of `Marker` as YAML, and all up to the closing comment is replaced:

    <!-- table: quickstart/precision
    rows: method
    columns: missing
    measure: precision -->
    <!-- end -->
"""

import argparse
import re
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict

from runner.results.load import load_results
from tasks.protocol.study import Summary
from tasks.studies.catalogue import study_named
from tasks.support.files import PROJECT_ROOT
from tasks.support.statistics import summarise

MARKED = re.compile(r"^(<!-- (table:.*?)-->\n).*?^(?=<!-- end -->)", re.MULTILINE | re.DOTALL)
Names = Annotated[list[str], BeforeValidator(lambda x: [x] if isinstance(x, str) else x)]


class Marker(BaseModel):
    """What one table shows. Each cell is the mean of all the rows that fall into it."""

    model_config = ConfigDict(extra="forbid")

    table: Names
    """Each `CAMPAIGN/TABLE`. Several are stacked, and the column `table` tells them apart."""
    report: int | None = None
    """Read this small table of the experiment's report instead, counted from 1."""
    where: str | None = None
    """A pandas query that picks the rows."""
    rows: Names
    columns: Names = ["measure"]
    measure: Names
    """Columns to average. `rows` or `columns` may name `measure` to show several."""
    over: str = "replicate"
    """The column whose values are independent, for the intervals."""
    overall: str | None = None
    """The heading of a further column, for the mean over all the others."""
    format: Names = [".2f"]
    """A Python format for all measures, or one for each."""
    names: dict[Any, str] = {}
    """Other words for headings and labels."""
    published: list[list[str]] = []
    """Further rows, of figures that are quoted and not measured."""


def read(results: Path, source: str, report: int | None) -> pd.DataFrame:
    campaign, name = source.split("/")
    tables = load_results(results / campaign)
    if unfinished := [each for each, label in tables.labels.items() if label.absent]:
        raise ValueError(f"{campaign} is incomplete: {unfinished[0]} lacks some rows.")
    if report is None:
        return tables[name].assign(table=name)
    label = tables.labels[name]
    present = study_named(label.study).present
    assert present, f"{label.study} has no report of its own"
    parts = present(tables.results(name))
    summaries = (part for part in parts if isinstance(part, Summary))
    return next(islice(summaries, report - 1, None)).table.assign(table=name)


def cells(data: pd.DataFrame, marker: Marker) -> pd.DataFrame:
    """A row for each cell, with its keys, its `text`, and the `margin` of its interval."""
    keys = [key for key in marker.rows + marker.columns if key != "measure"]
    formats = marker.format * len(marker.measure) if len(marker.format) == 1 else marker.format
    parts = []
    for measure, style in zip(marker.measure, formats, strict=True):
        if pd.api.types.is_string_dtype(data[measure].dropna()):
            words = data.groupby(keys, sort=False)[measure].unique().map(" or ".join)
            part = words.reset_index(name="text").assign(margin=float("nan"))
        else:
            means = summarise(data, measure, keys, cluster=marker.over, bounded=False)
            means = means.dropna(subset="mean")
            text = [format(mean, style) for mean in means["mean"]]
            margins = (means[["low", "high"]].sub(means["mean"], axis="index")).abs().max(axis=1)
            part = means[keys].assign(text=text, margin=margins)
        parts.append(part.assign(measure=measure, style=style))
    return pd.concat(parts, ignore_index=True)


def caption(found: pd.DataFrame, marker: Marker) -> str:
    campaigns = ", ".join(dict.fromkeys(f"`{each.split('/')[0]}`" for each in marker.table))
    if all(each.endswith("-threshold") for each in marker.table):
        return f"From {campaigns}."
    widest = found.groupby("style", sort=False)["margin"].max().dropna()
    if widest.empty:
        return f"From {campaigns}. Each figure is one measurement, with no interval."
    margins = " or ".join(f"±{margin:{style}}" for style, margin in widest.items())
    return f"From {campaigns}. The 95% intervals are within {margins}."


def render(marker: Marker, results: Path) -> str:
    data = pd.concat([read(results, each, marker.report) for each in marker.table])
    data = data.query(marker.where) if marker.where else data
    if data.empty:
        raise ValueError(f"No row of {marker.table} has {marker.where}.")
    if marker.overall:
        data = pd.concat([data, data.assign(**{marker.columns[-1]: marker.overall})])
    found = cells(data.reset_index(drop=True), marker)

    def shown(value: Any) -> str:
        return marker.names.get(value, f"{value:g}" if isinstance(value, float) else str(value))

    lines: dict[tuple[str, ...], dict[str, str]] = {}
    for cell in found.to_dict("records"):
        line = lines.setdefault(tuple(shown(cell[key]) for key in marker.rows), {})
        heading = ", ".join(shown(cell[key]) for key in marker.columns)
        if heading in line:
            raise ValueError(f"Two figures of {marker.table} fall into one cell, under {heading}.")
        line[heading] = cell["text"]
    headings = list(dict.fromkeys(heading for line in lines.values() for heading in line))
    head = [*map(shown, marker.rows), *headings]
    body = [[*labels, *(line.get(x, "") for x in headings)] for labels, line in lines.items()]
    top, *rest = (f"| {' | '.join(row)} |" for row in [head, *body, *marker.published])
    return "\n".join(["", top, "|---" * len(head) + "|", *rest, "", caption(found, marker), ""])


def rewrite(text: str, results: Path) -> str:
    return MARKED.sub(
        lambda found: found[1] + render(Marker(**yaml.safe_load(found[2])), results), text
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Rewrite the result tables of the manual.")
    parser.add_argument("results", type=Path, help="holds a folder for each campaign")
    parser.add_argument("pages", type=Path, nargs="*", help="all of docs/results if absent")
    given = parser.parse_args()
    for page in given.pages or sorted((PROJECT_ROOT / "docs" / "results").glob("*.md")):
        page.write_text(rewrite(page.read_text("utf-8"), given.results), "utf-8")


if __name__ == "__main__":
    main()
