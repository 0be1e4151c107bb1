import re

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist

from tasks.figures.travel_time import facing
from tasks.sources.generate import Lattice
from tasks.support.errors import InputError
from tasks.travel_time.metric import path_metric
from tasks.travel_time.reading import ground_positions, with_coordinates
from tests.travel_time.networks import path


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
    assert re.search("2 nodes .*largest component", done.err)
    assert ": y, z" in done.err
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


def test_embeddable_prints_a_verdict_and_a_witness(cli, tmp_path):
    (tmp_path / "star.txt").write_text("hub a\nhub b\nhub c\n")
    done = cli("embeddable", tmp_path / "star.txt", "--out", tmp_path / "spectrum.csv")
    assert done.out.startswith("Not embeddable")
    assert "hub" in done.out
    spectrum = pd.read_csv(tmp_path / "spectrum.csv")["eigenvalue"]
    np.testing.assert_allclose(spectrum, [2, 2, 0, -0.25], atol=1e-12)


@pytest.mark.parametrize(
    "text",
    [
        "0 5 7\n1 6 8\n",
        "node\tX\tY\t;\n1\t6\t8\t;\n0\t5\t7\t;\n",
        "n,lat,lon\n0,7,5\n1,8,6\n",
        ",node,x,y\n0,1,6,8\n1,0,5,7\n",
        "x,y,node\n5,7,0\n6,8,1\n",
        "node;x;y\n0;5,0;7,0\n1;6,0;8,0\n",
    ],
)
def test_coordinate_files_agree(tmp_path, text):
    (tmp_path / "nodes.txt").write_text(text)
    graph = with_coordinates(path_metric(path([1])), tmp_path / "nodes.txt").graph
    assert ground_positions(graph).tolist() == [[5, 7], [6, 8]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("node,x,y\n0,5,7\n", "no row for node '1'"),
        ("node,x,y\n0,5,7\n1,east,8\n", "line 3"),
        ("node,x,y\n0,5,7\n1,6,8\n1,6,9\n", "two places"),
        ("node,x,y\n0,5,7\n1,,8\n", "line 3: a coordinate is missing"),
    ],
)
def test_bad_coordinates_are_explained(tmp_path, text, message):
    (tmp_path / "nodes.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        with_coordinates(path_metric(path([1])), tmp_path / "nodes.csv")


def test_a_mirrored_map_is_turned_to_face_the_ground():
    ground = ground_positions(Lattice(side=4).generate(0))
    centred = ground - ground.mean(axis=0)
    np.testing.assert_allclose(facing(centred @ [[0.6, 0.8], [0.8, -0.6]], ground), centred)
