"""A verdict on every route, from its path and its prefix: ok, suspicious, allowed or unscorable."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np
import pandas as pd

from tasks.routing.as_paths import LONE_AS, AsPaths, Cleaned, clean_paths
from tasks.routing.detector import Detector, Thresholds
from tasks.routing.history import Finding, History, Standing
from tasks.routing.origins import AllowList, Origins
from tasks.routing.records import DAMAGED, FORMATS, Tally, parse_prefix
from tasks.routing.scoring import DEFAULT_THRESHOLD, Scorer, Scores
from tasks.routing.topology import CUSTOMER, PEER, PROVIDER, UNSEEN
from tasks.support.errors import InputError, plural

VERDICTS = ("ok", "suspicious", "allowed", "unscorable")
NEW_NEIGHBOUR = "new neighbour"
_COLUMNS = ["path", "stretch", "score", "verdict", "reason", "hop", "threshold"]
_WORDS = ["verdict", "reason", "hop", "cause"]


@dataclass
class Totals(Tally):
    """Every record is in `verdicts` or in `pathless`; `reasons` splits the verdicts but ok.

    `absent` counts the routes through each AS that is not on the map.
    """

    verdicts: Counter[str] = field(default_factory=Counter)
    reasons: Counter[tuple[str, str]] = field(default_factory=Counter)
    with_prefix: int = 0
    origins_checked: int = 0
    from_other_observers: int = 0
    absent: Counter[int] = field(default_factory=Counter)

    def add(self, table: pd.DataFrame) -> None:
        self.verdicts.update(table["verdict"].value_counts().to_dict())
        odd = table[table["verdict"] != "ok"]
        kinds = odd["reason"].str.replace("(?s):.*", "", regex=True)
        self.reasons.update(odd.groupby([odd["verdict"], kinds]).size().to_dict())

    def require_a_verdict(self) -> None:
        """No alarm must never mean that nothing was looked at."""
        if self.origins_checked or self.verdicts.total() > self.verdicts["unscorable"]:
            return
        way_out = f"Give routes as {FORMATS}."
        if self.pathless[DAMAGED]:
            way_out = f"Damaged ones are cut off, garbled, or have an impossible prefix. {way_out}"
        raise InputError(f"No route could be judged. {self} {way_out}")

    def __str__(self) -> str:
        parts = []
        for verdict in filter(self.verdicts.get, VERDICTS):
            kinds = [
                f"{n:,} {kind}" for (of, kind), n in self.reasons.most_common() if of == verdict
            ]
            detail = f" ({', '.join(kinds)})" if kinds else ""
            parts.append(f"{self.verdicts[verdict]:,} {verdict}{detail}")
        parts += self.contents()
        records = self.verdicts.total() + self.pathless.total()
        return f"{records:,} {plural('record', records)}: {'; '.join(parts) or 'none'}."


@dataclass(frozen=True)
class Judge:
    """The `history` grows with the routes judged. `origins` overrule it where they apply."""

    history: History
    thresholds: Thresholds = field(default_factory=Thresholds)
    detector: Detector | None = None
    origins: Origins | None = None
    allowed: AllowList = field(default_factory=AllowList)

    @property
    def scorer(self) -> Scorer:
        return self.history.scorer

    def judge(self, routes: pd.DataFrame, totals: Totals) -> pd.DataFrame:
        """One row for each of a batch of routes, which have a `path` and a `prefix`."""
        codes, texts = pd.factorize(routes["path"])
        cleaned = self._cleaned(pd.Series(texts))
        paths, uses = cleaned.paths, np.bincount(codes, minlength=len(texts))
        plain = self.scorer.score(paths)
        findings = self._findings(routes["prefix"], cleaned, codes, plain)
        # A path is weighed once for each standing among its prefixes.
        standings = np.array([each.standing for each in findings], int)
        back, cases = pd.factorize(codes * len(Standing) + standings)
        chosen, standings = np.divmod(cases, len(Standing))
        # No path with a fault is learnt from, so a baseline leaves those to the default score.
        default = Judge(self.history, allowed=self.allowed) if self.thresholds.calibrated else self
        sound = cleaned.faults[chosen] == ""
        table = pd.concat(
            judge._verdicts(cleaned, chosen[at], standings[at]).set_axis(at)
            for judge, at in ((self, np.flatnonzero(sound)), (default, np.flatnonzero(~sound)))
        )
        table = table.loc[back].set_axis(routes.index).join(routes)
        table.loc[(table["reason"] == LONE_AS) & (table["prefix"] != ""), "verdict"] = "ok"
        self._add_objections(table, findings, paths.origins[codes], cleaned.ends[codes])

        totals.add(table)
        totals.with_prefix += int((routes["prefix"] != "").sum())
        totals.origins_checked += sum(each.checked for each in findings)
        absent = pd.Series(uses[paths.owners], paths.numbers)[plain.nodes < 0]
        totals.absent.update(absent.groupby(level=0).sum().to_dict())
        if self.detector:
            other = ~self.detector.knows_observer(paths) & (cleaned.faults == "")
            totals.from_other_observers += int(uses[other].sum())
        return table[[*_COLUMNS, *routes.columns.drop("path"), "cause"]]

    def weigh(self, paths: AsPaths, standings: np.ndarray | int = 0) -> tuple[Scores, np.ndarray]:
        """The scores, with what is new to the map or to the prefix, and each path's threshold."""
        scores = (self.detector or self.scorer).score(paths)
        levels = self.thresholds.at(paths.lengths)
        standings, owners = np.broadcast_to(standings, len(paths)), paths.owners
        new = self._new_links(paths, scores)
        novelty = self.scorer.unknown_terms(paths, scores.nodes)
        if self.thresholds.calibrated:
            # A baseline has no new links of its own to set a threshold on, so the default holds.
            novelty *= levels[owners] / DEFAULT_THRESHOLD
        to_new_part = (standings == Standing.NEW_PART)[owners]
        to_new_part[paths.starts()] = False
        novelty = np.where(to_new_part, np.maximum(novelty, levels[owners] + 1), novelty)
        scores = replace(scores, novelty=np.where(new, novelty, 0))
        levels = np.where(standings == Standing.DOUBTFUL, levels / 2, levels)
        return replace(scores, score=paths.highest(scores.of_hops())), levels

    def _cleaned(self, texts: pd.Series) -> Cleaned:
        """A loop over the baseline's own links is a network's habit, and no fault."""
        cleaned = clean_paths(texts, self.scorer.numbers)
        loops = np.flatnonzero(pd.Series(cleaned.faults, dtype="str").str.startswith("loop"))
        paths = cleaned.paths.take(loops)
        hops = paths.links()
        strange = paths.owners[hops[~self.history.has_links(paths.link_keys(hops))]]
        cleaned.faults[np.delete(loops, strange)] = ""
        return cleaned

    def _new_links(self, paths: AsPaths, scores: Scores) -> np.ndarray:
        """A mask of the hops whose link to the next AS is in neither topology nor baseline."""
        hops, new = paths.links(), np.zeros(len(paths.numbers), bool)
        hops = hops[scores.relation[hops] == UNSEEN]
        new[hops] = ~self.history.has_links(paths.link_keys(hops))
        return new

    def _findings(
        self, prefixes: pd.Series, cleaned: Cleaned, codes: np.ndarray, plain: Scores
    ) -> list[Finding]:
        paths, unchecked = cleaned.paths, Finding(False)
        if (prefixes == "").all():
            return [unchecked] * len(codes)
        # The observer's own links say nothing about a prefix.
        new = self._new_links(paths, plain)
        new[paths.starts()] = False
        has_new = (paths.highest(new) > 0).tolist()
        ends, hops = cleaned.ends.tolist(), paths.lists()
        parsed, stated = cache(parse_prefix), self.origins and cache(self.origins.objection)

        def finding(text: str, code: int) -> Finding:
            prefix, path = parsed(text), hops[code]
            if prefix and stated:
                objection = stated(prefix, path[-1] if path else -1, ends[code])
                if objection is not None:
                    return Finding(True, objection)
            if not (prefix and path):
                return unchecked
            return self.history.examine(prefix, path, has_new[code])

        return list(map(finding, prefixes.tolist(), codes.tolist()))

    def _verdicts(self, cleaned: Cleaned, codes: np.ndarray, standings: np.ndarray) -> pd.DataFrame:
        paths, faults = cleaned.paths.take(codes), cleaned.faults[codes]
        (scores, levels), sound = self.weigh(paths, standings), faults == ""
        words = np.full((len(paths), len(_WORDS)), "", object)
        words[:, 0] = np.where(sound, "ok", "unscorable")
        words[:, 1] = np.where(sound, cleaned.notes[codes], faults)
        # A loop must not hide an alarm that the path's hops raise.
        raised = (scores.score > levels) & (paths.lengths > 1)
        alarms = np.flatnonzero(raised)
        paths = paths.take(alarms)
        plain = self.weigh(paths, standings[alarms])[0]
        excused = self.allowed.excuse(paths, plain)
        allowed = _worst_hops(paths, excused)[1] <= levels[alarms]
        for verdict, basis, chosen in (
            ("allowed", plain, allowed),
            ("suspicious", excused, ~allowed),
        ):
            at, values = (each[chosen] for each in _worst_hops(paths, basis))
            explained = self._explain(paths, basis, at, basis.novelty[at] > levels[alarms][chosen])
            for path, value, (ases, reason, cause) in zip(
                alarms[chosen], values, explained, strict=True
            ):
                if standings[path] != Standing.USUAL:
                    reason += ", on the way to a new part of a known block"
                reason += f" (score {value:.1f}, threshold {levels[path]:.1f})"
                words[path] = verdict, "; ".join(filter(None, [reason, faults[path]])), ases, cause
        return pd.DataFrame(words, columns=_WORDS, dtype="str").assign(
            stretch=np.where(sound, scores.stretch, np.nan),
            score=np.where(sound | raised, scores.score, np.nan),
            threshold=np.where(sound | raised, levels, np.nan),
        )

    def _explain(
        self, paths: AsPaths, scores: Scores, at: np.ndarray, novel: np.ndarray
    ) -> list[tuple[str, ...]]:
        """For each suspect hop its ASes, the reason, and the cause that it shares with others."""
        clues = self.detector.main_evidence(paths, scores, at) if self.detector else [""] * len(at)
        starts = paths.offsets[paths.owners[at]]
        new_neighbour = scores.relation[starts] == UNSEEN
        if self.detector:
            new_neighbour |= self.detector.knows_observer(paths)[paths.owners[at]]
        new_neighbour &= ~self.history.has_links(paths.link_keys(starts))
        explained: list[tuple[str, ...]] = []
        for hop, start, is_novel, is_new, clue in zip(
            at, starts, novel, new_neighbour, clues, strict=True
        ):
            if is_novel:
                places, reason = [hop, hop + 1], _novel_link(paths, scores, hop)
            else:
                places, reason = _odd_hop(self.scorer, paths, scores, hop, clue)
            ases = " ".join(str(paths.numbers[place]) for place in places)
            kind = reason.partition(":")[0]
            if is_new and places[0] == start and not is_novel:
                cause = f"{NEW_NEIGHBOUR} {paths.numbers[start]} {paths.numbers[start + 1]}"
            elif kind == "unknown AS":
                cause = f"{kind} {paths.numbers[_unknown_end(paths, scores, hop)]}"
            else:
                cause = f"transit {paths.numbers[hop]}" if len(places) == 3 else f"{kind} {ases}"
            explained.append((ases, reason, cause))
        return explained

    def _add_objections(
        self, table: pd.DataFrame, findings: list[Finding], origins: np.ndarray, ends: np.ndarray
    ) -> None:
        rows = [row for row, each in enumerate(findings) if each.objection]
        if not rows:
            return
        words = table[_WORDS].to_numpy(object)
        for row, prefix in zip(rows, map(parse_prefix, table["prefix"].iloc[rows]), strict=True):
            excused = self.allowed.origins.objection(prefix or "", origins[row], ends[row]) == ""
            if not excused or words[row, 0] == "ok":
                objection, origin = findings[row].objection, origins[row]
                hop = str(origin) if origin >= 0 else ""
                reason = "; ".join(filter(None, [objection, words[row, 1]]))
                cause = f"{objection.partition(':')[0]} {hop}".rstrip()
                words[row] = "allowed" if excused else "suspicious", reason, hop, cause
        table[_WORDS] = pd.DataFrame(words, table.index, _WORDS, dtype="str")


