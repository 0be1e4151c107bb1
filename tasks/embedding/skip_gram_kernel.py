"""Skip-gram's gradient steps, one for each visit of a walk to a node.

word2vec takes a step for each pair of a visit and a node in its window. Here the window's
yes-or-no questions are first counted by output vector, so that one asked many times, such as the
root of the tree, is read and written once. Fewer noise nodes are drawn, and each counts for more.
The expected gradient is word2vec's.
"""

from typing import NamedTuple

import numpy as np

from tasks.embedding.likelihood.lanes import WIDTH, exp2, load, prefetch, repeated, store, total
from tasks.support.jit import kernel

# A window with more nodes, or more noise, is taken in parts: one step for it all would overshoot.
MOST_AT_ONCE = 20
MOST_NOISE_AT_ONCE = 50
# word2vec draws this many noise nodes for one that is drawn here.
NOISE_SHARING = 3
# No step moves an output vector so far that its logit changes by more, lest the vectors diverge.
MOST_CHANGE = 4.0
_LOG2_E = 1.4426950408889634
_BLOCK = 4


class Questions(NamedTuple):
    """What predicting each node asks: its rows of output vectors, and each one's answer, 0 or 1."""

    indptr: np.ndarray
    rows: np.ndarray
    answers: np.ndarray


class Visits(NamedTuple):
    """Walks laid end to end. A visit's window runs from `first` to before `end`."""

    nodes: np.ndarray
    first: np.ndarray
    end: np.ndarray
    rates: np.ndarray
    chosen: np.ndarray
    """The visits to take a step for."""
    noise_start: int


