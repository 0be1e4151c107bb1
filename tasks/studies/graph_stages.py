"""The stages that give a study its graph, damage it and map it, and the options for these."""

from pathlib import PurePath
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import (
    NonNegativeFloat,
    PlainSerializer,
    ValidationInfo,
    WithJsonSchema,
    WrapValidator,
    model_validator,
)

from tasks.embedding.embedder import Embedder, EmbedderOption, Hyperbolic
from tasks.embedding.hyperbolic import AS_IN_PAPERS
from tasks.geometry.sides import AnyMap
from tasks.graph.damage import (
    add_spurious_links,
    hide_coordinates,
    on_nodes_of,
    thin_links,
    traceroute_sample,
)
from tasks.graph.graph import Graph
from tasks.graph.transform import Rewire, Transform
from tasks.io.read import read_graph
from tasks.paths.method import map_seed
from tasks.protocol.stages import Stage, stage
from tasks.protocol.study import StudyOptions
from tasks.protocol.user_call import UserCall, name_of, with_options
from tasks.sources.generate import Generator
from tasks.sources.graph_source import FileGraph, GivenGraph, GraphOption
from tasks.sources.source import GraphSource, read_like
from tasks.support.errors import InputError
from tasks.support.options import Rate, key_error


def graph_stage(source: GraphSource, case: StudyOptions) -> Stage:
    """The stage that gives the graph. A generated one differs from replicate to replicate."""
    plain = source.model_copy(update={"label": None, "transform": None})
    if isinstance(plain, Generator):
        identity = (
            with_options(name_of(plain.function), plain.arguments)
            if isinstance(plain, UserCall)
            else plain.model_dump_json(exclude_defaults=True)
        )
        graph = stage(generate_graph, generator=plain, seed=case.seed_for("graph", identity))
    elif isinstance(plain, GivenGraph):
        graph = stage(given_graph, graph=plain.graph)
    else:
        graph = stage(load_graph, file=plain)
    links = source.rough_links()
    graph = graph.costing(seconds=links * 1e-6, memory=links * 100, links=links)
    if source.transform is None:
        return graph
    return stage(transform_graph, graph=graph, transform=for_case(source, case).transform)


def for_case(source: GraphSource, case: StudyOptions) -> GraphSource:
    """The source as a stage's argument: without its label, and with this replicate's transform."""
    transform = source.transform and source.transform.seeded(case.seed_for("transform"))
    return source.model_copy(update={"label": None, "transform": transform})


def graph_name(given: Stage) -> str:
    """What to call the graph of a `graph_stage`; empty for any other stage."""
    arguments = given.arguments
    if given.function is transform_graph:
        change = arguments["transform"]
        name = name_of(change.function) if isinstance(change, UserCall) else type(change).__name__
        return f"{graph_name(arguments['graph'])}, after {name.lower()}"
    if given.function is load_graph:
        return PurePath(str(arguments["file"])).name
    if given.function is generate_graph:
        return " ".join(x for x in str(arguments["generator"]).split() if not x.endswith("=None"))
    return "given graph" if given.function is given_graph else ""


def load_graph(file: FileGraph) -> Graph:
    return read_graph(file.local(), **file.reading_options())


def given_graph(graph: Graph) -> Graph:
    return graph


def generate_graph(generator: Generator, seed: int) -> Graph:
    return generator.generate(seed)


def transform_graph(graph: Graph, transform: Transform) -> Graph:
    return transform.apply(graph)


def embedding_stage(
    graph: Stage,
    links: float,
    *,
    seed: int,
    missing: float = 0.0,
    embedder: Embedder | None = None,
    as_in_papers: bool = True,
    **more: Any,
) -> Stage:
    """The graph's map, costed for about `links` links. `more` is as in `Embedder.embed`."""
    more |= AS_IN_PAPERS if as_in_papers else {}
    chosen = embedder or Hyperbolic()
    embedded = stage(_embed, graph=graph, embedder=chosen, missing=missing, seed=seed, **more)
    dim = getattr(chosen, "dim", None) or 2
    effort = {2: 1, "auto": 12}.get(dim, 3)
    costed = embedded.costing(seconds=effort * (0.02 + links * 1.2e-5), memory=links * 200, cores=8)
    return costed.keep(links * 12)


def _embed(graph: Graph, embedder: Embedder, **options: Any) -> AnyMap:
    return embedder.embed(hide_coordinates(graph), **options)


class UserLoss(UserCall):
    """`function(graph)` returns what is left of the graph."""

    positional: ClassVar = ("graph",)
    offered: ClassVar = ("missing",)

    def apply(self, graph: Graph, missing: float, seed: int) -> Graph:
        left = self.call(seed, graph, missing=missing)
        if isinstance(left, np.ndarray | list):
            raise InputError(
                f"{self.name} must return the graph that is left. For a mask of the links that "
                "stay, return graph.keep_links(mask)."
            )
        return on_nodes_of(read_like(left, graph), graph)


