"""Means with confidence intervals."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import betaincinv, ndtri, stdtrit

CONFIDENCE = 0.95
_UPPER = (1 + CONFIDENCE) / 2
# A mean whose own skewness is smaller is as good as normal.
_HARMLESS_SKEW = 0.04
# The powers of a unit's deviation and of its size that a `Tally` adds up.
_POWERS = [(1, 0), (0, 1), (2, 0), (1, 1), (0, 2), (3, 0), (2, 1), (1, 2), (0, 3)]


class Estimate(NamedTuple):
    """A mean, the ends of its 95% confidence interval, and the number of independent units."""

    mean: float
    low: float
    high: float
    n: int


class Tally:
    """The means of one measure in many cells, from independent units that arrive in batches.

    A unit, such as a trial or a replicate, has `size` values that add up to `total`. The mean is
    m = sum(total) / sum(size), and its error comes from the k residuals r = total - m * size:
    error**2 = k / (k - 1) * sum(r**2) / sum(size)**2. The interval is then one of three.

    - Student's, of t errors each way, with k - 1 degrees of freedom. Where the residuals are
      clearly skewed, with g = sum(r**3) / sum(r**2)**1.5, the Edgeworth expansion of t makes the
      side of the long tail longer by |g| * (2 * t**2 + 1) / 6. We add twice that, because the
      samples that miss the tail also understate its skewness.
    - For outcomes that are all 0 or 1, Clopper and Pearson's exact one. Units of several values
      count for m * (1 - m) / error**2 trials, times (z / t)**2 with t lengthened by that term.
    - For differences of such outcomes, Student's with one more residual each way, so that it does
      not close when the two never disagreed.
    """

    def __init__(self) -> None:
        self._units, self._totals = np.zeros(0, int), np.zeros(0)
        # Deviations are taken from a cell's first unit, which keeps large values from cancelling.
        self._origins, self._sums = np.zeros(0), np.zeros((len(_POWERS), 0))
        self._least, self._most, self._whole = np.inf, -np.inf, True

    @property
    def is_yes_or_no(self) -> bool:
        return self._whole and self._least >= 0 and self._most <= 1

    def see(self, values: np.ndarray) -> None:
        """Note the range of the single values, none of which is NaN."""
        self._least = min(self._least, values.min(initial=np.inf))
        self._most = max(self._most, values.max(initial=-np.inf))
        self._whole = self._whole and bool(np.all(values == np.floor(values)))

    @np.errstate(invalid="ignore", over="ignore")
    def add(self, cells: np.ndarray, totals: np.ndarray, sizes: np.ndarray) -> None:
        """Count whole units, each with at least one value."""
        count = self._grow(cells.max(initial=-1) + 1)
        first = np.flatnonzero(self._units[cells] == 0)[::-1]
        self._origins[cells[first]] = totals[first] / sizes[first]
        units = np.bincount(cells, minlength=count)
        self._units += units
        self._totals += np.bincount(cells, totals, count)
        deviations = totals - self._origins[cells] * sizes
        raised = [np.ones(len(cells)), deviations, deviations * deviations]
        raised.append(raised[2] * deviations)
        if np.all(sizes == 1):
            sums = [units, *(np.bincount(cells, each, count) for each in raised[1:])]
            self._sums += [sums[power] for power, _ in _POWERS]
        else:
            self._sums += [
                np.bincount(cells, raised[x] * sizes ** float(y), count) for x, y in _POWERS
            ]

    @np.errstate(divide="ignore", invalid="ignore", over="ignore")
    def estimates(
        self, count: int, *, bounded: bool = True, of_yes_or_no: bool = False
    ) -> pd.DataFrame:
        """`mean, low, high, n` for the first `count` cells.

        If `bounded`, intervals end where the possible values seem to. `of_yes_or_no` says that the
        values are differences of outcomes that are all 0 or 1.
        """
        self._grow(count)
        units, (d, size, dd, ds, ss, ddd, dds, dss, sss) = self._units, self._sums
        means, shift = self._totals / size, d / size
        squares = np.maximum(dd - 2 * shift * ds + shift**2 * ss, 0)
        cubes = ddd - 3 * shift * dds + 3 * shift**2 * dss - shift**3 * sss
        skew = np.nan_to_num(cubes / squares**1.5, posinf=0, neginf=0).clip(-1, 1)
        if of_yes_or_no:
            squares = squares + 2 * np.where(squares > 0, 1, size / units) ** 2
        variance = squares * units / (units - 1) / size**2
        t = _t_quantiles(units - 1)
        chance_skew = np.sqrt(6 * (units - 2) / ((units + 1.0) * (units + 3) * units))
        clear = np.abs(skew) > np.maximum(ndtri(CONFIDENCE) * chance_skew, _HARMLESS_SKEW)
        lean = np.where(clear, skew * (2 * t**2 + 1) / 6, 0)
        longer = np.maximum([-lean, lean], 0)
        if bounded and self.is_yes_or_no:
            effective = np.fmin(means * (1 - means) / variance, size)
            effective = effective * (ndtri(_UPPER) / (t + longer)) ** 2
            below, above = np.where((size == units) | (means % 1 == 0), units, effective)
            low = betaincinv(means * below, (1 - means) * below + 1, 1 - _UPPER)
            high = betaincinv(means * above + 1, (1 - means) * above, _UPPER)
            low, high = np.where(means > 0, low, 0), np.where(means < 1, high, 1)
        else:
            low, high = means + [[-1], [1]] * np.sqrt(variance) * (t + 2 * longer)
            limits = (-1, 1) if of_yes_or_no else self._limits() if bounded else (-np.inf, np.inf)
            low, high = np.clip([low, high], *limits)
        low, high = np.where(units > 1, [low, high], np.nan)
        return pd.DataFrame({"mean": means, "low": low, "high": high, "n": units})

    def _grow(self, count: int) -> int:
        if (more := count - len(self._units)) > 0:
            self._units, self._totals, self._origins = (
                np.pad(each, (0, more)) for each in (self._units, self._totals, self._origins)
            )
            self._sums = np.pad(self._sums, [(0, 0), (0, more)])
        return len(self._units)

    def _limits(self) -> tuple[float, float]:
        """Shares lie from 0 to 1, sizes from 0, and counts of which none is 0 from 1."""
        if self._least < 0:
            return -np.inf, np.inf
        return float(self._whole and self._least >= 1), 1.0 if self._most <= 1 else np.inf


def _t_quantiles(freedom: np.ndarray) -> np.ndarray:
    distinct, places = np.unique(freedom, return_inverse=True)
    return stdtrit(distinct, _UPPER)[places]


def codes(columns: Sequence[ArrayLike], length: int) -> np.ndarray:
    """Each row's number among the distinct rows of the columns, in order of first appearance."""
    found = np.zeros(length, np.int64)
    for column in columns:
        own = _codes(column)
        if own.any():
            found = _codes(found * (own.max() + 1) + own) if found.any() else own
    return found


