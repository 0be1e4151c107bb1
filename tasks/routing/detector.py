"""A score learnt from clean routes and from attacks simulated on them, and its thresholds.

One model judges each link that the topology lacks, and another each AS that passes a route on.
Each gives the hop `ln(1 + odds of an attack)`. The origins are split into folds, and a route is
judged by trees that saw no real route to its origin. So the baseline's own scores are like those
of new routes, and can set the thresholds.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from tasks.routing.as_paths import AsPaths
from tasks.routing.attacks import Attack, World, simulate
from tasks.routing.evidence import (
    DIRECTIONS,
    LINK_CLUES,
    TRANSIT_CLUES,
    Clue,
    Hops,
    RouteEvidence,
    Usage,
    transits,
    unseen_links,
)
from tasks.routing.scoring import DEFAULT_THRESHOLD, Scorer, Scores
from tasks.routing.topology import UNSEEN
from tasks.support.learner import Forest, fit_learner
from tasks.support.randomness import derive_seed, stream

FEWEST_PATHS = 1000
FEWEST_UNSEEN_LINKS = 200

_FOLDS = 4
# How many paths of each attack the models learn from.
_FORGERIES: dict[Attack, int] = {
    "forged-link": 7000,
    "swapped-origin": 7000,
    "forged-middle": 2000,
    "near-forged-link": 1500,
    "near-swapped-origin": 1500,
}
_LEAKS: dict[Attack, int] = {"leak": 3000, "peer-leak": 3000}
_MOST_CLEAN_HOPS = 30_000
# The other hops of a leak count a little as clean, so that the alarm falls on the leaker.
_BYSTANDER_WEIGHT = 0.02
# Leaks stand out far more than forged links, so they need few of the false alarms.
_TRANSIT_SHARE = 0.1
# The detour only breaks ties.
_DETOUR_WEIGHT = 1e-6
_USUAL_HOPS = 12
# Attacks lengthen paths, so the same rate at every length would throw evidence away.
_MOST_TIMES_THE_RATE = 3
_EXPECTED_ALARMS_PER_GROUP = 10


class _Examples(NamedTuple):
    hops: Hops
    attack: bool
    weight: float = 1.0


@dataclass(frozen=True, eq=False)
class HopModel:
    """Trees for each fold of the origins, and a few `usual` clean hops to compare with."""

    describe: Callable[[Hops], pd.DataFrame]
    clues: tuple[Clue, ...]
    folds: np.ndarray
    forests: list[Forest]
    usual: np.ndarray

    def log_odds(self, hops: Hops) -> np.ndarray:
        return self._judge(self.describe(hops).to_numpy(), self.folds[hops.origins])

    def main_evidence(self, hops: Hops, numbers: np.ndarray) -> list[str]:
        """In words, the clue whose usual values would lower each hop's odds the most."""
        rows, folds = self.describe(hops), self.folds[hops.origins]
        repeated, many = np.repeat(rows.to_numpy(), len(self.usual), axis=0), len(self.usual)
        usual, without = np.tile(self.usual, (len(rows), 1)), []
        for clue in self.clues:
            mixed = np.where(rows.columns.isin(clue.columns), usual, repeated)
            without.append(self._judge(mixed, np.repeat(folds, many)).reshape(-1, many).mean(1))
        facts = rows.assign(here=numbers[hops.at], next=numbers[hops.at + 1]).to_dict("records")
        chosen = zip(np.argmin(without, axis=0), facts, strict=True)
        return [self.clues[clue].words.format(**fact) for clue, fact in chosen]

    def _judge(self, rows: np.ndarray, folds: np.ndarray) -> np.ndarray:
        odds = np.zeros(len(rows))
        for fold, forest in enumerate(self.forests):
            odds[folds == fold] = forest.log_odds(rows[folds == fold])
        return odds


