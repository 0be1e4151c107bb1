"""The names that genes go by: reading a table of them, and finding genes among a graph's nodes."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from tasks.io.tables.table import read_cells
from tasks.support.errors import InputError

_SYMBOL_COLUMN = r"symbol|(gene|preferred).?name"
_ID_COLUMN = (
    rf"{_SYMBOL_COLUMN}|(gene|protein|string).?(id|stable)|^gene$"
    r"|entrez|ncbi|ensembl|xref|uniprot|hgnc"
)
_SYNONYM_COLUMN = r"synonym|alias|prev"
# A database's prefix, STRING's species, an Ensembl version, and a whole number saved as a float.
_DRESSING = re.compile(
    r"^ensembl:|^hgnc:(?=hgnc:)|^\d{3,}\.(?=[a-z])|(?<=\d{11})\.\d+$|(?<=\d)\.0$"
)
# What spreadsheets make of SEPT2 or MARCH1. It is not undone, since 1-Mar may also be MARC1.
_MONTH = r"(jan|feb|m[aä]?r|apr|may|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]{0,2}\.?"
_DAY = r"(\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{2,4})"
_DATE = re.compile(
    rf"\d\d?[-. ] ?{_MONTH}(-\d+)?|{_MONTH}[- ]\d\d|{_DAY}( [0:]+)?",
    re.IGNORECASE,
)
# The `source` of a row in STRING's aliases, by how it ends. Those of symbols are best first.
_SYMBOL_SOURCES = ("HGNC_symbol", "BioMart_HUGO", "Ensembl_EntrezGene", "GN_Name", "KEGG_NAME")
_ID_SOURCES = "HGNC_entrez_id|DR_GeneID|Ensembl_gene|UniProt_AC"
_SYNONYM_SOURCES = r"synonym\w*|alias_symbol|prev_symbol|ORFNames|LocusNames"


@dataclass(frozen=True, eq=False)
class GeneNames:
    """The nodes that each name may mean; none, for a known gene that is not in the network."""

    labels: pd.Index
    symbols: np.ndarray | None
    """Each node's symbol, if a gene table tells it and the labels are something else."""
    meanings: Mapping[str, tuple[str, tuple[int, ...]]]

    def match(self, genes: Iterable[Hashable]) -> pd.DataFrame:
        """`gene, status, position, options`: a row for each gene given. Unmatched is -1."""
        rows, seen = [], set()
        for gene in map(str, genes):
            status, nodes = self._meaning(gene)
            options = " | ".join(map(self._spelt, nodes)) if len(nodes) > 1 else ""
            position = nodes[0] if len(nodes) == 1 else -1
            if position < 0:
                status = "ambiguous" if nodes else "date" if _DATE.fullmatch(gene) else "absent"
            elif position in seen:
                status = "repeated"
            seen.add(position)
            rows.append((gene, status, position, options))
        return pd.DataFrame(rows, columns=["gene", "status", "position", "options"])

    def positions(self, genes: Iterable[Hashable]) -> np.ndarray:
        """The distinct nodes that the genes surely mean, ascending."""
        meant = (self._meaning(str(gene))[1] for gene in genes)
        return np.array(sorted({nodes[0] for nodes in meant if len(nodes) == 1}), np.int64)

    def knows(self, gene: str) -> bool:
        return bool(self._meaning(gene)[1])

    def _spelt(self, node: int) -> str:
        symbol = "" if self.symbols is None else self.symbols[node]
        return f"{self.labels[node]} {symbol}".rstrip()

    def _meaning(self, gene: str) -> tuple[str, tuple[int, ...]]:
        exact = self.meanings.get(f"={gene}")
        return exact or self.meanings.get(f"~{_key(gene)}", ("absent", ()))


def gene_names(labels: pd.Index, table: pd.DataFrame | None = None) -> GeneNames:
    """A name means a node's label; else that in another case; else an id; else a synonym.

    So a gene's own symbol is never taken for another gene's synonym, even if it is absent.
    """
    by_key: dict[str, set[int]] = defaultdict(set)
    for node, label in enumerate(labels):
        by_key[_key(str(label))].add(node)
    tiers, symbols = [("letter case", by_key)], None
    if table is not None:
        ids, synonyms, symbols = _through_table(labels, by_key, table)
        tiers += [("alias", ids), ("synonym", synonyms)]
    meanings = {
        f"~{key}": (status, tuple(sorted(nodes)))
        for status, tier in reversed(tiers)
        for key, nodes in tier.items()
    }
    meanings |= {f"={label}": ("matched", (node,)) for node, label in enumerate(labels)}
    return GeneNames(labels, symbols, meanings)


def as_symbols(labels: pd.Index, path: Path) -> tuple[pd.Index, str]:
    """Each node's symbol, and a remark. A node keeps its label rather than merge with another."""
    symbols = gene_names(labels, read_gene_table(path)).symbols
    if symbols is None:
        return labels, (
            f"The nodes keep their labels, such as {labels[0]!r}: {path.name} has no other name "
            "for most of them in a column headed symbol."
        )
    own, new = pd.Series(list(map(str, labels)), dtype="str"), pd.Series(symbols, dtype="str")
    kept = new.isin(["", "-", "NA"]) | new.duplicated(keep=False) | (new.isin(own) & (new != own))
    remark = f"{(~kept).sum():,} of {len(own):,} nodes go by their gene symbols"
    if kept.any():
        remark += f"; the others, such as {own[kept].iloc[0]!r}, have none of their own"
    return pd.Index(new.mask(kept, own)), f"{remark}."


