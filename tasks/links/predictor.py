"""The probability that a pair is a missing link, and the missing share that it rests on."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from tasks.geometry.held_out import Ends
from tasks.geometry.sampling import has_links
from tasks.graph.graph import Graph, find_labels
from tasks.links.calibration import (
    USUAL_SHARE,
    Calibration,
    Sample,
    calibrate,
    most_lacking,
    plausible_lacking,
)
from tasks.links.rehearsal import MOST_HIDDEN_LEARNT, Model, Rehearsed, learn
from tasks.support.arrays import first_of_each
from tasks.support.errors import InputError, option
from tasks.support.progress import tracked
from tasks.support.randomness import stream

CERTAIN, _SUREST_GUESS = 50.0, 0.99
_BATCH = 250_000


@dataclass(frozen=True, eq=False)
class Predictor:
    model: Model
    rehearsed: Rehearsed | None
    """None if the rehearsals met hardly any unlinked pair."""
    calibration: Calibration
    lacking: np.ndarray
    """The numbers of missing links that were weighed, all equally, in rising order."""
    most_lacking: float
    """More would be implausible, if links are missing at random."""

    def log_odds(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """The rows of `Calibration.log_odds`, with `CERTAIN` for a link of the graph, and its
        negative for a pair that cannot link."""
        open_pairs = self.model.open_pairs
        odds = np.where(has_links(open_pairs.graph, sources, targets), CERTAIN, -CERTAIN)
        odds = np.tile(odds, (3, 1))
        asked = np.flatnonzero(open_pairs.holds(sources, targets))
        odds[:, asked] = self.calibration.log_odds(self._raw(sources[asked], targets[asked]))
        return odds

    def score(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        return self.log_odds(sources, targets)[0]

    def likeliest(self, pairs: Ends, top: int) -> tuple[Ends, np.ndarray]:
        """The best `top` of those `pairs` that could be missing, once each, with `log_odds`."""
        open_pairs = self.model.open_pairs
        sources, targets = open_pairs.among(*pairs)
        first = first_of_each(open_pairs.graph.pair_keys(sources, targets))
        sources, targets = sources[first], targets[first]
        raw = self._raw(sources, targets)
        best = np.argsort(-raw, kind="stable")[:top]
        return (sources[best], targets[best]), self.calibration.log_odds(raw[best])

    def _raw(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        raw, order = np.empty(len(sources)), np.argsort(sources, kind="stable")
        for start in tracked(range(0, len(order), _BATCH), "Scoring pairs"):
            batch = order[start : start + _BATCH]
            raw[batch] = self.model.raw(sources[batch], targets[batch])
        return raw


def probability_of(score: np.ndarray) -> np.ndarray:
    return np.where(np.abs(score) < CERTAIN, np.minimum(expit(score), _SUREST_GUESS), score > 0)


def fit_predictor(
    graph: Graph,
    *,
    missing: float | None = None,
    older: Graph | None = None,
    maps: bool | None = None,
    seed: int = 0,
) -> Predictor:
    """A predictor for a graph that lacks the share `missing` of its links, if that is known.

    With `older`, the links that the graph has gained since then take the hidden links' place in
    the calibration, and as many again are taken to be missing unless `missing` says otherwise.
    """
    gained = None if older is None else _gained(graph, older)
    model, rehearsed = learn(graph, maps, seed)
    share = USUAL_SHARE if missing is None else missing
    lacking = np.array([graph.link_count * share / (1 - share)])
    if rehearsed is None:
        return Predictor(model, None, Calibration.as_it_is(lacking[0]), lacking, np.inf)
    found, unlinked, real, _ = rehearsed
    if older is not None and gained is not None:
        found, unlinked = _came_true(older, gained, maps, seed)
        lacking = np.array([float(len(gained[0]))]) if missing is None else lacking
        return Predictor(
            model, rehearsed, calibrate(found, unlinked, real, lacking), lacking, np.inf
        )
    bound = most_lacking(found, unlinked)
    if missing is None:
        lacking = plausible_lacking(bound, found, real, graph.link_count)
    most = bound.links * np.exp(3 * bound.error)
    return Predictor(model, rehearsed, calibrate(found, unlinked, real, lacking), lacking, most)


def _gained(graph: Graph, older: Graph) -> Ends:
    """The new links between nodes that had links in `older`, by their positions there."""
    if graph.directed != older.directed:
        raise InputError(f"Read the graph and the {option('older')} one with the same options.")
    ends = find_labels(graph.labels, older.labels)[np.array(graph.links())]
    known = np.append(older.undirected().degrees > 0, False)
    ends = ends[:, known[ends].all(axis=0)]
    new = ~has_links(older, *ends)
    if new.all() or not new.any():
        raise InputError(
            f"The {option('older')} graph has {'none' if new.all() else 'all'} of the newer one's "
            "links between its nodes. It must be the earlier of the two, with the same labels."
        )
    return ends[0, new], ends[1, new]


def _came_true(older: Graph, gained: Ends, maps: bool | None, seed: int) -> tuple[Sample, Sample]:
    """What `older` alone made of the links that were gained, and of all its unlinked pairs."""
    model, rehearsed = learn(older, maps, seed)
    if rehearsed is None:
        raise InputError(f"The {option('older')} graph has too few unlinked pairs to learn from.")
    some = stream(seed, "gained").permutation(np.array(gained), axis=1)[:, :MOST_HIDDEN_LEARNT]
    scores = model.raw(*some)
    return Sample(scores, np.ones(len(scores))), rehearsed.real
