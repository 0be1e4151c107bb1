"""Link removal over a grid of model parameters, as heat maps (Kitsak et al. 2023, Fig. 3)."""

from collections.abc import Iterator

from tasks.figures.arrangement import MEASURES, Arrangement, shown
from tasks.figures.heat_maps import heat_maps
from tasks.geometry.sides import AnyMap, ends
from tasks.paths.method import map_seed
from tasks.protocol.stages import Rows, stage
from tasks.protocol.study import Output, Picture, Results, Study, Summary
from tasks.sources.graph_source import GraphOption
from tasks.studies.embedding_stage import embedding_stage
from tasks.studies.graph_stages import graph_stage
from tasks.studies.paths import removal_stages
from tasks.studies.paths.link_removal import present as present_as_lines
from tasks.studies.paths.summaries import ROLES, accuracy_summaries, arrange

_PARAMETERS = ["graph.exponent", "graph.temperature"]


class ParameterGrid(removal_stages.LinkRemoval):
    landmarks: tuple[GraphOption, ...] = ()
    """Real networks to mark on the grid, at their inferred exponent and temperature."""


def outputs(case: ParameterGrid) -> Iterator[Output]:
    yield from removal_stages.outputs(case)
    for source in case.landmarks:
        graph, seed = graph_stage(source, case), map_seed(case.seed, 0)
        whole = embedding_stage(graph, source.rough_links(), seed=seed)
        found = stage(inferred_parameters, network_map=whole)
        yield Output(found, "landmarks", {"network": str(source)})


def inferred_parameters(network_map: AnyMap) -> Rows:
    side = ends(network_map)[0]
    return {"exponent": side.exponent, "temperature": side.temperature}


def present(results: Results) -> Iterator[Summary | Picture]:
    table, varied = results.main, arrange(results).keys
    numeric = [key for key in [*_PARAMETERS, *varied] if key in varied]
    numeric = [key for key in dict.fromkeys(numeric) if table[key].dtype.kind in "if"]
    if len(numeric) < 2:
        yield from present_as_lines(results)
        return
    x, y = numeric[:2]
    rest = [key for key in varied if key not in (x, y)]
    # Averaged along a row of the grid, each cell is one more damaged graph.
    by_cell = table.assign(replicate=table.groupby([x, y, "replicate"]).ngroup())
    for along, across in ((y, x), (x, y)):
        for summary in accuracy_summaries(by_cell, Arrangement(along, rest)):
            yield Summary(f"{summary.caption}; over every {across}", summary.table)

    landmarks = None
    if len(results.tables.get("landmarks", ())):
        found = results.tables["landmarks"].groupby("network", sort=False)
        inferred = found[["exponent", "temperature"]].mean().reset_index()
        yield Summary("Real networks' inferred parameters", inferred)
        if [x, y] == _PARAMETERS:
            landmarks = inferred.set_axis(["network", x, y], axis=1)
    for values, rows in table.groupby(rest, sort=False, dropna=False) if rest else [((), table)]:
        case = [f"{key} {shown(value)}" for key, value in zip(rest, values, strict=True)]
        for measure in rows[["precision", "removals"]].dropna(axis=1, how="all"):
            caption = (
                f"{', '.join([MEASURES[measure], *case])}: the mean over each cell's pairs. "
                "Lines follow the difference between two methods, smoothed over adjacent cells."
            )
            figure = heat_maps(rows, x, y, measure, landmarks)
            yield Picture("-".join([measure, *case]), caption, figure)


STUDY = Study(
    "For which kinds of network does distance to the geodesic find path nodes?",
    ParameterGrid,
    outputs,
    present,
    ROLES,
)
