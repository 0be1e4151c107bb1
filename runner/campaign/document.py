"""A YAML text as plain data that remembers where each value was written."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import yaml

from tasks.protocol.user_call import name_of
from tasks.support.errors import InputError
from tasks.support.options import Place

MOST_BYTES = 1_000_000
MOST_VALUES = 100_000
MOST_DEPTH = 40

# YAML 1.2 scalars, so `no` and `007` stay text and `1e-5` is a number.
_INTEGER = re.compile(r"-?(0|[1-9]\d{0,99})")
_REAL = re.compile(r"[-+]?(\d*\.\d+|\d+\.|\d+(?=[eE]))([eE][-+]?\d+)?")
_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}


class _Real(float):
    """A number that is the text it was written as where text is wanted: a node 1.10 is not 1.1."""

    def __init__(self, text: str | float) -> None:
        self._text = str(text)

    def __str__(self) -> str:
        return self._text


@dataclass
class Document:
    name: str
    data: Any = None
    origins: dict[Place, str] = field(default_factory=dict)

    def origin(self, place: Place) -> str:
        """Where `place` was written, or else the nearest block around it."""
        around = (place[:length] for length in range(len(place), -1, -1))
        return next((self.origins[each] for each in around if each in self.origins), self.name)

    def mistake(self, place: Place, message: str) -> InputError:
        origin = self.origin(place)
        path = ".".join(map(str, place))
        return InputError(f"{origin}: {path}: {message}" if path else f"{origin}: {message}")


def as_written(data: Any) -> Any:
    """Python data in the lists and blocks of YAML. Functions and graphs stay what they are."""
    if isinstance(data, os.PathLike):
        return os.fspath(data)
    if isinstance(data, np.ndarray | np.generic | pd.Series | pd.Index):
        return as_written(data.tolist())
    if isinstance(data, list | tuple | range):
        return [as_written(each) for each in data]
    if isinstance(data, Mapping):
        return {key: as_written(value) for key, value in data.items()}
    return data


def document_of(campaign: Mapping[str, Any]) -> Document:
    """A campaign written in Python, as a copy in which the options' own values are untouched."""

    def opened(data: Any, place: Place) -> Any:
        match place:
            case (_, _, "sweep" | "zip", _) if isinstance(data, Mapping):
                return as_written(data)
            case (_, _, _, _, _):
                return data
            case (_, _, key) if key not in ("sweep", "zip", "cases"):
                return data
        if isinstance(data, Mapping):
            return {str(key): opened(each, (*place, key)) for key, each in data.items()}
        if isinstance(data, list | tuple):
            return [opened(each, (*place, at)) for at, each in enumerate(data)]
        return as_written(data)

    return Document("campaign", opened(campaign, ()))


def as_recorded(data: Any) -> Any:
    """The same with each object as its name, so that it can be stored."""
    if isinstance(data, list):
        return [as_recorded(each) for each in data]
    if isinstance(data, dict):
        return {str(key): as_recorded(value) for key, value in data.items()}
    if isinstance(data, float):
        return float(data)
    if data is None or isinstance(data, str | int):
        return data
    return name_of(data) if callable(data) else f"<{type(data).__name__}>"


def parse_document(text: str | bytes, name: str) -> Document:
    """Parse YAML, refusing repeated keys and anything that expands past the limits."""
    if len(text) > MOST_BYTES:
        raise InputError(f"{name} is over the limit of {MOST_BYTES:,} bytes for a campaign.")
    try:
        root = yaml.compose(text, yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        line = f", line {mark.line + 1}" if mark else ""
        problem = ", ".join(filter(None, [error.context, error.problem]))
        raise InputError(
            f"{name}{line}: this is not valid YAML: {problem}. "
            "Indent with spaces, close each bracket, and quote text that holds ': '."
        ) from error
    except (yaml.YAMLError, RecursionError) as error:
        problem = str(error).splitlines()[0]
        raise InputError(f"{name} is not YAML text in UTF-8: {problem}.") from error
    document = Document(name)
    document.data = None if root is None else _Builder(document).build(root, ())
    return document


@dataclass
class _Builder:
    document: Document
    values: int = 0

    def build(self, node: yaml.Node, place: Place, depth: int = 0) -> Any:
        self.values += 1
        if self.values > MOST_VALUES or depth > MOST_DEPTH:
            raise InputError(
                f"{self.document.name} expands past the limits of {MOST_VALUES:,} values and "
                f"{MOST_DEPTH} levels. Use fewer nested aliases."
            )
        self.document.origins.setdefault(place, self._origin(node))
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, place, depth + 1)
        if isinstance(node, yaml.SequenceNode):
            return [self.build(each, (*place, at), depth + 1) for at, each in enumerate(node.value)]
        return _scalar(node.value) if getattr(node, "style", None) is None else node.value

    def _mapping(self, node: yaml.MappingNode, place: Place, depth: int) -> dict[Any, Any]:
        own: dict[Any, Any] = {}
        inherited: dict[Any, Any] = {}
        for key_node, value_node in node.value:
            key = key_node.value
            if not isinstance(key, str):
                raise InputError(f"{self._origin(key_node)}: a key must be a plain word.")
            if key == "<<":
                merged = self.build(value_node, place, depth)
                for block in merged if isinstance(merged, list) else [merged]:
                    if not isinstance(block, dict):
                        raise InputError(f"{self._origin(key_node)}: '<<' needs a block.")
                    inherited = block | inherited
                continue
            # An experiment may well be called `null` or `2024`.
            if key_node.style is None and not (place[:1] == ("experiments",) and len(place) < 3):
                key = _scalar(key)
            if key in own:
                first = self.document.origins[(*place, key)].rpartition(", ")[2]
                raise InputError(
                    f"{self._origin(key_node)}: the key {key!r} is repeated (first on {first}). "
                    "Keep one of them."
                )
            self.document.origins[(*place, key)] = self._origin(key_node)
            own[key] = self.build(value_node, (*place, key), depth)
        return inherited | own

    def _origin(self, node: yaml.Node) -> str:
        return f"{self.document.name}, line {node.start_mark.line + 1}"


def _scalar(text: str) -> Any:
    if _INTEGER.fullmatch(text):
        return int(text)
    if not _REAL.fullmatch(text):
        return _WORDS.get(text.lower(), text)
    return float(text) if str(float(text)) == text else _Real(text)
