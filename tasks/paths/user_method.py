"""A user's own ranking method."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from pydantic import ValidationInfo

from tasks.embedding.embedder import EmbedderOption, Hyperbolic
from tasks.graph.graph import Graph, find_labels
from tasks.paths.link_methods import length_via
from tasks.paths.method import MapSource, Method, Observation
from tasks.protocol.user_call import UserCall, UserFunction, imported, parameters_of, with_options
from tasks.support.errors import InputError


class _Fit(UserCall):
    positional: ClassVar = ("graph",)
    offered: ClassVar = ("network_map", "missing")


class _Score(UserCall):
    positional: ClassVar = ("graph", "source", "target")
    offered: ClassVar = ("fitted", "network_map", "missing")


class UserMethod(Method, UserCall):
    """`function(graph, source, target)`, on the observed graph and node positions.

    It returns a score for each node, or a dict or Series of scores by label. Higher is better.
    """

    train: UserFunction | None = None
    """`function(graph)`, called once for each observed graph. Its result arrives as `fitted`."""
    embedder: EmbedderOption | None = None

    @staticmethod
    def options_among(
        shared: Mapping[str, Any], block: Mapping[str, Any], info: ValidationInfo | None
    ) -> dict[str, Any]:
        """Those of the options that a function of the written block names."""
        functions = [block[key] for key in ("name", "train") if key in block] if shared else []
        named = {name for each in functions for name in parameters_of(imported(each, info))}
        return {key: value for key, value in shared.items() if key in named}

    def check(self) -> None:
        score, *trained = self._calls()
        if trained and not score.asks_for("fitted"):
            raise InputError(
                f"{self.name} needs a parameter 'fitted' to get the result of 'train'."
            )
        if not trained and score.asks_for("fitted"):
            raise InputError(f"{self.name} asks for 'fitted'. Add 'train: module:function' to it.")

    def map_sources(self, usual: MapSource | None) -> list[MapSource]:
        wanted = any(call.asks_for("network_map") for call in self._calls())
        return [self.embedder or usual or Hyperbolic()] if wanted else []

    @property
    def fits(self) -> bool:
        return self.train is not None

    def fit(self, seen: Observation) -> Any:
        if self.train is None:
            return None
        return self._calls()[1].call(seen.seed, seen.graph, **_offers(seen))

    def score(self, seen: Observation, fitted: Any, source: int, target: int, seed: int) -> Any:
        graph, offers = seen.graph, _offers(seen)
        found = self._calls()[0].call(seed, graph, source, target, fitted=fitted, **offers)
        wanted = (
            f"one score for each of the {graph.node_count:,} nodes, or a dict of scores by label"
        )
        if isinstance(found, Mapping | pd.Series):
            values = self.numbers([value for _, value in found.items()], wanted)
            return self._by_position(list(found.keys()), values, graph)
        scores = self.numbers(found, wanted)
        if scores.shape != (graph.node_count,):
            raise InputError(f"{self.name} returned shape {scores.shape}. Return {wanted}.")
        if np.isnan(scores).all() and np.isfinite(length_via(graph, source, target)[0]).any():
            raise InputError(
                f"{self.name} returned only NaN for {graph.labels[source]!r} and "
                f"{graph.labels[target]!r}, which a path joins. If it is meant to have no answer "
                "there, return {}."
            )
        return scores

    def name_without(self, *options: str) -> str:
        given = {key: value for key, value in self.given_options().items() if key not in options}
        return self.label or with_options(self.name, given)

    def given_options(self) -> dict[str, Any]:
        return self.arguments | ({"embedder": self.embedder} if self.embedder else {})

    def _calls(self) -> list[UserCall]:
        """The scoring function and any fit, each with the options that it names."""
        if self.train is None:
            return [_Score(function=self.function, called=self.called, arguments=self.arguments)]
        named, scored = parameters_of(self.train), parameters_of(self.function)
        given = self.arguments.items()
        rest = {key: value for key, value in given if key in scored or key not in named}
        return [
            _Score(function=self.function, called=self.called, arguments=rest),
            _Fit(
                function=self.train, arguments={key: value for key, value in given if key in named}
            ),
        ]

    def _by_position(self, labels: list[Any], values: np.ndarray, graph: Graph) -> np.ndarray:
        nodes, scores = find_labels(labels, graph.labels), np.full(graph.node_count, np.nan)
        if (nodes < 0).any():
            raise InputError(
                f"{self.name} gave a score to {labels[nodes.argmin()]!r}, which is no node's "
                "label. Key scores by graph.labels[position], or return an array in node order."
            )
        scores[nodes] = values
        return scores


def _offers(seen: Observation) -> dict[str, Any]:
    return {"missing": seen.missing, "network_map": next(iter(seen.maps), None)}
