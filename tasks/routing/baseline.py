"""What clean routes teach: a sharper score, its thresholds, and the history of each prefix.

A learnt baseline is saved as NumPy's `.npz` of plain arrays, which is read without pickle. Its
array `geodesica_baseline` holds the format's version and the few single values, as JSON. The trees
name evidence by its place, so a change to the columns in `evidence.py` takes a new version.
"""

import hashlib
import json
import zipfile
import zlib
from dataclasses import asdict, dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tasks.geometry.maps import HyperbolicMap
from tasks.routing.as_paths import AsPaths, as_numbers, clean_paths
from tasks.routing.detector import (
    FEWEST_PATHS,
    Detector,
    HopModel,
    Thresholds,
    calibrate,
    fewest_paths,
    learn_detector,
)
from tasks.routing.evidence import LINK_CLUES, TRANSIT_CLUES, RouteEvidence, Usage
from tasks.routing.history import Ases, History, note
from tasks.routing.judge import Judge, Totals
from tasks.routing.records import Tally, parse_prefix
from tasks.routing.scoring import Scorer, scorer_for
from tasks.routing.sources import RouteSource, route_batches
from tasks.routing.topology import UNSEEN, Topology
from tasks.support.errors import InputError, option
from tasks.support.files import replacing
from tasks.support.learner import Forest

_MOST_PATHS = 200_000
_HOLD_OUT_ONE_IN = 10
_MOST_HELD_OUT_ROUTES, _FEWEST_HELD_OUT_PREFIXES = 20_000, 100

FORMAT_VERSION = 1
_HEADER = "geodesica_baseline"
_TABLES = ("origins", "residents", "strangers")
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, ValueError, TypeError, OSError)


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


def is_saved_baseline(file: str | Path) -> bool:
    """By the name of its first array, which even a cut-off file shows."""
    if not Path(file).is_file():
        return False
    with Path(file).open("rb") as stream:
        opening = stream.read(64)
    return opening.startswith(b"PK") and _HEADER.encode() in opening


def save_baseline(baseline: Baseline, path: str | Path) -> None:
    judge, detector = baseline.judge, baseline.judge.detector
    placed, history = judge.scorer.map, judge.history
    header = {
        "format": FORMAT_VERSION,
        "topology": _digest(judge.scorer.topology),
        "map": [placed.radius, placed.temperature],
        "false_alarms": baseline.false_alarms,
        "remarks": baseline.remarks,
        "thresholds": asdict(judge.thresholds),
        "balance": detector and [detector.transit_shift, detector.default_scale],
    }
    arrays: dict[str, Any] = {_HEADER: _packed(json.dumps(header))}
    arrays |= {"r": placed.r, "theta": placed.theta, "known_links": history.links}
    for name in _TABLES:
        table: Ases = getattr(history, name)
        arrays[f"{name}.prefixes"] = _packed(" ".join(table))
        arrays[f"{name}.counts"] = np.fromiter(map(len, table.values()), np.uint32)
        arrays[f"{name}.ases"] = np.fromiter(chain.from_iterable(table.values()), np.uint32)
    if detector:
        usage = detector.evidence.usage
        arrays |= {"runs": usage.counts.index, "run_counts": usage.counts}
        arrays |= {"runs_with_origins": usage.with_origins, "observers": detector.observers}
        for name, model in (("links", detector.links), ("transits", detector.transits)):
            if model:
                arrays |= {f"{name}.folds": model.folds, f"{name}.usual": model.usual}
                for fold, forest in enumerate(model.forests):
                    arrays |= {
                        f"{name}.{fold}.{key}": each for key, each in forest._asdict().items()
                    }
    with replacing(path) as scratch, scratch.open("wb") as stream:
        np.savez_compressed(stream, **arrays)


def load_baseline(path: str | Path, topology: Topology) -> Baseline:
    """The baseline, with the map on which it was learnt."""
    again = f"Learn it again from the clean routes, with {option('save_baseline')}."
    try:
        with Path(path).open("rb") as stream, np.load(stream, allow_pickle=False) as arrays:
            header = json.loads(arrays[_HEADER].tobytes())
            if header["format"] != FORMAT_VERSION:
                raise InputError(
                    f"{path} has baseline format {header['format']}, and this release reads "
                    f"format {FORMAT_VERSION}. Upgrade geodesica to open it."
                )
            if header["topology"] != _digest(topology):
                raise InputError(f"{path} was learnt on another topology than this one. {again}")
            return _unpacked(header, arrays, topology)
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(f"The saved baseline {path} is cut off or damaged. {again}") from error


def _unpacked(header: dict[str, Any], arrays: Any, topology: Topology) -> Baseline:
    placed = HyperbolicMap(topology.graph.labels, arrays["r"], arrays["theta"], *header["map"])
    scorer, detector = scorer_for(topology, placed), None

    def table(name: str) -> Ases:
        prefixes = arrays[f"{name}.prefixes"].tobytes().decode().split()
        ases, counts = iter(arrays[f"{name}.ases"].tolist()), arrays[f"{name}.counts"].tolist()
        return {key: tuple(islice(ases, n)) for key, n in zip(prefixes, counts, strict=True)}

    def model(name: str, describe: Any, clues: Any) -> HopModel:
        folds, usual = arrays[f"{name}.folds"], arrays[f"{name}.usual"]
        forests = [
            Forest(*(arrays[f"{name}.{fold}.{key}"] for key in Forest._fields))
            for fold in range(folds.max() + 1)
        ]
        if not all(forest.is_sound(usual.shape[1]) for forest in forests):
            raise ValueError("A tree points outside itself.")
        return HopModel(describe, clues, folds, forests, usual)

    if header["balance"]:
        counts = pd.Series(arrays["run_counts"], arrays["runs"])
        evidence = RouteEvidence.of(scorer, Usage(counts, pd.Index(arrays["runs_with_origins"])))
        links = model("links", evidence.of_links, LINK_CLUES) if "links.folds" in arrays else None
        transits = model("transits", evidence.of_transits, TRANSIT_CLUES)
        detector = Detector(evidence, arrays["observers"], links, transits, *header["balance"])
    origins, residents, strangers = map(table, _TABLES)
    history = History(scorer, arrays["known_links"], origins, residents, strangers)
    judge = Judge(history, Thresholds(**header["thresholds"]), detector)
    return Baseline(judge, header["false_alarms"], tuple(header["remarks"]))


def _digest(topology: Topology) -> str:
    graph = topology.graph
    parts = (as_numbers(graph.labels), graph.indptr, graph.indices, topology.relations())
    return hashlib.sha256(np.concatenate(parts).astype("<i8").tobytes()).hexdigest()


def _packed(text: str) -> np.ndarray:
    return np.frombuffer(text.encode(), np.uint8)
