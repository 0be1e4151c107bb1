"""The study of a feature: its function on each case's graph, and a report of its results."""

import importlib
import pkgutil
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
from pydantic import Field, create_model

from tasks import api
from tasks.embedding.embedder import EmbedderOption
from tasks.protocol.stages import stage, table_of
from tasks.protocol.study import Output, Picture, Results, Roles, Study, StudyOptions, Summary
from tasks.sources.graph_source import GraphOption
from tasks.studies.cases import Case, by_case, mean_over_replicates
from tasks.studies.graph_stages import graph_stage
from tasks.support.feature import (
    MOST_PICTURED,
    RESULT_OF,
    FeatureOptions,
    Result,
    Table,
    Tables,
    declared_parameters,
    files_read_by,
    options_of,
    result_of,
)
from tasks.support.input_file import InputFile


class FeatureCase(StudyOptions):
    graph: GraphOption

    @property
    def feature_seed(self) -> int:
        """The first replicate is the very call that a user would make with this seed."""
        return self.seed_for("feature") if self.replicate else self.seed

    def inputs(self) -> dict[str, Any]:
        """The function's arguments other than its options. They may be stages."""
        return {"graph": graph_stage(self.graph, self)}


def study_of(
    function: Callable[..., Result], question: str, case: type[FeatureCase] = FeatureCase
) -> Study:
    """A subclass of `FeatureCase` can add keys, and make further inputs from them."""
    more: dict[str, Any] = {}
    if "embedder" in declared_parameters(function):
        more["embedder"] = (EmbedderOption | None, Field(None))
    for name, (mark, required) in files_read_by(function).items():
        if mark.is_key:
            optional = (tuple[InputFile, ...], ()) if mark.repeated else (InputFile | None, None)
            kind, default = (InputFile, ...) if required else optional
            more[name] = (kind, Field(default, description=mark.help))
    own = options_of(function)
    bases: Any = (case,) if issubclass(case, own) else (case, own)
    options = create_model(f"{result_of(function).__name__}Case", __base__=bases, **more)
    present = partial(present_results, result_of(function))
    main = result_of(function).TABLES[0]
    roles = Roles(groups=main.by, notes=main.notes)
    return Study(question, options, partial(_outputs, function), present, roles)


def _outputs(function: Callable[..., Result], case: Any) -> Iterator[Output]:
    given, links = case.model_fields_set, case.graph.rough_links()
    options = {name: getattr(case, name) for name in options_of(function).model_fields}
    arguments = {name: value for name, value in options.items() if name in given}
    if "seed" in options:
        arguments["seed"] = case.feature_seed
    if "embedder" in declared_parameters(function):
        arguments["embedder"] = case.embedder
    keys = [name for name, (mark, _) in files_read_by(function).items() if mark.is_key]
    files = {name: getattr(case, name) for name in keys if getattr(case, name)}
    found = stage(feature_tables, function=function, files=files, **arguments | case.inputs())
    if isinstance(case, FeatureOptions):
        found = found.costing(**case.cost(links))
    yield Output(table_of(found, ""))
    for table in result_of(function).TABLES[1:]:
        if table.kept(case):
            yield Output(table_of(found, table.name), table.name)


def feature_tables(
    function: Callable[..., Result], files: dict[str, Any] | None = None, **arguments: Any
) -> Tables:
    for name, file in (files or {}).items():
        arguments[name] = file.local() if isinstance(file, InputFile) else [x.local() for x in file]
    return function(**arguments).tables


def present_results(kind: type[Result], results: Results) -> Iterator[Summary | Picture]:
    """The means of the tables that have a caption, then the cases together, then each alone."""
    for number, table in enumerate(kind.TABLES):
        name = table.name if number else ""
        if table.caption and len(results.tables.get(name, ())):
            yield Summary(table.caption, _means(results, name, table))
    yield from _pictures(kind, results)


def returned_pictures(results: Results) -> Iterator[Picture]:
    """The figures of those of our results that a user's function returned, alone or by a key."""
    for key in results.drawn:
        if kind := _result_named(str(results.tables[key][RESULT_OF].iloc[0])):
            prefix = f"{key}-" if key else ""
            stored = {"": key} | {table.name: prefix + table.name for table in kind.TABLES[1:]}
            tables = {own: results.tables[x] for own, x in stored.items() if x in results.tables}
            for picture in _pictures(kind, replace(results, tables=tables)):
                yield replace(picture, name=prefix + picture.name)


def _result_named(name: str) -> type[Result] | None:
    """The name comes from a stored table, so it can only pick a file of `tasks.api`."""
    module, _, attribute = name.partition(".")
    if module not in (file.name for file in pkgutil.iter_modules(api.__path__)):
        return None
    kind = getattr(importlib.import_module(f".{module}", api.__name__), attribute, None)
    return kind if isinstance(kind, type) and issubclass(kind, Result) else None


def _pictures(kind: type[Result], results: Results) -> Iterator[Picture]:
    runs = [(case, _runs(case)) for case in by_case(results)]
    for drawing in kind.comparisons({case.title: own for case, own in runs}):
        yield Picture(*drawing)
    for case, own in runs[:MOST_PICTURED]:
        for drawing in kind.figures(own[0], case.title):
            yield case.picture(*drawing)


def _means(results: Results, name: str, table: Table) -> pd.DataFrame:
    """Numbers are averaged. Of a text that is `shown`, each different value is listed."""
    rows, keys = results.tables[name], [*results.swept, *table.by]
    rows = rows[rows[table.only]] if table.only else rows
    means = mean_over_replicates(replace(results, tables={name: rows}), name, *table.by)
    grouped = rows.groupby(keys or (lambda _: 0), sort=False, dropna=False)
    counts = means.columns.intersection(rows.select_dtypes("integer").columns).difference(keys)
    means = means.astype({name: int for name in counts if (means[name] % 1 == 0).all()})
    if table.lowest:
        means[f"lowest_{table.lowest}"] = grouped[table.lowest].min().to_numpy()
    for column in set(table.shown).intersection(rows).difference(means):
        words = grouped[column].agg(lambda each: " / ".join(map(str, each.dropna().unique())))
        means[column] = words.to_numpy()
    return means.filter([*keys, *table.shown]) if table.shown else means


def _runs(case: Case) -> list[Tables]:
    """A case's tables, for each replicate and trial."""
    keys = [key for key in ("replicate", "trial") if key in case.tables[""]]
    return [
        {
            name: table[(table[keys] == run).all(axis=1)].drop(columns=keys)
            if len(table)
            else table
            for name, table in case.tables.items()
        }
        for run in case.tables[""][keys].drop_duplicates().to_numpy()
    ]
