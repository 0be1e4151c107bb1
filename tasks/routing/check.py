"""Checking BGP routes against a topology and its map."""

import filecmp
import logging
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tasks.errors import InputError
from tasks.geometry.map_files import load_map
from tasks.geometry.maps import HyperbolicMap
from tasks.graph.graph import Graph
from tasks.graph.reading.text import UNPACKING_ERRORS, open_unpacked
from tasks.routing.allow_list import AllowList, read_allow_list
from tasks.routing.baseline import learn_baseline
from tasks.routing.judge import Judge, Totals
from tasks.routing.origins import read_origins
from tasks.routing.scoring import Scorer, checked_as_numbers, scorer_for
from tasks.routing.sources import (
    STANDARD_INPUT,
    RouteSource,
    files_in,
    holds_routes,
    route_batches,
)
from tasks.routing.thresholds import DEFAULT_THRESHOLD, Thresholds, fewest_paths
from tasks.routing.topology import Topology, read_topology


@dataclass(frozen=True)
class RouteStream:
    """Iterate once for tables of verdicts. `totals` and its remarks grow as routes are read."""

    judge: Judge
    routes: RouteSource
    totals: Totals

    def __iter__(self) -> Iterator[pd.DataFrame]:
        for batch in route_batches(self.routes, self.totals):
            yield self.judge.judge(batch, self.totals)
        if self.judge.origins and not self.totals.origins_checked:
            self.totals.remarks.append(
                "No origin was checked: no route carries a prefix whose origins are known."
            )


def check_routes(topology: Any, routes: RouteSource, **options: Any) -> pd.DataFrame:
    """One row per route: `path, stretch, score, verdict, reason` and more. See `stream_routes`.

    >>> check_routes("20250901.as-rel2.txt.bz2", [[3356, 15169], [174, 64500, 15169]])
    """
    stream = stream_routes(topology, routes, **options)
    table = pd.concat(stream, ignore_index=True)
    if stream.totals.remarks:
        logging.getLogger("geodesica").warning("%s", " ".join(stream.totals.remarks))
    return table


def stream_routes(
    topology: Any,
    routes: RouteSource,
    *,
    map: HyperbolicMap | str | Path | None = None,
    baseline: RouteSource | None = None,
    false_alarms: float | None = None,
    threshold: float | None = None,
    origins: str | Path | Mapping[str, Any] | None = None,
    allow: str | Path | Iterable[str] | None = None,
    missing: float = 0.0,
    seed: int = 0,
    **read_options: Any,
) -> RouteStream:
    """Judge routes batch by batch, in constant memory.

    `topology` is anything that `read_graph` reads with `read_options`, a RIB, or a map alone.
    Without `map` it is embedded, a share `missing` of its links being unknown; the routes never
    enter the map. Clean `baseline` routes set the thresholds for `false_alarms` (1% unless given)
    and tell the origins of prefixes; `origins` overrule them. `threshold` fixes one by hand.
    """
    rate = 0.01 if false_alarms is None else false_alarms
    fewest_paths(rate)
    if false_alarms is not None and (baseline is None or threshold is not None):
        raise InputError("--false-alarms is calibrated on a --baseline, in place of --threshold.")
    if threshold is not None and not threshold >= 0:
        raise InputError(f"The threshold must be a score of 0 or more, not {threshold:g}.")
    _check_files(topology, routes, baseline)
    tables = [] if origins is None else [read_origins(origins)]
    allowed = AllowList() if allow is None else read_allow_list(allow)
    scorer, remarks = _scorer(topology, map, missing, seed, read_options)
    totals, thresholds = Totals(remarks=list(remarks)), Thresholds()
    if baseline is not None:
        learnt = learn_baseline(scorer, baseline, rate)
        tables += [learnt.origins] if learnt.origins.owners else []
        thresholds = learnt.thresholds
        totals.remarks += learnt.remarks if threshold is None else ()
    if threshold is not None:
        thresholds = Thresholds(levels=(threshold,))
    elif baseline is None:
        totals.remarks.append(
            f"The threshold is the default, {DEFAULT_THRESHOLD:g}; --baseline CLEAN_PATHS "
            "calibrates it to your topology."
        )
    return RouteStream(Judge(scorer, thresholds, tuple(tables), allowed), routes, totals)


def _scorer(
    source: Any, given: Any, missing: float, seed: int, options: dict[str, Any]
) -> tuple[Scorer, tuple[str, ...]]:
    if isinstance(source, HyperbolicMap) or _is_saved_map(source):
        if given is not None:
            raise InputError("Two maps were given. Give the topology first, and its map as --map.")
        alone: Any = source if isinstance(source, HyperbolicMap) else load_map(source)
        remark = "With a map alone every link counts as unseen; its topology would sharpen scores."
        return scorer_for(Topology(Graph.from_links(alone.labels, [], [])), alone), (remark,)
    topology, remarks = read_topology(source, **options)
    checked_as_numbers(topology.graph.labels)
    if given is None:
        from tasks.embedding.hyperbolic import embed

        given = embed(topology.graph, missing=missing, seed=seed)
    elif isinstance(given, str | Path):
        given = load_map(given, topology.graph)
    scorer = scorer_for(topology, given)
    if not np.any(scorer.positions >= 0):
        raise InputError("The map places no AS of the topology. Check that they belong together.")
    return scorer, remarks


def _is_saved_map(source: Any) -> bool:
    if not isinstance(source, str | Path) or not Path(source).is_file() or holds_routes(source):
        return False
    if Path(source).suffix.lower() == ".parquet":
        import pyarrow.parquet as parquet

        try:
            return "map_format" in parquet.read_schema(source).names
        except ValueError:
            return False
    with open_unpacked(source) as stream:
        try:
            return b"map_format" in stream.readline(1000)
        except UNPACKING_ERRORS:
            return False


def _check_files(topology: Any, routes: RouteSource, baseline: RouteSource | None) -> None:
    """Before the map is made: every file is there, and the topology is none of them."""
    for source, role in ((routes, "be judged"), (baseline, "set thresholds")):
        for file in files_in(source):
            if file != STANDARD_INPUT and not Path(file).exists():
                open_unpacked(file)
            named = isinstance(topology, str | Path) and Path(topology).is_file()
            if named and Path(file).is_file() and filecmp.cmp(topology, file, shallow=False):
                raise InputError(
                    f"{file} gives the topology, so it cannot also {role}: all its links "
                    "would look known. Use routes from another time or collector."
                )
