"""Reading lists of genes, and collections of named sets in the GMT format."""

import re
from collections.abc import Iterable
from pathlib import Path

from tasks.io.read import plain_name, read_text
from tasks.pathways.gene_columns import Known, genes_in
from tasks.support.errors import InputError, excerpt, option, suggestion


def read_gene_sets(path: str | Path) -> dict[str, list[str]]:
    """The sets of a GMT file: on each line a name, a description and genes, between tabs."""
    text, sets = read_text(path), {}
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


def read_genes(path: str | Path, name: str | None, known: Known) -> list[str]:
    """The genes of a list or a table, or of the set `name` in a GMT file."""
    if name is not None or plain_name(path).suffix == ".gmt":
        return _named_set(read_gene_sets(path), name, str(path))
    text = read_text(path, subject="genes")
    return genes_in([text.line(row) for row in text.content_rows("#")], known, str(path))


def _named_set(sets: dict[str, list[str]], name: str | None, origin: str) -> list[str]:
    """One set, by its name in any letter case. A collection of one needs no name."""
    if name is None and len(sets) == 1:
        return next(iter(sets.values()))
    if name is None:
        example = f", such as {next(iter(sets))!r}" if sets else ""
        way_out = f"Name one with {option('set', 'NAME')}{example}."
        raise InputError(f"{origin} holds {len(sets):,} gene sets. {way_out}")
    folded = {known.casefold(): known for known in sets}
    if name not in sets and name.casefold() not in folded:
        containing = [known for key, known in folded.items() if name.casefold() in key][:3]
        advice = f"Did you mean {' or '.join(map(repr, containing))}?"
        raise InputError(
            f"{origin} has no gene set {name!r}. {advice if containing else suggestion(name, sets)}"
        )
    return sets[name if name in sets else folded[name.casefold()]]
