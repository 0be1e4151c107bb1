"""An edition: one state of the files that the user's code reads.

Its name is part of the key of what that code computes. When a file changes, no stored edition fits
any more, so a new one begins; when the change is undone, the old one fits again.

One series of editions holds what any of the code was *seen* to read. Code that may also read
*unseen*, through a compiled library or another program, has a series of its own. That one holds
its `inputs`; or, if it has none, every data file beside the campaign.
"""

import logging
import uuid
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

from runner.storage.store import Store
from tasks.protocol.file_watch import MOST_FILES, FileWatch, State, files_under
from tasks.protocol.fingerprint import fingerprint

_SEEN = ""
_NEVER_INPUT = {".err", ".html", ".ipynb", ".log", ".md", ".out", ".pdf", ".png", ".svg", ".tex"}
# Beyond this, files count by their size and time alone.
_MOST_BYTES_HASHED = 256 << 20

_log = logging.getLogger("geodesica")


@dataclass(frozen=True)
class Unseen:
    """The files that some code may read without that being seen."""

    code: str
    reader: str
    """The library or program that would read them, unless the user has named them all."""
    roots: tuple[Path, ...]
    declared: bool = False
    """Whether `roots` are the user's `inputs`, or only the places where such files usually are."""
    runs_programs: bool = False


@dataclass
class _Edition:
    name: str
    states: dict[str, State] = field(default_factory=dict)
    stamps: dict[str, list[int]] = field(default_factory=dict)
    """Sizes and times, which spare reading a file that has not been touched."""
    written: set[str] = field(default_factory=set)
    count: int = -1
    """How many states it should have, once it is stored. A lost pack leaves fewer."""
    void: bool = False


