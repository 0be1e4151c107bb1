"""Looking after results folders: what differs between two, and freeing the space of old work."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from runner.results.load import Tables, load_results
from runner.results.status import last_run
from runner.storage.folder import Folder
from runner.storage.records import TableLabel, table_name
from runner.storage.store import Store

_ESTIMATE = ["mean", "low", "high", "count"]


@dataclass(frozen=True)
class Differences:
    settings: pd.DataFrame
    """`experiment, kind, name, first, second`, for each option, input, code or version."""
    means: dict[str, pd.DataFrame]
    """By summary, its rows that differ: `mean_first`, `low_first` and so on, then the `change` of
    the mean, and whether the two intervals lie `apart`."""


def diff(first: str | Path, second: str | Path) -> Differences:
    """What differs between two results folders, such as one and its `previous/TIME`."""
    one, other = load_results(first), load_results(second)
    rows, means = [], {}
    # A `previous/TIME` holds only the experiments that a run changed.
    set_aside = [x for x in (one, other) if Path(x.folder.name).parent.name == "previous"]
    for name in one.labels | other.labels:
        if any(name not in each.labels for each in set_aside):
            continue
        if name not in one.labels or name not in other.labels:
            sides = ("present" if name in each.labels else "" for each in (one, other))
            rows.append((name, "experiment", name, *sides))
            continue
        before, after = (dict(_settings(each.labels[name])) for each in (one, other))
        for key in before | after:
            if before.get(key) != after.get(key):
                rows.append((name, *key, *(str(x.get(key, "")) for x in (before, after))))
        for summary in one.labels[name].summaries():
            if (table := table_name(name, summary)) in one and table in other:
                means[table] = _changed_means(one, other, table)
    return Differences(
        pd.DataFrame(rows, columns=["experiment", "kind", "name", "first", "second"]),
        {table: changed for table, changed in means.items() if len(changed)},
    )


def _settings(label: TableLabel) -> Iterator[tuple[tuple[str, str], Any]]:
    made = label.provenance
    options = {"seed": made.seed} | made.campaign["experiments"][label.experiment]
    kinds = {
        "option": dict(_dotted(options)),
        "input": made.inputs | made.code_inputs,
        "code": made.code | {"git commit": made.commit, "--keep-results": made.kept_results or ""},
        "version": made.versions,
        "rows": {"lacking": sum(gap.items for gap in label.absent)},
    }
    return (((kind, name), x) for kind, values in kinds.items() for name, x in values.items())


def _dotted(block: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in block.items():
        if isinstance(value, dict) and value:
            yield from _dotted(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _changed_means(one: Tables, other: Tables, table: str) -> pd.DataFrame:
    """Rows are matched by the columns that both have. A row that one lacks has no numbers there."""
    sides = [one[table], other[table]]
    own_keys = [list(each.columns[: each.columns.get_loc("mean")]) for each in sides]
    keys = [key for key in own_keys[0] if key in own_keys[1]]
    for key in keys:
        if len({pd.api.types.is_numeric_dtype(each[key]) for each in sides}) > 1:
            sides = [each.astype({key: str}) for each in sides]
    first, second = (x[[*own, *_ESTIMATE]] for x, own in zip(sides, own_keys, strict=True))
    both = first.merge(second, "outer", keys, suffixes=("_first", "_second"))
    before, after = (both[[f"{x}_{side}" for x in _ESTIMATE]] for side in ("first", "second"))
    same = np.isclose(before.to_numpy(float), after.to_numpy(float), 1e-12, 0, equal_nan=True)
    both = both[[*(x for x in both if x not in (*before, *after)), *before, *after]].assign(
        change=both["mean_second"] - both["mean_first"],
        apart=(both["low_first"] > both["high_second"]) | (both["low_second"] > both["high_first"]),
    )
    return both[~same.all(axis=1)].reset_index(drop=True)


def clean(results: str | Path) -> int:
    """Drop the stored work that the folder's last run does not use, and return the bytes freed.

    No table, figure or report is touched, nor anything in `previous/`.
    """
    folder = Folder(results)
    shelves = {x for step in last_run(folder).steps for x in (step.key, step.shelf) if x}
    with folder.locked():
        return Store(folder).drop_all_but(shelves)
