"""The fit report: whether a network is geometric, and how well its map explains it."""

import textwrap
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import pandas as pd

from tasks.embedding.hyperbolic import embed, graph_to_map
from tasks.fit_report.tables import FitOptions, fit_tables
from tasks.geometry.map_files import MapLike, map_with_graph
from tasks.geometry.sides import ends
from tasks.io.read import GraphLike
from tasks.support.errors import InputError, option

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False)
class FitReport:
    summary: pd.DataFrame
    prediction: pd.DataFrame
    structure: pd.DataFrame
    distributions: pd.DataFrame
    probability: pd.DataFrame

    @property
    def verdict(self) -> str:
        return self.summary.verdict[0]

    @property
    def reason(self) -> str:
        return self.summary.reason[0]

    def __repr__(self) -> str:
        nodes, placed = self.summary.nodes[0], self.summary.placed[0]
        part = ", as a two-mode network" * bool(self.summary.two_mode[0])
        if placed < nodes:
            part += f", on the {placed:,} of {nodes:,} nodes in the map's largest component"
        return f"Verdict: {self.verdict}{part}.\n{textwrap.fill(self.reason, 88)}"

    def draw(self) -> "Figure":
        """Link prediction, link probability by distance, and each distribution."""
        from tasks.figures.fit import fit_figure

        title = "The given map: " * ("given_map_score" in self.summary) + self.verdict
        return fit_figure(self.prediction, self.probability, self.distributions, title)


def fit_report(
    graph: GraphLike,
    network_map: MapLike | None = None,
    *,
    directed: bool = False,
    dim: int | Literal["auto"] = 2,
    missing: float | None = None,
    one_mode: bool = False,
    held_out: float = 0.1,
    samples: int = 10,
    seed: int = 0,
) -> FitReport:
    """Test a graph, directed or not, against its map. Without a map it is embedded here.

    A share `held_out` of the links is hidden at a time and predicted from an embedding of the
    rest. A given map may have seen them, so it has no held-out figures: it must explain the links
    that there are, and a "new embedding" must predict the hidden ones. `samples` networks are
    drawn from the map. `missing`, the share of links that the graph lacks, defaults to the map's
    own, else 0. Only the map's largest component takes part. `directed`, `dim` and `one_mode` are
    as in `embed`.

    The result has `draw()`, and:

    - `verdict`: geometric, partly geometric, not geometric or undecided; and its `reason`.
    - `summary`: one row with these, the `geometry_score` and its interval, and the main figures.
    - `prediction`: by predictor, `in_sample_auc`, `held_out_auc` and `matched_auc`.
    - `structure`: for degree, clustering and betweenness, the `observed` and `model` means, and
      the `largest_gap` between their cumulative `distributions`.
    - `probability`: by `distance`, the `empirical` and the `model` link probability.
    """
    given = FitOptions(missing=missing or 0.0, held_out=held_out, samples=samples)
    if network_map is None:
        graph = graph_to_map(graph, directed)
        fitted = embed(
            graph,
            dim=dim,
            missing=given.missing,
            components="largest",
            one_mode=one_mode,
            seed=seed,
        )
    else:
        fitted, graph = map_with_graph(
            network_map, graph_to_map(graph, True) if directed else graph
        )
        if str(dim) not in ("2", str(fitted.dim)):
            raise InputError(f"The map has {fitted.dim} dimensions. Leave out {option('dim')}.")
    if missing is None:
        given = given.model_copy(update={"missing": ends(fitted)[0].missing})
    return FitReport(
        **fit_tables(
            graph,
            fitted,
            **dict(given),
            seed=seed,
            given=network_map is not None,
            one_mode=one_mode,
        )
    )
