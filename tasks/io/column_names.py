"""What column names tell: which two are a link's ends, and whether a row is a header at all."""

import re
from collections.abc import Iterable, Sequence

_OPPOSITES = [
    ("source", "target"), ("from", "to"), ("src", "dst"), ("src", "dest"), ("src", "trg"),
    ("src", "tgt"), ("source", "destination"), ("source", "dest"), ("origin", "destination"),
    ("origin", "dest"), ("orig", "dest"), ("sender", "receiver"), ("sender", "recipient"),
    ("exporter", "importer"), ("pre", "post"), ("presynaptic", "postsynaptic"), ("tail", "head"),
    ("init", "term"), ("start", "end"), ("citing", "cited"), ("bait", "prey"),
    ("provider", "customer"), ("parent", "child"), ("follower", "followee"),
    ("regulator", "target"), ("tf", "target"), ("ligand", "receptor"), ("kinase", "substrate"),
    ("predator", "prey"), ("caller", "callee"), ("ego", "alter"), ("subject", "object"),
    ("employee", "manager"), ("seller", "buyer"), ("supplier", "customer"), ("von", "nach"),
    ("quelle", "ziel"), ("start", "ziel"), ("origen", "destino"), ("origem", "destino"),
    ("origine", "destination"), ("source", "cible"),
]  # fmt: skip
_COUNTERS = [("1", "2"), ("a", "b"), ("u", "v"), ("i", "j"), ("o", "d"), ("x", "y")]
_NODE_WORDS = {
    "node", "nodes", "vertex", "id", "name", "label", "protein", "gene", "symbol", "interactor",
    "neuron", "as", "asn", "user", "person", "author", "actor", "character", "country", "iso",
    "city", "airport", "station", "word", "item", "entity", "partner", "friend", "column", "col",
    "regulator", "drug", "disease", "species", "neighbor", "neighbour", "edge", "link", "next",
}  # fmt: skip
_VALUE_WORDS = {
    "weight", "weights", "length", "distance", "cost", "score", "count", "value", "flow", "time",
    "timestamp", "date", "year", "type", "index",
}  # fmt: skip


def words_of(name: str) -> list[str]:
    """`FromNodeId` and `from_node_id` both give from, node, id."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return re.findall(r"[^\W\d_]+|\d+", spaced.casefold())


def fold(name: object) -> str:
    """A name as it is compared: without case, spaces, underscores or a comment mark."""
    return re.sub(r"[\s_]+", "", str(name)).lstrip("#").casefold()


def end_pairs(names: Sequence[str]) -> list[tuple[int, int]]:
    """The positions of names that pair up as a link's ends, such as `gene_a` and `gene_b`."""
    words = [tuple(words_of(name)) if len(name) < 80 else () for name in names]
    position = {each: place for place, each in reversed(list(enumerate(words)))}
    pairs = []
    for place, own in enumerate(words):
        measured = bool(_VALUE_WORDS & set(own))
        counted = _COUNTERS if _NODE_WORDS & set(own) else []
        for first, second in [] if measured else [*_OPPOSITES, *counted]:
            other = tuple(second if word == first else word for word in own)
            if first in own and other in position:
                pairs.append((place, position[other]))
    return pairs


def are_interactors(names: Sequence[str]) -> bool:
    """Whether two names are such as `protein1,protein2`, whose order means nothing."""
    first, second = (set(words_of(name)) for name in names)
    counted = any(first ^ second == set(pair) for pair in _COUNTERS[:2])
    return counted and bool(first & {"interactor", "protein", "gene"})


def are_placeholders(names: Sequence[str], labels: Iterable[str]) -> bool:
    """Whether two names are such as `u,v` or R's `V1,V2`, and no label is of that kind."""
    first, second = (name.casefold() for name in names)
    if (first, second) == ("u", "v") or first in ("id", "node"):
        return True
    if (first, second) in _COUNTERS[1:]:
        return not any(len(label) == 1 for label in labels)
    if re.fullmatch("[a-z]1", first) and second == f"{first[0]}2":
        return not any(re.fullmatch(r"[A-Za-z]\d+", label) for label in labels)
    return False


def is_column_word(name: str) -> bool:
    """Whether the name is made only of words that head columns, such as `Gene Symbol`."""
    known = _NODE_WORDS | _VALUE_WORDS | {word for pair in _OPPOSITES for word in pair}
    words = words_of(name)
    return bool(words) and all(word in known for word in words)


def is_value_name(name: str) -> bool:
    """Whether a column of this name holds measurements, and not nodes."""
    words = set(words_of(name))
    return bool(words & _VALUE_WORDS) and not words & _NODE_WORDS


def distinct_names(names: Iterable[str]) -> list[str]:
    """Unnamed columns are called by their position from 1, and repeated names get it added."""
    found: dict[str, None] = {}
    for place, name in enumerate(names, 1):
        name = name or str(place)
        while name in found:
            name = f"{name} ({place})"
        found[name] = None
    return list(found)
