"""The rules of the adaptive designs. They see only means and intervals, and never a clock.

Each decision is made from the first n trials, for an n that the decision before it chose. So the
same trials lead to the same end, on any number of workers and after any interruption.
"""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from tasks.support.statistics import Estimate

# So many equal numbers miss an outcome of one in a hundred less than once in a hundred times.
EQUAL_TRIALS = 500
_LEAST_GROWTH, _MOST_GROWTH = 1.15, 8.0
_FIRST_POINTS, _POINT_GROWTH = 9, 1.5
# A point is judged again and again, so its interval is widened this much to call it clear. And a
# search ends when its own interval happens to be narrow, which would otherwise cover only 90%.
_FOR_CLEARNESS, _FOR_STOPPING = 1.5, 1.15


def half_width(estimate: "Estimate | Crossing") -> float:
    return (estimate.high - estimate.low) / 2


def next_count(count: int, width: float, precision: float, *, all_equal: bool) -> int | None:
    """The trials to judge next, or None if a half-width of `width` from `count` will do.

    A half-width falls with the root of the count, so r = (width / precision)**2 times the trials
    are needed. Few trials overstate r as often as not, so each step is only r**0.75.
    """
    if all_equal and count < EQUAL_TRIALS:
        return min(4 * count, EQUAL_TRIALS)
    if width <= precision:
        return None
    growth = (width / precision) ** 1.5 if math.isfinite(width) else _MOST_GROWTH
    return math.ceil(count * min(max(growth, _LEAST_GROWTH), _MOST_GROWTH))


class Crossing(NamedTuple):
    value: float = math.nan
    low: float = math.nan
    high: float = math.nan


@dataclass
class Search:
    """Where means cross a level, by halving a bracket and adding trials where they are unclear.

    A point is clear if its interval lies on one side of the level. The bracket is the first two
    clear points on opposite sides with none between them. The interval of the crossing holds the
    values at which the mean's own interval, drawn straight between the points, holds the level
    (Woodruff's way to the interval of a quantile). It assumes no shape of the curve, and allows
    for the points sharing their random numbers, which a fitted line would not.
    """

    value_at: Callable[[Fraction], float]
    """The option's value at a share of its range."""
    level: float
    precision: float
    first: int
    counts: dict[float, int] = field(default_factory=dict)
    """The trials that are wanted at each value."""
    _shares: dict[float, Fraction] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for point in range(_FIRST_POINTS):
            self._add(Fraction(point, _FIRST_POINTS - 1), self.first)

    def advance(self, curves: list[Mapping[float, Estimate]]) -> bool:
        """Want more trials if any curve needs them, and say whether one did."""
        before = dict(self.counts)
        for curve in curves:
            self._narrow(curve, before)
        return self.counts != before

    def crossing(self, curve: Mapping[float, Estimate]) -> Crossing:
        """NaN unless the mean is clearly on both sides of the level."""
        points = self._bracket(curve)
        if not points or self._side(curve[points[0]]) * self._side(curve[points[-1]]) >= 0:
            return Crossing()
        bands = zip(*(_widened(curve[at], _FOR_STOPPING) for at in points), strict=True)
        lows, means, highs = (self._meetings(points, band) for band in bands)
        # Between two clear points the mean may jump anywhere.
        ends = points if len(points) == 2 else lows + highs
        return Crossing((means[0] + means[-1]) / 2, min(ends), max(ends))

    def _narrow(self, curve: Mapping[float, Estimate], counts: Mapping[float, int]) -> None:
        points = self._bracket(curve)
        unclear = [at for at in points if not self._side(curve[at])]
        found = self.crossing(curve)
        widest = self.precision * (4 if unclear and found.high >= found.low else 2)
        wide = [(x, y) for x, y in itertools.pairwise(points) if y - x > widest]
        wide = [(x, y) for x, y in wide if self.value_at(self._between(x, y)) not in (x, y)]
        # At an end of the range there is no interval, but the bracket can be as narrow.
        width = found.high - found.low if found.high >= found.low else _extent(points)
        if not wide and (width <= 2 * self.precision or not unclear):
            return
        if wide and len(unclear) <= 1:
            for x, y in wide:
                self._add(self._between(x, y), min(counts[at] for at in unclear or (x, y)))
            return
        # A mean that equals the level in every trial stays unclear however many there are.
        if any(half_width(curve[at]) > 0 for at in unclear):
            wanted = math.ceil(_POINT_GROWTH * min(counts[at] for at in unclear))
            for at in unclear if wide else points:
                self.counts[at] = max(self.counts[at], wanted if at in unclear else wanted // 2)

    def _bracket(self, curve: Mapping[float, Estimate]) -> list[float]:
        """The bracket's points; or, if there is none, unclear ones that reach to an end."""
        points = sorted(at for at in curve if not math.isnan(half_width(curve[at])))
        clear = [place for place, at in enumerate(points) if self._side(curve[at])]
        for before, after in itertools.pairwise(clear):
            if self._side(curve[points[before]]) != self._side(curve[points[after]]):
                return points[before : after + 1]
        edges = [-1, *clear, len(points)]
        gaps = (
            (before, after) for before, after in itertools.pairwise(edges) if after - before > 1
        )
        return next((points[max(before, 0) : after + 1] for before, after in gaps), [])

    def _side(self, estimate: Estimate) -> int:
        low, _, high = _widened(estimate, _FOR_CLEARNESS)
        return int(low > self.level) - int(high < self.level)

    def _meetings(self, points: list[float], heights: Sequence[float]) -> list[float]:
        """Where the line through these points is at the level."""
        found = []
        for (x, first), (y, second) in itertools.pairwise(zip(points, heights, strict=True)):
            if first != second and min(first, second) <= self.level <= max(first, second):
                found.append(x + (y - x) * (self.level - first) / (second - first))
        return found

    def _between(self, x: float, y: float) -> Fraction:
        return (self._shares[x] + self._shares[y]) / 2

    def _add(self, share: Fraction, count: int) -> None:
        value = self.value_at(share)
        self._shares.setdefault(value, share)
        self.counts[value] = max(self.counts.get(value, 0), count)


def _widened(estimate: Estimate, factor: float) -> tuple[float, float, float]:
    mean = estimate.mean
    return mean - factor * (mean - estimate.low), mean, mean + factor * (estimate.high - mean)


def _extent(points: list[float]) -> float:
    return points[-1] - points[0] if points else 0.0
