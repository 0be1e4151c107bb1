"""The `info` command."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from runner.commands.console import deliver
from runner.commands.graph_input import GraphFile, reads_graph
from runner.commands.outputs import GRAPH, Out
from runner.terminal import printable, remark


@reads_graph
def info(
    graph: GraphFile,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    out: Out = None,
    graphml: Annotated[
        Path | None,
        GRAPH,
        typer.Option(help="Also write the graph, as it was understood, as GraphML."),
    ] = None,
) -> None:
    """Say how a network file was understood, with its size, components, degrees and clustering."""
    import pandas as pd

    from tasks.io.summary import graph_info

    reading = graph.read_with_account()
    facts = graph_info(reading)
    if as_json:
        print(json.dumps(asdict(facts), indent=2))
    elif out is None:
        print(printable(repr(facts)))
    if out is not None:
        numbers = {
            name: each for name, each in vars(facts).items() if isinstance(each, int | float)
        }
        deliver(pd.DataFrame([numbers]), out)
    if graphml is not None:
        from tasks.io.graphml import save_graphml

        save_graphml(reading.graph, graphml)
        remark(f"Wrote {graphml}.")


COMMANDS = [info]
