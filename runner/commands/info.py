"""The `info` command."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from runner.commands.console import printable, remark
from runner.commands.graph_input import GraphFile, reads_graph

if TYPE_CHECKING:
    from tasks.graph.summary import GraphInfo

_DROPPED = {
    "filtered_out": "filtered out",
    "self_loops": "self-loops dropped",
    "not_mutual": "one-way links dropped",
    "repeats": "repeats merged",
}


@reads_graph
def info(
    graph: GraphFile,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    graphml: Annotated[
        Path | None, typer.Option(help="Also write the graph, as it was understood, as GraphML.")
    ] = None,
) -> None:
    """Say how a network file was understood, with its size, components, degrees and clustering."""
    from tasks.graph.graphml import save_graphml
    from tasks.graph.summary import graph_info

    reading = graph.read_with_account()
    facts = graph_info(reading)
    if as_json:
        print(json.dumps(asdict(facts), indent=2))
    else:
        print(printable("\n".join(f"{name:<12}{value}" for name, value in _in_words(facts))))
    if graphml is not None:
        save_graphml(reading.graph, graphml)
        remark(f"Wrote {graphml}.")


def _in_words(facts: "GraphInfo") -> list[tuple[str, str]]:
    changes = [
        f"{words}: {facts.reading[key]:,}" for key, words in _DROPPED.items() if facts.reading[key]
    ]
    kind = "undirected"
    if facts.reciprocity is not None:
        kind = f"directed ({facts.reciprocity:.1%} reciprocated)"
    weights = "no weights"
    if facts.weights is not None:
        weights = "weights from {:g} to {:g}".format(*facts.weights)
    typical = f"mean {facts.mean_degree:.2f}, median {facts.median_degree:g}"
    lines = [
        ("format", "; ".join([facts.format, *facts.notes])),
        ("rows", "; ".join([f"{facts.reading['rows']:,}", *changes])),
        ("nodes", f"{facts.nodes:,} ({facts.isolated:,} isolated)"),
        ("links", f"{facts.links:,} {kind}, {weights}"),
        ("components", f"{facts.components:,}; the largest has {facts.largest_component:,} nodes"),
        ("degree", f"{typical}, largest {facts.max_degree:,}"),
        ("clustering", f"mean local {facts.clustering:.4f}, transitivity {facts.transitivity:.4f}"),
        ("attributes", ", ".join(facts.attributes)),
    ]
    return [line for line in lines if line[1]]


COMMANDS = [info]
