"""Checking BGP routes against a topology and its map."""

import filecmp
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from tasks.geometry.map_files import MapLike, load_map
from tasks.geometry.maps import HyperbolicMap
from tasks.geometry.sides import disk_of
from tasks.graph.graph import Graph
from tasks.io.read import UNPACKING_ERRORS, open_unpacked
from tasks.routing.allow_list import AllowList, read_allow_list
from tasks.routing.baseline import Calibration, read_baseline
from tasks.routing.judge import Judge, Totals
from tasks.routing.origins import read_origins
from tasks.routing.records import log_remarks
from tasks.routing.sample import Sample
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
from tasks.support.errors import InputError, option

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from tasks.figures.explorer.page import Page


@dataclass(frozen=True, repr=False)
class RouteStream:
    """Iterate once for tables of verdicts. `totals` and `sample` grow as routes are read."""

    judge: Judge
    batches: Iterator[pd.DataFrame]
    totals: Totals
    from_files: bool
    sample: Sample = field(default_factory=Sample)

    def __iter__(self) -> Iterator[pd.DataFrame]:
        yield from self.tables()
        if self.from_files:
            self.totals.require_a_verdict()

    def tables(self) -> Iterator[pd.DataFrame]:
        """As iterating, but files of nothing but unscorable routes raise no error at the end."""
        for batch in self.batches:
            table = self.judge.judge(batch, self.totals)
            self.sample.add(table)
            yield table
            self._voice_remarks()
        if self.judge.origins and not self.totals.origins_checked:
            self.totals.remarks.append(
                "No origin was checked: no route carries a prefix whose origins are known."
            )
        if others := self.totals.from_other_observers:
            self.totals.remarks.append(
                f"Routes that start at an AS where none of the baseline does: {others:,}. They "
                "have the default score, rescaled; a baseline from the same peers catches more."
            )
        for name, count in self.totals.absent.most_common(1):
            if 2 * count > self.totals.verdicts.total():
                self.totals.remarks.append(
                    f"Most routes are unscorable because {name} is not on the map. Add its links "
                    "to the topology, or use one that has it."
                )
        self._voice_remarks()
        if self.from_files and not self.totals.verdicts.total():
            self.totals.require_a_verdict()

    def __repr__(self) -> str:
        return f"<RouteStream, so far {self.totals}>"

    def draw(self) -> "Figure":
        """The most suspicious path so far and an ordinary one, against their geodesics."""
        from tasks.figures.routes import sample_figure

        if self.sample.first.empty:
            raise InputError("No route has been read, so there is none to draw.")
        return sample_figure(self.judge.scorer, self.sample.extremes())

    def explore(self) -> "Page":
        """The map as `geodesica.explore` shows it, with the most suspicious routes so far."""
        from tasks.figures.explorer.findings import route_findings
        from tasks.figures.explorer.page import map_page

        if self.sample.first.empty:
            raise InputError("No route has been read, so there is none to show.")
        scorer, routes = self.judge.scorer, pd.concat([self.sample.worst, self.sample.first])
        found = list(route_findings(scorer, routes))
        return map_page(scorer.topology.graph, scorer.map, "Routes", findings=found)

    def _voice_remarks(self) -> None:
        log_remarks(self.totals.remarks)
        self.totals.remarks.clear()


@dataclass(frozen=True, repr=False)
class RouteCheck:
    """Every route's verdict in `table`, and their count by verdict and reason in `totals`."""

    table: pd.DataFrame
    totals: Totals
    draw: Callable[[], "Figure"]
    explore: Callable[[], "Page"]

    def __repr__(self) -> str:
        return f"{self.totals}\nSee .table for every route, and .draw() for the worst."


