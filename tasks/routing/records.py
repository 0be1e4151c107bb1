"""Routes in batches, whatever their format, and an account of the records that hold no path."""

import logging
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

WITHDRAWALS = "withdrawals"
STATE_CHANGES = "state changes"
DAMAGED = "damaged records"
OTHER = "records of other kinds"
FORMATS = (
    "one path a line such as '3356 701 15169', MRT, RIPEstat JSON, or the output of bgpdump -m, "
    "bgpreader, pybgpstream or bgpkit-parser"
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
        damaged = self.pathless[DAMAGED]
        return self.remarks + [f"Damaged records that were skipped: {damaged:,}."] * bool(damaged)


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


def path_text(hops: Iterable[Any]) -> str:
    """A path as bgpdump prints it; a nested sequence is an AS set."""
    return " ".join(
        "{" + ",".join(map(str, hop)) + "}" if isinstance(hop, list | tuple) else str(hop)
        for hop in hops
    )
