"""The option `pairs`: a number of random ones, or the user's own."""

from collections.abc import Mapping
from numbers import Number
from os import PathLike
from typing import Annotated, Any

import numpy as np
from pydantic import PlainSerializer, PositiveInt, ValidationInfo, WithJsonSchema, WrapValidator

from tasks.graph.graph import Graph
from tasks.io.pairs import listed_pairs
from tasks.support.errors import InputError
from tasks.support.input_file import InputFile
from tasks.support.options import Options


class GivenPairs(Options):
    name: str
    ends: tuple[tuple[str, str], ...]

    def __str__(self) -> str:
        return self.name


def _own_or_count(given: Any, count: Any, info: ValidationInfo) -> Any:
    if isinstance(given, Number) or (isinstance(given, str) and given.isdigit()):
        if isinstance(given, bool):
            raise InputError(f"needs a number, not {str(given).lower()}.")
        return count(given)
    if isinstance(given, str | PathLike | Mapping):
        file = InputFile.model_validate(given, context=info.context)
        name, pairs = str(file), listed_pairs(file.local())
    elif isinstance(given, list) and all(isinstance(each, Number) for each in given):
        raise InputError(
            "write pairs as [[source, target], ...]. To try several numbers of pairs, write "
            "'sweep: {pairs: [...]}' in the experiment."
        )
    else:
        pairs = listed_pairs(given)
        name = f"{len(pairs)} given"
    ends = tuple((str(source), str(target)) for source, target in pairs)
    for source, target in ends:
        if source == target:
            raise InputError(f"a pair names the node {source!r} twice. Give two nodes.")
    return GivenPairs(name=name, ends=ends)


PairsOption = Annotated[
    PositiveInt,
    WrapValidator(_own_or_count),
    PlainSerializer(str),
    WithJsonSchema({"type": ["integer", "string", "array", "object"]}),
]


def find_pairs(graph: Graph, ends: tuple[tuple[str, str], ...]) -> np.ndarray:
    return graph.positions([end for pair in ends for end in pair]).reshape(-1, 2)
