"""The stages of `embedding-quality`: a split, a fit for each method, its cost and its measures."""

import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal

import numpy as np
import psutil

from tasks.api.map_quality import groups_of
from tasks.geometry.held_out import (
    Ends,
    OpenPairs,
    Scorer,
    Split,
    degree_score,
    given_split,
    held_out_measures,
)
from tasks.geometry.map_files import load_map
from tasks.geometry.sampling import has_links
from tasks.geometry.sides import AnyMap, ends, map_for_graph, true_map
from tasks.geometry.spaces import FlatMap, link_scores, placed_in
from tasks.graph.graph import Graph
from tasks.io.pairs import pair_positions
from tasks.links import measures
from tasks.links.evidence import walk_sums
from tasks.links.measures import Measures
from tasks.links.pairs import shortlist
from tasks.links.predictor import fit_predictor, probability_of
from tasks.studies.links.embedders import Contender
from tasks.studies.links.program import Program
from tasks.support.clock import now
from tasks.support.errors import InputError
from tasks.support.input_file import InputFile
from tasks.support.randomness import stream
from tasks.support.ranking import best_first, calibration_error

_INTERVAL = 0.05
Baseline = Literal[
    "degree", "resource-allocation", "three-step", "predict", "predict-no-maps", "predict-no-share"
]
_WALK_SUMS = {"resource-allocation": "allocation", "three-step": "three_by_roots"}


@dataclass(frozen=True, eq=False)
class Metered:
    value: Any
    cpu_seconds: float
    memory_mb: float
    """The most by which resident memory grew, so memory that a worker reuses goes unseen."""


def metered(call: Callable[[], Any], *, programs: bool = False) -> Metered:
    """The call's value and cost. `programs` adds its child processes' memory, which is slow."""
    own, done = psutil.Process(), threading.Event()

    def children() -> set[psutil.Process]:
        return set(own.children(recursive=True) if programs else ())

    earlier, before = children(), own.memory_info().rss
    peak, watching = before, 0.0

    def watch() -> None:
        nonlocal peak, watching
        finished = False
        while not finished:
            finished = done.wait(_INTERVAL)
            with suppress(psutil.Error):
                started = children() - earlier
                peak = max(peak, sum(each.memory_info().rss for each in (own, *started)))
        watching = time.thread_time()

    watcher, start = threading.Thread(target=watch, daemon=True), _cpu_seconds()
    watcher.start()
    try:
        value = call()
    finally:
        done.set()
        watcher.join()
    return Metered(value, max(_cpu_seconds() - start - watching, 0), (peak - before) / 1e6)


def _cpu_seconds() -> float:
    times = os.times()
    return now().cpu + times.children_user + times.children_system


def load_split(
    graph: Graph, hidden: InputFile, unlinked: InputFile | None, ratio: float, seed: int
) -> Split:
    others: Ends | None
    if hidden.file_name.lower().endswith(".mat"):
        links, others = read_matlab_split(hidden.local(), graph)
    else:
        links, others = pair_positions(hidden.local(), graph.labels), None
    if unlinked is not None:
        others = pair_positions(unlinked.local(), graph.labels)
    return given_split(graph, links, others, ratio, seed)


def read_matlab_split(path: Path, graph: Graph) -> tuple[Ends, Ends]:
    """`test_pos` and `test_neg`, whose rows are pairs of the graph's labels."""
    from scipy.io import loadmat
    from scipy.io.matlab import MatReadError

    try:
        stored = loadmat(path, variable_names=["test_pos", "test_neg"])
        hidden, unlinked = (
            stored[name].astype(np.int64).tolist() for name in ("test_pos", "test_neg")
        )
    except (KeyError, ValueError, TypeError, OSError, NotImplementedError, MatReadError):
        raise InputError(
            f"{path} is no MATLAB file with the arrays test_pos and test_neg. For tables of "
            "pairs, write the split as {hidden: FILE, unlinked: FILE}."
        ) from None
    return pair_positions(hidden, graph.labels), pair_positions(unlinked, graph.labels)


