"""A user's own ranking method or embedder, named as `module:function`."""

import inspect
import random
from collections.abc import Callable, Mapping
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd
from pydantic import (
    AfterValidator,
    BeforeValidator,
    PlainSerializer,
    ValidationInfo,
    model_validator,
)

from tasks.graph.graph import Graph, find_labels
from tasks.graph.two_way import index_links
from tasks.paths.method import Evidence, Method, Ranker
from tasks.protocol.user_function import campaign_function
from tasks.support.errors import InputError


def _imported(given: Any, info: ValidationInfo) -> Any:
    if callable(given):
        return given
    if not (isinstance(given, str) and ":" in given):
        raise InputError(f"write a function as module:function, not {given!r}.")
    return campaign_function(given, info.context or {})


def reference(function: Callable[..., Any]) -> str:
    return f"{function.__module__}:{getattr(function, '__name__', type(function).__name__)}"


UserFunction = Annotated[Callable[..., Any], BeforeValidator(_imported), PlainSerializer(reference)]


def check_call(function: Callable[..., Any], /, *positional: str, **options: Any) -> None:
    """Refuse, before any work, a function that cannot take these arguments."""
    try:
        inspect.signature(function).bind(*positional, **_seed_for(function, 0) | options)
    except TypeError as error:
        call = ", ".join([*positional, *(f"{name}=..." for name in options)])
        raise InputError(
            f"{reference(function)} cannot be called with ({call}): {error}."
        ) from None


def _takes_a_graph(function: Callable[..., Any]) -> Callable[..., Any]:
    check_call(function, "graph")
    return function


Embedder = Annotated[UserFunction, AfterValidator(_takes_a_graph)]


def call_seeded(function: Callable[..., Any], seed: int, /, *given: Any, **options: Any) -> Any:
    """Call a user's function so that it repeats, even if it draws from the global generators."""
    # 32 bits, which every library accepts.
    seed %= 2**32
    states = random.getstate(), np.random.get_state()  # noqa: NPY002
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002
    try:
        found = function(*given, **_seed_for(function, seed) | options)
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])  # noqa: NPY002
    if found is None:
        raise InputError(f"{reference(function)} returned nothing. Does it lack a 'return'?")
    return found


def as_numbers(found: Any, function: Callable[..., Any], wanted: str) -> np.ndarray:
    try:
        return np.asarray(found, float)
    except (TypeError, ValueError):
        name = reference(function)
        raise InputError(f"{name} did not return an array of numbers. Return {wanted}.") from None


def check_points(points: np.ndarray, function: Callable[..., Any]) -> None:
    """Refuse an embedder's rows of coordinates if they would only score 0."""
    if np.isinf(points).any():
        raise InputError(f"{reference(function)} returned infinity. Give an unplaced node NaN.")
    if np.isnan(points).any(axis=1).all():
        raise InputError(f"{reference(function)} placed no node: each has NaN as a coordinate.")


def _seed_for(function: Callable[..., Any], seed: int) -> dict[str, int]:
    if "seed" not in inspect.signature(function).parameters:
        return {}
    # A partial's own seed stands, as one in the method's block does.
    return {"seed": getattr(inspect.unwrap(function), "keywords", {}).get("seed", seed)}


class UserMethod(Method):
    function: UserFunction
    """`function(graph, source, target, **arguments)`, on the observed graph and node positions.

    It returns a score for each node, or a dict or Series of scores by label. Higher is better.
    A parameter named `seed` gets the pair's own seed.
    """
    arguments: dict[str, Any]

    @model_validator(mode="after")
    def _callable(self, info: ValidationInfo) -> Self:
        # A campaign in Python has had each of its functions replaced by a name.
        live = (info.context or {}).get("live", {})
        for key, value in self.arguments.items():
            if isinstance(value, str) and value in live:
                raise InputError(
                    f"the option {key!r} cannot be a function. "
                    f"Give the method as functools.partial(FUNCTION, {key}=...)."
                )
        check_call(self.function, "graph", "source", "target", **self.arguments)
        return self

    def plan(self, evidence: Evidence) -> Ranker:
        return Ranker(
            evidence.graph, score, {"function": self.function, "arguments": self.arguments}
        )

    def __str__(self) -> str:
        given = (f"{key}={value}" for key, value in self.arguments.items())
        return self.label or " ".join([reference(self.function).removeprefix("__main__:"), *given])


def score(
    graph: Graph,
    source: int,
    target: int,
    seed: int,
    function: Callable[..., Any],
    arguments: Mapping[str, Any],
) -> np.ndarray:
    found, name = (
        call_seeded(function, seed, graph, source, target, **arguments),
        reference(function),
    )
    wanted = f"one score for each of the {graph.node_count:,} nodes, or a dict of scores by label"
    if isinstance(found, Mapping | pd.Series):
        labels = list(found.keys())
        nodes, scores = find_labels(labels, graph.labels), np.full(graph.node_count, np.nan)
        if (nodes < 0).any():
            raise InputError(
                f"{name} gave a score to {labels[nodes.argmin()]!r}, which is no node's label. "
                "Key scores by graph.labels[position], or return an array in node order."
            )
        scores[nodes] = as_numbers([value for _, value in found.items()], function, wanted)
        return scores
    scores = as_numbers(found, function, wanted)
    if scores.shape != (graph.node_count,):
        raise InputError(f"{name} returned shape {scores.shape}. Return {wanted}.")
    if np.isnan(scores).all() and np.isfinite(index_links(graph).hops_via(source, target)[source]):
        raise InputError(
            f"{name} returned only NaN for {graph.labels[source]!r} and {graph.labels[target]!r}, "
            "which a path joins. If it is meant to have no answer there, return {}."
        )
    return scores
