"""What every path-finding study starts from: a full graph, and what methods see of it."""

from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeFloat, model_validator

from tasks.graph.damage import add_spurious_links, on_nodes_of, thin_links
from tasks.graph.traceroute import traceroute_sample
from tasks.graph.transforms.rewire import Rewire
from tasks.paths.evaluation.exposure import remove_by_degree, remove_by_length
from tasks.paths.mapping import map_stage
from tasks.paths.method import Evidence, check_methods_for
from tasks.paths.other_maps import hide_coordinates, true_map
from tasks.paths.ranking import Methods
from tasks.paths.trials import draw_trials
from tasks.protocol.stages import Stage, stage
from tasks.protocol.study import StudyOptions
from tasks.sources.generators.directed_hyperbolic import RandomDirected
from tasks.sources.generators.hyperbolic import RandomHyperbolic
from tasks.sources.graph_source import GraphOption
from tasks.studies.graph_stages import graph_stage, transform_graph
from tasks.support.errors import InputError
from tasks.support.options import Rate, key_error

MOST_TRIALS = 65_536
Loss = Literal["uniform", "high-degree", "low-degree", "long", "short", "traceroute"]


class DamagedGraph(StudyOptions):
    """The options of every path-finding study: the graph, its damage, and what is true."""

    graph: GraphOption
    rewire: bool = False
    """First shuffle the full graph's links, keeping every degree: a control without geometry."""
    missing: Rate = 0.5
    """The share of links removed."""
    loss: Loss = "uniform"
    """Which links go missing first."""
    spurious: NonNegativeFloat = 0
    """False links added between random nodes, as a share of the links that remain."""
    observed: GraphOption | None = None
    """A ready incomplete copy of `graph`. `missing` then only says what share it lacks."""
    removal: Rate = 0.5
    """The chance that a trial of path relevance removes a link."""
    trials: Annotated[int, Field(ge=1, le=MOST_TRIALS)] = 1024
    """Trials of path relevance."""
    threshold: Rate = 0.05
    """True path nodes have a relevance above this in the full graph."""

    @model_validator(mode="after")
    def _one_damage(self) -> Self:
        if self.observed is not None and "missing" not in self.model_fields_set:
            raise key_error("observed", "add 'missing': the share of links that this graph lacks.")
        if self.observed is not None and (self.loss != "uniform" or self.rewire):
            raise key_error("observed", "it is used as it is: leave out 'loss' and 'rewire'.")
        return self

    def full_stage(self) -> Stage:
        graph = graph_stage(self.graph, self)
        if not self.rewire:
            return graph
        return stage(transform_graph, graph=graph, transform=Rewire(seed=self.seed_for("rewire")))

    def trials_stage(self) -> Stage:
        links = self.graph.rough_links()
        options = {"trials": self.trials, "removal": self.removal, "seed": self.seed_for("trials")}
        return stage(draw_trials, graph=self.full_stage(), **options).costing(
            seconds=links * self.trials * 1e-9, memory=links * self.trials
        )

    def observed_stage(self) -> Stage:
        seen = self._without_lost_links()
        if self.spurious:
            false = {"share": self.spurious, "seed": self.seed_for("damage")}
            seen = stage(add_spurious_links, observed=seen, full=self.full_stage(), **false)
        return stage(hide_coordinates, graph=seen)

    def evidence(self) -> Evidence:
        links, seed = self.graph.rough_links() * (1 - self.missing), self.seed_for("methods")
        truth = stage(true_map, graph=self.full_stage())
        return Evidence(self.observed_stage(), self.missing, seed, links, true_map=truth)

    def _without_lost_links(self) -> Stage:
        full = self.full_stage()
        if self.observed is not None:
            return stage(on_nodes_of, observed=graph_stage(self.observed, self), full=full)
        if not self.missing:
            return full
        damage = {"graph": full, "missing": self.missing, "seed": self.seed_for("damage")}
        match self.loss:
            case "uniform":
                return stage(thin_links, **damage)
            case "traceroute":
                return stage(traceroute_sample, **damage)
            case "high-degree" | "low-degree":
                return stage(remove_by_degree, largest_first=self.loss == "high-degree", **damage)
        # A map of its own, so that no method's map shares the errors that chose the lost links.
        ruler = map_stage(Evidence(full, 0.0, self.seed_for("lengths"), self.graph.rough_links()))
        return stage(remove_by_length, full_map=ruler, largest_first=self.loss == "long", **damage)


class Comparison(DamagedGraph):
    """Several methods on the same damaged graph."""

    methods: Methods = ("geodesic", "network", "network-degree", "degree")  # type: ignore[assignment]
    """Each a name, `module:function`, or a block with `name` and the method's options."""

    @model_validator(mode="after")
    def _methods_fit(self) -> Self:
        directed = isinstance(self.graph, RandomDirected) or getattr(self.graph, "directed", False)
        try:
            check_methods_for(self.methods, directed)
        except InputError as error:
            raise key_error("methods", str(error)) from None
        planted = isinstance(self.graph, RandomHyperbolic | RandomDirected)
        if not planted and any(method.kind == "true-geodesic" for method in self.methods):
            raise key_error(
                "methods",
                "true-geodesic needs true coordinates, which only a generated graph has, such as "
                "{generator: hyperbolic, nodes: 5000}. Leave it out.",
            )
        damaged_here = self.spurious or self.rewire or (self.missing and self.observed is None)
        if damaged_here and any(method.has_ready_map for method in self.methods):
            raise key_error(
                "methods",
                "a map in a file has seen links that this study changes. Give the graph that "
                "it was made from as 'observed', or call the tool through 'embedder'.",
            )
        return self
