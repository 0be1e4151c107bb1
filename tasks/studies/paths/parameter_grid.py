"""Link removal over a grid of model parameters, as heat maps (Kitsak et al. 2023, Fig. 3)."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from tasks.figures.path_studies import mark_grid
from tasks.figures.plot import Plot, is_number
from tasks.figures.tables import shown, varied_keys
from tasks.geometry.sides import AnyMap, ends
from tasks.paths.method import map_seed
from tasks.protocol.stages import Rows, stage
from tasks.protocol.study import Output, Picture, Results, Study, Summary
from tasks.sources.graph_source import GraphOption
from tasks.studies.graph_stages import embedding_stage, graph_stage
from tasks.studies.paths import link_removal
from tasks.studies.paths.link_removal import BASELINES, ROLES
from tasks.studies.plain_report import usual_pictures

_PARAMETERS = ["graph.exponent", "graph.temperature"]


class ParameterGrid(link_removal.LinkRemoval):
    landmarks: tuple[GraphOption, ...] = ()
    """Real networks to mark on the grid, at their inferred exponent and temperature."""


def outputs(case: ParameterGrid) -> Iterator[Output]:
    yield from link_removal.outputs(case)
    for source in case.landmarks:
        graph, seed = graph_stage(source, case), map_seed(case.seed, 0)
        whole = embedding_stage(graph, source.rough_links(), seed=seed)
        found = stage(inferred_parameters, network_map=whole)
        yield Output(found, "landmarks", {"network": str(source)})


def inferred_parameters(network_map: AnyMap) -> Rows:
    side = ends(network_map)[0]
    return {"exponent": side.exponent, "temperature": side.temperature}


def present(results: Results) -> Iterator[Summary | Picture]:
    summary = link_removal.by_method(results.summary)
    varied = [key for key in varied_keys(summary) if key != "method"]
    numbers = [key for key in dict.fromkeys([*_PARAMETERS, *varied]) if key in varied]
    numbers = [key for key in numbers if is_number(summary[key])]
    if len(numbers) < 2:
        yield from link_removal.present(results)
        return
    yield from link_removal.accuracy_tables(results, summary)
    axes, landmarks = numbers[:2], None
    if len(results.tables.get("landmarks", ())):
        found = results.tables["landmarks"].groupby("network", sort=False)
        inferred = found[["exponent", "temperature"]].mean().reset_index()
        yield Summary("Real networks' inferred parameters", inferred)
        landmarks = inferred if axes == _PARAMETERS else None
    rest = [key for key in varied if key not in axes]
    drawn = summary[summary["measure"].isin(["precision", "removals"])]
    for (measure, *values), rows in drawn.groupby(["measure", *rest], sort=False, dropna=False):
        case = [f"{key} {shown(value)}" for key, value in zip(rest, values, strict=True)]
        if rows["mean"].notna().any():
            yield from _heat_maps(results, rows, axes, [measure, *case], landmarks)


def _heat_maps(
    results: Results,
    rows: pd.DataFrame,
    axes: list[str],
    names: list[str],
    landmarks: pd.DataFrame | None,
) -> Iterator[Picture]:
    (x, y), (measure, *case) = axes, names
    counts = measure == "removals"
    plot = Plot(
        x=x,
        y=(y,),
        colour=(measure,),
        panels=("method",),
        log=("colour",) if counts else (),
        labels=link_removal.LABELS,
    )
    note = "Lines follow the difference between two methods, smoothed over adjacent cells."
    score = -np.log(rows["mean"].clip(lower=0.5)) if counts else rows["mean"]
    scores = {
        method: own.pivot(index=y, columns=x, values="mean")
        for method, own in rows.assign(mean=score).groupby("method", sort=False)
    }
    for picture in usual_pictures(results, rows, plot, " ".join([*(f"{x}." for x in case), note])):
        mark_grid(picture.figure, scores, BASELINES, landmarks)
        yield replace(picture, name="-".join(names))


STUDY = Study(
    "For which kinds of network does distance to the geodesic find path nodes?",
    ParameterGrid,
    outputs,
    present,
    ROLES,
    link_removal.glossary,
)
