"""Missing links, by label: the likeliest ones, or the chances of given pairs."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

from pydantic import BeforeValidator, Field, PositiveInt

from tasks.support.errors import InputError, option
from tasks.support.feature import OUT, FeatureOptions, File, Flag, Reads, Result, Table, feature

if TYPE_CHECKING:
    from pandas import DataFrame

    from tasks.graph.graph import Graph
    from tasks.io.pairs import Pairs
    from tasks.io.read import GraphLike

USUAL_TOP, MOST_LISTED = 100, 1_000_000
_FEW_LINKS = 200


def _as_list(given: Any) -> Any:
    """A tuple may be one node's label, and so stays whole."""
    if given is None or isinstance(given, str | tuple) or not hasattr(given, "__len__"):
        return None if given is None else [given]
    return list(given)


class PredictOptions(FeatureOptions):
    top: Annotated[PositiveInt, Field(le=MOST_LISTED)] | None = None
    """How many links to list, or how many for each node: 100 by default, or all given pairs."""
    node: Annotated[list[Any] | None, BeforeValidator(_as_list), Flag(metavar="LABEL")] = None
    """List this node's likeliest partners. There may be several nodes."""
    missing: Annotated[float, Field(gt=0, lt=1)] | None = None
    """The share of links that the graph lacks. By default the plausible shares are weighed."""
    new_nodes: bool = False
    """Let the pairs name nodes that the graph lacks."""
    maps: bool | None = None
    """Use a hyperbolic map as evidence. By default, only in a graph too large for long walks."""

    def cost(self, links: float) -> dict[str, Any]:
        return {"seconds": 1 + links * 2e-4, "memory": 2e8 + links * 1500}


@dataclass(frozen=True, eq=False)
class MissingLinks(Result):
    """The result of `missing_links`, which describes its fields."""

    links: "DataFrame"
    share: "DataFrame"
    accuracy: "DataFrame"
    graph: "Graph" = field(repr=False)
    options: PredictOptions = field(repr=False)

    TABLES = (
        Table("links"),
        Table("share", "The share of links that is missing"),
        Table("accuracy", "How well hidden links are found", by=("method",)),
    )
    FILES: ClassVar = {
        "out": File("links", OUT),
        "graphml": File(
            "write_graphml", "Write the links and their support for Cytoscape.", "graphml"
        ),
    }

    @property
    def rows_shown(self) -> int:
        return len(self.links) if self.options.top else 0

    def remarks(self) -> Iterator[str]:
        if len(self.accuracy):
            own, simple = (row for _, row in self.accuracy.head(2).iterrows())
            yield (
                f"On links that it hid: average precision {own.average_precision:.3f} and AUC "
                f"{own.auc:.3f}. The best simple score, {simple.method}, has "
                f"{simple.average_precision:.3f} and {simple.auc:.3f}."
            )
        share = self.share.iloc[0]
        taken = f"The probabilities take {share.missing:.1%} of the links to be missing"
        if share.basis == "estimated":
            yield (
                f"{taken} at random. That share is an estimate; shares from {share.low:.1%} to "
                f"{share.high:.1%} were weighed. If you know it, give {option('missing', 'Q')}."
            )
        elif share.basis == "older":
            yield f"{taken}, and to be like those that were gained since the older graph."
        else:
            yield f"{taken} at random, as {share.basis}."
        if share.missing > share.most:
            yield (
                "Too few pairs look like the hidden links for that share: if links are missing at "
                f"random, it is at most {share.most:.1%}, and the probabilities are too high."
            )
        if self.graph.link_count < _FEW_LINKS:
            yield f"With only {self.graph.link_count} links to learn from, probabilities are rough."

    def write_graphml(self, path: str | Path) -> None:
        """The listed links, their supporting nodes, and the observed links among all of these."""
        from tasks.io.graphml import save_subnetwork
        from tasks.links.listing import listed_nodes

        links = self.links[self.links["source"] != self.links["target"]]
        save_subnetwork(self.graph, path, listed_nodes(self.graph, links), links)


@feature
def missing_links(
    graph: "GraphLike",
    pairs: Annotated[
        "Pairs | None",
        Reads("Score the pairs of this table: source and target.", metavar="FILE", is_key=True),
    ] = None,
    *,
    older: Annotated[
        "GraphLike | None",
        Reads("An earlier version of the graph, to learn what comes true.", metavar="GRAPH"),
    ] = None,
    options: PredictOptions,
    **reading: Any,
) -> MissingLinks:
    """List the likeliest missing links, or score given pairs. Weights play no part.

    `pairs` is a list of pairs of labels, or a file or DataFrame with `source` and `target`. They
    are answered row for row, unless `top` asks for the best of those that are not yet linked.
    `older` is an earlier version of the network: the probabilities then follow what came true
    since. Other keywords, such as `directed`, say how to read both, as in `read_graph`.

    The result has `write_graphml(path)`, and three tables:

    - `links`: `source, target, score, probability, low, high, support`. A higher score is likelier.
      The probability runs from `low` to `high` over the shares of missing links that were weighed;
      the order does not depend on them. `support` names shared neighbours, or else paths of three
      steps. With `pairs`, `linked` marks those that the graph has, whose probability is 1.
    - `share`: the share `missing`, its `low` and `high`, the `most` that is plausible, its `basis`.
    - `accuracy`: by `method`, the `auc` and `average_precision` on links that were hidden.
    """
    from tasks.io.read import read_graph
    from tasks.links.listing import link_tables

    if pairs is not None and options.node:
        raise InputError(f"Give only one of {option('node')} and {option('pairs')}.")
    graph = read_graph(graph, **reading)
    if reading.get("directed") and not graph.directed:
        raise InputError("The Graph is already undirected. Read its source with directed=True.")
    older = None if older is None else read_graph(older, **reading | {"directed": graph.directed})
    top = options.top or (USUAL_TOP if pairs is None else None)
    how = options.model_dump(exclude={"top", "node"})
    return MissingLinks(*link_tables(graph, pairs, options.node, older, top, **how), options)


@feature
def predict_links(
    graph: "GraphLike",
    pairs: "Pairs | None" = None,
    *,
    older: "GraphLike | None" = None,
    options: PredictOptions,
    **reading: Any,
) -> "DataFrame":
    """The table `links` of `missing_links`, which describes it and takes the same arguments."""
    found = missing_links(graph, pairs, older=older, **dict(options), **reading)
    for remark in found.remarks():
        logging.getLogger("geodesica").warning(remark)
    return found.links
