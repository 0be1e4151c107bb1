"""What `embedding-quality` can compare: our embedders, a user's function or a ready map."""

from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import SerializeAsAny

from tasks.embedding.embedder import Hyperbolic, UserEmbedder
from tasks.embedding.vectors import Training
from tasks.geometry.map_files import load_map
from tasks.geometry.map_import import import_map
from tasks.geometry.sides import map_for_graph
from tasks.geometry.spaces import FlatMap, Metric, Space, read_flat_map
from tasks.graph.graph import Graph
from tasks.paths.method import Method, Observation
from tasks.protocol.user_call import with_options
from tasks.support.errors import InputError
from tasks.support.input_file import InputFile
from tasks.support.options import Options

SpaceName = Literal["hyperbolic", "euclidean", "cosine", "dot"]
FLAT_METHODS: dict[str, Metric] = {"node2vec": "cosine", "deepwalk": "cosine", "mds": "euclidean"}


class Contender(Options):
    label: str | None = None
    """What tables and figures call it."""

    def place(self, graph: Graph, missing: float, seed: int) -> Space:
        """The map of a graph that lacks the share `missing` of its links, in its node order."""
        raise NotImplementedError

    def seconds(self, links: float) -> float:
        return 0.1 + links * 3e-5


class Ours(Contender, Hyperbolic):
    """Geodesica's hyperbolic map, which scores a pair by its probability of a link."""

    def place(self, graph: Graph, missing: float, seed: int) -> Space:
        return Hyperbolic(**self._chosen()).embed(graph, missing, seed)

    def _chosen(self) -> dict[str, Any]:
        return self.model_dump(exclude_unset=True, exclude={"label"})

    def __str__(self) -> str:
        return self.label or with_options("hyperbolic", self._chosen())


class Flat(Contender):
    """A flat map, made without direction or weights by the path-finding method of this name."""

    method: SerializeAsAny[Method]
    space: Metric | None = None

    def place(self, graph: Graph, missing: float, seed: int) -> Space:
        plain = replace(graph.undirected(), weights=None)
        if isinstance(self.method, Training):
            # Unlike the method's fit, this places every component.
            points = self.method.embed(plain, seed)
        else:
            points = self.method.fit(Observation(plain, missing, seed))
        return FlatMap(graph.labels, points, self.space or FLAT_METHODS[self.method.kind])

    def seconds(self, links: float) -> float:
        return self.method.cost(links, 0).fit

    def __str__(self) -> str:
        return self.label or with_options(
            str(self.method), {"space": self.space} if self.space else {}
        )


class Function(UserEmbedder, Contender):
    """It returns what any embedder may, or an array with a row of flat coordinates a node."""

    space: SpaceName | None = None

    def place(self, graph: Graph, missing: float, seed: int) -> Space:
        found = self.call(seed, graph, missing=missing, start=None)
        rows = isinstance(found, np.ndarray) and found.ndim == 2 and len(found) == graph.node_count
        if self.space == "hyperbolic" or (self.space is None and not rows):
            return self.map_from(found.T if rows else found, graph, missing)
        if isinstance(found, pd.DataFrame):
            return read_flat_map(found, graph.labels, self.space or "euclidean")
        wanted = f"an array with a row for each of the {graph.node_count:,} nodes"
        points = self.numbers(found, wanted)
        if points.ndim != 2 or len(points) != graph.node_count:
            raise InputError(f"{self.name} returned shape {points.shape}. Return {wanted}.")
        self.check_points(points)
        if self.space is None and points.shape[1] == 2 and np.nanmin(points[:, 0]) >= 0:
            raise InputError(
                f"{self.name} returned two columns, which could be r and theta or x and y. "
                "Add 'space: hyperbolic' or 'space: euclidean'."
            )
        return FlatMap(graph.labels, points, self.space or "euclidean")

    def __str__(self) -> str:
        return self.label or super().__str__()


class Outside(Contender):
    """An embedder whose map arrives as a file."""

    space: SpaceName
    """`hyperbolic` for a file that `import-map` reads; else rows of a node and its coordinates."""
    layout: Literal["r", "kappa"] | None = None
    degrees: bool = False

    def read(self, path: Path, graph: Graph) -> Space:
        if self.space != "hyperbolic":
            return read_flat_map(path, graph.labels, self.space)
        if self.layout is None and not self.degrees:
            return load_map(path, graph)
        return map_for_graph(
            import_map(path, graph, layout=self.layout, degrees=self.degrees), graph
        )


class Ready(Outside):
    """A map that was made beforehand."""

    map: InputFile

    def place(self, graph: Graph, missing: float, seed: int) -> Space:
        return self.read(self.map.local(), graph)

    def __str__(self) -> str:
        return self.label or self.map.file_name
