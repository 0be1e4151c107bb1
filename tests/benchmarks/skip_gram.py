"""Node2Vec and DeepWalk beside gensim, PecanPy and fastnode2vec, on one core.

python -m tests.benchmarks.skip_gram GRAPH [--seeds 3] [--peers gensim,pecanpy,fastnode2vec]

Half the links are hidden, and all get the largest component and our default settings. Times run
from the graph in memory to the vectors, without compiling. gensim trains on our walks.
"ours, repeated" takes as many steps on one walk from each node, without subsampling. A seeded
fastnode2vec does much the same, as it seeds its walks anew for each batch; the peer "unseeded" is
fastnode2vec without a seed.
"""

import argparse

import numpy as np

from tasks.embedding.vectors import TRAININGS
from tasks.graph.damage import thin_links
from tasks.io.read import read_graph
from tasks.paths.evaluation import draw_pair
from tasks.paths.map_methods import near_line
from tasks.paths.trials import draw_trials
from tasks.support.ranking import auc, precision_at
from tasks.support.threads import limit_threads
from tests.benchmarks.timing import timed
from tests.embedding.word2vec import gensim_settings, gensim_vectors


def pecanpy_vectors(graph, training, seed):
    from gensim.models import Word2Vec
    from pecanpy.pecanpy import FirstOrderUnweighted

    # Its own `embed` cannot pass these settings on to gensim.
    walker = FirstOrderUnweighted(workers=1, random_state=seed)
    walker.indptr, walker.indices = graph.indptr.astype("u4"), graph.indices.astype("u4")
    walker.data = np.ones(len(graph.indices), "f4")
    walker.set_node_ids(names := [str(node) for node in range(graph.node_count)])
    walks = walker.simulate_walks(training.walks, training.length - 1)
    return Word2Vec(walks, **gensim_settings(training, seed)).wv[names]


def fastnode2vec_vectors(graph, training, seed):
    from fastnode2vec import Graph, Node2Vec

    names = np.arange(graph.node_count).astype(str)
    links = names[np.column_stack(graph.links())].tolist()
    model = Node2Vec(
        Graph(links, directed=False, weighted=False, verbose=False),
        dim=training.dimensions,
        walk_length=training.length,
        window=training.window,
        seed=seed,
        alpha=training.learning_rate,
        negative=training.negatives,
        hs=int(training.hierarchical),
    )
    model.train(epochs=training.walks, verbose=False)
    return model.wv[names.tolist()]


def repeated_vectors(graph, training, seed):
    changes = {"walks": 1, "epochs": training.walks, "subsampling": 0}
    return training.model_copy(update=changes).embed(graph, seed)


TRAINERS = {
    "ours": lambda graph, training, seed: training.embed(graph, seed),
    "ours, repeated": repeated_vectors,
    "gensim": gensim_vectors,
    "pecanpy": pecanpy_vectors,
    "fastnode2vec": fastnode2vec_vectors,
    "unseeded": lambda graph, training, _: fastnode2vec_vectors(graph, training, None),
}


def judge_for(full, observed, core):
    """A function from the core's vectors to precision by each readout, and held-out AUC."""
    trials = draw_trials(full, seed=1)
    pairs = [draw_pair(item, trials, core, 0.05, 1) for item in range(400)]
    linked, seen = (each.subgraph(core).to_scipy(weighted=False) for each in (full, observed))
    hidden = np.array((linked - seen).nonzero())
    unlinked = np.random.default_rng(0).integers(len(core), size=(2, 20_000))
    unlinked = unlinked[:, (linked[*unlinked] == 0) & (unlinked[0] != unlinked[1])]

    def precision(readout, vectors):
        found = []
        for pair in pairs:
            ends, true = np.searchsorted(core, [pair["source"], pair["target"]]), pair["node"]
            scores = np.full(full.node_count, np.nan)
            scores[core] = readout(vectors, *ends)
            scores[core[ends]] = np.nan
            found.append(precision_at(len(true), scores[true], np.delete(scores, true)))
        return np.mean(found)

    def judge(vectors):
        unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        return {
            "segment": precision(near_line, vectors),
            "unit-segment": precision(near_line, unit),
            "cosine": precision(lambda unit, a, b: unit @ (unit[a] + unit[b]), unit),
            "AUC": auc(*((unit[a] * unit[b]).sum(axis=1) for a, b in (hidden, unlinked))),
        }

    return judge


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graph")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--peers", default="gensim")
    parser.add_argument("--methods", default=",".join(TRAININGS))
    parser.add_argument("--walks", type=int)
    parser.add_argument("--subsampling", type=float, default=0)
    given = parser.parse_args()
    full = read_graph(given.graph)
    observed = thin_links(full, 0.5, 1)
    core = observed.largest_component()
    graph, judge = observed.subgraph(core), judge_for(full, observed, core)
    for method in given.methods.split(","):
        kind = TRAININGS[method]
        walks = kind(walks=given.walks).walks_among(len(core))
        training, seconds = kind(walks=walks, subsampling=given.subsampling), {}
        for name in ["ours", "ours, repeated", *filter(None, given.peers.split(","))]:
            TRAINERS[name](graph, kind(walks=1, length=3), 0)
            # PecanPy compiles its walker again at every call.
            fixed = timed(TRAINERS[name], graph, kind(walks=1, length=3), 0)[1]
            runs = [timed(TRAINERS[name], graph, training, seed) for seed in range(given.seeds)]
            seconds[name] = np.mean([each for _, each in runs]) - fixed * (name == "pecanpy")
            print(f"{method}, {name}: {seconds[name]:.2f} s", end=", ")
            print(f"{seconds[name] / seconds['ours']:.1f} times ours")
            scores = [judge(vectors) for vectors, _ in runs]
            for measure in scores[0]:
                values = [each[measure] for each in scores]
                print(f"  {measure} {np.mean(values):.3f} ({min(values):.3f} to {max(values):.3f})")


if __name__ == "__main__":
    with limit_threads(1):
        main()
