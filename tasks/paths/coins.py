"""Which trials keep a link: a hash of the seed, the trial and the link's ends, never stored.

One 64-bit word holds the coins of 64 trials. The hash is SplitMix64's output function.
"""

from typing import TypeAlias

import numpy as np

from tasks.support.jit import kernel
from tasks.support.split_mix import GOLDEN, scramble

# A seed, the binary digits of the chance of removal, and whether links have a direction.
Coins: TypeAlias = tuple[np.uint64, np.uint64, bool]

LANES = 64
NONE, ONE, ALL = np.uint64(0), np.uint64(1), ~np.uint64(0)
_HALF = np.uint64(1 << 63)
_NEXT_DIGIT = np.uint64(0xD1342543DE82EF95)


def coins_of(seed: int, removal: float, directed: bool) -> Coins:
    return np.uint64(seed), np.uint64(min(int(removal * 2**64), 2**64 - 1)), directed


@kernel(inline="always")
def for_word(coins: Coins, word: int) -> Coins:
    """The coins of the trials from `64 * word` on."""
    return scramble(coins[0] + np.uint64(word) * GOLDEN), coins[1], coins[2]


@kernel(inline="always")
def kept(asked: np.uint64, coins: Coins, node: int, other: int, backward: bool) -> np.uint64:
    """Those of the `asked` trials that keep the link from `node` to `other`, or back."""
    seed, digits, directed = coins
    first, second = np.uint64(node), np.uint64(other)
    turned = backward if directed else first > second
    link = (second << np.uint64(32) | first) if turned else (first << np.uint64(32) | second)
    state = seed + link * GOLDEN
    if digits == _HALF:
        return asked & scramble(state)
    return _biased(asked, state, digits)


@kernel
def _biased(asked: np.uint64, state: np.uint64, digits: np.uint64) -> np.uint64:
    """Each trial's uniform number is compared with the chance, digit by digit."""
    undecided = asked
    while undecided and digits:
        drawn = scramble(state)
        digit = NONE - (digits >> np.uint64(63))
        asked &= ~(undecided & digit & ~drawn)
        undecided &= ~(drawn ^ digit)
        state += _NEXT_DIGIT
        digits <<= ONE
    return asked
