"""Learning which pairs are missing links, by rehearsing on links hidden from the graph itself."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.special import expit

from tasks.embedding.likelihood.mapping import best_map
from tasks.embedding.likelihood.problem import Settings
from tasks.geometry.held_out import Ends, OpenPairs
from tasks.geometry.sampling import has_links
from tasks.graph.damage import hidden_folds
from tasks.graph.graph import Graph
from tasks.links.calibration import AS_IT_IS, Calibration, Sample, calibrate
from tasks.links.evidence import Evidence, affordable_steps
from tasks.links.pairs import draw_pairs, draw_rate, shortlist
from tasks.support.errors import InputError
from tasks.support.learner import Learner, fit_learner
from tasks.support.progress import tracked
from tasks.support.randomness import derive_seed, stream
from tasks.support.threads import thread_map

FEWEST_LINKS = 5
HIDDEN_SHARE = 0.1
# Rehearsals follow one another until this many links were hidden.
WANTED_LINKS, MOST_REHEARSALS, MOST_HIDDEN_LEARNT = 6000, 10, 30_000
DRAWS_FOR_EACH_HIDDEN, FEWEST_DRAWS = 4, 200
MAP_DIM = 7
# Each set of trees leaves out one part of the pairs, on which the probabilities are then checked.
PARTS, _RANKING_DRAWS = 3, 40_000
CERTAIN, _SUREST_GUESS = 50.0, 0.99
_BATCH = 250_000


@dataclass(frozen=True, eq=False)
class Predictor:
    open_pairs: OpenPairs
    evidence: Evidence
    learners: list[Learner]
    """None at all if the rehearsals met hardly any unlinked pair."""
    links_at_even_odds: float
    """The missing links to expect at a pair with even odds, over the rate at which it is drawn."""
    calibration: Calibration = AS_IT_IS

    def score(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """The log-odds that a pair is a missing link; `CERTAIN` for a link of the graph, and its
        negative for a pair that cannot link."""
        graph = self.open_pairs.graph
        scores = np.where(has_links(graph, sources, targets), CERTAIN, -CERTAIN)
        asked = np.flatnonzero(self.open_pairs.holds(sources, targets))
        asked = asked[np.argsort(sources[asked], kind="stable")]
        for start in tracked(range(0, len(asked), _BATCH), "Scoring pairs"):
            batch = asked[start : start + _BATCH]
            scores[batch] = self.calibration.log_odds(self.raw(sources[batch], targets[batch])[0])
        return scores

    def likeliest(self, top: int, seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The sources, targets and scores of the best `top` unlinked pairs, the best first."""
        sources, targets = shortlist(self.open_pairs, top, seed)
        scores = self.score(sources, targets)
        best = np.argsort(-scores, kind="stable")[:top]
        return sources[best], targets[best], scores[best]

    def raw(self, sources: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The log of the missing links expected at each pair, and the rate at which it is drawn."""
        rows, rate = _described(self.evidence, sources, targets)
        odds = sum(each.log_odds(rows) for each in self.learners) / PARTS
        # Those are the odds against a drawn pair, and near pairs were drawn more often.
        return odds + np.log(self.links_at_even_odds * rate), rate


def probability_of(score: np.ndarray) -> np.ndarray:
    return np.where(np.abs(score) < CERTAIN, np.minimum(expit(score), _SUREST_GUESS), score > 0)


def fit_predictor(
    graph: Graph, *, missing: float = 0.1, maps: bool = True, seed: int = 0
) -> Predictor:
    """A predictor for a graph that lacks the share `missing` of its links."""
    if graph.link_count < FEWEST_LINKS:
        raise InputError(
            f"The graph has {graph.link_count} links, and learning needs {FEWEST_LINKS} or more."
        )
    open_pairs = OpenPairs.of(graph)
    folds = hidden_folds(graph, HIDDEN_SHARE, WANTED_LINKS, MOST_REHEARSALS, stream(seed, "hidden"))
    study = partial(_study, side=open_pairs.side, maps=maps, steps=affordable_steps(graph))
    learnt = min(int(folds[0].sum()), MOST_HIDDEN_LEARNT)
    draws = max(DRAWS_FOR_EACH_HIDDEN * learnt, FEWEST_DRAWS)
    # A node without links has none to hide, and would teach that such nodes never gain one.
    nodes, links = np.flatnonzero(graph.undirected().degrees), np.array(graph.links())

    def drawn(evidence: Evidence, count: int, random: np.random.Generator) -> Ends:
        return open_pairs.among(*draw_pairs(evidence.graph, evidence.plain, nodes, count, random))

    def rehearse(number: int) -> tuple[np.ndarray, ...]:
        random, hide = stream(seed, "rehearsal", number), folds[number]
        evidence = study(graph.keep_links(~hide), seed=derive_seed(seed, "map", number))
        hidden = random.permutation(links[:, hide], axis=1)[:, :learnt]
        pairs = np.concatenate([hidden, drawn(evidence, draws, random)], axis=1)
        keys = open_pairs.keys(*pairs)
        return *_described(evidence, *pairs), keys, np.arange(len(keys)) < learnt

    rehearsals = thread_map(rehearse, range(len(folds)), "Rehearsing")
    rows, rates, keys, labels = map(np.concatenate, zip(*rehearsals, strict=True))
    lacking = graph.link_count * missing / (1 - missing)
    evidence = study(graph, seed=derive_seed(seed, "map"))
    predictor = Predictor(open_pairs, evidence, [], lacking * draws / learnt)
    parts = _parts(keys, labels, stream(seed, "parts"))
    ranked = drawn(evidence, _RANKING_DRAWS, stream(seed, "ranks"))
    if len(set(parts[~labels])) < PARTS or not len(ranked[0]):
        return predictor

    scores = np.log(predictor.links_at_even_odds * rates)
    for part in tracked(range(PARTS), "Learning"):
        own, own_seed = parts == part, derive_seed(seed, "trees", part)
        learner = fit_learner(rows[~own], labels[~own], seed=own_seed, rate=0.06, smallest_leaf=40)
        scores[own] += learner.log_odds(rows[own])
        predictor.learners.append(learner)
    weights = 1 / (rates * draws * len(folds))
    hidden, unlinked = (Sample(scores[kind], weights[kind]) for kind in (labels, ~labels))
    raw, rate = predictor.raw(*ranked)
    real = Sample(raw, 1 / (rate * _RANKING_DRAWS))
    return replace(predictor, calibration=calibrate(hidden, unlinked, real, lacking))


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


def _described(
    evidence: Evidence, sources: np.ndarray, targets: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A row of evidence for each pair, and the rate at which the pair is drawn."""
    columns = evidence.of(sources, targets)
    rate = draw_rate(evidence.graph, evidence.plain, columns)
    return np.column_stack(list(columns.values())).astype(np.float32), rate
