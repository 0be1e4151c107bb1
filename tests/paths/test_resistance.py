import numpy as np
import pytest
from scipy.sparse.csgraph import laplacian

from tasks.graph.graph import Graph
from tasks.paths.link_methods import circuit_of
from tests.paths.oracles import random_graph

GRAPHS = {
    "hubs and islands": random_graph(150, 250, 0, skew=3),
    "dense": random_graph(60, 600, 0),
    "path": Graph.from_links(40, range(39), range(1, 40)),
}


@pytest.mark.parametrize("name", GRAPHS)
def test_commute_times_match_the_pseudoinverse_within_the_stated_error(name):
    graph, probes = GRAPHS[name], 1024
    inverse = np.linalg.pinv(laplacian(graph.to_scipy()).toarray(), 1e-10, hermitian=True)
    diagonal, circuit = np.diag(inverse), circuit_of(graph, probes, seed=0)
    # Errors along a path move together, so a standard error takes many seeds to measure.
    rough = np.array([circuit_of(graph, 4, seed).diagonal for seed in range(200)])
    errors = rough[:, graph.degrees > 0] / diagonal[graph.degrees > 0] - 1
    assert np.sqrt(np.mean(errors**2)) < np.sqrt(2 / 4)
    assert abs(errors.mean()) < 0.05

    core = graph.largest_component()
    a, b = core[[0, -1]]
    resistance = diagonal[:, None] + diagonal - 2 * inverse
    expected = graph.degrees[core].sum() * (resistance[a] + resistance[b])[core]
    found = circuit.commute_via(a, b)
    np.testing.assert_allclose(found[core], expected, rtol=4 * np.sqrt(2 / probes))
    assert np.isnan(np.delete(found, core)).all()
    # All of the error is the diagonal's.
    circuit.diagonal[:] = diagonal
    np.testing.assert_allclose(circuit.commute_via(a, b)[core], expected, rtol=1e-4)
