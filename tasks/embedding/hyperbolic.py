"""Maps of networks in hyperbolic space; of a directed one, with two points for each node."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any, Literal

import pandas as pd
from pydantic import Field, PositiveInt

from tasks.embedding.dimension import HIDDEN_SHARE, choose_dimension
from tasks.embedding.likelihood.mapping import best_map, posterior_maps
from tasks.embedding.likelihood.problem import Components, Settings
from tasks.embedding.options import Dimension
from tasks.geometry.map_columns import cells_of, read_labels
from tasks.geometry.map_files import MapLike, load_map
from tasks.geometry.sides import AnyMap, disk_of
from tasks.graph.graph import Graph
from tasks.io.read import GraphLike, read_graph
from tasks.support.errors import InputError, option
from tasks.support.options import Options, Probability, Rate

Exponent = Annotated[float, Field(ge=1.5)]
# The options under which `embed` follows the papers, whose methods compare the angles of any two
# placed nodes, and whose damaged graphs must not pass for two-mode ones.
AS_IN_PAPERS: dict[str, Any] = {"components": "largest", "one_mode": True}


class EmbedOptions(Options):
    missing: Rate
    temperature: Probability | None
    exponent: Exponent | None = None
    exponent_in: Exponent | None = None
    radius: Annotated[float, Field(gt=0, le=200)] | None = None
    dim: Dimension = 2
    components: Components = "all"
    one_mode: bool = False
    chains: PositiveInt = 1
    samples: PositiveInt = 1


def embed(
    graph: GraphLike,
    *,
    directed: bool = False,
    dim: int | Literal["auto"] = 2,
    missing: float = 0.0,
    components: Components = "all",
    one_mode: bool = False,
    temperature: float | None = None,
    exponent: float | None = None,
    exponent_in: float | None = None,
    radius: float | None = None,
    hidden_degrees: Any = None,
    start: MapLike | None = None,
    seed: int = 0,
) -> AnyMap:
    """The most likely map of a graph from which a share `missing` of the links is absent.

    A `Graph` keeps its direction; a file or another library's graph does so with `directed`.
    The map has `labels` in the graph's order and, beside them, the arrays `r` (at curvature -1),
    `theta` and `uncertainty` (in radians); and the model's `radius`, `temperature` and
    `exponent`. A directed graph's map has two such sides, `outgoing` and `incoming`. `map_table`
    gives either as a DataFrame. Weights play no part.

    - `dim`: the dimension of the hyperbolic space, from 2, the disk, to 16. With "auto" it is the
      one that best predicts hidden links. Above 2, `direction` holds a unit vector for each node
      in place of `theta`, and is the posterior's mean.
    - `components`: "all" places every node, and numbers its `component` from 0, the largest.
      With "largest" the others are unplaced, with NaN for coordinates.
    - `one_mode`: let any two nodes link. Otherwise a two-mode network is noticed, and its map has
      each node's `side`.

    What is left as `None` is inferred:

    - `temperature`, from 0 to 1: how softly the link probability falls with distance.
    - `exponent`: hidden degrees follow this power law, in the order of the degrees.
      `exponent_in` sets another for incoming links.
    - `radius`: the size of the disk. It shifts every `r`, and keeps the link probabilities.
    - `hidden_degrees`: each node's expected degree in the complete network. A file or DataFrame
      of `node` and `hidden_degree` (`hidden_degree_out` and `hidden_degree_in`, if directed),
      or a Series or dict by label.

    With `start`, a map or its file, the search begins from that map's angles, matched by label,
    so that the maps of a changing network stay comparable. If a fresh fit is far likelier, that
    is turned onto the start instead.
    """
    given = EmbedOptions(
        missing=missing,
        dim=dim,
        components=components,
        one_mode=one_mode,
        temperature=temperature,
        exponent=exponent,
        exponent_in=exponent_in,
        radius=radius,
    )
    if hidden_degrees is not None and (exponent or exponent_in):
        raise InputError("An exponent sets the hidden degrees. Give only one of the two.")
    graph = graph_to_map(graph, directed)
    if exponent_in is not None and not graph.directed:
        raise InputError(
            f"exponent_in is for a directed graph. Read it with {option('directed', True)}."
        )
    settings = Settings(
        given.missing,
        given.temperature,
        given.radius,
        (given.exponent, given.exponent_in or given.exponent),
        (None, None) if hidden_degrees is None else _by_side(hidden_degrees, graph.directed),
        _start(start),
        components=given.components,
        one_mode=given.one_mode,
    )
    return best_map(graph, _with_dim(settings, given.dim, graph, seed), seed)


def sample_maps(
    graph: GraphLike,
    *,
    directed: bool = False,
    chains: int = 4,
    samples: int = 4,
    dim: int | Literal["auto"] = 2,
    missing: float = 0.0,
    components: Components = "all",
    one_mode: bool = False,
    temperature: float | None = None,
    start: MapLike | None = None,
    seed: int = 0,
) -> list[AnyMap]:
    """`samples` maps from the posterior for each of `chains` independent fits, chain by chain.

    The maps and the other options are those of `embed`. The draws of one chain share their
    rotation and their large-scale order. Those of different chains do not: compare them by
    distances, or align them first.
    """
    shared: dict[str, Any] = {"missing": missing, "temperature": temperature}
    shared |= {"components": components, "one_mode": one_mode}
    given = EmbedOptions(**shared, dim=dim, chains=chains, samples=samples)
    settings = Settings(**{name: getattr(given, name) for name in shared}, start=_start(start))
    graph = graph_to_map(graph, directed)
    return posterior_maps(
        graph, _with_dim(settings, given.dim, graph, seed), seed, given.chains, given.samples
    )


def graph_to_map(source: GraphLike, directed: bool) -> Graph:
    graph = read_graph(source, directed=directed)
    if directed and not graph.directed:
        raise InputError("The Graph is already undirected. Read its source with directed=True.")
    return graph


def _with_dim(settings: Settings, dim: int | str, graph: Graph, seed: int) -> Settings:
    if settings.start is not None and dim != 2:
        raise InputError(f"Starting from a map needs the disk. Leave out {option('dim')}.")
    if isinstance(dim, int):
        return replace(settings, dim=dim)
    missing = 1 - (1 - settings.missing) * (1 - HIDDEN_SHARE)
    trial = replace(settings, missing=missing, radius=None, components="largest", trial=True)

    def trial_map(seen: Graph, dim: int, seed: int) -> AnyMap:
        return best_map(seen, replace(trial, dim=dim), seed)

    return replace(settings, dim=choose_dimension(graph, trial_map, settings.one_mode, seed))


def _start(start: MapLike | None) -> AnyMap | None:
    return None if start is None else disk_of(load_map(start), "Starting from a map")


def _by_side(hidden_degrees: Any, directed: bool) -> tuple[pd.Series, ...]:
    if isinstance(hidden_degrees, Mapping | pd.Series):
        hidden_degrees = pd.DataFrame(hidden_degrees.items(), columns=["node", "hidden_degree"])
    columns = ("hidden_degree_out", "hidden_degree_in") if directed else ("hidden_degree",)
    cells = cells_of(hidden_degrees, "hidden_degrees", expected=("node", *columns), header=True)
    labels = read_labels(cells, cells.name_of("node"))
    return tuple(pd.Series(cells.numbers(cells.name_of(name)), labels) for name in columns)
