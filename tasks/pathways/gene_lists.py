"""Reading lists of genes, and collections of named sets in the GMT format."""

import csv
import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from tasks.errors import InputError, suggestion
from tasks.graph.reading.text import Text, excerpt, plain_name, read_bytes

_HEADER = re.compile(
    r"(gene|protein|node|hgnc|entrez|ensembl)s?([ _.]?gene)?([ _.]?(symbol|name|id|list)s?)?"
    r"|symbols?|names?|id",
    re.IGNORECASE,
)


def read_gene_sets(path: str | Path) -> dict[str, list[str]]:
    """The sets of a GMT file: on each line a name, a description and genes, between tabs."""
    text, sets = Text.of(str(path), read_bytes(path)), {}
    for row in text.content_rows("#"):
        name, *fields = (field.strip() for field in text.line(row).split("\t"))
        if not fields:
            raise text.error(
                row,
                f"{excerpt(name)} has no tab. A GMT line holds a name, a description and "
                "the genes, with tabs between them.",
            )
        # Enrichr may write a weight after a gene, as in TP53,1.0.
        genes = [re.sub(r",[\d.]+$", "", gene) for gene in fields[1:] if gene]
        while name in sets:
            name = f"{name} (line {row + 1})"
        sets[name] = list(dict.fromkeys(genes))
    return sets


def read_collections(paths: Iterable[str | Path]) -> dict[str, list[str]]:
    """The sets of several GMT files. A name that is taken gains its file's."""
    sets: dict[str, list[str]] = {}
    for path in dict.fromkeys(paths):
        for name, genes in read_gene_sets(path).items():
            sets[f"{name} ({Path(path).name})" if name in sets else name] = genes
    return sets


def read_genes(path: str | Path, name: str | None = None) -> list[str]:
    """The genes of a list, or of the set `name` in a GMT file."""
    if name is not None or plain_name(path).suffix == ".gmt":
        return named_set(read_gene_sets(path), name, str(path))
    text = Text.of(str(path), read_bytes(path))
    if (np.diff(text.offsets) > csv.field_size_limit()).any():
        raise InputError(f"{path} has a line too long for a gene list. Give one gene a line.")
    rows = [_cells(text.line(row)) for row in text.content_rows("#")]
    rows = [row for row in rows if any(row)]
    for at, row in enumerate(rows[:5]):
        named = [place for place, cell in enumerate(row) if _HEADER.fullmatch(cell)]
        if named:
            column = min(named, key=lambda place: row[place].lower() == "id")
            return [below[column] for below in rows[at + 1 :] if any(below[column : column + 1])]
        if " " not in row[0]:  # Only a title may stand above a header.
            break
    if len(rows) == 1:
        return rows[0][0].split() if len(rows[0]) == 1 else list(filter(None, rows[0]))
    for row in rows:
        if sum(map(bool, row)) > 1:
            raise InputError(
                f"{path} has several columns, as in {excerpt(', '.join(row))}. Give one gene a "
                "line, or head the genes' column 'gene'."
            )
    return [next(filter(None, row)) for row in rows]


def _cells(line: str) -> list[str]:
    separator = max("\t;,", key=line.count) if "\t" not in line else "\t"
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator))]


def named_set(sets: dict[str, list[str]], name: str | None, origin: str) -> list[str]:
    """One set, by its name in any letter case. A collection of one needs no name."""
    if name is None and len(sets) == 1:
        return next(iter(sets.values()))
    if name is None:
        example = f", such as {next(iter(sets))!r}" if sets else ""
        raise InputError(f"{origin} holds {len(sets):,} gene sets. Name one with --set{example}.")
    folded = {known.casefold(): known for known in sets}
    if name not in sets and name.casefold() not in folded:
        containing = [known for key, known in folded.items() if name.casefold() in key][:3]
        advice = f"Did you mean {' or '.join(map(repr, containing))}?"
        raise InputError(
            f"{origin} has no gene set {name!r}. {advice if containing else suggestion(name, sets)}"
        )
    return sets[name if name in sets else folded[name.casefold()]]
