"""What a ranking method is: a fit, made once per observed graph, and a score for each pair."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from tasks.geometry.sides import AnyMap
from tasks.graph.graph import Graph
from tasks.protocol.stages import Stage
from tasks.support.errors import InputError
from tasks.support.options import Options
from tasks.support.randomness import derive_seed


@dataclass(frozen=True)
class Evidence:
    """All that a method may know."""

    graph: Stage | Graph
    """The observed links. Treat it as a stage's argument: in a campaign it does not exist yet."""
    missing: float
    """The share of the network's links that is thought to be absent."""
    seed: int
    links: float
    """Roughly how many links were observed, for estimates of cost."""
    map: AnyMap | None = None
    """A ready map in the graph's node order, to use instead of embedding."""
    true_map: Stage | None = None
    """For the control `true-geodesic` alone: `graph` does not carry the true coordinates."""


@dataclass(frozen=True)
class Ranker:
    """A method's work, described and not yet done.

    `score(fitted, source, target, seed, **options)` is a module-level function. It takes node
    positions and returns a float for every node: the higher the better, NaN for unranked.
    The ends' own scores are ignored. `fitted` is a stage, a plain value, or a list of those.
    """

    fitted: Any
    score: Callable[..., np.ndarray]
    options: Mapping[str, Any] = field(default_factory=dict)
    seconds: float = 0.0
    """Roughly what one pair costs."""

    def arguments(self, seed: int) -> dict[str, Any]:
        """What `pair_scores` needs beside the pair, in the form of a stage's arguments."""
        options = dict(self.options)
        return {"fitted": self.fitted, "score": self.score, "options": options, "seed": seed}


class Method(Options):
    """Subclassed once per file of `tasks.paths.methods`; the file's name is the method's."""

    label: str | None = None
    """What tables and figures call the method. By default, its name and the options given."""

    follows_direction: ClassVar[bool] = True

    def plan(self, evidence: Evidence) -> Ranker:
        raise NotImplementedError

    @property
    def has_ready_map(self) -> bool:
        """Whether it ranks by a map in a file, which no later hiding of links can reach."""
        return False

    @property
    def kind(self) -> str:
        return type(self).__module__.rpartition(".")[2].replace("_", "-")

    def __str__(self) -> str:
        given = (
            f"{key}={_shown(value)}"
            for key, value in self
            if key in self.model_fields_set and value is not None
        )
        return self.label or " ".join([self.kind, *given])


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


def pair_scores(
    source: int,
    target: int,
    fitted: Any,
    score: Callable[..., np.ndarray],
    options: Mapping[str, Any],
    seed: int,
) -> np.ndarray:
    """Every node's score for one pair, NaN for its ends. The rest is `Ranker.arguments`."""
    pair_seed = derive_seed(seed, "scores", source, target)
    scores = np.array(score(fitted, source, target, pair_seed, **options), float)
    scores[[source, target]] = np.nan
    return scores


def _shown(option: object) -> str:
    return f"{option:g}" if isinstance(option, float) else str(getattr(option, "__name__", option))
