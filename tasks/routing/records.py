"""Routes in batches, their prefixes, and an account of the records that hold no path."""

import logging
import socket
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

Prefix: TypeAlias = str
"""The IP version, 4 or 6, and then the leading bits. So a prefix starts with those around it."""
ADDRESS_BITS = {"4": 32, "6": 128}

LIKE_A_PREFIX = r"\s*[0-9A-Fa-f]*[.:][0-9A-Fa-f:.]*/[0-9]+\s*"
_BYTE = r"(25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])"
_IPV4 = rf"({_BYTE}\.){{3}}{_BYTE}/(3[0-2]|[12]?[0-9])"

WITHDRAWALS = "withdrawals"
STATE_CHANGES = "state changes"
DAMAGED = "damaged records"
OTHER = "records of other kinds"
FORMATS = (
    "one path a line such as '3356 701 15169', MRT, RIPEstat or RIS Live JSON, or the output of "
    "bgpdump -m, bgpreader, pybgpstream or bgpkit-parser"
)


@dataclass
class Tally:
    """What a stream of routes has held so far, beside its paths."""

    pathless: Counter[str] = field(default_factory=Counter)
    remarks: list[str] = field(default_factory=list)

    def cut_off(self, place: str) -> None:
        self.remarks.append(f"{place}: the file is cut off or damaged here; the rest is not read.")

    def contents(self) -> list[str]:
        return [f"{count:,} {kind}" for kind, count in self.pathless.items() if count]

    def losses(self) -> list[str]:
        """The remarks, with the damaged records, for a reader whose totals are not shown."""
        if damaged := self.pathless[DAMAGED]:
            return [*self.remarks, f"Damaged records that were skipped: {damaged:,}."]
        return self.remarks


def log_remarks(remarks: Iterable[str]) -> None:
    for remark in remarks:
        logging.getLogger("geodesica").warning("%s", remark)


def route_batch(file: str, records: Any, paths: Any, prefixes: Any, seconds: Any) -> pd.DataFrame:
    """`records` count lines or routes from 1. An absent prefix is "", and an absent time NaN."""
    batch = pd.DataFrame({"path": pd.array(paths, "str")})
    batch["prefix"] = pd.Series(prefixes, batch.index, "str")
    times = pd.Series(seconds, batch.index, "float64")
    batch["time"] = pd.to_datetime(times.where(times.between(0, 2**32)) // 1, unit="s", utc=True)
    batch["time"] = batch["time"].dt.as_unit("s")
    batch["file"] = pd.Series(file, batch.index, "str")
    batch["record"] = pd.Series(records, batch.index, "int64")
    return batch


def batch_of(file: str, routes: list[tuple[int, str, str, Any]]) -> pd.DataFrame:
    """From each route's record, path, prefix and time."""
    return route_batch(file, *(zip(*routes, strict=True) if routes else ([], [], [], [])))


def path_text(hops: Iterable[Any]) -> str:
    """A path as bgpdump prints it; a nested sequence is an AS set."""
    return " ".join(
        "{" + ",".join(map(str, hop)) + "}" if isinstance(hop, list | tuple) else str(hop)
        for hop in hops
    )


def parse_prefix(text: str) -> Prefix | None:
    """Bits past a prefix's length mean nothing."""
    address, _, length = text.strip().partition("/")
    version, family = ("6", socket.AF_INET6) if ":" in address else ("4", socket.AF_INET)
    try:
        number, kept = int.from_bytes(socket.inet_pton(family, address)), int(length)
    except (OSError, ValueError):
        return None
    bits = ADDRESS_BITS[version]
    return version + format(number, "b").zfill(bits)[:kept] if 0 <= kept <= bits else None


def prefix_text(prefix: Prefix) -> str:
    bits = ADDRESS_BITS[prefix[0]]
    packed = int(prefix[1:].ljust(bits, "0"), 2).to_bytes(bits // 8)
    family = socket.AF_INET if bits == 32 else socket.AF_INET6
    return f"{socket.inet_ntop(family, packed)}/{len(prefix) - 1}"


def impossible_prefixes(texts: pd.Series) -> np.ndarray:
    """A mask of those that are written like a prefix and are none, such as a /208."""
    doubtful = texts[~texts.str.fullmatch(_IPV4) & texts.str.fullmatch(LIKE_A_PREFIX)].unique()
    return texts.isin([text for text in doubtful if parse_prefix(text) is None]).to_numpy()
