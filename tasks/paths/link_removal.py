"""The link-removal protocol: damage a graph, rank nodes on what is left, score on the whole."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveInt, model_validator

from tasks.graph.damage import add_spurious_links, on_nodes_of, remove_links
from tasks.graph.generators.directed_hyperbolic import RandomDirected
from tasks.graph.traceroute import traceroute_sample
from tasks.graph.transforms.rewire import Rewire
from tasks.options import Rate, key_error
from tasks.paths.exposure import remove_by_degree, remove_by_length
from tasks.paths.mapping import map_stage
from tasks.paths.method import Evidence, Method, direction_error
from tasks.paths.ranking import MethodOption
from tasks.paths.scoring import measure_pair
from tasks.paths.trials import thin
from tasks.paths.truth import connected_core, draw_pair, true_angles
from tasks.paths.two_way import two_way
from tasks.protocol.graph_source import GraphOption, graph_stage, transform_graph
from tasks.protocol.stages import Stage, for_each, stage
from tasks.protocol.study import Output, StudyOptions

MOST_TRIALS = 65_536
Loss = Literal["uniform", "high-degree", "low-degree", "long", "short", "traceroute"]
Methods = Annotated[tuple[MethodOption, ...], Field(min_length=1, validate_default=True)]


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
        return stage(thin, graph=self.full_stage(), **options).costing(
            seconds=links * self.trials * 1e-9, memory=links * self.trials
        )

    def observed_stage(self) -> Stage:
        kept = self._without_lost_links()
        if not self.spurious:
            return kept
        false = {"share": self.spurious, "seed": self.seed_for("damage")}
        return stage(add_spurious_links, observed=kept, full=self.full_stage(), **false)

    def evidence(self) -> Evidence:
        links = self.graph.rough_links() * (1 - self.missing)
        return Evidence(self.observed_stage(), self.missing, self.seed_for("methods"), links)

    def check_methods(self, methods: tuple[Method, ...]) -> None:
        for label, count in Counter(map(str, methods)).items():
            if count > 1:
                raise key_error("methods", f"{label!r} is listed twice. Give each its own 'label'.")
        directed = isinstance(self.graph, RandomDirected) or getattr(self.graph, "directed", False)
        for method in methods:
            if directed and not method.follows_direction:
                raise key_error("methods", str(direction_error(method)))
            if getattr(method, "map", None) and self.observed is None and self.missing:
                raise key_error(
                    "methods",
                    "a map in a file has seen links that this study removes. Give the graph that "
                    "it was made from as 'observed', or call the tool through 'embedder'.",
                )

    def _without_lost_links(self) -> Stage:
        full = self.full_stage()
        if self.observed is not None:
            return stage(on_nodes_of, observed=graph_stage(self.observed, self), full=full)
        if not self.missing:
            return full
        damage = {"graph": full, "missing": self.missing, "seed": self.seed_for("damage")}
        match self.loss:
            case "uniform":
                return stage(remove_links, **damage)
            case "traceroute":
                return stage(traceroute_sample, **damage)
            case "high-degree" | "low-degree":
                return stage(remove_by_degree, largest_first=self.loss == "high-degree", **damage)
        # A map of its own, so that no method's map shares the errors that chose the lost links.
        ruler = map_stage(Evidence(full, 0.0, self.seed_for("lengths"), self.graph.rough_links()))
        return stage(remove_by_length, full_map=ruler, largest_first=self.loss == "long", **damage)


class LinkRemoval(DamagedGraph):
    methods: Methods = ("geodesic", "network", "network-degree", "degree")  # type: ignore[assignment]
    """Each a name, `module:function`, or a block with `name` and the method's options."""
    pairs: PositiveInt = 1000
    """Pairs per damaged graph."""
    pairs_from: Literal["damaged", "full"] = "damaged"
    """The graph from whose largest component pairs are drawn."""
    angle: Annotated[float, Field(gt=0, le=math.pi + 1e-4)] | None = None
    """The true angle between a pair's ends, in radians; for generated graphs."""

    @model_validator(mode="after")
    def _methods_fit(self) -> Self:
        self.check_methods(self.methods)
        return self


def outputs(case: LinkRemoval) -> Iterator[Output]:
    full, evidence = case.full_stage(), case.evidence()
    core = stage(connected_core, graph=evidence.graph)
    links = case.graph.rough_links()
    truth = for_each(
        case.pairs,
        draw_pair,
        trials=case.trials_stage(),
        candidates=core if case.pairs_from == "damaged" else stage(connected_core, graph=full),
        threshold=case.threshold,
        seed=case.seed_for("pairs"),
        angle=case.angle,
        angles=None if case.angle is None else stage(true_angles, graph=full),
    ).costing(seconds=case.trials * links * 2e-11)
    for method in case.methods:
        ranker = method.plan(evidence)
        rows = for_each(
            case.pairs,
            measure_pair,
            truth=truth,
            full=stage(two_way, graph=full),
            core=core,
            fitted=ranker.fitted,
            score=ranker.score,
            options=dict(ranker.options),
            seed=evidence.seed,
        ).costing(seconds=ranker.seconds + 3e-4 + links * 2e-8)
        numbers = {
            f"method.{key}": value
            for key, value in method
            if key in method.model_fields_set and type(value) in (int, float)
        }
        yield Output(rows, columns={"missing": case.missing, "method": str(method), **numbers})
