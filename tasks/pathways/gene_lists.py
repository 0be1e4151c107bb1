"""Reading genes as people save them: lists, tables from spreadsheets and R, and GMT files."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import zip_longest
from pathlib import Path

import numpy as np

from tasks.io.read import Text, plain_name, read_text, split_ragged
from tasks.support.errors import InputError, excerpt, option, suggestion

_HEADER = re.compile(
    r"(gene|protein|node|hgnc|entrez|ensembl)s?([ _.]?gene)?([ _.]?(symbol|name|id|list)s?)?"
    r"|(approved |official )?symbols?|names?|id",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"[-+]?[\d.,]+(e[-+]?\d+)?%?", re.IGNORECASE)
_MOST_TITLES = 4

Row = list[str]
Known = Callable[[str], bool]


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


def genes_in(lines: Sequence[str], known: Known, origin: str) -> list[str]:
    """The genes in a list or table. `known` tells a node's name, and decides between columns."""
    names = [line.strip() for line in lines]
    if all(known(name) and not _HEADER.fullmatch(name) for name in names):
        return names  # Whatever commas or blanks they hold.
    rows = _rows(lines, origin)
    for at, row in enumerate(rows[: _MOST_TITLES + 1]):
        if _is_title(row, rows[at + 1 :], known):
            continue
        if any(map(_HEADER.fullmatch, row)):
            return _below_header(row, rows[at + 1 :], known)
        return _without_header(rows[at:], ", " in lines[-1], known, origin)
    return _without_header(rows, False, known, origin)


def _rows(lines: Sequence[str], origin: str) -> list[Row]:
    semicolons = 2 * sum(";" in line for line in lines) >= len(lines)
    separator = "\t" if any("\t" in line for line in lines) else ";" if semicolons else ","
    text = Text(origin, "".join(f"{line}\n" for line in lines).encode())
    fields = split_ragged(text, np.arange(len(lines)), separator)
    rows = fields["value"].str.strip().groupby(level=0).agg(list).tolist()
    rows = [row for row in rows if any(row)]
    if len(rows) == 1 and len(rows[0]) == 1:
        return [rows[0][0].split()]
    # Among several lines, blanks separate only ids in capitals, which no title or name looks like.
    spaced = [len(row) == 1 and " " in row[0] and row[0] == row[0].upper() for row in rows]
    if not all(spaced[1:]):
        return rows
    return [row[0].split() if own else row for row, own in zip(rows, spaced, strict=True)]


def _is_title(row: Row, below: list[Row], known: Known) -> bool:
    """Whether the row is a phrase that stands above a header, or above single names."""
    if not below or " " not in row[0] or known(row[0]):
        return False
    if any(any(map(_HEADER.fullmatch, other)) for other in below[:_MOST_TITLES]):
        return True
    return not any(map(_HEADER.fullmatch, row)) and _mostly(" " not in each[0] for each in below)


def _below_header(header: Row, rows: list[Row], known: Known) -> list[str]:
    numbered = all(len(row) == len(header) + 1 and row[0].isdecimal() for row in rows)
    if numbered and (len(header) > 1 or _counts([row[0] for row in rows])):
        header = ["", *header]  # R leaves its row numbers out of the header.

    def merit(column: tuple[str, ...]) -> tuple[bool, int, bool, bool]:
        name, cells = column[0].lower(), column[1:]
        found = sum(map(known, cells))
        return name != "id", found, "symbol" in name, _mostly(" " not in cell for cell in cells)

    columns = zip_longest(header, *rows, fillvalue="")
    best = max((column for column in columns if _HEADER.fullmatch(column[0])), key=merit)
    return list(filter(None, best[1:]))


def _without_header(rows: list[Row], prose: bool, known: Known, origin: str) -> list[str]:
    cells = [cell for row in rows for cell in row if cell]
    if len(rows) <= 1 or len(cells) == len(rows):
        return cells
    columns = list(zip_longest(*rows, fillvalue=""))
    # A header that `_HEADER` does not know still shows as text above a column of numbers.
    headed = any(_numbers(column[1:]) and not _NUMBER.fullmatch(column[0]) for column in columns)
    headed = headed and not known(rows[0][0])
    filled = [kept for column in columns if (kept := list(filter(None, column[headed:])))]
    named = [column for column in filled if _could_be_names(column)]
    # Row numbers and counts would pass for Entrez ids, so text comes first.
    named = [column for column in named if not _numbers(column)] or named
    widths = [sum(map(bool, row)) for row in rows]
    wrapped = prose or min(widths[:-1]) > widths[-1]
    if wrapped and not headed and len(named) == len(filled):
        return cells
    named = [each for each in named if any(map(known, each))] or named
    if len(named) != 1:
        raise InputError(
            f"{origin} has several columns, as in {excerpt(', '.join(rows[-1]))}. Give one gene a "
            "line, or head the genes' column 'gene'."
        )
    return named[0]


def _could_be_names(column: list[str]) -> bool:
    if _numbers(column):
        return all(map(str.isdecimal, column)) and not _counts(column)
    return _mostly(" " not in cell for cell in column) and 2 * len(set(column)) > len(column)


def _numbers(column: Sequence[str]) -> bool:
    return _mostly(bool(_NUMBER.fullmatch(cell)) for cell in column if cell not in ("", "NA"))


def _counts(column: Sequence[str]) -> bool:
    return any(all(cell == str(at) for at, cell in enumerate(column, first)) for first in (0, 1))


def _mostly(truths: Iterable[bool]) -> bool:
    listed = list(truths)
    return 2 * sum(listed) > len(listed)
