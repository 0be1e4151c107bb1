"""Classes of genes, such as the enzymes E1, E2 and E3, and whether the branches part them."""

from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

from tasks.io.read import read_cells
from tasks.pathways.gene_names import GeneNames
from tasks.support.errors import InputError
from tasks.support.randomness import stream


def read_classes(path: str | Path) -> dict[str, str]:
    """A table of two columns, the gene and its class, with or without a header."""
    table = read_cells(path, header=None).as_text()
    if table.shape[1] != 2:
        raise InputError(f"{path} needs two columns, gene and class, not {table.shape[1]}.")
    table = table[(table != "").all(axis="columns")].drop_duplicates()
    genes = table.iloc[:, 0]
    if genes.duplicated().any():
        line = genes.index[genes.duplicated()][0]
        raise InputError(f"{path}, line {line}: {genes[line]!r} has a second class. Keep one.")
    return dict(zip(genes, table.iloc[:, 1], strict=True))


def classes_of(genes: pd.DataFrame, classes: dict[str, str], names: GeneNames) -> list[str | None]:
    """The class of each matched gene: its own, or else that of the first pattern that fits.

    A pattern has a `*`, as in `UBE2*`, and is tried on the name given and on the symbol.
    """
    patterns = {gene.upper(): kind for gene, kind in classes.items() if "*" in gene}
    listed = dict(zip(names.match(classes)["position"], classes.values(), strict=True))

    def class_of(gene: str, node: int) -> str | None:
        known = [
            gene,
            str(names.labels[node]),
            "" if names.symbols is None else names.symbols[node],
        ]
        fitting = (
            kind
            for pattern, kind in patterns.items()
            if any(fnmatchcase(name.upper(), pattern) for name in known)
        )
        return listed.get(node) or next(fitting, None)

    found = [
        class_of(gene, node) if node >= 0 else None
        for gene, node in zip(genes["gene"], genes["position"], strict=True)
    ]
    if not any(found):
        raise InputError("The table of classes names none of the genes. Put the gene first.")
    return found


def branch_test(genes: pd.DataFrame, seed: int) -> pd.DataFrame:
    """`class, A, B, p_value`: the genes on each branch, and Fisher's exact test of the table."""
    counts = pd.crosstab(genes["class"], genes["branch"]).reindex(columns=["A", "B"], fill_value=0)
    p_value = 1.0
    if len(counts) > 1 and counts.any().all():
        sampled = stats.MonteCarloMethod(n_resamples=19_999, rng=stream(seed, "classes"))
        method = None if len(counts) == 2 else sampled
        p_value = stats.fisher_exact(np.asarray(counts), method=method).pvalue
    return counts.rename_axis(columns=None).reset_index().assign(p_value=p_value)
