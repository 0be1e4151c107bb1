"""Listed links between numbered nodes: their direction, their weights, and their merging."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tasks.graph.graph import Graph
from tasks.io.graphs.listing import Listing
from tasks.io.options import Condition
from tasks.io.tables.cells import fold, looks_numeric
from tasks.io.tables.header import is_value_name, words_of
from tasks.support.errors import InputError, excerpt, option, suggestion

_MERGES = {"min": np.minimum, "max": np.maximum, "sum": np.add}
# Fewer links than this share, listed both ways, are stray repeats in an undirected list.
_STRAY_SHARE = 0.001
_NOT_WEIGHTS = {
    "id", "ids", "osmid", "key", "index", "unnamed", "year", "timestamp", "relationship", "entrez",
    "taxid", "taxon", "organism", "pmid", "pubmed", "interactor",
}  # fmt: skip
_LENGTHS = {"length", "time", "distance", "dist", "cost", "km", "minutes"}
_MOST_NAMED = 3
# By a column that marks an export, its columns of confidence.
_CONFIDENCES = {
    "combinedscore": {
        "combinedscore", "neighborhood", "neighborhoodonchromosome", "fusion", "genefusion",
        "cooccurence", "phylogeneticcooccurrence", "homology", "coexpression", "experimental",
        "experiments", "experimentallydeterminedinteraction", "database", "databaseannotated",
        "textmining", "automatedtextmining",
    },
    "stringida": {"score", "nscore", "fscore", "pscore", "ascore", "escore", "dscore", "tscore"},
    "stringdb::score": {"stringdb::score"},
    "officialsymbolinteractora": {"score"},
}  # fmt: skip


@dataclass(frozen=True)
class Links:
    """`two_way` marks the links that their source calls undirected."""

    node_count: int
    sources: np.ndarray
    targets: np.ndarray
    two_way: np.ndarray
    weights: np.ndarray | None = None

    def keep(self, which: np.ndarray) -> "Links":
        if which.dtype == bool and which.all():
            return self
        weights = None if self.weights is None else self.weights[which]
        ends = self.sources[which], self.targets[which]
        return Links(self.node_count, *ends, self.two_way[which], weights)

    def arcs(self) -> "Links":
        """Each two-way link as two opposite one-way links."""
        if not self.two_way.any():
            return self
        both = self.keep(np.append(np.arange(len(self.sources)), np.flatnonzero(self.two_way)))
        turned = np.arange(len(both.sources)) >= len(self.sources)
        return replace(
            both,
            sources=np.where(turned, both.targets, both.sources),
            targets=np.where(turned, both.sources, both.targets),
            two_way=np.zeros(len(turned), bool),
        )

    def answered(self) -> np.ndarray:
        """Whether each link also runs the other way."""
        opposite = replace(self, sources=self.targets, targets=self.sources)
        return pd.Index(opposite._keys()).isin(self.arcs()._keys())

    def standing(self, removes: np.ndarray) -> np.ndarray:
        """Of rows that add and remove links in turn, the additions that nothing later removes."""
        flip = self.two_way & (self.sources > self.targets)
        ends = np.where(flip, [self.targets, self.sources], [self.sources, self.targets])
        keys = replace(self, sources=ends[0], targets=ends[1])._keys()
        return ~pd.Series(removes[::-1]).groupby(keys[::-1]).cummax().to_numpy(bool)[::-1]

    def to_graph(self, labels: pd.Index, directed: bool, repeats: str) -> Graph:
        links = self
        if self.weights is not None and repeats == "sum":
            # Floating-point sums depend on the order of their terms.
            links = self.keep(np.argsort(self.weights))
        return Graph.from_links(
            labels,
            links.sources,
            links.targets,
            weights=links.weights,
            directed=directed,
            merge=_MERGES[repeats],
        )

    def loses_weight_in(self, smallest: Graph) -> bool:
        """The same weight once in each direction is one link written twice: nothing is lost."""
        if self.weights is None or len(self.sources) == smallest.link_count:
            return False
        if self._distinct() < len(self.sources):
            return True
        largest = self.to_graph(smallest.labels, smallest.directed, "max")
        return bool(np.any(largest.weights != smallest.weights))

    def loses_direction_in(self, graph: Graph, *, stated: bool) -> bool:
        """Unless `stated`, direction shows in links listed now one way and now both ways."""
        unrepeated = len(self.sources) == graph.link_count
        if graph.directed or self.two_way.all() or (unrepeated and not stated):
            return False
        arcs = self.arcs()._distinct()
        both_ways = arcs - graph.link_count
        return both_ways < graph.link_count and (
            stated or both_ways > _STRAY_SHARE * graph.link_count
        )

    def _keys(self) -> np.ndarray:
        keys = self.sources.astype(np.int64)
        keys *= self.node_count
        keys += self.targets
        return keys

    def _distinct(self) -> int:
        keys = self._keys()
        keys.sort()
        return int((keys[1:] != keys[:-1]).sum()) + bool(len(keys))


def weight_column(listing: Listing, wanted: str) -> str:
    """The column that the option `weight` means."""
    cells, ends, others = listing.cells, listing.ends, listing.attributes
    if not others:
        raise InputError(
            f"{cells.origin} has no weights, so no column {wanted!r}: it lists only the ends of "
            f"links. Leave out {option('weight')} to count each link as one step."
        )
    only_one = fold(wanted) == "weight" and not cells.has_header and len(others) == 1
    if not (only_one or wanted.isdecimal() or fold(wanted) in map(fold, cells.rows.columns)):
        numeric = [name for name in others if looks_numeric(cells.rows[name].head(1000))]
        advice = suggestion(wanted, numeric) if numeric else "It has no column of numbers."
        raise InputError(f"{cells.origin} has no column {wanted!r}. {advice}")
    name = others[0] if only_one else cells.name_of(wanted)
    if name in ends:
        raise InputError(
            f"{cells.origin}: column {name!r} holds an end of the links, so it cannot be their "
            f"weight. Choose from: {', '.join(others)}."
        )
    return name


def is_confidence(listing: Listing, name: str) -> bool:
    """Whether the column is a score of STRING, STITCH or BioGRID, where more is surer."""
    columns = set(map(fold, listing.cells.rows))
    return any(mark in columns and fold(name) in scores for mark, scores in _CONFIDENCES.items())


def link_weights(listing: Listing, name: str, keep: np.ndarray) -> np.ndarray:
    """The weights of the rows that `keep` selects: finite, and zero or more."""
    cells, ends = listing.cells.keep(keep), listing.ends
    weights = cells.numbers(name)
    wrong = ~(np.isfinite(weights) & (weights >= 0))
    if wrong.any():
        row = int(np.argmax(wrong))
        value = cells.rows[name].astype("str").fillna("").iloc[row]
        found = f"is {excerpt(value)}" if value else "is missing"
        link = [cells.rows[end].iloc[row] for end in ends]
        link = link if listing.nodes is None else listing.nodes.index[link].tolist()
        raise cells.error(
            row,
            f"the weight in column {name!r} {found} from {excerpt(link[0])} to {excerpt(link[1])}, "
            "but must be a finite number, 0 or more. Correct it, or leave such rows out with "
            f"{option('where', repr(f'{name}>=0'))}.",
        )
    return weights


def zero_flows(name: str, weights: np.ndarray) -> list[str]:
    """A road can take no time, but a flow of 0 usually stands for no link."""
    zeros = int((weights == 0).sum())
    if not zeros or _LENGTHS & set(words_of(name)):
        return []
    way_out = option("where", repr(f"{name}>0"))
    return [f"{zeros:,} rows of weight 0 count as links; {way_out} leaves them out."]


def unused_weights(listing: Listing, conditions: tuple[str, ...]) -> str:
    """The columns that look like weights, in words; empty if there are none."""
    used = {listing.cells.name_of(Condition.of(each).column) for each in conditions}
    if listing.cells.has_corner:
        used.add(listing.cells.rows.columns[0])
    names = [
        name
        for name, column in listing.cells.sample().items()
        if name in set(listing.attributes) - used
        and not _NOT_WEIGHTS & set(words_of(name))
        and looks_numeric(column)
        and not _is_flag(name, column)
    ]
    names.sort(key=lambda name: not is_value_name(name))
    shown = ", ".join(map(repr, names[:_MOST_NAMED]))
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return f"{'columns' if len(names) > 1 else 'column'} {shown}{more}" if names else ""


def _is_flag(name: str, column: pd.Series) -> bool:
    """Whether the column holds only ones or, under a name such as `in_screen_1`, yes and no."""
    may_weigh = name.isdecimal() or is_value_name(name)
    values = ["1", "1.0"] if may_weigh else ["1", "1.0", "0", "0.0"]
    return bool(column.astype("str").isin(values).all())
