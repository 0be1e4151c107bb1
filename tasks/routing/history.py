"""Who has announced which prefix, in the baseline and so far in the input, and what is odd in that.

A hijacker who announces a prefix as their own uses a real path, so only its history can tell.

- A known prefix must keep its origins.
- A new part of a known block may come from a relative of the block's owner: the owner itself, its
  customer, an AS that it carries on this very path, or one with other prefixes nearby. The
  input shows too few prefixes for the last, so there a shared regional provider counts as well.
- A stranger's part raises an alarm. So does anybody's over a link that nobody has seen.
- In a block that many strangers share, those two only halve the threshold of the path's score.
- An unknown prefix raises an alarm if its origin has so far only contested three or more others.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cache
from typing import NamedTuple, TypeAlias

import numpy as np

from tasks.routing.as_paths import AS_TRANS
from tasks.routing.records import Prefix, prefix_text
from tasks.routing.scoring import Scorer

Ases: TypeAlias = dict[Prefix, tuple[int, ...]]

# No registry hands out more than these lengths, so a shorter prefix is nobody's claim.
_WIDEST = {"4": 8, "6": 16}
_NEARBY = {"4": 16, "6": 32}
_STRANGERS_IN_A_SHARED_BLOCK = 5
_PREFIXES_OF_AN_INTRUDER = 3
_REGIONAL_CUSTOMERS = 500


class Standing(IntEnum):
    """How a prefix's history bears on the score of a path to it."""

    USUAL = 0
    NEW_PART = 1
    DOUBTFUL = 2


class Finding(NamedTuple):
    """An `objection` is an alarm. The origin is `checked` if the baseline covers the prefix."""

    checked: bool
    objection: str = ""
    standing: Standing = Standing.USUAL


_FINE, _UNCHECKED = Finding(True), Finding(False)


@dataclass
class History:
    """`links` are the sorted `link_keys` of the baseline's paths.

    `residents` are the origins within each block and each stretch of nearby addresses, and
    `strangers` those in a block that are neither its owners nor their customers.
    """

    scorer: Scorer
    links: np.ndarray = field(default_factory=lambda: np.zeros(0, np.uint64))
    origins: Ases = field(default_factory=dict)
    residents: Ases = field(default_factory=dict)
    strangers: Ases = field(default_factory=dict)
    # From the input: each other prefix's first origin, and the prefixes that each AS has contested.
    _first: dict[Prefix, int] = field(default_factory=dict)
    _contested: dict[int, set[Prefix]] = field(default_factory=lambda: defaultdict(set))
    _rightful: set[int] = field(default_factory=set)

    def __post_init__(self) -> None:
        self._customers = cache(self.scorer.possible_customers)

    @staticmethod
    def of(scorer: Scorer, links: np.ndarray, origins: Ases) -> "History":
        history = History(scorer, links, origins)
        for prefix, announcers in origins.items():
            block, owners = history._block_around(prefix)
            for origin in announcers:
                history._settle(prefix, block, origin)
                if block and not history._belongs_to(origin, owners):
                    note(history.strangers, block, origin)
        return history

    def has_links(self, keys: np.ndarray) -> np.ndarray:
        return self.links.searchsorted(keys) < self.links.searchsorted(keys, "right")

    def examine(self, prefix: Prefix, path: list[int], new_link: bool) -> Finding:
        """Judge a route and remember it. A `new_link` is in neither topology nor baseline."""
        origin = path[-1]
        if origin == AS_TRANS or len(prefix) - 1 < _WIDEST[prefix[0]]:
            return _UNCHECKED
        if owners := self.origins.get(prefix):
            if origin not in owners:
                return self._objection(prefix, origin, prefix, owners)
            self._rightful.add(origin)
            return _FINE
        block, owners = self._block_around(prefix)
        first = self._first.get(prefix, origin)
        if origin != first and origin not in owners:
            if (
                first in path
                or origin in self._customers(first)
                or first in self._customers(origin)
            ):
                claim = f"AS{origin} announces {prefix_text(prefix)}"
                return Finding(False, f"related origins: {claim}, as did its neighbour AS{first}")
            return self._objection(prefix, origin, prefix, (first,))
        settled = self._belongs_to(origin, owners) or any(
            origin in self.residents.get(around, ()) for around in (block, _nearby(prefix))
        )
        stranger = bool(block) and not settled and not any(owner in path for owner in owners)
        if stranger and block not in self.origins:
            stranger = not self._shares_provider(path, owners)
        strangers = self.strangers.get(block, ())
        shared = len(strangers) - (origin in strangers) >= _STRANGERS_IN_A_SHARED_BLOCK
        if stranger:
            note(self.strangers, block, origin)
            if not shared:
                return self._objection(prefix, origin, block, owners)
        self._first[prefix] = first
        if not block and self._only_intrudes(origin):
            return Finding(
                False,
                f"conflicting origins: AS{origin} announces {prefix_text(prefix)}, and so far "
                f"nothing but {len(self._contested[origin]):,} prefixes of others",
            )
        self._rightful.add(origin)
        if settled or not block:
            self._settle(prefix, block, origin)
        if block not in self.origins:
            return _UNCHECKED
        if not (stranger or new_link):
            return _FINE
        return Finding(True, standing=Standing.DOUBTFUL if shared else Standing.NEW_PART)

    def _block_around(self, prefix: Prefix) -> tuple[Prefix, tuple[int, ...]]:
        """The innermost wider prefix that is known, and its origins; "" if there is none."""
        for end in range(len(prefix) - 1, _WIDEST[prefix[0]], -1):
            if (block := prefix[:end]) in self.origins:
                return block, self.origins[block]
            if block in self._first:
                return block, (self._first[block],)
        return "", ()

    def _belongs_to(self, origin: int, owners: tuple[int, ...]) -> bool:
        return origin in owners or any(origin in self._customers(owner) for owner in owners)

    def _shares_provider(self, path: list[int], owners: tuple[int, ...]) -> bool:
        """Whether the origin or its upstream is a regional provider of an owner."""
        served = (self._customers(number) for number in path[-2:])
        return any(len(each) <= _REGIONAL_CUSTOMERS and each & set(owners) for each in served)

    def _only_intrudes(self, origin: int) -> bool:
        contested = self._contested.get(origin, ())
        return len(contested) >= _PREFIXES_OF_AN_INTRUDER and origin not in self._rightful

    def _settle(self, prefix: Prefix, block: Prefix, origin: int) -> None:
        for around in filter(None, (block, _nearby(prefix))):
            note(self.residents, around, origin)

    def _objection(
        self, prefix: Prefix, origin: int, block: Prefix, owners: tuple[int, ...]
    ) -> Finding:
        self._contested[origin].add(prefix)
        claim, checked = f"AS{origin} announces {prefix_text(prefix)}", block in self.origins
        names = " or ".join(f"AS{owner}" for owner in owners)
        given = f"{prefix_text(block)} to {names if block == prefix else f'the unrelated {names}'}"
        if checked:
            return Finding(True, f"wrong origin: {claim}, but the baseline gives {given}")
        return Finding(False, f"conflicting origins: {claim}, but an earlier route gives {given}")


def _nearby(prefix: Prefix) -> Prefix:
    return prefix[: 1 + _NEARBY[prefix[0]]]


def note(ases: Ases, prefix: Prefix, origin: int) -> None:
    """Add an origin to those of a prefix."""
    if origin not in (known := ases.get(prefix, ())):
        ases[prefix] = (*known, origin)
