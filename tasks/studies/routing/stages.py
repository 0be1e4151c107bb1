"""What the routing studies share: reading routes, fitting, and the signals that they compare."""

from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import BeforeValidator, Field

from tasks.embedding.embedder import EmbedderOption
from tasks.graph.damage import thin_links
from tasks.graph.graph import Graph
from tasks.io.read import GraphLike
from tasks.protocol.stages import Stage, stage
from tasks.protocol.study import StudyOptions
from tasks.routing.as_paths import AsPaths
from tasks.routing.history import History
from tasks.routing.judge import Judge
from tasks.routing.records import Tally, log_remarks
from tasks.routing.scoring import Scorer, scorer_for
from tasks.routing.sources import route_batches
from tasks.routing.topology import CUSTOMER, PEER, PROVIDER, UNSEEN, Topology, read_topology
from tasks.sources.graph_source import FileGraph
from tasks.sources.source import GraphSource
from tasks.studies.graph_stages import embedding_stage, for_case, graph_stage
from tasks.support.input_file import InputFile

RouteFiles = Annotated[
    tuple[InputFile, ...],
    Field(min_length=1),
    BeforeValidator(lambda given: given if isinstance(given, list | tuple) else [given]),
]
SIGNALS = ("score", "stretch", "length", "unseen-links", "valleys", "longest-unseen-link")


class TopologyOptions(StudyOptions):
    embedder: EmbedderOption | None = None


def topology_stage(source: GraphSource, case: TopologyOptions) -> Stage:
    if isinstance(source, FileGraph):
        return stage(load_topology, file=for_case(source, case))
    return stage(topology_of, graph=graph_stage(source, case))


def scorer_stage(source: GraphSource, case: TopologyOptions, missing: float = 0.0) -> Stage:
    """The topology without a share of its links, and the map of what is left."""
    whole, links = topology_stage(source, case), source.rough_links()
    seen = stage(thin_topology, topology=whole, missing=missing, seed=case.seed_for("damage"))
    graph, seed = stage(graph_of, topology=seen), case.seed_for("map")
    mapped = embedding_stage(graph, links, missing=missing, embedder=case.embedder, seed=seed)
    return stage(scorer_for, topology=seen, network_map=mapped)


def routes_stage(files: tuple[InputFile, ...], *, prefixes: bool) -> Stage:
    size = sum(file.local().stat().st_size for file in files)
    return stage(load_routes, files=list(files), prefixes=prefixes).costing(seconds=size * 1e-6)


def load_topology(file: FileGraph) -> Topology:
    return topology_of(file.local(), transform=file.transform, **file.reading_options())


def topology_of(graph: GraphLike, **reading: Any) -> Topology:
    topology, remarks = read_topology(graph, **reading)
    log_remarks(remarks)
    return topology


def thin_topology(topology: Topology, missing: float, seed: int) -> Topology:
    """Relationships count only on links that are left, so none of a removed link is seen."""
    return Topology(thin_links(topology.graph, missing, seed=seed), topology.relationships)


def graph_of(topology: Topology) -> Graph:
    return topology.graph


def load_routes(files: list[InputFile], prefixes: bool) -> pd.DataFrame:
    """The distinct paths or, with `prefixes`, the distinct routes in the order of the files."""
    columns = ["path", "prefix"] if prefixes else ["path"]
    tally = Tally()
    batches = route_batches([file.local() for file in files], tally)
    distinct = pd.concat(batch[columns].drop_duplicates() for batch in batches).drop_duplicates()
    log_remarks(tally.losses())
    return distinct.reset_index(drop=True) if prefixes else distinct.sort_values("path")


def signals_of(scorer: Scorer, paths: AsPaths) -> dict[str, np.ndarray]:
    """Each signal for each path, except that one with an AS off the map has no stretch."""
    scores, owners, hops = scorer.score(paths), paths.owners, paths.links()
    relations = scores.relation[hops]
    unseen = hops[relations == UNSEEN]
    placed = unseen[(scores.nodes[unseen] >= 0) & (scores.nodes[unseen + 1] >= 0)]
    longest = np.zeros(len(paths))
    lengths = scorer.map.distance(scores.nodes[placed], scores.nodes[placed + 1])
    np.fmax.at(longest, owners[placed], lengths)
    # A valley: after a step down or across, one up or across, whatever unknown steps lie between.
    known = np.isin(relations, (PROVIDER, PEER, CUSTOMER))
    steps, owner = relations[known], owners[hops[known]]
    valleys = (steps[:-1] != PROVIDER) & (steps[1:] != CUSTOMER) & (owner[:-1] == owner[1:])
    values = (
        Judge(History(scorer)).weigh(paths)[0].score,
        scores.stretch,
        paths.lengths,
        np.bincount(owners[unseen], minlength=len(paths)),
        np.bincount(owner[1:][valleys], minlength=len(paths)),
        longest,
    )
    return dict(zip(SIGNALS, values, strict=True))


def detection(calibration: np.ndarray, values: np.ndarray, false_alarms: float) -> float:
    """The share of `values` flagged by a threshold that flags this share of `calibration`.

    Ties at the threshold are flagged in part, so that a count competes fairly with a score.
    """
    level = np.quantile(calibration, 1 - false_alarms, method="higher")
    part = (false_alarms - np.mean(calibration > level)) / np.mean(calibration == level)
    return float(np.mean(values > level) + np.clip(part, 0, 1) * np.mean(values == level))