def _codes(column: Any) -> np.ndarray:
    # Rows mostly come in order, and then need no hashing.
    if isinstance(column.dtype, np.dtype) and column.dtype.kind == "i" and len(column):
        numbers = np.asarray(column)
        if np.all(numbers[1:] >= numbers[:-1]):
            starts = np.flatnonzero(numbers[1:] != numbers[:-1]) + 1
            lengths = np.diff(starts, prepend=0, append=len(numbers))
            return np.repeat(np.arange(len(lengths)), lengths)
    return pd.factorize(column, use_na_sentinel=False)[0]


def firsts(numbers: np.ndarray) -> np.ndarray:
    """Where each of the `codes` first appears."""
    reached = np.maximum.accumulate(numbers)
    return np.searchsorted(reached, np.arange(reached[-1] + 1 if len(reached) else 0))


def mean_interval(values: ArrayLike, clusters: ArrayLike | None = None) -> Estimate:
    """The mean of the values that are not NaN, with its interval.

    Values with the same entry in `clusters`, such as pairs on one damaged graph, are not
    independent, so the spread between clusters sets the interval. With a single cluster it
    comes from the values, and holds for that cluster alone.
    """
    table = pd.DataFrame({"value": np.asarray(values, float)})
    if clusters is not None:
        table["replicate"] = np.asarray(clusters)
    (row,) = summarise(table, "value", bounded=False).itertuples(index=False)
    return Estimate(*row)


def summarise(
    table: pd.DataFrame,
    value: str,
    by: Sequence[str] = (),
    *,
    cluster: str = "replicate",
    bounded: bool = True,
) -> pd.DataFrame:
    """Columns `*by, mean, low, high, n`: a `Tally` of each group, in order of first appearance.

    The units are the values of the column `cluster` where a group has several, and else the rows.
    """
    groups = codes([table[name] for name in by], len(table))
    keys = table[list(by)].iloc[firsts(groups)] if by else pd.DataFrame(index=[0])
    values = table[value].to_numpy(float, na_value=np.nan)
    known = ~np.isnan(values)
    groups, values, units = groups[known], values[known], np.arange(known.sum())
    if cluster in table:
        clusters = codes([groups, table[cluster][known]], len(groups))
        several = np.bincount(groups[firsts(clusters)], minlength=len(keys)) > 1
        units = codes([np.where(several[groups], clusters, -1 - units)], len(groups))
    tally = Tally()
    tally.see(values)
    tally.add(groups[firsts(units)], np.bincount(units, values), np.bincount(units))
    return keys.reset_index(drop=True).join(tally.estimates(len(keys), bounded=bounded))
