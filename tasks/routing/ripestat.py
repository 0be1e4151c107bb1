"""The JSON of RIPEstat's `bgp-updates` and `bgp-state` calls."""

import json
from collections.abc import Iterator

import pandas as pd

from tasks.routing.records import WITHDRAWALS, Tally, path_text, route_batch
from tasks.support.errors import InputError


def ripestat_batches(name: str, blocks: Iterator[bytes], tally: Tally) -> Iterator[pd.DataFrame]:
    try:
        answer = json.loads(b"".join(blocks))
    except (ValueError, EOFError, RecursionError) as error:
        raise InputError(
            f"{name}, line {getattr(error, 'lineno', 1)}: the JSON is cut off or damaged. "
            "Download it again."
        ) from error
    records, paths, prefixes, times = [], [], [], []
    try:
        data = answer.get("data", answer)
        for record, entry in enumerate(data["updates" if "updates" in data else "bgp_state"], 1):
            if entry.get("type") == "W":
                tally.pathless[WITHDRAWALS] += 1
                continue
            route = entry.get("attrs", entry)
            path = route.get("path") or ()
            records.append(record)
            paths.append(path if isinstance(path, str) else path_text(path))
            prefixes.append(str(route.get("target_prefix", "")))
            times.append(str(entry.get("timestamp", data.get("timestamp"))))
    except (KeyError, TypeError, AttributeError) as error:
        raise InputError(
            f"{name}, line 1: this JSON has no list data.updates or data.bgp_state of routes. "
            "Give the answer of RIPEstat's bgp-updates or bgp-state call."
        ) from error
    written = pd.Series(times, dtype="str")
    moments = pd.to_datetime(written, format="ISO8601", utc=True, errors="coerce")
    seconds = pd.to_numeric(written, errors="coerce")
    seconds = seconds.fillna((moments - pd.Timestamp(0, tz="UTC")).dt.total_seconds())
    yield route_batch(name, records, paths, prefixes, seconds)
