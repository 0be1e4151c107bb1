"""What every source of a graph has: a label, a transform and a rough size."""

from typing import Annotated, Any, ClassVar

from pydantic import BeforeValidator, SerializeAsAny, ValidationInfo

from tasks.graph.graph import Graph
from tasks.graph.transform import Transform, choose_transform
from tasks.io.read import read_graph
from tasks.protocol.user_call import UserCall
from tasks.support.options import Options


class UserTransform(UserCall, Transform):
    """`function(graph)` returns another graph."""

    seed: int = 0

    positional: ClassVar = ("graph",)

    def apply(self, graph: Graph) -> Graph:
        return read_like(self.call(self.seed, graph), graph)


def read_like(found: Any, graph: Graph) -> Graph:
    """What a user's function made of `graph`, in any library, with the same kind of links."""
    if isinstance(found, Graph):
        return found
    weight = None if graph.weights is None else "weight"
    return read_graph(found, directed=graph.directed, weight=weight)


def _pick_transform(given: Any, info: ValidationInfo) -> Any:
    return UserTransform.from_written(given, info) or choose_transform(given, info)


class GraphSource(Options):
    label: str | None = None
    """What tables and figures call the graph."""
    transform: Annotated[SerializeAsAny[Transform], BeforeValidator(_pick_transform)] | None = None
    """A change made after reading: a name, `module:function`, or a block with `name`."""

    def rough_links(self) -> float:
        """The order of the number of links, for estimates made before the graph exists."""
        raise NotImplementedError

    def is_directed(self) -> bool:
        """As far as is known before the graph exists."""
        return False
