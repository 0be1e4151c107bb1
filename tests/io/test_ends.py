"""Which columns hold the ends, and whether the first row is a link."""

import pytest

from tasks.io.read import read_graph, read_with_account
from tasks.support.errors import InputError
from tests.io.samples import advised, links_of, saved

pytestmark = pytest.mark.usefixtures("flags")

NAMES = [f"{first}{second}" for first in ("Ann", "Bob", "Eve") for second in "abcdefghij"]
RING = "".join(f"{one},{other}\n" for one, other in zip(NAMES, NAMES[1:] + NAMES[:1], strict=True))
NUMBERED = "".join(f"{one} {other}\n" for one in range(1, 7) for other in range(1, one))


@pytest.mark.parametrize(
    "text",
    [
        "u,v\nAl,Bo\nBo,Cy\n",
        "actor,film\nAl,Bo\nBo,Cy\n",
        "hero,villain\nAl,Bo\nBo,Cy\n",
        "interaction,label\npp,Al (pp) Bo\npp,Bo (pp) Cy\n",
        "A,B\nAl,Bo\nBo,Cy\n",
        "V1,V2\nAl,Bo\nBo,Cy\n",
        '"","V1","V2"\n"1","Al","Bo"\n"2","Bo","Cy"\n',
        "Quelle;Ziel;Gewicht\nAl;Bo;2\nBo;Cy;3\n",
        "regulator\tgene\nAl\tBo\nBo\tCy\n",
        "Protein A Protein B\nAl Bo\nBo Cy\n",
        "subject,predicate,object\nAl,likes,Bo\nBo,knows,Cy\n",
        "date,user,friend\n2021-01-01,Al,Bo\n2021-01-02,Bo,Cy\n",
        "2021-01-01,Al,Bo\n2021-01-02,Bo,Cy\n",
        "t i j\n20 Al Bo\n40 Bo Cy\n",
        "index,year,user,friend\n1,2020,Al,Bo\n2,2020,Bo,Cy\n",
        "id,user,friend\n1,Al,Bo\n2,Bo,Cy\n",
        "id,boss\nAl,Bo\nBo,Cy\n",
        "edge_id,station,next_station\ne1,Al,Bo\ne2,Bo,Cy\n",
        "a,b,from,to\nAl,Bo,2020-01-01,2020-02-01\nBo,Cy,2020-03-01,2020-04-01\n",
        "Al -> Bo\nBo -> Cy\n",
        "Al\t\tBo\nBo\t\tCy\n",
        "Al Bo 1609459200\nBo Cy 1609459300\n",
    ],
)
def test_the_ends_are_found(tmp_path, text):
    assert list(links_of(read_graph(saved(tmp_path, text)))) == [("Al", "Bo"), ("Bo", "Cy")]


def test_numbered_nodes_are_told_from_periods_or_asked_about(tmp_path):
    for text in ("row,line,from,to\n1,2,5,6\n2,1,6,7\n", "u,v,start,end\n5,6,1,2\n6,7,2,3\n"):
        assert list(links_of(advised(saved(tmp_path, text))[0])) == [("5", "6"), ("6", "7")]


