"""A tree with unit links: balanced, or grown at random."""

from typing import Annotated

import numpy as np
from pydantic import Field, PositiveInt

from tasks.graph.graph import Graph
from tasks.sources.graph_source import Generator
from tasks.support.randomness import stream


class Tree(Generator):
    nodes: Annotated[int, Field(ge=2, le=10_000_000)] = 1000
    children: PositiveInt | None = None
    """Fill the tree level by level with this many; else a node joins a random earlier one."""

    def generate(self, seed: int) -> Graph:
        later = np.arange(1, self.nodes)
        if self.children is None:
            return Graph.from_links(self.nodes, later, stream(seed, "tree").integers(later))
        return Graph.from_links(self.nodes, later, (later - 1) // self.children)

    def rough_links(self) -> float:
        return self.nodes


CHOICE = Tree
