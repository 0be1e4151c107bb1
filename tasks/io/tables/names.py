"""What column names tell: which two are a link's ends, and which hold values."""

import re
from collections.abc import Iterable, Sequence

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
    "timestamp", "date", "year", "type", "index", "t",
}  # fmt: skip
_COLUMN_WORDS = NODE_WORDS.union(_VALUE_WORDS - {"t"}, ["interaction", "shared"], *_OPPOSITES)


def words_of(name: str) -> list[str]:
    """`FromNodeId` and `from_node_id` both give from, node, id."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return re.findall(r"[^\W\d_]+|\d+", spaced.casefold())


def fold(name: object) -> str:
    """A name as it is compared: without case, spaces, underscores or a comment mark."""
    return re.sub(r"[\s_]+", "", str(name)).lstrip("#").casefold()


def end_pairs(names: Sequence[str]) -> list[tuple[str, str]]:
    """The names that pair up, as `gene_a` and `gene_b` do unless there is a `gene_c`."""
    named = {tuple(words_of(name[:80])): name for name in reversed(names)}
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
