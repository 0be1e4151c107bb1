"""Files as programs write them and as specifications allow, and the advice on doubtful ones."""

import gzip
import json
import os
import re
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import scipy.io
from scipy import sparse

from tasks.io.pairs import read_pairs
from tasks.io.read import read_graph, read_with_account
from tasks.io.tables import files
from tasks.support.errors import InputError
from tests.io.samples import advised, links_of, saved

pytestmark = pytest.mark.usefixtures("flags")

BOW = [(1, 2), (2, 3), (3, 1), (3, 4), (4, 5), (5, 6), (6, 4)]
ROWS = "".join(",".join(map(str, ends)) + "\n" for ends in zip(*BOW, strict=True))


def bow(template):
    return "".join(template.format(*link) + "\n" for link in BOW)


def arcs(path, **options):
    return " ".join(map(">".join, links_of(read_graph(path, directed=True, **options))))


@pytest.mark.parametrize(
    "text",
    [
        "source,target\n" + bow("{},{}.0"),
        bow("{}.0 {}.0"),
        bow("{:.18e} {:.18e}"),
        bow("{:f},{:f},0.25"),
        ROWS,
        json.dumps(np.array(BOW).T.tolist()),
        "0,1,2,3,4,5,6\n" + ROWS,
        "source," + ROWS.replace("\n", "\ntarget,", 1),
        "Edge\n" + bow('"({}, {})"'),
        "edge\n" + bow('"(np.int64({}), np.int64({}))"'),
        "pair,weight\n" + bow("\"('{}', '{}')\",2.5"),
    ],
)
def test_ids_as_floats_two_rows_and_pairs_load(tmp_path, text):
    graph = read_graph(saved(tmp_path, text), directed=True)
    assert set(links_of(graph)) == {(str(one), str(other)) for one, other in BOW}


@pytest.mark.parametrize("labels", ["007 1.0 1.10", "007 7 8", "1 1.000 2", "1.0 2.0 beta"])
def test_other_labels_stay_text(tmp_path, labels):
    text = "{0},{1}\n{1},{2}\n{2},{0}\n".format(*labels.split())
    assert list(read_graph(saved(tmp_path, text)).labels) == labels.split()


def test_pairs_may_have_floats_for_ids(tmp_path):
    assert read_pairs(saved(tmp_path, "from,to\n1,2.0\n")).to_numpy().tolist() == [["1", "2"]]


@pytest.mark.parametrize("kind", [np.array, list, pd.DataFrame])
def test_two_rows_in_python(kind):
    assert set(links_of(read_graph(kind(np.array(BOW).T), directed=True))) == set(BOW)


ADVICE = {
    "pandas' header": ("0,1\n" + bow("10{},10{}"), [(6, 7), (8, 8)]),
    "pandas' header above nodes from 1": ("0,1\n" + bow("{},{}"), [(6, 7), (7, 8)]),
    "pandas' header with weights": ("0,1,2\n" + bow("{},{},0.5"), [(6, 7), (7, 8)]),
    "pandas' header between tabs": ("0\t1\n" + bow("{}\t{}"), [(6, 7), (7, 8)]),
    "pandas' row numbers and no header": (
        "".join(f"{row},{row % 4 + 20},{row % 3 + 22}\n" for row in range(12)),
        [(5, 9)],
    ),
    "numbers that both sides use": (",1,2,3\n0,1,1,0\n1,0,1,1\n2,0,0,1\n", [(6, 5)]),
    "a kind before the ends": ("kind,source,target\npp,a,x\npp,a,y\npp,b,x\n", [(4, 3)]),
    "three long rows": (ROWS + "1,1,1,2,2,1,1\n", []),
    "pandas' series of lists": (',0\n1,"[2, 3]"\n2,"[1, 3]"\n3,"[1, 2, 4]"\n4,[3]\n', [(4, 4)]),
    "lists of another kind of node": ("gene,targets\nA,x;y\nB,y;z\nC,x;z;w\n", [(7, 7)]),
    "neighbours between slashes": ("stop,next\na,b/c\nb,a/c/d\nc,a/b\nd,b\n", [(4, 4)]),
    "names beside a matrix's ids": ("id,name,a,b,c\n1,a,0,1,0\n2,b,1,0,1\n3,c,0,1,0\n", [(3, 2)]),
    "neighbours in a cell": (
        "stop,next\nelm,oak;ash\noak,elm;ash;fir\nash,elm\nfir,oak\n",
        [(4, 4)],
    ),
    "lists below a plain header": ('source,target\n1,"[2, 3]"\n2,[3]\n3,"[1, 4]"\n', [(4, 4)]),
    "lists beside a third column": ("from,to,size\na,b;c,7\nb,a;c,8\n", []),
    "two rows of names": ("a,b,c,d,e\nb,c,d,e,a\n", [(5, 5)]),
    "two short rows": ("0,1,2\n1,2,0\n", [(3, 3), (3, 2)]),
    "pairs without quotes": (bow("({}, {})"), []),
    "two kinds of id": ("cook,note,dish\n1,soup,1\n2,stew,1\n1,tart,2\n2,bun,3\n", [(5, 4)]),
    "Neo4j's kinds of id": (":START_ID(Cook),note,:END_ID(Dish)\n1,a,1\n2,b,1\n1,c,2\n", [(4, 3)]),
    "Neo4j's one kind": (":START_ID(P),note,:END_ID(P)\n1,a,2\n2,b,3\n", [(3, 2)]),
    "Neo4j's export": ("_id,_labels,_start,_end\n0,:P,,\n1,:P,,\n2,:P,,\n,,0,1\n,,1,2\n", [(3, 2)]),
    "a list of genes": ("TP53\nMDM2\n", []),
    "a table of nodes": ("1 oak\n2 ash\n3 fig\n", []),
    "a comma in a label": ("source,target\nAl,Bo\nBo,Cy\nDoe, J,Al\n", []),
    "ragged neighbours": ("a b c d\nb c\nc d\nd e\n", [(5, 6)]),
    "ragged SIF": ("a pp b c d\nb pp c\nc pp d\nd pp e\n", [(5, 6)]),
}


