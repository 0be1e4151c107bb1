"""Are the probabilities of the `paths` command calibrated against the full graph?"""

from collections.abc import Iterator
from typing import ClassVar

import pandas as pd
from pydantic import PositiveInt

from tasks.figures.path_studies import reliability_figure
from tasks.paths.answers.forecast import calibrate
from tasks.paths.evaluation import forecast_measures, forecast_pair, reliability
from tasks.paths.ranking import Methods
from tasks.protocol.stages import for_each, stage
from tasks.protocol.study import Output, Picture, Results, Roles, Study, Summary
from tasks.studies.cases import by_case
from tasks.studies.paths.link_removal import LinkRemoval, path_terms


class PathProbabilities(LinkRemoval):
    methods: Methods = ("completion",)  # type: ignore[assignment]
    """Each a name, `module:function`, or a block with `name` and the method's options."""
    top: PositiveInt = 100
    """How many of each pair's best nodes are judged."""
    shortest: bool = True
    """Whether every node on a shortest path is a true path node too, as for `paths`."""

    redraws: ClassVar[bool] = False


def outputs(case: PathProbabilities) -> Iterator[Output]:
    for method in case.methods:
        # The same fit as in link-removal, so a campaign with both computes it once.
        ranker = case.ranker(method)
        known = {name: ranker[name] for name in ("method", "graph", "missing", "seed")}
        fit = stage(calibrate, **known).costing(seconds=1 + case.observed_links * 1e-4)
        judged = {"truth": case.truth_stage(), "calibration": fit, "top": case.top}
        rows = for_each(case.pair_count, forecast_pair, **judged, **ranker)
        yield Output(rows.costing(seconds=case.pair_seconds(method)), columns=case.columns(method))


def present(results: Results) -> Iterator[Summary | Picture]:
    rows, curves = [], {}
    for case in by_case(results):
        for method, forecasts in case.tables[""].groupby("method", sort=False):
            rows.append({**case.values, "method": method, **forecast_measures(forecasts)})
            named = results.main["method"].nunique() > 1 or not case.title
            title = ", ".join(filter(None, [case.title, str(method) if named else ""]))
            curves[title] = reliability(forecasts)
    yield Summary(
        "Calibration error in ten bins of equal width, and Brier scores; lower is better. The "
        "rank-only predictor knows each rank's share of true nodes in these very pairs",
        pd.DataFrame(rows),
    )
    yield Picture(
        "reliability",
        "Stated probability against the share of true path nodes, in ten bins of equal count. "
        "The probabilities come from the damaged graph alone. The scales are square roots.",
        reliability_figure(curves),
    )


STUDY = Study(
    "Do the stated probabilities of being a path node come true?",
    PathProbabilities,
    outputs,
    present,
    Roles(units=("pair", "rank")),
    path_terms,
)
