"""Listed links between numbered nodes: their direction, their weights, and their merging.

`links` has the columns `source`, `target`, `two_way` for those that their source calls undirected,
and perhaps `weight`.
"""

import numpy as np
import pandas as pd

from tasks.graph.graph import Graph
from tasks.io.graphs.listing import Listing
from tasks.io.options import Condition
from tasks.io.tables.cells import fold, looks_numeric
from tasks.io.tables.header import is_value_name, words_of
from tasks.support.errors import InputError, excerpt, option, plural

_MERGES = {"min": np.minimum, "max": np.maximum, "sum": np.add}
# Fewer links than this share, listed both ways, are stray repeats in an undirected list.
_STRAY_SHARE = 0.001
_NOT_WEIGHTS = {
    "id", "ids", "osmid", "key", "index", "unnamed", "year", "timestamp", "relationship", "entrez",
    "taxid", "taxon", "organism", "pmid", "pubmed", "interactor",
}  # fmt: skip
_LENGTHS = {"length", "time", "distance", "dist", "cost", "km", "minutes"}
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


def as_arcs(links: pd.DataFrame) -> pd.DataFrame:
    """Each two-way link as two opposite one-way links."""
    back = _turned(links[links["two_way"]])
    return pd.concat([links, back]) if len(back) else links


def answered(links: pd.DataFrame) -> np.ndarray:
    """Whether each link also runs the other way."""
    return pd.Index(_keys(_turned(links))).isin(_keys(as_arcs(links)))


def standing(links: pd.DataFrame, removes: np.ndarray) -> np.ndarray:
    """Of rows that add and remove links in turn, the additions that nothing later removes."""
    keys = np.where(links["two_way"], np.minimum(_keys(links), _keys(_turned(links))), _keys(links))
    return ~pd.Series(removes[::-1]).groupby(keys[::-1]).cummax().to_numpy(bool)[::-1]


def merge_links(links: pd.DataFrame, labels: pd.Index, directed: bool, repeats: str) -> Graph:
    if "weight" in links and repeats == "sum":
        # Floating-point sums depend on the order of their terms.
        links = links.sort_values("weight")
    weights = links["weight"].to_numpy() if "weight" in links else None
    ends, merge = (links[end].to_numpy() for end in ("source", "target")), _MERGES[repeats]
    return Graph.from_links(labels, *ends, weights=weights, directed=directed, merge=merge)


def loses_weight(links: pd.DataFrame, smallest: Graph) -> bool:
    """The same weight once in each direction is one link written twice: nothing is lost."""
    if "weight" not in links or len(links) == smallest.link_count:
        return False
    if _distinct(links) < len(links):
        return True
    largest = merge_links(links, smallest.labels, smallest.directed, "max")
    return bool(np.any(largest.weights != smallest.weights))


def loses_direction(links: pd.DataFrame, graph: Graph, *, stated: bool) -> bool:
    """Unless `stated`, direction shows in links listed now one way and now both ways."""
    if graph.directed or links["two_way"].all() or (len(links) == graph.link_count and not stated):
        return False
    both_ways = _distinct(as_arcs(links)) - graph.link_count
    return both_ways < graph.link_count and (stated or both_ways > _STRAY_SHARE * graph.link_count)


def _turned(links: pd.DataFrame) -> pd.DataFrame:
    return links.rename(columns={"source": "target", "target": "source"})


def _keys(links: pd.DataFrame) -> np.ndarray:
    return (links["source"].to_numpy(np.int64) << 32) + links["target"].to_numpy()


def _distinct(links: pd.DataFrame) -> int:
    keys = _keys(links)
    keys.sort()
    return int((keys[1:] != keys[:-1]).sum()) + bool(len(keys))


def weight_column(listing: Listing, wanted: str) -> str:
    """The column that the option `weight` means."""
    cells, others = listing.cells, listing.attributes
    if not others:
        raise InputError(
            f"{cells.origin} has no weights, so no column {wanted!r}: it lists only the ends of "
            f"links. Leave out {option('weight')} to count each link as one step."
        )
    if (name := cells.name_of(wanted, offered=others)) in listing.ends:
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
    shown = ", ".join(map(repr, names[:3])) + (" and others" if len(names) > 3 else "")
    return f"{plural('column', len(names))} {shown}" if names else ""


def _is_flag(name: str, column: pd.Series) -> bool:
    """Whether the column holds only ones or, under a name such as `in_screen_1`, yes and no."""
    may_weigh = name.isdecimal() or is_value_name(name)
    values = ["1", "1.0"] if may_weigh else ["1", "1.0", "0", "0.0"]
    return bool(column.astype("str").isin(values).all())
