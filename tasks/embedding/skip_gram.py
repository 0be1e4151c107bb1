"""Euclidean embeddings that word2vec learns from random walks: Node2Vec and DeepWalk."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tasks.embedding.walks import random_walks
from tasks.graph.graph import Graph
from tasks.support.randomness import derive_seed, stream

# gensim reads no more of a sentence than this.
LONGEST_WALK = 10_000
_NEGATIVE_SAMPLES = 5
# gensim's default, which skips some of the visits to a node that has over 0.26% of them all.
_SUBSAMPLING = 1e-3


@dataclass(frozen=True)
class _Corpus:
    """The same walks at every reading, made one round at a time to save memory."""

    graph: Graph
    walks: int
    length: int
    p: float
    q: float
    seed: int

    def rounds(self) -> Iterator[np.ndarray]:
        rng = stream(self.seed, "walks")
        for _ in range(self.walks):
            starts = rng.permutation(self.graph.node_count)
            yield random_walks(self.graph, starts, self.length, rng, p=self.p, q=self.q)

    def __iter__(self) -> Iterator[list[str]]:
        # Words are text, since gensim mistakes a number for a place in its vocabulary.
        words = np.array([str(node) for node in range(self.graph.node_count)], object)
        return (words[walk].tolist() for walks in self.rounds() for walk in walks)


def embed_walks(
    graph: Graph,
    *,
    dimensions: int,
    walks: int,
    length: int,
    window: int,
    hierarchical: bool,
    p: float = 1.0,
    q: float = 1.0,
    seed: int = 0,
) -> np.ndarray:
    """A row of coordinates for each node of an undirected graph, NaN outside the largest component.

    One pass of skip-gram, with hierarchical softmax (DeepWalk) or negative sampling (Node2Vec).
    It runs on one thread, since more would make the result differ from run to run.
    """
    from gensim.models import Word2Vec

    points = np.full((graph.node_count, dimensions), np.nan)
    if not graph.link_count:
        return points
    nodes = graph.largest_component()
    corpus = _Corpus(graph.subgraph(nodes), walks, length, p, q, seed)
    visits = np.zeros(len(nodes), np.int64)
    for each in corpus.rounds():
        visits += np.bincount(each.ravel("K"))
    model = Word2Vec(
        vector_size=dimensions,
        window=window,
        min_count=0,
        sample=_SUBSAMPLING,
        sg=1,
        hs=int(hierarchical),
        negative=0 if hierarchical else _NEGATIVE_SAMPLES,
        workers=1,
        seed=derive_seed(seed, "training") % 2**31,
    )
    model.build_vocab_from_freq({str(node): n for node, n in enumerate(visits.tolist())})
    model.train(corpus, total_words=int(visits.sum()), epochs=1)
    points[nodes[np.array(model.wv.index_to_key, int)]] = model.wv.vectors
    return points
