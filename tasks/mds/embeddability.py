"""Whether a network's shortest-path distances fit in a Euclidean space, and how nearly."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from tasks.errors import InputError
from tasks.mds.classical import double_centre
from tasks.mds.lengths import with_lengths
from tasks.mds.metric import path_metric
from tasks.mds.witness import find_witness
from tasks.randomness import stream

LARGEST_SAMPLE = 10_000
_BLOCK = 1 << 22


@dataclass(frozen=True, eq=False)
class Embeddability:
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
    left_out: pd.Index
    """The nodes outside that component."""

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

    def spectrum_table(self) -> pd.DataFrame:
        rank = np.arange(1, len(self.spectrum) + 1)
        share = self.spectrum / np.abs(self.spectrum).sum()
        return pd.DataFrame({"rank": rank, "eigenvalue": self.spectrum, "share": share})


def embeddability(
    graph: Any, *, tolerance: float = 1e-9, sample: int = 3000, seed: int = 0
) -> Embeddability:
    """Test the largest component: it is Euclidean when no Gram eigenvalue is negative.

    An eigenvalue within `tolerance` times the largest counts as 0, whatever the unit. Of a
    component with more than `sample` nodes, that many are tested, at whole-network distances.
    A file or a NetworkX graph may stand for a `Graph`, and is read with its own lengths.
    """
    if not 0 < tolerance < 1:
        raise InputError(f"tolerance must lie between 0 and 1, not {tolerance}.")
    if not 4 <= sample <= LARGEST_SAMPLE:
        raise InputError(f"sample must be from 4 to {LARGEST_SAMPLE:,} nodes, not {sample:,}.")
    graph = with_lengths(graph)
    metric, rng = path_metric(graph), stream(seed, "embeddability")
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
    return Embeddability(
        embeddable=None if fits and not whole else fits,
        dimensions=int((spectrum > tolerance * spectrum[0]).sum()) if fits else None,
        negative_share=0.0 if fits else float(-spectrum[negative].sum() / np.abs(spectrum).sum()),
        spectrum=spectrum,
        witness=pd.DataFrame(distances[np.ix_(witness, witness)], index=names, columns=names),
        nodes=metric.size,
        left_out=graph.labels.delete(metric.nodes),
    )
