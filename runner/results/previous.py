"""Setting aside the tables that a run replaces, so that a quick trial loses no real result."""

import logging
from collections.abc import Mapping
from datetime import UTC, datetime

from runner.storage.folder import LEDGER, Folder
from runner.storage.records import FAILURES_FILE, REPORT_FILE, TableLabel, read_label


class Previous:
    """`previous/TIME/` for one run: a results folder of its own, made when it is first needed."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._place = ""
        self._kept: set[str] = set()

    def keep(self, successors: Mapping[str, str], before: TableLabel | None) -> None:
        """Copy aside each experiment of which a table is about to change or go.

        `successors` are the digests of the new files, and `before` is the label that they replace.
        """
        folder, labels = self._folder, {}
        for name in dict.fromkeys([*successors, *(before.files() if before else ())]):
            label = read_label(folder, name) if name.endswith(".parquet") else None
            if (
                label
                and label.experiment not in labels
                and folder.digest(name) != successors.get(name)
            ):
                labels[label.experiment] = label
        for experiment, label in labels.items():
            # An experiment is kept again if another run has written it in the meantime.
            if experiment in self._kept or not self._kept:
                self._place, self._kept = _new_place(), set()
                place = f"{folder.name}/{self._place}"
                logging.getLogger("geodesica").warning("The tables replaced are kept in %s", place)
            self._kept.add(experiment)
            for name in label.files():
                if name.endswith(".parquet") and folder.exists(name):
                    folder.copy(name, f"{self._place}/{name}")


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
    for name in [*names, REPORT_FILE, FAILURES_FILE] if labelled else ():
        if folder.exists(name):
            if name not in labelled:
                folder.copy(name, f"{place}/{name}")
            folder.claim(folder.digest(name))


def _new_place() -> str:
    return f"previous/{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}"
