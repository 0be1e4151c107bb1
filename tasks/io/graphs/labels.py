"""Numbering labels in an order that depends on neither the rows' order nor the format."""

import unicodedata

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tasks.support.errors import InputError, excerpt, option

_WHOLE_NUMBER = r"0|-?[1-9][0-9]{0,17}"
_FORMATTED_NUMBER = (
    r"[0-9]{1,3}([,. \x{A0}\x{202F}][0-9]{3})+|[0-9]+\.0+|[0-9]\.[0-9]+[eE]\+?[0-9]+"
)


def number_labels(*columns: pd.Series) -> tuple[np.ndarray, pd.Index]:
    """The columns end to end as positions among their distinct labels, and those labels."""
    if all(column.dtype == "str" for column in columns):
        arrays = [pa.chunked_array(pa.array(column)) for column in columns]
        text = pa.chunked_array([part for array in arrays for part in array.chunks], arrays[0].type)
        if (numbers := _plain_integers(text)) is not None:
            codes, distinct = _number_integers(numbers)
            return codes, pd.Index(pd.array(pc.cast(pa.array(distinct), pa.large_string()), "str"))
        coded = text.dictionary_encode().chunks
        codes = np.concatenate([part.indices.to_numpy() for part in coded])
        return codes, pd.Index(pd.array(coded[-1].dictionary, "str"))
    codes, labels = pd.factorize(pd.concat(columns, ignore_index=True))
    return codes, index_of(labels)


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
    letter are the same label.
    """
    if labels.dtype == "str" and not labels.str.isascii().all():
        composed = labels.str.normalize("NFC")
        spellings = labels.to_series().groupby(composed).transform("nunique").to_numpy()
        labels = labels.where(spellings == 1, composed)
    codes, distinct = (np.arange(len(labels)), labels) if labels.is_unique else labels.factorize()
    text = distinct if distinct.dtype == "str" else pd.Index(list(map(str, distinct)), dtype="str")
    if text.str.fullmatch(_WHOLE_NUMBER).all():
        order = np.argsort(np.asarray(pc.cast(pa.array(text), pa.int64())), kind="stable")
    else:
        order = text.argsort()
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
        plain = labels.map(lambda label: unicodedata.normalize("NFKC", label))
    plain = plain.str.lower().str.strip().str.replace(r"\.0?$|\p{Cf}", "", regex=True)
    twins = plain.duplicated()
    if not twins.any():
        return []
    first, second = labels[plain == plain[twins][0]][:2]
    return [
        f"Labels that differ only in letter case, width or a final period stay different nodes "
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
        if not len(chunk):
            continue
        offsets = np.frombuffer(chunk.buffers()[1], np.int64)[chunk.offset :][: len(chunk) + 1]
        letters = np.frombuffer(chunk.buffers()[2], np.uint8)
        used, lengths = letters[offsets[0] : offsets[-1]], np.diff(offsets)
        if lengths.min() < 1 or lengths.max() > 18 or used.min() < 48 or used.max() > 57:
            return None
        if (lengths[letters[offsets[:-1]] == ord("0")] > 1).any():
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
