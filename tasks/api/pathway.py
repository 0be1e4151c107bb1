"""From a protein network and a gene list to ranked candidate genes."""

import logging
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, get_args

from pydantic import Field, NonNegativeInt, PositiveInt, ValidationInfo, field_validator

from tasks.support.errors import InputError
from tasks.support.feature import (
    OUT,
    PLOT,
    Drawing,
    FeatureOptions,
    File,
    Reads,
    Result,
    Table,
    Tables,
    feature,
)
from tasks.support.options import Options, known_name

if TYPE_CHECKING:
    from pandas import DataFrame

    from tasks.figures.explorer.page import Page
    from tasks.geometry.map_files import MapLike
    from tasks.geometry.maps import HyperbolicMap
    from tasks.graph.graph import Graph
    from tasks.graph.transform import Similarity
    from tasks.io.read import GraphLike
    from tasks.pathways.geodesic import Geodesic
    from tasks.pathways.query import Classes, Genes, GeneTable, Terms

Method = Literal[
    "combined", "random-walk", "geodesic", "degree", "walk-and-map", "combined-without-map"
]
_PIXELS_PER_UNIT = 30


class Ranking(Options):
    top: PositiveInt = 100
    """How many candidates."""
    restart: Annotated[float, Field(ge=0.01, lt=1)] = 0.4
    """The walk's chance to restart at a step."""


class PathwayOptions(Ranking, FeatureOptions):
    set: str | None = None
    """The pathway's name, if the genes are in a GMT file."""
    method: Method = "combined"
    """How the candidates are scored."""
    maps: PositiveInt = 4
    """How many independent maps to make."""
    nulls: NonNegativeInt = 199
    """Random gene sets for the geodesic's p-values; 0 for no test against random sets."""

    @field_validator("method", mode="before")
    @classmethod
    def _known_method(cls, given: Any) -> str:
        return known_name(given, get_args(Method), "method")

    @field_validator("maps", mode="wrap")
    @classmethod
    def _or_ready(cls, given: Any, checked: Callable[[Any], int], info: ValidationInfo) -> Any:
        """Python may give ready maps. A campaign may not, since their changes would go unseen."""
        return checked(given) if info.context or hasattr(given, "__index__") else given

    def cost(self, links: float) -> dict[str, Any]:
        return {"seconds": 1 + 0.01 * self.nulls + links * 3e-5}