def _own_or_named(given: Any, named: Any, info: ValidationInfo) -> Any:
    return UserLoss.from_written(given, info) or named(given)


Loss = Annotated[
    Literal["uniform", "high-degree", "low-degree", "long", "short", "traceroute"],
    WrapValidator(_own_or_named),
    PlainSerializer(str),
    WithJsonSchema({"type": ["string", "object"]}),
]


class GraphOptions(StudyOptions):
    """A full graph, and what is observed of it."""

    graph: GraphOption
    rewire: bool = False
    """First shuffle the full graph's links, keeping every degree: a control without geometry."""
    missing: Rate = 0
    """The share of links removed."""
    loss: Loss = "uniform"
    """Which links go missing first, or your own `module:function`."""
    spurious: NonNegativeFloat = 0
    """False links added between random nodes, as a share of the links that remain."""
    observed: GraphOption | None = None
    """A ready incomplete copy of `graph`. `missing` then only says what share it lacks."""
    embedder: EmbedderOption | None = None

    as_in_papers: ClassVar[bool] = False
    """Whether maps place the largest component alone."""

    @model_validator(mode="after")
    def _one_damage(self) -> Self:
        if self.observed is not None and "missing" not in self.model_fields_set:
            raise key_error("observed", "add 'missing': the share of links that this graph lacks.")
        if self.observed is not None and (self.loss != "uniform" or self.rewire):
            raise key_error("observed", "it is used as it is: leave out 'loss' and 'rewire'.")
        return self

    @property
    def is_damaged(self) -> bool:
        own_loss = isinstance(self.loss, UserLoss)
        return bool(self.missing or self.spurious or self.observed is not None or own_loss)

    @property
    def observed_links(self) -> float:
        """Roughly how many links are left, for estimates of cost."""
        return self.graph.rough_links() * (1 - self.missing)

    def source_stage(self, source: GraphSource) -> Stage:
        return graph_stage(source, self)

    def full_stage(self) -> Stage:
        """The graph before any link is lost."""
        graph = self.source_stage(self.graph)
        if not self.rewire:
            return graph
        return stage(transform_graph, graph=graph, transform=Rewire(seed=self.seed_for("rewire")))

    def observed_stage(self) -> Stage:
        """The damaged graph, without the true coordinates, which would tell of the lost links."""
        full, links = self.full_stage(), self.graph.rough_links()
        ruler = None
        if self.missing and self.loss in ("long", "short"):
            # A map of its own, so that no method's map shares the errors that chose the lost links.
            ruler = embedding_stage(full, links, seed=map_seed(self.seed_for("lengths"), 0))
        return stage(
            damage_graph,
            full=full,
            ready=None if self.observed is None else self.source_stage(self.observed),
            ruler=ruler,
            loss=self.loss,
            missing=self.missing,
            spurious=self.spurious,
            seed=self.seed_for("damage"),
        ).costing(seconds=links * 3e-7, memory=links * 60)

    def map_stage(self, number: int = 0, embedder: Embedder | None = None) -> Stage:
        """One of the observed graph's independent maps, shared by all who ask for it."""
        return embedding_stage(
            self.observed_stage(),
            self.observed_links,
            missing=self.missing,
            seed=map_seed(self.seed_for("methods"), number),
            embedder=embedder or self.embedder,
            as_in_papers=self.as_in_papers,
        )


def damage_graph(
    full: Graph,
    ready: Graph | None,
    ruler: AnyMap | None,
    loss: str | UserLoss,
    missing: float,
    spurious: float,
    seed: int,
) -> Graph:
    if ready is not None:
        seen = on_nodes_of(ready, full)
    elif isinstance(loss, UserLoss):
        seen = loss.apply(full, missing, seed)
    elif not missing:
        seen = full
    elif ruler is not None:
        seen = remove_by_length(full, ruler, missing, seed, largest_first=loss == "long")
    elif loss in ("high-degree", "low-degree"):
        seen = remove_by_degree(full, missing, seed, largest_first=loss == "high-degree")
    else:
        seen = (traceroute_sample if loss == "traceroute" else thin_links)(full, missing, seed)
    return hide_coordinates(add_spurious_links(seen, full, spurious, seed) if spurious else seen)


def remove_by_degree(graph: Graph, missing: float, seed: int, largest_first: bool) -> Graph:
    tails, heads = graph.links()
    product = graph.degrees[tails] * graph.reversed().degrees[heads]
    return thin_links(graph, missing, seed, product if largest_first else -product)


def remove_by_length(
    graph: Graph, full_map: AnyMap, missing: float, seed: int, largest_first: bool
) -> Graph:
    """Links off the map count as being of middling length."""
    lengths = full_map.distance(*graph.links())
    lengths = np.where(np.isnan(lengths), np.nanmedian(lengths), lengths)
    return thin_links(graph, missing, seed, lengths if largest_first else -lengths)
