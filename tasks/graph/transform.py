"""Transforms: named changes to a graph that any command or campaign can apply after reading."""

from functools import partial
from typing import Self

from tasks.graph import transforms
from tasks.graph.graph import Graph
from tasks.support.options import Options, choose


class Transform(Options):
    """Subclassed once per file of `tasks.graph.transforms`."""

    def apply(self, graph: Graph) -> Graph:
        raise NotImplementedError

    def seeded(self, seed: int) -> Self:
        """With this seed, if it draws random numbers and was given none."""
        unseeded = "seed" in type(self).model_fields.keys() - self.model_fields_set
        return self.model_copy(update={"seed": seed}) if unseeded else self


choose_transform = partial(choose, transforms, "name")