@dataclass(frozen=True, eq=False)
class Detector:
    """Without a model of `links`, unseen links keep their default score.

    So do whole routes from other `observers` than the baseline's. What is usual depends on where
    one looks from, and the models would flag far too many of those.
    """

    evidence: RouteEvidence
    observers: np.ndarray
    links: HopModel | None
    transits: HopModel
    transit_shift: float = 0.0
    default_scale: float = 1.0

    def knows_observer(self, paths: AsPaths) -> np.ndarray:
        return np.isin(paths.observers, self.observers)

    def score(self, paths: AsPaths) -> Scores:
        return self._combined(paths, *self._terms(paths))

    def main_evidence(self, paths: AsPaths, scores: Scores, at: np.ndarray) -> np.ndarray:
        """For each of these hops, what speaks most against it; "" under the default score."""
        nodes, words = AsPaths(paths.offsets, scores.nodes), np.full(len(at), "", object)
        known = self.knows_observer(paths)[paths.owners[at]]
        link, carry = scores.link[at], scores.carry[at]
        unseen = known & (link > 0) & (link >= carry)
        words[unseen] = "such links are rare in the baseline"
        for model, chosen in ((self.links, unseen), (self.transits, known & (carry > link))):
            if model and chosen.any():
                hops = Hops.of(nodes, scores.relation, at[chosen])
                words[chosen] = model.main_evidence(hops, paths.numbers)
        return words

    def balanced(self, clean: AsPaths, false_alarms: float) -> "Detector":
        """With all terms on one scale: equal where each raises its share of the false alarms."""

        def level(scores: np.ndarray, share: float) -> float:
            return float(np.quantile(scores, 1 - share * false_alarms))

        plain, link, odds = self._terms(clean)
        of_links = level(clean.highest(link), 1 - _TRANSIT_SHARE)
        of_transits = level(clean.highest(odds, odds[np.isfinite(odds)].min()), _TRANSIT_SHARE)
        shifted = replace(self, transit_shift=of_links - of_transits)
        learnt = shifted._combined(clean, plain, link, odds).score
        return replace(shifted, default_scale=level(learnt, 1) / level(plain.score, 1))

    def _combined(
        self, paths: AsPaths, plain: Scores, link: np.ndarray, odds: np.ndarray
    ) -> Scores:
        known, scale = self.knows_observer(paths)[paths.owners], self.default_scale
        scores = replace(
            plain,
            link=np.where(known, link, scale * plain.link),
            carry=np.where(known, np.logaddexp(0, odds + self.transit_shift), scale * plain.carry),
            detour_weight=np.where(known, _DETOUR_WEIGHT, scale * plain.detour_weight),
        )
        return replace(scores, score=paths.highest(scores.of_hops()))

    def _terms(self, paths: AsPaths) -> tuple[Scores, np.ndarray, np.ndarray]:
        plain = self.evidence.scorer.score(paths)
        nodes = AsPaths(paths.offsets, plain.nodes)
        link, odds = np.zeros(len(plain.nodes)), np.full(len(plain.nodes), -np.inf)
        at = unseen_links(nodes, plain.relation)
        if self.links is None:
            link[at] = np.logaddexp(0, plain.link[at] + plain.carry[at])
        else:
            link[at] = np.logaddexp(0, self.links.log_odds(Hops.of(nodes, plain.relation, at)))
        at = transits(nodes)
        odds[at] = self.transits.log_odds(Hops.of(nodes, plain.relation, at))
        return plain, link, odds


def learn_detector(
    scorer: Scorer, clean: AsPaths, false_alarms: float, seed: int
) -> Detector | None:
    """From distinct paths that are on the map; None if they are too few, or allow no leak."""
    if len(clean) < FEWEST_PATHS:
        return None
    graph, scores = scorer.topology.graph, scorer.score(clean)
    nodes = AsPaths(clean.offsets, scores.nodes)
    evidence = RouteEvidence.of(scorer, Usage.of(nodes))
    world = World.of(graph, scorer.relations, nodes)
    folds, rng = stream(seed, "folds").integers(_FOLDS, size=graph.node_count), stream(seed, "hops")

    def usual(at: np.ndarray) -> _Examples:
        chosen = rng.permutation(at)[:_MOST_CLEAN_HOPS]
        return _Examples(Hops.of(nodes, scores.relation, chosen), attack=False)

    # Many paths cross one link, and would teach the trees that link and nothing else.
    links = rng.permutation(nodes.links())
    ends = pd.MultiIndex.from_arrays([scores.nodes[links], scores.nodes[links + 1]])
    links = links[~ends.duplicated()]
    unseen = links[scores.relation[links] == UNSEEN]

    examples = [usual(transits(nodes))]
    for hops in _attacks(evidence, world, _LEAKS, seed):
        # The topology would lack a real leaker's links as often as any others.
        around = np.append(hops.at - 1, hops.at)
        hops.relations[around[rng.random(len(around)) < len(unseen) / len(links)]] = UNSEEN
        examples += [_Examples(hops, True), _Examples(hops.bystanders(), False, _BYSTANDER_WEIGHT)]
    of_transits = _fit(
        evidence.of_transits, TRANSIT_CLUES, examples, folds, seed, trees=50, rate=0.2
    )
    if of_transits is None:
        return None
    of_links = None
    if len(unseen) >= FEWEST_UNSEEN_LINKS:
        forged = (_Examples(hops, True) for hops in _attacks(evidence, world, _FORGERIES, seed))
        examples = [usual(unseen), *forged]
        of_links = _fit(evidence.of_links, LINK_CLUES, examples, folds, seed, trees=120, rate=0.1)
    detector = Detector(evidence, np.unique(clean.observers), of_links, of_transits)
    return detector.balanced(clean, false_alarms)


