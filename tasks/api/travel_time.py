"""A network's travel-time map, and the test of whether any flat map could be exact."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

from pydantic import BeforeValidator, Field, PositiveInt

from tasks.io.lengths import Weights
from tasks.support.errors import plural
from tasks.support.feature import (
    OUT,
    PLOT,
    Drawing,
    FeatureOptions,
    File,
    Reads,
    Result,
    Table,
    Tables,
    feature,
    first_of_each,
)
from tasks.support.options import Dimensions, known_name

if TYPE_CHECKING:
    from pathlib import Path

    import numpy as np
    from pandas import DataFrame, Index

    from tasks.io.read import GraphLike
    from tasks.travel_time.layout import Layout, Quality
    from tasks.travel_time.metric import Asymmetry, PathMetric

METHODS = ("classical", "landmark", "stress", "hyperbolic")
# About what a search of the whole graph takes for each of its links.
SEARCH_SECONDS = 3e-8


class LayoutOptions(Weights, FeatureOptions):
    dim: Dimensions = 2
    """The number of dimensions."""
    method: Annotated[
        str,
        BeforeValidator(lambda name: known_name(name, METHODS, "method")),
        Field(json_schema_extra={"enum": list(METHODS)}),
    ] = "stress"
    """`stress` (sparse when large), `classical`, `landmark` or `hyperbolic`."""
    landmarks: PositiveInt | None = None
    """Fit to the distances from this many nodes; by default, as suits the size."""


@dataclass(frozen=True, eq=False, repr=False)
class TravelTimeMap(Result):
    metric: "PathMetric"
    layout: "Layout"
    quality: "Quality"
    asymmetry: "Asymmetry"

    TABLES = (
        Table("network", "The network and its map"),
        Table("nodes"),
        Table("links"),
        Table("pairs"),
    )
    FILES: ClassVar = {"out": File("table", OUT), "plot": PLOT}

    @property
    def left_out(self) -> "Index":
        """The nodes outside the largest component, which are not on the map."""
        return self.metric.left_out

    def table(self) -> "DataFrame":
        """`node, x1 ... xD, distortion`, and `curvature` if the map is hyperbolic.

        The nodes that were left out come last, with empty cells.
        """
        import pandas as pd

        from tasks.travel_time.layout import node_table

        mapped = node_table(self.metric, self.layout, self.quality)
        if self.left_out.empty:
            return mapped
        return pd.concat([mapped, self.left_out.to_frame(name="node")], ignore_index=True)

    @property
    def tables(self) -> dict[str, "DataFrame"]:
        from tasks.travel_time.layout import layout_tables

        return layout_tables(self.metric, self.layout, self.quality)

    @classmethod
    def figures(cls, tables: Tables, title: str) -> Iterator[Drawing]:
        """The ground beside the map, each node's distortion, a Shepard plot, and any 3D views."""
        from tasks.figures.travel_time import map_figure

        drawn = {name: tables[name] for name in ("nodes", "links", "pairs")}
        figure = map_figure(**drawn, lengths=tables[""]["lengths"].iloc[0])
        yield Drawing("map", "The map, and its distances against the true ones.", figure)

    def remarks(self) -> list[str]:
        return [repr(self)]

    def __repr__(self) -> str:
        lines, quality = [self.metric.summary()], self.quality
        if self.metric.graph.directed:
            lines.append(
                f"{self.asymmetry.one_way_links:.1%} of links are one-way. "
                f"The ways there and back differ by about {self.asymmetry.mean:.0%}."
            )
        if self.layout.curvature:
            lines.append(f"The map is hyperbolic, with curvature {self.layout.curvature:.4g}.")
        pairs = "all pairs" if quality.sources == self.metric.size else f"{quality.sources} sources"
        lines.append(
            f"Stress {quality.stress:.4f}, strain {quality.strain:.4f}, "
            f"distortion {quality.distortion:.4f}, over {pairs}."
        )
        return "\n".join(lines)


@feature
def travel_time_map(
    graph: "GraphLike",
    *,
    coordinates: Annotated[
        "str | Path | DataFrame | None",
        Reads("A table of node, x, y, to draw the ground beside the map."),
    ] = None,
    options: LayoutOptions,
    **reading: Any,
) -> TravelTimeMap:
    """Place the nodes so that straight lines are as long as shortest paths, as far as can be.

    `graph` is a `Graph`, or anything that `read_graph` reads, such as a file or an OSMnx graph.
    `reading` has that function's options. `directed=True` obeys one-way streets. `weight` names the
    lengths; without it, a column plainly named as a time, or else as a distance, is taken.
    `coordinates` is a table of node, x, y to draw the ground from, if the nodes lack `x` and `y`.

    The largest component is mapped. The result has `table()`, with coordinates in the unit of
    the lengths; `draw()`; `quality` (`stress`, `strain`, `distortion`, `worst_distortion`);
    `asymmetry` (`one_way_links`, `mean`); and `left_out`, the other nodes.
    """
    from tasks.support.randomness import stream
    from tasks.travel_time.layout import measure
    from tasks.travel_time.methods import fit_layout
    from tasks.travel_time.metric import asymmetry
    from tasks.travel_time.reading import read_metric, with_coordinates

    metric, seed = read_metric(graph, meaning=options.stated, **reading), options.seed
    if coordinates is not None:
        metric = with_coordinates(metric, coordinates)
    layout = fit_layout(metric, options.method, options.dim, options.landmarks, seed)
    one_way = asymmetry(metric, stream(seed, "asymmetry"))
    return TravelTimeMap(metric, layout, measure(metric, layout, seed), one_way)


