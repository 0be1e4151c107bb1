"""Tables as people, Windows and spreadsheets save them."""

import pytest

from tasks.io.pairs import read_pairs
from tasks.io.read import read_cells, read_graph, read_with_account
from tasks.io.tables import text as fields
from tasks.support.errors import InputError
from tests.io.samples import links_of, saved

pytestmark = pytest.mark.usefixtures("flags")

CLEAN = "source,target,weight\nAl,Bo B,1.5\nBo B,José,2\n007,Al,1234.5\n"
EXPECTED = {("Al", "Bo B"): 1.5, ("Bo B", "José"): 2, ("007", "Al"): 1234.5}
HEADER, BODY = CLEAN.split("\n", 1)

SAME = {
    "byte-order mark": "\ufeff" + CLEAN,
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "padding": CLEAN.replace(",", " ,\xa0"),
    "quotes": '"' + CLEAN.strip().replace(",", '", "').replace("\n", '"\n"') + '"',
    "quotes between spaces": CLEAN.replace(",", " ").replace("Bo B", '"Bo B"'),
    "capitals": HEADER.upper() + "\n" + BODY,
    "title": "Friends of 2020,,\n,,\n" + CLEAN,
    "bare title": "Friends, foes and others of 2020\nExported: today\n\n" + CLEAN,
    "group names": "Details,,Values\n" + CLEAN,
    "Excel's separator": "sep=,\n" + CLEAN,
    "comments": "# Exported: today\n" + CLEAN + "# the end, really, yes\n",
    "commented header": "#" + CLEAN,
    "commented link": CLEAN + "#Al,007,3\n",
    "code fence": f"```csv\n{CLEAN}```\n",
    "empty rows": CLEAN.replace("\n", "\n  \n,,\n"),
    "empty last column": CLEAN.replace("\n", ",\n"),
    "joined files": CLEAN + CLEAN,
    "no header": BODY,
    "other names": "who,whom,weight\n" + BODY,
    "column order": "weight,target,source\n1.5,Bo B,Al\n2,José,Bo B\n1234.5,Al,007\n",
    "pandas' index": ",a,b,weight\n0,Al,Bo B,1.5\n1,Bo B,José,2\n2,007,Al,1234.5\n",
    "R's row names": 'a b weight\n1 Al "Bo B" 1.5\n2 "Bo B" José 2\n3 007 Al 1234.5\n',
    "accent in two encodings": CLEAN + "Jose\u0301,Bo B,2\n",
}

REFUSED = {
    "Total,,1238\n": "line 5: column 'target' is empty",
    "Total,1238,3\n": "line 5: 'Total' looks like a row of totals",
    "Al,Cy,#DIV/0!\n": "line 5: '#DIV/0!'",
    "Al,Cy,n/a\n": "line 5: the weight in column 'weight' is 'n/a'",
    "Al,Cy,inf\n": "line 5: the weight .* finite",
    "Al,Cy,-1\n": "line 5: the weight .* '-1'",
    "Al,Cy\n": "line 5: the weight .* is missing",
    "Al,C": "line 5: .* cut off",
    "Smith, John,Al,2\n": "line 5: .* more fields",
    '"Al,Cy,2\n': "line 5: a quote .* never closed",
    "Al\0,Cy,2\n": "line 5: a NUL byte",
}


@pytest.mark.parametrize("variant", SAME)
def test_the_same_graph(tmp_path, variant):
    assert links_of(read_graph(saved(tmp_path, SAME[variant]), weight="weight")) == EXPECTED


