"""What a ranking method is: a fit, made once per observed graph, and a score for each pair."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NamedTuple, TypeAlias

import numpy as np

from tasks.embedding.embedder import Embedder
from tasks.geometry.sides import AnyMap
from tasks.graph.graph import Graph
from tasks.support.errors import InputError
from tasks.support.input_file import InputFile
from tasks.support.options import Options
from tasks.support.randomness import derive_seed

# Where a map comes from. Only the control `true-geodesic` asks for the "true" coordinates.
MapSource: TypeAlias = Embedder | InputFile | AnyMap | Literal["true"]


@dataclass(frozen=True, eq=False)
class Observation:
    """All that a method may know."""

    graph: Graph
    """The observed links."""
    missing: float
    """The share of the network's links that is thought to be absent."""
    seed: int
    maps: Sequence[AnyMap] = ()
    """One for each of the method's `map_sources`."""


class Cost(NamedTuple):
    """Rough core seconds for the fit and for one pair, and the fit's peak bytes."""

    fit: float = 0.0
    pair: float = 0.0
    memory: float = 0.0


class Method(Options):
    """A way to rank nodes for a pair. `METHODS` in `tasks.paths.ranking` lists the subclasses."""

    label: str | None = None
    """What tables and figures call the method. By default, its name and the options given."""

    kind: ClassVar[str] = "own"
    """The name by which users choose it."""
    follows_direction: ClassVar[bool] = True
    worth_keeping: ClassVar[bool] = False
    """Whether a fit costs more to make again than to store."""

    def map_sources(self, usual: MapSource | None) -> list[MapSource]:
        """The maps that it needs. `usual` is what the user chose for all methods, if anything."""
        return []

    @property
    def fits(self) -> bool:
        return type(self).fit is not Method.fit

    def fit(self, seen: Observation) -> Any:
        """What every pair's `score` shares."""

    def score(self, seen: Observation, fitted: Any, source: int, target: int, seed: int) -> Any:
        """A float for every node, by position: the higher the better, and NaN for unranked."""
        raise NotImplementedError

    def seeking_shortest(self) -> "Method":
        """The method, told that every node on a shortest path counts. Its fit stays valid."""
        return self

    def cost(self, links: float, missing: float) -> Cost:
        """For an observed graph of about so many links."""
        return Cost(pair=links * 3e-8)

    @property
    def has_ready_map(self) -> bool:
        """Whether it ranks by a map in a file, which no later hiding of links can reach."""
        return any(isinstance(source, InputFile) for source in self.map_sources(None))

    def given_options(self) -> dict[str, Any]:
        chosen = self.model_fields_set - {"label"}
        return {key: value for key, value in self if key in chosen and value is not None}

    def name_without(self, *options: str) -> str:
        given = self.given_options().items()
        shown = (f"{key}={_shown(value)}" for key, value in given if key not in options)
        return self.label or " ".join([self.kind, *shown])

    def __str__(self) -> str:
        return self.name_without()


def check_methods_for(methods: Sequence[Method], directed: bool) -> None:
    """Refuse, before any work, methods that cannot be told apart or cannot follow direction."""
    for label, count in Counter(map(str, methods)).items():
        if count > 1:
            raise InputError(f"{label!r} is listed twice. Give each its own 'label'.")
    for method in methods:
        if directed and not method.follows_direction:
            raise InputError(
                f"The method {str(method)!r} cannot follow link direction. Read the graph as "
                "undirected, or choose another, such as completion, geodesic or network."
            )


def map_seed(seed: int, number: int) -> int:
    """The seed of a method's map, equal for all methods so that they share it."""
    return derive_seed(seed, "map", number)


def pair_scores(source: int, target: int, method: Method, fitted: Any, **known: Any) -> np.ndarray:
    """Every node's score for one pair, NaN for its ends. `known` makes the `Observation`."""
    seen = Observation(**known)
    seed = derive_seed(seen.seed, "scores", source, target)
    scores = np.array(method.score(seen, fitted, source, target, seed), float)
    scores[[source, target]] = np.nan
    return scores


def _shown(option: object) -> str:
    return f"{option:g}" if isinstance(option, float) else str(getattr(option, "__name__", option))
