"""What every path-finding study starts from: a full graph, and what methods see of it."""

from typing import Any, ClassVar, Self

from pydantic import Field, field_validator, model_validator

from tasks.embedding.embedder import Embedder
from tasks.geometry.map_files import load_map
from tasks.geometry.sides import AnyMap, largest_component_of, map_for_graph, true_map
from tasks.graph.damage import extend
from tasks.graph.graph import Graph
from tasks.io.lengths import Weights, with_lengths
from tasks.io.read import read_graph
from tasks.paths import link_methods
from tasks.paths.evaluation import draw_pair
from tasks.paths.method import MapSource, Method, Observation, check_methods_for
from tasks.paths.options import TrialCount
from tasks.paths.ranking import Methods
from tasks.paths.trials import THRESHOLD, Trials, connected_core, draw_trials
from tasks.protocol.stages import Stage, stage
from tasks.protocol.study import Term, first_line
from tasks.protocol.user_call import UserCall
from tasks.routing.sources import holds_routes
from tasks.routing.topology import links_in_routes
from tasks.sources.generate import Generator
from tasks.sources.graph_source import FileGraph
from tasks.sources.source import GraphSource
from tasks.studies.graph_stages import GraphOptions
from tasks.support.errors import InputError
from tasks.support.input_file import InputFile
from tasks.support.options import Rate, key_error


class DamagedGraph(GraphOptions, Weights):
    """The options of every path-finding study: the graph, its damage, and what is true."""

    missing: Rate = 0.5
    """The share of links removed."""
    extend_observed: bool = False
    """Whether the full graph is `observed` plus the links of `graph` among the same nodes."""
    removal: Rate = 0.5
    """The chance that a trial of path relevance removes a link."""
    trials: TrialCount = 1024
    """Trials of path relevance."""
    threshold: Rate = THRESHOLD
    """True path nodes have a relevance above this in the full graph."""

    as_in_papers: ClassVar[bool] = True

    @model_validator(mode="after")
    def _observed_fits(self) -> Self:
        files = [each for each in (self.graph, self.observed) if isinstance(each, FileGraph)]
        if not self.hops and len({each.weight is None for each in files}) > 1:
            raise key_error("observed", "give 'weight' for both graphs, or set 'hops: true'.")
        if self.extend_observed and self.observed is None:
            raise key_error("extend_observed", "add 'observed': the graph to extend.")
        return self

    def full_stage(self) -> Stage:
        if self.observed is None or not self.extend_observed:
            return super().full_stage()
        return stage(extend, observed=self.source_stage(self.observed), more=super().full_stage())

    def source_stage(self, source: GraphSource) -> Stage:
        if (
            isinstance(source, FileGraph)
            and source is self.observed
            and holds_routes(source.local())
        ):
            if unused := source.model_fields_set - {*InputFile.model_fields, "label"}:
                raise InputError(
                    f"observed: {min(unused)!r} does not apply to the routes in {source}. "
                    "Save their links with 'geodesica topology', and give that file instead."
                )
            graph = stage(graph_of_routes, file=source)
        else:
            graph = super().source_stage(self._with_merging(source))
        if not (self.stated or _may_have_weights(source)):
            return graph
        return stage(with_lengths, graph=graph, stated=self.stated)

    def _with_merging(self, source: GraphSource) -> GraphSource:
        """Unless the file's block says otherwise, repeated links merge into the shortest."""
        unsaid = isinstance(source, FileGraph) and "repeats" not in source.model_fields_set
        return (
            source.model_copy(update={"repeats": self.merging})
            if unsaid and self.merging
            else source
        )

    def trials_stage(self) -> Stage:
        links = self.graph.rough_links()
        options = {"trials": self.trials, "removal": self.removal, "seed": self.seed_for("trials")}
        return stage(draw_trials, graph=self.full_stage(), **options).costing(
            seconds=links * 1e-8, memory=links * 12
        )


