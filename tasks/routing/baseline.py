"""What clean routes teach: a sharper score, its thresholds, and the history of each prefix."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tasks.routing.as_paths import AsPaths, clean_paths
from tasks.routing.detector import FEWEST_PATHS, calibrate, fewest_paths, learn_detector
from tasks.routing.history import Ases, History, note
from tasks.routing.judge import Judge, Totals
from tasks.routing.records import Tally, parse_prefix
from tasks.routing.scoring import Scorer
from tasks.routing.sources import RouteSource, route_batches
from tasks.routing.topology import UNSEEN
from tasks.support.errors import InputError, option

_MOST_PATHS = 200_000
_HOLD_OUT_ONE_IN = 10
_MOST_HELD_OUT_ROUTES, _FEWEST_HELD_OUT_PREFIXES = 20_000, 100


@dataclass(frozen=True)
class Baseline:
    """A judge that has learnt, and what users are told about it."""

    judge: Judge
    false_alarms: float
    remarks: tuple[str, ...]


@dataclass(frozen=True)
class CleanRoutes:
    """`paths` are distinct, so each counts once however many prefixes it carries.

    `held_out` is a sample of the routes to a tenth of the prefixes, which `rest` lacks.
    """

    paths: AsPaths
    history: History
    held_out: pd.DataFrame
    rest: History
    losses: tuple[str, ...]

    def learn(self, false_alarms: float, seed: int) -> Baseline:
        if len(self.paths) >= (fewest := fewest_paths(false_alarms)):
            learnt = learn_from(self.history, self.paths, false_alarms, seed)
            stated, *others = learnt.remarks
            return replace(learnt, remarks=(stated + self._on_new_prefixes(learnt.judge), *others))
        shortage = (
            f"The baseline has {len(self.paths):,} distinct paths that can be scored, and a "
            f"false-alarm rate of {false_alarms:g} takes {fewest:,}"
        )
        if not self.history.origins:
            raise InputError(f"{shortage}. Give more, or a higher {option('false_alarms')}.")
        remark = f"{shortage}: only its origins and links are used, with the default threshold."
        return Baseline(Judge(self.history), false_alarms, (remark,))

    def _on_new_prefixes(self, judge: Judge) -> str:
        """The rate of the whole verdict where the history can object to a clean route."""
        if not self.history.origins:
            return ""
        opening = " That holds for routes to its own prefixes. Of clean routes to other prefixes"
        if self.held_out["prefix"].nunique() < _FEWEST_HELD_OUT_PREFIXES:
            return f"{opening} more may be flagged; it has too few to tell how many."
        verdicts = replace(judge, history=self.rest).judge(self.held_out, Totals())["verdict"]
        rate = np.mean(verdicts == "suspicious")
        return f"{opening}, {rate:.1%} are flagged, as measured by holding out a tenth."


def read_clean_routes(scorer: Scorer, routes: RouteSource, false_alarms: float) -> CleanRoutes:
    most, tally = max(_MOST_PATHS, 10 * fewest_paths(false_alarms)), Tally()
    kept, held_out = pd.DataFrame(), pd.DataFrame()
    links = other_links = np.zeros(0, np.uint64)
    origins: Ases = {}
    held_prefixes = set()
    for batch in route_batches(routes, tally):
        codes, written = pd.factorize(batch["path"])
        cleaned = clean_paths(pd.Series(written), scorer.numbers)
        paths, hops = cleaned.paths, cleaned.paths.links()
        kept = _sample(kept, paths.texts()[cleaned.faults == ""].to_frame("path"), most)
        held = pd.util.hash_pandas_object(batch["prefix"], index=False) % _HOLD_OUT_ONE_IN == 0
        held &= batch["prefix"] != ""
        held_out = _sample(held_out, batch[held][["path", "prefix"]], _MOST_HELD_OUT_ROUTES)
        held_prefixes |= set(map(parse_prefix, batch["prefix"][held].unique()))
        keys, elsewhere = paths.link_keys(hops), np.isin(paths.owners[hops], codes[~held])
        links, other_links = np.union1d(links, keys), np.union1d(other_links, keys[elsewhere])
        claims = batch[["prefix"]].assign(origin=paths.origins[codes]).drop_duplicates()
        for text, origin in zip(claims["prefix"].tolist(), claims["origin"].tolist(), strict=True):
            if origin >= 0 and (prefix := parse_prefix(text)):
                note(origins, prefix, origin)
    if kept.empty and not origins and (contents := tally.contents()):
        raise InputError(
            f"The baseline has no route that can be scored, but {', '.join(contents)}."
        )
    others = {prefix: each for prefix, each in origins.items() if prefix not in held_prefixes}
    return CleanRoutes(
        clean_paths(kept["path"], scorer.numbers).paths,
        History.of(scorer, links, origins),
        held_out.reset_index(drop=True),
        History.of(scorer, other_links, others),
        tuple(tally.losses()),
    )


def learn_from(history: History, clean: AsPaths, false_alarms: float, seed: int) -> Baseline:
    """From at least `fewest_paths` distinct paths, whose links the history has."""
    scorer = history.scorer
    placed = clean.take(np.flatnonzero(~np.isnan(scorer.score(clean).stretch)))
    detector = learn_detector(scorer, placed, false_alarms, seed)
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
    thresholds = calibrate(scores.score, clean.lengths, false_alarms)
    return Baseline(Judge(history, thresholds, detector), false_alarms, tuple(remarks))


def _sample(kept: pd.DataFrame, more: pd.DataFrame, most: int) -> pd.DataFrame:
    """The distinct rows with the lowest hashes: a sample that ignores their order."""
    rows = pd.concat([kept, more.set_axis(pd.util.hash_pandas_object(more, index=False))])
    return rows.take(np.unique(rows.index, return_index=True)[1][:most])
