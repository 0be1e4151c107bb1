"""The options of checking routes, for the functions and the command alike."""

from typing import Annotated

from pydantic import Field, field_validator

from tasks.support.errors import InputError
from tasks.support.feature import FeatureOptions
from tasks.support.options import Rate

USUAL_FALSE_ALARMS = 0.01


class RouteOptions(FeatureOptions):
    false_alarms: float | None = None
    """The share of the baseline's distinct paths to flag. Default: 0.01."""
    threshold: Annotated[float, Field(ge=0, allow_inf_nan=True)] | None = None
    """Flag default scores above this, and learn nothing. Default without a baseline: 30."""
    missing: Rate = 0.0
    """The share of links that the topology lacks, for making its map."""

    @field_validator("false_alarms")
    @classmethod
    def _is_a_share(cls, rate: float | None) -> float | None:
        if rate is not None and not 0 < rate < 1:
            raise InputError(f"give a share between 0 and 1, such as 0.01, not {rate:g}.")
        return rate
