"""Nodes' labels: numbering them in an order that no format or row order changes, and aliases."""

import unicodedata
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tasks.io.tables.table import read_cells
from tasks.support.errors import InputError, excerpt, option

_WHOLE_NUMBER = "^(0|-?[1-9][0-9]{0,17})$"
_FORMATTED_NUMBER = "[0-9]{1,3}([,. \xa0\u202f][0-9]{3})+|[0-9]+[.]0+|[0-9][.][0-9]+[eE][+]?[0-9]+"
# As pandas, NumPy and R write them. Excel's `1.000` is a thousand, and its `1.2E+11` is rounded.
_WRITTEN_FLOAT = r"-?(?:(?:0|[1-9][0-9]*)[.](?:00?|0{4,})|[0-9](?:[.][0-9]+)?e[+][0-9]{2})"
_INVISIBLE = "[\xad\u200b-\u200f\u202a-\u202e\u2060\ufeff]"
# A word processor's quotes and dashes, as a keyboard has them.
_TYPED = str.maketrans("\u2018\u2019\u201c\u201d\u2010\u2013\u2014\u2212", "''\"\"----")


def number_labels(*columns: pd.Series) -> tuple[np.ndarray, pd.Index]:
    """The columns end to end as positions among their distinct labels, and those labels."""
    if not all(column.dtype == "str" for column in columns):
        codes, labels = pd.factorize(pd.concat(columns, ignore_index=True))
        return codes, index_of(labels)
    parts = [part for each in columns for part in pa.chunked_array(pa.array(each)).chunks if part]
    text = pa.chunked_array(parts, pa.large_string())
    if (numbers := _plain_integers(text)) is not None:
        codes, distinct = _number_integers(numbers)
        return codes, pd.Index(pd.array(pc.cast(pa.array(distinct), pa.large_string()), "str"))
    coded = text.dictionary_encode().chunks
    codes = np.concatenate([part.indices.to_numpy() for part in coded])
    return codes, pd.Index(pd.array(coded[-1].dictionary, "str"))


def without_float_marks(labels: pd.Index) -> pd.Index:
    """`2.0` and `2.000000e+00` as `2`, if all labels are whole numbers. `007` stays as it is."""
    if labels.dtype != "str" or (plain := labels.str.fullmatch("-?[0-9]+")).all():
        return labels
    floats = labels[~plain]
    if not floats.str.fullmatch(_WRITTEN_FLOAT).all():
        return labels
    values = floats.astype(float).to_numpy()
    if (values % 1).any() or abs(values).max() >= 2**53 or len(set(values)) < floats.nunique():
        return labels
    whole = labels.to_numpy(object, copy=True)
    whole[~plain] = values.astype(np.int64).astype(str)
    return pd.Index(whole, dtype="str")


def index_of(labels: object) -> pd.Index:
    """Labels as a flat index, of text or integers if they all are."""
    if isinstance(labels, pd.Index) and (labels.dtype == "str" or labels.dtype == np.int64):
        return labels
    values = list(labels)  # type: ignore[call-overload]
    mixed = len({isinstance(value, float) for value in values}) > 1
    return pd.Index(values, dtype=object if mixed else None, tupleize_cols=False)


def canonical_order(labels: pd.Index) -> tuple[np.ndarray, pd.Index]:
    """Each label's position among the sorted distinct labels, and those.

    Whole numbers sort by value, and anything else as text. Two encodings of one accented
    letter, or of a space, are the same label.
    """
    if labels.dtype == "str" and not labels.str.isascii().all():
        composed = labels.str.normalize("NFC").str.replace("\xa0", " ")
        spellings = labels.to_series().groupby(composed).transform("nunique").to_numpy()
        labels = labels.where(spellings == 1, composed)
    if labels.dtype != "str":
        codes, distinct = labels.factorize()
        text = pa.array(list(map(str, distinct)), pa.large_string())
    else:
        codes, distinct = number_labels(labels.to_series(index=range(len(labels))))
        text = pa.array(distinct)
    # Most text shows at once that it is no number.
    if all(
        pc.all(pc.match_substring_regex(part, _WHOLE_NUMBER)).as_py() for part in (text[:1], text)
    ):
        text = pc.cast(text, pa.int64())
    order = pc.sort_indices(text).to_numpy()
    rank = np.empty(len(order), np.int32)
    rank[order] = np.arange(len(order))
    return rank[codes], distinct[order].rename(None)


def lookalikes(labels: pd.Index) -> list[str]:
    """A remark if some labels are probably one node, typed in two ways."""
    if labels.dtype == object and (alike := labels[labels.map(str).duplicated(keep=False)]).size:
        return [
            f"Labels of different types, such as {alike[0]!r} and {alike[1]!r}, stay different "
            "nodes; give them one type to join them."
        ]
    if labels.dtype != "str" or labels.str.isdecimal().all():
        return []
    whole = labels.str.isdecimal()
    formatted = labels[labels.str.fullmatch(_FORMATTED_NUMBER)]
    if len(formatted) and whole.any() and len(formatted) + whole.sum() == len(labels):
        return [
            f"Labels are text, so {excerpt(formatted[0])} is not the node of the same number "
            "written plainly; if a spreadsheet formatted it, save it again without."
        ]
    plain = labels
    if not labels.str.isascii().all():
        plain = labels.map(lambda label: unicodedata.normalize("NFKC", label).translate(_TYPED))
    plain = plain.str.lower().str.strip().str.replace(f"[.]0?$|{_INVISIBLE}", "", regex=True)
    twins = plain.duplicated()
    if not twins.any():
        return []
    first, second = labels[plain == plain[twins][0]][:2]
    return [
        f"Labels that differ only in letter case, width or punctuation stay different nodes "
        f"({twins.sum():,}, such as {excerpt(first)} and {excerpt(second)}); "
        f"{option('aliases', 'FILE')} joins them."
    ]


