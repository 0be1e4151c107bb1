"""Travel-time maps against their peers, in CPU time on one thread.

python -m tests.benchmarks.mds [classical] [stress] [landmark] [new-york]

Needs GEODESICA_DATA; `stress` needs scikit-learn, and `new-york` NetworKit.
"""

import os
import resource
import sys
from pathlib import Path

import numpy as np
from scipy.linalg import orthogonal_procrustes
from scipy.optimize import least_squares
from threadpoolctl import threadpool_limits

from tasks.io.read import read_graph
from tasks.support.threads import limit_threads
from tasks.travel_time.layout import Layout, measure
from tasks.travel_time.methods import fit_layout
from tasks.travel_time.metric import path_metric
from tests.benchmarks.timing import timed


def roads(name, **options):
    return read_graph(Path(os.environ["GEODESICA_DATA"]) / "roads" / name, **options)


def ours(graph, method, **options):
    return timed(lambda: fit_layout(path_metric(graph), method, **options), repeats=3)


def classical():
    import networkx as nx

    graph = roads("campinas_osmnx.graphml.gz", weight="length")
    network = nx.from_scipy_sparse_array(graph.to_scipy(weighted=True))

    def recipe():
        squares = nx.floyd_warshall_numpy(network) ** 2
        centring = np.eye(len(squares)) - 1 / len(squares)
        values, vectors = np.linalg.eig(-0.5 * centring @ squares @ centring)
        top = np.argsort(-values.real)[:2]
        return vectors.real[:, top] * np.sqrt(values.real[top])

    (layout, seconds), (points, peer) = ours(graph, "classical"), timed(recipe)
    turned = points @ orthogonal_procrustes(points, layout.points)[0]
    gap = np.abs(turned - layout.points).max() / np.abs(points).max()
    print(f"classical, Campinas: {seconds:.3f} s; Floyd-Warshall and eig {peer:.1f} s")
    print(f"  {peer / seconds:.0f} times faster; the maps differ by {gap:.1e} of their size")


def stress():
    from sklearn.manifold import MDS

    graph = roads("campinas_osmnx.graphml.gz", weight="length")
    metric = path_metric(graph)
    layout, seconds = ours(graph, "stress")
    print(f"stress, Campinas: {measure(metric, layout).stress:.5f} in {seconds:.3f} s")
    distances = metric.matrix()
    distances = (distances + distances.T) / 2
    for start in ("random", "classical_mds"):
        smacof = MDS(metric="precomputed", init=start, n_init=1, random_state=0)
        points, peer = timed(smacof.fit_transform, distances)
        reached = measure(metric, Layout(points)).stress
        print(
            f"  scikit-learn, given the distances, {start} start: "
            f"{reached:.5f} in {peer:.1f} s ({peer / seconds:.0f} times)"
        )


def landmark():
    graph = roads("Goldcoast_network_2016_01.tntp.gz", weight="free_flow_time")
    metric = path_metric(graph)
    exact, slow = timed(fit_layout, metric, "classical")
    print(f"classical, Gold Coast: {measure(metric, exact).stress:.4f} in {slow:.2f} s")
    for seed in range(3):
        layout, seconds = ours(graph, "landmark", seed=seed)
        print(f"  landmark, seed {seed}: {measure(metric, layout).stress:.4f} in {seconds:.3f} s")


def new_york():
    graph = roads("NY.gr.xz")
    metric = path_metric(graph)
    rng = np.random.default_rng(0)
    sources, targets = rng.choice(metric.size, 200), rng.choice(metric.size, (200, 500))
    true = np.concatenate([metric.rows(sources[[at]])[0, targets[at]] for at in range(200)])

    def report(name, points, seconds):
        # PivotMDS leaves its axes unscaled, so each map is also given its best scale on each axis.
        points = np.array(points)
        spans = (points[sources, None] - points[targets]).reshape(-1, 2)

        def errors(scales):
            return np.linalg.norm(spans * scales, axis=1) - true

        best = least_squares(errors, true.mean() / np.abs(spans).mean(axis=0), x_scale="jac").x
        given, scaled = (np.linalg.norm(errors(s)) / np.linalg.norm(true) for s in (1, best))
        print(f"{name}: {seconds:.2f} s, stress {given:.4g}, or {scaled:.4f} with the best scales")

    for method, landmarks in (("landmark", 20), ("landmark", None), ("stress", None)):
        layout, seconds = ours(graph, method, landmarks=landmarks)
        report(f"{method}, New York, {landmarks or 'default'} landmarks", layout.points, seconds)
        print(f"  peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB")

    import networkit

    networkit.setNumberOfThreads(1)
    networkit.setSeed(0, False)
    network = networkit.Graph(metric.size)
    network.addEdges(tuple(ends.astype(np.uint64) for ends in metric.graph.links()))
    for pivots in (10, 25, 50):
        peer = networkit.viz.PivotMDS(network, 2, pivots)
        seconds = timed(peer.run)[1]
        report(f"NetworKit PivotMDS, {pivots} pivots", peer.getCoordinates(), seconds)


if __name__ == "__main__":
    parts = {"new-york": new_york, "classical": classical, "stress": stress, "landmark": landmark}
    with threadpool_limits(1), limit_threads(1):
        for name in sys.argv[1:] or parts:
            parts[name]()
