"""What clean routes teach: a sharper score, its usual values, and each prefix's origins."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from tasks.routing.as_paths import AsPaths, clean_paths
from tasks.routing.detector import FEWEST_PATHS, Detector, learn_detector
from tasks.routing.judge import score_texts
from tasks.routing.origins import Origins
from tasks.routing.prefixes import parse_prefix
from tasks.routing.records import Tally
from tasks.routing.scoring import Scorer
from tasks.routing.sources import RouteSource, route_batches
from tasks.routing.thresholds import Thresholds, calibrate, fewest_paths
from tasks.routing.topology import UNSEEN
from tasks.support.errors import InputError, option

_MOST_PATHS = 200_000


@dataclass(frozen=True)
class Calibration:
    """Without a `detector`, the thresholds are for the default score."""

    thresholds: Thresholds = field(default_factory=Thresholds)
    detector: Detector | None = None
    remarks: tuple[str, ...] = ()


@dataclass(frozen=True)
class Baseline:
    """`paths` are distinct and on the map, so each counts once however many prefixes it carries."""

    paths: AsPaths
    origins: Origins
    losses: tuple[str, ...]

    def calibration(self, scorer: Scorer, false_alarms: float, seed: int) -> Calibration:
        if len(self.paths) >= (fewest := fewest_paths(false_alarms)):
            return calibrate_on(scorer, self.paths, false_alarms, seed)
        shortage = (
            f"The baseline has {len(self.paths):,} distinct paths that can be scored, and a "
            f"false-alarm rate of {false_alarms:g} takes {fewest:,}"
        )
        if not self.origins.owners:
            raise InputError(f"{shortage}. Give more, or a higher {option('false_alarms')}.")
        remark = f"{shortage}: only its origins are used, with the default threshold."
        return Calibration(remarks=(remark,))


def read_baseline(scorer: Scorer, routes: RouteSource, false_alarms: float) -> Baseline:
    """Of very many paths, those with the lowest hashes stay: a sample that ignores their order."""
    most = max(_MOST_PATHS, 10 * fewest_paths(false_alarms))
    tally, origins, kept = (
        Tally(),
        Origins("the baseline"),
        pd.Series([], np.zeros(0, np.uint64), "str"),
    )
    for batch in route_batches(routes, tally):
        codes, written = pd.factorize(batch["path"])
        cleaned = score_texts(scorer, pd.Series(written))[0]
        texts = cleaned.paths.texts()[cleaned.faults == ""]
        kept = pd.concat([kept, texts.set_axis(pd.util.hash_pandas_object(texts, index=False))])
        kept = kept.take(np.unique(kept.index, return_index=True)[1][:most])
        claims = zip(batch["prefix"].tolist(), cleaned.paths.origins[codes].tolist(), strict=True)
        for text, origin in set(claims):
            if origin >= 0 and (prefix := parse_prefix(text)):
                origins.add(prefix, origin)
    if not len(kept) and not origins.owners and (held := tally.contents()):
        raise InputError(f"The baseline has no route that can be scored, but {', '.join(held)}.")
    return Baseline(clean_paths(kept, scorer.numbers).paths, origins, tuple(tally.losses()))


def calibrate_on(scorer: Scorer, clean: AsPaths, false_alarms: float, seed: int) -> Calibration:
    detector = learn_detector(scorer, clean, false_alarms, seed)
    scores = (detector or scorer).score(clean)
    remarks = [
        f"Thresholds are set for {100 * false_alarms:g}% false alarms on {len(clean):,} distinct "
        f"paths of the baseline{', from which the score was learnt' if detector else ''}."
    ]
    if detector is None:
        remarks.append(
            f"The score is the default: learning a sharper one takes {FEWEST_PATHS:,} distinct "
            "paths to many origins, and a topology with providers and customers."
        )
    if not (scores.relation[clean.links()] == UNSEEN).any():
        remarks.append(
            "The topology has every link of the baseline, as if built from it, so any new link "
            "may raise an alarm; a baseline from another day allows for those."
        )
    return Calibration(
        calibrate(scores.score, clean.lengths, false_alarms), detector, tuple(remarks)
    )
