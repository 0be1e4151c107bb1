"""The stages that give a study its graph."""

from pathlib import PurePath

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
