"""Learning which pairs are missing links, by hiding links of the graph itself and finding them.

Trees tell the hidden links from drawn unlinked pairs, of which near ones are drawn more often, at a
known rate. By Bayes' rule, their odds times that rate are the share of all missing links that is
to be expected at a pair. The log of that share is the pair's *raw score*.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from tasks.embedding.likelihood.mapping import best_map
from tasks.embedding.likelihood.problem import Settings
from tasks.geometry.held_out import HIDDEN_SHARE, Ends, OpenPairs
from tasks.graph.damage import hidden_folds
from tasks.graph.graph import Graph
from tasks.links.calibration import Sample
from tasks.links.evidence import SIMPLE_SCORES, Evidence, affordable_steps
from tasks.links.pairs import draw_pairs, draw_rate
from tasks.links.trees import Trees, fit_trees
from tasks.support.errors import InputError
from tasks.support.randomness import derive_seed, stream
from tasks.support.threads import thread_map

FEWEST_LINKS = 5
# Rehearsals follow one another until this many links were hidden.
WANTED_LINKS, MOST_REHEARSALS, MOST_HIDDEN_LEARNT = 12_000, 10, 30_000
DRAWS_FOR_EACH_HIDDEN, FEWEST_DRAWS = 4, 200
MAP_DIM = 7
# Each set of trees leaves out one part of the pairs, on which it is then checked.
PARTS = 3
# The draws that show how raw scores are spread in the whole graph.
_RANKING_DRAWS_A_LINK, _FEWEST_RANKING_DRAWS, _MOST_RANKING_DRAWS = 15, 40_000, 200_000
# The real graph's best pairs are followed through every rehearsal, whose draws would miss most.
_FOLLOWED_SHARE, _FEWEST_FOLLOWED = 0.03, 500


@dataclass(frozen=True, eq=False)
class Model:
    open_pairs: OpenPairs
    evidence: Evidence
    trees: list[Trees]
    """A set for each part; none if the rehearsals met hardly any unlinked pair."""
    draws_a_link: float
    """The pairs that were drawn for each hidden link."""

    def raw(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        return self.raw_of(_describe(self.evidence, sources, targets))

    def raw_of(self, pairs: "_Described", parts: np.ndarray | None = None) -> np.ndarray:
        """By all sets of trees together, or by the one that left out each pair's part."""
        scores = np.log(self.draws_a_link * pairs.rates)
        for part, trees in enumerate(self.trees):
            if parts is None:
                scores += trees.log_odds(pairs.table) / PARTS
            else:
                scores[parts == part] += trees.log_odds(pairs.table[:, parts == part])
        return scores


class Rehearsed(NamedTuple):
    """Raw scores. Those of the rehearsals come from trees that have not seen their pair."""

    hidden: Sample
    """The hidden links, in the rehearsals."""
    unlinked: Sample
    """The pairs that the whole graph does not link, in the rehearsals."""
    real: Sample
    """The same pairs, in the whole graph."""
    simple: dict[str, tuple[np.ndarray, np.ndarray]]
    """By name, the simple scores of `hidden` and of `unlinked`."""

    def accuracy(self) -> pd.DataFrame:
        """`method, auc, average_precision` among all unlinked pairs: ours, then the simple scores
        from the best down."""
        own = self._accuracy(self.hidden.scores, self.unlinked.scores)
        simple = [(name, *self._accuracy(*scores)) for name, scores in self.simple.items()]
        rows = [("predict", *own), *sorted(simple, key=lambda row: -row[2])]
        return pd.DataFrame(rows, columns=["method", "auc", "average_precision"])

    def _accuracy(self, hidden: np.ndarray, unlinked: np.ndarray) -> tuple[float, float]:
        """A hidden link stands in the middle of those that it ties with."""
        right, wrong = (
            (sample.above(hidden) + sample.above(np.nextafter(hidden, np.inf))) / 2
            for sample in (
                replace(self.hidden, scores=hidden),
                replace(self.unlinked, scores=unlinked),
            )
        )
        # Precision counts the link itself, of which the mean over ties gave only half.
        right += 0.5
        return 1 - wrong.mean() / self.unlinked.weights.sum(), np.mean(right / (right + wrong))


class _Described(NamedTuple):
    """The last axis runs over pairs."""

    table: np.ndarray
    rates: np.ndarray
    """How often `draw_pairs` meets the pair, for each draw."""
    simple: np.ndarray
    """A row for each of `SIMPLE_SCORES`."""