def stand_ins(labels: pd.Index) -> list[str]:
    """A remark on labels that may mark a missing value, though NA is also Namibia."""
    return [
        f"The label {label!r} is a node; if it marks a missing value, leave its rows out with "
        f"{option('where', repr(f'COLUMN!={label}'))}."
        for label in labels[labels.isin(["-", "NA", "N/A", "NaN", "NULL", "\\N"])][:1]
    ]


def told_apart(labels: pd.Index, sides: np.ndarray) -> tuple[pd.Index, list[str]]:
    """The labels of a two-mode network, changed where both sides use the same; and a remark."""
    text = pd.Index(list(map(str, labels)), dtype="str")
    shared = text.isin(text[sides == 0].intersection(text[sides == 1]))
    if not shared.any():
        return labels, []
    if text.str.isdecimal().all():
        apart = pd.Index(np.where(sides, "R", "L"), dtype="str") + text
    else:
        apart = text.where(~shared, text + np.where(sides, " (right)", " (left)"))
    if apart[shared].isin(apart[~shared]).any():
        raise InputError(f"Both sides have a node {excerpt(text[shared][0])}. Rename one of them.")
    pair = " and ".join(map(excerpt, apart[text == text[shared][0]][:2]))
    return apart, [f"Labels that occur on both sides are told apart, as in {pair}."]


def _plain_integers(text: pa.ChunkedArray) -> np.ndarray | None:
    """The values, if every cell is a whole number that prints back exactly as written."""
    parts = [np.zeros(0, np.int32)]
    for chunk in text.chunks:
        offsets = np.frombuffer(chunk.buffers()[1], np.int64)[chunk.offset :][: len(chunk) + 1]
        letters = np.frombuffer(chunk.buffers()[2] or b"", np.uint8)[offsets[0] : offsets[-1]]
        starts, lengths = offsets[:-1] - offsets[0], np.diff(offsets)
        if lengths.min() < 1 or lengths.max() > 18 or letters.min() < 48 or letters.max() > 57:
            return None
        if (lengths[letters[starts] == ord("0")] > 1).any():
            return None
        parts.append(pc.cast(chunk, pa.int32() if lengths.max() < 10 else pa.int64()).to_numpy())
    return np.concatenate(parts)


def _number_integers(numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    largest = int(numbers.max(initial=0))
    if largest > 4 * len(numbers):
        return pd.factorize(numbers)
    used = np.zeros(largest + 1, bool)
    used[numbers] = True
    return (np.cumsum(used, dtype=np.int32) - 1)[numbers], np.flatnonzero(used)


def read_aliases(path: str | Path, columns: str | None = None) -> pd.DataFrame:
    """The distinct pairs `old`, `new` of an alias table. Ensembl ids lose their version."""
    cells = read_cells(path, expected=columns.split(",") if columns else (), header=None)
    if columns is None and cells.rows.shape[1] != 2:
        raise InputError(
            f"{path} has the columns {', '.join(cells.rows.columns)}. An alias table needs two: "
            f"name those of the old and the new names, such as {option('alias_columns', '1,2')}."
        )
    old, new = (cells.rows[name].astype("str") for name in cells.two_columns(columns or "1,2"))
    pairs = pd.DataFrame({"old": _unversioned(old), "new": _unversioned(new)}).dropna()
    return pairs[~pairs.isin(["", "-"]).any(axis="columns")].drop_duplicates()


def _unversioned(names: pd.Series) -> pd.Series:
    return names.str.replace(r"^(ENS[A-Z]+[0-9]{11})\.[0-9]+$", r"\1", regex=True)


def rename(labels: pd.Index, path: Path, columns: str | None) -> tuple[pd.Index, str]:
    """The new labels, and a remark. A label with no new name, or several, stays as it is."""
    pairs = read_aliases(path, columns)
    several = pairs["old"].duplicated(keep=False)
    own = pd.Series(list(map(str, labels)), dtype="str")
    old = _unversioned(own)
    new = old.map(pairs[~several].set_index("old")["new"])
    ambiguous = old.isin(pairs["old"][several])
    if new.isna().all():
        raise InputError(
            f"{path} renames no node: it has no new name, or several, for labels such as "
            f"{excerpt(own[0])}. Give a table with one name a node, and name the columns of old "
            f"and new names with {option('alias_columns', 'OLD,NEW')}."
        )
    renamed = pd.Index(new.fillna(own), dtype="str")
    parts = [f"Renamed {new.notna().sum():,} of {len(own):,} nodes"]
    for which, what in ((new.isna() & ~ambiguous, "no alias"), (ambiguous, "several aliases")):
        if which.any():
            example = excerpt(own[which].iloc[0])
            parts.append(f"{which.sum():,} with {what}, such as {example}, keep their label")
    if (merged := renamed.duplicated()).any():
        example = excerpt(renamed[merged][0])
        parts.append(f"{merged.sum():,} merged into a node of the same name, such as {example}")
    return renamed, "; ".join(parts) + "."
