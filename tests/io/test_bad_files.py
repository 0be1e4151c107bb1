import contextlib
import gzip
import os
import random
import re

import pytest

from tasks.io.read import read_with_account
from tasks.io.tables import files
from tasks.support.errors import InputError
from tests.io.samples import FILES, saved
from tests.routing.internet import mrt_update

pytestmark = pytest.mark.usefixtures("flags")

TRILLION = 10**12
BOMB = '<?xml version="1.0"?>\n<!DOCTYPE g [<!ENTITY a "a"><!ENTITY b "&a;&a;">]><graphml/>'


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("x.csv", "", "line 1: the file is empty"),
        ("x.csv", "# nothing\n\n", "line 1: .* only comments"),
        ("x.txt", gzip.compress(b"1 2\n"), "line 1: this is compressed"),
        ("rib", mrt_update([(2, [7, 8])]), "line 1: .* geodesica topology"),
        ("rib.txt", "TABLE_DUMP2|1|B|192.0.2.1|7|192.0.2.0/24|7 8|IGP\n", "line 1: .* BGP routes"),
        ("x.csv", "<!DOCTYPE html>\n<html>Not found</html>", "line 2: .* web page"),
        ("x.txt", '{"nodes": []}', "line 1: .* JSON"),
        ("x.txt", "digraph g {\na -> b\n}", "line 1: .* Graphviz"),
        ("x.txt", "/* a */ graph { a -- b }", "line 1: .* Graphviz"),
        ("x.txt", "nodedef>name VARCHAR\na\n", "line 1: .* GDF"),
        ("x.txt", "*Node data\nID\na\n", "line 1: .* VNA"),
        ("x.gpickle", b"\x80\x04\x95", "line 1: .* pickle"),
        ("x.mat", b"MATLAB 7.3 MAT-file", "line 1: .* MATLAB 7.3"),
        ("x.xml", '<?xml version="1.0"?><graph/>', "line 1: .* XGMML"),
        ("x.csv", 'a,b,"x\nb,c,y\nc,d,5"\n', "line 1: .* never closed"),
        ("x.csv", "version https://git-lfs.github.com/spec/v1\n", "line 1: .* Git LFS"),
        ("x.txt", "TP53\nMDM2\n", "line 1: .* one field"),
        ("x.graph", "1 2\n2 3\n3 1\n", "line 3: (?s:.*) --format edges"),
        ("x.gml", "1 2\n", "line 1: .* GML"),
        ("x.mtx", "1 2\n", "line 1: expected '%%MatrixMarket"),
        ("x.sif", "a pp b\na b\n", "line 2: expected 'SOURCE KIND TARGET'"),
        ("x.gr", "p sp 2 1\na 1 3 5\n", "line 2: '3' is not a node number from 1 to 2"),
        ("x.graphml", BOMB, "line 2: the XML entity"),
        ("x.graphml", '<graphml>\n<edge source="a"/></graphml>', "line 2: the source 'a' has no"),
        ("x.graph", f"{TRILLION} 1\n", "line 1: .* limit"),
        ("x.gr", f"p sp 5 {TRILLION}\n", "line 1: .* limit"),
        ("x.net", f"*Vertices {TRILLION}\n", "line 1: .* limit"),
        ("x.tntp", f"<NUMBER OF NODES> {TRILLION}\n", "line 1: .* limit"),
        ("x.mtx", f"%%MatrixMarket matrix coordinate real general\n{TRILLION} {TRILLION} 0\n",
         "line 2: .* limit"),
    ],
)  # fmt: skip
def test_one_message_names_file_line_and_cause(tmp_path, name, content, message):
    with pytest.raises(InputError, match=f"{name}, {message}"):
        read_with_account(saved(tmp_path, content, name))


@pytest.mark.parametrize(
    "name", ["matrix.mtx", "metis.graph", "dimacs.gr", "roads.tntp", "graph.gml", "graph.graphml"]
)
def test_a_format_that_states_its_size_or_end_is_refused_when_cut(tmp_path, name):
    cut = "".join(FILES[name].splitlines(keepends=True)[:-1])
    with pytest.raises(InputError, match=rf"{name}, line \d+: "):
        read_with_account(saved(tmp_path, cut, name))


@pytest.mark.parametrize("content", [gzip.compress(b"1 2\n" * 9, mtime=0)[:-6], b"1 2\n"])
def test_a_file_that_does_not_unpack_is_refused(tmp_path, content):
    with pytest.raises(InputError, match=r"x\.gz is cut off, damaged or not compressed"):
        read_with_account(saved(tmp_path, content, "x.gz"))


def test_unpacking_stops_at_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MOST_BYTES", 1000)
    with pytest.raises(InputError, match="past the limit"):
        read_with_account(saved(tmp_path, gzip.compress(b"1 2\n" * 1000), "x.gz"))


def test_a_missing_file_is_offered_a_close_name(tmp_path):
    saved(tmp_path, "1 2\n", "links.txt")
    with pytest.raises(InputError, match=r"Did you mean 'links\.txt'"):
        read_with_account(tmp_path / "link.txt")


def mutated(text, rng):
    pieces = re.findall(r"\w+|\W", text)
    strays = [
        '"',
        "\n",
        "\n\n",
        " ",
        "\t",
        ",",
        ";",
        "|",
        "#",
        "%",
        "*",
        "<",
        "{",
        "-1",
        "0",
        "é",
        "²",
    ]
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(pieces) + 1)
        stop = start + rng.choice([0, 1, 1, 1, 5, 1000])
        pieces[start:stop] = rng.choice([[], [rng.choice([*strays, "9" * 25, *pieces[:9]])]])
    return "".join(pieces)


@pytest.mark.parametrize("name", FILES)
def test_fuzzed_files_give_a_graph_or_a_message(tmp_path, name):
    rng = random.Random(name)
    for _ in range(int(os.environ.get("GEODESICA_FUZZ_RUNS", "20"))):
        path = saved(tmp_path, mutated(FILES[name], rng), name)
        with contextlib.suppress(InputError):
            options = rng.choice([{}, {"weight": "weight"}, {"directed": True, "mutual": True}])
            graph = read_with_account(path, **options).graph
            assert graph.labels.is_unique
            assert graph.indices.max(initial=0) < graph.node_count
