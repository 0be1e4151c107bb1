"""From AS paths as they are written to sequences of distinct public ASes."""

import re
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike

LARGEST_AS = 2**32 - 1
AS_TRANS = 23456
AS_SET = -2
LONE_AS = "too short: only one AS"

_PLAIN = r"[0-9]{1,9}( [0-9]{1,9})*"
_SEGMENT = re.compile(r"\{[^{}]*\}|\([^()]*\)|\[[^\[\]]*\]|[^\s,;]+")
_NUMBER = re.compile(r"(?:AS)?([0-9]{1,10})(?:\.([0-9]{1,5}))?", re.IGNORECASE)


@dataclass(frozen=True)
class AsPaths:
    """Path `i` is `numbers[offsets[i]:offsets[i + 1]]`, from the observer to the origin."""

    offsets: np.ndarray
    numbers: np.ndarray

    @staticmethod
    def of(paths: ArrayLike | list) -> "AsPaths":
        """From a list of sequences of AS numbers."""
        lists = pa.array(paths, pa.large_list(pa.int64()))
        return AsPaths(lists.offsets.to_numpy(), lists.values.to_numpy())

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, path: int) -> np.ndarray:
        return self.numbers[self.offsets[path] : self.offsets[path + 1]]

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.offsets)

    @property
    def owners(self) -> np.ndarray:
        """The path that each entry of `numbers` belongs to."""
        return np.repeat(np.arange(len(self)), self.lengths)

    @property
    def origins(self) -> np.ndarray:
        """Each path's last AS, or -1 if it is empty."""
        return np.where(self.lengths > 0, np.append(self.numbers, -1)[self.offsets[1:] - 1], -1)

    @property
    def observers(self) -> np.ndarray:
        """Each path's first AS, or -1 if it is empty."""
        return np.where(self.lengths > 0, np.append(self.numbers, -1)[self.offsets[:-1]], -1)

    def take(self, paths: np.ndarray) -> "AsPaths":
        return AsPaths.of(self._arrow().take(paths))

    def keep_hops(self, mask: np.ndarray) -> "AsPaths":
        return AsPaths(np.concatenate([[0], np.cumsum(mask)])[self.offsets], self.numbers[mask])

    def lists(self) -> list[list[int]]:
        numbers = self.numbers.tolist()
        return [numbers[start:end] for start, end in pairwise(self.offsets.tolist())]

    def texts(self) -> pd.Series:
        words = self._arrow().cast(pa.large_list(pa.string()))
        return pd.Series(pd.array(pc.binary_join(words, " "), "str"))

    def links(self) -> np.ndarray:
        """The positions in `numbers` that another AS of the same path follows."""
        return np.flatnonzero(np.diff(self.owners) == 0)

    def starts(self) -> np.ndarray:
        """The positions in `numbers` of the observers."""
        return self.offsets[:-1][self.lengths > 0]

    def link_keys(self, hops: np.ndarray) -> np.ndarray:
        """One number for the link from each hop to the next, the same in both directions."""
        low, high = np.sort([self.numbers[hops], self.numbers[hops + 1]], axis=0).astype(np.uint64)
        return low << 32 | high

    def highest(self, values: np.ndarray, least: float = 0.0) -> np.ndarray:
        """Each path's highest value among those of its hops."""
        highest = np.full(len(self), float(least))
        np.maximum.at(highest, self.owners, values)
        return highest

    def _arrow(self) -> pa.LargeListArray:
        return pa.LargeListArray.from_arrays(self.offsets, self.numbers)


@dataclass(frozen=True)
class Cleaned:
    """`faults` say why a path cannot be scored, and `notes` what was left out; else both are ""."""

    paths: AsPaths
    faults: np.ndarray
    notes: np.ndarray
    ends: np.ndarray
    """What each path ended with as written: an AS, `AS_SET`, or -1 for nothing."""


def as_number(word: str) -> int | None:
    """701, AS701 or, in dot notation, 1.10."""
    match = _NUMBER.fullmatch(word.strip())
    if match is None or int(match[2] or 0) > 65535:
        return None
    number = int(match[1]) if match[2] is None else int(match[1]) * 65536 + int(match[2])
    return number if number <= LARGEST_AS else None