@pytest.mark.parametrize("row", REFUSED)
def test_a_bad_row_is_named(tmp_path, row):
    with pytest.raises(InputError, match=f"links.csv, {REFUSED[row]}"):
        read_graph(saved(tmp_path, CLEAN + row), weight="weight")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a;b;1,234\nb;c;2,500\n", "'1,234' .* thousands"),
        ("target,weight\na,1\n", "'weight' holds values"),
        ("sp|P1|A,sp|P2|B\nsp|P2|B,sp|P3|C\n", "comma or bar"),
        ("gene_a,gene_b\n", "no links"),
        (
            "x,from_city,to_city,from_zip,to_zip\n1,a,b,2,3\n",
            "from_city,to_city or from_zip,to_zip",
        ),
        ("New York Boston\nBoston Austin\nAustin Dallas\n", "line 1: .* more fields"),
        ("1 2 3 4\n2 1\n3 1 4\n4 1 3\n", "more fields"),
        ("5 4\n1 2 1\n2 3 1\n3 4 1\n4 5 1\n", "line 1: .* fewer fields"),
        ("a 0.31 1.5\nb 0.52 2.5\nc 0.73 0.5\n", "measurements"),
    ],
)
def test_what_is_ambiguous_is_not_guessed(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_graph(saved(tmp_path, text), weight="3")


@pytest.mark.parametrize(
    ("text", "links"),
    [
        ("node1,node2\nnode3,node4\n", [("node1", "node2"), ("node3", "node4")]),
        ("node1,node2\nx,y\n", [("x", "y")]),
        ("CDK1 CDK2\nx y\n", [("CDK1", "CDK2"), ("x", "y")]),
        ("a b\nb c\n", [("a", "b"), ("b", "c")]),
        ("u v\n1 2\n", [("1", "2")]),
        ("NA 1\n1 2\n", [("1", "2"), ("1", "NA")]),
        ("My network\nfrom to\n1 2\n", [("1", "2")]),
        ("0,1\nx,y\n", [("x", "y")]),
        (",0,1\n0,5,6\n1,6,7\n", [("5", "6"), ("6", "7")]),
        ("0 1\n1 2\n", [("0", "1"), ("1", "2")]),
        ("hero,villain\n" + "Al,Bo\n" * 10, [("Al", "Bo")]),
        ("Gene,Gene\nx,y\n", [("x", "y")]),
        ("# flow network\n1 2\n", [("1", "2")]),
        ("# distance weighted graph\n1 2 3\n2 3 2\n3 4 1\n", [("1", "2"), ("2", "3"), ("3", "4")]),
        ("# network source target\n7 1 2\n", [("1", "2")]),
        ("from to\nto be\n", [("be", "to"), ("from", "to")]),
        ("#ai,#ml\n#ml,data\n", [("#ai", "#ml"), ("#ml", "data")]),
        ("source,target\n#ai,ann\nbo,ann\n", [("#ai", "ann"), ("ann", "bo")]),
        ("1 2 # first\n#3 4\n2\t3\n", [("1", "2"), ("2", "3")]),
        ("1 2\n2 3 0.5\n3 1\n", [("1", "2"), ("1", "3"), ("2", "3")]),
        ("1\t\t2\n100\t2\n", [("1", "2"), ("2", "100")]),
        ('5" disk\tO\'Neil\n"A" team\t5" disk\n', [('"A" team', '5" disk'), ('5" disk', "O'Neil")]),
        ("Doe, J;Roe, R\nRoe, R;Poe\n", [("Doe, J", "Roe, R"), ("Poe", "Roe, R")]),
    ],
)
def test_headers_comments_and_separators_are_told_from_labels(tmp_path, text, links):
    assert list(links_of(read_graph(saved(tmp_path, text)))) == links


@pytest.mark.parametrize(
    ("text", "remark"),
    [
        ("Al,Bo\nBo,Cy\nbo.,Al\n", "such as 'Bo' and 'bo.'"),
        ("1;7018\n1;7\xa0018\n", "Labels are text"),
        ("HERO,FOE\nAl,Bo\nBo,Cy\n", "add --header"),
        ("source,target\nAl,NA\nBo,NA\n", "if it marks a missing value"),
        ("Report\nsource,target\nAl,Bo\n", "Skipped the title above line 2"),
        ("# Nodes: 9 Edges: 20\n1 2\n", "may be cut off"),
    ],
)
def test_doubts_are_voiced(tmp_path, text, remark):
    assert remark in " ".join(read_with_account(saved(tmp_path, text)).remarks)


def test_another_column_shows_that_commas_are_decimal(tmp_path):
    path = saved(tmp_path, "from;to;km;share\na;b;1,234;0,25\n")
    assert links_of(read_graph(path, weight="km")) == {("a", "b"): 1.234}


def test_options_settle_doubts(tmp_path):
    path = saved(tmp_path, "hero,villain\nAl,Bo\n")
    assert read_graph(path, header=True).link_count == 1
    assert read_graph(path, columns="Hero,villain").link_count == 1
    assert read_graph(saved(tmp_path, "from,to\nAl,Bo\n"), header=False).link_count == 2
    assert "a|1" in read_graph(saved(tmp_path, "a|1,b|2\n"), separator="comma").labels


@pytest.mark.parametrize(
    "text",
    ["1 2\n2 3\n3 4\n", "1 2\n2  3\n3 4 \n", "a,b\n b ,c\nc,\xa0d\n", "1,2\n2,3,4\n3,4\n",
     'a,b\n"b\n\n# x\ny",c\nc,d\nd,"e,f"\n', "1 2\n2 3 # x\n3\t4\n"],
)  # fmt: skip
def test_long_files_are_read_like_short_ones(tmp_path, monkeypatch, text):
    path = saved(tmp_path, text)
    short = read_cells(path, header=False).rows
    monkeypatch.setattr(fields, "_BLOCK_ROWS", 2)
    assert read_cells(path, header=False).rows.equals(short)


def test_a_table_is_text_by_line(tmp_path):
    table = read_cells(saved(tmp_path, "Title\n\nNODE;R\n007;1e5\n\nNA;\n")).rows
    assert table.to_dict("index") == {4: {"NODE": "007", "R": "1e5"}, 6: {"NODE": "NA", "R": ""}}


@pytest.mark.parametrize("text", ["Pairs;\nTarget;Source\n2;1\n2;007\n", "1 2\n007 2\n"])
def test_pairs_keep_their_order(tmp_path, text):
    assert read_pairs(saved(tmp_path, text)).to_numpy().tolist() == [["1", "2"], ["007", "2"]]


@pytest.mark.parametrize(
    ("rows", "message"),
    [("Al,007\nAl,Jose\n", "line 3: There is no node 'Jose'. Did you mean 'José'"),
     ("1,2\nTotal,2\n", "line 3: 'Total'"), ("Al,\n", "line 2: column 'target'"), ("", "no pairs")],
)  # fmt: skip
def test_a_bad_pair_is_named(tmp_path, rows, message):
    labels = read_graph(saved(tmp_path, CLEAN)).labels
    with pytest.raises(InputError, match=message):
        read_pairs(saved(tmp_path, f"source,target\n{rows}", "pairs.csv"), labels)


@pytest.mark.parametrize(
    ("written", "values"),
    [
        (["1,050.5", "3.25"], [1050.5, 3.25]),
        (["1,050", "3.25"], [1050, 3.25]),
        (["1,050,000", "2,500"], [1_050_000, 2500]),
        (["1.050,5", "3,25", "2.000"], [1050.5, 3.25, 2000]),
        (["1\xa0050,5", "7"], [1050.5, 7]),
        (["1'050.5", "7"], [1050.5, 7]),
        (["1.050", "2.125"], [1.05, 2.125]),
        (["1,050", "7"], None),
        (["1.050", "950"], None),
        (["1,5", "2.5"], None),
        (["1,05,0.5"], None),
    ],
)
def test_a_column_has_one_decimal_mark_or_is_refused(tmp_path, written, values):
    cells = read_cells(saved(tmp_path, "node;km\n" + "".join(f"a;{each}\n" for each in written)))
    if values is None:
        with pytest.raises(InputError, match="which mark is decimal"):
            cells.numbers("km")
    else:
        assert cells.numbers("km").tolist() == values


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
def test_what_excel_saves_on_windows(tmp_path, encoding):
    text = CLEAN.replace(",", "\t").replace("\n", "\r\n")
    assert links_of(read_graph(saved(tmp_path, text.encode(encoding)), weight="weight")) == EXPECTED
