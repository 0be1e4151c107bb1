"""An edition: one state of the files that the user's code has been seen to read.

Its name is part of the key of all that such code computes. When a file changes, no stored edition
fits any more, so a new one begins; when the change is undone, the old one fits again.
"""

import uuid
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from runner.storage.store import Store
from tasks.protocol.file_watch import FileWatch, State, files_under
from tasks.protocol.fingerprint import fingerprint

_NOT_DATA = (".ipynb", ".md", ".py", ".yaml", ".yml")


@dataclass
class _Seen:
    read: list[tuple[str, State]] = field(default_factory=list)
    named: list[tuple[str, State]] = field(default_factory=list)
    written: set[str] = field(default_factory=set)
    places: set[str] = field(default_factory=set)
    """The current folders from which files were read, which relative paths depend on."""
    checked: str = ""
    """How the campaign's folder looked when the stored items were last confirmed."""
    count: int = 0
    void: bool = False


class Editions:
    def __init__(self, store: Store, watch: FileWatch) -> None:
        self._store, self._watch = store, watch
        self._state = cache(watch.state)
        self._stamps = cache(lambda: _stamps(watch))
        self._name: str | None = None
        self._all: dict[str, _Seen] = defaultdict(_Seen)
        self._known: set[tuple[str, str]] = set()
        self._changed: set[str] = set()
        for note in store.notes:
            self._take(note)

    def name(self) -> str:
        """The newest edition that fits the files as they are, or a new one."""
        if self._name is None:
            fitting = (name for name, seen in reversed(self._all.items()) if self._fits(seen))
            self._name = next(fitting, None) or uuid.uuid4().hex
            seen = self._all[self._name]
            kinds = {"read": seen.read, "named": seen.named}
            self._known = {(kind + x, repr(y)) for kind in kinds for x, y in kinds[kind]}
        return self._name

    @property
    def in_use(self) -> bool:
        return self._name is not None

    def agrees_with(self, read: dict[str, State]) -> bool:
        """Whether a worker found the files that the driver has."""
        return all(self._state(name) == state for name, state in read.items())

    def record(
        self, read: dict[str, State], written: set[str], named: dict[str, State] | None = None
    ) -> None:
        """Note what the code has read, before the results that it led to are saved."""
        seen = self._all[self.name()]
        note: dict[str, Any] = {"written": sorted(written - seen.written)}
        for kind, states in ("read", read), ("named", named or {}):
            fresh = [(x, y) for x, y in states.items() if (kind + x, repr(y)) not in self._known]
            self._known.update((kind + name, repr(state)) for name, state in fresh)
            note[kind] = fresh
        self._changed |= {x for x, state in note["read"] if self._state(x) not in (state, None)}
        note["places"] = [self._watch.place(Path.cwd())] * bool(note["read"])
        if seen.read or any(note.values()):
            self._note(note | {"count": len(seen.read) + len(note["read"])})

    def changed_meanwhile(self) -> list[str]:
        """The files that were not the same for all the tasks, other than the code's own output."""
        places = {
            name.partition(":")[2] for name in self._changed if not name.startswith("folder:")
        }
        return sorted(places - self._all[self.name()].written)

    def folder_is_untouched(self) -> bool:
        """Whether no data file beside the campaign has changed since `confirm`."""
        return self._all[self.name()].checked == self._look()

    def confirm(self) -> None:
        if not self.folder_is_untouched():
            self._note({"checked": self._look()})

    def abandon(self) -> None:
        """The stored results have proved out of date, for a reason that was not seen."""
        self._note({"void": True})
        self._name = None

    def _look(self) -> str:
        written = self._all[self.name()].written
        return fingerprint([each for each in self._stamps() if each[0] not in written])

    def _note(self, note: dict[str, Any]) -> None:
        note = {"edition": self.name()} | {key: value for key, value in note.items() if value}
        self._take(note)
        self._store.note(note)

    def _take(self, note: dict[str, Any]) -> None:
        seen = self._all[note["edition"]]
        seen.read += note.get("read", ())
        seen.named += note.get("named", ())
        seen.written.update(note.get("written", ()))
        seen.places.update(note.get("places", ()))
        seen.checked = note.get("checked", seen.checked)
        seen.count = max(seen.count, note.get("count", 0))
        seen.void |= note.get("void", False)

    def _fits(self, seen: _Seen) -> bool:
        # Fewer reads than a later note counts: the pack that listed the others is lost.
        if (
            seen.void
            or len(seen.read) < seen.count
            or seen.places - {self._watch.place(Path.cwd())}
        ):
            return False

        def without_output(name: str, state: State) -> State:
            if not isinstance(state, list):
                return state
            inside = Path(name.partition(":")[2])
            return [each for each in state if (inside / each).as_posix() not in seen.written]

        # An option may name a log, or a folder that the code writes to.
        outputs = {Path(place) for place in seen.written}
        folders = {Path(x.partition(":")[2]) for x, _ in seen.named if x.startswith("folder:")}
        outputs |= folders & {place.parent for place in outputs}
        places = [Path(name.partition(":")[2]) for name, _ in seen.named]
        inputs = [
            x for x, at in zip(seen.named, places, strict=True) if not {at, at.parent} & outputs
        ]
        return all(
            without_output(name, self._state(name)) == without_output(name, state)
            for name, state in seen.read + inputs
        )


def _stamps(watch: FileWatch) -> list[tuple[str, int, int]]:
    files = (file for file in files_under(watch.folder) if file.suffix not in _NOT_DATA)
    return [
        (watch.place(file), (facts := file.stat()).st_size, facts.st_mtime_ns) for file in files
    ]
