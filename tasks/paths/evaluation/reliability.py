"""Whether stated probabilities come true: one pair's forecasts, and measures over many."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from tasks.paths.answers.forecast import forecast
from tasks.support.ranking import calibration_error

BINS = 10


def forecast_pair(item: int, truth: Mapping[str, np.ndarray], **asked: Any) -> dict[str, Any]:
    """A row for each of the pair's best nodes: its probability, and whether it is a true one."""
    best = forecast(int(truth["source"][0]), int(truth["target"][0]), **asked)
    return {
        "pair": item,
        "rank": np.arange(len(best.node)) + 1,
        "probability": best.probability,
        "true": np.isin(best.node, truth["node"]),
    }


def reliability(forecasts: pd.DataFrame) -> pd.DataFrame:
    """Ten bins of equal count: the mean `probability`, the share `true`, and the `count`."""
    bins = (forecasts["probability"].rank(method="first") - 1) * BINS // len(forecasts)
    means = forecasts.groupby(bins.to_numpy())
    return means[["probability", "true"]].mean().assign(count=means.size())


def forecast_measures(forecasts: pd.DataFrame) -> dict[str, float]:
    """The rank-only predictor has hindsight: it says each rank's true share in these very rows."""
    bins, true = reliability(forecasts), forecasts["true"].astype(float)
    gaps = (bins["probability"] - bins["true"]).abs()
    by_rank = true.groupby(forecasts["rank"]).transform("mean")
    return {
        "calibration error": calibration_error(
            forecasts["probability"].to_numpy(), true.to_numpy()
        ),
        "worst bin": float(gaps.max()),
        "Brier": float(((forecasts["probability"] - true) ** 2).mean()),
        "Brier, rank only": float(((by_rank - true) ** 2).mean()),
    }
