"""Setting aside the tables that a run replaces, so that a quick trial loses no real result."""

import logging
from datetime import UTC, datetime
from typing import IO

from runner.planning.plan import table_name
from runner.storage.folder import Folder, digest_of
from runner.storage.records import read_label


class Previous:
    """`previous/TIME/` for one run: a results folder of its own, made when it is first needed."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._place = f"previous/{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}"

    def keep(self, name: str, successor: IO[bytes]) -> None:
        """If a whole table is about to change, copy it aside with the others of its experiment."""
        label = read_label(self._folder, name)
        if label is None or label.absent or self._folder.exists(f"{self._place}/{name}"):
            return
        with self._folder.open(name) as table:
            if digest_of(table) == digest_of(successor):
                return
        if not self._folder.exists(self._place):
            place = f"{self._folder.name}/{self._place}"
            logging.getLogger("geodesica").warning("The tables replaced are kept in %s", place)
        others = (f"tables/{table_name(label.experiment, each)}.parquet" for each in label.tables)
        for file in {name, *others}:
            if self._folder.exists(file) and not self._folder.exists(f"{self._place}/{file}"):
                with self._folder.open(file) as table:
                    self._folder.write(f"{self._place}/{file}", table)
