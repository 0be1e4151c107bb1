"""What a link's weight means for paths: a length, a strength, or nothing.

A command's `--help` imports this file, so it imports the reader only when it is used.
"""

import logging
from dataclasses import replace
from typing import TYPE_CHECKING, Literal, Self

from pydantic import model_validator

from tasks.support.errors import InputError, option
from tasks.support.options import Options

if TYPE_CHECKING:
    from tasks.graph.graph import Graph
    from tasks.io.read import GraphLike

Meaning = Literal["lengths", "strengths", "hops"]

# The beginnings of the words that name a column in which more usually means closer.
_STRENGTH_WORDS = (
    "affinit", "amount", "bandwidth", "calls", "capacit", "citation", "conf", "cooccur", "corr",
    "cosine", "count", "evidence", "export", "flow", "flux", "freq", "import", "intensit",
    "jaccard", "likelihood", "messages", "migra", "nbr", "num", "overlap", "passenger", "prob",
    "rating", "reliab", "shared", "sim", "strength", "synap", "trade", "traffic", "trips", "trust",
    "volume", "votes",
)  # fmt: skip
_LENGTH_WORDS = {"time", "length", "distance", "dist", "cost", "delay", "latency", "hop", "hops"}


class Weights(Options):
    """How paths read a graph's weights, if the name of their column does not settle it."""

    lengths: bool = False
    """The weights are lengths, such as times or costs."""
    strengths: bool = False
    """The weights are strengths, such as confidences or flows: a link's length is 1 / weight."""
    hops: bool = False
    """Every link counts as one step, whatever its weight."""

    @model_validator(mode="after")
    def _one_meaning(self) -> Self:
        if self.lengths + self.strengths + self.hops > 1:
            choices = f"{option('lengths')}, {option('strengths')} and {option('hops')}"
            raise InputError(f"Give only one of {choices}.")
        return self

    @property
    def stated(self) -> Meaning | None:
        meanings: tuple[Meaning, ...] = ("lengths", "strengths", "hops")
        return next((meaning for meaning in meanings if getattr(self, meaning)), None)

    @property
    def merging(self) -> str | None:
        """Which weight a repeated link keeps. A path takes the shortest, or the strongest."""
        return "max" if self.strengths else "min" if self.lengths else None

    def read(self, source: "GraphLike") -> "Graph":
        """The graph with lengths for weights, or with none if every link counts the same."""
        from tasks.io.read import read_graph

        return with_lengths(read_graph(source), self.stated)


def with_lengths(graph: "Graph", stated: Meaning | None) -> "Graph":
    """As `Weights.read`, for a graph that is read already."""
    return as_lengths(graph, meaning_of(graph, stated))


def meaning_of(graph: "Graph", stated: Meaning | None) -> Meaning:
    """What was stated, or else what the column's name shows. The user is told, or asked."""
    if graph.weights is None:
        if stated in ("lengths", "strengths"):
            raise InputError(
                f"{option(stated)} needs weights. Name their column with "
                f"{option('weight', 'NAME')} when the graph is read."
            )
        return "hops"
    weights = f"the weights in {graph.weight_column!r}" if graph.weight_column else "the weights"
    meaning = stated or ("strengths" if graph.weights_are_confidence else "lengths")
    if not stated and meaning == "lengths" and _named_like_strength(graph.weight_column):
        raise InputError(
            f"Say what {weights} mean. If a higher one is a closer tie, give "
            f"{option('strengths', True)}; if it is a longer way, give {option('lengths', True)}. "
            f"{option('hops', True)} ignores them."
        )
    said = {
        "lengths": f"Reading {weights} as lengths: paths prefer low ones.",
        "strengths": f"Reading {weights} as strengths: a link's length is 1 / weight.",
        "hops": f"Counting hops, and ignoring {weights}.",
    }[meaning]
    other = option("strengths" if meaning == "lengths" else "lengths", True)
    logging.getLogger("geodesica").warning(said if stated else f"{said} {other} reverses that.")
    return meaning


def likely_meaning(graph: "Graph") -> Meaning:
    """What the column's name suggests, for a page on which the reader sees it and can change it."""
    if graph.weights is None:
        return "hops"
    strong = graph.weights_are_confidence or _named_like_strength(graph.weight_column)
    return "strengths" if strong else "lengths"


def usable_links(graph: "Graph", meaning: Meaning) -> "Graph":
    """A strength of 0 is no link."""
    weights = graph.link_weights()
    return (
        graph.keep_links(weights > 0) if weights is not None and meaning == "strengths" else graph
    )


def as_lengths(graph: "Graph", meaning: Meaning) -> "Graph":
    graph = usable_links(graph, meaning)
    if graph.weights is None or meaning == "lengths":
        return graph
    weights = 1 / graph.weights if meaning == "strengths" else None
    return replace(graph, weights=weights, weight_column="", weights_are_confidence=False)


def _named_like_strength(column: str) -> bool:
    from tasks.io.read import words_of

    words = words_of(column)
    likely = any(word.startswith(_STRENGTH_WORDS) or "score" in word for word in words)
    return likely and not _LENGTH_WORDS.intersection(words)
