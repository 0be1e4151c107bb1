"""Finding a table's header below any title, and what its names tell about the columns."""

import re
from collections.abc import Collection, Iterable, Sequence

import numpy as np
import pandas as pd

from tasks.io.tables.cells import NUMBER, are_missing, are_numbers, fold, looks_numeric

_MOST_TITLE_ROWS = 20
_SAMPLE = 200
_ENOUGH_FOR_A_PATTERN = 10
# Names stand out above codes in capitals, proper names, and labels that all hold a digit.
_UNLIKE_LABELS = ("[a-z]", "^[a-z]", r"^\D*$")
# Links run from the first name to the second, in whichever order the columns stand.
_DIRECTIONS = """source/target from/to src/dst src/dest src/trg src/tgt source/destination
source/dest origin/destination origin/dest orig/dest sender/receiver sender/recipient
exporter/importer pre/post presynaptic/postsynaptic init/term start/end citing/cited bait/prey
follower/followee regulator/target tf/target ligand/receptor kinase/substrate caller/callee
ego/alter subject/object seller/buyer supplier/customer"""
# Fields disagree on which way these run.
_ROLES = "head/tail provider/customer parent/child predator/prey employee/manager"
_OPPOSITES = [pair.split("/") for pair in f"{_DIRECTIONS} {_ROLES}".split()]
_COUNTERS = [["1", "2"], ["a", "b"], ["u", "v"], ["i", "j"], ["o", "d"], ["x", "y"]]
_THIRDS = {"1": "3", "a": "c"}
NODE_WORDS = {
    "node", "nodes", "vertex", "id", "name", "label", "protein", "gene", "symbol", "interactor",
    "neuron", "as", "asn", "user", "person", "author", "actor", "character", "country", "iso",
    "city", "airport", "station", "word", "item", "entity", "partner", "friend", "column", "col",
    "regulator", "drug", "disease", "species", "neighbor", "neighbour", "edge", "link", "next",
}  # fmt: skip
_VALUE_WORDS = {
    "weight", "weights", "length", "distance", "cost", "score", "count", "value", "flow", "time",
    "timestamp", "date", "year", "type", "index", "rating", "t",
}  # fmt: skip
_COLUMN_WORDS = NODE_WORDS.union(_VALUE_WORDS - {"t"}, ["interaction", "shared"], *_OPPOSITES)


def find_header(
    rows: pd.DataFrame, widths: np.ndarray, expected: Collection[str], header: bool | None
) -> tuple[int, bool]:
    """How many title rows come first, and whether the next row is a header.

    `expected` are column names that the caller will ask for; `header` overrides the evidence.
    """
    if header is False:
        return 0, False
    rows = rows.iloc[:, :_SAMPLE]
    top = rows.head(_MOST_TITLE_ROWS).to_numpy().tolist()
    wanted = {fold(name) for name in expected if not name.strip().isdecimal()}
    named = [bool(wanted) and wanted <= set(map(fold, cells)) for cells in top]
    for place, cells in enumerate(top):
        asked = named[place] and (place == 0 or len(wanted) > 1)
        if asked or _names_the_ends(rows, place, cells) or _heads_a_grid(rows, widths, place):
            if not any(_recurs(rows, above, top[above][:2]) for above in range(place)):
                return place, True
            break
    usual, place = int(np.median(widths[:_SAMPLE])), 0
    while place < len(top) - 1 and _is_title(rows, place, top, widths[place], usual):
        place += 1
    return place, bool(header) or named[place] or _stands_out(rows, place, top[place], short=True)


def is_word(cell: str) -> bool:
    return re.search("[a-z]{3}", cell) is not None and not cell[-1].isdigit()


def _names_the_ends(rows: pd.DataFrame, place: int, cells: list[str]) -> bool:
    if place == 0 and {"source", "target"} <= set(map(fold, cells)):
        return True
    for names in end_pairs(cells)[:1]:
        # Above `node3 node4`, the row `node1 node2` is a link like the others.
        others = rows.iloc[place + 1 : place + _SAMPLE, cells.index(names[0])]
        stem = words_of(names[0])[:-1]
        alike = stem and any(words_of(cell)[:-1] == stem for cell in others if cell != names[0])
        return not alike and not _recurs(rows, place, list(names))
    return False


def _heads_a_grid(rows: pd.DataFrame, widths: np.ndarray, place: int) -> bool:
    """A matrix's column names may be numbers, and they recur as the names of its rows."""
    cells, below = rows.iloc[place], rows.iloc[place + 1 : place + _SAMPLE]
    if len(below) < 2 or widths[place + 1] < 3 or below[0].iloc[0] == "":
        return False
    cornerless = widths[place] < widths[place + 1]  # As R writes it.
    names = cells[:-1] if cornerless else cells[1:]
    recur = names.tolist()[:100] == below[0].tolist()[:100]
    body, cornered = below.iloc[:20, 1:20].stack(), not cells[0]
    if cornered and len(below) > 2 and {*below[0]} <= {*names}:
        return True
    if (names != "").sum() < 2 or not looks_numeric(body):
        return False
    if cornered or not are_numbers(names).any():
        return True
    rising = len(names) > 3 and (pd.to_numeric(names, errors="coerce").diff()[1:] > 0).all()
    hollow = body.str.fullmatch(r"0?(\.0*)?").mean() > 0.2
    return bool((rising and hollow) or (recur and (cornerless or not _is_number(cells[0]))))