DOUBTFUL = {
    "time first": "1609459200 1 2\n1609459220 2 3\n",
    "small times first": "20 1 2\n20 2 3\n40 1 3\n40 3 1\n",
    "kind between": "A pp B\nB pp C\n",
    "kind between named": "gene,action,chemical\nGA,blocks,x\nGB,opens,x\nGB,blocks,y\n",
    "tuples": "(1, 2)\n(2, 3)\n",
    "nodes with attributes": "id,friend,club\n1,Al,x\n2,Bo,y\n",
    "Gephi's nodes": "Id,Label\nAl,Al\nBo-B,Bo B\n",
    "numbered names": "1 oak\n2 ash\n3 fig\n",
    "degrees": "TP53 12\nMDM2 7\nATM 7\n",
    "year first": "2006,ARG,BRA,9\n2006,BRA,CHL,7\n2007,ARG,CHL,2\n",
    "constant first": "9606 11 21\n9606 12 22\n9606 13 23\n",
    "row id": "1,Al,Bo\n2,Bo,Cy\n3,Cy,Di\n",
    "row id before numbers": "".join(f"{row} {row * 7 % 11} {row * 5 % 13}\n" for row in range(40)),
    "row id that covers the nodes": "".join(f"{row},{row % 3},x{row % 5}\n" for row in range(20)),
    "routes": "2B,410,AER,2965,KZN,2990\n2B,410,KZN,2990,AER,2965\n",
    "two pairs": "gene_a,gene_b,source,target\nA,B,db,x\n",
    "source is a database": "drug,target,source\nx,GA,db\ny,GA,db\nz,GB,db\n",
    "neighbours after a colon": "1: 2 3\n2: 3 4\n",
    "two neighbours": "0 1 2\n1 2 3\n2 3 4\n3 4 0\n4 0 1\n",
    "two children": "".join(f"{node} {2 * node + 1} {2 * node + 2}\n" for node in range(20)),
    "neighbours without rows": "7 115 116\n3 112 118\n9 101 115\n2 107 112\n101 113 119\n",
    "padded neighbours": "oak,ash,fig\nash,fig,\nfig,elm,oak\n",
    "counted neighbours": "node,neighbor1,neighbor2\noak,ash,fig\nash,fig,\nfig,ash,oak\n",
    "three authors": "author1,author2,author3\nAl,Bo,Cy\nBo,Cy,Al\n",
    "neighbours in a cell": 'node,neighbors\noak,"ash, fig"\nash,fig\nfig,"oak, ash"\n',
    "nodes, then links": "1 oak\n2 ash\n3 fig\n#\n1 2\n2 3\n",
    "titled sections": "# nodes\n1 oak\n2 ash\n# edges\n1 2\n",
    "two tables": "id,name\n1,oak\n2,ash\n\nfrom,to\n1,2\n",
    "record numbers": "Rec,User,Film\n11,101,7\n15,101,8\n19,102,7\n",
    "a second header": "a,Oak\nb,Ash\nsource,target\na,b\n",
    "numbers in a grid": "1 2 3 4 5\n2 1 5 6 7\n3 5 1 7 9\n",
    "a small square": "1 2 3 4\n2 1 5 6\n3 5 1 7\n4 6 7 1\n",
    "names after counts": "U1,U2,U3,site\n0,0,4,a\n2,0,0,b\n0,0,1,c\n",
    "ones and zeros": "1 1 0 0\n0 1 1 0\n0 0 1 1\n",
    "a full table of counts": ",U1,U2,U3\ns1,4,2,1\ns2,3,1,7\ns3,2,2,5\ns4,1,9,2\n",
    "counts under a title": "species,x,y,z\na,3,2,0\nb,0,5,1\n",
    "a square with other names": ",A,B,C\noak,0,1,1\nash,1,0,0\nfig,1,0,0\n",
    "some names on both sides": ",b,c,d\na,1,0,1\nb,0,1,0\n",
}


@pytest.mark.parametrize("kind", DOUBTFUL)
def test_a_doubt_shows_the_first_rows(tmp_path, kind):
    with pytest.raises(InputError, match=r"source,target. The table begins:\n  '"):
        read_graph(saved(tmp_path, DOUBTFUL[kind]))


def test_two_kinds_of_node_with_the_same_numbers_are_asked_about(tmp_path):
    path = saved(tmp_path, "userId,movieId,rating\n1,1,4.5\n1,2,3\n2,1,5\n")
    with pytest.raises(InputError, match="--two-mode"):
        read_graph(path)
    assert read_graph(path, two_mode=True).node_count == 4
    assert read_graph(path, columns="1,2").node_count == 2
    for header in ("source,target", "paper_a,paper_b", "u,v"):
        assert read_graph(saved(tmp_path, f"{header}\n1,1\n1,2\n2,3\n")).node_count == 3


def test_a_map_is_not_taken_for_its_network(tmp_path):
    with pytest.raises(InputError, match="is a map"):
        read_graph(saved(tmp_path, "node,r,theta,map_format\na,1.5,0.5,2\nb,2.5,1.5,2\n"))


