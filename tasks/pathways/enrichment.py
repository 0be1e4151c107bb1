"""Terms that are over-represented among some genes, with related terms grouped.

Terms with an FDR up to 0.05 are clustered by average linkage, while the Jaccard overlap of their
chosen genes is at least 0.2.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy import stats
from scipy.cluster import hierarchy

SMALLEST_TERM, LARGEST_TERM = 3, 1000
SIGNIFICANT = 0.05
_LEAST_JACCARD = 0.2


def enrich(
    chosen: np.ndarray, background: np.ndarray, terms: Mapping[str, np.ndarray]
) -> tuple[pd.DataFrame, np.ndarray]:
    """The tested terms, the most significant first, and which of `chosen` each contains.

    `background` masks the genes that could have been chosen. The columns are `term, cluster,
    size, overlap, fold, p_value, fdr`; only significant terms have a cluster, the best being 1.
    """
    sizes = {name: int(background[genes].sum()) for name, genes in terms.items()}
    tested = [name for name, size in sizes.items() if SMALLEST_TERM <= size <= LARGEST_TERM]
    members, inside = np.zeros((len(tested), len(chosen)), bool), np.zeros(len(background), bool)
    for row, name in zip(members, tested, strict=True):
        inside[terms[name]] = True
        row[:] = inside[chosen]
        inside[terms[name]] = False
    size, overlap = np.array([sizes[name] for name in tested], int), members.sum(axis=1)
    population = int(background.sum())
    p_values = stats.hypergeom.sf(overlap - 1, population, size, len(chosen))
    order = np.argsort(p_values, kind="stable")
    table = pd.DataFrame(
        {
            "term": pd.Series(tested, dtype="str"),
            "size": size,
            "overlap": overlap,
            "fold": overlap * population / (size * max(len(chosen), 1)),
            "p_value": p_values,
            "fdr": stats.false_discovery_control(p_values) if tested else p_values,
        }
    )
    table, members = table.iloc[order].reset_index(drop=True), members[order]
    clusters = _clusters(members[table["fdr"] <= SIGNIFICANT])
    table.insert(1, "cluster", pd.Series(clusters, dtype="Int64"))
    return table, members


def leading_terms(enrichment: pd.DataFrame) -> pd.DataFrame:
    """The most significant term of each cluster."""
    return enrichment.dropna(subset="cluster").drop_duplicates("cluster")


def _clusters(members: np.ndarray) -> np.ndarray:
    """Average linkage on the overlap of the terms' chosen genes; numbered by first appearance."""
    if len(members) < 2:
        return np.ones(len(members), int)
    tree = hierarchy.linkage(members, "average", "jaccard")
    return pd.factorize(hierarchy.fcluster(tree, 1 - _LEAST_JACCARD, "distance"))[0] + 1
