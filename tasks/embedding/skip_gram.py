"""Euclidean embeddings that skip-gram learns from random walks: Node2Vec and DeepWalk.

The input vectors are split in two halves, and so are the output vectors. Each batch of walks is
learnt in two rounds, in which each half of the inputs meets one half of the outputs. Two threads
thus never touch the same vector, and the result is that of one thread.
"""

import heapq
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from tasks.embedding.likelihood.lanes import aligned_rows
from tasks.embedding.skip_gram_kernel import Questions, Visits, draw_windows, train
from tasks.embedding.vectors import LAST_RATE, Training
from tasks.embedding.walks import random_walks, running_weights
from tasks.graph.graph import Graph
from tasks.support.errors import InputError
from tasks.support.progress import tracked
from tasks.support.randomness import stream
from tasks.support.threads import share_out

# As in word2vec.
_NOISE_POWER = 0.75
_NOISE_PER_NODE = 16
# The halves must take turns often, so a short training has smaller batches.
_FEWEST_BATCHES = 32
_FEWEST_VISITS_PER_BATCH, _MOST_VISITS_PER_BATCH = 2**10, 2**17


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
        self.walk_count = graph.node_count * training.walks_among(graph.node_count)
        visits = self.walk_count * training.length * training.epochs // _FEWEST_BATCHES
        visits = min(max(visits, _FEWEST_VISITS_PER_BATCH), _MOST_VISITS_PER_BATCH)
        self._per_batch = max(visits // training.length, 1)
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
        for pair in tracked(_in_pairs(self.batches), "Walking"):
            for walks in share_out(self.walks, pair):
                np.add.at(counts, walks.ravel("K"), 1)
        return counts[:-1]


def _in_pairs(items: range) -> list[range]:
    return [items[at : at + 2] for at in range(0, len(items), 2)]


def _walkable(graph: Graph) -> np.ndarray:
    weights: Any = graph.link_weights()
    if (weights < 0).any():
        raise InputError(
            f"Walks take links in proportion to their weights, and one is {weights.min():g}. "
            "Make the weights positive, or read the graph without them."
        )
    return weights > 0


class Half(NamedTuple):
    """Half of the output vectors, with the questions and the noise that fall on them."""

    outputs: np.ndarray
    questions: Questions
    noise: np.ndarray
    negatives: float


def _learn(corpus: Corpus, training: Training, seed: int) -> np.ndarray:
    rng, counts = stream(seed, "training"), corpus.visit_counts()
    dimensions, batches = training.dimensions, corpus.batches
    inputs = aligned_rows(len(counts), dimensions)
    inputs[:, :dimensions] = rng.uniform(-1, 1, (len(counts), dimensions)) / dimensions
    halves, second = output_halves(counts, training, rng), _every_other(counts)
    rarity = (training.subsampling or 1) * counts.sum() / counts
    kept = np.sqrt(rarity) + rarity
    fall = (training.learning_rate - LAST_RATE) / (corpus.walk_count * training.epochs)

    def prepare(turn: int) -> list[Visits]:
        epoch, number = divmod(turn, len(batches))
        walks = corpus.walks(batches[number])
        rate = training.learning_rate - fall * (epoch * corpus.walk_count + batches[number])
        random = stream(seed, "visits", turn)
        nodes, first, end = draw_windows(walks, kept, training.window, random)
        rates = np.linspace(rate, rate - fall * len(walks), len(nodes), dtype=np.float32)
        return [
            Visits(
                nodes, first, end, rates, np.flatnonzero(own[nodes]), int(random.integers(2**40))
            )
            for own in (~second, second)
        ]

    def learn(visits: list[Visits], crossed: int, side: int) -> None:
        train(inputs, visits[side], *halves[side ^ crossed])

    for pair in tracked(_in_pairs(range(len(batches) * training.epochs)), "Training"):
        for visits in share_out(prepare, pair):
            for crossed in (0, 1):
                share_out(partial(learn, visits, crossed), (0, 1))
    return inputs[:, :dimensions]


def _every_other(uses: np.ndarray) -> np.ndarray:
    """Which are in the second half: by rank 1, 2, 5, 6 and so on, so that both are as busy."""
    return (np.argsort(np.argsort(-uses, kind="stable")) + 1) % 4 >= 2


def output_halves(counts: np.ndarray, training: Training, rng: np.random.Generator) -> list[Half]:
    indptr, rows, answers = questions_for(counts, training.hierarchical, training.negatives > 0)
    second = _every_other(np.bincount(rows, counts.repeat(np.diff(indptr))))
    weights = np.zeros(len(second))
    if training.negatives:
        weights[: len(counts)] = counts**_NOISE_POWER / (counts**_NOISE_POWER).sum()
    halves = []
    for own in (~second, second):
        asked, number = own[rows], (np.cumsum(own) - 1).astype(np.uint32)
        starts = np.append(0, np.cumsum(asked))[indptr]
        questions = Questions(starts, number[rows[asked]], answers[asked])
        outputs, share = aligned_rows(own.sum() + 1, training.dimensions), weights[own].sum()
        noise = _noise(weights[own], rng)
        halves.append(Half(outputs, questions, noise, training.negatives * share))
    return halves


def _noise(weights: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A shuffled run of rows, each as common as its weight."""
    size = 2 ** max((_NOISE_PER_NODE * len(weights)).bit_length(), 16)
    rows = np.searchsorted(np.cumsum(weights), (np.arange(size) + 0.5) / size * weights.sum())
    return rng.permutation(rows.astype(np.uint32))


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
