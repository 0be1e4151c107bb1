"""Which columns hold the ends, and whether the first row is a link."""

import pytest

from tasks.io.read import read_graph, read_with_account
from tasks.support.errors import InputError
from tests.io.samples import links_of, saved

NAMES = [f"{first}{second}" for first in ("Ann", "Bob", "Eve") for second in "abcdefghij"]
RING = "".join(f"{one},{other}\n" for one, other in zip(NAMES, NAMES[1:] + NAMES[:1], strict=True))
NUMBERED = "".join(f"{one} {other}\n" for one in range(1, 7) for other in range(1, one))


@pytest.mark.parametrize(
    "text",
    [
        "u,v\nAl,Bo\nBo,Cy\n",
        "A,B\nAl,Bo\nBo,Cy\n",
        "V1,V2\nAl,Bo\nBo,Cy\n",
        '"","V1","V2"\n"1","Al","Bo"\n"2","Bo","Cy"\n',
        "von;nach\nAl;Bo\nBo;Cy\n",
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
        "person,friend,start,end\nAl,Bo,1990,1995\nBo,Cy,1992,1999\n",
        "a,b,from,to\nAl,Bo,2020-01-01,2020-02-01\nBo,Cy,2020-03-01,2020-04-01\n",
        "Al -> Bo\nBo -> Cy\n",
        "Al\t\tBo\nBo\t\tCy\n",
        "Al Bo 1609459200\nBo Cy 1609459300\n",
    ],
)
def test_the_ends_are_found(tmp_path, text):
    assert list(links_of(read_graph(saved(tmp_path, text)))) == [("Al", "Bo"), ("Bo", "Cy")]


@pytest.mark.parametrize(
    "text", ["row,line,from,to\n1,2,5,6\n2,1,6,7\n", "u,v,start,end\n5,6,1,2\n6,7,2,3\n"]
)
def test_numbered_nodes_are_told_from_periods(tmp_path, text):
    assert list(links_of(read_graph(saved(tmp_path, text)))) == [("5", "6"), ("6", "7")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1609459200 1 2\n1609459220 2 3\n", "seems to hold times"),
        ("A pp B\nB pp C\n", "kind of link"),
        ("(1, 2)\n(2, 3)\n", "opens a bracket"),
        ("id,friend,club\n1,Al,x\n2,Bo,y\n", "do not look like"),
        ("Id,Label\nAl,Al\nBo-B,Bo B\n", "do not look like"),
        ("2006,ARG,BRA,9\n2006,BRA,CHL,7\n2007,ARG,CHL,2\n", "'2' and '3' do"),
        ("1,Al,Bo\n2,Bo,Cy\n3,Cy,Di\n", "'2' and '3' do"),
        ("2B,410,AER,2965,KZN,2990\n2B,410,KZN,2990,AER,2965\n", "'3' and '5' do"),
        ("gene_a,gene_b,source,target\nA,B,db,x\n", "gene_a,gene_b or source,target"),
        ("1: 2 3\n2: 3 4\n", "list of neighbours"),
        ("1 2 3 4\n2 1 5 6\n3 5 1 7\n4 6 7 1\n", "adjacency matrix"),
        ("source,target\nAl,Bo\nBo,#N/A\n", "line 3: .* --where 'target!=#N/A'"),
    ],
)
def test_doubtful_ends_are_not_guessed(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_graph(saved(tmp_path, text))


@pytest.mark.parametrize(
    "text",
    [
        "A,B\nC,D\nD,E\n",
        "v1 v2\nv3 v4\nv4 v5\n",
        "Al Bo\nu v\nBo Cy\n",
        "Smith, J.;Doe, A.\nDoe, A.;Roe, B.\nRoe, B.;Poe, E.\n",
        "3 2\n1 2\n1 3\n",
        "".join(f"{name},g{name},{'yes,no' if name < 'C' else 'no,yes'}\n" for name in NAMES),
        "TP53,MDM2\n" + RING,
        "Romeo,Juliet\nTom,Jerry\nMax,Moritz\n" + RING,
    ],
)
def test_a_first_link_stays(tmp_path, text):
    assert read_graph(saved(tmp_path, text)).link_count == text.count("\n")


@pytest.mark.parametrize("text", ["Mentor,Pupil\n" + RING, "6 15\n" + NUMBERED])
def test_a_first_row_of_names_or_counts_goes_with_a_remark(tmp_path, text):
    reading = read_with_account(saved(tmp_path, text))
    assert reading.graph.link_count == text.count("\n") - 1
    assert "--no-header" in reading.remarks[0]
    assert read_graph(saved(tmp_path, text), header=False).link_count == text.count("\n")
