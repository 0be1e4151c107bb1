import re

import pytest
from pydantic import ValidationError

from tasks.io.read import read_graph, read_with_account
from tasks.support.errors import InputError
from tests.io.samples import FILES, links_of, saved

pytestmark = pytest.mark.usefixtures("flags")

TRADE = """from,to,year,flow,kind
a,b,2005,1,S
a,b,2006.0,2,Sp
b,a,2006,4,S
b,c,2006,0,R
c,d,2006,-,S
d,d,2006,9,S
"""


@pytest.fixture
def trade(tmp_path):
    return saved(tmp_path, TRADE)


def test_conditions_all_apply_before_weights_are_read(trade):
    graph = read_graph(trade, directed=True, weight="flow", where=["YEAR = 2006", "flow>0"])
    assert links_of(graph) == {("a", "b"): 2, ("b", "a"): 4}
    assert list(graph.labels) == ["a", "b", "d"]


@pytest.mark.parametrize(("where", "rows"), [("kind=S,sp", 5), ("kind!=S", 2), ("flow<=1", 2)])
def test_conditions(trade, where, rows):
    counts = read_with_account(trade, where=where).counts
    assert counts["rows"] - counts["filtered_out"] == rows


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"where": "kind=Spp"}, "no row is left .* Did you mean 'Sp'"),
        ({"where": "kind>2"}, "line 2: 'S' in column 'kind'"),
        ({"where": "flow>high"}, "needs a number"),
        ({"where": "flow"}, "not a condition"),
        ({"weight": "flo"}, "no column 'flo'. Did you mean 'flow'"),
        ({"weight": "flow"}, "line 6: the weight"),
        ({"weight": "to"}, "holds an end"),
        ({"columns": "1,1"}, "two different columns"),
        ({"columns": "1,9"}, "no column '9'"),
        ({"node_names": "x"}, "no node attribute"),
    ],
)
def test_mistakes(trade, options, message):
    with pytest.raises((InputError, ValidationError), match=message):
        read_graph(trade, **options)


def test_an_absent_weight_is_never_one(tmp_path):
    with pytest.raises(InputError, match="has no weights"):
        read_graph(saved(tmp_path, "1 2\n"), weight="weight")
    lacking = FILES["graph.graphml"].replace('<data key="w">4.0</data>', "")
    with pytest.raises(InputError, match=r"line 9: the weight .* missing"):
        read_graph(saved(tmp_path, lacking), weight="weight")


@pytest.mark.parametrize(("repeats", "weight"), [("min", 1), ("max", 4), ("sum", 7)])
def test_repeats(trade, repeats, weight):
    reading = read_with_account(trade, weight="flow", where="flow>0", repeats=repeats)
    assert links_of(reading.graph) == {("a", "b"): weight}
    assert (reading.counts["repeats"], reading.counts["self_loops"]) == (2, 1)
    assert reading.remarks == ("The ends of links are the columns 'from' and 'to'.",)


def test_merging_weights_by_default_is_remarked_unless_nothing_is_lost(tmp_path):
    def remarks(text):
        return " ".join(read_with_account(saved(tmp_path, text), weight="3").remarks)

    assert "--repeats sum" in remarks("1 2 1\n1 2 1\n")
    assert "--repeats sum" in remarks("1 2 1\n2 1 5\n")
    assert "--where '3>0'" in remarks("1 2 0\n")
    assert remarks("1 2 5\n2 1 5\n") == ""


def test_mutual_links(trade):
    graph = read_graph(trade, mutual=True)
    assert (graph.node_count, list(links_of(graph))) == (4, [("a", "b")])


def test_unused_direction_and_weight_get_one_remark(trade, caplog):
    read_graph(trade)
    (message,) = caplog.messages
    assert "(--directed keeps it)" in message
    assert "column 'flow'" in message
    read_graph(trade, directed=True, where="flow>0")
    assert "Not used" not in caplog.messages[-1]


def test_aliases_rename_merge_and_keep_what_they_cannot_name(tmp_path):
    links = saved(tmp_path, "ENSG00000000001 2\n3 2\n4 5\n")
    table = "n,id,symbol\n0,ENSG00000000001.7,TP53\n1,2,MDM2\n2,3,TP53\n3,4,X\n4,4,Y\n5,5,\n"
    aliases = saved(tmp_path, table, "aliases.csv")
    reading = read_with_account(links, aliases=aliases, alias_columns=["id", "symbol"])
    assert list(links_of(reading.graph)) == [("4", "5"), ("MDM2", "TP53")]
    assert re.search("3 of 5 .*1 .*no alias.*'5'.*1 .*several.*'4'", reading.remarks[0])
    with pytest.raises(InputError, match="--alias-columns"):
        read_graph(links, aliases=aliases)
    with pytest.raises(InputError, match="renames no node"):
        read_graph(links, aliases=aliases, alias_columns="symbol,id")


def test_interaction_tables_suggest_no_direction_and_no_ids_or_flags_as_weights(tmp_path):
    header = "Symbol Interactor A,Symbol Interactor B,Entrez Gene Interactor A,in_screen_1\n"
    reading = read_with_account(saved(tmp_path, header + "A,B,7,0\nB,A,8,1\nB,C,8,0\nC,-,9,1\n"))
    assert list(reading.graph.labels) == ["A", "B", "C"]
    assert reading.remarks[1:] == ("Left out 1 of 4 rows, in which an interactor is '-'.",)


def test_a_stray_opposite_link_is_no_sign_of_direction():
    chain = [(node, node + 1) for node in range(2000)]
    assert not read_with_account([*chain, (1, 0)]).remarks
    assert "--directed" in read_with_account([*chain[:20], (1, 0)]).remarks[0]
