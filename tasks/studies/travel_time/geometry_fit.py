"""Flat against hyperbolic maps of one network, over dimensions."""

from collections.abc import Iterator
from typing import Annotated

import pandas as pd
from pydantic import Field, PositiveInt

from tasks.figures.plot import Plot
from tasks.protocol.stages import for_each, stage
from tasks.protocol.study import Output, Picture, Results, Roles, Study, Summary
from tasks.studies.cases import by_case
from tasks.studies.plain_report import usual_pictures
from tasks.studies.travel_time.stages import (
    MetricStudy,
    errors_from_source,
    overall_stress,
)
from tasks.support.options import Dimensions
from tasks.support.statistics import mean_interval
from tasks.travel_time.methods import fit_layout
from tasks.travel_time.metric import network_row

METHODS = {"euclidean": "stress", "hyperbolic": "hyperbolic"}
# Hyperbolic space holds flat space as a limit, so it must win by a margin to be worth its bend.
CLEAR_GAIN, SLIGHT_GAIN = 0.25, 0.05


class GeometryFit(MetricStudy):
    dims: Annotated[tuple[Dimensions, ...], Field(min_length=1)] = (2, 3, 5, 10)
    landmarks: PositiveInt = 200
    """Both geometries are fitted to the distances from the same nodes, this many."""
    sources: PositiveInt = 300
    """The errors are measured from this many random nodes to all the others."""


def outputs(case: GeometryFit) -> Iterator[Output]:
    metric, seconds = case.metric_stage(), case.search_seconds
    yield Output(stage(network_row, metric=metric), "network")
    for dim in dict.fromkeys(case.dims):
        for geometry, method in METHODS.items():
            layout = stage(
                fit_layout,
                metric=metric,
                method=method,
                dim=dim,
                landmarks=case.landmarks,
                seed=case.seed_for("layout"),
            ).costing(seconds=0.5 + 10 * case.landmarks * seconds)
            errors = for_each(
                case.sources,
                errors_from_source,
                metric=metric,
                layout=layout.keep(),
                seed=case.seed_for("errors"),
            )
            yield Output(
                errors.costing(seconds=2 * seconds), "", {"dim": dim, "geometry": geometry}
            )


def present(results: Results) -> Iterator[Summary | Picture]:
    tables, verdicts = {}, []
    for case in by_case(results):
        table = pd.DataFrame(
            {**case.values, "dim": dim, **_compare(rows)}
            for dim, rows in case.tables[""].groupby("dim")
        )
        tables[case.title] = table
        best = table[["euclidean", "hyperbolic"]].min()
        verdicts.append({**case.values, **best, "verdict": verdict(table)})
    yield Summary("The least stress in each geometry, and the verdict", pd.DataFrame(verdicts))
    caption = (
        "Stress and distortion by dimension; gain is the share of the stress that bending saves"
    )
    stresses = pd.concat(tables.values(), ignore_index=True)
    yield Summary(caption, stresses)
    keys = [*(key for key in results.swept if key in stresses), "dim"]
    rows = stresses.melt(keys, list(METHODS), "geometry", "mean")
    rows.insert(len(keys) + 1, "measure", "Normalised stress")
    # A stress is a ratio of sums, and has no interval of its own.
    rows = rows.assign(low=float("nan"), high=float("nan"), count=1)
    plot = Plot(x="dim", colour=("geometry",), labels={"dim": "Dimensions"}, name="stress")
    yield from usual_pictures(results, rows, plot, "Lower is better.")


def verdict(table: pd.DataFrame) -> str:
    """From the gain in the most dimensions: in few, a bend may only stand in for missing axes."""
    helps = table[(table["gain"] >= SLIGHT_GAIN) & table["significant"]]
    if helps.empty:
        return "flat"
    if helps["dim"].max() < table["dim"].max():
        return f"flat, though bending helps up to {helps['dim'].max()} dimensions"
    return "hyperbolic" if helps["gain"].iloc[-1] >= CLEAR_GAIN else "mildly hyperbolic"


def _compare(rows: pd.DataFrame) -> dict[str, float | bool]:
    flat, bent = (
        rows[rows["geometry"] == name].set_index(["replicate", "source"]) for name in METHODS
    )
    saved = flat["squared_error"] - bent["squared_error"]
    stress = overall_stress(flat)
    return {
        "euclidean": stress,
        "hyperbolic": overall_stress(bent),
        "gain": 1 - overall_stress(bent) / stress if stress > 1e-6 else 0.0,
        "significant": mean_interval(saved, saved.index.get_level_values("replicate")).low > 0,
        "euclidean_distortion": flat["distortion"].mean(),
        "hyperbolic_distortion": bent["distortion"].mean(),
        "bend": bent["bend"].max(),
    }


STUDY = Study(
    "Which geometry fits the network?", GeometryFit, outputs, present, Roles(units=("source",))
)
