"""Setting aside the tables that a run replaces, so that a quick trial loses no real result."""

import logging
from datetime import UTC, datetime
from typing import IO

from runner.storage.folder import Folder, digest_of
from runner.storage.records import read_label


class Previous:
    """`previous/TIME/` for one run: a results folder of its own, made when it is first needed."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._place = f"previous/{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}"

    def keep(self, name: str, successor: IO[bytes]) -> None:
        """Copy a whole table aside, unless its successor is the same."""
        if (label := read_label(self._folder, name)) is None or label.absent:
            return
        with self._folder.open(name) as table:
            if digest_of(table) == digest_of(successor):
                return
            if not self._folder.exists(self._place):
                place = f"{self._folder.name}/{self._place}"
                logging.getLogger("geodesica").warning("The tables replaced are kept in %s", place)
            table.seek(0)
            self._folder.write(f"{self._place}/{name}", table)