@pytest.mark.parametrize("kind", ADVICE)
def test_only_sound_options_are_advised_with_their_counts(tmp_path, kind):
    text, counts = ADVICE[kind]
    assert [(each.node_count, each.link_count) for each in advised(saved(tmp_path, text))] == counts


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("TP53\nMDM2\n", {"format": "adjacency-list"}, "no links"),
        ("a,b;c\nb,a;c\nc,a\n", {"format": "edges"}, "lists of neighbours"),
        ("a,b;c\nb,a;c\nc,a\n", {"columns": "1,2"}, "lists of neighbours"),
        (bow("({}, {})"), {"format": "adjacency-list"}, "brackets"),
        (",a,b,c\na,0,1,0\nb,1,0,1\nc,0,1,0\n,,,\n,,,\n,,, -\n", {}, "line 7: .* below the matrix"),
        (",a,b\na,0,1\nb,1,0\nSource: us,,\n", {"format": "matrix"}, "line 4: .* below"),
        ('[{"numberVerification": []}, {"nodes": []}]', {}, "NDEx's CX.* Export"),
        ('{"elements": [{"data": {"id": "a"}}]}', {}, "Cytoscape's flat JSON"),
        (",a,b,c,\na,0,1,0,\nb,1,0,1,\nc,0,1,0,\n,,,,x\n", {}, "line 5: this stray cell"),
        (",a,b,c\na,0,1,0\nb,1,0,1\nc,0,1,0\nTotal,1,2,1\n", {}, "line 5: this row"),
        ("0,1,0\n1,0,1\n0,1,0\n,,\n,x,\n", {}, "line 5: this stray cell"),
        ('{"graph": [["name", "x"]], "nodes": [], "adjacency": []}', {}, "no list 'links'"),
        ('[{"source": "a", "target": ["b", "c"]}]', {}, "lists of neighbours"),
        ("dl n=3 format=edgelist1\ndata:\n1 2\n!\n2 3\n", {}, "line 4: a second matrix"),
        ("%%MatrixMarket matrix coordinate real banded\n2 2 1\n1 2 1\n", {}, "'banded'"),
        ('[{"CXVersion": "2.0"}]', {}, "NDEx's CX"),
        ("dl n=3 format=edgearray1\ndata:\n1 2 1\n2 3 1\n1 3 1\n", {}, "FORMAT=edgearray1"),
        ("dl n=2 nm=2\ndata:\n0 1 1 0 0 1 1 0\n", {}, "NM=2"),
        ("dl n=2 format=nodelist1b\ndata:\n1 2\n2 1\n", {}, "line 4: .* count of ties"),
        ("%%MatrixMarket matrix array real skew-symmetric\n2 2\n1\n", {}, "'skew-symmetric'"),
        ("*Vertices 2\n*Edges\n1 2 NA\n", {"weight": "weight"}, "line 3: the weight"),
    ],
)
def test_what_is_refused(tmp_path, text, options, message):
    with pytest.raises(InputError, match=message):
        read_graph(saved(tmp_path, text), **options)


