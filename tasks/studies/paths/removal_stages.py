"""The link-removal protocol: damage a graph, rank nodes on what is left, score on the whole."""

import math
from collections.abc import Iterator, Mapping
from numbers import Number, Real
from os import PathLike
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import (
    Field,
    PlainSerializer,
    PositiveInt,
    ValidationInfo,
    WithJsonSchema,
    WrapValidator,
)

from tasks.graph.graph import Graph
from tasks.io.pairs import listed_pairs
from tasks.paths.evaluation import MeasureOption, measure_pair
from tasks.paths.method import Method
from tasks.paths.truth import connected_core, draw_pair, given_pair, linked_nodes, true_angles
from tasks.protocol.stages import Stage, for_each, stage
from tasks.protocol.study import Output, Roles, Term
from tasks.studies.paths.damaged_graph import Comparison
from tasks.support.errors import InputError
from tasks.support.input_file import InputFile
from tasks.support.options import Options

ROLES = Roles(units=("pair",), notes=("source", "target", "redrawn"), ends=("source", "target"))
# What the other methods are set against, pair by pair.
BASELINES = ("network", "network-degree")


class GivenPairs(Options):
    name: str
    ends: tuple[tuple[str, str], ...]

    def __str__(self) -> str:
        return self.name


def _own_or_count(given: Any, count: Any, info: ValidationInfo) -> Any:
    if isinstance(given, Number) or (isinstance(given, str) and given.isdigit()):
        if isinstance(given, bool):
            raise InputError(f"needs a number, not {str(given).lower()}.")
        return count(given)
    if isinstance(given, str | PathLike | Mapping):
        file = InputFile.model_validate(given, context=info.context)
        name, pairs = str(file), listed_pairs(file.local())
    elif isinstance(given, list) and all(isinstance(each, Number) for each in given):
        raise InputError(
            "write pairs as [[source, target], ...]. To try several numbers of pairs, write "
            "'sweep: {pairs: [...]}' in the experiment."
        )
    else:
        pairs = listed_pairs(given)
        name = f"{len(pairs)} given"
    ends = tuple((str(source), str(target)) for source, target in pairs)
    for source, target in ends:
        if source == target:
            raise InputError(f"a pair names the node {source!r} twice. Give two nodes.")
    return GivenPairs(name=name, ends=ends)


PairsOption = Annotated[
    PositiveInt,
    WrapValidator(_own_or_count),
    PlainSerializer(str),
    WithJsonSchema({"type": ["integer", "string", "array", "object"]}),
]


def find_pairs(graph: Graph, ends: tuple[tuple[str, str], ...]) -> np.ndarray:
    return graph.positions([end for pair in ends for end in pair]).reshape(-1, 2)


class LinkRemoval(Comparison):
    pairs: PairsOption = 1000
    """How many random pairs for each damaged graph; or your own, as a file or a list."""
    measures: tuple[MeasureOption, ...] = ()
    """Your own measures of a ranking, each `module:function`."""
    pairs_from: Literal["damaged", "linked", "full"] = "damaged"
    """The largest component of the damaged or the full graph, or all nodes that keep a link."""
    shortest: bool = False
    """Whether every node on a shortest path is a true path node too, as for `paths`."""
    angle: Annotated[float, Field(gt=0, le=math.pi + 1e-4)] | None = None
    """The true angle between a pair's ends, in radians; for generated graphs."""

    redraws: ClassVar[bool] = True
    """Whether a pair with no true path node gives way to another."""

    @property
    def pair_count(self) -> int:
        return len(self.pairs.ends) if isinstance(self.pairs, GivenPairs) else self.pairs

    def truth_stage(self) -> Stage:
        """The pairs, each with its true path nodes."""
        full = self.full_stage()
        seconds = self.trials * self.graph.rough_links() * 2e-11
        true = {
            "trials": self.trials_stage(),
            "threshold": self.threshold,
            "shortest": self.shortest,
        }
        if isinstance(self.pairs, GivenPairs):
            ends = stage(find_pairs, graph=full, ends=self.pairs.ends)
            return for_each(self.pair_count, given_pair, ends=ends, **true).costing(seconds=seconds)
        drawn_from = full if self.pairs_from == "full" else self.observed_stage()
        among = linked_nodes if self.pairs_from == "linked" else connected_core
        return for_each(
            self.pair_count,
            draw_pair,
            **true,
            candidates=stage(among, graph=drawn_from),
            redraw=self.redraws,
            seed=self.seed_for("pairs"),
            angle=self.angle,
            angles=None if self.angle is None else stage(true_angles, graph=full),
        ).costing(seconds=seconds)

    def ranker(self, method: Method) -> dict[str, Any]:
        ranker = super().ranker(method)
        return ranker | {"method": ranker["method"].seeking_shortest()} if self.shortest else ranker

    def columns(self, method: Method) -> dict[str, Any]:
        """What tells one method's rows from another's."""
        numbers = {
            f"method.{key}": value
            for key, value in method.given_options().items()
            if key not in self.method and isinstance(value, Real) and not isinstance(value, bool)
        }
        return {"missing": self.missing, "method": str(method), **numbers}


def path_terms(case: LinkRemoval) -> Iterator[Term]:
    yield Term(
        "path relevance",
        "How often a node lies on the shortest path between a pair, when links fail at random.",
    )
    also = ", or one on a shortest path" if case.shortest else ""
    yield Term(
        "true path node",
        f"A node whose path relevance in the full graph is above {case.threshold:g}{also}. "
        "The methods must find these from the damaged graph alone.",
    )
    yield from case.method_terms()


def outputs(case: LinkRemoval) -> Iterator[Output]:
    judge = {
        "truth": case.truth_stage(),
        "full": case.full_stage(),
        "core": stage(connected_core, graph=case.observed_stage()),
        "measures": case.measures,
    }
    for method in case.methods:
        ranker = case.ranker(method)
        rows = for_each(case.pair_count, measure_pair, **judge, **ranker)
        seconds = case.pair_seconds(method) + case.graph.rough_links() * 2e-8
        yield Output(
            rows.costing(seconds=seconds),
            columns=case.columns(method),
            charged=[*ranker["maps"], *filter(None, [ranker["fitted"]])],
        )
