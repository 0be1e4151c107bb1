"""SplitMix64, from which kernels get random bits without a generator object.

The n-th word of a stream is `scramble(seed + n * GOLDEN)`, so any word can be had on its own.
"""

import numpy as np

from tasks.support.jit import kernel

# 2**64 over the golden ratio, made odd.
GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@kernel(inline="always")
def scramble(state: np.uint64) -> np.uint64:
    """A one-to-one map of 64-bit words, in which each bit of the result depends on all others."""
    state = (state ^ state >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ state >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return state ^ state >> np.uint64(31)
