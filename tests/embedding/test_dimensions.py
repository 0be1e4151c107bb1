from functools import cache

import numpy as np
import pytest

from tasks.api.fit_report import fit_report
from tasks.api.graphs import remove_links
from tasks.embedding.embedder import choose_embedder
from tasks.embedding.hyperbolic import embed, sample_maps
from tasks.embedding.likelihood import ball
from tasks.embedding.placement import place_nodes
from tasks.figures.maps import draw_map
from tasks.geometry.alignment import align_maps
from tasks.geometry.map_files import map_table
from tasks.geometry.sides import largest_component_of, on_labels, sides
from tasks.graph.graph import Graph
from tasks.paths.map_methods import near_geodesic, near_segment
from tasks.sources.generate import generate_graph
from tasks.support.errors import InputError
from tasks.support.threads import limit_threads
from tests.embedding.graphs import SHAPES, from_igraph, link_probabilities


@cache
def generated(dim=4, nodes=600, **options):
    return generate_graph(nodes, dim=dim, **{"temperature": 0.4} | options)


@cache
def default_map():
    return embed(generated()[0], dim=4)


def agreement(found, truth):
    """The correlation of the cosines between the nodes of the largest component."""
    placed = np.all([side.placed for side in sides(largest_component_of(found)).values()], axis=0)
    both = [[side.direction[placed] for side in sides(each).values()] for each in (found, truth)]
    return np.corrcoef(*((each[0] @ each[-1].T).ravel() for each in both))[0, 1]


@pytest.mark.parametrize("missing", [0.0, 0.4])
def test_recovers_directions_temperature_and_the_complete_networks_links(missing):
    graph, truth = generated(3, 1000)
    found = embed(remove_links(graph, missing), dim=3, missing=missing)
    assert agreement(found, truth) > 0.85
    assert found.temperature == pytest.approx(0.4, abs=0.1)
    assert link_probabilities(found).sum() == pytest.approx(2 * graph.link_count, rel=0.15)
    assert np.linalg.norm(found.direction, axis=1) == pytest.approx(1)


@pytest.mark.parametrize("angle_agreement", [0, 1])
def test_recovers_both_sides_of_a_directed_graph(angle_agreement):
    graph, truth = generated(3, directed=True, angle_agreement=angle_agreement)
    assert agreement(embed(graph, dim=3), truth) > 0.75


@pytest.mark.slow
@pytest.mark.parametrize("dim", [2, 3, 5])
def test_auto_finds_the_dimension(dim):
    assert abs(embed(generated(dim, 1500)[0], dim="auto").dim - dim) <= 1


def test_auto_keeps_the_disk_for_a_graph_too_small_to_test():
    assert embed(from_igraph(SHAPES["clique"]), dim="auto").dim == 2
    assert embed(Graph.from_links(3, [], []), dim="auto").dim == 2


def test_the_seed_alone_decides_the_map(monkeypatch):
    monkeypatch.setattr(ball, "BLOCKS_PER_THREAD", 5)
    with limit_threads(3):
        shared = embed(generated()[0], dim=4)
    assert map_table(shared).equals(map_table(default_map()))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("dim", "directed"), [(3, True), (16, False)])
@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gets_a_finite_map_that_favours_its_links(shape, dim, directed):
    graph = from_igraph(SHAPES[shape], directed)
    found = embed(graph, dim=dim)
    for side in sides(found).values():
        assert np.isfinite(side.r + side.direction.sum(axis=1) + side.uncertainty).all()
        assert (side.r >= 0).all()
    chance = link_probabilities(found)
    assert chance[graph.links()].mean() > chance.mean()


def test_draws_scatter_as_the_uncertainty_says():
    best, drawn = default_map(), sample_maps(generated()[0], dim=4, chains=1, samples=4)
    scatter = np.mean(
        [np.linalg.norm(each.direction - best.direction, axis=1) for each in drawn], 0
    )
    assert 0.5 < np.median(scatter / best.uncertainty) < 2


def test_new_nodes_go_where_a_whole_embedding_has_them_and_old_ones_stay():
    graph, whole = generated()[0], default_map()
    grown = place_nodes(on_labels(whole, graph.labels[:540]), graph)
    np.testing.assert_array_equal(grown.direction[:540], whole.direction[:540])
    moved = np.linalg.norm(grown.direction - whole.direction, axis=1)[540:]
    assert np.nanmedian(moved) < 0.15
    assert np.nanmedian(np.abs(grown.r - whole.r)[540:]) < 0.2


def test_the_nodes_nearest_a_geodesic_lie_on_short_paths():
    graph, found = generated()[0], default_map()
    hops = np.array(graph.to_igraph().distances())
    for near in near_geodesic, near_segment:
        detours = []
        for source, target in graph.largest_component()[:40].reshape(-1, 2):
            best = np.argsort(-near(found, source, target))[:5]
            detours.append(hops[source, best] + hops[best, target] - hops[source, target])
        assert np.mean(detours) < 0.6


def test_the_fit_report_tests_the_dimension_of_its_map():
    report = fit_report(generated()[0], default_map(), held_out=0.5, samples=2)
    assert (report.verdict, report.summary.dim[0]) == ("geometric", 4)
    degree = report.structure.set_index("measure").loc["degree"]
    assert degree.model == pytest.approx(degree.observed, rel=0.3)


def test_an_embedder_block_takes_the_dimension():
    assert choose_embedder({"dim": 3}).embed(from_igraph(SHAPES["ring"]), 0.0, 0).dim == 3


@pytest.mark.parametrize(
    "use",
    [
        draw_map,
        lambda found: found.theta,
        lambda found: align_maps(found, found),
        lambda found: embed(generated()[0], start=found),
    ],
)
def test_what_needs_the_disk_says_so(use):
    with pytest.raises(InputError, match=r"disk.*4 dimensions"):
        use(default_map())


@pytest.mark.parametrize("dim", [1, 17, 2.5, "many", True])
def test_a_bad_dimension_is_named(dim):
    with pytest.raises(InputError, match=r"dim: .*from 2.*to 16"):
        embed(generated()[0], dim=dim)
