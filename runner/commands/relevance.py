"""The `relevance` command."""

from typing import Annotated

import typer

from runner.commands.console import Out, Seed, deliver, remark
from runner.commands.graph_input import GraphFile, reads_graph
from runner.commands.pair_input import AskedPairs, PairsFile, Source, Target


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
    seed: Seed = 0,
    out: Out = None,
) -> None:
    """How often each node lies on a shortest path of a pair when links fail at random."""
    from tasks.paths.relevance import path_relevance

    asked = AskedPairs(source, target, pairs)
    network = graph.read()
    if network.weights is not None:
        remark("Paths count hops here: the links' weights play no part.")
    wanted = asked.read(network.labels).drop_duplicates()
    found = path_relevance(network, wanted, trials=trials, removal=removal, seed=seed)
    deliver(found, out)
    if silent := len(wanted) - len(found.drop_duplicates(["source", "target"])):
        remark(
            f"No rows for {silent:,} of {len(wanted):,} pairs: in every trial their ends were "
            "the same, linked or cut apart. A lower --removal cuts fewer."
        )


COMMANDS = [relevance]
