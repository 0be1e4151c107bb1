"""Candidate genes for a pathway."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from runner.commands.console import Out, Plot, Seed, deliver, remark
from runner.commands.graph_input import GraphFile, reads_graph
from runner.commands.map_input import save_plot

if TYPE_CHECKING:
    import pandas as pd

    from tasks.graph.graph import Graph
    from tasks.pathways.pathway import Pathway

_NAMED = 12
_STATUSES = {
    "matched": "matched",
    "letter case": "matched in another letter case",
    "alias": "matched by alias",
    "synonym": "matched by alias, but only as synonyms",
    "repeated": "repeated",
    "lost in filtering": "lost in filtering (off the map, but used by the walk)",
    "ambiguous": "ambiguous, and not used",
    "date": "turned into dates by a spreadsheet, and not used (retype them as text)",
    "absent": "absent from the network",
}
_QUESTIONS = {
    "degree-matched": "Closer than chance?",
    "equally clustered": "More aligned than a mere cluster?",
}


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
    genes_out: Annotated[Path | None, _file("Write a row for each given gene here.")] = None,
    terms_out: Annotated[Path | None, _file("Write the enriched terms here.")] = None,
    graphml: Annotated[Path | None, _file("Write the pathway's network for Cytoscape.")] = None,
    plot: Plot = None,
) -> None:
    """Rank candidate genes for a pathway. --transform similarity maps the similarity network."""
    from tasks.errors import InputError
    from tasks.pathways.pathway import find_pathway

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
    _account_for(result.genes)
    _describe(result)
    deliver(result.candidates, out)
    for table, path in ((result.genes, genes_out), (result.enrichment, terms_out)):
        if path is not None:
            deliver(table, path)
    if graphml is not None:
        result.write_graphml(graphml)
        remark(f"Wrote {graphml}.")
    if plot is not None:
        save_plot(result.draw(), plot)


def _read_interactions(graph: GraphFile) -> tuple["Graph", dict[str, Any] | bool]:
    """The similarity transform is handed on, since the walk needs the interactions themselves."""
    from tasks.graph.transforms.similarity import Similarity

    transform = graph.transform()
    network = graph.read(transform=None) if isinstance(transform, Similarity) else graph.read()
    if network.weights is not None:
        remark("The weights guide the walk; the maps and shared partners do not use them.")
    return network, transform.model_dump() if isinstance(transform, Similarity) else False


def _gene_table(path: Path | None, graph: GraphFile) -> "pd.DataFrame | Path | None":
    """Failing a table of its own, the one that renamed the nodes, so that old names still work."""
    from tasks.graph.reading.aliases import read_aliases
    from tasks.protocol.input_file import InputFile

    if path is not None or graph.options["aliases"] is None:
        return path
    aliases = graph.read_options()["aliases"]
    return read_aliases(InputFile(path=aliases).local(), graph.options["alias_columns"])


def _account_for(genes: "pd.DataFrame") -> None:
    remark(f"Of {len(genes):,} gene{'s' * (len(genes) > 1)}:")
    for status, wording in _STATUSES.items():
        rows = genes[genes["status"] == status]
        if len(rows):
            names = rows["gene"]
            if status in ("synonym", "ambiguous"):
                node = rows["node"].fillna(rows["options"])
                meant = rows.get("symbol", node).fillna(node)
                names = names + " (" + meant + ")"
            listed = ", ".join(names[:_NAMED]) + ", ... (see --genes-out)" * (len(rows) > _NAMED)
            remark(
                f"  {len(rows):,} {wording}" + f": {listed}" * (status not in ("matched", "alias"))
            )


def _describe(result: "Pathway") -> None:
    from tasks.pathways.enrichment import leading_terms

    if result.candidates.empty:
        remark(
            "There are no candidates: the genes are connected to no other gene. If the network "
            "was exported for these genes alone, take a whole one, such as STRING's protein.links."
        )
    if result.geodesic is None:
        remark("Fewer than 3 genes are on the map, so they have no geodesic.")
    else:
        remark(f"The genes lie {result.geodesic.rms:.2f} from their geodesic (root mean square).")
    for test in [] if result.alignment is None else result.alignment.itertuples():
        answer = f"p = {test.p_value:.3g}; {test.null} sets lie {test.null_rms:.2f} from theirs"
        remark(f"  {_QUESTIONS[test.null]} {answer}")
    if result.branches is not None and len(result.branches):
        counts = ", ".join(f"{kind} {a}:{b}" for kind, a, b, _ in result.branches.to_numpy())
        remark(f"Classes on branches A:B are {counts}; p = {result.branches['p_value'][0]:.3g}.")
    if result.enrichment is not None:
        leading = leading_terms(result.enrichment)
        remark(f"Clusters of terms that are enriched among the candidates: {len(leading)}.")
        for term in leading.head(6).itertuples():
            remark(f"  {term.cluster}: {term.term} ({term.overlap} genes, FDR {term.fdr:.2g})")


COMMANDS = [pathway]
