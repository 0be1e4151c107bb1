import pandas as pd
import pytest

from tasks.io.gene_names import gene_names, read_gene_table
from tasks.pathways import gene_lists
from tasks.pathways.gene_lists import read_collections
from tasks.pathways.query import classes_of, read_classes
from tasks.support.errors import InputError

TABLE = """\
,GeneID,Symbol,Synonyms,dbXrefs,chromosome
0,11,AAA,OLD1|SHARED,HGNC:HGNC:5|Ensembl:ENSG00000000011,12
1,12,BBB,SHARED|CCC,Ensembl:ENSG00000000012,11
11,13,CCC,-,Ensembl:ENSG00000000013,X
12,14,C1orf2,-,-,X
"""


STRING_INFO = """\
#string_protein_id\tpreferred_name\tprotein_size\tannotation
9606.ENSP00000000011\tAAA\t12\tA kinase; binds BBB, and the 5'-cap.
9606.ENSP00000000012\tBBB\t11\tannotation not available
"""
STRING_ALIASES = """\
#string_protein_id\talias\tsource
9606.ENSP00000000011\t11\tEnsembl_HGNC_entrez_id
9606.ENSP00000000011\t12\tEnsembl_HGNC_omim_id
9606.ENSP00000000011\tA1\tUniProt_GN_Name
9606.ENSP00000000011\tAAA\tEnsembl_HGNC_symbol
9606.ENSP00000000011\tBBB\tUniProt_GN_Synonyms
9606.ENSP00000000011\tKinase, CCC\tUniProt_DE_RecName_Full
9606.ENSP00000000012\t12\tUniProt_DR_GeneID
9606.ENSP00000000012\tAAA\tUniProt_GN_Name_Paralog
9606.ENSP00000000012\tBBB\tBLAST_UniProt_GN_Name Ensembl_UniProt
9606.ENSP00000000012\tOLD2\tEnsembl_HGNC_prev_symbol
"""
STRING_IDS = ["9606.ENSP00000000011", "9606.ENSP00000000012"]


def read_genes(path, name=None, labels=()):
    return gene_lists.read_genes(path, name, gene_names(pd.Index(labels)).knows)


