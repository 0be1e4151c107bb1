"""The backbone of a weighted network, with the curve that it was chosen from."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from tasks.graph.backbone import BackboneOptions, backbone_curve
from tasks.support.feature import PLOT, Drawing, File, Result, Table, Tables, feature, first_of_each

if TYPE_CHECKING:
    from pandas import DataFrame

    from tasks.graph.graph import Graph
    from tasks.io.read import GraphLike

_MOST_POINTS = 1000


@dataclass(frozen=True, eq=False)
class WeightBackbone(Result):
    graph: "Graph"
    threshold: float
    curve: "DataFrame"
    links_before: int

    TABLES = (
        Table(
            "outline",
            "The chosen thresholds",
            shown=("threshold", "link_share", "node_share"),
            only="chosen",
        ),
    )
    FILES: ClassVar = {
        "out": File("graph", "Write the backbone here (.csv, .parquet or .graphml).", "graph"),
        "curve": File("curve", "Write the curve here."),
        "plot": PLOT,
    }

    def __repr__(self) -> str:
        links = f"{self.graph.link_count:,} links of weight {self.threshold:g} or more"
        return f"<WeightBackbone: {links}, in .graph>"

    def outline(self) -> "DataFrame":
        """The chosen point of the curve, and up to a thousand evenly spaced others."""
        spaced = self.curve.index % -(-len(self.curve) // _MOST_POINTS) == 0
        return self.curve[spaced | self.curve.chosen].reset_index(drop=True)

    def remarks(self) -> Iterator[str]:
        linked = int((self.graph.undirected().degrees > 0).sum())
        yield (
            f"Kept {self.graph.link_count:,} of {self.links_before:,} links, "
            f"among {linked:,} of {self.graph.node_count:,} nodes."
        )

    @classmethod
    def comparisons(cls, cases: Mapping[str, Sequence[Tables]]) -> Iterator[Drawing]:
        from tasks.figures.fit import backbone_figure

        caption = "Nodes left as the lightest links go. The dot marks the cut."
        yield Drawing("curve", caption, backbone_figure(first_of_each(cases, "")))


@feature
def backbone(graph: "GraphLike", *, options: BackboneOptions, **reading: Any) -> WeightBackbone:
    """Keep the links of weight `threshold` or more, or the heaviest `share`, ties included.

    Further options are those of `read_graph`, as in `weight="flow", directed=True`. The result has
    `draw()`, and:

    - `graph`: every node, and the links kept; `threshold`: the least weight allowed.
    - `curve`: for each weight as `threshold`, the `link_share` and `node_share` at or above it.
      `chosen` marks the cut that was made.
    """
    from tasks.io.read import read_graph

    graph = read_graph(graph, **reading)
    curve = backbone_curve(graph)
    least = options.threshold_on(curve)
    chosen = curve.threshold == curve.threshold[curve.threshold >= least].min()
    return WeightBackbone(
        options.apply(graph), least, curve.assign(chosen=chosen), graph.link_count
    )
