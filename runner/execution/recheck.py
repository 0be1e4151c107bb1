"""Repeating a few stored items of the user's code.

New code is repeated once, to tell the user if it gives other results each time. Code that may use
what no edition covers, such as a database, is repeated before each reuse; and code that reads the
environment, whenever that has changed.
"""

import logging
import os
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from runner.execution.backend import Backend, SerialBackend
from runner.execution.scheduler import Scheduler
from runner.planning.backlog import vouched_keys
from runner.planning.keys import OwnCode
from runner.planning.plan import Plan, Step
from runner.storage.editions import Editions
from runner.storage.shapes import field_of
from runner.storage.store import Piece, Store
from runner.terminal import remark
from tasks.protocol.fingerprint import fingerprint

_Probes: TypeAlias = dict[tuple[Step, int], Piece]

_log = logging.getLogger("geodesica")

_CASES_CHECKED, _COSTLY_SECONDS, _LIGHT_BYTES = 3, 10.0, 2**28
# Repeating new code may take this long, or this share of its time if that is more.
_FREE_SECONDS, _FREE_SHARE = 1.0, 0.02


class _Cause(NamedTuple):
    names: set[str]
    advice: str


_CLOCK = _Cause({"time", "perf_counter", "monotonic", "process_time", "now"}, "the clock")
_CAUSES = (
    _Cause(
        {"default_rng", "RandomState", "Random", "SystemRandom", "SeedSequence", "PCG64"},
        "a random generator that it makes without a seed: draw from the parameter 'rng'",
    ),
    _Cause({"urandom", "secrets", "uuid4"}, "the system's random numbers: draw from 'rng'"),
    _CLOCK,
)


