"""The commands `paths`, `check-paths` and `relevance`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from runner.commands.graph_input import (
    GraphFile,
    PairsFile,
    Source,
    Target,
    asked_pairs,
    reads_graph,
)
from runner.commands.outputs import (
    SHOWN_ROWS,
    TABLE,
    Explore,
    Graphml,
    Out,
    Plot,
    deliver,
    save_page,
    save_plot,
)
from runner.commands.values import name_or_block, takes_options
from runner.terminal import remark
from tasks.io.lengths import Weights
from tasks.paths.options import DEFAULT_TOP, CheckOptions, PathOptions, RelevanceOptions

if TYPE_CHECKING:
    import pandas as pd

    from tasks.graph.graph import Graph

_REASONS_SHOWN = 10
_Older = Annotated[
    Path | None, typer.Option(help="An earlier version of the network, to rehearse on.")
]


@reads_graph
@takes_options(PathOptions)
def paths(
    graph: GraphFile,
    source: Source = None,
    target: Target = None,
    *,
    pairs: PairsFile = None,
    top: Annotated[
        int, typer.Option(min=1, help="How many nodes to list for a pair.")
    ] = DEFAULT_TOP,
    options: dict[str, Any],
    older: _Older = None,
    map_file: Annotated[
        Path | None, typer.Option("--map", help="A saved map, instead of embedding.")
    ] = None,
    out: Out = None,
    routes: Annotated[
        Path | None,
        TABLE,
        typer.Option(help="Write the likeliest routes here, each link observed or guessed."),
    ] = None,
    unanswered: Annotated[
        Path | None,
        TABLE,
        typer.Option(help="Write the pairs that have no answer here, with the reason."),
    ] = None,
    graphml: Graphml = None,
    plot: Plot = None,
    explore: Explore = None,
) -> None:
    """Which nodes probably carry the paths between two nodes of an incomplete network."""
    from tasks.api.paths import answerable, fit_paths
    from tasks.paths.ranking import choose_method

    asked = asked_pairs(source, target, pairs)
    if "method" in options:
        options["method"] = choose_method(name_or_block(options["method"], "--method"))
    network = _read(graph, options)
    wanted = answerable(network, asked)
    earlier = older and _read(replace(graph, path=older), options)
    finder = fit_paths(network, older=earlier, network_map=map_file, **options)
    answers = finder.answer(wanted, top=top)
    deliver(answers.nodes, out, most=top if len(wanted) == 1 else SHOWN_ROWS)
    _explain(answers.unanswered, unanswered)
    if routes is not None:
        deliver(answers.routes, routes)
    if graphml is not None:
        answers.write_graphml(graphml)
        remark(f"Wrote {graphml}.")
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
@takes_options(CheckOptions)
def check_paths(
    graph: GraphFile, *, options: dict[str, Any], older: _Older = None, out: Out = None
) -> None:
    """How well each method of `paths` does on your network, with some of its links hidden."""
    from tasks.paths.answers.rehearsal import check_methods

    network = _read(graph, options)
    earlier = older and _read(replace(graph, path=older), options)
    table = check_methods(network, older=earlier, **options)
    deliver(table, out)
    remark(
        f"Precision with {table['missing'][0]:.0%} of the links missing, against the path nodes of "
        "the graph as given. A method is clearly worse than the first if 'behind' exceeds 'margin'."
    )


@reads_graph
@takes_options(RelevanceOptions)
def relevance(
    graph: GraphFile,
    source: Source = None,
    target: Target = None,
    *,
    pairs: PairsFile = None,
    options: dict[str, Any],
    out: Out = None,
) -> None:
    """How often each node lies on a shortest path of a pair when links fail at random."""
    from tasks.paths.relevance import path_relevance

    asked = asked_pairs(source, target, pairs)
    deliver(path_relevance(_read(graph, options), asked, **options), out)


def _read(graph: GraphFile, options: dict[str, Any]) -> "Graph":
    weights = Weights(**{name: options[name] for name in Weights.model_fields if name in options})
    usual = weights.merging if graph.options["weight"] else None
    return graph.read(repeats=graph.options["repeats"] or usual)


def _explain(unanswered: "pd.DataFrame", file: Path | None) -> None:
    from tasks.io.table_files import write_table

    for source, target, reason in unanswered.head(_REASONS_SHOWN).itertuples(index=False):
        remark(f"No answer for {source} to {target}. {reason}")
    if file is not None:
        write_table(unanswered, file)
    if len(unanswered) > _REASONS_SHOWN:
        listing = file or "--unanswered FILE.csv"
        remark(f"In all, {len(unanswered):,} pairs have no answer; {listing} lists them.")