def load_groups(graph: Graph, communities: str | InputFile) -> np.ndarray:
    return groups_of(graph, communities if isinstance(communities, str) else communities.local())


def load_truth(graph: Graph, file: InputFile | None) -> AnyMap | None:
    if file is not None:
        return map_for_graph(load_map(file.local()), graph)
    try:
        return true_map(graph)
    except InputError:
        return None


def candidates_of(split: Split, top: int, seed: int) -> Ends:
    """The candidates of `predict`, which every method ranks."""
    return shortlist(OpenPairs.of(split.seen), top, seed)


def embed(split: Split, embedder: Contender, seed: int) -> Metered:
    place = partial(embedder.place, split.seen, split.missing, seed)
    return metered(place, programs=isinstance(embedder, Program))


def fit_baseline(split: Split, baseline: Baseline, seed: int) -> Metered:
    """The fitted baseline, as a function from pairs to scores."""
    if not split.hidden.link_count:
        raise InputError("No link is hidden, so the baselines have nothing to find. Hide more.")
    if not baseline.startswith("predict"):
        return Metered(partial(_plain_scores, split.seen, baseline), np.nan, np.nan)
    options: dict[str, Any] = {
        "missing": None if baseline == "predict-no-share" else split.missing,
        "maps": False if baseline == "predict-no-maps" else None,
        "seed": seed,
    }
    return metered(lambda: fit_predictor(split.seen, **options).score)


def _plain_scores(graph: Graph, name: str, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
    if name == "degree":
        return degree_score(graph, sources, targets)
    return walk_sums(graph.undirected(), sources, targets)[_WALK_SUMS[name]]


def judge_baseline(fitted: Metered, baseline: Baseline, **test: Any) -> Measures:
    chances = probability_of if baseline.startswith("predict") else None
    return _link_measures(fitted.value, chances, **test)


def judge_map(
    fitted: Metered,
    split: Split,
    wanted: tuple[str, ...],
    groups: np.ndarray | None,
    truth: AnyMap | None,
    pairs: int,
    nodes: int,
    seed: int,
    **listing: Any,
) -> Measures:
    space, seen = fitted.value, split.seen
    row = _link_measures(partial(link_scores, space), None, split, wanted, seed=seed, **listing)
    if "reconstruction" in wanted:
        row |= measures.reconstruction(space, seen, nodes, seed)
    if "mapping-accuracy" in wanted:
        row |= measures.mapping_accuracy(space, seen, pairs, seed)
    if "greedy-routing" in wanted:
        row |= measures.greedy_routing(space, seen, pairs, seed)
    if groups is not None:
        row |= measures.community_recovery(space, groups, seed)
    if truth is not None:
        row |= measures.coordinate_recovery(space, truth, pairs, seed)
        if not isinstance(space, FlatMap):
            model = ends(space)[0]
            row |= {"map_temperature": model.temperature, "map_exponent": model.exponent}
    return row | {"placed": float(placed_in(space).mean())}


def _link_measures(
    score: Scorer,
    chances: Callable[[np.ndarray], np.ndarray] | None,
    split: Split,
    wanted: tuple[str, ...],
    candidates: Ends | None,
    top: int | None,
    seed: int,
) -> Measures:
    row: Measures = {}
    if split.hidden.link_count and "held-out" in wanted:
        row |= held_out_measures(score, split)
    if candidates is not None:
        scores = score(*candidates)
        best = best_first(scores, top or len(scores), stream(seed, "ties"))
        true = has_links(split.hidden, candidates[0][best], candidates[1][best])
        row["top_precision"] = float(true.mean())
        if chances is not None:
            row["calibration_error"] = calibration_error(chances(scores[best]), true)
    return row


def costs(fitted: Metered) -> Measures:
    return {"cpu_seconds": fitted.cpu_seconds, "memory_mb": fitted.memory_mb}