@dataclass(frozen=True, eq=False, repr=False)
class Pathway(Result):
    """The result of `find_pathway`, which describes its fields."""

    candidates: "DataFrame"
    genes: "DataFrame"
    recovery: "DataFrame"
    geodesic: "Geodesic | None"
    alignment: "DataFrame | None"
    branches: "DataFrame | None"
    enrichment: "DataFrame | None"
    graph: "Graph"
    maps: "tuple[HyperbolicMap, ...]"
    network: "Graph"
    summary: str

    TABLES = (
        Table("candidates", notes=("node", "rank", "adjusted_p_value")),
        Table("genes"),
        Table(
            "recovery",
            "Hidden genes of the list that come back in the top, beside random lists",
            shown=("genes", "recall", "random_recall", "lowest_p_value"),
            lowest="p_value",
        ),
        Table(
            "alignment",
            "Distance to the geodesic, against random sets",
            by=("null",),
            shown=("rms", "null_rms", "lowest_p_value"),
            lowest="p_value",
        ),
        Table("branches", "Classes on the two branches", by=("replicate", "class")),
        Table("enrichment"),
        Table("geodesic"),
        Table("members"),
        Table("map"),
    )
    FILES: ClassVar = {
        "out": File("candidates", OUT),
        "genes_out": File("genes", "Write a row for each given gene here."),
        "terms_out": File("enrichment", "Write the enriched terms here.", needs="enrich"),
        "graphml": File("write_graphml", "Write the pathway's network for Cytoscape.", "graphml"),
        "plot": PLOT,
        "explore": File("explore", "Write a page to explore here (.html).", "page"),
    }

    def __repr__(self) -> str:
        return self.summary

    def remarks(self) -> Iterator[str]:
        if self.network.weights is not None:
            yield "The weights guide the walk; the maps, shared partners and tests do not use them."
        yield self.summary

    @property
    def tables(self) -> dict[str, "DataFrame"]:
        import pandas as pd

        fits = [asdict(self.geodesic)] if self.geodesic else []
        made = {"geodesic": pd.DataFrame(fits), "members": self.members(), "map": self.points()}
        own = {table.name: vars(self).get(table.name) for table in self.TABLES[1:]} | made
        filled = {name: pd.DataFrame() if table is None else table for name, table in own.items()}
        return {"": self.candidates} | filled

    def points(self) -> "DataFrame":
        """`r` and `theta` of every node on the first map."""
        import pandas as pd

        return pd.DataFrame({"r": self.maps[0].r, "theta": self.maps[0].theta}).dropna()

    def members(self) -> "DataFrame":
        """The given genes and the candidates, once each, with `role`, `name`, `r` and `theta`."""
        import pandas as pd

        from tasks.pathways.findings import names_of

        given = self.genes.dropna(subset="node").drop_duplicates("node")
        parts = given.assign(role="given"), self.candidates.assign(role="candidate")
        table = pd.concat(parts, ignore_index=True).drop(columns=["gene", "options"])
        first = self.maps[0]
        at = first.labels.get_indexer(table["node"])
        return table.assign(name=names_of(table), r=first.r[at], theta=first.theta[at])

    @classmethod
    def figures(cls, tables: Tables, title: str) -> Iterator[Drawing]:
        from tasks.figures.pathway import pathway_figure
        from tasks.pathways.geodesic import Geodesic

        fits = tables.get("geodesic", ())
        line = Geodesic(*tables["geodesic"][["middle", "spread"]].iloc[0]) if len(fits) else None
        figure = pathway_figure(tables["map"], tables["members"], line, tables.get("enrichment"))
        caption = "The given genes with their geodesic, and the candidates by enriched cluster."
        yield Drawing("disk", caption, figure)

    def explore(self) -> "Page":
        """The first map as `geodesica.explore` shows it, with the genes and their geodesic."""
        from tasks.figures.explorer.findings import pathway_finding
        from tasks.figures.explorer.page import map_page
        from tasks.map_analysis.node_data import rows_for
        from tasks.pathways.findings import Findings

        own = Findings(*(getattr(self, name) for name in Findings._fields))
        symbols = self.members().set_index("node").filter(["symbol"])
        known, found = rows_for(self.network.labels, symbols, self.network), pathway_finding(own)
        return map_page(self.network, self.maps[0], "Pathway", known=known, findings=[found])

    def write_graphml(self, path: str | Path) -> None:
        """The given genes and candidates with their interactions, columns and places `x`, `y`."""
        import numpy as np

        from tasks.io.graphml import save_subnetwork

        members = self.members()
        place = _PIXELS_PER_UNIT * members["r"] * np.exp(1j * members["theta"])
        save_subnetwork(self.graph, path, members.assign(x=np.real(place), y=np.imag(place)))


