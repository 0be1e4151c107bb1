from pathlib import Path

import numpy as np
import pytest

from tasks.api.graphs import link_table
from tasks.geometry.hyperbolic import angle_between, random_directions
from tasks.geometry.map_files import load_map
from tasks.geometry.map_import import import_map
from tasks.io.read import read_graph
from tasks.sources.generate import generate_graph
from tasks.support.errors import InputError

BETA, MU = 2.5, 0.03


@pytest.fixture(scope="module")
def generated():
    return generate_graph(1500, temperature=0.3)


def write(path, *columns, top=""):
    path.write_text(
        top + "".join("  ".join(map(str, row)) + "\n" for row in zip(*columns, strict=True))
    )
    return path


def circle_model(nodes=3000):
    random = np.random.default_rng(0)
    return range(nodes), 1 + random.pareto(2, nodes), random.uniform(0, 2 * np.pi, nodes)


def test_hidden_degrees_keep_the_circle_models_probabilities(tmp_path):
    nodes, kappa, theta = circle_model()
    theta[1] = theta[0] + 0.0004
    path = write(tmp_path / "net_coordinates.txt", nodes, kappa, theta)
    with pytest.raises(InputError, match="beta=B"):
        load_map(path)
    arc = 0.0004 * len(nodes) / (2 * np.pi)
    expected = 1 / (1 + (arc / (MU * kappa[0] * kappa[1])) ** BETA)
    given = import_map(path, beta=BETA, mu=MU)
    (tmp_path / "net_parameters.txt").write_text(f" 3000  {BETA}  {MU}\n")
    for found in given, load_map(path):
        assert link_table(found, [(0, 1)]).probability[0] == pytest.approx(expected, rel=1e-3)


def test_mercator_files_bring_their_parameters(tmp_path):
    top = "# Parameters\n#   - beta:   2.5\n#   - radius_H2:   12.5\n"
    top += "#   Vertex   Inf.Kappa   Inf.Theta   Inf.Hyp.Rad. \n"
    path = write(tmp_path / "x.inf_coord", "abc", [9, 2, 1], [0.5, 1, 6], [8, 11, 12.5], top=top)
    found = load_map(path)
    assert (found.radius, found.temperature) == (12.5, 0.4)
    assert (list(found.r), list(found.theta)) == ([8, 11, 12.5], [0.5, 1, 6])


@pytest.mark.parametrize("top", ["", "Node R Theta\n", "# id radius angle\n"])
def test_radii_give_distances_and_with_a_graph_the_parameters(tmp_path, generated, top):
    graph, truth = generated
    path = write(tmp_path / "map.txt", truth.labels, truth.r, truth.theta, top=top)
    alone = link_table(load_map(path), [(3, 4)])
    assert alone.distance[0] == truth.distance(3, 4)
    assert np.isnan(alone.probability[0])
    fitted = load_map(path, graph)
    assert fitted.radius == pytest.approx(truth.radius, abs=0.1)
    assert fitted.temperature == pytest.approx(0.3, abs=0.02)


def test_what_is_ambiguous_is_asked_about(tmp_path):
    path = write(tmp_path / "few.txt", "abc", [1, 2, 3], [10.5, 90, 300])
    with pytest.raises(InputError, match="radii or hidden degrees"):
        load_map(path)
    with pytest.raises(InputError, match=r"line 2.*degrees=True"):
        import_map(path, layout="r")
    assert import_map(path, layout="r", degrees=True).theta[1] == np.pi / 2


def test_an_edge_list_is_not_taken_for_a_map(tmp_path):
    with pytest.raises(InputError, match="not a map"):
        load_map(write(tmp_path / "links.txt", range(50), range(1, 51), [1] * 50))


@pytest.mark.slow
def test_published_maps_expect_about_as_many_links_as_their_graphs_have(data):
    from tasks.api.graphs import sample_graph

    for coordinates, links in [
        ("formats/openflights_usa.inf_coord", "formats/openflights_usa.edges.gz"),
        (
            "internet/hyperbolic-map/Internet_coordinates.txt.gz",
            "internet/hyperbolic-map/Internet_edgelist.txt.gz",
        ),
    ]:
        drawn = sample_graph(data / coordinates)
        assert drawn.link_count == pytest.approx(read_graph(data / links).link_count, rel=0.1)


def mean_degree(network_map):
    nodes = np.arange(len(network_map.labels))
    return np.triu(network_map.link_probability(nodes[:, None], nodes), 1).sum() * 2 / len(nodes)


def test_mercators_law_below_beta_1_is_kept(tmp_path):
    path = Path(__file__).parent / "samples" / "beta0.8.inf_coord"
    nodes, kappa, theta, _ = np.loadtxt(path).T
    arcs = angle_between(theta[:, None], theta) * len(nodes) / (2 * np.pi)
    mu = 0.0037417135913311197
    theirs = np.triu(1 / (1 + arcs**0.8 / (mu * np.outer(kappa, kappa))), 1)
    bare = write(tmp_path / "bare.txt", nodes.astype(int), kappa, theta)
    for found in load_map(path), import_map(bare, beta=0.8, mu=mu):
        assert mean_degree(found) == pytest.approx(5.6, abs=0.1)
        pairs = np.nonzero(theirs)
        # An arc exceeds its chord by at most pi / 2.
        error = np.abs(np.log(found.link_probability(*pairs) / theirs[pairs]))
        assert error.max() < 0.8 * np.log(np.pi / 2)
    with pytest.raises(InputError, match="need mu"):
        import_map(bare, beta=0.8)
    with pytest.raises(InputError, match="degrees alone"):
        import_map(bare, beta=0.01, mu=mu)


def test_d_mercators_files_keep_their_dimension_and_their_law(tmp_path):
    nodes, kappa, _ = circle_model(600)
    direction, size = random_directions(600, 3, np.random.default_rng(1)), np.sqrt(600 / 4 / np.pi)
    top = "# Parameters\n#   - beta:   5\n#   - mu:  0.3\n#   - radius_H^D+1   7\n"
    top += "#   Vertex  Inf.Kappa  Inf.Hyp.Rad   Inf.Pos.1   Inf.Pos.2   Inf.Pos.3 \n"
    columns = nodes, kappa, 7 - np.log(kappa), *(size * direction.T)
    found = load_map(write(tmp_path / "x.inf_coord", *columns, top=top))
    arcs = size * np.arccos(np.clip(direction @ direction.T, -1, 1))
    theirs = 1 / (1 + (arcs / np.sqrt(0.3 * np.outer(kappa, kappa))) ** 5)
    assert (found.dim, found.temperature) == (3, 0.4)
    every = np.arange(600)
    error = np.abs(found.link_probability(every[:, None], every) - theirs)
    assert error.sum() < 0.05 * theirs.sum()
    assert mean_degree(found) == pytest.approx(np.triu(theirs, 1).sum() / 300, rel=0.02)
