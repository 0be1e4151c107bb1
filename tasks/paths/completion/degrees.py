"""How many unseen links each node is expected to have, from the observed degrees alone."""

import numpy as np

from tasks.graph.two_way import TwoWay

# Under a power law, a node with k seen links has about k - 0.6 in its next sample.
_REGRESSION, _PRIOR_VARIANCE = 0.6, 0.1
_MOST_ODDS = 19.0


def odds_of(missing: float) -> float:
    """Unseen links per seen one. Past 95% missing, more of them would only cost memory."""
    return min(missing / (1 - missing), _MOST_ODDS)


def unseen_degrees(graph: TwoWay, missing: float) -> np.ndarray:
    """Expected unseen links to other nodes that have a link: a row, or an out- and an in-row.

    A node with no link at all gets none, so it does not matter whether a file lists it.
    """
    seen = np.array([graph.forward.degrees, graph.backward.degrees])
    linked = seen.any(axis=0)
    expected = np.zeros(seen.shape)
    for side, degrees in enumerate(seen):
        expected[side, linked] = next_sample(degrees[linked])
        # A node whose only link this is would have been invisible without it.
        other = seen[1 - side] if graph.forward.directed else 0
        idle = linked & (degrees == 0)
        expected[side, idle] = np.sum((degrees == 1) & (other > 0)) / max(idle.sum(), 1)
    # Links to invisible nodes lead nowhere, and are left out at both ends.
    visible = expected.sum(axis=1) / max(seen[0].sum(), 1)
    expected *= visible[::-1, None] * odds_of(missing)
    return expected[: 1 + graph.forward.directed]


def next_sample(degrees: np.ndarray) -> np.ndarray:
    """Each node's expected links in a second, disjoint sample of the same size.

    If N(k) nodes show k links, Robbins's formula gives `(k + 1) N(k + 1) / N(k)`, whatever the
    distribution of the true degrees. Where N(k) is small, it gives way to a power law's value.
    """
    counts = np.bincount(degrees, minlength=degrees.max(initial=0) + 2)
    robbins = (degrees + 1) * counts[degrees + 1] / counts[degrees]
    trust = _PRIOR_VARIANCE / (_PRIOR_VARIANCE + 2 * (degrees + 1.0) ** 2 / counts[degrees])
    return trust * robbins + (1 - trust) * np.maximum(degrees - _REGRESSION, 0)
