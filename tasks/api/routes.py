"""Checking BGP routes against a topology and its map."""

import filecmp
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from tasks.geometry.map_files import MapLike, load_map
from tasks.geometry.maps import HyperbolicMap
from tasks.geometry.sides import AnyMap, disk_of
from tasks.graph.graph import Graph
from tasks.io.read import UNPACKING_ERRORS, open_unpacked
from tasks.routing.baseline import Baseline, is_saved_baseline, load_baseline, read_clean_routes
from tasks.routing.baseline import save_baseline as write_baseline
from tasks.routing.detector import Thresholds
from tasks.routing.events import Events
from tasks.routing.history import History
from tasks.routing.judge import Judge, Totals
from tasks.routing.options import USUAL_FALSE_ALARMS, RouteOptions
from tasks.routing.origins import AllowList, read_allow_list, read_origins
from tasks.routing.records import log_remarks
from tasks.routing.scoring import DEFAULT_THRESHOLD, Scorer, checked_as_numbers, scorer_for
from tasks.routing.sources import STANDARD_INPUT, RouteSource, files_in, holds_routes, route_batches
from tasks.routing.topology import Topology, read_topology
from tasks.support.errors import InputError, option
from tasks.support.feature import feature

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from tasks.figures.explorer.page import Page


@dataclass(frozen=True, repr=False)
class RouteStream:
    """Iterate once for tables of verdicts. `totals` and `events` grow as routes are read."""

    judge: Judge
    batches: Iterator[pd.DataFrame]
    totals: Totals
    from_files: bool
    seen: Events = field(default_factory=Events)

    def __iter__(self) -> Iterator[pd.DataFrame]:
        yield from self.tables()
        if self.from_files:
            self.totals.require_a_verdict()

    def tables(self) -> Iterator[pd.DataFrame]:
        """As iterating, but files of nothing but unscorable routes raise no error at the end."""
        for batch in self.batches:
            table = self.judge.judge(batch, self.totals)
            self.seen.add(table)
            yield table
            self._voice_remarks()
        totals, count = self.totals, self.totals.verdicts.total()
        if totals.origins_checked < count:
            totals.remarks.append(_unchecked_origins(totals))
        if others := totals.from_other_observers:
            totals.remarks.append(
                f"Routes that start at an AS where none of the baseline does: {others:,}. They "
                "have the default score, rescaled; a baseline from the same peers catches more."
            )
        for number, through in totals.absent.most_common(1):
            if 2 * through > count:
                totals.remarks.append(
                    f"Most routes pass AS{number}, which is not on the map. If it is yours or your "
                    "neighbour, add its links to the topology."
                )
        self._voice_remarks()
        if self.from_files and not count:
            totals.require_a_verdict()

    @property
    def events(self) -> pd.DataFrame:
        """The alarms so far, grouped by cause, the gravest first."""
        return self.seen.table()

    def __repr__(self) -> str:
        return f"<RouteStream, so far {self.totals}>"

    def draw(self) -> "Figure":
        """The most suspicious path so far and an ordinary one, against their geodesics."""
        from tasks.figures.routes import sample_figure

        return sample_figure(self.judge.scorer, self.seen.extremes())

    def explore(self) -> "Page":
        """The map as `geodesica.explore` shows it, with the most suspicious routes so far."""
        from tasks.figures.explorer.findings import route_findings
        from tasks.figures.explorer.page import map_page

        scorer, routes = self.judge.scorer, pd.concat([self.seen.routes(), self.seen.first])
        found = list(route_findings(scorer, routes))
        return map_page(scorer.topology.graph, scorer.map, "Routes", findings=found)

    def _voice_remarks(self) -> None:
        log_remarks(self.totals.remarks)
        self.totals.remarks.clear()


