"""A table whose rows know where they came from, so that every complaint can name the place."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tasks.io.column_names import fold
from tasks.io.text import excerpt
from tasks.support.errors import InputError, suggestion

NUMBER = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
COMMA_NUMBER = r"[+-]?[0-9]+,[0-9]+(?:[eE][+-]?[0-9]+)?"
MISSING = ("", "-", "na", "n/a", "nan", "null", "none", "#n/a")


@dataclass(frozen=True)
class Cells:
    """`rows` is indexed by line or, where `unit` says so, by row or link, counted from 1.

    `notes` say how the table was understood; `remarks` are what a user should be told unasked.
    """

    origin: str
    rows: pd.DataFrame
    unit: str = "line"
    has_header: bool = True
    notes: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()

    def error(self, position: int, message: str) -> InputError:
        return InputError(f"{self.origin}, {self.unit} {self.rows.index[position]}: {message}")

    def keep(self, mask: np.ndarray) -> "Cells":
        return self if mask.all() else replace(self, rows=self.rows[mask])

    def where(self, conditions: tuple[str, ...]) -> "Cells":
        from tasks.io.filters import filter_rows

        return filter_rows(self, conditions)

    def as_text(self) -> pd.DataFrame:
        return self.rows.astype("str").fillna("")

    def name_of(self, wanted: str) -> str:
        """The column with this name, in any letter case, or at this position from 1."""
        names = list(self.rows.columns)
        wanted = wanted.strip()
        alike = [name for name in names if fold(name) == fold(wanted)]
        if wanted in names or len(alike) == 1:
            name = wanted if wanted in names else alike[0]
            if any(other.startswith(f"{name} (") and other[-2].isdigit() for other in names):
                raise InputError(
                    f"{self.origin} has several columns named {name!r}. "
                    "Rename one, or give a position from 1."
                )
            return name
        if wanted.isdecimal() and len(wanted) < 9 and 1 <= int(wanted) <= len(names):
            return names[int(wanted) - 1]
        advice = suggestion(wanted, names)
        if not self.has_header:
            advice = f"It has no header: give a position from 1 to {len(names)}."
        raise InputError(f"{self.origin} has no column {wanted!r}. {advice}")

    def two_columns(self, given: str) -> tuple[str, str]:
        """The columns that `A,B` names."""
        parts = given.split(",")
        names = [self.name_of(part) for part in parts] if len(parts) == 2 else []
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
        """A column as floats, NaN where the value is missing. Other text is an error."""
        column = self.rows[name]
        if pd.api.types.is_numeric_dtype(column):
            return column.to_numpy(np.float64, na_value=np.nan)
        column = column.astype("str").fillna("")
        try:
            return np.asarray(pc.cast(pa.array(column), pa.float64()))
        except pa.ArrowInvalid:
            column = column.str.strip()
        commas = column.str.fullmatch(COMMA_NUMBER)
        thousands = column.str.fullmatch(r"[+-]?[1-9][0-9]{0,2},[0-9]{3}")
        decimal = (commas & ~thousands).any() or (commas.any() and self._has_comma_fractions())
        if decimal and not column.str.contains(".", regex=False).any():
            column = column.mask(commas, column.str.replace(",", "."))
        valid = column.str.fullmatch(NUMBER)
        wrong = ~valid & ~column.str.lower().isin(MISSING)
        if wrong.any():
            # Among decimal commas, the one to name is the value that spoils their pattern.
            row = int(np.argmax(wrong.to_numpy() * (2 - commas.to_numpy())))
            raise self.error(
                row,
                f"{excerpt(column.iloc[row])} in column {name!r} is not a plain number. Write it "
                "like 1234.5, with a decimal point and no unit or thousands separator.",
            )
        return np.asarray(pc.cast(pa.array(column.where(valid, "nan")), pa.float64()))

    def _has_comma_fractions(self) -> bool:
        """A value such as `0,25` in any column shows how the whole table writes its numbers."""
        return any(
            column.astype("str").str.fullmatch("-?0,[0-9]+").any() and looks_numeric(column)
            for _, column in self.rows.head(1000).items()
        )


def are_numbers(text: pd.Series) -> pd.Series:
    return text.str.fullmatch(f"{NUMBER}|{COMMA_NUMBER}")


def are_missing(text: pd.Series) -> pd.Series:
    return text.str.lower().isin(MISSING)


def looks_numeric(column: pd.Series) -> bool:
    """Whether the column has numbers, and nothing else but missing values."""
    text = column.astype("str").fillna("")
    numeric = text.str.fullmatch(f"{NUMBER}|{COMMA_NUMBER}")
    return bool(numeric.any() and (numeric | text.str.lower().isin(MISSING)).all())