class Comparison(DamagedGraph):
    """Several methods on the same damaged graph."""

    method: dict[str, Any] = Field(default_factory=dict)
    """Options for each of the methods that has them; sweep one as `method.OPTION`."""
    methods: Methods = ("geodesic", "network", "network-degree", "degree")  # type: ignore[assignment]
    """Each a name, `module:function`, or a block with `name` and the method's options."""

    def ranker(self, method: Method) -> dict[str, Any]:
        """What `pair_scores` needs beside the pair, as a stage's arguments."""
        sources = enumerate(method.map_sources(self.embedder))
        known = {
            "graph": self.observed_stage(),
            "missing": self.missing,
            "seed": self.seed_for("methods"),
            "maps": [self._map_from(source, number) for number, source in sources],
            "method": method.model_copy(update={"label": None}),
        }
        if not method.fits:
            return known | {"fitted": None}
        cost = method.cost(self.observed_links, self.missing)
        fitted = stage(fit_to_observation, **known).costing(
            seconds=cost.fit, memory=cost.memory, cores=8
        )
        return known | {"fitted": fitted.keep() if method.worth_keeping else fitted}

    def method_terms(self) -> list[Term]:
        """One for each kind of method, unless the method has a name of its own."""
        return [
            Term(
                str(method) if method.label or method.kind == "own" else method.kind,
                first_line(getattr(method, "function", type(method))) or "A method of your own.",
                baseline=type(method).__module__ == link_methods.__name__,
            )
            for method in self.methods
        ]

    def pair_seconds(self, method: Method) -> float:
        return method.cost(self.observed_links, self.missing).pair + 3e-4

    def _map_from(self, source: MapSource, number: int) -> Stage:
        if isinstance(source, Embedder):
            return self.map_stage(number, source)
        if isinstance(source, InputFile):
            ready = stage(read_map, file=source)
            return stage(map_for_graph, network_map=ready, graph=self.observed_stage())
        return stage(true_map, graph=self.full_stage())

    @field_validator("method", mode="before")
    @classmethod
    def _not_the_list(cls, given: Any) -> Any:
        if not isinstance(given, dict) or "name" in given:
            raise InputError("it holds options for all methods. Did you mean 'methods'?")
        return given

    @model_validator(mode="after")
    def _methods_fit(self) -> Self:
        taken = {key for method in self.methods for key in method.given_options()}
        for key in (key for key, value in self.method.items() if value is not None):
            if key not in taken:
                raise key_error("method", f"none of the methods has the option {key!r}.")
        try:
            check_methods_for(self.methods, self.graph.is_directed())
        except InputError as error:
            raise key_error("methods", str(error)) from None
        if isinstance(self.graph, FileGraph) and any(
            method.kind == "true-geodesic" for method in self.methods
        ):
            raise key_error(
                "methods",
                "true-geodesic needs true coordinates, which only a generated graph has, such as "
                "{generator: hyperbolic, nodes: 5000}. Leave it out.",
            )
        damaged_here = self.spurious or self.rewire or (self.is_damaged and self.observed is None)
        if damaged_here and any(method.has_ready_map for method in self.methods):
            raise key_error(
                "methods",
                "a map in a file has seen links that this study changes. Give the graph that "
                "it was made from as 'observed', or call the tool through 'embedder'.",
            )
        return self


def _may_have_weights(source: GraphSource) -> bool:
    if isinstance(source, FileGraph):
        return bool(source.weight)
    return isinstance(source, UserCall) or not isinstance(source, Generator)


def graph_of_routes(file: InputFile) -> Graph:
    """The links that a BGP collector saw."""
    return read_graph(links_in_routes(file.local()).astype(str))


def fit_to_observation(method: Method, **known: Any) -> Any:
    # What a user's generator or transform gives is known only now.
    check_methods_for([method], known["graph"].directed)
    return method.fit(Observation(**known))


def read_map(file: InputFile) -> AnyMap:
    return largest_component_of(load_map(file.local()))


class OnePair(DamagedGraph):
    missing: Rate = 0
    """The share of links removed before mapping and ranking."""
    ends: tuple[str, str] | None = None
    """The labels of the source and the target. By default, a random pair with path nodes."""

    def pair_stage(self) -> Stage:
        return stage(
            choose_pair,
            observed=self.observed_stage(),
            ends=self.ends,
            trials=self.trials_stage(),
            threshold=self.threshold,
            seed=self.seed_for("pairs"),
        )


def choose_pair(
    observed: Graph, ends: tuple[str, str] | None, trials: Trials, threshold: float, seed: int
) -> list[int]:
    core = connected_core(observed)
    if ends is None:
        drawn = draw_pair(0, trials, core, threshold, seed)
        return [int(drawn["source"]), int(drawn["target"])]
    pair = observed.positions(ends)
    if pair[0] == pair[1]:
        raise InputError(f"'ends' names the node {ends[0]!r} twice. Give two nodes.")
    for label, node in zip(ends, pair, strict=True):
        if node not in core:
            raise InputError(
                f"The node {label!r} is outside the largest component of the observed graph. "
                "Choose other 'ends', or lower 'missing'."
            )
    return pair.tolist()
