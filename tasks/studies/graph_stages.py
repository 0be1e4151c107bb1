"""The stages that give a study its graph, and that graph's map."""

from pathlib import PurePath
from typing import Any

from tasks.embedding.embedder import Embedder, Hyperbolic
from tasks.embedding.hyperbolic import AS_IN_PAPERS
from tasks.geometry.sides import AnyMap
from tasks.graph.damage import hide_coordinates
from tasks.graph.graph import Graph
from tasks.graph.transform import Transform
from tasks.io.read import read_graph
from tasks.protocol.stages import Stage, stage
from tasks.protocol.study import StudyOptions
from tasks.protocol.user_call import UserCall, name_of, with_options
from tasks.sources.generate import Generator
from tasks.sources.graph_source import FileGraph, GivenGraph
from tasks.sources.source import GraphSource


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
