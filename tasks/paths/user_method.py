"""A user's own ranking method or embedder, named as `module:function`."""

import inspect
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import BeforeValidator, PlainSerializer, ValidationInfo

from tasks.errors import InputError
from tasks.graph.graph import Graph
from tasks.paths.method import Evidence, Method, Ranker
from tasks.protocol.user_function import import_function


def _imported(given: Any, info: ValidationInfo) -> Any:
    if callable(given):
        return given
    if not (isinstance(given, str) and ":" in given):
        raise InputError(f"write a function as module:function, not {given!r}.")
    context = info.context or {}
    return import_function(given, context.get("folder", Path()), context.get("live", {}).get(given))


def reference(function: Callable[..., Any]) -> str:
    return f"{function.__module__}:{getattr(function, '__name__', type(function).__name__)}"


UserFunction = Annotated[Callable[..., Any], BeforeValidator(_imported), PlainSerializer(reference)]


class UserMethod(Method):
    function: UserFunction
    """`function(graph, source, target, **arguments)`, on the observed graph and node positions.

    It returns a score for each node, or a dict or Series of scores by label. Higher is better.
    A parameter named `seed` gets the pair's own seed.
    """
    arguments: dict[str, Any]

    def plan(self, evidence: Evidence) -> Ranker:
        return Ranker(
            evidence.graph, score, {"function": self.function, "arguments": self.arguments}
        )

    def __str__(self) -> str:
        given = (f"{key}={value}" for key, value in self.arguments.items())
        return self.label or " ".join([reference(self.function), *given])


def score(
    graph: Graph,
    source: int,
    target: int,
    seed: int,
    function: Callable[..., Any],
    arguments: Mapping[str, Any],
) -> np.ndarray:
    if "seed" in inspect.signature(function).parameters:
        # 32 bits, which every library accepts.
        arguments = {"seed": seed % 2**32, **arguments}
    found = function(graph, source, target, **arguments)
    if isinstance(found, Mapping | pd.Series):
        by_label = pd.Series(found, dtype=float)
        found = np.full(graph.node_count, np.nan)
        found[graph.positions(by_label.index)] = by_label
    if np.shape(found) != (graph.node_count,):
        raise InputError(
            f"{reference(function)} returned shape {np.shape(found)}. Return one score for each "
            f"of the {graph.node_count:,} nodes, or a dict of scores by label."
        )
    return np.asarray(found, float)
