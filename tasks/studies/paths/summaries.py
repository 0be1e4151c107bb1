"""Small tables of a link-removal experiment: a row per method, a column per swept value."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from tasks.figures.arrangement import BASELINES, MEASURES, Arrangement, shown
from tasks.protocol.study import Results, Roles, Summary
from tasks.support.statistics import paired_differences, summarise

_MOST_COLUMNS = 6
ROLES = Roles(units=("pair",), notes=("source", "target", "redrawn"))


def arrange(results: Results) -> Arrangement:
    table = results.main
    varied = [key for key in results.swept if table[key].nunique(dropna=False) > 1]
    # Sweeping the list of methods only adds methods, unless it repeats one.
    if not table.duplicated([*set(varied) - {"methods"}, "replicate", "method", "pair"]).any():
        varied = [key for key in varied if key != "methods"]
    numeric = [key for key in varied if table[key].dtype.kind in "if"]
    along = "missing" if "missing" in varied else [*numeric, *varied, "missing"][0]
    return Arrangement(along, [key for key in varied if key != along])


def with_zipped_axis(table: pd.DataFrame, layout: Arrangement) -> tuple[pd.DataFrame, Arrangement]:
    """Options that change in step with the axis join its labels, not to give one-point panels."""
    steps = table.groupby(layout.along, dropna=False)
    zipped = [key for key in layout.panels if steps[key].nunique(dropna=False).max() == 1]
    if not zipped:
        return table, layout
    # Where each step has a graph of its own, its name says it all.
    named = "graph" in zipped and table["graph"].nunique() == steps.ngroups
    keys = ["graph"] if named else [layout.along, *zipped]
    name, labels = (
        " / ".join(keys),
        [" / ".join(map(shown, row)) for row in table[keys].to_numpy(object)],
    )
    rest = [key for key in layout.panels if key not in zipped]
    return table.assign(**{name: labels}), Arrangement(name, rest)


def interval_note(table: pd.DataFrame, layout: Arrangement) -> str:
    graphs = table.groupby(layout.keys, dropna=False)["replicate"].nunique().max()
    if graphs > 1:
        return f"95% intervals, from the spread between {graphs} damaged graphs"
    return "95% intervals, from the pairs of one damaged graph"


def accuracy_summaries(table: pd.DataFrame, layout: Arrangement) -> Iterator[Summary]:
    """The three measures, paired differences in precision, and what the methods had to go on."""
    note = interval_note(table, layout)
    for measure, name in MEASURES.items():
        means = summarise(table, measure, [*layout.keys, "method"])
        digits = 0 if measure == "removals" else 3
        yield Summary(f"{name} ({note})", _wide(means, layout, f",.{digits}f"))
    medians = table.groupby([*layout.keys, "method"], sort=False, dropna=False)["removals"].median()
    typical = medians.reset_index(name="mean").assign(low=np.nan, high=np.nan)
    yield Summary("Median removals, since a few pairs set the mean", _wide(typical, layout, ",.0f"))
    for own in table.columns[table.columns.get_loc("redrawn") + 1 :]:
        if not own.startswith("method."):
            means = summarise(table, own, [*layout.keys, "method"])
            yield Summary(f"{own} ({note})", _wide(means, layout, ".4g"))
    methods = list(table["method"].unique())
    for baseline in [name for name in BASELINES if name in methods] or methods[:1]:
        if len(methods) > 1:
            gains = paired_differences(table, "precision", baseline, on=["pair"], by=layout.keys)
            caption = f"Precision minus that of {baseline}, pair by pair ({note})"
            yield Summary(caption, _wide(gains, layout, "+.3f"))
    yield _coverage(table, layout.keys)


def _wide(means: pd.DataFrame, layout: Arrangement, style: str) -> pd.DataFrame:
    def cell(mean: float, low: float, high: float) -> str:
        margin = "" if np.isnan(high) else f" ± {high - mean:{style.lstrip('+')}}"
        # An interval that was cut off at the end of the possible values is lopsided.
        if not np.isclose(mean - low, high - mean, equal_nan=True):
            margin = f" ({low:{style}} to {high:{style}})"
        return "" if np.isnan(mean) else f"{mean:{style}}{margin}"

    down, across = "method", layout.along
    if means[across].nunique() > max(means[down].nunique(), _MOST_COLUMNS):
        down, across = across, down
    prefix = "" if across == "method" else f"{across} "
    rows: dict[tuple[str, ...], dict[str, str]] = {}
    for mean in means.to_dict("records"):
        names = {key: shown(mean[key]) for key in [*layout.panels, down]}
        heading = prefix + shown(mean[across])
        rows.setdefault(tuple(names.values()), names)[heading] = cell(
            mean["mean"], mean["low"], mean["high"]
        )
    return pd.DataFrame(list(rows.values()))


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