@dataclass(frozen=True, repr=False)
class RouteCheck:
    """Every route's verdict in `table`, the alarms by cause in `events`, and counts in `totals`."""

    table: pd.DataFrame
    events: pd.DataFrame
    totals: Totals
    draw: Callable[[], "Figure"]
    explore: Callable[[], "Page"]

    def __repr__(self) -> str:
        return f"{self.totals}\nSee .events, .table for every route, and .draw() for the worst."


@feature
def check_routes(
    topology: Any, routes: RouteSource, *, options: RouteOptions, **others: Any
) -> RouteCheck:
    """Flag forged links, leaks and wrong origins in BGP routes.

    topology: anything that `read_graph` reads, with its options; a RIB; or a map alone. Give
        CAIDA's file itself, since a `Graph` holds no relationships.
    routes: files or folders of AS paths, MRT, RIPEstat or RIS Live JSON, or the output of
        bgpdump -m, bgpreader, pybgpstream or bgpkit-parser; a list of paths; or a DataFrame with
        the column `path` and perhaps `prefix`. Files of which nothing can be judged raise an
        `InputError`.
    network_map: the topology's map, or its file. Otherwise the topology is embedded with `seed`.
        The routes never enter the map.
    baseline: clean routes. A sharper score is learnt from them, with `seed`; they also set the
        thresholds and tell the history of prefixes. Or the file of a saved baseline.
    save_baseline: a file to write the learnt baseline to, with its map.
    origins: a file or DataFrame of `prefix, origin`, an RPKI export, or a dict. It overrules
        the baseline.
    allow: a file or list of ASes, links, paths and "PREFIX ORIGIN" that raise no alarm.

    The result has `totals`, `draw()`, `explore()` and `table`, with a row for each route: `path`,
    `stretch`, `score` (higher is more suspicious), `verdict` (ok, suspicious, allowed or
    unscorable), `reason`, the suspect `hop`, `threshold`, `prefix`, `time` (UTC), `file`,
    `record`, and an alarm's `cause`. Its `events` have a row for each cause, the gravest first:
    `first_time`, the numbers of `routes`, `prefixes` and `peers`, and the `hop`, `reason`, `score`,
    `prefix` and `path` of the worst route.

    >>> check_routes("as-22july06", [[7018, 701, 703, 80], [7018, 701, 703, 80, 64666]]).table
    """
    stream = stream_routes(topology, routes, **dict(options), **others)
    table = pd.concat(stream, ignore_index=True)
    return RouteCheck(table, stream.events, stream.totals, stream.draw, stream.explore)


@feature
def stream_routes(
    topology: Any,
    routes: RouteSource,
    *,
    network_map: MapLike | None = None,
    baseline: RouteSource | None = None,
    save_baseline: str | Path | None = None,
    origins: str | Path | pd.DataFrame | Mapping[str, Any] | None = None,
    allow: str | Path | Iterable[Any] | None = None,
    options: RouteOptions,
    **read_options: Any,
) -> RouteStream:
    """`check_routes` for a live feed or a large archive: memory grows only with the prefixes.

    It takes the same options. Iterate over the result for the table in batches; its `totals`,
    `events` and `draw()` cover the routes read so far.
    """
    false_alarms, threshold = options.false_alarms, options.threshold
    rate = false_alarms or USUAL_FALSE_ALARMS
    if false_alarms is not None and (baseline is None or threshold is not None):
        raise InputError(
            f"{option('false_alarms')} is calibrated on a {option('baseline')}, in place of "
            f"{option('threshold')}."
        )
    if save_baseline is not None and (baseline is None or threshold is not None):
        raise InputError(
            f"{option('save_baseline')} stores what is learnt from a {option('baseline')}. Give "
            f"one, and no {option('threshold')}."
        )
    _check_files(topology, routes, baseline)
    stated = None if origins is None else read_origins(origins)
    allowed = AllowList() if allow is None else read_allow_list(allow)
    network, given_map, remarks = _network(topology, network_map, read_options)
    totals = Totals(remarks=list(remarks))
    if saved := next(filter(is_saved_baseline, files_in(baseline)), None):
        learnt = _saved_baseline(saved, files_in(baseline), network, given_map, false_alarms)
    elif baseline is None:
        remark = (
            f"The score is the default, with the threshold {DEFAULT_THRESHOLD:g}; "
            f"{option('baseline', 'CLEAN_PATHS')} learns a sharper one from your routes."
        )
        learnt = Baseline(Judge(History(_scorer(network, given_map, options))), rate, (remark,))
    else:
        clean = read_clean_routes(_scorer(network, given_map, options), baseline, rate)
        totals.remarks += clean.losses
        learnt = (
            clean.learn(rate, options.seed)
            if threshold is None
            else Baseline(Judge(clean.history), rate, ())
        )
    if save_baseline is not None:
        write_baseline(learnt, save_baseline)
    judge = replace(learnt.judge, origins=stated, allowed=allowed)
    if threshold is None:
        totals.remarks += learnt.remarks
    else:
        judge = replace(judge, thresholds=Thresholds(levels=(threshold,)), detector=None)
    return RouteStream(judge, route_batches(routes, totals), totals, bool(files_in(routes)))


