"""The embeddability test of a network, for commands and notebooks."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from tasks.io.read import GraphLike
from tasks.travel_time.lengths import read_metric
from tasks.travel_time.metric import PathMetric
from tasks.travel_time.spectrum import GramOptions, GramTest, gram_test

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class Embeddability(GramTest):
    metric: PathMetric

    def draw(self) -> "Figure":
        """The largest and the most negative eigenvalues of the Gram matrix."""
        from tasks.figures.travel_time import spectrum_figure

        return spectrum_figure({"": self.table()})

    def __repr__(self) -> str:
        return f"{self.metric.summary()}\n{self.verdict}"


def embeddability(
    graph: GraphLike,
    *,
    tolerance: float = 1e-9,
    sample: int = 3000,
    hops: bool = False,
    seed: int = 0,
    **reading: Any,
) -> Embeddability:
    """Test whether the largest component's shortest-path distances fit in a Euclidean space.

    graph, hops, reading: as for `travel_time_map`.
    tolerance: a Gram eigenvalue within this share of the largest counts as 0, whatever the unit.
    sample: of a larger component, this many nodes are tested, at whole-network distances.

    The result has `embeddable` (None if a sample fits, which proves nothing), `dimensions`,
    `negative_share`, `verdict`, `witness` (the distances among a few nodes that fit nowhere),
    `table()` (`rank, eigenvalue, share`) and `draw()`.
    """
    options = GramOptions(tolerance=tolerance, sample=sample)
    metric = read_metric(graph, hops=hops, **reading)
    test = gram_test(metric, options.tolerance, options.sample, seed)
    return Embeddability(**vars(test), metric=metric)