def learn(graph: Graph, maps: bool | None, seed: int) -> tuple[Model, Rehearsed | None]:
    """By default, maps are made only for a graph that is too large for long walks."""
    if graph.link_count < FEWEST_LINKS:
        raise InputError(
            f"The graph has {graph.link_count} links, and learning needs {FEWEST_LINKS} or more."
        )
    open_pairs, steps = OpenPairs.of(graph), affordable_steps(graph)
    maps = not steps if maps is None else maps
    study = partial(_study, side=open_pairs.side, maps=maps, steps=steps)
    folds = hidden_folds(graph, HIDDEN_SHARE, WANTED_LINKS, MOST_REHEARSALS, stream(seed, "hidden"))
    learnt = min(int(folds[0].sum()), MOST_HIDDEN_LEARNT)
    draws = max(DRAWS_FOR_EACH_HIDDEN * learnt, FEWEST_DRAWS)
    # A node without links has none to hide, and would teach that such nodes never gain one.
    nodes, links = np.flatnonzero(graph.undirected().degrees), np.array(graph.links())

    def drawn(evidence: Evidence, count: int, random: np.random.Generator) -> Ends:
        return open_pairs.among(*draw_pairs(evidence.graph, evidence.plain, nodes, count, random))

    def rehearse(number: int) -> tuple[Evidence, _Described, np.ndarray, np.ndarray]:
        random, hide = stream(seed, "rehearsal", number), folds[number]
        evidence = study(graph.keep_links(~hide), seed=derive_seed(seed, "map", number))
        hidden = random.permutation(links[:, hide], axis=1)[:, :learnt]
        pairs = np.concatenate([hidden, drawn(evidence, draws, random)], axis=1)
        keys = open_pairs.graph.pair_keys(*pairs)
        return evidence, _describe(evidence, *pairs), keys, np.arange(len(keys)) < learnt

    thinner, described, *more = zip(
        *thread_map(rehearse, range(len(folds)), "Rehearsing"), strict=True
    )
    rows, (keys, is_hidden) = _joined(described), map(np.concatenate, more)
    whole = study(graph, seed=derive_seed(seed, "map"))
    count = _RANKING_DRAWS_A_LINK * graph.link_count
    count = min(max(count, _FEWEST_RANKING_DRAWS), _MOST_RANKING_DRAWS)
    ranked = np.unique(open_pairs.graph.pair_keys(*drawn(whole, count, stream(seed, "ranks"))))
    parts = _parts(keys, is_hidden, stream(seed, "parts"))
    if len(set(parts[~is_hidden])) < PARTS or not len(ranked):
        return Model(open_pairs, whole, [], draws / learnt), None

    def fit(part: int) -> Trees:
        others = parts != part
        return fit_trees(rows.table[:, others], is_hidden[others], stream(seed, "trees", part))

    model = Model(open_pairs, whole, thread_map(fit, range(PARTS), "Learning"), draws / learnt)
    in_whole = _describe(whole, *np.divmod(ranked, graph.node_count))
    # Each distinct pair is weighted by one over its chance of being drawn at least once.
    real = Sample(model.raw_of(in_whole), -1 / np.expm1(-count * in_whole.rates))

    # A followed pair is scored by the trees that never saw it, and stands for itself alone.
    best = np.argsort(-real.scores)[: max(_FEWEST_FOLLOWED, int(_FOLLOWED_SHARE * len(ranked)))]
    followed, part_of = ranked[best], dict(zip(keys.tolist(), parts.tolist(), strict=True))
    own_parts = np.array([part_of.get(key, key % PARTS) for key in followed.tolist()])
    ends = np.divmod(followed, graph.node_count)
    again = _joined(thread_map(lambda evidence: _describe(evidence, *ends), thinner))
    scores, others = model.raw_of(rows, parts), ~is_hidden & ~np.isin(keys, followed)
    hidden = Sample(scores[is_hidden], np.full(is_hidden.sum(), folds[0].sum() / is_hidden.sum()))
    unlinked = Sample(
        np.append(scores[others], model.raw_of(again, np.tile(own_parts, len(folds)))),
        np.append(1 / (draws * rows.rates[others]), np.ones_like(again.rates)) / len(folds),
    )
    simple = {
        name: (own[is_hidden], np.append(own[others], extra))
        for name, own, extra in zip(SIMPLE_SCORES, rows.simple, again.simple, strict=True)
    }
    return model, Rehearsed(hidden, unlinked, real, simple)


def _parts(keys: np.ndarray, labels: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Each row's part. A pair that was drawn again stays in one, and each class is spread."""
    parts = np.zeros(len(keys), int)
    for kind in labels, ~labels:
        pairs, which = np.unique(keys[kind], return_inverse=True)
        parts[kind] = random.permutation(len(pairs))[which] % PARTS
    return parts


def _study(graph: Graph, side: np.ndarray | None, maps: bool, steps: int, seed: int) -> Evidence:
    settings = Settings(HIDDEN_SHARE, dim=MAP_DIM, trial=True)
    return Evidence(graph, best_map(graph, settings, seed) if maps else None, side, steps)


def _describe(evidence: Evidence, sources: np.ndarray, targets: np.ndarray) -> _Described:
    columns = evidence.of(sources, targets)
    return _Described(
        np.array(list(columns.values()), np.float32),
        draw_rate(evidence.graph, evidence.plain, columns),
        np.array([columns[name] for name in SIMPLE_SCORES.values()], np.float32),
    )


def _joined(described: Sequence[_Described]) -> _Described:
    return _Described(*map(np.hstack, zip(*described, strict=True)))