class GramOptions(Weights, FeatureOptions):
    tolerance: Annotated[float, Field(gt=0, lt=1)] = 1e-9
    """Eigenvalues within this share of the largest count as 0, whatever the unit."""
    sample: Annotated[int, Field(ge=4, le=10_000)] = 3000
    """How many nodes of a larger network are tested, at their distances in the whole."""

    def cost(self, links: float) -> dict[str, Any]:
        seconds = self.sample * links * SEARCH_SECONDS + 1e-10 * self.sample**3
        return {"seconds": seconds, "memory": 24 * self.sample**2}


@dataclass(frozen=True, eq=False, repr=False)
class Embeddability(Result):
    metric: "PathMetric"
    embeddable: bool | None
    """None if only a sample was tested and it fits: a sample can refute, but not prove."""
    dimensions: int | None
    """The fewest dimensions that hold the tested nodes exactly, if any do."""
    negative_share: float
    """The negative eigenvalues' share of the spectrum's absolute sum: 0 if embeddable."""
    spectrum: "np.ndarray"
    """The eigenvalues of the Gram matrix, the largest first."""
    witness: "DataFrame"
    """Whole-network distances among a few nodes that cannot be embedded; or empty."""

    TABLES = (
        Table(
            "verdict",
            "Do the distances fit in a Euclidean space?",
            shown=(
                "lengths",
                "nodes",
                "left_out",
                "tested",
                "embeddable",
                "dimensions",
                "negative_share",
                "witness",
            ),
        ),
        Table("spectrum"),
        Table("witness"),
    )
    FILES: ClassVar = {"out": File("table", "Write the Gram spectrum here."), "plot": PLOT}

    @property
    def nodes(self) -> int:
        """The size of the component that was examined."""
        return self.metric.size

    @property
    def verdict(self) -> str:
        who = f"{len(self.spectrum):,} nodes"
        if len(self.spectrum) < self.nodes:
            who += f" sampled from {self.nodes:,}"
        if self.dimensions is None:
            return (
                f"Not embeddable in any dimension. Over {who}, negative eigenvalues hold "
                f"{100 * self.negative_share:.3g}% of the Gram spectrum, and the lowest is "
                f"{self.spectrum[-1] / self.spectrum[0]:.3g} times the highest."
            )
        space = f"{self.dimensions} {plural('dimension', self.dimensions)}"
        if self.embeddable:
            return f"Embeddable: the {who} fit exactly in {space}."
        return f"Undecided: {who} fit exactly in {space}. A larger sample may settle it."

    def __repr__(self) -> str:
        return f"{self.metric.summary()}\n{self.verdict}"

    def table(self) -> "DataFrame":
        """The spectrum, as `rank, eigenvalue, share`."""
        import pandas as pd

        rank, share = range(1, len(self.spectrum) + 1), self.spectrum / abs(self.spectrum).sum()
        return pd.DataFrame({"rank": rank, "eigenvalue": self.spectrum, "share": share})

    @property
    def tables(self) -> dict[str, "DataFrame"]:
        import numpy as np
        import pandas as pd

        names, (first, second) = self.witness.index, np.triu_indices(len(self.witness), 1)
        verdict = {
            "lengths": self.metric.lengths,
            "nodes": self.nodes,
            "left_out": len(self.metric.left_out),
            "tested": len(self.spectrum),
            "embeddable": {True: "yes", False: "no", None: "undecided"}[self.embeddable],
            "dimensions": np.nan if self.dimensions is None else float(self.dimensions),
            "negative_share": self.negative_share,
            "witness": ", ".join(map(str, names)),
        }
        distances = self.witness.to_numpy()[first, second]
        pairs = pd.DataFrame(
            {"source": names[first], "target": names[second], "distance": distances}
        )
        return {"": pd.DataFrame([verdict]), "spectrum": self.table(), "witness": pairs}

    def remarks(self) -> list[str]:
        return [self.metric.summary()]

    def printed(self) -> list["str | DataFrame"]:
        if self.witness.empty:
            return [self.verdict]
        proof = f"The distances among these {len(self.witness)} nodes already rule it out:"
        distances = self.witness.reset_index(names="node", allow_duplicates=True)
        return [f"{self.verdict}\n{proof}", distances]

    @classmethod
    def comparisons(cls, cases: Mapping[str, Sequence[Tables]]) -> Iterator[Drawing]:
        from tasks.figures.travel_time import spectrum_figure

        caption = "Any negative eigenvalue rules out an exact map, in every dimension."
        yield Drawing("spectrum", caption, spectrum_figure(first_of_each(cases, "spectrum")))


@feature
def embeddability(graph: "GraphLike", *, options: GramOptions, **reading: Any) -> Embeddability:
    """Test whether the largest component's shortest-path distances fit in a Euclidean space.

    `graph` and `reading` are as for `travel_time_map`. The result has `embeddable` (None if a
    sample fits, which proves nothing), `dimensions`, `negative_share`, `verdict`, `witness` (the
    distances among a few nodes that fit nowhere), `table()` (`rank, eigenvalue, share`) and
    `draw()`.
    """
    from tasks.travel_time.classical import gram_test
    from tasks.travel_time.reading import read_metric

    metric = read_metric(graph, meaning=options.stated, **reading)
    return Embeddability(
        metric, **gram_test(metric, options.tolerance, options.sample, options.seed)
    )