def _is_title(rows: pd.DataFrame, place: int, top: list[list[str]], width: int, usual: int) -> bool:
    filled = [cell for cell in top[place] if cell]
    if usual < 2 or any(map(_is_number, filled[:1])):
        return False
    # Of two rows of words above values, the upper one is a title.
    if len(filled) < 2 or _stands_out(rows, place + 1, top[place + 1]):
        return not _recurs(rows, place, filled[:2])
    # Between blanks, a header such as `Protein A Protein B` has too many fields to be used.
    split_names = is_column_word(filled[0]) and filled[0] in filled[1:]
    return width > usual and (split_names or _stands_out(rows, place, top[place]))


def _stands_out(rows: pd.DataFrame, place: int, cells: list[str], *, short: bool = False) -> bool:
    """Whether a row is unlike those below it, as names are unlike values; even `short` ones."""
    columns = [column for column, cell in enumerate(cells) if cell][:2]
    first, below = [cells[column] for column in columns], rows.iloc[place + 1 : place + _SAMPLE]
    # pandas' names for unnamed columns.
    if (first == ["0", "1"] or cells[:2] == ["", "0"]) and place == 0 and len(below):
        return not cells[0] or not are_numbers(below[0]).any()
    if not first or any(map(_is_number, first)):
        return False
    labels = below[columns].to_numpy().ravel()
    words = ~are_missing(row := rows.iloc[place]) & ~row.str.match(r"[-+.]?\d|inf$")
    patterns = _UNLIKE_LABELS[: 3 if len(below) >= _ENOUGH_FOR_A_PATTERN else 2 * (len(below) > 1)]
    worded = short and all(map(is_word, first))
    unlike = (
        (any if worded else all)(map(is_column_word, first))
        or (short and len(first) == 2 and len(labels) > 0 and are_placeholders(first, labels))
        or any(looks_numeric(below[column]) for column in row.index[words])
        or any(
            all(re.search(pattern, cell) for cell in first)
            and not any(re.search(pattern, label) for label in labels)
            for pattern in (patterns if all(map(is_word, first)) else ())
        )
    )
    return unlike and not _recurs(rows, place, first)


def _recurs(rows: pd.DataFrame, place: int, names: list[str]) -> bool:
    """Whether a name is also a value in another row; a repeat of the whole row does not count."""
    own, names = rows.iloc[place].tolist(), [name for name in names if name]
    part = rows[sorted({*rows.columns[:2], *map(own.index, names)})]
    hits = part[np.logical_or.reduce([part[column].isin(names) for column in part])]
    return bool((hits != part.iloc[place]).any(axis=None))


def _is_number(cell: str) -> bool:
    return re.fullmatch(NUMBER, cell) is not None


def words_of(name: str) -> list[str]:
    """`FromNodeId` and `from_node_id` both give from, node, id."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return re.findall(r"[^\W\d_]+|\d+", spaced.casefold())


def end_pairs(names: Sequence[str]) -> list[tuple[str, str]]:
    """The names that pair up, as `gene_a` and `gene_b` do unless there is a `gene_c`."""
    # Neo4j adds a property and a kind of node: `cook:START_ID(Cook)`.
    bare = {name: re.sub(r".*(:(START|END)_ID).*", r"\1", name[:80]) for name in reversed(names)}
    named = {tuple(words_of(short)): name for name, short in bare.items()}
    pairs = []
    for own, name in reversed(named.items()):
        counters = _COUNTERS if NODE_WORDS & set(own) else []
        for first, second in [] if _VALUE_WORDS & set(own) else [*_OPPOSITES, *counters]:
            if first in own:
                other, third = (
                    tuple(new if word == first else word for word in own)
                    for new in (second, _THIRDS.get(first, ""))
                )
                pairs += [(name, named[other])] if other in named and third not in named else []
    return pairs


def are_counted(names: Sequence[str]) -> bool:
    """Whether two names differ as `friend1,friend2` do, so that their order means nothing."""
    first, second = (set(words_of(name)) for name in names)
    return sorted(first ^ second) in _COUNTERS[:2]


def are_roles(names: Sequence[str]) -> bool:
    """Whether two names pair up, but do not say which way a link runs."""
    first, second = (set(words_of(name)) for name in names)
    return any(first ^ second == set(pair.split("/")) for pair in _ROLES.split())


def are_interactors(names: Sequence[str]) -> bool:
    return are_counted(names) and bool({"interactor", "protein", "gene"} & {*words_of(names[0])})


def are_placeholders(names: Sequence[str], labels: Iterable[str]) -> bool:
    """Whether two names are such as `u,v` or R's `V1,V2`, and no label is of that kind."""
    first, second = (name.casefold() for name in names)
    if (first, second) == ("u", "v") or first in ("id", "node"):
        return True
    if [first, second] in _COUNTERS[1:]:
        return not any(len(label) == 1 for label in labels)
    numbered = re.fullmatch("[a-z]1", first) and second == f"{first[0]}2"
    return bool(numbered) and not any(re.fullmatch(r"[A-Za-z]\d+", label) for label in labels)


def is_column_word(name: str) -> bool:
    """Whether the name is made only of words that head columns, such as `Gene Symbol`."""
    return bool(words := set(words_of(name))) and words <= _COLUMN_WORDS


def is_value_name(name: str) -> bool:
    """Whether a column of this name holds measurements, and not nodes."""
    return bool((words := set(words_of(name))) & _VALUE_WORDS) and not words & NODE_WORDS
