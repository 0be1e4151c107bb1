"""Which rates of loss `completion` weighs, and how much."""

import numpy as np

from tasks.graph.two_way import TwoWay
from tasks.paths.completion.guesses import odds_of

_HUBS, _LIKELIEST_PAIRS = 1000, 100
# Losses by node or by date leave no trace in the triangles, so the bound is never below this.
_LEAST_BOUND = 0.15
# A graph that has lost more than the first share falls apart; the second needs this many outside.
_MOST_IF_WHOLE, _MOST_IF_BROKEN, _BROKEN = 0.7, 0.9, 0.25


def weighed_rates(missing: float, random_loss: bool) -> dict[float, float]:
    """Rising rates with their weights, which add up to 1.

    Links that are really missing mostly lead elsewhere than the seen ones suggest, often to nodes
    that the file lacks. The seen paths then hold as if less were missing, or nothing.
    """
    if random_loss or not missing:
        return {missing: 1.0}
    weights = {0.0: 1.0, missing / 2: 0.5, missing: 0.4 + odds_of(missing) / 2}
    return {rate: weight / sum(weights.values()) for rate, weight in weights.items()}


def highest_plausible_rate(graph: TwoWay) -> float:
    """Pairs with many common neighbours are mostly linked, and random loss q unlinks a share q."""
    degrees = graph.forward.degrees + graph.backward.degrees
    hubs = np.argsort(-degrees, kind="stable")[: min(_HUBS, np.count_nonzero(degrees))]
    ahead, back = (side.to_scipy(weighted=False)[hubs] for side in (graph.forward, graph.backward))
    shared = (ahead @ back.T).toarray()
    shared = shared - np.diag(shared.diagonal()) if graph.forward.directed else np.triu(shared, 1)
    likeliest = np.argsort(-shared, axis=None, kind="stable")[:_LIKELIEST_PAIRS]
    linked = ahead[:, hubs].toarray().flat[likeliest[shared.flat[likeliest] > 0]]
    outside = np.sum((graph.forward.components() > 0) & (degrees > 0))
    broken = outside / max(np.count_nonzero(degrees), 1)
    most = np.interp(broken, [0, _BROKEN], [_MOST_IF_WHOLE, _MOST_IF_BROKEN])
    return round(float(np.clip(1 - linked.sum() / max(len(linked), 1), _LEAST_BOUND, most)), 2)
