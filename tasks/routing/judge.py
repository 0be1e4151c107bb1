"""A verdict on every route: ok, suspicious, allowed or unscorable."""

from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from tasks.routing.alarms import explain_hop, worst_hops
from tasks.routing.allow_list import AllowList
from tasks.routing.as_paths import Cleaned, blame, clean_paths
from tasks.routing.detector import Detector
from tasks.routing.origins import Claim, Origins, wrong_origin
from tasks.routing.records import DAMAGED, FORMATS, Tally
from tasks.routing.scoring import Scorer, Scores
from tasks.routing.thresholds import Thresholds
from tasks.support.errors import InputError

VERDICTS = ("ok", "suspicious", "allowed", "unscorable")
_ABSENT = "not on the map"
_COLUMNS = ["path", "stretch", "score", "verdict", "reason", "hop", "threshold"]


@dataclass
class Totals(Tally):
    """Every record is in `verdicts` or in `pathless`; `reasons` splits the verdicts but ok.

    `absent` counts the routes that each AS made unscorable by not being on the map.
    """

    verdicts: Counter[str] = field(default_factory=Counter)
    reasons: Counter[tuple[str, str]] = field(default_factory=Counter)
    origins_checked: int = 0
    from_other_observers: int = 0
    absent: Counter[str] = field(default_factory=Counter)

    def add(self, table: pd.DataFrame) -> None:
        self.verdicts.update(table["verdict"].value_counts().to_dict())
        odd = table[table["verdict"] != "ok"]
        kinds = odd["reason"].str.replace("(?s):.*", "", regex=True)
        self.reasons.update(odd.groupby([odd["verdict"], kinds]).size().to_dict())
        absent = odd["reason"][kinds == _ABSENT].str.removeprefix(f"{_ABSENT}: ")
        self.absent.update(absent.value_counts().to_dict())

    def require_a_verdict(self) -> None:
        """No alarm must never mean that nothing was looked at."""
        if self.origins_checked or self.verdicts.total() > self.verdicts["unscorable"]:
            return
        way_out = f"Give routes as {FORMATS}."
        if self.pathless[DAMAGED]:
            way_out = f"Damaged ones are cut off, garbled, or have an impossible prefix. {way_out}"
        for name, _ in self.absent.most_common(1):
            way_out = f"Use a topology that has their ASes, such as {name}."
        raise InputError(f"No route could be judged. {self} {way_out}")

    def __str__(self) -> str:
        parts = []
        for verdict in filter(self.verdicts.get, VERDICTS):
            kinds = [
                f"{n:,} {kind}" for (of, kind), n in self.reasons.most_common() if of == verdict
            ]
            parts.append(
                f"{self.verdicts[verdict]:,} {verdict}" + f" ({', '.join(kinds)})" * bool(kinds)
            )
        parts += self.contents()
        records = self.verdicts.total() + self.pathless.total()
        return f"{records:,} record{'s' * (records != 1)}: {'; '.join(parts) or 'none'}."