class Editions:
    def __init__(self, store: Store, watch: FileWatch, *, keep_results: bool = False) -> None:
        """With `keep_results`, an edit of source code begins no new edition."""
        self._store, self._watch, self.keeps_results = store, watch, keep_results
        self._state, self._files = cache(watch.state), cache(self._list)
        self._series: dict[str, dict[str, _Edition]] = defaultdict(dict)
        self._chosen: dict[Unseen | None, _Edition] = {}
        self._changed: set[str] = set()
        self._made: set[str] = set()
        """Files that appeared during a run, and so are taken for the code's output."""
        self.kept: dict[str, str] = {}
        """By the key that a stage's code gives it, the earlier key that the user vouched for."""
        for note in store.notes:
            self.kept |= note.get("kept", {})
            if "series" in note:
                self._take(note)

    def name(self, unseen: Unseen | None = None) -> str:
        return self._edition(unseen).name

    def agrees_with(self, read: dict[str, State]) -> bool:
        """Whether a worker found the files that the driver has."""
        return all(self._state(name) == state for name, state in read.items())

    def files_read(self) -> list[Path]:
        """Those that the code was seen to read in any run, or that `inputs` or an option names."""
        names = {name for each in self._series[_SEEN].values() for name in each.states}
        names = names.union(*(self._files(each) for each in self._chosen if each and each.declared))
        places = {_place(x) for x in names if x.startswith(("file:", "code:", "named file:"))}
        return [self._watch.folder / place for place in sorted(places)]

    def begin(self, texts: Iterable[str]) -> None:
        """Note the files as they are before any work. `texts` are options, which may name some."""
        if self._chosen:
            self._note(_SEEN, self._seen(), states=self._vouched_for(self._seen()))
            self.record(self._watch.named_by(texts) | self._watch.read, self._watch.written)
        for unseen, edition in self._unseen():
            now = self._files(unseen)
            new = [name for name in now if name not in edition.states]
            self._look_at(
                {x: now[x] for x in [*new, *self._vouched_for(edition)] if x in now}, unseen
            )

    def record(self, read: dict[str, State], written: set[str]) -> None:
        """Note what the code has read, before the results that it led to are saved."""
        if not (read or written):
            return
        seen = self._seen()
        # A test of existence is seen only on other machines, to tell that their copy will not do.
        fresh = {x: read[x] for x in read if x not in seen.states and not x.startswith("path:")}
        files = [name for name in read if name.startswith(("file:", "code:"))]
        differing = {x for x in files if x not in fresh and seen.states[x] != read[x]}
        self._changed |= differing
        self._changed |= {x for x in files if x in fresh and self._state(x) not in (read[x], None)}
        if any(not name.startswith("named") for name in fresh):
            # From another folder, relative paths would mean other files.
            fresh["cwd:"] = self._state("cwd:")
        void = bool(differing) and not seen.void
        self._note(_SEEN, seen, states=fresh, written=sorted(written - seen.written), void=void)

    def end(self) -> None:
        """Take the files that have appeared during the work for the code's own output."""
        for unseen, edition in self._unseen():
            before, now = self._files(unseen), self._list(unseen)
            if unseen.declared:
                self._changed |= {name for name in before if now.get(name) != before[name]}
                continue
            made = [name for name in now if name not in before or name in self._made]
            touched = {name: now[name] for name in made if edition.stamps.get(name) != now[name]}
            self._note(unseen.code, edition, made=list(touched))
            self._look_at(touched, unseen)

    def changed_meanwhile(self) -> list[str]:
        """The files that were not the same for all the tasks, other than the code's own output."""
        return sorted(set(map(_place, self._changed)) - self._seen().written)

    def abandon(self, unseen: Unseen | None) -> None:
        """What the code has stored has proved out of date, for a reason that was not seen."""
        edition = self._edition(unseen)
        self._note(unseen.code if unseen else _SEEN, edition, void=True)
        self._chosen = {x: each for x, each in self._chosen.items() if each is not edition}

    def keep(self, keys: dict[str, str]) -> None:
        if not keys.items() <= self.kept.items():
            self.kept |= keys
            self._store.note({"kept": keys})

    def digests(self, unseen: Unseen) -> dict[str, str]:
        """Of each of the `inputs`: a file's SHA-256, or one of all the files in a folder."""
        edition, outputs, found = self._edition(unseen), self._seen().written, {}
        names = [x for x in self._files(unseen) if x in edition.stamps and _place(x) not in outputs]
        for root in unseen.roots if unseen.declared else ():
            inside = [x for x in names if (self._watch.folder / _place(x)).is_relative_to(root)]
            states = [str(edition.states[x] or edition.stamps[x][:2]) for x in inside]
            whole = states[0] if states and root.is_file() else fingerprint([inside, states])
            found[self._watch.place(root)] = whole
        return found

    def _unseen(self) -> list[tuple[Unseen, _Edition]]:
        return [(unseen, edition) for unseen, edition in self._chosen.items() if unseen]

    def _seen(self) -> _Edition:
        return self._edition(None)

    def _edition(self, unseen: Unseen | None) -> _Edition:
        """The newest edition that fits the files as they are, or a new one."""
        if unseen not in self._chosen:
            series = self._series[unseen.code if unseen else _SEEN]
            whole = [x for x in series.values() if not x.void and len(x.states) >= x.count]
            changes = []
            for edition in reversed(whole):
                change = self._unseen_change(edition, unseen) if unseen else self._change(edition)
                if change is None:
                    break
                changes.append(_place(change))
            else:
                edition = _Edition(uuid.uuid4().hex)
                series[edition.name] = edition
                if changes and unseen and not unseen.declared:
                    _log.warning(
                        "%s has changed, and %s may read it through %s, so its results are out of "
                        "date. If you list what it does read under 'inputs', no other file counts.",
                        changes[0],
                        unseen.code,
                        unseen.reader,
                    )
            self._chosen[unseen] = edition
        return self._chosen[unseen]

    def _change(self, edition: _Edition) -> str | None:
        """A file or folder that the code was seen to read, and that is no longer as it was."""

        def without_output(name: str, state: State) -> State:
            if not isinstance(state, list):
                return state
            return [x for x in state if Path(_place(name), x).as_posix() not in edition.written]

        # An option may name a log, or a folder that the code writes to.
        outputs = {Path(place) for place in edition.written}
        named = {Path(_place(x)) for x in edition.states if x.startswith("named folder:")}
        outputs |= named & {place.parent for place in outputs}
        for name, state in edition.states.items():
            place = Path(_place(name))
            is_output = name.startswith("named") and {place, place.parent} & outputs
            if is_output or self._is_kept(name):
                continue
            if without_output(name, self._state(name)) != without_output(name, state):
                return name
        return None

    def _unseen_change(self, edition: _Edition, unseen: Unseen) -> str | None:
        now, before, outputs = self._files(unseen), edition.states, self._seen().written
        if edition.count < 0:
            # Begun just now, for other inputs of the same code.
            return None
        for name in (x for x in now if x in before and _place(x) not in outputs):
            stamp, content = edition.stamps[name], before[name]
            if stamp == now[name] or self._is_kept(name):
                continue
            if self._state(name) != content if content else stamp[:2] != now[name][:2]:
                return name
        folder = self._watch.folder
        gone = (x for x in before if x not in now and not (folder / _place(x)).exists())
        sets = {_data_set(name) for name in now.keys() & before} - {None}
        for name in [*(x for x in now if x not in before), *gone]:
            if unseen.declared:
                counts = any((folder / _place(name)).is_relative_to(x) for x in unseen.roots)
            else:
                counts = _data_set(name) in sets and name not in self._made
            if counts and _place(name) not in outputs:
                return name
        return None

    def _is_kept(self, name: str) -> bool:
        return self.keeps_results and name.startswith("code:")

    def _vouched_for(self, edition: _Edition) -> dict[str, State]:
        kept = filter(self._is_kept, edition.states)
        return {x: self._state(x) for x in kept if self._state(x) != edition.states[x]}

    def _list(self, unseen: Unseen) -> dict[str, list[int]]:
        """The size and times of each file that counts."""
        found = {}
        for root in unseen.roots:
            files = [root] if root.is_file() else files_under(root)
            for file in files if unseen.declared else islice(files, MOST_FILES):
                with suppress(OSError):
                    if file == root or unseen.declared or _may_be_input(file, unseen):
                        kind, facts = "code" if file.suffix == ".py" else "file", file.stat()
                        stamp = [facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns]
                        found[f"{kind}:{self._watch.place(file)}"] = stamp
        return found

    def _look_at(self, stamps: dict[str, list[int]], unseen: Unseen) -> None:
        states, room = {}, _MOST_BYTES_HASHED
        for name in sorted(stamps, key=stamps.__getitem__):
            room -= stamps[name][0]
            states[name] = self._watch.state(name) if room >= 0 else None
        self._note(unseen.code, self._chosen[unseen], states=states, stamps=stamps)

    def _note(self, series: str, edition: _Edition, **news: Any) -> None:
        """Any change of an edition, and its beginning."""
        if any(news.values()) or edition.count < 0:
            count = len(edition.states.keys() | news.get("states", {}))
            note = {"series": series, "edition": edition.name, "count": count}
            self._take(note := note | {key: value for key, value in news.items() if value})
            self._store.note(note)

    def _take(self, note: dict[str, Any]) -> None:
        name = note["edition"]
        edition = self._series[note["series"]].setdefault(name, _Edition(name))
        edition.states |= note.get("states", {})
        edition.stamps |= note.get("stamps", {})
        edition.written.update(note.get("written", ()))
        edition.count = max(edition.count, note["count"])
        edition.void |= note.get("void", False)
        self._made.update(note.get("made", ()))


def _place(name: str) -> str:
    return name.partition(":")[2]


def _may_be_input(file: Path, unseen: Unseen) -> bool:
    """Source code is traced, unless another program runs it. A campaign is known by its key."""
    ending = file.suffix.lower()
    if ending in (".yaml", ".yml"):
        return unseen.runs_programs and b"experiments" not in file.read_bytes()
    return ending not in _NEVER_INPUT and (ending != ".py" or unseen.runs_programs)


def _data_set(name: str) -> tuple[str, str] | None:
    """A subfolder's files of one kind may be read as one, so a new one among them is a change."""
    path = Path(_place(name))
    inside = len(path.parts) > 1 and not path.is_absolute()
    return (path.parts[0], path.suffix) if inside and path.suffix not in ("", ".py") else None
