"""Setting aside the tables that a run replaces, so that a quick trial loses no real result."""

import logging
from datetime import UTC, datetime
from typing import Any

import pyarrow as pa
from pandas.util import hash_pandas_object
from pyarrow import parquet

from runner.results.page import REPORT_FILE
from runner.storage.folder import LEDGER, Folder
from runner.storage.records import label_in, read_label, table_file


class Previous:
    """`previous/TIME/` for one run: a results folder of its own, made when it is first needed."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._place = _new_place()
        self._kept: set[str] = set()

    def keep(self, name: str, successor: Any) -> None:
        """If a table is about to change, copy it aside with the others of its experiment."""
        if name in self._kept or not self._folder.exists(name):
            return
        content = self._folder.read(name)
        label = label_in(pa.BufferReader(content), f"{self._folder.name}/{name}")
        if label is None or content == successor:
            return
        # A rerun that only fills a table's gaps loses nothing.
        if label.absent and _is_part_of(content, successor):
            return
        if not self._kept:
            place = f"{self._folder.name}/{self._place}"
            logging.getLogger("geodesica").warning("The tables replaced are kept in %s", place)
        for file in {name, *(table_file(label.experiment, each) for each in label.tables)}:
            if file not in self._kept and self._folder.exists(file):
                self._folder.write(f"{self._place}/{file}", self._folder.read(file))
                self._kept.add(file)


def _is_part_of(earlier: Any, later: Any) -> bool:
    old, new = (parquet.read_table(pa.BufferReader(each)).to_pandas() for each in (earlier, later))
    if old.empty or not set(old) <= set(new):
        return old.empty
    return bool(
        hash_pandas_object(old, index=False)
        .isin(hash_pandas_object(new[list(old)], index=False))
        .all()
    )


def adopt(folder: Folder) -> None:
    """Take over results whose `runs/` is gone, so that nothing tells our files from edited ones.

    What may be replaced is copied aside first; a labelled table is when it does get replaced.
    """
    if folder.exists(LEDGER):
        return
    names = [
        f"{part}/{name}" for part in ("tables", "figures", "timings") for name in folder.sizes(part)
    ]
    labelled = {name for name in names if name.endswith(".parquet") and read_label(folder, name)}
    place = _new_place()
    for name in [*names, REPORT_FILE] if labelled else ():
        if folder.exists(name):
            content = folder.read(name)
            if name not in labelled:
                folder.write(f"{place}/{name}", content)
            folder.claim(content)


def _new_place() -> str:
    return f"previous/{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}"
