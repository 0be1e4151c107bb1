"""Points of any dimension, split into nested cells of near ones: a k-d tree."""

import numpy as np

from tasks.support.jit import kernel

FIRST, END, CHILD = range(3)
# A cell's widest axis is judged from about this many of its points.
_PROBES = 32


@kernel
def split_cells(points: np.ndarray, order: np.ndarray, starts: np.ndarray, leaf: int) -> np.ndarray:
    """Rearrange `order`, a list of rows, within each of the ranges that `starts` bounds.

    A row of the result is a cell: its `FIRST` and `END` place in the order, and the first of its
    two `CHILD` cells, or 0. The ranges come first, and children after their parents. A first
    child holds `leaf` times a power of two points.
    """
    count = len(starts) - 1
    cells = np.zeros((2 * (len(order) // leaf + count) + 1, 3), np.int64)
    for cell in range(count):
        cells[cell, FIRST], cells[cell, END] = starts[cell], starts[cell + 1]
    keys, cell = np.empty(len(order), np.float32), 0
    while cell < count:
        first, end = cells[cell, FIRST], cells[cell, END]
        if end - first > leaf:
            half = leaf
            while 3 * half <= end - first:
                half *= 2
            axis = _widest_axis(points, order, first, end)
            for place in range(first, end):
                keys[place] = points[order[place], axis]
            _select(keys, order, first, end - 1, first + half)
            cells[cell, CHILD] = count
            cells[count, FIRST], cells[count, END] = first, first + half
            cells[count + 1, FIRST], cells[count + 1, END] = first + half, end
            count += 2
        cell += 1
    return cells[:count]


@kernel
def _widest_axis(points: np.ndarray, order: np.ndarray, first: int, end: int) -> int:
    best, widest = 0, -1.0
    for axis in range(points.shape[1]):
        count, total, squares = 0, 0.0, 0.0
        for place in range(first, end, 1 + (end - first - 1) // _PROBES):
            value = np.float64(points[order[place], axis])
            count, total, squares = count + 1, total + value, squares + value * value
        if squares - total * total / count > widest:
            best, widest = axis, squares - total * total / count
    return best


@kernel
def _select(keys: np.ndarray, order: np.ndarray, low: int, high: int, wanted: int) -> None:
    """Hoare's selection: no key before place `wanted` exceeds one from there on."""
    while low < high:
        pivot, left, right = keys[(low + high) // 2], low, high
        while left <= right:
            while keys[left] < pivot:
                left += 1
            while keys[right] > pivot:
                right -= 1
            if left <= right:
                keys[left], keys[right] = keys[right], keys[left]
                order[left], order[right] = order[right], order[left]
                left, right = left + 1, right - 1
        if wanted <= right:
            high = right
        elif wanted >= left:
            low = left
        else:
            break
