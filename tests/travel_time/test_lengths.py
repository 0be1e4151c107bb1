import networkx as nx
import numpy as np
import pandas as pd
import pytest

import geodesica
from tasks.support.errors import InputError
from tasks.travel_time.reading import read_metric

ASKED = "does not say how long its links are"


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "links.txt").write_text(text)
        return tmp_path / "links.txt"

    return save


@pytest.fixture
def city():
    """As OSMnx holds one: parallel roads, lists among the attributes, and a one-way street."""
    streets = nx.MultiDiGraph()
    streets.add_nodes_from((node, {"x": -47.0 + node / 100, "y": -22.8}) for node in (1, 2, 3))
    for start, end, time in [(1, 2, 3), (1, 2, 9), (2, 1, 3), (2, 3, 4), (3, 1, 5)]:
        streets.add_edge(start, end, osmid=[5, 6], length=100.0, speed_kph=30, travel_time=time)
    return streets


@pytest.mark.parametrize(
    ("text", "options", "length"),
    [
        ("from,to,minutes\na,b,7\n", {}, 7),
        ("from,to,minutes\na,b,7\n", {"meaning": "hops"}, 1),
        ("from,to,length,travel_time,lanes\na,b,900,7,2\n", {}, 7),
        ("from,to,length,travel_time\na,b,900,7\n", {"weight": "length"}, 900),
        ("from,to,weight,length_m,km_per_hour\na,b,2,7,50\n", {}, 7),
        ("from;to;Time (min)\na;b;1,5\n", {}, 1.5),
        ("p sp 2 2\na 1 2 7\na 2 1 7\n", {}, 7),
        ("a b 7\n", {"weight": "weight"}, 7),
        ("a b 7\n", {"meaning": "hops"}, 1),
        ("a b\n", {}, 1),
        ("Source,Target,Type,Id,Weight\na,b,Undirected,5,1.0\n", {}, 1),
        (",source,target\n0,a,b\n", {}, 1),
    ],
)
def test_lengths_that_are_plain(saved, text, options, length):
    metric = read_metric(saved(text), **options)
    assert metric.matrix()[0, 1] == length
    assert (metric.lengths == "hops") == (length == 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("source,target,Weight\na,b,7\n", ASKED),
        ("a b 7\n", ASKED),
        ("from,to,Fahrzeit\na,b,7\nb,c,gesperrt\n", ASKED),
        ("from,to,contact_time\na,b,7\n", ASKED),
        ("from,to,duration\na,b,00:07:00\n", ASKED),
        ("from,to,walk_time,drive_time\na,b,1,2\n", "'walk_time', 'drive_time'"),
        ("from,to,time\na,b,2020-01-01\n", ASKED),
        ("from,to,time\na,b,1200000000000\n", ASKED),
        ("from,to,travel_time\na,b,7 min\n", "not a plain number"),
        ("from,to,km\na,b,1\nb,c,closed\n", "line 3"),
        ("from,to,km\na,b,1\nb,c,\n", "is missing"),
        ("from,to,km\na,b,1e-200\n", "Change the unit"),
        ("from,to,km\na,b,1e200\n", "Change the unit"),
    ],
)
def test_doubtful_lengths_are_refused(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_metric(saved(text))


def test_commands_python_and_campaigns_share_the_rule(cli, saved, tmp_path):
    def campaign(file, **options):
        experiment = {"study": "embeddability", "graph": str(file), **options}
        return geodesica.run({"experiments": {"it": experiment}}, out=tmp_path / "out", serial=True)

    roads = saved("from,to,minutes\na,b,3\nb,c,4\na,c,7\n")
    assert "in 1 dimension" in cli("embeddable", roads).out
    assert "in 2 dimensions" in cli("embeddable", roads, "--hops").out
    assert geodesica.embeddability(roads).dimensions == 1
    table = campaign(roads, sweep={"hops": [False, True]})["it"]
    assert table[["lengths", "dimensions"]].to_numpy().tolist() == [["minutes", 1], ["hops", 2]]

    friends = saved("from,to,weight\na,b,3\n")
    assert ASKED in cli("mds", friends).err
    with pytest.raises(InputError, match=ASKED):
        geodesica.travel_time_map(friends)
    with pytest.raises(geodesica.IncompleteError):
        campaign(friends)
    assert ASKED in cli("status", tmp_path / "out").out


def test_an_osmnx_graph_keeps_its_times_and_one_way_streets(city, caplog):
    result = geodesica.travel_time_map(city, directed=True)
    assert "Taking 'travel_time'" in caplog.text
    assert "3 nodes, in travel_time" in repr(result)
    np.testing.assert_allclose(result.metric.matrix()[0], [0, 3, 6])
    assert result.draw().axes[0].get_title() == "On the ground"


def test_a_graph_read_without_its_lengths_is_not_mapped_in_hops_unasked(city):
    graph = geodesica.read_graph(city, directed=True)
    with pytest.raises(InputError, match="hops=True"):
        geodesica.travel_time_map(graph)
    with pytest.raises(InputError, match="already read"):
        geodesica.travel_time_map(graph, weight="length")
    assert geodesica.travel_time_map(graph, hops=True).metric.lengths == "hops"


def test_coordinates_may_be_a_data_frame(city):
    places = pd.DataFrame({"y": [4, 5, 6], "x": [7, 8, 9]}, pd.Index([3, 2, 1], name="osmid"))
    graph = geodesica.travel_time_map(city, coordinates=places).metric.graph
    assert graph.attributes["x"].tolist() == [9, 8, 7]


def test_centroids_survive_graphml(cli, data, tmp_path):
    roads = data / "roads/Goldcoast_network_2016_01.tntp.gz"
    cli("info", roads, "--graphml", tmp_path / "roads.graphml")
    assert read_metric(tmp_path / "roads.graphml").closed.sum() > 1000
