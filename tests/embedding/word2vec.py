"""gensim on our walks, as the reference for the skip-gram trainer."""

import numpy as np
from gensim.models import Word2Vec

from tasks.embedding.skip_gram import Corpus


class Sentences:
    def __init__(self, corpus):
        self.corpus = corpus
        # Words are text, since gensim mistakes a number for a place in its vocabulary.
        self.words = np.array([str(node) for node in range(corpus.graph.node_count)], object)

    def __iter__(self):
        for batch in self.corpus.batches:
            yield from self.words[self.corpus.walks(batch)].tolist()


def gensim_settings(training, seed):
    return {
        "vector_size": training.dimensions,
        "window": training.window,
        "alpha": training.learning_rate,
        "epochs": training.epochs,
        "negative": training.negatives,
        "hs": int(training.hierarchical),
        "sample": training.subsampling,
        "sg": 1,
        "min_count": 0,
        "workers": 1,
        "seed": seed,
    }


def gensim_vectors(graph, training, seed):
    """For a connected, undirected graph."""
    corpus = Corpus(graph, training, seed)
    counts = corpus.visit_counts()
    model = Word2Vec(**gensim_settings(training, seed))
    sentences = Sentences(corpus)
    model.build_vocab_from_freq(dict(zip(sentences.words, counts.tolist(), strict=True)))
    model.train(sentences, total_words=int(counts.sum()), epochs=training.epochs)
    return model.wv[sentences.words.tolist()].astype(float)