def _worst_hops(paths: AsPaths, scores: Scores) -> tuple[np.ndarray, np.ndarray]:
    """For paths that are not empty: where in `paths.numbers` each scores most, and that score.

    Of equal hops, the one nearest the observer is taken, as all behind it may be made up.
    """
    values = scores.of_hops()
    hops = np.lexsort((-values, paths.owners))[paths.offsets[:-1]]
    return hops, values[hops]


def _unknown_end(paths: AsPaths, scores: Scores, hop: int) -> int:
    """The end of a link that is not on the map; if both are, the first that is no observer."""
    observes = paths.offsets[paths.offsets.searchsorted(hop)] == hop
    return hop + 1 if scores.nodes[hop + 1] < 0 and (observes or scores.nodes[hop] >= 0) else hop


def _novel_link(paths: AsPaths, scores: Scores, hop: int) -> str:
    here, after = paths.numbers[hop : hop + 2]
    if min(scores.nodes[hop : hop + 2]) >= 0:
        return f"unseen link: AS{here}-AS{after} is in neither the topology nor the baseline"
    unknown = _unknown_end(paths, scores, hop)
    opening = f"unknown AS: AS{paths.numbers[unknown]} is not on the map"
    if paths.offsets[paths.offsets.searchsorted(unknown + 1)] == unknown + 1:
        return f"{opening}, and is an unlikely new customer of AS{here}"
    twice = " from another unknown AS" if scores.nodes[unknown + 1] < 0 else ""
    return f"{opening}, yet passes a route on{twice}"


