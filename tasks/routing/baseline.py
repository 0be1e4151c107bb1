"""Learning from clean routes: the usual scores at each path length, and each prefix's origins."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tasks.routing.judge import score_texts
from tasks.routing.origins import Origins
from tasks.routing.prefixes import parse_prefix
from tasks.routing.records import Tally
from tasks.routing.scoring import Scorer
from tasks.routing.sources import RouteSource, route_batches
from tasks.routing.thresholds import Thresholds, calibrate, fewest_paths
from tasks.routing.topology import UNSEEN
from tasks.support.errors import InputError, option


@dataclass(frozen=True)
class Baseline:
    thresholds: Thresholds
    origins: Origins
    remarks: tuple[str, ...]


def learn_baseline(scorer: Scorer, routes: RouteSource, false_alarms: float) -> Baseline:
    """Each distinct path counts once, however many prefixes it carries."""
    fewest = fewest_paths(false_alarms)
    tally, origins, parts, any_unseen = Tally(), Origins("the baseline"), [], False
    for batch in route_batches(routes, tally):
        codes, texts = pd.factorize(batch["path"])
        cleaned, scores = score_texts(scorer, pd.Series(texts))
        paths, sound = cleaned.paths, cleaned.faults == ""
        identity = pd.util.hash_pandas_object(paths.texts(), index=False).to_numpy()
        part = pd.DataFrame({"path": identity, "score": scores.score, "length": paths.lengths})
        parts.append(part[sound])
        hops = paths.links()
        any_unseen |= bool((scores.relation[hops[sound[paths.owners[hops]]]] == UNSEEN).any())
        claims = zip(batch["prefix"].tolist(), paths.origins[codes].tolist(), strict=True)
        for written, origin in set(claims):
            if origin >= 0 and (prefix := parse_prefix(written)):
                origins.add(prefix, origin)
    clean = pd.concat(parts).drop_duplicates("path")
    if len(clean) < fewest:
        shortage = (
            f"The baseline has {len(clean):,} distinct paths that can be scored, and a false-alarm "
            f"rate of {false_alarms:g} takes {fewest:,}"
        )
        if not origins.owners:
            raise InputError(f"{shortage}. Give more, or a higher {option('false_alarms')}.")
        remark = f"{shortage}: only its origins are used, with the default threshold."
        return Baseline(Thresholds(), origins, (*tally.losses(), remark))
    remarks = [
        f"Thresholds are set for {100 * false_alarms:g}% false alarms on the baseline's "
        f"{len(clean):,} distinct paths."
    ]
    if not any_unseen:
        remarks.append(
            "The topology has every link of the baseline, as if built from it, so any new link "
            "may raise an alarm; a baseline from another day or collector allows for those."
        )
    thresholds = calibrate(np.asarray(clean["score"]), np.asarray(clean["length"]), false_alarms)
    return Baseline(thresholds, origins, (*tally.losses(), *remarks))