def _through_table(
    labels: pd.Index, by_key: Mapping[str, set[int]], table: pd.DataFrame
) -> tuple[dict[str, set[int]], dict[str, set[int]], np.ndarray | None]:
    loose = [name for name in table if re.search(_SYNONYM_COLUMN, name, re.I)]
    firm = [name for name in table if name not in loose]
    if table.shape[1] > 2 and not table.columns.str.isdecimal().all():
        firm = [name for name in firm if re.search(_ID_COLUMN, name, re.I)]
    # A bare number is an Entrez id: HGNC's own numbers and numeric synonyms would pass for one.
    numbered = [name for name in table if name in loose or "hgnc" in name.lower()]
    table = table.assign(**{name: table[name].map(_without_numbers) for name in numbered})
    row_ids, row_synonyms = (_keys_by_row(table[columns]) for columns in (firm, loose))
    official = set().union(*row_ids)
    claims = pd.Series([key for keys in row_synonyms for key in keys - official]).value_counts()
    sole = set(claims.index[claims == 1])
    symbol_column = next((name for name in firm if re.search(_SYMBOL_COLUMN, name, re.I)), None)
    written = [""] * len(table) if symbol_column is None else table[symbol_column].tolist()
    ids, synonyms = defaultdict[str, set[int]](set), defaultdict[str, set[int]](set)
    symbols = np.full(len(labels), "", object)
    for own, other, symbol in zip(row_ids, row_synonyms, written, strict=True):
        nodes = {node for key in own for node in by_key.get(key, ())}
        # A network may know a gene by a former symbol.
        nodes = nodes or {node for key in other & sole for node in by_key.get(key, ())}
        for tier, keys in ((ids, own), (synonyms, other)):
            for key in keys:
                tier[key] |= nodes
        for node in nodes:
            symbols[node] = symbols[node] or symbol
    if not any(ids.values()):
        raise InputError(
            f"The gene table names no node: the network has labels such as {labels[0]!r}, and the "
            f"table's columns of ids are {', '.join(firm) or 'missing'}. Head them with names "
            "such as symbol, entrez, ensembl or synonyms."
        )
    informative = ((symbols != "") & (symbols != labels.astype("str").to_numpy())).mean() > 0.5
    return ids, synonyms, symbols if informative else None


def _without_numbers(names: str) -> str:
    return "|".join(name for name in re.split("[|,;]", names) if not _key(name).isdecimal())


def _keys_by_row(table: pd.DataFrame) -> list[set[str]]:
    return [
        {_key(name) for name in re.split("[|,;]", "|".join(row))} - {"", "-", "na"}
        for row in table.to_numpy().tolist()
    ]


def _key(name: str) -> str:
    return _DRESSING.sub("", name.strip().casefold())


def read_gene_table(source: pd.DataFrame | str | Path) -> pd.DataFrame:
    """A row for each gene, with its names as text in columns such as NCBI's or HGNC's."""
    table = source if isinstance(source, pd.DataFrame) else _read(source)
    table = table.astype("str").fillna("").rename(columns=str)
    if table.columns[1:].tolist() == ["alias", "source"]:
        return _from_string_aliases(table.set_axis(["protein", "alias", "source"], axis="columns"))
    return table


def _read(path: str | Path) -> pd.DataFrame:
    table = read_cells(path, header=None).as_text()
    headless = table.columns.str.isdecimal().all()
    # Among nothing but text, only the words tell a header from a gene.
    if headless and table.head(1).stack().str.contains(r"symbol|gene|synonym", case=False).any():
        return read_cells(path).as_text()
    return table


def _from_string_aliases(rows: pd.DataFrame) -> pd.DataFrame:
    """STRING has a row for each name. Most are descriptions and structures, and are left out."""
    sources = pd.Series(rows["source"].unique())

    def of_source(endings: str) -> pd.DataFrame:
        wanted = sources[sources.str.contains(f"(?:{endings})(?: |$)", case=False)]
        return rows[rows["source"].isin(wanted)]

    def joined(names: pd.DataFrame) -> pd.Series:
        return names.drop_duplicates(["protein", "alias"]).groupby("protein")["alias"].agg("|".join)

    symbols = pd.concat(map(of_source, _SYMBOL_SOURCES))
    symbols = symbols[~symbols["alias"].str.isdecimal()]
    columns = {
        "symbol": symbols.groupby("protein")["alias"].first(),
        "xrefs": joined(of_source(_ID_SOURCES)),
        "synonyms": joined(pd.concat([symbols, of_source(_SYNONYM_SOURCES)])),
    }
    return pd.DataFrame(columns).fillna("").rename_axis("protein_id").reset_index()
