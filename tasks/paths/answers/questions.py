"""The pairs that a user asks about, and what the links say of each."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from tasks.graph.graph import Graph, find_labels, unknown_node
from tasks.io.pairs import Pairs, listed_pairs
from tasks.paths.trials import Trials
from tasks.support.errors import InputError

# Looking for close matches reads every label, so a batch full of unknown ones gets only a few.
_MOST_SUGGESTIONS = 10


@dataclass(frozen=True)
class Question:
    source: Hashable
    target: Hashable
    positions: tuple[int, int]
    obstacle: str | None
    """A sentence that says why there is no answer."""


def basis_of(observed: Trials, source: int, target: int, has_link: np.ndarray) -> str:
    """What an answer rests on, from most to least: `joined`, `apart`, `one-end` or `no-end`."""
    if has_link[source] and has_link[target]:
        return "joined" if observed.joins(source, target) else "apart"
    return "one-end" if has_link[source] or has_link[target] else "no-end"


def answerable(graph: Graph, pairs: Pairs) -> list[tuple[Hashable, Hashable]]:
    """The pairs as a list. If every one has an unknown label, that is an error."""
    listed = listed_pairs(pairs)
    ends = [end for pair in listed for end in pair]
    unknown = find_labels(ends, graph.labels) < 0
    if listed and unknown.reshape(-1, 2).any(axis=1).all():
        raise InputError(unknown_node(ends[unknown.argmax()], graph.labels))
    return listed


def questions(graph: Graph, pairs: Pairs) -> list[Question]:
    """Each distinct pair once, in order."""
    listed = answerable(graph, pairs)
    ends = [end for pair in listed for end in pair]
    found = find_labels(ends, graph.labels)
    unknown = list(dict.fromkeys(ends[place] for place in np.flatnonzero(found < 0)))
    absent = {label: f"There is no node {label!r}." for label in unknown}
    absent |= {label: unknown_node(label, graph.labels) for label in unknown[:_MOST_SUGGESTIONS]}
    asked = {}
    for given, (source, target) in zip(listed, found.reshape(-1, 2).tolist(), strict=True):
        obstacle: str | None
        if min(source, target) < 0:
            names, obstacle = (given[0], given[1]), absent[given[0] if source < 0 else given[1]]
        else:
            names = graph.labels[source], graph.labels[target]
            obstacle = "The two ends are the same node." if source == target else None
        asked[names] = Question(*names, (source, target), obstacle)
    return list(asked.values())
