"""The backbone of a weighted network, with the curve that it was chosen from."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from tasks.graph.graph import Graph
from tasks.graph.transform import Backbone, backbone_curve
from tasks.io.read import GraphLike, read_graph

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False)
class WeightBackbone:
    graph: Graph
    threshold: float
    curve: pd.DataFrame

    def __repr__(self) -> str:
        links = f"{self.graph.link_count:,} links of weight {self.threshold:g} or more"
        return f"<WeightBackbone: {links}, in .graph>"

    def draw(self) -> "Figure":
        """The share of nodes that keep a link against the share of links kept."""
        from tasks.figures.backbone import backbone_figure

        return backbone_figure({"": self.curve})


def backbone(
    graph: GraphLike, *, threshold: float | None = None, share: float | None = None, **reading: Any
) -> WeightBackbone:
    """Keep the links of weight `threshold` or more, or the heaviest `share`, ties included.

    With neither, the cut keeps most nodes linked with fewest links. Further options are those of
    `read_graph`, as in `weight="flow", directed=True`. The result has `draw()`, and:

    - `graph`: every node, and the links kept; `threshold`: the least weight allowed.
    - `curve`: for each weight as `threshold`, the `link_share` and `node_share` at or above it.
      `chosen` marks the cut that was made.
    """
    rule, graph = Backbone(threshold=threshold, share=share), read_graph(graph, **reading)
    curve = backbone_curve(graph)
    least = rule.threshold_on(curve)
    chosen = curve.threshold == curve.threshold[curve.threshold >= least].min()
    return WeightBackbone(rule.apply(graph), least, curve.assign(chosen=chosen))
