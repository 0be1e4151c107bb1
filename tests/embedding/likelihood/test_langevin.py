import numpy as np
import pytest

from tasks.embedding.likelihood import ball
from tasks.embedding.likelihood.model import Tie
from tasks.embedding.likelihood.problem import network_of
from tasks.sources.generate import generate_graph

UNSEEN = 0.2


def log_likelihoods(direction, log_reach, beta, linked, possible):
    """Each node's terms, with its own point and reach taken from the first of each pair."""
    chord = np.linalg.norm(direction[0][:, None] - direction[1], axis=2) / 2 + 1e-9
    seen = (1 - UNSEEN) / (1 + (chord / np.exp(log_reach[0][:, None] + log_reach[1])) ** beta)
    return (np.log(np.where(linked, seen, 1 - seen)) * possible).sum(axis=1)


@pytest.mark.parametrize("directed", [False, True])
def test_drawn_pairs_give_the_likelihoods_slopes_on_average(monkeypatch, directed):
    graph, truth = generate_graph(
        300 if directed else 600, dim=4, directed=directed, mean_degree=20
    )
    both = [truth.outgoing, truth.incoming] if directed else [truth]
    direction = np.concatenate([side.direction for side in both])
    log_reach = np.concatenate([side.log_reach() for side in both])
    network, random = network_of(graph), np.random.default_rng(0)
    kept = np.flatnonzero(network.degrees)
    network, direction, log_reach = network.subset(kept), direction[kept], log_reach[kept]
    monkeypatch.setattr(ball, "STEPS_A_ROUND", 1)
    monkeypatch.setattr(ball, "fit_tie", lambda *_: (Tie(), 0))
    steps, surplus = np.zeros(direction.shape), np.zeros(network.count)
    for _ in range(60):
        chain = ball.Dynamics(network, direction, log_reach, 0.5, UNSEEN, random)
        surplus += chain.run(heat=0.0) / 60
        steps += chain.direction - direction

    possible = (
        (network.side[:, None] != network.side) if directed else ~np.eye(len(kept), dtype=bool)
    )
    rest = 6.0, network.to_scipy().toarray() > 0, possible

    def slope(moved, grown):
        after = log_likelihoods((moved, direction), (grown, log_reach), *rest)
        return (after - log_likelihoods((direction,) * 2, (log_reach,) * 2, *rest)) / 1e-6

    exact = slope(direction, log_reach + 1e-6) / 6.0
    assert np.abs(surplus - exact).mean() < 0.15 * np.abs(exact).mean()
    assert surplus.mean() == pytest.approx(exact.mean(), abs=0.1)
    force = np.column_stack([slope(direction + 1e-6 * axis, log_reach) for axis in np.eye(4)])
    force -= direction * np.sum(force * direction, axis=1, keepdims=True)
    cosines = (
        np.sum(force * steps, 1) / np.linalg.norm(force, axis=1) / np.linalg.norm(steps, axis=1)
    )
    assert np.median(cosines) > 0.97
