"""The default score beside the plain signals that it is compared with. Higher is more suspect."""

import numpy as np

from tasks.routing.as_paths import AsPaths
from tasks.routing.history import History
from tasks.routing.judge import Judge
from tasks.routing.scoring import Scorer
from tasks.routing.topology import CUSTOMER, PEER, PROVIDER, UNSEEN

SIGNALS = ("score", "stretch", "length", "unseen-links", "valleys", "longest-unseen-link")


def signals_of(scorer: Scorer, paths: AsPaths) -> dict[str, np.ndarray]:
    """Each signal for each path, except that one with an AS off the map has no stretch."""
    scores, owners, hops = scorer.score(paths), paths.owners, paths.links()
    relations = scores.relation[hops]
    unseen = hops[relations == UNSEEN]
    placed = unseen[(scores.nodes[unseen] >= 0) & (scores.nodes[unseen + 1] >= 0)]
    longest = np.zeros(len(paths))
    lengths = scorer.map.distance(scores.nodes[placed], scores.nodes[placed + 1])
    np.fmax.at(longest, owners[placed], lengths)
    # A valley: after a step down or across, one up or across, whatever unknown steps lie between.
    known = np.isin(relations, (PROVIDER, PEER, CUSTOMER))
    steps, owner = relations[known], owners[hops[known]]
    valleys = (steps[:-1] != PROVIDER) & (steps[1:] != CUSTOMER) & (owner[:-1] == owner[1:])
    values = (
        Judge(History(scorer)).weigh(paths)[0].score,
        scores.stretch,
        paths.lengths,
        np.bincount(owners[unseen], minlength=len(paths)),
        np.bincount(owner[1:][valleys], minlength=len(paths)),
        longest,
    )
    return dict(zip(SIGNALS, values, strict=True))


def detection(calibration: np.ndarray, values: np.ndarray, false_alarms: float) -> float:
    """The share of `values` flagged by a threshold that flags this share of `calibration`.

    Ties at the threshold are flagged in part, so that a count competes fairly with a score.
    """
    level = np.quantile(calibration, 1 - false_alarms, method="higher")
    part = (false_alarms - np.mean(calibration > level)) / np.mean(calibration == level)
    return float(np.mean(values > level) + np.clip(part, 0, 1) * np.mean(values == level))
