"""A rehearsal: hide some observed links, and let the observed graph play the complete one."""

from dataclasses import dataclass

import numpy as np

from tasks.graph.damage import thin_links
from tasks.graph.graph import Graph
from tasks.paths.completion.ensemble import THRESHOLD
from tasks.paths.trials import draw_trials
from tasks.paths.truth import connected_core
from tasks.support.randomness import derive_seed, stream


@dataclass(frozen=True, eq=False)
class Rehearsal:
    graph: Graph
    """What a method may see."""
    pairs: np.ndarray
    """Rows of two positions, from its largest component."""
    true_nodes: list[np.ndarray]
    """Each pair's true path nodes before the links were hidden; perhaps none."""


def rehearse(graph: Graph, hidden: float, pairs: int, seed: int) -> Rehearsal:
    thinned = thin_links(graph, hidden, seed=derive_seed(seed, "hidden links"))
    core, rng = connected_core(thinned), stream(seed, "rehearsed pairs")
    count = pairs if len(core) > 1 else 0
    ends = np.array([rng.choice(core, 2, replace=False) for _ in range(count)], int).reshape(-1, 2)
    trials = draw_trials(graph, seed=derive_seed(seed, "rehearsed trials"))
    true_nodes = [np.flatnonzero(trials.relevance(*pair) > THRESHOLD) for pair in ends]
    return Rehearsal(thinned, ends, true_nodes)
