"""The options of a random hyperbolic graph, for the function, the command and campaigns alike."""

from typing import Annotated

from pydantic import Field, PositiveFloat

from tasks.support.feature import Flag
from tasks.support.options import MOST_DIMENSIONS, Options, Probability, Rate

Exponent = Annotated[float, Field(gt=1)]
_DIRECTED = Flag(panel="With --directed")


class DegreeOptions(Options):
    mean_degree: PositiveFloat = 10
    """The expected number of links at a node; of outgoing links, if directed."""


class HyperbolicOptions(DegreeOptions):
    exponent: Exponent = 2.5
    """Of the power law of degrees, above 1."""
    temperature: Rate = 0.5
    """0 links exactly the pairs within the disk's radius; towards 1, clustering vanishes."""
    dim: Annotated[int, Field(ge=2, le=MOST_DIMENSIONS)] = 2
    """Of the hyperbolic space; 2 is the disk."""
    communities: Annotated[int, Field(ge=2)] | None = None
    """Gather the angles round this many centres. A node's `community` is the nearest one."""


class DirectedOptions(HyperbolicOptions):
    exponent_in: Annotated[Exponent | None, _DIRECTED] = None
    """Of the in-degrees, if it differs from `exponent`."""
    angle_agreement: Annotated[Probability, _DIRECTED] = 0
    """The mean cosine between a node's two angles, which differ by a wrapped normal; 0 to 1."""
    popularity_agreement: Annotated[Probability, _DIRECTED] = 0
    """The correlation of the normal scores of a node's two radii; 0 to 1."""
