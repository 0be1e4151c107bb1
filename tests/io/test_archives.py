"""Workbooks and zip archives, and the limits on what they unpack to."""

import gzip
import subprocess
import sys
import zipfile

import openpyxl
import pytest

from tasks.io.pairs import read_pairs
from tasks.io.read import read_graph, read_with_account
from tasks.io.tables import files
from tasks.map_analysis.node_data import read_node_data
from tasks.pathways.gene_lists import read_genes
from tasks.support.errors import InputError
from tests.io.samples import FILES, LINKS, links_of, saved

ROWS = [["source", "target", "weight"], *([int(a), int(b), km] for (a, b), km in LINKS.items())]


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def archive(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as zipped:
        for name, content in members.items():
            zipped.writestr(name, content)
    return path


@pytest.mark.parametrize(
    "sheets",
    [
        {"Data": ROWS, "Notes": [["Made in May"]]},
        {"Nodes": [["id"], [1]], "Edges": ROWS},
        {"Data": [["A title"], [], *([None, *row] for row in ROWS)]},
    ],
)
def test_a_workbook_is_a_table(tmp_path, sheets):
    assert links_of(read_graph(workbook(tmp_path / "x.xlsx", **sheets), weight="weight")) == LINKS


def test_one_of_two_sheets_must_be_chosen(tmp_path):
    path = workbook(tmp_path / "x.xlsx", May=ROWS, June=ROWS[:2])
    with pytest.raises(InputError, match=r"'May', 'June'(?s:.*) part=June"):
        read_graph(path)
    assert read_graph(path, part="june").link_count == 1


def test_each_table_finds_its_own_sheet_and_never_takes_the_links(tmp_path):
    sheets = {
        "Edges": ROWS,
        "Nodes": [["id", "age"], [1, 40]],
        "My pairs": [["source", "target"], [3, 1]],
        "Genes": [["Gene"], ["TP53"], ["ATM"]],
    }
    texts = {f"{x}.csv": "\n".join(",".join(map(str, y)) for y in sheets[x]) for x in sheets}
    for path in workbook(tmp_path / "x.xlsx", **sheets), archive(tmp_path / "x.zip", texts):
        assert read_pairs(path).to_numpy().tolist() == [["3", "1"]]
        assert read_node_data(path)["age"].to_dict() == {"1": 40}
        assert read_genes(path, None, str.isupper) == ["TP53", "ATM"]
    with pytest.raises(InputError, match=r"'Links', 'Questions'.*'pairs'"):
        read_pairs(workbook(tmp_path / "y.xlsx", Links=ROWS, Questions=sheets["My pairs"]))


def test_other_tables_come_in_the_same_forms(tmp_path):
    assert read_pairs(workbook(tmp_path / "x.xlsx", Data=ROWS)).iloc[0].tolist() == ["1", "2"]
    book = workbook(tmp_path / "genes.xlsx", Data=[["Gene", "p"], ["TP53", 0.1], ["ATM", 0.2]])
    for path in (book, saved(tmp_path, "TP53\r\nATM\r\n".encode("utf-16"))):
        assert read_genes(path, None, str.isupper) == ["TP53", "ATM"]


@pytest.mark.parametrize(
    "members",
    [
        {"a/x.mtx": FILES["matrix.mtx"], "a/readme.html": "<p>", "__MACOSX/a/._x.mtx": "\0"},
        {"x.gml": FILES["graph.gml"], "x.txt": "About the network"},
        {"x.txt.gz": gzip.compress(FILES["plain.txt"].encode())},
        {"x/out.x": FILES["out.konect"], "x/meta.x": "name: x", "x/ent.x.name": "a"},
    ],
)
def test_an_archive_of_one_network(tmp_path, members):
    assert links_of(read_graph(archive(tmp_path / "x.zip", members), weight="weight")) == LINKS


def test_an_archive_of_two_networks_asks(tmp_path):
    path = archive(tmp_path / "x.zip", {"a.csv": "1,2\n", "b.gml": FILES["graph.gml"]})
    with pytest.raises(InputError, match="more than one file"):
        read_graph(path)
    assert read_graph(path, part="b.gml").link_count == 4


def test_netzschleuder_keeps_names_attributes_and_lone_nodes(tmp_path):
    members = {
        "edges.csv": "# source, target, value\n0,1,3\n",
        "nodes.csv": '# index, label, age, _pos\n0,Al,7,"array([1., 2.])"\n1,Bo,8,x\n2,Cy,9,x\n',
        "gprops.csv": "# prop_name, value\nname,x\n",
    }
    graph = read_with_account(archive(tmp_path / "x.csv.zip", members), weight="value").graph
    assert (links_of(graph), graph.attributes["age"].tolist()) == ({("Al", "Bo"): 3}, [7, 8, 9])


def test_a_cut_off_workbook_is_one_message(tmp_path):
    cut = workbook(tmp_path / "x.xlsx", Data=ROWS).read_bytes()[:-30]
    with pytest.raises(InputError, match="cut off"):
        read_graph(saved(tmp_path, cut, "x.xlsx"))


def test_a_large_file_is_measured_and_then_read(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "_HELD_BYTES", 10)
    path = saved(tmp_path, gzip.compress(FILES["plain.txt"].encode()), "x.gz")
    assert links_of(read_graph(path, weight="weight")) == LINKS


def huge_archive(path):
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zipped,
        zipped.open("xl/workbook.xml", "w") as member,
    ):
        for _ in range(33):
            member.write(b" " * 2**24)


def far_cell(path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "a", "b"
    book.save(path)


def huge_gzip(path):
    path.write_bytes(gzip.compress(b"1 2\n" * 2**22) * 257)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "make"), [("x.xlsx", huge_archive), ("x.xlsx", far_cell), ("x.gz", huge_gzip)]
)
def test_the_limits_hold_under_a_memory_cap(tmp_path, name, make):
    make(tmp_path / name)
    capped = f'ulimit -d {2**20}; exec "$0" -m runner info "$1"'
    command = ["bash", "-c", capped, sys.executable, tmp_path / name]
    outcome = subprocess.run(command, capture_output=True, text=True, check=False)
    assert outcome.returncode == 1
    assert "limit" in outcome.stderr
    assert "Traceback" not in outcome.stderr