@pytest.mark.parametrize(
    "text",
    [
        "head,relation,tail\nfox,eats,hare\n",
        "tail,head\nfox,hare\n",
        "prey,predator\nhare,fox\n",
        '{"nodes": ["fox", "hare"], "links": [{"head": "fox", "tail": "hare"}]}',
    ],
)
def test_a_direction_that_names_leave_open_is_asked_about(tmp_path, text):
    found = advised(path := saved(tmp_path, text), directed=True)
    assert sorted(link for each in found for link in links_of(each)) == [
        ("fox", "hare"),
        ("hare", "fox"),
    ]
    assert read_graph(path).link_count == 1


def node_link(usual, **own):
    links = [{"source": "a", "target": "b"}, {"source": "b", "target": "c", **own}]
    return json.dumps({"graph": {"directed": usual, "nodes": list("abc"), "edges": links}})


@pytest.mark.parametrize(
    ("text", "right"),
    [
        ("DL n=4\nformat = nodelist1b\ndata:\n2 2 3\n1 4\n0\n1 1\n", "1>2 1>3 2>4 4>1"),
        ("dl n=3 format=edgelist1\ndata:\n1 2 1\n2 3 0\n1 3 0\n", "1>2"),
        ("dl labels embedded n=3 format=el1\ndata:\na b\nb c\n!\n", "a>b b>c"),
        ("*Vertices 3\n*Arcs:1\n1 2\n*Arcs:2\n2 3\n", "1>2 2>3"),
        ('{"options": {"type": "undirected"}, "edges": [{"source": 1, "target": 2}]}', "1>2 2>1"),
        (node_link(True, directed=False), "a>b b>c c>b"),
        (node_link(True, undirected=True), "a>b b>c c>b"),
        (node_link(False, directed=True), "a>b b>a b>c"),
        (
            "%%MatrixMarket matrix array integer symmetric\n3 3\n0\n1\n0\n0\n1\n0\n",
            "1>2 2>1 2>3 3>2",
        ),
    ],
)
def test_arcs_follow_the_specification(tmp_path, text, right):
    assert arcs(saved(tmp_path, text)) == right


@pytest.mark.parametrize(
    ("text", "weights"),
    [
        ("dl n=3 format=edgelist1\nlabels embedded\ndata:\nA B 4\nB C\nA C 2\n", [4, 2, 1]),
        ("*Vertices 3\n*Edges\n1 2 3\n2 3\n", [3, 1]),
        ("*Vertices 3\n*Edges\n1 2 3 c Red\n1 3 c Blue\n*Edgeslist\n2 3\n", [3, 1, 1]),
    ],
)
def test_an_omitted_weight_is_one(tmp_path, text, weights):
    assert read_graph(saved(tmp_path, text), weight="weight").link_weights().tolist() == weights


def test_pajeks_relations_can_be_told_apart(tmp_path):
    path = saved(tmp_path, '*Vertices 3\n*Arcs :1 "likes"\n1 2\n*Arcs :2 "hates"\n2 3\n')
    assert "relation=N" in read_with_account(path).remarks[0]
    assert arcs(path, where="relation=2") == "2>3"


def test_a_symmetric_matrix_as_two_modes_has_both_halves(tmp_path):
    text = "%%MatrixMarket matrix coordinate pattern symmetric\n3 3 3\n2 1\n3 2\n3 3\n"
    assert read_graph(saved(tmp_path, text), two_mode=True).link_count == 5


def test_a_sparse_logical_matrix_is_not_taken_for_a_dense_one(tmp_path):
    scipy.io.savemat(tmp_path / "x.mat", {"A": sparse.eye_array(8000, k=1).tocsc() > 0})
    graph = read_graph(tmp_path / "x.mat")
    assert (graph.node_count, graph.link_count) == (8000, 7999)


def test_matlabs_other_variables_are_read_or_named(tmp_path):
    path, square = tmp_path / "x.mat", np.eye(4, k=1)
    scipy.io.savemat(path, {"net": {"A": square, "n": 4}})
    assert arcs(path) == "1>2 2>3 3>4"
    scipy.io.savemat(path, {"A": np.dstack([square, square]), "xy": np.arange(8).reshape(4, 2)})
    with pytest.raises(InputError, match="3 dimensions"):
        read_graph(path)
    scipy.io.savemat(path, {"A": square}, format="4")
    with pytest.raises(InputError, match="MATLAB 4"):
        read_graph(path)


def test_pytorchs_own_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"PyTorch's pickle.* Export"):
        read_graph(saved(tmp_path, b"PK\x03\x04", "edge_index.pt"))


def test_two_rows_in_parquet(tmp_path):
    pd.DataFrame(np.array(BOW).T).to_parquet(path := tmp_path / "x.parquet")
    assert arcs(path) == "1>2 2>3 3>1 3>4 4>5 5>6 6>4"


