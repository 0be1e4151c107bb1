"""The options of `relevance`, `paths` and `check-paths`, for their functions and commands alike."""

from typing import Annotated, Any

from pydantic import Field

from tasks.io.lengths import Weights
from tasks.support.feature import FeatureOptions, Flag
from tasks.support.options import Probability, Rate

MOST_TRIALS, FEWEST_PAIRS, DEFAULT_TOP = 10_000_000, 10, 30
TrialCount = Annotated[int, Field(ge=1, le=MOST_TRIALS)]

_QUICK_METHODS = ("completion", "geodesic", "network", "network-degree", "degree", "random-walk")


class RelevanceOptions(Weights, FeatureOptions):
    trials: TrialCount = 1024
    """How many thinned copies to search."""
    removal: Probability = 0.5
    """The chance that a trial removes a link."""


class PathOptions(Weights, FeatureOptions):
    method: Any = "completion"
    """Such as geodesic or network-degree, or '{name: NAME, ...}' with the method's options."""
    missing: Rate | None = None
    """The share of links that the graph lacks; 0 if it is complete. Default: weigh all."""
    random_loss: bool = False
    """Every link was as likely to go missing."""


class CheckOptions(Weights, FeatureOptions):
    methods: tuple[Any, ...] = _QUICK_METHODS
    """The methods to compare."""
    hide: Rate | None = None
    """The share of the graph's links to hide. Default: 0.5."""
    pairs: Annotated[int, Field(ge=FEWEST_PAIRS), Flag("samples")] = 300
    """How many random pairs to try."""
