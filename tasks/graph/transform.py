"""Transforms: named changes to a graph that any command or campaign can apply after reading."""

from functools import partial
from typing import Annotated

from pydantic import BeforeValidator, SerializeAsAny

from tasks.graph import transforms
from tasks.graph.graph import Graph
from tasks.options import Options, choose


class Transform(Options):
    """Subclassed once per file of `tasks.graph.transforms`."""

    def apply(self, graph: Graph) -> Graph:
        raise NotImplementedError


choose_transform = partial(choose, transforms, "name")
TransformOption = Annotated[
    SerializeAsAny[Transform], BeforeValidator(lambda given, info: choose_transform(given, info))
]