def ring(names, encoding):
    rows = map(",".join, zip(names, names[1:] + names[:1], strict=True))
    return "\r\n".join(["Source,Target", *rows]).encode(encoding)


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("gbk", "北京 天津 济南 南京"),
        ("cp932", "東京 大阪 名古屋 京都"),
        ("cp1250", "Łódź Kraków Gdańsk Poznań"),
        ("cp1251", "Москва Тверь Казань Омск"),
        ("cp1252", "Zürich Besançon Köln Málaga"),
        ("cp1253", "Αθήνα Πάτρα Βόλος"),
        ("cp1254", "İzmir Muğla Eskişehir"),
        ("cp1256", "القاهرة دمشق بغداد"),
        ("cp1257", "Rīga Šiauliai Liepāja Klaipėda"),
        ("cp949", "서울 부산 대구 인천"),
        ("big5", "台北 高雄 台中 新竹"),
    ],
)
def test_windows_code_pages(tmp_path, encoding, names):
    reading = read_with_account(saved(tmp_path, ring(names.split(), encoding)))
    assert set(reading.graph.labels) == set(names.split())
    assert "encoding" in reading.remarks[0]


def test_a_few_names_that_fit_two_latin_code_pages_are_settled_by_the_option(tmp_path):
    path = saved(tmp_path, ring(["Genève", "Köln", "Zürich"], "cp1252"))
    guessed = read_with_account(path)
    assert f"as in {guessed.graph.labels[0]!r}" in guessed.remarks[0]
    assert read_graph(path, encoding="cp1252").labels[0] == "Genève"


def test_the_encoding_can_be_named_for_any_file_of_a_command(cli, tmp_path):
    names = ["Київ", "Львів", "Одеса"]
    old, new = saved(tmp_path, ring(names, "koi8-u")), saved(tmp_path, ring(names, "utf-8"), "x")
    assert list(read_graph(old, encoding="koi8-u").labels) == names
    assert "Львів" in cli("relevance", new, "--pairs", old, "--encoding", "koi8-u").out
    with pytest.raises(InputError, match="line 2: the byte 0xeb is no text in utf-8"):
        read_graph(old, encoding="utf-8")
    assert "'koi9' is not an encoding" in cli("info", old, "--encoding", "koi9").err


@pytest.mark.slow
def test_a_console_that_lacks_a_letter_gets_it_spelt_out(tmp_path):
    path = saved(tmp_path, ring(["TGFβ1", "b", "c"], "utf-8"))
    command = [sys.executable, "-m", "runner", "relevance", path, "c", "TGFβ1"]
    narrow = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert (
        rb"TGF\u03b21"
        in subprocess.run(command, env=narrow, capture_output=True, check=True).stdout
    )


def test_too_many_lines_are_refused_before_they_are_held(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MOST_LINKS", 999)
    with pytest.raises(InputError, match="1,000 lines are more than the limit"):
        read_graph(saved(tmp_path, gzip.compress(b"1 2\n" * 1000), "x.gz"))


def test_a_file_that_memory_cannot_hold_is_one_message(tmp_path, monkeypatch):
    monkeypatch.setattr(files.psutil, "virtual_memory", lambda: SimpleNamespace(total=10_000))
    with pytest.raises(InputError, match=r"links\.csv does not fit in memory"):
        read_graph(saved(tmp_path, "1 2\n" * 1000))


BIOGRID = (
    "Official Symbol Interactor A,Official Symbol Interactor B,Experimental System Type,"
    "Organism ID Interactor A,Organism ID Interactor B,Score\n"
    "A,B,physical,9606,9606,1\nB,C,genetic,9606,9606,2\nA,nsp1,physical,9606,2697049,3\n"
)


def test_biogrids_other_species_and_genetic_rows_are_named_with_a_way_out(tmp_path):
    said = " ".join(read_with_account(path := saved(tmp_path, BIOGRID)).remarks)
    assert "organism 9606 are in 1 rows" in said
    assert "Genetic interactions are 1" in said
    reading = read_with_account(path, where=re.findall("--where '(.*?)'", said))
    assert list(links_of(reading.graph)) == [("A", "B")]
    assert "--where" not in " ".join(reading.remarks)


def test_an_exports_score_is_a_confidence_of_which_repeats_keep_the_best(tmp_path):
    reading = read_with_account(saved(tmp_path, BIOGRID + "B,A,physical,9606,9606,7\n"), weight="6")
    assert links_of(reading.graph)["A", "B"] == 7
    part = reading.graph.subgraph(np.arange(2))
    assert (part.weight_column, part.weights_are_confidence) == ("Score", True)
    assert not read_graph(
        saved(tmp_path, "from,to,score\na,b,1\n"), weight="3"
    ).weights_are_confidence
