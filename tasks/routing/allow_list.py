"""What an operator has looked at and found in order."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from pandas.api.types import is_list_like

from tasks.io.read import Text, read_text
from tasks.routing.as_paths import AsPaths, as_number
from tasks.routing.origins import Origins
from tasks.routing.prefixes import parse_prefix
from tasks.routing.records import path_text
from tasks.routing.scoring import Scores
from tasks.support.errors import InputError, excerpt


@dataclass
class AllowList:
    """An entry excuses only what it names, so it never hides another hop's alarm."""

    carriers: set[int] = field(default_factory=set)
    links: set[frozenset[int]] = field(default_factory=set)
    paths: set[tuple[int, ...]] = field(default_factory=set)
    origins: Origins = field(default_factory=lambda: Origins("the allow-list"))

    def excuse(self, paths: AsPaths, scores: Scores) -> Scores:
        """The scores with the terms of allowed hops set to 0."""
        if not (self.carriers or self.links or self.paths):
            return scores
        whole = np.array([tuple(paths[path].tolist()) in self.paths for path in range(len(paths))])
        leaves = whole.astype(bool)[paths.owners]
        hops, numbers = paths.links(), paths.numbers.tolist()
        listed = [frozenset(numbers[hop : hop + 2]) in self.links for hop in hops]
        leaves[hops[np.array(listed, bool)]] = True
        arrives = np.zeros(len(leaves), bool)
        arrives[hops + 1] = leaves[hops]
        carries = leaves | arrives | np.isin(paths.numbers, list(self.carriers))
        return replace(
            scores,
            link=np.where(leaves, 0, scores.link),
            carry=np.where(carries, np.minimum(scores.carry, 0), scores.carry),
            detour=np.where(carries, 0, scores.detour),
        )


def read_allow_list(source: str | Path | Iterable[Any]) -> AllowList:
    """A file or lines, each `AS`, a link `AS AS`, a longer path, or `PREFIX ORIGIN`."""
    if isinstance(source, str | Path):
        text = read_text(source, may_be_empty=True)
    elif isinstance(source, Iterable):
        lines = [path_text(each) if is_list_like(each) else str(each) for each in source]
        text = Text.of("The allow-list", "\n".join([*lines, "#"]).encode())
    else:
        raise InputError("Give the allow-list as a file, or as a list such as ['64500 64501'].")
    allowed = AllowList()
    for row in range(len(text)):
        words = text.line(row).partition("#")[0].translate(str.maketrans(',;|"', "    ")).split()
        prefix = parse_prefix(words[0]) if words else None
        found = [as_number(word) for word in words[bool(prefix) :]]
        numbers = [number for number, _ in groupby(found) if number is not None]
        if None in found or (prefix and not numbers):
            raise text.error(
                row,
                f"cannot allow {excerpt(text.line(row))}. Write an AS, a link 'AS AS', a whole "
                "path, or 'PREFIX ORIGIN'; a comment starts with #.",
            )
        if prefix:
            for origin in numbers:
                allowed.origins.add(prefix, origin)
        elif len(numbers) == 1:
            allowed.carriers.add(numbers[0])
        elif len(numbers) == 2:
            allowed.links.add(frozenset(numbers))
        elif numbers:
            allowed.paths.add(tuple(numbers))
    return allowed
