"""Euclidean embeddings that skip-gram learns from random walks: Node2Vec and DeepWalk."""

import heapq
from typing import Any

import numpy as np

from tasks.embedding.likelihood.lanes import aligned_rows
from tasks.embedding.skip_gram_kernel import Questions, Visits, train
from tasks.embedding.vectors import LAST_RATE, Training
from tasks.embedding.walks import random_walks, running_weights
from tasks.graph.graph import Graph
from tasks.support.errors import InputError
from tasks.support.progress import tracked
from tasks.support.randomness import stream

# As in word2vec.
_NOISE_POWER = 0.75
_NOISE_PER_NODE = 16
_VISITS_PER_BATCH = 2**17


def learn_vectors(graph: Graph, training: Training, seed: int) -> np.ndarray:
    points = np.full((graph.node_count, training.dimensions), np.nan)
    if graph.weights is not None:
        graph = graph.keep_links(_walkable(graph))
    linked = np.union1d(*graph.links())
    if len(linked):
        points[linked] = _learn(Corpus(graph.subgraph(linked), training, seed), training, seed)
    return points


class Corpus:
    """The walks in batches, made again at each reading to save memory."""

    def __init__(self, graph: Graph, training: Training, seed: int) -> None:
        self.graph, self._training, self._seed = graph, training, seed
        self._running = running_weights(graph)
        self._order = stream(seed, "starts").permutation(graph.node_count)
        self._per_batch = _VISITS_PER_BATCH // training.length
        self.walk_count = graph.node_count * training.walks_among(graph.node_count)
        self.batches = range(0, self.walk_count, self._per_batch)

    def walks(self, batch: int) -> np.ndarray:
        numbers = np.arange(batch, min(batch + self._per_batch, self.walk_count))
        rng = stream(self._seed, "walks", batch)
        starts = rng.permutation(self._order[numbers % len(self._order)])
        length, bias = self._training.length, self._training.bias()
        return random_walks(self.graph, starts, length, rng, running=self._running, **bias)

    def visit_counts(self) -> np.ndarray:
        # The last entry takes the padding after dead ends.
        counts = np.zeros(self.graph.node_count + 1, np.int64)
        for batch in tracked(self.batches, "Walking"):
            np.add.at(counts, self.walks(batch).ravel("K"), 1)
        return counts[:-1]


def _walkable(graph: Graph) -> np.ndarray:
    weights: Any = graph.link_weights()
    if (weights < 0).any():
        raise InputError(
            f"Walks take links in proportion to their weights, and one is {weights.min():g}. "
            "Make the weights positive, or read the graph without them."
        )
    return weights > 0


def _learn(corpus: Corpus, training: Training, seed: int) -> np.ndarray:
    rng, counts = stream(seed, "training"), corpus.visit_counts()
    dimensions, window = training.dimensions, training.window
    questions = questions_for(counts, training.hierarchical, training.negatives > 0)
    inputs = aligned_rows(len(counts), dimensions)
    inputs[:, :dimensions] = rng.uniform(-1, 1, (len(counts), dimensions)) / dimensions
    outputs = aligned_rows(int(questions.rows.max()) + 2, dimensions)
    noise = _noise(counts, rng)
    rarity = (training.subsampling or 1) * counts.sum() / counts
    # The last entry skips the padding.
    kept = np.append(np.sqrt(rarity) + rarity, 0).astype(np.float32)
    rate = training.learning_rate
    fall = (rate - LAST_RATE) / (corpus.walk_count * training.epochs)
    for batch in tracked([*corpus.batches] * training.epochs, "Training"):
        walks = corpus.walks(batch)
        visits = draw_visits(walks, kept, window, len(noise), rng)
        rates = np.linspace(rate, rate - fall * len(walks), len(visits.nodes), dtype=np.float32)
        train(inputs, outputs, visits, questions, noise, training.negatives, rates)
        rate -= fall * len(walks)
    return inputs[:, :dimensions]


def draw_visits(
    walks: np.ndarray, kept: np.ndarray, window: int, noise_starts: int, rng: np.random.Generator
) -> Visits:
    """Keep each visit with its node's chance, and give it a reach of 1 to `window` either way."""
    keep = rng.random(walks.shape, np.float32) < kept[walks]
    lengths = keep.sum(axis=1)
    ends = np.cumsum(lengths)
    places = np.arange(ends[-1])
    reach = rng.integers(1, window + 1, len(places))
    first = np.maximum(places - reach, np.repeat(ends - lengths, lengths))
    end = np.minimum(places + reach + 1, np.repeat(ends, lengths))
    return Visits(walks[keep], first, end, rng.integers(noise_starts, size=len(places)))


def _noise(counts: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A shuffled run of nodes, each as common as it should be among noise nodes."""
    shares = np.cumsum(counts**_NOISE_POWER)
    size = 2 ** max((_NOISE_PER_NODE * len(counts)).bit_length(), 16)
    nodes = np.searchsorted(shares, (np.arange(size) + 0.5) / size * shares[-1])
    return rng.permutation(nodes.astype(np.uint32))


def questions_for(counts: np.ndarray, hierarchical: bool, sampled: bool) -> Questions:
    """Negative sampling asks for the node's own row; the softmax, for the turns down to it."""
    count = len(counts)
    nodes = np.arange(count)
    parts = [(nodes, nodes, np.ones(count))] if sampled else []
    if hierarchical:
        parent, turn = _huffman_tree(counts)
        below = nodes
        while (climbing := parent[below] >= 0).any():
            nodes, below = nodes[climbing], below[climbing]
            parts.append((nodes, parent[below] - (0 if sampled else count), turn[below]))
            below = parent[below]
    owners, rows, answers = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort(owners, kind="stable")
    indptr = np.searchsorted(owners[order], np.arange(count + 1))
    return Questions(indptr, rows[order].astype(np.uint32), answers[order].astype(np.float32))


def _huffman_tree(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The parent of each leaf and fork, -1 for the root, and which of its two children it is."""
    size = 2 * len(counts) - 1
    parent, turn = np.full(size, -1), np.zeros(size)
    waiting = sorted((count, node) for node, count in enumerate(counts.tolist()))
    for fork in range(len(counts), size):
        (light, left), (heavy, right) = heapq.heappop(waiting), heapq.heappop(waiting)
        parent[left], parent[right], turn[right] = fork, fork, 1
        heapq.heappush(waiting, (light + heavy, fork))
    return parent, turn
