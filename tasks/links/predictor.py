"""Learning which pairs are missing links, by rehearsing on links hidden from the graph itself."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from tasks.embedding.likelihood.mapping import best_map
from tasks.embedding.likelihood.problem import Settings
from tasks.geometry.sampling import has_links
from tasks.graph.graph import Graph
from tasks.links.evidence import Columns, Evidence, affordable_steps
from tasks.links.pairs import OpenPairs, draw_pairs, draw_rate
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
CERTAIN, _SUREST_GUESS = 50.0, 0.99
_BATCH = 250_000


@dataclass(frozen=True, eq=False)
class Predictor:
    open_pairs: OpenPairs
    evidence: Evidence
    learner: Learner | None
    """Absent if the rehearsals met no unlinked pair."""
    draws_for_each_link: float
    missing: float

    def score(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """The log of the missing links expected at a pair; `CERTAIN` for a link of the graph, and
        its negative for a pair that cannot link."""
        graph = self.open_pairs.graph
        scores = np.where(has_links(graph, sources, targets), CERTAIN, -CERTAIN)
        asked = np.flatnonzero(self.open_pairs.holds(sources, targets))
        asked = asked[np.argsort(sources[asked], kind="stable")]
        for start in tracked(range(0, len(asked), _BATCH), "Scoring pairs"):
            batch = asked[start : start + _BATCH]
            scores[batch] = self._score(sources[batch], targets[batch])
        return scores

    def likeliest(self, top: int, seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The sources, targets and scores of the best `top` unlinked pairs, the best first."""
        sources, targets = self.open_pairs.shortlist(top, seed)
        scores = self.score(sources, targets)
        best = np.argsort(-scores, kind="stable")[:top]
        return sources[best], targets[best], scores[best]

    def _score(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        graph, columns = self.evidence.graph, self.evidence.of(sources, targets)
        lacking = graph.link_count * self.missing / (1 - self.missing)
        rate = draw_rate(graph, self.evidence.plain, columns)
        odds = 0 if self.learner is None else self.learner.log_odds(_table(columns))
        # Those are the odds against a drawn pair, and near pairs were drawn more often.
        return odds + np.log(lacking * self.draws_for_each_link * rate)


def probability_of(score: np.ndarray) -> np.ndarray:
    """The expected number of links, bent smoothly so as to stay below 1."""
    guessed = np.minimum(np.tanh(np.exp(score)), _SUREST_GUESS)
    return np.where(np.abs(score) < CERTAIN, guessed, score > 0)


def fit_predictor(
    graph: Graph, *, missing: float = 0.1, maps: bool = True, seed: int = 0
) -> Predictor:
    """A predictor for a graph that lacks the share `missing` of its links."""
    if graph.link_count < FEWEST_LINKS:
        raise InputError(
            f"The graph has {graph.link_count} links, and learning needs {FEWEST_LINKS} or more."
        )
    open_pairs = OpenPairs.of(graph)
    size = max(round(HIDDEN_SHARE * graph.link_count), 1)
    count = min(-(-WANTED_LINKS // size), MOST_REHEARSALS, graph.link_count // size)
    turn = stream(seed, "hidden").permutation(graph.link_count) // size
    study = partial(_study, side=open_pairs.side, maps=maps, steps=affordable_steps(graph))
    learnt = min(size, MOST_HIDDEN_LEARNT)
    draws = max(DRAWS_FOR_EACH_HIDDEN * learnt, FEWEST_DRAWS)
    # A node without links has none to hide, and would teach that such nodes never gain one.
    nodes, links = np.flatnonzero(graph.undirected().degrees), np.array(graph.links())

    def rehearse(number: int) -> tuple[np.ndarray, np.ndarray]:
        random, hide = stream(seed, "rehearsal", number), turn == number
        evidence = study(graph.keep_links(~hide), seed=derive_seed(seed, "map", number))
        hidden = random.permutation(links[:, hide], axis=1)[:, :learnt]
        drawn = open_pairs.among(*draw_pairs(evidence.graph, evidence.plain, nodes, draws, random))
        rows = _table(evidence.of(*np.concatenate([hidden, drawn], axis=1)))
        return rows, np.arange(len(rows)) < learnt

    rehearsals = thread_map(rehearse, range(count), "Rehearsing")
    rows, labels = map(np.concatenate, zip(*rehearsals, strict=True))
    learner = (
        None if labels.all() else fit_learner(rows, labels, seed=seed, rate=0.06, smallest_leaf=40)
    )
    evidence = study(graph, seed=derive_seed(seed, "map"))
    return Predictor(open_pairs, evidence, learner, draws / learnt, missing)


def _study(graph: Graph, side: np.ndarray | None, maps: bool, steps: int, seed: int) -> Evidence:
    settings = Settings(HIDDEN_SHARE, dim=MAP_DIM, trial=True)
    return Evidence(graph, best_map(graph, settings, seed) if maps else None, side, steps)


def _table(columns: Columns) -> np.ndarray:
    return np.column_stack(list(columns.values())).astype(np.float32)
