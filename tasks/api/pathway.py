"""From a protein network and a gene list to ranked candidate genes."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast, get_args

import numpy as np

from tasks.embedding.hyperbolic import AS_IN_PAPERS, embed
from tasks.geometry.map_files import MapLike, load_map
from tasks.geometry.maps import DirectedMap, HyperbolicMap
from tasks.geometry.sides import disk_of
from tasks.graph.graph import Graph
from tasks.graph.transform import Similarity
from tasks.io.graphml import save_graphml
from tasks.io.read import GraphLike, read_graph
from tasks.map_analysis.node_data import rows_for
from tasks.pathways.findings import Findings, Search, examine
from tasks.pathways.interactome import interactome_of, network_to_map, similar_links
from tasks.pathways.query import Classes, Genes, GeneTable, Terms, read_query
from tasks.pathways.ranking import RESTART, Method, uses_similarity
from tasks.pathways.summary import summary
from tasks.support.errors import InputError
from tasks.support.options import known_name
from tasks.support.randomness import derive_seed
from tasks.support.threads import thread_map

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from tasks.figures.explorer.page import Page

_PIXELS_PER_UNIT = 30


@dataclass(frozen=True, eq=False, repr=False)
class Pathway(Findings):
    """The result of `find_pathway`, which describes its fields."""

    network: Graph

    def __repr__(self) -> str:
        return summary(self)

    def draw(self) -> "Figure":
        """The given genes with their geodesic, and the candidates coloured by enriched cluster."""
        from tasks.figures.pathway import pathway_figure

        return pathway_figure(self.points(), self.members(), self.geodesic, self.enrichment)

    def explore(self) -> "Page":
        """The first map as `geodesica.explore` shows it, with the genes and their geodesic."""
        from tasks.figures.explorer.findings import pathway_finding
        from tasks.figures.explorer.page import map_page

        symbols = self.members().set_index("node").filter(["symbol"])
        known, found = rows_for(self.network.labels, symbols, self.network), pathway_finding(self)
        return map_page(self.network, self.maps[0], "Pathway", known=known, findings=[found])

    def write_graphml(self, path: str | Path) -> None:
        """The given genes and candidates with their interactions, columns and places `x`, `y`."""
        members = self.members()
        place = _PIXELS_PER_UNIT * members["r"] * np.exp(1j * members["theta"])
        save_graphml(self.graph, path, members.assign(x=np.real(place), y=np.imag(place)))


def find_pathway(
    graph: GraphLike,
    genes: Genes,
    *,
    set: str | None = None,
    method: str = "combined",
    top: int = 100,
    gene_table: GeneTable | None = None,
    classes: Classes | None = None,
    enrich: Terms | None = None,
    similarity: bool | Mapping[str, Any] = False,
    maps: int | MapLike | Sequence[MapLike] = 4,
    nulls: int = 199,
    restart: float = RESTART,
    seed: int = 0,
) -> Pathway:
    """Rank the other genes, fit the genes' geodesic, and test it against random gene sets.

    `graph` is anything that `read_graph` takes; its weights guide the walk alone. `genes` is a
    list, or a file: a list, a table, or a GMT file of which `set` names one set.

    - `method`: `combined`, `random-walk` or `geodesic`. `top`: how many candidates.
    - `gene_table`: a file or DataFrame of each gene's names, if genes and nodes use different ids.
    - `classes`: a file or dict that gives genes a class, to test the branches with.
    - `enrich`: GMT files, or a dict of gene lists by term, to test the candidates for.
    - `similarity`: map the similarity network; True, or its options as in `{"alpha": 0.01}`.
    - `maps`: how many to make, or ready ones, such as a file or an earlier result's `maps`.
    - `nulls`: random sets for each p-value. `restart`: the walk's chance to restart at a step.

    The result has `draw()`, `explore()`, `write_graphml(path)` and these fields. Distances are
    hyperbolic, and means over the maps; positions, branches and tests are on the first map.

    - `candidates`: `rank, node, score, geodesic_distance, position, branch, stability`.
    - `genes`: a row for each given gene, with its `status`, node and place.
    - `geodesic`: its `ends` in radians, and the genes' `rms` distance; None under three genes.
    - `alignment`: `null, rms, null_rms, p_value`. `branches`: `class, A, B, p_value`.
    - `enrichment`: `term, cluster, size, overlap, fold, p_value, fdr, genes`.
    - `maps`, and `graph`: the interactions among the given genes and the candidates.
    """
    method = cast(Method, known_name(method, get_args(Method), "method"))
    search = Search(method=method, top=top, nulls=nulls, restart=restart)
    graph = read_graph(graph)
    if graph.directed:
        logging.getLogger("geodesica").warning("Pathways do not use the direction of links.")
        graph = graph.undirected()
    query = read_query(graph.labels, genes, set, gene_table, classes, enrich)
    mapped = network_to_map(graph, _similarity(similarity))
    similar = similar_links(graph) if uses_similarity([method]) else None
    network = interactome_of(graph, similar, mapped, _maps(maps, graph, mapped, seed))
    return Pathway(**vars(examine(network, query, search, seed)), network=graph)


def _similarity(given: bool | Mapping[str, Any]) -> Similarity | None:
    if isinstance(given, bool):
        return Similarity() if given else None
    if not isinstance(given, Mapping):
        raise InputError(f"similarity is True, False or a dict of options, not {given!r}.")
    return Similarity.from_block(given, None)


def _maps(given: Any, graph: Graph, mapped: Graph, seed: int) -> list[HyperbolicMap]:
    if isinstance(given, int | np.integer):
        seeds = [derive_seed(seed, "map", number) for number in range(given)]
        maps = thread_map(lambda own: embed(mapped, seed=own, **AS_IN_PAPERS), seeds)
    else:
        maps = list(given) if isinstance(given, list | tuple) else [given]
        if any(isinstance(each, DirectedMap) for each in maps):
            raise InputError("A pathway needs an undirected map. Make one without 'directed'.")
        maps = [disk_of(load_map(each, graph), "Finding a pathway") for each in maps]
    if not maps:
        raise InputError(f"maps must be 1 or more, or ready maps, not {given}.")
    return cast(list[HyperbolicMap], maps)