def _network(
    source: Any, given: Any, options: dict[str, Any]
) -> tuple[Topology, AnyMap | None, tuple[str, ...]]:
    """The topology, its map if one was given, and remarks."""
    if isinstance(source, HyperbolicMap) or _is_saved_map(source):
        if given is not None:
            raise InputError("Two maps were given. Give the topology in place of the first.")
        alone = disk_of(load_map(source), "Scoring routes")
        remark = "With a map alone every link counts as unseen; its topology would sharpen scores."
        return Topology(Graph.from_links(alone.labels, [], [])), alone, (remark,)
    topology, remarks = read_topology(source, **options)
    checked_as_numbers(topology.graph.labels)
    if topology.relationships is None:
        remarks += ("The topology states no relationships, so degrees stand in for them.",)
    if given is None:
        return topology, None, remarks
    return topology, disk_of(load_map(given, topology.graph), "Scoring routes"), remarks


def _scorer(topology: Topology, given: AnyMap | None, options: RouteOptions) -> Scorer:
    if given is None:
        from tasks.embedding.hyperbolic import AS_IN_PAPERS, embed

        made = embed(topology.graph, missing=options.missing, seed=options.seed, **AS_IN_PAPERS)
        return scorer_for(topology, made)
    scorer = scorer_for(topology, given)
    if not np.any(scorer.positions >= 0):
        raise InputError("The map places no AS of the topology. Check that they belong together.")
    return scorer


def _saved_baseline(
    file: str, files: list[str], topology: Topology, given: AnyMap | None, rate: float | None
) -> Baseline:
    """What was learnt cannot be changed, so options that ask for something else are refused."""
    if len(files) > 1:
        raise InputError(
            f"{file} is a saved baseline, to which no routes can be added. Give it alone."
        )
    saved = load_baseline(file, topology)
    if rate not in (None, saved.false_alarms):
        raise InputError(
            f"{file} was learnt for {option('false_alarms')} of {saved.false_alarms:g}, not "
            f"{rate:g}. Learn it again from the clean routes."
        )
    held = saved.judge.scorer.map.theta
    if given is not None and not np.allclose(
        scorer_for(topology, given).map.theta, held, equal_nan=True
    ):
        raise InputError(f"{file} was learnt on another map, which it holds. Leave the map out.")
    return saved


def _unchecked_origins(totals: Totals) -> str:
    if not totals.with_prefix:
        return "No origin was checked, since no route has a prefix."
    count, checked = totals.verdicts.total(), totals.origins_checked
    opening = f"The origins of {count - checked:,} of {count:,} routes were not checked"
    return (
        f"{opening if checked else 'No origin was checked'} against known ones: neither "
        f"{option('origins')} nor a {option('baseline')} covers their prefixes, so only conflicts "
        "within the input are found."
    )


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