@dataclass(frozen=True)
class Judge:
    """Of `origins`, the first table that covers a prefix decides."""

    scorer: Scorer
    thresholds: Thresholds = field(default_factory=Thresholds)
    origins: tuple[Origins, ...] = ()
    allowed: AllowList = field(default_factory=AllowList)
    detector: Detector | None = None

    def judge(self, routes: pd.DataFrame, totals: Totals) -> pd.DataFrame:
        """One row for each of a batch of routes."""
        codes, texts = pd.factorize(routes["path"])
        cleaned, scores = score_texts(self.scorer, pd.Series(texts), self.detector)
        table = self._verdicts(cleaned, scores).take(codes).set_axis(routes.index)
        if self.detector:
            other = ~self.detector.knows_observer(cleaned.paths) & (cleaned.faults == "")
            totals.from_other_observers += int(other[codes].sum())
        if self.origins:
            self._check_origins(table, routes["prefix"], cleaned, codes, totals)
        table = table.astype({"verdict": "str", "reason": "str", "hop": "str"}).join(routes)
        totals.add(table)
        return table[[*_COLUMNS, *routes.columns.drop("path")]]

    def _verdicts(self, cleaned: Cleaned, scores: Scores) -> pd.DataFrame:
        sound = cleaned.faults == ""
        levels = self.thresholds.at(cleaned.paths.lengths)
        verdicts = np.where(sound, "ok", "unscorable").astype(object)
        reasons = np.where(sound, cleaned.notes, cleaned.faults)
        hops = np.full(len(sound), "", object)
        # A loop or an unknown AS must not hide an alarm that the path's other hops raise.
        raised = (scores.score > levels) & (cleaned.paths.lengths > 1)
        alarms = np.flatnonzero(raised)
        paths = cleaned.paths.take(alarms)
        plain = (self.detector or self.scorer).score(paths)
        excused = self.allowed.excuse(paths, plain)
        left = worst_hops(paths, excused)[1]
        allowed = (left <= levels[alarms]) & (left < worst_hops(paths, plain)[1])
        for verdict, basis, chosen in (
            ("allowed", plain, allowed),
            ("suspicious", excused, ~allowed),
        ):
            at, values = (each[chosen] for each in worst_hops(paths, basis))
            clues = (
                self.detector.main_evidence(paths, basis, at) if self.detector else [""] * len(at)
            )
            for path, hop, value, clue in zip(alarms[chosen], at, values, clues, strict=True):
                verdicts[path] = verdict
                hops[path], words = explain_hop(self.scorer, paths, basis, hop, clue)
                measured = f"{words} (score {value:.1f}, threshold {levels[path]:.1f})"
                reasons[path] = "; ".join(filter(None, [measured, cleaned.faults[path]]))
        scored = sound | raised
        columns = {
            "stretch": np.where(sound, scores.stretch, np.nan),
            "score": np.where(scored, scores.score, np.nan),
            "threshold": np.where(scored, levels, np.nan),
        }
        return pd.DataFrame(columns).join(
            pd.DataFrame({"verdict": verdicts, "reason": reasons, "hop": hops}, dtype="str")
        )

    def _check_origins(
        self,
        table: pd.DataFrame,
        prefixes: pd.Series,
        cleaned: Cleaned,
        codes: np.ndarray,
        totals: Totals,
    ) -> None:
        origins, ends = cleaned.paths.origins[codes], cleaned.ends[codes]
        claims = list(map(Claim, prefixes.tolist(), origins.tolist(), ends.tolist()))
        found = {claim: wrong_origin(claim, self.origins) for claim in set(claims)}
        faults = [found[claim] for claim in claims]
        totals.origins_checked += len(faults) - faults.count(None)
        rows = [row for row, fault in enumerate(faults) if fault]
        if not rows:
            return
        verdicts, reasons, hops = (table[name].to_numpy(object) for name in _COLUMNS[3:6])
        for row in rows:
            excused = wrong_origin(claims[row], [self.allowed.origins]) == ""
            if not excused or verdicts[row] == "ok":
                verdicts[row] = "allowed" if excused else "suspicious"
                reasons[row] = "; ".join(filter(None, [faults[row], reasons[row]]))
                hops[row] = str(origins[row]) if origins[row] >= 0 else ""
        table["verdict"], table["reason"], table["hop"] = verdicts, reasons, hops


def score_texts(
    scorer: Scorer, texts: pd.Series, detector: Detector | None = None
) -> tuple[Cleaned, Scores]:
    """Clean and score paths as they are written; `faults` then covers every unscorable one."""
    cleaned = clean_paths(texts, scorer.numbers)
    scores = (detector or scorer).score(cleaned.paths)
    faults = cleaned.faults.copy()
    blame(faults, cleaned.paths, np.flatnonzero(scores.nodes < 0), _ABSENT + ": AS{}")
    return replace(cleaned, faults=faults), scores