def check_routes(topology: Any, routes: RouteSource, **options: Any) -> RouteCheck:
    """Flag forged links, leaks and wrong origins in BGP routes.

    topology: anything that `read_graph` reads, with its options; a RIB; or a map alone. Give
        CAIDA's file itself, since a `Graph` holds no relationships.
    routes: files or folders of AS paths, MRT, RIPEstat JSON, or the output of bgpdump -m,
        bgpreader, pybgpstream or bgpkit-parser; a list of paths; or a DataFrame with the column
        `path` and perhaps `prefix`. Files of which nothing can be judged raise an `InputError`.
    network_map: the topology's map, or its file. Otherwise the topology is embedded with `seed`,
        a share `missing` of its links being unknown. The routes never enter the map.
    baseline: clean routes. A sharper score is learnt from them, with `seed`; they also set the
        thresholds and tell the origins of prefixes.
    false_alarms: the share of the baseline's distinct paths to flag; 0.01 by default.
    threshold: flag default scores above this; 30 without a baseline. With it, nothing is learnt.
    origins: a file or DataFrame of `prefix, origin`, an RPKI export, or a dict. It overrules
        the baseline.
    allow: a file or list of ASes, links, paths and "PREFIX ORIGIN" that raise no alarm.

    The result has `totals`, `draw()`, `explore()` and `table`, with a row for each route: `path`,
    `stretch`, `score` (higher is more suspicious), `verdict` (ok, suspicious, allowed or
    unscorable), `reason`, the suspect `hop`, `threshold`, `prefix`, `time` (UTC), `file` and
    `record`.

    >>> check_routes("as-22july06", [[7018, 701, 703, 80], [7018, 701, 703, 80, 64666]]).table
    """
    stream = stream_routes(topology, routes, **options)
    return RouteCheck(
        pd.concat(stream, ignore_index=True), stream.totals, stream.draw, stream.explore
    )


def stream_routes(
    topology: Any,
    routes: RouteSource,
    *,
    network_map: MapLike | None = None,
    baseline: RouteSource | None = None,
    false_alarms: float | None = None,
    threshold: float | None = None,
    origins: str | Path | pd.DataFrame | Mapping[str, Any] | None = None,
    allow: str | Path | Iterable[Any] | None = None,
    missing: float = 0.0,
    seed: int = 0,
    **read_options: Any,
) -> RouteStream:
    """`check_routes` in constant memory, for a live feed or a large archive.

    It takes the same options. Iterate over the result for the table in batches; its `totals` and
    `draw()` cover the routes read so far.
    """
    rate = 0.01 if false_alarms is None else false_alarms
    fewest_paths(rate)
    if false_alarms is not None and (baseline is None or threshold is not None):
        raise InputError(
            f"{option('false_alarms')} is calibrated on a {option('baseline')}, in place of "
            f"{option('threshold')}."
        )
    if threshold is not None and not threshold >= 0:
        raise InputError(f"The threshold must be a score of 0 or more, not {threshold:g}.")
    _check_files(topology, routes, baseline)
    tables = [] if origins is None else [read_origins(origins)]
    allowed = AllowList() if allow is None else read_allow_list(allow)
    scorer, remarks = _scorer(topology, network_map, missing, seed, read_options)
    totals = Totals(remarks=list(remarks))
    clean = None if baseline is None else read_baseline(scorer, baseline, rate)
    if clean is not None:
        tables += [clean.origins] if clean.origins.owners else []
        totals.remarks += clean.losses
    if threshold is not None:
        chosen = Calibration(Thresholds(levels=(threshold,)))
    elif clean is not None:
        chosen = clean.calibration(scorer, rate, seed)
    else:
        remark = (
            f"The score is the default, with the threshold {DEFAULT_THRESHOLD:g}; "
            f"{option('baseline', 'CLEAN_PATHS')} learns a sharper one from your routes."
        )
        chosen = Calibration(remarks=(remark,))
    totals.remarks += chosen.remarks
    judge = Judge(scorer, chosen.thresholds, tuple(tables), allowed, chosen.detector)
    return RouteStream(judge, route_batches(routes, totals), totals, bool(files_in(routes)))


def _scorer(
    source: Any, given: Any, missing: float, seed: int, options: dict[str, Any]
) -> tuple[Scorer, tuple[str, ...]]:
    if isinstance(source, HyperbolicMap) or _is_saved_map(source):
        if given is not None:
            raise InputError("Two maps were given. Give the topology in place of the first.")
        alone = disk_of(load_map(source), "Scoring routes")
        remark = "With a map alone every link counts as unseen; its topology would sharpen scores."
        return scorer_for(Topology(Graph.from_links(alone.labels, [], [])), alone), (remark,)
    topology, remarks = read_topology(source, **options)
    checked_as_numbers(topology.graph.labels)
    if given is None:
        from tasks.embedding.hyperbolic import AS_IN_PAPERS, embed

        network_map = embed(topology.graph, missing=missing, seed=seed, **AS_IN_PAPERS)
    else:
        network_map = disk_of(load_map(given, topology.graph), "Scoring routes")
    if topology.relationships is None:
        remarks += ("The topology states no relationships, so degrees stand in for them.",)
    scorer = scorer_for(topology, network_map)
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