def test_a_failed_formula_is_no_node(tmp_path):
    with pytest.raises(InputError, match=r"line 3: .* --where 'target!=#N/A'"):
        read_graph(saved(tmp_path, "source,target\nAl,Bo\nBo,#N/A\n"))


@pytest.mark.parametrize(
    "text",
    [
        "1 2 5\n2 3 7\n3 1 2\n",
        "0 1 1\n1 2 1\n2 0 1\n0 3 1\n",
        "1 0\n2 0\n3 0\n",
        "hub a 3\nhub b 4\nhub c 9\n",
        "Al,Bo,friend\nBo,Cy,foe\nCy,Al,friend\n",
        "7 101 4 881250949\n7 102 3 881250950\n8 101 5 881250951\n9 103 1 881250952\n",
        "".join(f"{node} {(node + 1) % 30} {node % 4 + 1}\n" for node in range(30)),
        "".join(f"{node} {node // 2}\n" for node in range(1, 30)),
    ],
)
def test_weights_and_kinds_are_no_rivals(tmp_path, text):
    assert read_graph(saved(tmp_path, text)).link_count == text.count("\n")


@pytest.mark.parametrize(
    "text",
    [
        "A,B\nC,D\nD,E\n",
        "v1 v2\nv3 v4\nv4 v5\n",
        "Al Bo\nu v\nBo Cy\n",
        "Smith, J.;Doe, A.\nDoe, A.;Roe, B.\nRoe, B.;Poe, E.\n",
        "2 3\n1 2\n1 3\n3 4\n",
        "".join(f"{name},g{name},{'yes,no' if name < 'C' else 'no,yes'}\n" for name in NAMES),
        "TP53,MDM2\n" + RING,
        "Romeo,Juliet\nTom,Jerry\nMax,Moritz\n" + RING,
    ],
)
def test_a_first_link_stays(tmp_path, text):
    assert read_graph(saved(tmp_path, text)).link_count == text.count("\n")


def test_a_first_row_of_counts_goes_with_a_remark(tmp_path):
    reading = read_with_account(path := saved(tmp_path, "6 15\n" + NUMBERED))
    assert (reading.graph.link_count, reading.counts["filtered_out"]) == (15, 1)
    assert "--no-header" in reading.remarks[0]
    assert read_graph(path, header=False).link_count == 16


@pytest.mark.parametrize(
    "text",
    [
        "3 2\n1 2\n1 3\n",
        "4 3\n0 1\n1 2\n2 0\n",
        "3,2\nAl,Bo\nBo,Cy\n",
        "900 15\n" + NUMBERED,
        "13 12\n" + "".join(f"{node} {node // 2}\n" for node in range(2, 14)),
    ],
)
def test_a_first_row_that_could_be_counts_or_a_link_is_asked_about(tmp_path, text):
    with pytest.raises(InputError, match=r"(?s)--header .*--no-header"):
        read_graph(path := saved(tmp_path, text))
    rows = text.count("\n")
    assert [read_graph(path, header=given).link_count for given in (True, False)] == [
        rows - 1,
        rows,
    ]


@pytest.mark.parametrize(
    "text", ["# 0\n2 7\n3 7\n# 1\n2 5\n", "# Al\nBo 2\nCy 1\n# Bo\nCy 4\n", "# a\nb\n# b\nc\n"]
)
def test_lgl_is_known_without_its_ending(tmp_path, text):
    with pytest.raises(InputError, match="LGL"):
        read_graph(saved(tmp_path, text))


def test_links_under_headings_are_no_lgl(tmp_path):
    assert read_graph(saved(tmp_path, "# train\n1 2\n2 3\n# test\n3 4\n")).link_count == 3


def test_words_that_could_be_a_header_or_a_link_are_asked_about(tmp_path):
    with pytest.raises(InputError, match=r"(?s)--header .*--no-header"):
        read_graph(path := saved(tmp_path, "Mentor,Pupil\n" + RING))
    assert [read_graph(path, header=given).link_count for given in (True, False)] == [30, 31]
