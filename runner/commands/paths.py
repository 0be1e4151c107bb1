"""The `paths` command, and its check of the methods on the user's own network."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from runner.commands.console import SHOWN_ROWS, deliver, save_page, save_plot
from runner.commands.graph_input import GraphFile, reads_graph
from runner.commands.outputs import TABLE, Explore, Out, Plot
from runner.commands.pair_input import (
    Hops,
    PairsFile,
    Source,
    Strengths,
    Target,
    asked_pairs,
    read_for_paths,
)
from runner.commands.values import Seed, name_or_block, names_in
from runner.terminal import remark

if TYPE_CHECKING:
    import pandas as pd

    from tasks.graph.graph import Graph

_REASONS_SHOWN = 10
_Missing = Annotated[
    float | None,
    typer.Option(help="The share of links that the graph lacks. Default: weigh all."),
]
_Older = Annotated[
    Path | None, typer.Option(help="An earlier version of the network, to rehearse on.")
]


@reads_graph
def paths(
    graph: GraphFile,
    source: Source = None,
    target: Target = None,
    pairs: PairsFile = None,
    method: Annotated[
        str, typer.Option(help="Such as geodesic or network-degree, or '{name: NAME, ...}'.")
    ] = "completion",
    top: Annotated[int, typer.Option(min=1, help="How many nodes to list for a pair.")] = 30,
    missing: _Missing = None,
    random_loss: Annotated[
        bool, typer.Option("--random-loss", help="Every link was as likely to go missing.")
    ] = False,
    older: _Older = None,
    map_file: Annotated[
        Path | None, typer.Option("--map", help="A saved map, instead of embedding.")
    ] = None,
    strengths: Strengths = False,
    hops: Hops = False,
    seed: Seed = 0,
    out: Out = None,
    unanswered: Annotated[
        Path | None,
        TABLE,
        typer.Option(help="Write the pairs that have no answer here, with the reason."),
    ] = None,
    plot: Plot = None,
    explore: Explore = None,
) -> None:
    """Which nodes probably carry the paths between two nodes of an incomplete network."""
    from tasks.api.paths import fit_paths
    from tasks.paths.answers.questions import answerable
    from tasks.paths.ranking import choose_method

    asked = asked_pairs(source, target, pairs)
    chosen = choose_method(name_or_block(method, "--method"))
    network = read_for_paths(graph, strengths)
    wanted = answerable(network, asked)
    finder = fit_paths(
        network,
        method=chosen,
        missing=missing,
        random_loss=random_loss,
        older=_read_older(graph, older, strengths),
        network_map=map_file,
        strengths=strengths,
        hops=hops,
        seed=seed,
    )
    answers = finder.answer(wanted, top=top)
    deliver(answers.nodes, out, most=top if len(wanted) == 1 else SHOWN_ROWS)
    _explain(answers.unanswered, unanswered)
    if plot is not None and answers.nodes.empty:
        remark(f"Nothing to draw, so {plot} was not written.")
    elif plot is not None:
        from tasks.figures.path_nodes import MOST_PAIRS

        save_plot(answers.draw(), plot)
        if (answers.nodes["rank"] == 1).sum() > MOST_PAIRS:
            remark(f"{plot} shows the first {MOST_PAIRS} pairs.")
    if explore is not None and answers.nodes.empty:
        remark(f"Nothing to show, so {explore} was not written.")
    elif explore is not None:
        save_page(answers.explore(), explore)


@reads_graph
def check_paths(
    graph: GraphFile,
    hide: Annotated[
        float | None, typer.Option(help="The share of the graph's links to hide. Default: 0.5.")
    ] = None,
    older: _Older = None,
    methods: Annotated[
        str | None, typer.Option(metavar="A,B", help="Default: the six quick methods.")
    ] = None,
    samples: Annotated[int, typer.Option(min=10, help="How many random pairs to try.")] = 300,
    strengths: Strengths = False,
    hops: Hops = False,
    seed: Seed = 0,
    out: Out = None,
) -> None:
    """How well each method of `paths` does on your network, with some of its links hidden."""
    from tasks.paths.answers.rehearsal import QUICK_METHODS, check_methods

    chosen = names_in(methods) if methods else QUICK_METHODS
    table = check_methods(
        read_for_paths(graph, strengths),
        methods=chosen,
        hide=hide,
        older=_read_older(graph, older, strengths),
        pairs=samples,
        strengths=strengths,
        hops=hops,
        seed=seed,
    )
    deliver(table, out)
    remark(
        f"Precision with {table['missing'][0]:.0%} of the links missing, against the path nodes of "
        "the graph as given. A method is clearly worse than the first if 'behind' exceeds 'margin'."
    )


def _read_older(graph: GraphFile, older: Path | None, strengths: bool) -> "Graph | None":
    return None if older is None else read_for_paths(replace(graph, path=older), strengths)


def _explain(unanswered: "pd.DataFrame", file: Path | None) -> None:
    from tasks.io.table_files import write_table

    for source, target, reason in unanswered.head(_REASONS_SHOWN).itertuples(index=False):
        remark(f"No answer for {source} to {target}. {reason}")
    if file is not None:
        write_table(unanswered, file)
    if len(unanswered) > _REASONS_SHOWN:
        listing = file or "--unanswered FILE.csv"
        remark(f"In all, {len(unanswered):,} pairs have no answer; {listing} lists them.")


COMMANDS = [paths, check_paths]
