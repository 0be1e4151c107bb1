"""IP prefixes, as text and as numbers. Bits past a prefix's length mean nothing."""

import socket
from typing import TypeAlias

import numpy as np
import pandas as pd

Prefix: TypeAlias = tuple[int, int, int]
"""The bits of an address (32 or 128), the prefix's length, and its leading bits."""

LIKE_A_PREFIX = r"\s*[0-9A-Fa-f]*[.:][0-9A-Fa-f:.]*/[0-9]+\s*"
_BYTE = r"(25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])"
_IPV4 = rf"({_BYTE}\.){{3}}{_BYTE}/(3[0-2]|[12]?[0-9])"


def parse_prefix(text: str) -> Prefix | None:
    address, _, length = text.strip().partition("/")
    try:
        packed = socket.inet_pton(socket.AF_INET6 if ":" in address else socket.AF_INET, address)
        bits, kept = 8 * len(packed), int(length)
    except (OSError, ValueError):
        return None
    return (bits, kept, int.from_bytes(packed) >> (bits - kept)) if 0 <= kept <= bits else None


def prefix_text(prefix: Prefix) -> str:
    bits, length, leading = prefix
    packed = (leading << (bits - length)).to_bytes(bits // 8)
    return f"{socket.inet_ntop(socket.AF_INET if bits == 32 else socket.AF_INET6, packed)}/{length}"


def impossible_prefixes(texts: pd.Series) -> np.ndarray:
    """A mask of those that are written like a prefix and are none, such as a /208."""
    doubtful = texts[~texts.str.fullmatch(_IPV4) & texts.str.fullmatch(LIKE_A_PREFIX)].unique()
    return texts.isin([text for text in doubtful if parse_prefix(text) is None]).to_numpy()
