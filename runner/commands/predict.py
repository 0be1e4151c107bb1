"""The `predict` command."""

from typing import Annotated

import typer

from runner.commands.console import SHOWN_ROWS, deliver
from runner.commands.graph_input import GraphFile, reads_graph
from runner.commands.outputs import Out
from runner.commands.pair_input import PairsFile
from runner.commands.values import Seed


@reads_graph
def predict(
    graph: GraphFile,
    pairs: PairsFile = None,
    top: Annotated[
        int | None, typer.Option(min=1, help="How many links to list.", show_default="100")
    ] = None,
    missing: Annotated[
        float, typer.Option(help="The share of links that the graph lacks, for the probabilities.")
    ] = 0.1,
    new_nodes: Annotated[
        bool, typer.Option("--new-nodes", help="Let the pairs name nodes that the graph lacks.")
    ] = False,
    maps: Annotated[bool, typer.Option(help="Use a hyperbolic map as evidence.")] = True,
    seed: Seed = 0,
    out: Out = None,
) -> None:
    """List the likeliest missing links, or score given pairs."""
    from tasks.api.links import predict_links

    table = predict_links(
        graph.read(), pairs, top=top, missing=missing, new_nodes=new_nodes, maps=maps, seed=seed
    )
    deliver(table, out, top or SHOWN_ROWS)


COMMANDS = [predict]
