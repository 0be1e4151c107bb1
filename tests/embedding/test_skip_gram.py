import heapq
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist
from scipy.special import expit

import geodesica
from tasks.embedding import skip_gram_kernel as fast
from tasks.embedding.likelihood.lanes import aligned_rows
from tasks.embedding.skip_gram import output_halves, questions_for
from tasks.embedding.vectors import TRAININGS, embed_walks
from tasks.graph.graph import Graph
from tasks.paths.ranking import fit_method
from tasks.support.errors import InputError
from tasks.support.threads import limit_threads

QUICK = {"dimensions": 8, "walks": 20, "length": 30, "window": 4}
CLIQUE = np.array(np.triu_indices(15, 1))
# An island of two nodes, two joined cliques, and a node without links.
CLIQUES = Graph.from_links(33, *np.hstack([CLIQUE + 2, CLIQUE + 17, [[2, 0], [17, 1]]]))


def slow_train(inputs, outputs, visits, questions, noise, negatives):
    at_once = min(fast.MOST_AT_ONCE, fast.MOST_NOISE_AT_ONCE // max(negatives, 1))
    drawn = visits.noise_start
    for visit in visits.chosen:
        node, rate = visits.nodes[visit], visits.rates[visit]
        window = [
            visits.nodes[at] for at in range(visits.first[visit], visits.end[visit]) if at != visit
        ]
        parts = -(-len(window) // at_once)
        for part in range(parts):
            others = window[len(window) * part // parts : len(window) * (part + 1) // parts]
            asked = [
                (questions.rows[each], questions.answers[each], 1)
                for other in others
                for each in range(*questions.indptr[other : other + 2])
            ]
            draws = -(-negatives * len(others) // fast.NOISE_SHARING)
            for row in noise.take(range(drawn, drawn + draws), mode="wrap"):
                asked.append((row, 0, negatives * len(others) / draws))
            drawn += negatives
            vector, before = inputs[node].copy(), outputs.copy()
            steps = Counter()
            for row, answer, weight in asked:
                steps[row] += rate * weight * (answer - expit(vector @ before[row]))
            for row, wanted in steps.items():
                step = np.sign(wanted) * min(abs(wanted), fast.MOST_CHANGE / (vector @ vector))
                inputs[node] += step * before[row]
                outputs[row] += step * vector


@pytest.mark.parametrize(("hierarchical", "negatives"), [(False, 5), (True, 0), (True, 12)])
@pytest.mark.parametrize(("dimensions", "window"), [(3, 2), (40, 14)])
def test_the_kernel_takes_the_oracles_steps(hierarchical, negatives, dimensions, window):
    rng = np.random.default_rng(dimensions)
    questions = questions_for(rng.integers(1, 99, 25), hierarchical, negatives > 0)
    vectors = [aligned_rows(count, dimensions) for count in (25, questions.rows.max() + 2)]
    for each in vectors:
        each[:, :dimensions] = rng.normal(0, 0.6, (len(each), dimensions))
    vectors[1][-1] = 0
    walks = rng.integers(25, size=(4, 30), dtype=np.int32)
    walks[0, 1:] = -1
    windows = fast.draw_windows(walks, np.full(25, 0.9), window, rng)
    rates = np.linspace(0.06, 0.04, len(windows[0]), dtype=np.float32)
    visits = fast.Visits(*windows, rates, np.flatnonzero(windows[0] % 3), 1000)
    noise = rng.integers(25, size=32, dtype=np.uint32)
    expected = [each.astype(float) for each in vectors]
    slow_train(*expected, visits, questions, noise, negatives)
    fast.train(vectors[0], visits, vectors[1], questions, noise, float(negatives))
    for found, wanted in zip(vectors, expected, strict=True):
        assert found == pytest.approx(wanted, abs=1e-3)


def test_windows_stay_inside_their_walks():
    walks = np.arange(50, dtype=np.int32)[:, None].repeat(9, axis=1)
    nodes, first, end = fast.draw_windows(walks, np.full(50, 0.5), 4, np.random.default_rng(0))
    assert len(nodes) == pytest.approx(225, abs=30)
    assert (nodes[first] == nodes[end - 1]).all()
    assert (end - first).max() <= 9


@pytest.mark.parametrize("method", TRAININGS)
def test_the_halves_share_out_every_question_and_all_the_noise(method):
    rng, training = np.random.default_rng(0), TRAININGS[method]()
    counts = rng.integers(1, 500, 41)
    whole, halves = (
        questions_for(counts, training.hierarchical, True),
        output_halves(counts, training, rng),
    )
    assert np.array_equal(sum(half.questions.indptr for half in halves), whole.indptr)
    assert sum(len(half.outputs) - 1 for half in halves) == whole.rows.max() + 1
    noise = np.concatenate([np.bincount(h.noise) / len(h.noise) * h.negatives for h in halves])
    assert np.sort(noise) == pytest.approx(np.sort(5 * counts**0.75 / sum(counts**0.75)), abs=1e-3)


def test_the_softmax_is_a_distribution_with_the_shortest_codes():
    rng = np.random.default_rng(0)
    counts = rng.integers(1, 500, 40)
    indptr, rows, answers = questions_for(counts, True, False)
    yes = rng.random(39)[rows]
    assert np.multiply.reduceat(np.where(answers, yes, 1 - yes), indptr[:-1]).sum() == (
        pytest.approx(1)
    )
    heap, least = sorted(counts), 0
    while len(heap) > 1:
        least += (merged := heapq.heappop(heap) + heapq.heappop(heap))
        heapq.heappush(heap, merged)
    assert counts @ np.diff(indptr) == least


@pytest.mark.parametrize("method", TRAININGS)
def test_cliques_come_apart_and_the_seed_fixes_the_result(method):
    points = embed_walks(CLIQUES, method, **QUICK)
    assert np.isnan(points).any(axis=1).tolist() == [False] * 32 + [True]
    apart = np.linalg.norm(points[2:32, None] - points[2:32], axis=2)
    assert apart[:15, 15:].mean() > 2 * apart[:15, :15].mean()
    for threads in (1, 3):
        with limit_threads(threads):
            assert np.array_equal(points, embed_walks(CLIQUES, method, **QUICK), equal_nan=True)
    for change in ({"seed": 1}, {"epochs": 2}, {"subsampling": 0.001}):
        assert not np.allclose(points[:32], embed_walks(CLIQUES, method, **QUICK, **change)[:32])


@pytest.mark.parametrize("dimensions", [2, 64])
def test_a_wide_window_at_the_highest_rate_does_not_diverge(dimensions):
    graph, _ = geodesica.generate_graph(500, seed=1)
    options = {"walks": 2, "length": 80, "window": 40, "negatives": 20, "learning_rate": 0.2}
    points = embed_walks(graph, "deepwalk", dimensions=dimensions, **options)
    assert np.linalg.norm(points[graph.degrees > 0], axis=1).max() < 15


def test_weights_alone_can_make_the_groups():
    first, second = np.triu_indices(30, 1)
    weights = np.where(first // 15 == second // 15, 50.0, 1.0)
    points = embed_walks(Graph.from_links(30, first, second, weights=weights), **QUICK)
    assert pdist(points)[weights == 1].mean() > 2 * pdist(points)[weights > 1].mean()


def test_a_link_of_no_weight_is_not_walked_and_a_negative_one_is_refused():
    points = embed_walks(Graph.from_links(3, [0, 1], [1, 2], weights=[1, 0]), **QUICK)
    assert np.isnan(points[:, 0]).tolist() == [False, False, True]
    with pytest.raises(InputError, match="-2"):
        embed_walks(Graph.from_links(3, [0, 1], [1, 2], weights=[1, -2]))


@pytest.mark.parametrize("method", TRAININGS)
def test_sources_and_sinks_of_a_directed_graph_get_vectors(method):
    chain = Graph.from_links(4, [0, 1, 2], [1, 2, 3], directed=True)
    assert np.isfinite(embed_walks(chain, method)).all()


@pytest.mark.parametrize("options", [{"negatives": 0}, {"negatives": 200}, {"subsampling": 1e-12}])
def test_one_link_gets_vectors_even_if_a_half_has_nothing_to_learn(options):
    assert np.isfinite(embed_walks(Graph.from_links(2, [0], [1]), "deepwalk", **options)).all()


@pytest.mark.parametrize("readout", ["segment", "unit-segment", "cosine"])
def test_each_readout_ranks_the_pairs_own_clique_first(readout):
    scores = fit_method({"name": "deepwalk", "readout": readout, **QUICK}, CLIQUES)(4, 5)
    assert np.isnan(scores[[0, 1, 32]]).all()
    assert scores[6:17].min() > scores[18:32].max()


def test_the_command_saves_the_functions_vectors(cli, tmp_path):
    edges, out = tmp_path / "links.csv", tmp_path / "vectors.csv"
    edges.write_text("source,target,calls\nAda,Bo,3\nBo,Cy,1\nCy,Ada,9\nCy,Di,2\n")
    given = ("--weight", "calls", "--directed", "--dim", 5, "--q", 0.5, "--epochs", 2, "--seed", 3)
    assert cli("embed", edges, "--method", "Node2Vec", "--out", out, *given).status == 0
    graph = geodesica.read_graph(edges, weight="calls", directed=True)
    expected = geodesica.node_vectors(graph, dimensions=5, q=0.5, epochs=2, seed=3)
    assert list(expected) == ["node", "x1", "x2", "x3", "x4", "x5"]
    pd.testing.assert_frame_equal(pd.read_csv(out), expected, check_dtype=False)


@pytest.mark.parametrize(
    ("given", "named"),
    [
        (["--epochs", 2], "--epochs"),
        (["--method", "deepwalk", "--missing", 0.5], "--missing"),
        (["--method", "deepwalk", "--q", 2], "q"),
        (["--method", "node2vec", "--dim", "auto"], "auto"),
        (["--method", "node2vec", "--out", "vectors.graphml"], "vectors.graphml"),
        (["--method", "nod2vec"], "node2vec"),
    ],
)
def test_the_command_refuses_what_the_method_cannot_use(cli, tmp_path, given, named):
    (tmp_path / "links.txt").write_text("1 2\n2 3\n")
    outcome = cli("embed", tmp_path / "links.txt", *given)
    assert outcome.status == 1
    assert named in outcome.err


@pytest.mark.slow
@pytest.mark.parametrize("method", TRAININGS)
def test_the_vectors_lie_as_gensims_do(method):
    pytest.importorskip("gensim", reason="gensim has no build for this Python")
    from tests.embedding.word2vec import gensim_vectors

    graph, _ = geodesica.generate_graph(150, seed=1)
    graph, training = graph.subgraph(graph.largest_component()), TRAININGS[method](dimensions=32)
    theirs, again = (pdist(gensim_vectors(graph, training, seed), "cosine") for seed in (0, 1))
    ours = pdist(training.embed(graph, 1), "cosine")
    assert np.corrcoef(ours, theirs)[0, 1] > np.corrcoef(again, theirs)[0, 1] - 0.03
