"""The options that the pathway studies share."""

from typing import Annotated

from pydantic import Field, PositiveInt

from tasks.pathways.ranking import RESTART
from tasks.protocol.graph_source import GraphOption
from tasks.protocol.input_file import InputFile
from tasks.protocol.study import StudyOptions


class RankingOptions(StudyOptions):
    graph: GraphOption
    """The interactions. With `transform: similarity`, the maps show their similarity network."""
    gene_table: InputFile | None = None
    """An alias table, if the genes and the graph use different kinds of id."""
    top: PositiveInt = 100
    """How many candidates."""
    maps: PositiveInt = 4
    """How many independent maps."""
    restart: Annotated[float, Field(ge=0.01, lt=1)] = RESTART
    """The walk's chance to restart at a step."""
