"""How well each method finds path nodes as links go missing (Kitsak et al. 2023, Fig. 2b).

The graph is damaged, nodes are ranked on what is left, and the ranking is scored on the whole.
"""

import math
from collections.abc import Iterator, Mapping
from numbers import Number, Real
from os import PathLike
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
import pandas as pd
from pydantic import (
    Field,
    PlainSerializer,
    PositiveInt,
    ValidationInfo,
    WithJsonSchema,
    WrapValidator,
)

from tasks.figures.plot import Plot
from tasks.figures.tables import keys_of, varied_keys
from tasks.graph.graph import Graph
from tasks.io.pairs import listed_pairs
from tasks.paths.evaluation import (
    MeasureOption,
    draw_pair,
    given_pair,
    linked_nodes,
    measure_pair,
    true_angles,
)
from tasks.paths.method import Method
from tasks.paths.trials import connected_core
from tasks.protocol.stages import Stage, for_each, stage
from tasks.protocol.study import Output, Picture, Results, Roles, Study, Summary, Term
from tasks.studies.paths.damaged_graph import Comparison
from tasks.studies.plain_report import means_tables, usual_pictures
from tasks.support.errors import InputError
from tasks.support.input_file import InputFile
from tasks.support.options import Options

ROLES = Roles(units=("pair",), notes=("source", "target", "redrawn"), ends=("source", "target"))
# What the other methods are set against, pair by pair.
BASELINES = ("network", "network-degree")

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


class GivenPairs(Options):
    name: str
    ends: tuple[tuple[str, str], ...]

    def __str__(self) -> str:
        return self.name


def _own_or_count(given: Any, count: Any, info: ValidationInfo) -> Any:
    if isinstance(given, Number) or (isinstance(given, str) and given.isdigit()):
        if isinstance(given, bool):
            raise InputError(f"needs a number, not {str(given).lower()}.")
        return count(given)
    if isinstance(given, str | PathLike | Mapping):
        file = InputFile.model_validate(given, context=info.context)
        name, pairs = str(file), listed_pairs(file.local())
    elif isinstance(given, list) and all(isinstance(each, Number) for each in given):
        raise InputError(
            "write pairs as [[source, target], ...]. To try several numbers of pairs, write "
            "'sweep: {pairs: [...]}' in the experiment."
        )
    else:
        pairs = listed_pairs(given)
        name = f"{len(pairs)} given"
    ends = tuple((str(source), str(target)) for source, target in pairs)
    for source, target in ends:
        if source == target:
            raise InputError(f"a pair names the node {source!r} twice. Give two nodes.")
    return GivenPairs(name=name, ends=ends)


PairsOption = Annotated[
    PositiveInt,
    WrapValidator(_own_or_count),
    PlainSerializer(str),
    WithJsonSchema({"type": ["integer", "string", "array", "object"]}),
]


def find_pairs(graph: Graph, ends: tuple[tuple[str, str], ...]) -> np.ndarray:
    return graph.positions([end for pair in ends for end in pair]).reshape(-1, 2)


class LinkRemoval(Comparison):
    pairs: PairsOption = 1000
    """How many random pairs for each damaged graph; or your own, as a file or a list."""
    measures: tuple[MeasureOption, ...] = ()
    """Your own measures of a ranking, each `module:function`."""
    pairs_from: Literal["damaged", "linked", "full"] = "damaged"
    """The largest component of the damaged or the full graph, or all nodes that keep a link."""
    shortest: bool = False
    """Whether every node on a shortest path is a true path node too, as for `paths`."""
    angle: Annotated[float, Field(gt=0, le=math.pi + 1e-4)] | None = None
    """The true angle between a pair's ends, in radians; for generated graphs."""

    redraws: ClassVar[bool] = True
    """Whether a pair with no true path node gives way to another."""

    @property
    def pair_count(self) -> int:
        return len(self.pairs.ends) if isinstance(self.pairs, GivenPairs) else self.pairs

    def truth_stage(self) -> Stage:
        """The pairs, each with its true path nodes."""
        full = self.full_stage()
        seconds = self.trials * self.graph.rough_links() * 2e-11
        true = {
            "trials": self.trials_stage(),
            "threshold": self.threshold,
            "shortest": self.shortest,
        }
        if isinstance(self.pairs, GivenPairs):
            ends = stage(find_pairs, graph=full, ends=self.pairs.ends)
            return for_each(self.pair_count, given_pair, ends=ends, **true).costing(seconds=seconds)
        drawn_from = full if self.pairs_from == "full" else self.observed_stage()
        among = linked_nodes if self.pairs_from == "linked" else connected_core
        return for_each(
            self.pair_count,
            draw_pair,
            **true,
            candidates=stage(among, graph=drawn_from),
            redraw=self.redraws,
            seed=self.seed_for("pairs"),
            angle=self.angle,
            angles=None if self.angle is None else stage(true_angles, graph=full),
        ).costing(seconds=seconds)

    def ranker(self, method: Method) -> dict[str, Any]:
        ranker = super().ranker(method)
        return ranker | {"method": ranker["method"].seeking_shortest()} if self.shortest else ranker

    def columns(self, method: Method) -> dict[str, Any]:
        """What tells one method's rows from another's."""
        numbers = {
            f"method.{key}": value
            for key, value in method.given_options().items()
            if key not in self.method and isinstance(value, Real) and not isinstance(value, bool)
        }
        return {"missing": self.missing, "method": str(method), **numbers}


def path_terms(case: LinkRemoval) -> Iterator[Term]:
    yield Term(
        "path relevance",
        "How often a node lies on the shortest path between a pair, when links fail at random.",
    )
    also = ", or one on a shortest path" if case.shortest else ""
    yield Term(
        "true path node",
        f"A node whose path relevance in the full graph is above {case.threshold:g}{also}. "
        "The methods must find these from the damaged graph alone.",
    )
    yield from case.method_terms()


def outputs(case: LinkRemoval) -> Iterator[Output]:
    judge = {
        "truth": case.truth_stage(),
        "full": case.full_stage(),
        "core": stage(connected_core, graph=case.observed_stage()),
        "measures": case.measures,
    }
    for method in case.methods:
        ranker = case.ranker(method)
        rows = for_each(case.pair_count, measure_pair, **judge, **ranker)
        seconds = case.pair_seconds(method) + case.graph.rough_links() * 2e-8
        yield Output(
            rows.costing(seconds=seconds),
            columns=case.columns(method),
            charged=[*ranker["maps"], *filter(None, [ranker["fitted"]])],
        )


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
