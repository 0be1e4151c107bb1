"""The `relevance` command."""

from typing import Annotated

import typer

from runner.commands.console import deliver
from runner.commands.graph_input import GraphFile, reads_graph
from runner.commands.outputs import Out
from runner.commands.pair_input import (
    Hops,
    PairsFile,
    Source,
    Strengths,
    Target,
    asked_pairs,
    read_for_paths,
)
from runner.commands.values import Seed


@reads_graph
def relevance(
    graph: GraphFile,
    source: Source = None,
    target: Target = None,
    pairs: PairsFile = None,
    trials: Annotated[int, typer.Option(min=1, help="How many thinned copies to search.")] = 1024,
    removal: Annotated[
        float, typer.Option(min=0, max=1, help="The chance that a trial removes a link.")
    ] = 0.5,
    strengths: Strengths = False,
    hops: Hops = False,
    seed: Seed = 0,
    out: Out = None,
) -> None:
    """How often each node lies on a shortest path of a pair when links fail at random."""
    from tasks.paths.relevance import RelevanceOptions, path_relevance

    asked = asked_pairs(source, target, pairs)
    given = RelevanceOptions(
        trials=trials, removal=removal, strengths=strengths, hops=hops, seed=seed
    )
    deliver(path_relevance(read_for_paths(graph, strengths), asked, **dict(given)), out)


COMMANDS = [relevance]
