"""Random streams that depend on a seed and an item's identity, and on nothing else."""

import hashlib

import numpy as np


def derive_seed(seed: int, *identity: str | float | np.integer) -> int:
    """A 63-bit seed for the item named by `identity`, such as `("pair", 17)`."""
    text = "\x1f".join(str(part) for part in (seed, *identity))
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest()) >> 1


def stream(seed: int, *identity: str | float | np.integer) -> np.random.Generator:
    """The random generator of the item named by `identity`."""
    return np.random.default_rng(derive_seed(seed, *identity))
