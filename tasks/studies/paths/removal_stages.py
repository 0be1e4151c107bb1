"""The link-removal protocol: damage a graph, rank nodes on what is left, score on the whole."""

import math
from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import Field, PositiveInt

from tasks.graph.two_way import index_links
from tasks.paths.evaluation.scoring import measure_pair
from tasks.paths.method import Method
from tasks.paths.truth import connected_core, draw_pair, true_angles
from tasks.protocol.stages import Stage, for_each, stage
from tasks.protocol.study import Output
from tasks.studies.paths.damaged_graph import Comparison


class LinkRemoval(Comparison):
    pairs: PositiveInt = 1000
    """Pairs per damaged graph."""
    pairs_from: Literal["damaged", "full"] = "damaged"
    """The graph from whose largest component pairs are drawn."""
    angle: Annotated[float, Field(gt=0, le=math.pi + 1e-4)] | None = None
    """The true angle between a pair's ends, in radians; for generated graphs."""

    def truth_stage(self) -> Stage:
        """The pairs, each with its true path nodes."""
        full = self.full_stage()
        drawn_from = full if self.pairs_from == "full" else self.observed_stage()
        return for_each(
            self.pairs,
            draw_pair,
            trials=self.trials_stage(),
            candidates=stage(connected_core, graph=drawn_from),
            threshold=self.threshold,
            seed=self.seed_for("pairs"),
            angle=self.angle,
            angles=None if self.angle is None else stage(true_angles, graph=full),
        ).costing(seconds=self.trials * self.graph.rough_links() * 2e-11)

    def columns(self, method: Method) -> dict[str, Any]:
        """What tells one method's rows from another's."""
        numbers = {
            f"method.{key}": value
            for key, value in method
            if key in method.model_fields_set and type(value) in (int, float)
        }
        return {"missing": self.missing, "method": str(method), **numbers}


def outputs(case: LinkRemoval) -> Iterator[Output]:
    evidence = case.evidence()
    judge = {
        "truth": case.truth_stage(),
        "full": stage(index_links, graph=case.full_stage()),
        "core": stage(connected_core, graph=evidence.graph),
    }
    for method in case.methods:
        ranker = method.plan(evidence)
        rows = for_each(case.pairs, measure_pair, **judge, **ranker.arguments(evidence.seed))
        seconds = ranker.seconds + 3e-4 + case.graph.rough_links() * 2e-8
        yield Output(rows.costing(seconds=seconds), columns=case.columns(method))