@pytest.fixture
def write(tmp_path):
    def file(text, name="genes.txt"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return file


@pytest.mark.parametrize(
    "labels",
    [["11", "12"], ["AAA", "BBB"], ["OLD1", "bbb"], ["ENSG00000000011", "ENSG00000000012"]],
)
@pytest.mark.parametrize("gene", ["11", "11.0", "AAA", "old1", "ENSG00000000011.7", "HGNC:5"])
def test_any_kind_of_id_finds_any_other(write, labels, gene):
    names = gene_names(pd.Index(labels), read_gene_table(write(TABLE)))
    assert names.positions([gene]).tolist() == [0]


def test_every_gene_is_accounted_for(write):
    names = gene_names(pd.Index(["AAA", "BBB", "C1orf2"]), read_gene_table(write(TABLE)))
    table = names.match(["AAA", "C1ORF2", 12, "11", "SHARED", "CCC", "X"])
    expected = ["matched", "letter case", "alias", "repeated", "ambiguous", "absent", "absent"]
    assert table["status"].tolist() == expected
    assert table["position"].tolist() == [0, 2, 1, 0, -1, -1, -1]
    assert table["options"][4] == "AAA | BBB"


@pytest.mark.parametrize("text", [STRING_INFO, STRING_ALIASES], ids=["info", "aliases"])
def test_string_names_its_proteins(write, text):
    names = gene_names(pd.Index(STRING_IDS), read_gene_table(write(text)))
    assert names.symbols.tolist() == ["AAA", "BBB"]
    found = names.match(["AAA", "bbb", "ENSP00000000012", "CCC"])
    assert found["position"].tolist() == [0, 1, 1, -1]


@pytest.mark.parametrize("labels", [STRING_IDS, ["AAA", "BBB"]], ids=["download", "web export"])
def test_string_aliases_count_by_their_source(write, labels):
    names = gene_names(pd.Index(labels), read_gene_table(write(STRING_ALIASES)))
    assert names.match(["11", "12", "A1", "OLD2"])["position"].tolist() == [0, 1, 0, 1]


def test_a_spreadsheet_s_dates_are_told_from_absent_genes():
    dates = ["2-Sep", "Sep-07", "01. Mrz", "1-Mar-24", "9/2/2024", "2024-09-02 00:00:00"]
    found = gene_names(pd.Index(["AAA"])).match([*dates, "SEPT2", "Oct-4", "14-3-3"])
    assert found["status"].tolist() == ["date"] * len(dates) + ["absent"] * 3


def test_labels_that_differ_in_case_are_not_guessed_between():
    statuses = gene_names(pd.Index(["Abc", "ABC"])).match(["ABC", "abc"])["status"]
    assert statuses.tolist() == ["matched", "ambiguous"]


@pytest.mark.parametrize("header", ["", "ensembl_gene_id\tsymbol\n"])
def test_a_table_of_two_columns(write, header):
    table = read_gene_table(write(f"{header}ENSG00000000011\tAAA\nENSG00000000012\tBBB\n"))
    names = gene_names(pd.Index(["ENSG00000000011", "ENSG00000000012"]), table)
    assert names.positions(["BBB"]).tolist() == [1]
    assert not header or names.symbols.tolist() == ["AAA", "BBB"]


def test_other_numbers_do_not_pass_for_entrez_ids(write):
    text = "hgnc_id,symbol,alias_symbol,entrez_id\n12,AAA,-,11\n5,CCC,C3|7|12,13\n"
    names = gene_names(pd.Index(["11", "12"]), read_gene_table(write(text)))
    assert names.match(["AAA", "CCC"])["position"].tolist() == [0, -1]


def test_a_table_for_another_network_is_refused(write):
    with pytest.raises(InputError, match="names no node"):
        gene_names(pd.Index(["YAL001C"]), read_gene_table(write(TABLE)))


@pytest.mark.parametrize(
    "text",
    [
        "IDS\nTP53\nNA\n",
        "\ufeffIDS \r\n\r\n# a remark\r\nTP53\r\nNA",
        'My favourite genes\n"Gene Symbol"\n"IDS"\n"TP53"\n"NA"\n',
        "id,symbol,fold\n1,IDS,2.5\n2,TP53,1\n,,\n3,NA,0\n",
        "IDS;\nTP53;\nNA;\n",
        "IDS, TP53, NA\n",
        "IDS TP53 NA\n",
        "My genes, March 2024\n\nIDS\nTP53\nNA\n",
        "My genes\nIDS, TP53, NA\n",
        "My genes\nIDS TP53 NA\n",
        "Gene list\nSymbol\nIDS\nTP53\nNA\n",
        "IDS, TP53,\nNA\n",
        '"","x"\n"1","IDS"\n"2","TP53"\n"3","NA"\n',
        ",0\n0,IDS\n1,TP53\n2,NA\n",
        '"","baseMean","padj"\n"IDS",3.2,NA\n"TP53",1,0.1\n"NA",2,1e-5\n',
        "gene\tfold\n4\tIDS\t1\n9\tTP53\t2\n2\tNA\t3\n",
        "IDS\t12\nTP53\t7157\nNA\t3\n",
        "IDS 1.5\nTP53 -2\nNA 3\n",
        "IDS;a sulfatase, long, rare\nTP53;a suppressor\nNA;not known\n",
        'gene,note\nIDS,"two\nlines, of text"\nTP53,\nNA,\n',
        '"IDS", "TP53", "NA"\n',
        "name,symbol\na sulfatase,IDS\na suppressor,TP53\nnot known,NA\n",
    ],
)
def test_lists_as_users_save_them(write, text):
    assert read_genes(write(text)) == ["IDS", "TP53", "NA"]


@pytest.mark.parametrize("header", ["", "gene_id,gene_name\n"])
def test_the_network_chooses_between_columns_of_genes(write, header):
    file = write(header + "ENSG1,TP53\nENSG2,MDM2\n")
    assert read_genes(file, labels=["tp53"]) == ["TP53", "MDM2"]
    assert read_genes(file, labels=["ENSG2"]) == ["ENSG1", "ENSG2"]


@pytest.mark.parametrize(
    "text", ["1,7157\n2,4193\n", "7157,0.5\n4193,2\n", "id,entrez\n1,7157\n2,4193"]
)
def test_row_numbers_and_scores_are_not_entrez_ids(write, text):
    assert read_genes(write(text), labels=["1", "2", "7157"]) == ["7157", "4193"]


def test_a_label_with_a_blank_is_no_title(write):
    assert read_genes(write("Cyclin A\nTP53\n"), labels=["Cyclin A"]) == ["Cyclin A", "TP53"]


def test_equal_columns_are_not_guessed(write):
    with pytest.raises(InputError, match="several columns"):
        read_genes(write("KRAS,TP53\nRAF1,MDM2\n"), labels=["KRAS", "TP53"])


def test_an_open_quote_swallows_no_genes(write):
    with pytest.raises(InputError, match=r"line 2: a quote .* never closed"):
        read_genes(write('KRAS\n"TP53\nRAF1\n'))


def test_named_sets(write):
    file = write("Cell cycle\t\tA\tB,1.0\t\nDNA repair\turl\tC\n", "sets.gmt")
    assert read_genes(file, "cell CYCLE") == ["A", "B"]
    assert len(read_collections([file, write("DNA repair\t\tD\n", "more.gmt")])) == 3
    with pytest.raises(InputError, match="Name one with set=NAME"):
        read_genes(file)
    with pytest.raises(InputError, match="Did you mean 'DNA repair'"):
        read_genes(file, "repair")
    with pytest.raises(InputError, match="line 1: 'A B' has no tab"):
        read_genes(write("A B\n", "bad.gmt"))


def test_a_listed_class_wins_over_the_first_pattern(write):
    names = gene_names(pd.Index(["UBE2A", "UBE2V", "MDM2"]))
    classes = read_classes(write("gene,class\nube2*,E2\n*,E3\nUBE2V,variant\n"))
    found = classes_of(names.match([*names.labels, "ABSENT"]), classes, names)
    assert found == ["E2", "variant", "E3", None]
    with pytest.raises(InputError, match="line 3"):
        read_classes(write("gene,class\nA,E1\nA,E2\n"))


@pytest.mark.parametrize("names", [["KRAS", "HLA-A,B"], ["cyclin D"], ["IL 2", "IL 6"]])
def test_a_line_that_names_a_node_is_not_split(write, names):
    assert read_genes(write("\n".join(names)), labels=names) == names
