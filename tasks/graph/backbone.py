"""The weight backbone: a dense weighted network without its lightest links.

As in the paper on the A-PSO model, the cut is by default the point furthest from the diagonal
in the plane of the share of links kept and the share of nodes that keep a link.
"""

from typing import TYPE_CHECKING, Annotated, Self

from pydantic import Field, PositiveFloat, model_validator

from tasks.support.errors import InputError, option
from tasks.support.options import Options, key_error

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

    from tasks.graph.graph import Graph


def backbone_curve(graph: "Graph") -> "pd.DataFrame":
    """For each weight as `threshold`, the `link_share` and `node_share` at or above it.

    `chosen` marks the point furthest above the diagonal. Links of weight 0 count as absent.
    """
    import numpy as np
    import pandas as pd

    weights = _weights(graph)
    heaviest = np.zeros(graph.node_count)
    for end in graph.links():
        np.maximum.at(heaviest, end, weights)
    thresholds = np.unique(weights[weights > 0])

    def share_left(values: np.ndarray) -> np.ndarray:
        ordered = np.sort(values[values > 0])
        return 1 - np.searchsorted(ordered, thresholds) / len(ordered)

    links, nodes = share_left(weights), share_left(heaviest)
    chosen = np.arange(len(thresholds)) == np.argmax(nodes - links)
    return pd.DataFrame(
        {"threshold": thresholds, "link_share": links, "node_share": nodes, "chosen": chosen}
    )


class BackboneOptions(Options):
    threshold: PositiveFloat | None = None
    """The least weight kept. By default, the one that keeps most nodes with fewest links."""
    share: Annotated[float, Field(gt=0, le=1)] | None = None
    """Instead, the share of links kept."""

    @model_validator(mode="after")
    def _one_rule(self) -> Self:
        if self.threshold is not None and self.share is not None:
            raise key_error("share", "give 'threshold' or 'share', not both.")
        return self

    def threshold_on(self, curve: "pd.DataFrame") -> float:
        if self.threshold is not None:
            if self.threshold > (heaviest := curve.threshold.max()):
                raise InputError(
                    f"The threshold {self.threshold:g} keeps no link: the heaviest weighs "
                    f"{heaviest:g}. Lower it."
                )
            return self.threshold
        allowed = curve.chosen if self.share is None else curve.link_share >= self.share - 1e-12
        return float(curve.threshold[allowed].max())

    def apply(self, graph: "Graph") -> "Graph":
        return graph.keep_links(_weights(graph) >= self.threshold_on(backbone_curve(graph)))


def _weights(graph: "Graph") -> "np.ndarray":
    weights = graph.link_weights()
    if weights is None:
        raise InputError(
            "A backbone needs weights, and the graph was read without. Name their column: "
            f"{option('weight', 'NAME')}."
        )
    if (weights < 0).any():
        raise InputError(f"A backbone needs weights of 0 or more, not {weights.min():g}.")
    if not (weights > 0).any():
        raise InputError("No link has a weight above 0, so there is no backbone.")
    return weights