def _odd_hop(
    scorer: Scorer, paths: AsPaths, scores: Scores, hop: int, clue: str
) -> tuple[list[int], str]:
    """The places that a hop spans, and the largest part of its score, with a model's `clue`."""
    here, link, carry = paths.numbers[hop], scores.link[hop], scores.carry[hop]
    if max(link + carry, 0) < scores.detour_weight[hop] * scores.detour[hop]:
        return [hop], f"detour: AS{here} lies {scores.detour[hop]:.1f} from the geodesic"
    source = paths.numbers[hop + 1]
    if link != 0 and link >= carry:
        words = f"is not in the topology, and {clue}"
        if not clue:
            chance = scorer.map.probability(scorer.map.distance(*scores.nodes[hop : hop + 2]))
            words = f"has probability {float(chance):.1g} on the map"
            words += f", and AS{here} has few customers or none" if carry > 0 else ""
        return [hop, hop + 1], f"unseen link: AS{here}-AS{source} {words}"
    sink, (before, after) = paths.numbers[hop - 1], scores.relation[hop - 1 : hop + 1]
    if before in (CUSTOMER, PEER) and after in (PROVIDER, PEER):
        roles = ["peer" if relation == PEER else "provider" for relation in (after, before)]
        if scorer.topology.relationships is None:
            roles = ["the far larger"] * 2
        words = f"valley: AS{here} passes a route from {roles[0]} AS{source} to {roles[1]} AS{sink}"
    elif clue:
        words = f"unlikely transit: AS{here} passes a route from AS{source} to AS{sink}, and {clue}"
    else:
        unseen = " over an unseen link" if UNSEEN in (before, after) else ""
        words = f"unlikely transit: AS{here} has few customers, yet passes a route{unseen}"
    return [hop - 1, hop, hop + 1], words
