"""Choosing a ranking method by name, and using it in this process, without a campaign."""

from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator, Field, SerializeAsAny, ValidationInfo

from tasks.geometry.map_files import load_map
from tasks.geometry.sides import AnyMap
from tasks.graph.graph import Graph
from tasks.paths import methods
from tasks.paths.method import Evidence, Method, check_methods_for, pair_scores
from tasks.paths.other_maps import hide_coordinates, true_map
from tasks.paths.user_method import UserMethod
from tasks.protocol.stages import Stage, stage, substitute
from tasks.support.errors import InputError, suggestion
from tasks.support.options import choose, names_in


def choose_method(given: Any, info: ValidationInfo | None = None) -> Method:
    """Validate a name, a function, `module:function`, or a block with one of these as `name`."""
    block = dict(given) if isinstance(given, Mapping) else {"name": given}
    name = block.pop("name", None)
    if callable(name) or (isinstance(name, str) and ":" in name):
        options = {"function": name, "label": block.pop("label", None), "arguments": block}
        return UserMethod.from_block(options, info)
    if not isinstance(given, Method) and str(name).casefold() not in names_in(methods):
        raise InputError(
            f"unknown method {name or given!r}. {suggestion(name, names_in(methods))} Write your "
            "own as module:function, with no space, and options as {name: METHOD, OPTION: VALUE}."
        )
    return choose(methods, "name", given, info)


MethodOption = Annotated[
    SerializeAsAny[Method], BeforeValidator(lambda given, info: choose_method(given, info))
]
Methods = Annotated[tuple[MethodOption, ...], Field(min_length=1, validate_default=True)]


def fit_method(
    method: Method | str | Callable[..., Any] | Mapping[str, Any],
    graph: Graph,
    *,
    missing: float = 0.0,
    seed: int = 0,
    network_map: AnyMap | None = None,
) -> Callable[[int, int], np.ndarray]:
    """Fit a method to the observed graph, and return `scores(source, target)`.

    That takes node positions and gives every node's score: the higher the better, and NaN for
    the two ends and for nodes that the method cannot rank.
    """
    chosen = choose_method(method)
    check_methods_for([chosen], graph.directed)
    aligned = None if network_map is None else load_map(network_map, graph)
    seen, truth = hide_coordinates(graph), stage(true_map, graph=graph)
    ranker = chosen.plan(Evidence(seen, missing, seed, graph.link_count, aligned, truth))
    return partial(pair_scores, **compute(ranker.arguments(seed)))


def compute(described: Any) -> Any:
    """The value with each stage in it replaced by its result."""

    @cache
    def call(stage: Stage) -> Any:
        return stage.function(**substitute(stage.arguments, Stage, call))

    return substitute(described, Stage, call)
