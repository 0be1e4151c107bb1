"""How well each method finds path nodes as links go missing (Kitsak et al. 2023, Fig. 2b)."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from tasks.figures.plot import Plot
from tasks.figures.tables import keys_of, varied_keys
from tasks.protocol.study import Picture, Results, Study, Summary, Term
from tasks.studies.paths.removal_stages import BASELINES, ROLES, LinkRemoval, outputs, path_terms
from tasks.studies.plain_report import means_tables, usual_pictures

_MEASURES = {
    "precision": "Precision",
    "average_precision": "Average precision",
    "removals": "Removals to disconnect",
}
LABELS = _MEASURES | {
    "missing": "Share of links missing",
    "spurious": "Share of false links added",
    "graph.exponent": "Degree exponent",
    "graph.temperature": "Temperature",
    "method.noise": "Noise on the coordinates",
    "method.dimensions": "Dimensions",
}


class _Accuracy(Plot):
    logarithmic = ("removals",)


def glossary(case: LinkRemoval) -> Iterator[Term]:
    yield from path_terms(case)
    found = "The share of true path nodes among as many top-ranked nodes."
    yield Term("precision", found, "higher")
    yield Term("average_precision", "The mean precision at each true path node's rank.", "higher")
    cut = "How many top-ranked nodes must leave the full graph to cut the pair apart."
    yield Term("removals", cut, "lower")


def present(results: Results) -> Iterator[Summary | Picture]:
    summary = by_method(results.summary)
    yield from accuracy_tables(results, summary)
    # Linked pairs have no number of removals.
    summary = summary[summary.groupby("measure")["mean"].transform("count") > 0]
    measures = tuple(name for name in _MEASURES if name in set(summary["measure"]))
    varied, note = varied_keys(summary), f"The intervals come {_spread(results.main, summary)}."
    if varied == ["method"] and "precision" in measures:
        yield from _variants(results, summary, note)
    x = "missing" if "missing" in varied else None
    plot = _Accuracy(x=x, y=measures, colour=("method",), labels=LABELS, name="accuracy")
    if measures:
        yield from usual_pictures(results, summary, plot, note)


def by_method(summary: pd.DataFrame) -> pd.DataFrame:
    """Sweeping the list of methods only adds methods, unless it repeats one."""
    others = [key for key in (*keys_of(summary), "measure") if key != "methods"]
    return (
        summary
        if summary.duplicated(others).any()
        else summary.drop(columns="methods", errors="ignore")
    )


def _variants(results: Results, summary: pd.DataFrame, note: str) -> Iterator[Picture]:
    """Precision against each option that a method was run with several values of."""
    options = [x for x in keys_of(summary) if x.startswith("method.") and summary[x].nunique() > 1]
    rows = summary[summary["measure"] == "precision"]
    names = rows["method"]
    for option in options:
        names = names.str.replace(rf" {option.removeprefix('method.')}=\S+", "", regex=True)
    rows = rows.assign(method=pd.Categorical(names, names.unique()))
    plain = rows[options].isna().all(axis=1)
    for option in options:
        name = f"options-{option.removeprefix('method.')}"
        plot = Plot(x=option, y=("precision",), colour=("method",), labels=LABELS, name=name)
        others = [x for x in keys_of(rows) if x.startswith("method.") and x != option]
        own = rows[plain | rows[option].notna()]
        if not own.duplicated(["method", option]).any():
            own = own.drop(columns=others)
        yield from usual_pictures(results, own, plot, note)


def accuracy_tables(results: Results, summary: pd.DataFrame) -> Iterator[Summary]:
    """The measures, paired differences in precision, and what the methods had to go on."""
    pairs = results.main
    keys, note = keys_of(summary), f"95% intervals {_spread(pairs, summary)}"
    theirs = [x for x in pairs.columns[pairs.columns.get_loc("redrawn") + 1 :] if x not in keys]
    for measure in [*_MEASURES, *theirs]:
        rows = summary[summary["measure"] == measure]
        yield from means_tables(rows, _MEASURES.get(measure, measure), note)
    medians = pairs.groupby(keys, sort=False, dropna=False)["removals"].median()
    typical = medians.index.to_frame(index=False).assign(
        measure="removals", mean=medians.to_numpy(), low=np.nan, high=np.nan, count=1
    )
    for table in means_tables(typical):
        yield Summary("Median removals, since a few pairs set the mean", table.table)
    methods, cases = list(pairs["method"].unique()), _case_keys(pairs, summary)
    precisions = pairs[[*keys, "replicate", "pair", "source", "target", "precision"]]
    for baseline in [name for name in BASELINES if name in methods] or methods[:1]:
        gains = results.differences(precisions, {"method": baseline}).drop(columns="baseline")
        title = f"Precision minus that of {baseline}, pair by pair"
        yield from means_tables(gains.assign(measure="difference"), title, note)
    yield _coverage(pairs, cases)


def _case_keys(pairs: pd.DataFrame, summary: pd.DataFrame) -> list[str]:
    """The keys that every method has alike: not `method`, nor the options in its name."""
    keys = [key for key in keys_of(summary) if key != "method"]
    per_method = pairs.groupby("method")[keys].nunique(dropna=False).max()
    return [key for key in keys if not key.startswith("method.") or per_method[key] > 1]


def _spread(pairs: pd.DataFrame, summary: pd.DataFrame) -> str:
    graphs = pairs.groupby(keys_of(summary), dropna=False)["replicate"].nunique().max()
    if graphs > 1:
        return f"from the spread between {graphs} damaged graphs"
    return "from the pairs of one damaged graph"


def _coverage(table: pd.DataFrame, keys: list[str]) -> Summary:
    pairs = table.drop_duplicates([*keys, "replicate", "pair"])
    pairs = pairs.assign(first=~pairs.duplicated([*keys, "replicate", "source", "target"]))
    columns = {
        "pairs scored": ("pair", "size"),
        "distinct": ("first", "sum"),
        "redrawn": ("redrawn", "sum"),
        "true nodes per pair": ("true_nodes", "mean"),
        "nodes on the map": ("on_map", "mean"),
        "true nodes on the map": ("true_on_map", "mean"),
        "pairs on the map": ("ends_on_map", "mean"),
    }
    caption = (
        "The pairs, and the shares that lie on the map: the damaged graph's largest component. "
        "A pair with no true path node is redrawn"
    )
    grouped = pairs.groupby(keys, sort=False, dropna=False)
    return Summary(caption, grouped.agg(**columns).reset_index())


STUDY = Study(
    "Which nodes lie on short paths between two others, when links are missing?",
    LinkRemoval,
    outputs,
    present,
    ROLES,
    glossary,
)
