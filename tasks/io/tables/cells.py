"""A table whose rows know where they came from, so that every complaint can name the place."""

import operator
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tasks.io.options import Condition, DoubtError
from tasks.support.errors import InputError, excerpt, suggestion

NUMBER = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_GROUPED = "[+-]?[1-9][0-9]{{0,2}}(?:[{}'\u2019 \xa0\u202f][0-9]{{3}})+(?:[{}][0-9]+)?"
_WITH_POINT = f"(?:{NUMBER}|{_GROUPED.format(',', '.')})"
_WITH_COMMA = f"(?:[+-]?[0-9]+(?:,[0-9]+)?(?:[eE][+-]?[0-9]+)?|{_GROUPED.format('.', ',')})"
_MISSING = ("", "-", "na", "n/a", "nan", "null", "none", "#n/a")
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


@dataclass(frozen=True)
class Cells:
    """`rows` is indexed by line or, where `unit` says so, by row or link, counted from 1.

    `notes` say how the table was understood; `remarks` are what a user should be told unasked.
    `left_out` counts the rows that the source had besides these.
    """

    origin: str
    rows: pd.DataFrame
    unit: str = "line"
    has_header: bool = True
    notes: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()
    left_out: int = 0

    @property
    def has_corner(self) -> bool:
        """Whether the header leaves the first column unnamed, as pandas and R do for row names."""
        first, second = [*self.rows.columns[:2], ""][:2]
        return self.has_header and (first == "(1)" or (first == "1" and second != "2"))

    def error(self, position: int, message: str, *choices: dict[str, Any]) -> InputError:
        place = f"{self.origin}, {self.unit} {self.rows.index[position]}"
        return DoubtError(f"{place}: {message}", *choices)

    def remarking(self, *remarks: str) -> "Cells":
        return replace(self, remarks=(*self.remarks, *remarks))

    def keep(self, mask: np.ndarray, reason: str = "") -> "Cells":
        """The rows that the mask selects. With a `reason`, a remark counts the others."""
        if not (lost := len(mask) - int(mask.sum())):
            return self
        kept = replace(self, rows=self.rows[mask], left_out=self.left_out + lost)
        remark = f"Left out {lost:,} of {len(mask):,} rows, {reason}."
        return kept.remarking(remark) if reason else kept

    def as_text(self) -> pd.DataFrame:
        return self.rows.astype("str").fillna("")

    def sample(self, rows: int = 1000, columns: int = 100) -> pd.DataFrame:
        """As text, the first columns of about so many rows, in runs from all over the table."""
        part = self.rows.iloc[:, :columns]
        if len(part) > rows:
            starts = np.linspace(0, len(part) - rows // 10, 10).astype(int)
            part = pd.concat([part.iloc[start : start + rows // 10] for start in starts])
        return part.astype("str").fillna("")

    def name_of(self, wanted: str, offered: Iterable[str] | None = None) -> str:
        """The column with this name, in any letter case, or at this position from 1."""
        names, wanted = list(self.rows.columns), wanted.strip()
        alike = [wanted] if wanted in names else [n for n in names if fold(n) == fold(wanted)]
        if len(alike) == 1:
            if any(other.startswith(f"{alike[0]} (") and other[-2].isdigit() for other in names):
                raise InputError(
                    f"{self.origin} has several columns named {alike[0]!r}. "
                    "Rename one, or give a position from 1."
                )
            return alike[0]
        if fold(wanted) == "weight" and not self.has_header and len(names) == 3:
            return names[2]
        if wanted.isdecimal() and len(wanted) < 9 and 1 <= int(wanted) <= len(names):
            return names[int(wanted) - 1]
        advice = suggestion(wanted, offered or names)
        if not self.has_header:
            advice = f"It has no header: give a position from 1 to {len(names)}."
        raise InputError(f"{self.origin} has no column {wanted!r}. {advice}")

    def two_columns(self, given: str) -> tuple[str, str]:
        """The columns that `A,B` names."""
        names = [self.name_of(part) for part in given.split(",")] if given.count(",") == 1 else []
        if len(set(names)) != 2:
            raise InputError(
                f"{self.origin}: {given!r} does not name two different columns. "
                "Write A,B with names, or positions from 1."
            )
        return names[0], names[1]

    def filled(self, name: str) -> pd.Series:
        """A column in which no cell may be empty."""
        column = self.rows[name]
        empty = column.isna() | (column == "") if column.dtype == "str" else column.isna()
        if empty.any():
            row = int(np.argmax(empty))
            cells = ", ".join(str(cell) for cell in self.rows.iloc[row] if str(cell))
            raise self.error(
                row,
                f"column {name!r} is empty in the row {excerpt(cells)}. Fill it in or, if the "
                "row is a total, a note or cut off, remove it.",
            )
        return column

    def numbers(self, name: str) -> np.ndarray:
        """A column as floats, NaN where missing, by the one decimal mark that fits it all."""
        column = self.rows[name]
        if pd.api.types.is_numeric_dtype(column):
            return column.to_numpy(np.float64, na_value=np.nan)
        column = column.astype("str").fillna("")
        semicolons = "separator: semicolon" in self.notes
        if not semicolons and (plain := _floats(column)) is not None:
            return plain
        column = column.str.strip()
        known = ~are_missing(column) & ~column.str.fullmatch("(?i)[+-]?inf(inity)?")
        point, comma = (column.str.fullmatch(each) | ~known for each in (_WITH_POINT, _WITH_COMMA))
        use_comma, doubtful = comma.all() and not point.all(), None
        if point.all() and comma.all():
            # Where semicolons separate, 1.234 beside 950 may be a thousand and more.
            dotted = column.str.contains(".", regex=False)
            mixed = semicolons and not dotted[known].all()
            marked = column.str.contains(",", regex=False) | (dotted & mixed)
            others = self.sample().stack() if marked.any() else column[:0]
            use_comma = others.str.fullmatch(r"-?(0,[0-9]+|[0-9]+\.[0-9]{3},[0-9]+)").any()
            doubtful = None if use_comma or not marked.any() else marked
        elif not (point.all() or use_comma):
            doubtful = ~point & ~comma if (~point & ~comma).any() else ~point
        if doubtful is not None:
            row = int(np.argmax(doubtful))
            raise self.error(
                row,
                f"{excerpt(column.iloc[row])} in column {name!r} is not a plain number, or leaves "
                "open which mark is decimal. Write it like 1234.5, with no unit or thousands "
                "separator.",
            )
        bare = column.str.replace(
            f"[{'.' if use_comma else ','}'\u2019 \xa0\u202f]", "", regex=True
        )
        bare = bare.str.replace(",", ".").mask(are_missing(column), "nan")
        return np.asarray(pc.cast(pa.array(bare), pa.float64()))

    def where(self, conditions: tuple[str, ...]) -> "Cells":
        """The rows that meet every condition, such as `year=2006`."""
        cells = self
        for text in conditions:
            test = Condition.of(text)
            name = cells.name_of(test.column)
            if test.relation not in _COMPARISONS:
                keep, remarks = _among(cells.rows[name], test)
                cells = cells.remarking(*remarks)
            elif re.fullmatch(NUMBER, test.value):
                keep = _COMPARISONS[test.relation](cells.numbers(name), float(test.value))
            else:
                raise InputError(f"{text!r} needs a number such as 0.7, not {test.value!r}.")
            if not keep.any():
                advice = suggestion(test.value, cells.rows[name].dropna().unique()[:10_000])
                raise InputError(f"{self.origin}: no row is left by {text!r}. {advice}")
            cells = cells.keep(keep)
        return cells


def frame_cells(origin: str, frame: pd.DataFrame) -> Cells:
    if any(name is not None for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    rows = frame.set_axis(distinct_names(map(str, frame.columns)), axis="columns")
    named = list(map(str, frame.columns)) != list(map(str, range(frame.shape[1])))
    return Cells(origin, rows.set_axis(pd.RangeIndex(1, len(rows) + 1)), "row", named)


def fold(name: object) -> str:
    """A name as it is compared: without case, spaces, underscores or a comment mark."""
    return re.sub(r"[\s_]+", "", str(name)).lstrip("#").casefold()


def distinct_names(names: Iterable[str]) -> list[str]:
    """Unnamed columns are called by their position from 1, and repeated names get it added."""
    found: dict[str, None] = {}
    given = set(names := list(names))
    for place, name in enumerate(names, 1):
        name = name or (f"({place})" if str(place) in given else str(place))
        while name in found:
            name = f"{name} ({place})"
        found[name] = None
    return list(found)


def are_numbers(text: pd.Series) -> pd.Series:
    return text.str.fullmatch(f"(?:{_WITH_POINT}|{_WITH_COMMA})")


def are_missing(text: pd.Series) -> pd.Series:
    return text.str.lower().isin(_MISSING)


def looks_numeric(column: pd.Series) -> bool:
    """Whether the column has numbers, and nothing else but missing values."""
    numeric = are_numbers(text := column.astype("str").fillna(""))
    return bool(numeric.any() and (numeric | are_missing(text)).all())


def _floats(column: pd.Series) -> np.ndarray | None:
    try:
        return np.asarray(pc.cast(pa.array(column), pa.float64()))
    except pa.ArrowInvalid:
        return None


def _among(column: pd.Series, condition: Condition) -> tuple[np.ndarray, list[str]]:
    codes, values = pd.factorize(column.astype("str").fillna(""))
    present = [_comparable(value) for value in values]
    listed = [condition.value]
    if _comparable(condition.value) not in present:
        listed = condition.value.split(",")
    wanted = {_comparable(value): value.strip() for value in listed}
    remarks = [
        f"No row has {condition.column}={value}. {suggestion(value, values[:10_000])}"
        for key, value in wanted.items()
        if key not in present
    ]
    found = np.array([value in wanted for value in present], bool)[codes]
    return (found if condition.relation == "=" else ~found), remarks


def _comparable(value: str) -> str:
    """Text in one letter case, with 2006.0 as 2006."""
    return re.sub(r"^(-?\d+)\.0*$|^(-?\d+\.\d*?[1-9])0+$", r"\1\2", value.strip().casefold())
