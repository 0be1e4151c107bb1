"""Repeating a few stored items of the user's code, before the rest are trusted.

This catches what no audit event shows: a file that compiled code reads, a database, a variable of
the environment.
"""

from collections import defaultdict
from collections.abc import Callable
from typing import TypeAlias

from runner.planning.plan import Plan, Step
from runner.storage.store import Piece, Store

Probes: TypeAlias = dict[tuple[Step, int], Piece]

_STEPS_A_FUNCTION = 3
_COSTLY_SECONDS = 10.0


def choose_probes(plan: Plan, store: Store, *, thorough: bool) -> Probes:
    """Some cases of each function; or, if a file may have changed, two items of every case."""
    by_kind: dict[tuple[str, bool], list[tuple[Step, list[Piece]]]] = defaultdict(list)
    for step in plan.steps.values():
        pieces = store.pieces(step.key) if step.call.own else []
        if sampled := [x for x in pieces if x.sample is not None and x.start < step.items]:
            costly = seconds_an_item(sampled[0]) > _COSTLY_SECONDS
            by_kind[step.identity.name, costly].append((step, sampled))
    probes: Probes = {}
    for (_, costly), steps in by_kind.items():
        count = int(thorough) if costly else len(steps) if thorough else _STEPS_A_FUNCTION
        for place in {(len(steps) - 1) * at // max(count - 1, 1) for at in range(count)}:
            step, pieces = steps[place]
            for piece in (pieces[0], pieces[-1])[: 1 + (thorough and not costly)]:
                probes[step, piece.start] = piece
    return probes


def seconds_an_item(piece: Piece) -> float:
    return piece.seconds / (piece.stop - piece.start)


def out_of_date(
    probes: Probes, repeat: Callable[[Probes], Probes], *, thorough: bool
) -> Step | None:
    """A step whose stored result is not what its code gives now.

    A column that differs each time, such as a timing, shows nothing. If nothing else is left to go
    by and a file may have changed, the result is not trusted.
    """
    first = repeat(probes)
    differing = {at: piece for at, piece in probes.items() if _sample(first, at) != piece.sample}
    second = repeat(differing) if differing else {}
    for at, piece in differing.items():
        stored, once, twice = piece.sample or {}, _sample(first, at), _sample(second, at)
        if once is None or twice is None:
            return at[0]
        steady = [name for name in stored.keys() | once.keys() if once.get(name) == twice.get(name)]
        if any(once.get(name) != stored.get(name) for name in steady) or (thorough and not steady):
            return at[0]
    return None


def _sample(found: Probes, at: tuple[Step, int]) -> dict[str, str] | None:
    return found[at].sample if at in found else None
