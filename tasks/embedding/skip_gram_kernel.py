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
MOST_AT_ONCE = 10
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
    noise_start: np.ndarray


@kernel
def train(
    inputs: np.ndarray,
    outputs: np.ndarray,
    visits: Visits,
    questions: Questions,
    noise: np.ndarray,
    negatives: int,
    rates: np.ndarray,
) -> None:
    """Update both sets of vectors in place. The last row of `outputs` is a spare, and stays zero.

    A visit reads rows, whose answer is no, from its place in `noise` on, round and round. The
    length of `noise` is a power of two.
    """
    nodes, first, end, noise_start = visits
    indptr, question_rows, answers = questions
    size, width = outputs.shape
    asked, yes = np.zeros(size, np.float32), np.zeros(size, np.float32)
    rows = np.zeros(size + _BLOCK, np.uint32)
    steps = np.zeros(size + WIDTH, np.float32)
    scratch = np.zeros(width, np.float32)
    at_once = max(1, min(MOST_AT_ONCE, MOST_NOISE_AT_ONCE // max(negatives, 1)))
    for visit in range(len(nodes)):
        others, drawn = end[visit] - first[visit] - 1, noise_start[visit]
        parts = -(-others // at_once)
        for part in range(parts):
            low, high = others * part // parts, others * (part + 1) // parts
            draws = -(-negatives * (high - low) // NOISE_SHARING)
            weight = np.float32(negatives * (high - low) / draws)
            # A row joins `rows` when it is first asked, without a branch to mispredict.
            count = 0
            for draw in range(drawn, drawn + draws):
                row = noise[np.uint64(draw & (len(noise) - 1))]
                for line in range(0, width, WIDTH):
                    prefetch(outputs, row * width + line)
                rows[np.uint64(count)] = row
                count += asked[row] == 0
                asked[row] += weight
            drawn += draws
            for other in range(first[visit] + low, first[visit] + high):
                node = nodes[other + (other >= visit)]
                for each in range(indptr[node], indptr[node + 1]):
                    row = question_rows[np.uint64(each)]
                    rows[np.uint64(count)] = row
                    count += asked[row] == 0
                    asked[row] += np.float32(1)
                    yes[row] += answers[np.uint64(each)]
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