def as_numbers(labels: pd.Index | pd.Series) -> np.ndarray:
    """Each label's AS number, or -1."""
    text = pd.Series(labels).astype("str").fillna("")
    plain = text.str.fullmatch("[0-9]{1,9}").to_numpy()
    numbers = text.where(plain, "-1").astype("int64[pyarrow]").to_numpy(np.int64, copy=True)
    others = map(as_number, text[~plain])
    numbers[~plain] = [-1 if number is None else number for number in others]
    return numbers


def is_private(numbers: np.ndarray) -> np.ndarray:
    return ((numbers >= 64512) & (numbers <= 65535)) | (numbers >= 4_200_000_000)


def clean_paths(texts: pd.Series, known: pd.Index | None = None) -> Cleaned:
    """Drop prepending, confederations, a last AS set, and private ASes that are not `known`."""
    texts = pd.Series(texts, dtype="str").reset_index(drop=True)
    faults, notes = np.full(len(texts), "", object), np.full(len(texts), "", object)
    odd = np.flatnonzero(~texts.str.fullmatch(_PLAIN))
    lists = pc.split_pattern(pa.array(texts.mask(texts.index.isin(odd), "0")), " ")
    lists = pa.chunked_array(lists).combine_chunks().cast(pa.large_list(pa.int64()))
    if len(odd):
        hops, faults[odd], notes[odd] = zip(*map(_segments, texts[odd]), strict=True)
        source = np.arange(len(texts))
        source[odd] = len(texts) + np.arange(len(odd))
        lists = pa.concat_arrays([lists, pa.array(hops, lists.type)]).take(source)
    paths = AsPaths.of(lists)
    ends = paths.origins
    ends[odd[texts[odd].str.contains(r"^[^#]*\}[^0-9#]*(?:#|$)").to_numpy()]] = AS_SET

    private = is_private(paths.numbers)
    if known is not None:
        private[private] = known.get_indexer(paths.numbers[private]) < 0
    notes[paths.owners[private]] = "private AS left out"
    paths = paths.keep_hops(~private)
    keys = paths.owners << 32 | paths.numbers
    fresh = np.diff(keys, prepend=-1) != 0
    paths, keys = paths.keep_hops(fresh), keys[fresh]

    again = np.flatnonzero(pd.Index(keys).duplicated())
    _blame(faults, paths, again, "loop: AS{} appears twice")
    stand_ins = np.flatnonzero(paths.numbers == AS_TRANS)
    _blame(faults, paths, stand_ins, "placeholder: AS{} stands for an unknown 32-bit AS")
    faults[(paths.lengths == 0) & (faults == "")] = "too short: no public AS"
    faults[(paths.lengths == 1) & (faults == "")] = LONE_AS
    return Cleaned(paths, faults, notes, ends)


def _blame(faults: np.ndarray, paths: AsPaths, hops: np.ndarray, message: str) -> None:
    """Give each path without a fault that of its first hop among `hops`."""
    owners, first = np.unique(np.searchsorted(paths.offsets, hops, "right") - 1, return_index=True)
    blameless = faults[owners] == ""
    numbers = paths.numbers[hops[first[blameless]]]
    faults[owners[blameless]] = [message.format(number) for number in numbers]


def _segments(text: str) -> tuple[list[int], str, str]:
    """The hops, fault and note of a path that is more than plain numbers."""
    text = re.sub(r"\s[iIeE?]$|\s#.*", "", text.strip().strip('"'))
    if re.fullmatch(r"\[[^\[\]]*\]", text):
        text = text[1:-1]  # A list as Python prints it; a confederation set never stands alone.
    hops: list[int] = []
    note, after_set = "", False
    for segment in _SEGMENT.findall(text):
        bracketed = segment[0] + segment[-1] in ("{}", "()", "[]")
        words = segment[1:-1].replace(",", " ").split() if bracketed else [segment]
        members = {as_number(word) for word in words}
        if None in members:
            return [], f"malformed: {segment[:40]!r} is not an AS number", ""
        if segment[0] in "([":
            note = "confederation left out"
        elif len(members) != 1:
            note, after_set = "AS set left out", True
        elif after_set:
            return [], "AS set: the order of the ASes before the origin is unknown", ""
        else:
            hops.extend(members)  # type: ignore[arg-type]
    return hops, "", note
