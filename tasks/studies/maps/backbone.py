"""Where to cut a dense weighted network (the automatic backbone threshold and its curve)."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from tasks.figures.backbone import backbone_figure
from tasks.graph.graph import Graph
from tasks.graph.transform import backbone_curve
from tasks.protocol.stages import stage
from tasks.protocol.study import Output, Picture, Results, Study, StudyOptions, Summary
from tasks.sources.graph_source import GraphOption
from tasks.studies.cases import pictured
from tasks.studies.graph_stages import graph_stage

_MOST_POINTS = 1000


class BackboneCurve(StudyOptions):
    graph: GraphOption


def curve_points(graph: Graph) -> pd.DataFrame:
    curve = backbone_curve(graph)
    spaced = np.arange(len(curve)) % -(-len(curve) // _MOST_POINTS) == 0
    return curve[spaced | curve.chosen].reset_index(drop=True)


def outputs(case: BackboneCurve) -> Iterator[Output]:
    yield Output(stage(curve_points, graph=graph_stage(case.graph, case)))


def present(results: Results) -> Iterator[Summary | Picture]:
    table = results.main
    yield Summary("The chosen thresholds", table[table.chosen].drop(columns="chosen"))
    curves = {case.title: case.tables[""] for case in pictured(results)}
    caption = "Nodes left as the lightest links go. The dot is furthest above the diagonal."
    yield Picture("curve", caption, backbone_figure(curves))


STUDY = Study("Which links form a weighted network's backbone?", BackboneCurve, outputs, present)
