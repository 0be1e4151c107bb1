"""Choosing a ranking method by name, and using it in this process, without a campaign."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator, SerializeAsAny, ValidationInfo

from tasks.geometry.sides import AnyMap, map_for_graph
from tasks.graph.reading.read import GraphLike, read_graph
from tasks.options import choose
from tasks.paths import methods
from tasks.paths.method import Evidence, Method, direction_error
from tasks.paths.user_method import UserMethod
from tasks.protocol.stages import Stage, substitute
from tasks.randomness import derive_seed


def choose_method(given: Any, info: ValidationInfo | None = None) -> Method:
    """Validate a name, a function, `module:function`, or a block with one of these as `name`."""
    block = dict(given) if isinstance(given, Mapping) else {"name": given}
    name = block.pop("name", None)
    if not (callable(name) or (isinstance(name, str) and ":" in name)):
        return choose(methods, "name", given, info)
    options = {"function": name, "label": block.pop("label", None), "arguments": block}
    return UserMethod.from_block(options, info)


MethodOption = Annotated[
    SerializeAsAny[Method], BeforeValidator(lambda given, info: choose_method(given, info))
]


def fit_method(
    method: Method | str | Callable[..., Any] | Mapping[str, Any],
    graph: GraphLike,
    *,
    missing: float = 0.0,
    seed: int = 0,
    network_map: AnyMap | None = None,
) -> Callable[[int, int], np.ndarray]:
    """Fit a method to the observed graph, and return `scores(source, target)`.

    That takes node positions and gives every node's score: the higher the better, and NaN for
    the two ends and for nodes that the method cannot rank.
    """
    graph = read_graph(graph)
    chosen = choose_method(method)
    if graph.directed and not chosen.follows_direction:
        raise direction_error(chosen)
    aligned = None if network_map is None else map_for_graph(network_map, graph)
    ranker = chosen.plan(Evidence(graph, missing, seed, graph.link_count, aligned))
    fitted = compute(ranker.fitted)

    def scores(source: int, target: int) -> np.ndarray:
        pair_seed = derive_seed(seed, "scores", source, target)
        found = np.array(ranker.score(fitted, source, target, pair_seed, **ranker.options), float)
        found[[source, target]] = np.nan
        return found

    return scores


def compute(described: Any) -> Any:
    """The value with each stage in it replaced by its result."""

    @cache
    def call(stage: Stage) -> Any:
        return stage.function(**substitute(stage.arguments, Stage, call))

    return substitute(described, Stage, call)