@kernel
def draw_windows(
    walks: np.ndarray, kept: np.ndarray, window: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Keep each visit with its node's chance, and give it a reach of 1 to `window` either way."""
    nodes, first, end = np.empty((3, walks.size), np.int32)
    count = 0
    for walk in walks:
        start = count
        for node in walk:
            nodes[count] = node
            count += node >= 0 and (kept[node] >= 1 or rng.random() < kept[node])
        for visit in range(start, count):
            reach = 1 + int(rng.random() * window)
            first[visit], end[visit] = max(visit - reach, start), min(visit + reach + 1, count)
    return nodes[:count], first[:count], end[:count]


@kernel
def _asked_along(nodes: np.ndarray, questions: Questions) -> Questions:
    """The questions of each visit, so that those of a window lie in one run."""
    starts = np.zeros(len(nodes) + 1, np.int64)
    for visit, node in enumerate(nodes):
        starts[visit + 1] = starts[visit] + questions.indptr[node + 1] - questions.indptr[node]
    rows, answers = np.empty(starts[-1], np.uint32), np.empty(starts[-1], np.float32)
    for visit, node in enumerate(nodes):
        for each in range(starts[visit], starts[visit + 1]):
            source = np.uint64(questions.indptr[node] + each - starts[visit])
            rows[each], answers[each] = questions.rows[source], questions.answers[source]
    return Questions(starts, rows, answers)


@kernel
def train(
    inputs: np.ndarray,
    visits: Visits,
    outputs: np.ndarray,
    questions: Questions,
    noise: np.ndarray,
    negatives: float,
) -> None:
    """Update both sets of vectors in place. The last row of `outputs` is a spare, and stays zero.

    Rows whose answer is no are read from `noise`, round and round; its length is a power of two.
    Each step reads most of the rows that the last one read, which are still in the cache.
    """
    nodes, first, end, rates, chosen, drawn = visits
    starts, question_rows, answers = _asked_along(nodes, questions)
    size, width = outputs.shape
    asked, yes = np.zeros(size, np.float32), np.zeros(size, np.float32)
    rows = np.zeros(size + _BLOCK, np.uint32)
    steps = np.zeros(size + WIDTH, np.float32)
    scratch = np.zeros(width, np.float32)
    at_once = max(1, min(MOST_AT_ONCE, int(MOST_NOISE_AT_ONCE / max(negatives, 1))))
    stride = int(np.ceil(negatives))
    ahead = stride * at_once // NOISE_SHARING
    for turn in range(len(chosen)):
        visit, coming = chosen[turn], chosen[min(turn + 1, len(chosen) - 1)]
        for line in range(0, width, WIDTH):
            prefetch(inputs, nodes[coming] * width + line)
        others = end[visit] - first[visit] - 1
        parts = -(-others // at_once)
        for part in range(parts):
            low, high = others * part // parts, others * (part + 1) // parts
            draws = int(np.ceil(negatives * (high - low) / NOISE_SHARING))
            weight = np.float32(negatives * (high - low) / draws)
            # A row joins `rows` when it is first asked, without a branch to mispredict.
            count = 0
            for draw in range(drawn, drawn + draws):
                row = noise[np.uint64(draw & (len(noise) - 1))]
                rows[np.uint64(count)] = row
                count += asked[row] == 0
                asked[row] += weight
            for draw in range(drawn + ahead, drawn + ahead + stride):
                for line in range(0, width, WIDTH):
                    prefetch(outputs, noise[np.uint64(draw & (len(noise) - 1))] * width + line)
            drawn += stride
            # The visit's own questions are stepped over.
            skipped = starts[visit + 1] - starts[visit]
            low, high = first[visit] + low, first[visit] + high
            for place in range(
                starts[low] if low <= visit else starts[low + 1] - skipped,
                starts[high] if high <= visit else starts[high + 1] - skipped,
            ):
                each = np.uint64(place + skipped * (place >= starts[visit]))
                row = question_rows[each]
                rows[np.uint64(count)] = row
                count += asked[row] == 0
                asked[row] += np.float32(1)
                yes[row] += answers[each]
            for spare in range(_BLOCK):
                rows[count + spare] = size - 1
            own = nodes[visit] * width
            _logits(inputs, own, outputs, rows, count, steps)
            for place in range(0, count, WIDTH):
                store(steps, place, 1.0 / (1.0 + exp2(load(steps, place) * -_LOG2_E)))
            limit = np.float32(MOST_CHANGE / _squared_length(inputs, own))
            for at in range(np.uint64(count)):
                row = rows[at]
                step = (yes[row] - asked[row] * steps[at]) * rates[visit]
                steps[at] = min(max(step, -limit), limit)
                asked[row] = yes[row] = 0
            for spare in range(_BLOCK):
                steps[count + spare] = 0
            _step(inputs, own, outputs, rows, count, steps, scratch)


@kernel(inline="always")
def _squared_length(inputs: np.ndarray, own: int) -> float:
    squares = repeated(0.0)
    for lane in range(0, inputs.shape[1], WIDTH):
        vector = load(inputs, own + lane)
        squares = squares + vector * vector
    return total(squares)


@kernel(inline="always")
def _logits(
    inputs: np.ndarray, own: int, outputs: np.ndarray, rows: np.ndarray, count: int, out: np.ndarray
) -> None:
    width = outputs.shape[1]
    for at in range(0, count, _BLOCK):
        a, b, c, d = _starts(rows, at, width)
        sum_a = sum_b = sum_c = sum_d = repeated(0.0)
        for lane in range(0, width, WIDTH):
            vector = load(inputs, own + lane)
            sum_a = sum_a + vector * load(outputs, a + lane)
            sum_b = sum_b + vector * load(outputs, b + lane)
            sum_c = sum_c + vector * load(outputs, c + lane)
            sum_d = sum_d + vector * load(outputs, d + lane)
        out[at], out[at + 1] = total(sum_a), total(sum_b)
        out[at + 2], out[at + 3] = total(sum_c), total(sum_d)


@kernel(inline="always")
def _step(
    inputs: np.ndarray,
    own: int,
    outputs: np.ndarray,
    rows: np.ndarray,
    count: int,
    steps: np.ndarray,
    moved: np.ndarray,
) -> None:
    width = outputs.shape[1]
    for lane in range(0, width, WIDTH):
        store(moved, lane, load(inputs, own + lane))
    for at in range(0, count, _BLOCK):
        a, b, c, d = _starts(rows, at, width)
        by_a, by_b, by_c, by_d = steps[at], steps[at + 1], steps[at + 2], steps[at + 3]
        for lane in range(0, width, WIDTH):
            vector = load(inputs, own + lane)
            old = load(outputs, a + lane)
            new = load(moved, lane) + old * by_a
            store(outputs, a + lane, old + vector * by_a)
            old = load(outputs, b + lane)
            new = new + old * by_b
            store(outputs, b + lane, old + vector * by_b)
            old = load(outputs, c + lane)
            new = new + old * by_c
            store(outputs, c + lane, old + vector * by_c)
            old = load(outputs, d + lane)
            store(moved, lane, new + old * by_d)
            store(outputs, d + lane, old + vector * by_d)
    for lane in range(0, width, WIDTH):
        store(inputs, own + lane, load(moved, lane))


@kernel(inline="always")
def _starts(rows: np.ndarray, at: int, width: int) -> tuple[int, int, int, int]:
    return rows[at] * width, rows[at + 1] * width, rows[at + 2] * width, rows[at + 3] * width
