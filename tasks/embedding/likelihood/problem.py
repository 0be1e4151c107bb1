"""A graph and the user's settings, checked and turned into what the model is fitted to."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from tasks.embedding.likelihood.model import Network, nearest_known, to_turns
from tasks.embedding.likelihood.parameters import power_law_degrees, tail_exponent
from tasks.geometry.hyperbolic import COLDEST
from tasks.geometry.map_columns import cells_of, read_labels
from tasks.geometry.sides import AnyMap, ends, on_labels
from tasks.graph.graph import Graph, find_labels
from tasks.support.errors import InputError


@dataclass(frozen=True, eq=False)
class Settings:
    """What the user fixed; `None` is inferred. The tuples have one entry for each side."""

    missing: float = 0.0
    temperature: float | None = None
    radius: float | None = None
    exponents: tuple[float | None, ...] = (None, None)
    hidden_degrees: tuple[pd.Series | None, ...] = (None, None)
    start: AnyMap | None = None
    dim: int = 2
    components: str = "all"
    one_mode: bool = False
    trial: bool = False
    """Whether a shorter fit will do, as when dimensions are compared or links predicted."""

    @property
    def fixes_degrees(self) -> bool:
        return any(each is not None for each in self.exponents + self.hidden_degrees)

    @property
    def fitting_temperature(self) -> float | None:
        return None if self.temperature is None else max(self.temperature, COLDEST)


@dataclass(frozen=True, eq=False)
class Problem:
    labels: pd.Index
    settings: Settings
    network: Network
    copies: np.ndarray
    """Each network node's position in the graph, plus the node count for an in-copy."""
    hidden: np.ndarray
    """Expected numbers of visible links."""
    exponents: list[float]
    """One for each side."""
    start: np.ndarray | None
    """Angles to begin from."""
    side: np.ndarray | None
    """Of each node of a two-mode graph."""


def network_of(graph: Graph, side: np.ndarray | None = None) -> Network:
    """The graph itself or, if it is directed, its out-copies followed by its in-copies."""
    links = graph.to_scipy(weighted=False)
    if not graph.directed:
        return Network.of(links, side)
    nodes = np.arange(graph.node_count)
    return Network.of(
        sparse.block_array([[None, links], [links.T, None]], format="csr"),
        side=np.repeat([0, 1], len(nodes)),
        twin=np.concatenate([nodes + len(nodes), nodes]),
    )


def problem_of(
    graph: Graph, nodes: np.ndarray, settings: Settings, kinds: np.ndarray | None = None
) -> Problem:
    """Whole components of a graph, each with a link. `kinds` are the sides of a two-mode one."""
    whole = network_of(graph, kinds)
    copies, hidden, exponents = [], [], []
    for side in range(1 + graph.directed):
        seen = whole.degrees[nodes + side * graph.node_count]
        linked, degrees = nodes[seen > 0], seen[seen > 0].astype(np.float64)
        exponent, given = settings.exponents[side], settings.hidden_degrees[side]
        if given is not None:
            degrees = _given_degrees(given, graph.labels[linked]) * (1 - settings.missing)
        elif exponent is not None:
            degrees = power_law_degrees(degrees, exponent)
        copies.append(linked + side * graph.node_count)
        hidden.append(degrees)
        exponents.append(exponent or tail_exponent(degrees))
    kept = np.concatenate(copies)
    network = whole.subset(kept)
    start = None if settings.start is None else _start_angles(settings.start, graph, network, kept)
    return Problem(
        graph.labels, settings, network, kept, np.concatenate(hidden), exponents, start, kinds
    )


def read_hidden_degrees(hidden_degrees: Any, directed: bool) -> tuple[pd.Series, ...]:
    if isinstance(hidden_degrees, Mapping | pd.Series):
        hidden_degrees = pd.DataFrame(hidden_degrees.items(), columns=["node", "hidden_degree"])
    columns = ("hidden_degree_out", "hidden_degree_in") if directed else ("hidden_degree",)
    cells = cells_of(hidden_degrees, "hidden_degrees", expected=("node", *columns), header=True)
    labels = read_labels(cells, cells.name_of("node"))
    return tuple(pd.Series(cells.numbers(cells.name_of(name)), labels) for name in columns)


def _start_angles(start: AnyMap, graph: Graph, network: Network, copies: np.ndarray) -> np.ndarray:
    theta = np.concatenate([side.theta for side in ends(on_labels(start, graph.labels))])[copies]
    if np.isnan(theta).all():
        raise InputError(
            "The map to start from places no node of the graph's largest component: it has "
            f"{list(start.labels[:3])}, and the graph {list(graph.labels[:3])}. "
            "Check that the two belong together."
        )
    return to_turns(np.nan_to_num(nearest_known(network, theta)))


def _given_degrees(given: pd.Series, labels: pd.Index) -> np.ndarray:
    degrees = np.full(len(labels) + 1, np.nan)
    degrees[find_labels(given.index, labels)] = given
    usable = np.isfinite(degrees[:-1]) & (degrees[:-1] > 0)
    if not usable.all():
        bad = int(np.argmin(usable))
        found = "none" if np.isnan(degrees[bad]) else f"{degrees[bad]:g}"
        raise InputError(
            f"The hidden degree of node {labels[bad]!r} is {found}. "
            "Give a positive one for every node of the largest component."
        )
    return degrees[:-1]