@dataclass
class Recheck:
    store: Store
    editions: Editions
    backend: Callable[[], Backend]

    def confirmed(self, plan: Plan, plan_again: Callable[[], Plan]) -> Plan:
        """The plan, once the user's word and a few repeats have settled which results hold."""
        kept: dict[str, str] = {}
        # Results that are kept may lead an adaptive design to further cases.
        while self.editions.keeps_results and (vouched := vouched_keys(plan, self.store)) != kept:
            self.editions.keep(kept := vouched)
            plan = plan_again()
        while True:
            self.editions.begin(plan.keyer.users_texts)
            plan.campaign.code.files = self.editions.files_read()
            if not (stale := self._out_of_date(plan)):
                for own in filter(self._has_new_environment, _by_code(plan.steps.values())):
                    self.store.note({"code": own.name, "environment": _environment()})
                return plan
            for own in stale:
                _log.warning("%s no longer gives what is stored, so it runs again.", own.name)
                self.editions.abandon(own.unseen)
            plan = plan_again()

    def repeat_new_code(self, computed: Iterable[Step]) -> None:
        """Note which columns differ when code that has just had its first run is run again."""
        known, store = self._unsteady(), self.store
        probes: _Probes = {}
        for own, steps in _by_code(computed).items():
            if own.digest in known:
                continue
            spent = sum(store.seconds(step.key, step.items) for step in steps)
            room = max(_FREE_SECONDS, _FREE_SHARE * spent)
            stored = [(step, piece) for step in steps for piece in _comparable(step, store)]
            cheap = [(x, y) for x, y in stored if _seconds(y) + _to_prepare(x, store) < room]
            # A single repeat of a coin's toss would often agree by chance.
            count = 1 if _cause(own) in (None, _CLOCK) else 8
            longest = max((_seconds(piece) for _, piece in cheap), default=0.0)
            probes |= _spread(cheap, min(count, int(room / max(longest, 1e-6))))
        self._note_differences(probes, self._repeat(probes, self.backend))

    def tell_of_unsteady_code(self, plan: Plan) -> None:
        known = self._unsteady()

        def is_unsteady(step: Step) -> bool:
            own = step.identity.own
            return bool(own and known.get(own.digest)) or any(map(is_unsteady, step.inputs))

        for own, (step, *_) in _by_code(plan.steps.values()).items():
            # What it is given may be the cause, which is then told of in its stead.
            if not known.get(own.digest) or any(map(is_unsteady, step.inputs)):
                continue
            columns = sorted({field_of(each).name for each in known[own.digest] if each})
            cause, reader = _cause(own), own.reach.unseen_reader()
            others = f"random numbers of {reader}" if reader else "the order of a set of texts"
            _log.warning(
                "%s is not reproducible: %s gives %s from run to run. The likely cause is %s.",
                step.experiment,
                own.name,
                f"different values of {', '.join(columns)}" if columns else "a different result",
                cause.advice if cause else f"state that it keeps between calls, or {others}",
            )

    def _out_of_date(self, plan: Plan) -> set[OwnCode]:
        """The code that no longer gives what is stored, in a column that does not always differ."""
        probes: _Probes = {}
        for own, steps in _by_code(plan.steps.values()).items():
            if (own.unseen and own.unseen.reader) or self._has_new_environment(own):
                firsts = ((x, y) for x in steps for y in _comparable(x, self.store)[:1])
                cheap = [(x, y) for x, y in firsts if _seconds(y) <= _COSTLY_SECONDS]
                probes |= _spread(cheap, _CASES_CHECKED)
        if not probes:
            return set()
        remark(f"Repeating {len(probes)} stored results of your code, to check that they hold.")
        small = all(step.stage.memory < _LIGHT_BYTES for step in plan.steps.values())
        light = small and sum(map(_seconds, probes.values())) < _COSTLY_SECONDS
        backend = (lambda: SerialBackend(plan.campaign.code)) if light else self.backend
        first = self._repeat(probes, backend)

        def differing() -> _Probes:
            known = self._unsteady()
            return {
                at: piece
                for at, piece in probes.items()
                if _differences(piece, first.get(at)) - known.get(_own(at[0]).digest, set())
            }

        self._note_differences(first, self._repeat(differing(), backend))
        return {_own(step) for step, _ in differing()}

    def _has_new_environment(self, own: OwnCode) -> bool:
        """Whether the code reads the environment, and that is not as it was in its last run."""
        noted = (x["environment"] for x in reversed(self.store.notes) if x.get("code") == own.name)
        return own.reach.reads_environment() and next(noted, None) != _environment()

    def _repeat(self, probes: _Probes, backend: Callable[[], Backend]) -> _Probes:
        if not probes:
            return {}
        scheduler = Scheduler(self.store, self.editions, backend())
        for step, item in probes:
            scheduler.agenda.repeat(step, item)
        scheduler.finish()
        return scheduler.repeated

    def _note_differences(self, once: _Probes, twice: _Probes) -> None:
        for at in once.keys() & twice.keys():
            columns = sorted(_differences(once[at], twice[at]))
            self.store.note({"repeated": _own(at[0]).digest, "unsteady": columns})

    def _unsteady(self) -> dict[str, set[str]]:
        """By the digest of each code that has been repeated, the columns that differed."""
        found: dict[str, set[str]] = {}
        for note in self.store.notes:
            if "repeated" in note:
                found.setdefault(note["repeated"], set()).update(note["unsteady"])
        return found


def _environment() -> str:
    return fingerprint(sorted(os.environ.items()))


def _by_code(steps: Iterable[Step]) -> dict[OwnCode, list[Step]]:
    found = defaultdict(list)
    for step in steps:
        if step.call.own:
            found[_own(step)].append(step)
    return found


def _own(step: Step) -> OwnCode:
    assert step.identity.own
    return step.identity.own


def _comparable(step: Step, store: Store) -> list[Piece]:
    """The pieces whose first item can be compared with a repeat."""
    return [x for x in store.pieces(step.key) if x.sample is not None and x.start < step.items]


def _spread(stored: list[tuple[Step, Piece]], count: int) -> _Probes:
    """So many of them, from the last to the first."""
    places = [(len(stored) - 1) * at // max(count - 1, 1) for at in range(count)] if stored else []
    return {(step, piece.start): piece for step, piece in (stored[-1 - at] for at in places)}


def _seconds(piece: Piece) -> float:
    return piece.seconds / (piece.stop - piece.start)


def _to_prepare(step: Step, store: Store) -> float:
    """The seconds of making again those of its inputs that are not stored."""
    unstored = (each for each in step.inputs if store.missing(each.key, each.items))
    return sum(store.seconds(each.key, 1) + _to_prepare(each, store) for each in unstored)


def _differences(piece: Piece, other: Piece | None) -> set[str]:
    first, second = piece.sample or {}, (other and other.sample) or {}
    return {name for name in first | second if first.get(name) != second.get(name)}


def _cause(own: OwnCode) -> _Cause | None:
    return next((each for each in _CAUSES if each.names & own.reach.names), None)
