"""The fit report: whether a network is geometric, and how well its map explains it."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

from pydantic import Field, PositiveInt

from tasks.embedding.hyperbolic import Dimension
from tasks.support.errors import InputError, option
from tasks.support.feature import (
    PLOT,
    Drawing,
    FeatureOptions,
    File,
    Reads,
    Result,
    Table,
    Tables,
    feature,
)
from tasks.support.options import Rate

if TYPE_CHECKING:
    from pandas import DataFrame

    from tasks.geometry.map_files import MapLike
    from tasks.io.read import GraphLike


class FitOptions(FeatureOptions):
    missing: Rate | None = None
    """The share of links that the graph lacks: by default the map's own, else 0."""
    dim: Dimension = 2
    """Of the map: from 2, the disk, to 16; or auto."""
    one_mode: bool = False
    """Let any two nodes link, even if the graph is two-mode."""
    held_out: Annotated[float, Field(gt=0, le=0.5)] = 0.1
    """The share of links hidden at a time, to be predicted."""
    samples: Annotated[PositiveInt, Field(le=1000)] = 10
    """How many networks to draw from the map."""

    def cost(self, links: float) -> dict[str, Any]:
        return {"seconds": 2 + links * 1.1e-4, "memory": links * 1200}


@dataclass(frozen=True, eq=False)
class FitReport(Result):
    summary: "DataFrame"
    prediction: "DataFrame"
    structure: "DataFrame"
    distributions: "DataFrame"
    probability: "DataFrame"

    TABLES = (
        Table(
            "summary",
            "Is it geometric?",
            shown=(
                "verdict",
                "geometry_score",
                "held_out_auc",
                "degrees_held_out_auc",
                "clustering",
                "model_clustering",
            ),
            notes=("score_low", "score_high"),
        ),
        Table("prediction", "Link prediction", by=("predictor",)),
        Table("structure", "Network and model", by=("measure",)),
        Table("distributions"),
        Table("probability"),
    )
    FILES: ClassVar = {
        "out": File("summary", "Write the verdict and its figures here, as one row."),
        "plot": PLOT,
    }

    @property
    def verdict(self) -> str:
        return self.summary.verdict[0]

    @property
    def reason(self) -> str:
        return self.summary.reason[0]

    def __repr__(self) -> str:
        nodes, placed = self.summary.nodes[0], self.summary.placed[0]
        part = ", as a two-mode network" if self.summary.two_mode[0] else ""
        if placed < nodes:
            part += f", on the {placed:,} of {nodes:,} nodes in the map's largest component"
        return f"Verdict: {self.verdict}{part}.\n{textwrap.fill(self.reason, 88)}"

    def printed(self) -> list["str | DataFrame"]:
        return [repr(self), self.prediction, self.structure]

    @classmethod
    def figures(cls, tables: Tables, title: str) -> Iterator[Drawing]:
        from tasks.figures.fit import fit_figure

        whose = "The given map" if "given_map_score" in tables[""] else ""
        title = ": ".join(filter(None, [title, whose, tables[""].verdict.iloc[0]]))
        caption = (
            "Link prediction, link probability by distance, and the network beside samples of its "
            "map (the band spans the samples). The matched test pairs the hidden links' own ends "
            "anew."
        )
        shown = tables["prediction"], tables["probability"], tables["distributions"]
        yield Drawing("fit", caption, fit_figure(*shown, title))

    @classmethod
    def comparisons(cls, cases: Mapping[str, Sequence[Tables]]) -> Iterator[Drawing]:
        import pandas as pd

        from tasks.figures.fit import score_figure

        rows = [each[""].assign(title=title) for title in cases for each in cases[title]]
        if len(rows) > 1:
            table = pd.concat(rows, ignore_index=True)
            caption = "The geometry score of each replicate, with its 95% interval."
            yield Drawing("scores", caption, score_figure(table, table["title"]))


@feature
def fit_report(
    graph: "GraphLike",
    network_map: Annotated[
        "MapLike | None", Reads("Test this map instead of making one.", flag="map")
    ] = None,
    *,
    directed: bool = False,
    embedder: Any = None,
    options: FitOptions,
) -> FitReport:
    """Test a graph, directed or not, against its map. Without a map it is embedded here.

    Some of the links are hidden at a time and predicted from an embedding of the rest. A given
    map may have seen them, so it has no held-out figures: it must explain the links that there
    are, and a "new embedding" must predict the hidden ones. Only the map's largest component takes
    part. `directed` is as in `embed`, and `embedder` as in a campaign.

    The result has `draw()`, and:

    - `verdict`: geometric, partly geometric, not geometric or undecided; and its `reason`.
    - `summary`: one row with these, the `geometry_score` and its interval, and the main figures.
    - `prediction`: by predictor, `in_sample_auc`, `held_out_auc` and `matched_auc`.
    - `structure`: for degree, clustering and betweenness, the `observed` and `model` means, and
      the `largest_gap` between their cumulative `distributions`.
    - `probability`: by `distance`, the `empirical` and the `model` link probability.
    """
    from tasks.embedding.embedder import choose_embedder
    from tasks.embedding.hyperbolic import graph_to_map
    from tasks.fit_report.tables import fit_tables
    from tasks.geometry.map_files import map_with_graph
    from tasks.geometry.sides import ends
    from tasks.graph.damage import hide_coordinates

    embedder = choose_embedder(embedder or "hyperbolic")
    if network_map is None:
        graph = hide_coordinates(graph_to_map(graph, directed))
        how = {"dim": options.dim, "one_mode": options.one_mode, "components": "largest"}
        fitted = embedder.embed(graph, options.missing or 0.0, options.seed, **how)
    else:
        graph = graph_to_map(graph, True) if directed else graph
        fitted, graph = map_with_graph(network_map, graph)
        if options.dim not in (2, fitted.dim):
            raise InputError(f"The map has {fitted.dim} dimensions. Leave out {option('dim')}.")
    tables = fit_tables(
        graph,
        fitted,
        embedder,
        missing=ends(fitted)[0].missing if options.missing is None else options.missing,
        held_out=options.held_out,
        samples=options.samples,
        seed=options.seed,
        given=network_map is not None,
        one_mode=options.one_mode,
    )
    return FitReport(**tables)
