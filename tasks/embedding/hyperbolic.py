"""Maps of networks in hyperbolic space; of a directed one, with two points for each node."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import BeforeValidator, Field, PositiveInt

from tasks.support.errors import InputError, option
from tasks.support.feature import FeatureOptions, Flag, feature
from tasks.support.options import MOST_DIMENSIONS, Probability, Rate

if TYPE_CHECKING:
    from tasks.geometry.map_files import MapLike
    from tasks.geometry.sides import AnyMap
    from tasks.graph.graph import Graph
    from tasks.io.read import GraphLike

# The options under which `embed` follows the papers, whose methods compare the angles of any two
# placed nodes, and whose damaged graphs must not pass for two-mode ones.
AS_IN_PAPERS: dict[str, Any] = {"components": "largest", "one_mode": True}


def _dimension(given: Any) -> Any:
    word = str(given).strip().casefold().removesuffix(".0")
    if word != "auto" and word not in map(str, range(2, MOST_DIMENSIONS + 1)):
        raise ValueError(
            f"{given!r} is not valid. Give a whole number from 2, the disk, to {MOST_DIMENSIONS}, "
            "or auto."
        )
    return word if word == "auto" else int(word)


Dimension = Annotated[int | Literal["auto"], BeforeValidator(_dimension), Flag(metavar="D|auto")]
Components = Literal["all", "largest"]
Exponent = Annotated[float, Field(ge=1.5)]
INFERRED = Flag(panel="Inferred unless given")


class MapOptions(FeatureOptions):
    dim: Dimension = 2
    """From 2, the disk, to 16; `auto` takes the one that best predicts hidden links."""
    missing: Rate = 0.0
    """The share of the network's links that the graph lacks."""
    components: Components = "all"
    """Which to place. With `largest`, the others have no coordinates."""
    one_mode: bool = False
    """Let any two nodes link. Otherwise a two-mode network is noticed, and gets two sides."""
    temperature: Annotated[Probability | None, INFERRED] = None
    """From 0 to 1: how softly the link probability falls with distance."""


class EmbedOptions(MapOptions):
    exponent: Annotated[Exponent | None, INFERRED] = None
    """Of a power law that the hidden degrees follow, in the order of the degrees."""
    exponent_in: Annotated[Exponent | None, INFERRED] = None
    """Another for incoming links."""
    radius: Annotated[Annotated[float, Field(gt=0, le=200)] | None, INFERRED] = None
    """Of the disk. It shifts every `r`, and keeps the link probabilities."""


class SampleOptions(MapOptions):
    chains: PositiveInt = 4
    """How many independent fits."""
    samples: PositiveInt = 4
    """How many maps from each."""


@feature
def embed(
    graph: "GraphLike",
    *,
    directed: bool = False,
    hidden_degrees: Any = None,
    start: "MapLike | None" = None,
    options: EmbedOptions,
) -> "AnyMap":
    """The most likely map of a graph from which a share `missing` of the links is absent.

    A `Graph` keeps its direction; a file or another library's graph does so with `directed`.
    The map has `labels` in the graph's order and, beside them, the arrays `r` (at curvature -1),
    `theta` and `uncertainty` (in radians); and the model's `radius`, `temperature` and
    `exponent`. A directed graph's map has two such sides, `outgoing` and `incoming`. `map_table`
    gives either as a DataFrame. Weights play no part. Parameters left as `None` are inferred.

    Above two dimensions, `direction` holds a unit vector for each node in place of `theta`, and
    is the posterior's mean. `component` numbers the components from 0, the largest, and `side`
    the two sides of a two-mode network.

    `hidden_degrees` gives each node's expected degree in the complete network: a file or DataFrame
    of `node` and `hidden_degree` (`hidden_degree_out` and `hidden_degree_in`, if directed), or a
    Series or dict by label.

    With `start`, a map or its file, the search begins from that map's angles, matched by label,
    so that the maps of a changing network stay comparable. If a fresh fit is far likelier, that
    is turned onto the start instead.
    """
    from tasks.embedding.likelihood.mapping import best_map, settings_for

    if hidden_degrees is not None and (options.exponent or options.exponent_in):
        raise InputError("An exponent sets the hidden degrees. Give only one of the two.")
    graph = graph_to_map(graph, directed)
    if options.exponent_in is not None and not graph.directed:
        raise InputError(
            f"exponent_in is for a directed graph. Read it with {option('directed', True)}."
        )
    exponents = options.exponent, options.exponent_in or options.exponent
    settings = settings_for(
        graph, options, start, hidden_degrees, radius=options.radius, exponents=exponents
    )
    return best_map(graph, settings, options.seed)


@feature
def sample_maps(
    graph: "GraphLike",
    *,
    directed: bool = False,
    start: "MapLike | None" = None,
    options: SampleOptions,
) -> "list[AnyMap]":
    """Maps drawn from the posterior, chain by chain. They are like those of `embed`.

    The draws of one chain share their rotation and their large-scale order. Those of different
    chains do not: compare them by distances, or align them first.
    """
    from tasks.embedding.likelihood.mapping import posterior_maps, settings_for

    graph = graph_to_map(graph, directed)
    settings = settings_for(graph, options, start)
    return posterior_maps(graph, settings, options.seed, options.chains, options.samples)


def graph_to_map(source: "GraphLike", directed: bool) -> "Graph":
    from tasks.io.read import read_graph

    graph = read_graph(source, directed=directed)
    if directed and not graph.directed:
        raise InputError("The Graph is already undirected. Read its source with directed=True.")
    return graph