@feature
def find_pathway(
    graph: "GraphLike",
    genes: Annotated[
        "Genes", Reads("A list or table of genes, or a GMT file that has the set.", is_key=True)
    ],
    *,
    gene_table: Annotated[
        "GeneTable | None",
        Reads("Each gene's names, if the genes and the graph use different ids.", is_key=True),
    ] = None,
    classes: Annotated[
        "Classes | None",
        Reads("Genes and classes, to test the branches with.", metavar="FILE", is_key=True),
    ] = None,
    enrich: Annotated[
        "Terms | None",
        Reads("A GMT file of terms to test for.", metavar="FILE", repeated=True, is_key=True),
    ] = None,
    network_map: Annotated[
        "MapLike | None", Reads("Use this ready map instead of making any.", "map", "FILE")
    ] = None,
    similarity: bool | Mapping[str, Any] = False,
    options: PathwayOptions,
    **reading: Any,
) -> Pathway:
    """Rank the other genes as candidates for a pathway, and test the list against random ones.

    `graph` and any other keywords are as in `read_graph`; its weights guide the walk alone.
    `genes` is a list, or a file: a list, a table, or a GMT file of which `set` names one set.

    - `gene_table`: a file or DataFrame of each gene's names, if genes and nodes use different ids.
    - `classes`: a file or dict that gives genes a class, to test the branches with.
    - `enrich`: GMT files, or a dict of gene lists by term, to test the candidates for.
    - `similarity`: map the similarity network; True, or its options as in `{"alpha": 0.01}`.
    - `network_map`, or `maps`, may be ready maps, such as a file or an earlier result's `maps`.

    The result has `draw()`, `explore()`, `write_graphml(path)` and these fields. Distances are
    hyperbolic, and means over the maps; positions, branches and tests are on the first map.

    - `candidates`: `rank, node, score, geodesic_distance, position, branch, links_to_genes,
      expected_links, adjusted_p_value, support`.
    - `genes`: a row for each given gene, with its `status`, node and place.
    - `recovery`: `genes, top, found, recall, random_recall, p_value`, with some hidden at a time.
    - `geodesic`: its `ends` in radians, and the genes' `rms` distance; None under three genes.
    - `alignment`: `null, rms, null_rms, p_value`. `branches`: `class, A, B, p_value`.
    - `enrichment`: `term, cluster, size, overlap, fold, p_value, fdr, genes`.
    - `maps`, and `graph`: the interactions among the given genes and the candidates.
    """
    from tasks.graph.transform import Similarity, choose_transform
    from tasks.io.read import read_aliases, read_graph
    from tasks.pathways import ranking
    from tasks.pathways.findings import examine, summary
    from tasks.pathways.query import read_query
    from tasks.support.input_file import InputFile

    chosen, transform = _similarity(similarity), reading.pop("transform", None)
    # The similarity network is for the maps alone: the walk needs the interactions.
    if transform is not None and isinstance(transform := choose_transform(transform), Similarity):
        chosen, transform = transform, None
    graph = read_graph(graph, transform=transform, **reading)
    if graph.directed:
        logging.getLogger("geodesica").warning("Pathways do not use the direction of links.")
        graph = graph.undirected()
    if gene_table is None and reading.get("aliases"):
        # Nodes that were renamed still answer to their old names.
        aliases = InputFile.model_validate(reading["aliases"]).local()
        gene_table = read_aliases(aliases, reading.get("alias_columns"))
    query = read_query(graph.labels, genes, options.set, gene_table, classes, enrich)
    mapped = ranking.network_to_map(graph, chosen)
    similar = ranking.similar_links(graph) if ranking.uses_similarity([options.method]) else None
    maps = _maps(options.maps if network_map is None else network_map, graph, mapped, options.seed)
    network = ranking.interactome_of(graph, similar, mapped, maps)
    found = examine(
        network, query, options.method, options.top, options.restart, options.nulls, options.seed
    )
    return Pathway(*found, graph, summary(found))


def _similarity(given: bool | Mapping[str, Any]) -> "Similarity | None":
    from tasks.graph.transform import Similarity

    if isinstance(given, bool):
        return Similarity() if given else None
    if not isinstance(given, Mapping):
        raise InputError(f"similarity is True, False or a dict of options, not {given!r}.")
    return Similarity.from_block(given, None)


def _maps(given: Any, graph: "Graph", mapped: "Graph", seed: int) -> list[Any]:
    from tasks.embedding.hyperbolic import AS_IN_PAPERS, embed
    from tasks.geometry.map_files import load_map
    from tasks.geometry.maps import DirectedMap
    from tasks.geometry.sides import disk_of
    from tasks.pathways.ranking import map_seeds
    from tasks.support.threads import thread_map

    if isinstance(given, int):
        seeds = map_seeds(seed, given)
        return thread_map(lambda own: embed(mapped, seed=own, **AS_IN_PAPERS), seeds)
    maps = list(given) if isinstance(given, list | tuple) else [given]
    if not maps:
        raise InputError("maps is empty. Give a number, or ready maps.")
    if any(isinstance(each, DirectedMap) for each in maps):
        raise InputError("A pathway needs an undirected map. Make one without 'directed'.")
    return [disk_of(load_map(each, graph), "Finding a pathway") for each in maps]
