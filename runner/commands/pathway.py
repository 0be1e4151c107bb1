"""Candidate genes for a pathway."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from runner.commands.console import deliver, save_page, save_plot
from runner.commands.graph_input import GraphFile, reads_graph
from runner.commands.outputs import GRAPH, TABLE, Explore, Out, Plot
from runner.commands.values import Seed
from runner.terminal import remark

if TYPE_CHECKING:
    import pandas as pd

    from tasks.graph.graph import Graph


def _file(help_text: str, *flag: str) -> Any:
    return typer.Option(*flag, help=help_text, metavar="FILE")


@reads_graph
def pathway(
    graph: GraphFile,
    genes: Annotated[
        Path, typer.Argument(help="A list or table of genes, or a GMT file with --set.")
    ],
    set_name: Annotated[str | None, typer.Option("--set", help="A set of the GMT file.")] = None,
    method: Annotated[str, typer.Option(help="combined, random-walk or geodesic.")] = "combined",
    top: Annotated[int, typer.Option(help="How many candidates.")] = 100,
    gene_table: Annotated[
        Path | None, _file("Each gene's names: NCBI's, HGNC's, or STRING's info or aliases file.")
    ] = None,
    classes: Annotated[Path | None, _file("Genes and classes, to test the branches with.")] = None,
    enrich: Annotated[
        list[Path] | None, _file("A GMT file of terms to test the candidates for. Repeatable.")
    ] = None,
    maps: Annotated[int, typer.Option(help="How many independent maps to make.")] = 4,
    map_file: Annotated[Path | None, _file("Use this ready map instead.", "--map")] = None,
    nulls: Annotated[int, typer.Option(help="Random sets for each p-value; 0 for none.")] = 199,
    restart: Annotated[float, typer.Option(help="The walk's chance to restart at a step.")] = 0.4,
    seed: Seed = 0,
    out: Out = None,
    genes_out: Annotated[Path | None, TABLE, _file("Write a row for each given gene here.")] = None,
    terms_out: Annotated[Path | None, TABLE, _file("Write the enriched terms here.")] = None,
    graphml: Annotated[
        Path | None, GRAPH, _file("Write the pathway's network for Cytoscape.")
    ] = None,
    plot: Plot = None,
    explore: Explore = None,
) -> None:
    """Rank candidate genes for a pathway. --transform similarity maps the similarity network."""
    from tasks.api.pathway import find_pathway
    from tasks.support.errors import InputError

    if terms_out and not enrich:
        raise InputError("--terms-out writes the enrichment: name a GMT file with --enrich.")
    network, similarity = _read_interactions(graph)
    result = find_pathway(
        network,
        genes,
        set=set_name,
        method=method,
        top=top,
        gene_table=_gene_table(gene_table, graph),
        classes=classes,
        enrich=enrich,
        similarity=similarity,
        maps=map_file or maps,
        nulls=nulls,
        restart=restart,
        seed=seed,
    )
    remark(str(result))
    deliver(result.candidates, out)
    for table, path in ((result.genes, genes_out), (result.enrichment, terms_out)):
        if path is not None:
            deliver(table, path)
    if graphml is not None:
        result.write_graphml(graphml)
        remark(f"Wrote {graphml}.")
    if plot is not None:
        save_plot(result.draw(), plot)
    if explore is not None:
        save_page(result.explore(), explore)


def _read_interactions(graph: GraphFile) -> tuple["Graph", dict[str, Any] | bool]:
    """The similarity transform is handed on, since the walk needs the interactions themselves."""
    from tasks.graph.transform import Similarity

    transform = graph.options["transform"]
    network = graph.read(transform=None) if isinstance(transform, Similarity) else graph.read()
    if network.weights is not None:
        remark("The weights guide the walk; the maps and shared partners do not use them.")
    return network, transform.model_dump() if isinstance(transform, Similarity) else False


def _gene_table(path: Path | None, graph: GraphFile) -> "pd.DataFrame | Path | None":
    """Failing a table of its own, the one that renamed the nodes, so that old names still work."""
    from tasks.io.read import read_aliases
    from tasks.support.input_file import InputFile

    if path is not None or graph.options["aliases"] is None:
        return path
    aliases = graph.read_options()["aliases"]
    return read_aliases(InputFile(path=aliases).local(), graph.options["alias_columns"])


COMMANDS = [pathway]
