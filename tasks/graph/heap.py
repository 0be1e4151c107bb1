"""A binary min-heap in two arrays, for the shortest-path kernels."""

import numpy as np

from tasks.support.jit import kernel


@kernel(inline="always")
def push(keys: np.ndarray, items: np.ndarray, size: int, key: float, item: int) -> int:
    """Add an item, and return the new size."""
    slot = np.uint64(size + 1)
    while slot > 1 and keys[slot >> np.uint64(1)] > key:
        parent = slot >> np.uint64(1)
        keys[slot], items[slot] = keys[parent], items[parent]
        slot = parent
    keys[slot], items[slot] = key, item
    return size + 1


@kernel(inline="always")
def pop(keys: np.ndarray, items: np.ndarray, size: int) -> int:
    """Drop the least item, which is in slot 1, and return the new size."""
    key, item = keys[size], items[size]
    slot, child = np.uint64(1), np.uint64(2)
    while child < size:
        # The last item still sits in its old slot, so the right child is always there to read.
        child += np.uint64(keys[child + np.uint64(1)] < keys[child])
        if keys[child] >= key:
            break
        keys[slot], items[slot] = keys[child], items[child]
        slot, child = child, child << np.uint64(1)
    keys[slot], items[slot] = key, item
    return size - 1
