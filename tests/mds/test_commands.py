import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist

from tasks.errors import InputError
from tasks.graph.generators.lattice import Lattice
from tasks.mds.coordinates_file import with_coordinates
from tasks.mds.embeddability import embeddability
from tasks.mds.geography import facing, ground_positions
from tasks.mds.travel_time import travel_time_map
from tests.mds.networks import path


@pytest.fixture
def roads(tmp_path):
    file = tmp_path / "roads.csv"
    file.write_text("from,to,minutes\na,b,3\nb,a,5\nb,a,9\nb,c,4\nc,b,4\nc,d,0\nd,c,0\ny,z,1\n")
    return file


@pytest.mark.parametrize(("flags", "first"), [((), 3), (("--directed",), 4)])
def test_roads_as_they_come(cli, roads, tmp_path, flags, first):
    done = cli("mds", roads, "--weight", "minutes", "--out", tmp_path / "map.csv", *flags)
    table = pd.read_csv(tmp_path / "map.csv")
    assert list(table) == ["node", "x1", "x2", "distortion"]
    assert table["node"].tolist() == list("abcdyz")
    assert table.set_index("node").loc[["y", "z"]].isna().all(axis=None)
    expected = [first, first + 4, first + 4, 4, 4, 0]
    np.testing.assert_allclose(pdist(table[["x1", "x2"]][:4]), expected, atol=1e-9)
    assert "Left out 2 nodes outside the largest component: y, z" in done.err
    assert ("differ by" in done.err) == bool(flags)


@pytest.mark.parametrize("options", [("--dim", 1), ("--dim", 3, "--method", "hyperbolic")])
def test_the_map_is_drawn(cli, roads, tmp_path, options):
    places = tmp_path / "places.csv"
    places.write_text(
        "id,Lat,Lon\n" + "".join(f"{n},{i},{i % 2}\n" for i, n in enumerate("abcdyz"))
    )
    done = cli("mds", roads, "--coordinates", places, "--plot", tmp_path / "map.svg", *options)
    assert done.status == 0
    assert ("curvature" in done.out) == ("hyperbolic" in options)
    assert "On the ground" in (tmp_path / "map.svg").read_text()


@pytest.mark.parametrize(
    ("text", "flags", "length"),
    [
        ("from,to,minutes\na,b,7\n", (), 7),
        ("from,to,minutes\na,b,7\n", ("--hops",), 1),
        ("from,to,length,travel_time,lanes\na,b,900,7,2\n", (), 7),
        ("from,to,length,travel_time\na,b,900,7\n", ("--weight", "length"), 900),
        ("source,target,Weight\na,b,7\n", (), 7),
        ("a b 7\n", (), 7),
        ("u,v,w\na,b,7\n", ("--header",), 7),
        ("from;to;Time (min)\na;b;1,5\n", (), 1.5),
        ("from,to,time\na,b,2020-01-01\n", (), 1),
        ("p sp 2 2\na 1 2 7\na 2 1 7\n", (), 7),
        ("source,target,score\na,b,7\n", (), 1),
    ],
)
def test_a_file_keeps_its_lengths_unasked(cli, tmp_path, text, flags, length):
    (tmp_path / "links.txt").write_text(text)
    done = cli("mds", tmp_path / "links.txt", "--out", tmp_path / "map.csv", *flags)
    assert np.ptp(pd.read_csv(tmp_path / "map.csv")["x1"]) == pytest.approx(length)
    assert ("in hops" in done.err) == (length == 1)


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        ("from,to,car_time,bus_time\na,b,1,2\n", (), "several lengths"),
        ("from,to,km\na,b,1\n", ("--hops", "--weight", "km"), "not both"),
        ("from,to,km\na,b,1e-200\n", (), "Change the unit"),
        ("from,to,km\na,b,1\nb,c,closed\n", (), "line 3"),
        ("a b 1200000000\nb c 1300000000\n", (), "may hold dates"),
        ("from,to,km\na,b,1e200\n", (), "Change the unit"),
    ],
)
@pytest.mark.parametrize("command", ["mds", "embeddable"])
def test_unusable_lengths_are_explained(cli, tmp_path, command, text, flags, message):
    (tmp_path / "links.csv").write_text(text)
    done = cli(command, tmp_path / "links.csv", *flags)
    assert done.status == 1
    assert message in done.err


def test_a_networkx_graph_keeps_its_weights():
    triangle = nx.Graph()
    triangle.add_weighted_edges_from([(0, 1, 3), (1, 2, 4), (0, 2, 7)])
    assert embeddability(triangle).dimensions == 1
    table = travel_time_map(triangle).table()
    np.testing.assert_allclose(pdist(table[["x1"]]), [3, 7, 4])
    assert not table["x2"].any()


def test_embeddable_prints_a_verdict_and_a_witness(cli, tmp_path):
    (tmp_path / "star.txt").write_text("hub a\nhub b\nhub c\n")
    done = cli("embeddable", tmp_path / "star.txt", "--out", tmp_path / "spectrum.csv")
    assert done.out.startswith("Not embeddable")
    assert "hub" in done.out
    spectrum = pd.read_csv(tmp_path / "spectrum.csv")["eigenvalue"]
    np.testing.assert_allclose(spectrum, [2, 2, 0, -0.25], atol=1e-12)


@pytest.mark.parametrize(
    "text",
    ["0 5 7\n1 6 8\n", "node\tX\tY\t;\n1\t6\t8\t;\n0\t5\t7\t;\n", "n,lat,lon\n0,7,5\n1,8,6\n"],
)
def test_coordinate_files_agree(tmp_path, text):
    (tmp_path / "nodes.txt").write_text(text)
    graph = with_coordinates(path([1]), tmp_path / "nodes.txt")
    assert ground_positions(graph).tolist() == [[5, 7], [6, 8]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("node,x,y\n0,5,7\n", "no row for node '1'"),
        ("node,x,y\n0,5,7\n1,east,8\n", "line 3"),
        ("node,x,y\n0,5,7\n1,6,8\n1,6,9\n", "two places"),
    ],
)
def test_bad_coordinates_are_explained(tmp_path, text, message):
    (tmp_path / "nodes.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        with_coordinates(path([1]), tmp_path / "nodes.csv")


def test_a_mirrored_map_is_turned_to_face_the_ground():
    ground = ground_positions(Lattice(side=4).generate(0))
    centred = ground - ground.mean(axis=0)
    np.testing.assert_allclose(facing(centred @ [[0.6, 0.8], [0.8, -0.6]], ground), centred)
