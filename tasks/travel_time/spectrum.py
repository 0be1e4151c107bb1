"""Whether a network's shortest-path distances fit in a Euclidean space, and how nearly."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from tasks.support.options import Options
from tasks.support.randomness import stream
from tasks.travel_time.classical import double_centre
from tasks.travel_time.metric import PathMetric
from tasks.travel_time.witness import find_witness

_BLOCK = 1 << 22


class GramOptions(Options):
    tolerance: Annotated[float, Field(gt=0, lt=1)] = 1e-9
    """Eigenvalues within this share of the largest count as 0."""
    sample: Annotated[int, Field(ge=4, le=10_000)] = 3000
    """How many nodes of a larger network are tested."""


@dataclass(frozen=True, eq=False)
class GramTest:
    embeddable: bool | None
    """None if only a sample was tested and it fits: a sample can refute, but not prove."""
    dimensions: int | None
    """The fewest dimensions that hold the tested nodes exactly, if any do."""
    negative_share: float
    """The negative eigenvalues' share of the spectrum's absolute sum: 0 if embeddable."""
    spectrum: np.ndarray
    """The eigenvalues of the Gram matrix, the largest first."""
    witness: pd.DataFrame
    """Whole-network distances among a few nodes that cannot be embedded; or empty."""
    nodes: int
    """The size of the component that was examined."""

    @property
    def verdict(self) -> str:
        tested = len(self.spectrum)
        who = f"{tested:,} nodes" + f" sampled from {self.nodes:,}" * (tested < self.nodes)
        if self.embeddable is False:
            return (
                f"Not embeddable in any dimension. Over {who}, negative eigenvalues hold "
                f"{100 * self.negative_share:.3g}% of the Gram spectrum, and the lowest is "
                f"{self.spectrum[-1] / self.spectrum[0]:.3g} times the highest."
            )
        space = f"{self.dimensions} dimension{'s' * (self.dimensions != 1)}"
        if self.embeddable:
            return f"Embeddable: the {who} fit exactly in {space}."
        return f"Undecided: {who} fit exactly in {space}. A larger sample may settle it."

    def table(self) -> pd.DataFrame:
        """The spectrum, as `rank, eigenvalue, share`."""
        rank = np.arange(1, len(self.spectrum) + 1)
        share = self.spectrum / np.abs(self.spectrum).sum()
        return pd.DataFrame({"rank": rank, "eigenvalue": self.spectrum, "share": share})


def gram_test(metric: PathMetric, tolerance: float, sample: int, seed: int) -> GramTest:
    """Distances are Euclidean exactly when their Gram matrix has no negative eigenvalue."""
    rng = stream(seed, "embeddability")
    tested = metric.spread_nodes(sample, rng)
    whole = len(tested) == metric.size
    if whole:
        distances = metric.matrix()
    else:
        parts = np.array_split(tested, min(sample, -(-sample * metric.size // _BLOCK)))
        distances = np.vstack([metric.rows(part)[:, tested] for part in parts])
    spectrum = np.linalg.eigvalsh(double_centre(distances**2))[::-1]
    negative = spectrum < -tolerance * spectrum[0]
    fits = not negative.any()
    witness = np.empty(0, int) if fits else find_witness(distances, tolerance, rng)
    names = metric.graph.labels[tested[witness]]
    return GramTest(
        embeddable=None if fits and not whole else fits,
        dimensions=int((spectrum > tolerance * spectrum[0]).sum()) if fits else None,
        negative_share=0.0 if fits else float(-spectrum[negative].sum() / np.abs(spectrum).sum()),
        spectrum=spectrum,
        witness=pd.DataFrame(distances[np.ix_(witness, witness)], index=names, columns=names),
        nodes=metric.size,
    )