def _attacks(
    evidence: RouteEvidence, world: World, counts: Mapping[Attack, int], seed: int
) -> Iterator[Hops]:
    """The attackers' hops. The baseline's routes to the origin of their real part do not count."""
    for attack, count in counts.items():
        made = simulate(world, attack, count, derive_seed(seed, attack))
        scores = evidence.scorer.score(made.paths)
        placed = ~np.isnan(scores.stretch)
        if placed.any():
            nodes = AsPaths(made.paths.offsets, scores.nodes)
            yield Hops(nodes, scores.relation, made.hops[placed], made.stock[placed])


def _fit(
    describe: Callable[[Hops], pd.DataFrame], clues: tuple[Clue, ...], examples: list[_Examples],
    folds: np.ndarray, seed: int, *, trees: int, rate: float,
) -> HopModel | None:  # fmt: skip
    """`examples` start with the clean ones. None if some fold would lack a class."""
    sizes = [len(each.hops.at) for each in examples]
    labels = np.repeat([each.attack for each in examples], sizes)
    own = np.concatenate([folds[each.hops.origins] for each in examples])
    if min(len(set(own[labels])), len(set(own[: sizes[0]]))) < 2:
        return None
    rows = pd.concat([describe(each.hops) for each in examples], ignore_index=True)
    weights = np.repeat([each.weight for each in examples], sizes)
    weights[: sizes[0]] = labels.sum() / sizes[0]
    values, directions = rows.to_numpy(), [DIRECTIONS.get(name, 0) for name in rows]
    forests = []
    for fold in range(_FOLDS):
        others = own != fold
        learner = fit_learner(
            values[others],
            labels[others],
            weights=weights[others] / weights.mean(),
            directions=directions,
            trees=trees,
            rate=rate,
            seed=derive_seed(seed, "trees", fold),
        )
        forests.append(Forest.of(learner))
    return HopModel(describe, clues, folds, forests, values[: min(sizes[0], _USUAL_HOPS)].copy())


@dataclass(frozen=True)
class Thresholds:
    """A path of `shortest[i]` ASes or more, below the next, is suspicious above `levels[i]`."""

    shortest: tuple[int, ...] = (0,)
    levels: tuple[float, ...] = (DEFAULT_THRESHOLD,)
    calibrated: bool = False

    def at(self, lengths: np.ndarray) -> np.ndarray:
        return np.array(self.levels)[np.searchsorted(self.shortest, lengths, "right") - 1]


def fewest_paths(false_alarms: float) -> int:
    """How many clean paths it takes to tell anything about this rate."""
    return math.ceil(1 / false_alarms) - 1


def calibrate(scores: np.ndarray, lengths: np.ndarray, false_alarms: float) -> Thresholds:
    """One threshold for the overall rate, raised for lengths that would pass three times that.

    It takes at least `fewest_paths` clean paths. Rare lengths are pooled with their neighbours.
    """
    cap = min(_MOST_TIMES_THE_RATE * false_alarms, (1 + false_alarms) / 2)
    enough = _EXPECTED_ALARMS_PER_GROUP / cap
    shortest, held, left = [0], 0, len(lengths)
    for length, count in zip(*np.unique(lengths, return_counts=True), strict=True):
        if held >= enough and left >= enough:
            shortest.append(int(length))
            held = 0
        held, left = held + count, left - count
    groups = np.searchsorted(shortest, lengths, "right") - 1
    floors = np.array([_level(scores[groups == group], cap) for group in range(len(shortest))])
    common = _level(np.where(scores > floors[groups], scores, -np.inf), false_alarms)
    return Thresholds(tuple(shortest), tuple(np.maximum(floors, common).tolist()), calibrated=True)


def _level(scores: np.ndarray, false_alarms: float) -> float:
    """The conformal quantile: a new clean path passes it with at most this chance."""
    rank = len(scores) - math.floor((len(scores) + 1) * false_alarms + 1e-9)
    return float(np.sort(scores)[min(rank, len(scores) - 1)])
