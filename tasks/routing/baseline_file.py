"""A learnt baseline as a file: NumPy's `.npz` of plain arrays, which is read without pickle.

Its array `geodesica_baseline` holds the format's version and the few single values, as JSON. The
trees name evidence by its place, so a change to the columns in `evidence.py` takes a new version.
"""

import hashlib
import json
import zipfile
import zlib
from dataclasses import asdict
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tasks.geometry.maps import HyperbolicMap
from tasks.routing.as_paths import as_numbers
from tasks.routing.baseline import Baseline
from tasks.routing.detector import Detector, Model, Thresholds
from tasks.routing.evidence import LINK_CLUES, TRANSIT_CLUES, RouteEvidence, Usage
from tasks.routing.history import Ases, History
from tasks.routing.judge import Judge
from tasks.routing.scoring import scorer_for
from tasks.routing.topology import Topology
from tasks.support.errors import InputError, option
from tasks.support.files import replacing
from tasks.support.learner import Forest

FORMAT_VERSION = 1
_HEADER = "geodesica_baseline"
_TABLES = ("origins", "residents", "strangers")
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, ValueError, TypeError, OSError)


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

    def model(name: str, describe: Any, clues: Any) -> Model:
        folds, usual = arrays[f"{name}.folds"], arrays[f"{name}.usual"]
        forests = [
            Forest(*(arrays[f"{name}.{fold}.{key}"] for key in Forest._fields))
            for fold in range(folds.max() + 1)
        ]
        if not all(forest.is_sound(usual.shape[1]) for forest in forests):
            raise ValueError("A tree points outside itself.")
        return Model(describe, clues, folds, forests, usual)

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
