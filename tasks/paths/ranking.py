"""Choosing a ranking method by name, and fitting it to a graph."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator, Field, SerializeAsAny, ValidationInfo

from tasks.embedding.embedder import Embedder
from tasks.embedding.hyperbolic import AS_IN_PAPERS
from tasks.geometry.map_files import load_map
from tasks.geometry.sides import AnyMap, largest_component_of, true_map
from tasks.graph.damage import hide_coordinates
from tasks.graph.graph import Graph
from tasks.paths.completion.method import Completion, Cuts
from tasks.paths.link_methods import Commute, Degree, Network, NetworkDegree, RandomWalk
from tasks.paths.map_methods import (
    DeepWalk,
    Euclidean,
    ExactGeodesic,
    Geodesic,
    Mds,
    Node2Vec,
    TrueGeodesic,
)
from tasks.paths.method import (
    MapSource,
    Method,
    Observation,
    check_methods_for,
    map_seed,
    pair_scores,
)
from tasks.paths.user_method import UserMethod
from tasks.protocol.user_call import is_own
from tasks.support.errors import InputError, suggestion
from tasks.support.input_file import InputFile

METHODS: dict[str, type[Method]] = {
    method.kind: method
    for method in (
        *(Completion, Cuts),
        *(Degree, Network, NetworkDegree, RandomWalk, Commute),
        *(Geodesic, ExactGeodesic, TrueGeodesic, Euclidean, Mds, Node2Vec, DeepWalk),
    )
}


def choose_method(given: Any, info: ValidationInfo | None = None) -> Method:
    """Validate a name, a function, `module:function`, or a block with one of these as `name`.

    Within a study, the method also takes those of the study's `method` options that it has.
    """
    if isinstance(given, Method):
        return given
    block = dict(given) if isinstance(given, Mapping) else {"name": given}
    name, shared = block.get("name"), (info and info.data and info.data.get("method")) or {}
    if is_own(name):
        taken = UserMethod.options_among(shared, block, info)
        method: Any = UserMethod.from_written(block | taken, info)
    elif str(name).casefold() in METHODS:
        kind = METHODS[block.pop("name").casefold()]
        taken = {key: value for key, value in shared.items() if key in kind.model_fields}
        method = kind.from_block(block | taken, info)
    else:
        raise InputError(
            f"unknown method {name or given!r}. {suggestion(name, METHODS)} Write your "
            "own as module:function, with no space, and options as {name: METHOD, OPTION: VALUE}."
        )
    return method.model_copy(update={"label": method.name_without(*taken)}) if taken else method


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
    return partial(
        pair_scores, **fit_ranker(choose_method(method), graph, missing, seed, network_map)
    )


def fit_ranker(
    chosen: Method, graph: Graph, missing: float, seed: int, network_map: AnyMap | None
) -> dict[str, Any]:
    """What `pair_scores` needs beside the pair."""
    check_methods_for([chosen], graph.directed)
    maps = [
        make_map(source, graph, missing, map_seed(seed, number))
        for number, source in enumerate(chosen.map_sources(network_map))
    ]
    seen = Observation(hide_coordinates(graph), missing, seed, maps)
    return {"method": chosen, "fitted": chosen.fit(seen), **vars(seen)}


def make_map(source: MapSource, graph: Graph, missing: float, seed: int) -> AnyMap:
    if isinstance(source, Embedder):
        return source.embed(hide_coordinates(graph), missing, seed, **AS_IN_PAPERS)
    if isinstance(source, str):
        return true_map(graph)
    given = load_map(source.local() if isinstance(source, InputFile) else source, graph)
    return largest_component_of(given)
