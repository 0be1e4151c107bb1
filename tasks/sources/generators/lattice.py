"""A square lattice with unit links."""

from typing import Annotated

import numpy as np
from pydantic import Field

from tasks.graph.graph import Graph
from tasks.sources.graph_source import Generator


class Lattice(Generator):
    """Each node's column and row are its attributes `x` and `y`."""

    side: Annotated[int, Field(ge=2, le=3000)] = 30
    """The number of nodes along a side."""

    def generate(self, seed: int) -> Graph:
        grid = np.arange(self.side**2).reshape(self.side, self.side)
        y, x = np.divmod(grid.ravel().astype(float), self.side)
        sources = np.append(grid[:, :-1], grid[:-1])
        targets = np.append(grid[:, 1:], grid[1:])
        return Graph.from_links(grid.size, sources, targets, attributes={"x": x, "y": y})

    def rough_links(self) -> float:
        return 2 * self.side**2


CHOICE = Lattice
