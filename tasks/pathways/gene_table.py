"""Reading a table of the names that each gene goes by."""

from pathlib import Path

import pandas as pd

from tasks.io.read import read_cells

# The `source` of a row in STRING's aliases, by how it ends. Those of symbols are best first.
_SYMBOL_SOURCES = ("HGNC_symbol", "BioMart_HUGO", "Ensembl_EntrezGene", "GN_Name", "KEGG_NAME")
_ID_SOURCES = "HGNC_entrez_id|DR_GeneID|Ensembl_gene|UniProt_AC"
_SYNONYM_SOURCES = r"synonym\w*|alias_symbol|prev_symbol|ORFNames|LocusNames"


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
