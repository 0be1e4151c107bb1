"""What a user gives beside the network: genes, their classes, and terms to test for."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from tasks.io.gene_names import GeneNames, gene_names, read_gene_table
from tasks.io.read import read_cells
from tasks.pathways.gene_lists import read_collections, read_genes
from tasks.support.errors import InputError, option

Genes: TypeAlias = Iterable[Hashable] | str | Path
GeneTable: TypeAlias = pd.DataFrame | str | Path
Classes: TypeAlias = Mapping[str, str] | pd.Series | str | Path
Terms: TypeAlias = Mapping[str, Iterable[Hashable]] | Sequence[str | Path] | str | Path

MOST_GENES = 5000


@dataclass(frozen=True, eq=False)
class Query:
    """The user's inputs, with every name looked up among the network's nodes."""

    given: pd.DataFrame
    """As `GeneNames.match`, and `class` if there are classes."""
    symbols: np.ndarray | None
    terms: dict[str, np.ndarray] | None

    @property
    def genes(self) -> np.ndarray:
        return np.setdiff1d(self.given["position"], -1)


def read_query(
    labels: pd.Index,
    genes: Genes,
    set_name: str | None,
    gene_table: GeneTable | None,
    classes: Classes | None,
    terms: Terms | None,
) -> Query:
    if not isinstance(gene_table, pd.DataFrame | str | Path | None):
        raise InputError(f"gene_table is a file or a DataFrame, not {type(gene_table).__name__}.")
    names = gene_names(labels, None if gene_table is None else read_gene_table(gene_table))
    given = _matched(names, _listed(names, genes, set_name))
    if isinstance(classes, str | Path):
        classes = read_classes(classes)
    if isinstance(classes, Mapping | pd.Series):
        given["class"] = classes_of(given, {str(k): v for k, v in classes.items()}, names)
    elif classes is not None:
        raise InputError(f"classes is a file or a dict by gene, not {type(classes).__name__}.")
    return Query(given, names.symbols, None if terms is None else _located(names, terms))


def _listed(names: GeneNames, genes: Genes, set_name: str | None) -> Iterable[Hashable]:
    if isinstance(genes, str | Path):
        return read_genes(genes, set_name, names.knows)
    if set_name is not None:
        raise InputError(f"set picks {set_name!r} from a GMT file. Leave it out with a list.")
    if isinstance(genes, pd.DataFrame) or not isinstance(genes, Iterable):
        raise InputError(
            "Give a file, a list, or a table's column of genes as in table['gene'], "
            f"not {type(genes).__name__}."
        )
    return [gene for gene in genes if pd.isna(gene) is not True]


def _matched(names: GeneNames, genes: Iterable[Hashable]) -> pd.DataFrame:
    given = names.match(genes)
    found = given.loc[given["position"] >= 0, "position"].nunique()
    if given.empty:
        raise InputError("The gene list is empty. Give one gene a line.")
    if not found:
        raise _other_ids(names, f"None of the {len(given):,} genes, such as {given['gene'][0]!r},")
    if found > MOST_GENES:
        raise InputError(f"A pathway may have {MOST_GENES:,} genes at most, not {found:,}.")
    return given


def _located(names: GeneNames, terms: Terms) -> dict[str, np.ndarray] | None:
    terms = [terms] if isinstance(terms, str | Path) else terms
    if isinstance(terms, Sequence) and all(isinstance(each, str | Path) for each in terms):
        if not terms:
            return None
        terms = read_collections(terms)
    if not isinstance(terms, Mapping):
        raise InputError("enrich is a GMT file, a list of them, or a dict of gene lists by term.")
    return locate_sets(names, terms)


def locate_sets(names: GeneNames, sets: Mapping[str, Iterable[Hashable]]) -> dict[str, np.ndarray]:
    """The nodes of each set."""
    located = {name: names.positions(genes) for name, genes in sets.items()}
    if not any(map(len, located.values())):
        raise _other_ids(names, f"No gene of the {len(sets):,} gene sets")
    return located


def _other_ids(names: GeneNames, subject: str) -> InputError:
    return InputError(
        f"{subject} names one node of the network, whose labels are like {names.labels[0]!r}. If "
        "the two use different kinds of id, give a table that has both with "
        f"{option('gene_table', 'FILE')}: for STRING's downloads, its protein.info or "
        "protein.aliases file."
    )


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
