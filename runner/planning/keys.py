"""A stage's key: a hash of its options, its input files' content, its inputs' keys and its code."""

import hashlib
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePath
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from runner.planning.call import Call, Input
from runner.provenance import library_versions, own_code
from runner.storage.editions import Editions, Unseen
from tasks.graph.graph import Graph
from tasks.io.options import BUNDLED
from tasks.protocol.file_watch import RunsProgram
from tasks.protocol.fingerprint import fingerprint, is_importable, trace
from tasks.protocol.reach import Reach
from tasks.protocol.stages import Stage, substitute
from tasks.protocol.user_call import UserCall, name_of
from tasks.protocol.user_code import UserCode
from tasks.support.files import is_ours
from tasks.support.input_file import InputFile
from tasks.support.options import Options

_DATA = Graph | np.ndarray | pd.DataFrame


@dataclass(frozen=True, eq=False)
class OwnCode:
    """The user's functions, objects and programs in a stage."""

    name: str
    digest: str
    reach: Reach
    unseen: Unseen | None


class _Traced(NamedTuple):
    name: str
    digest: str
    outline: str
    """A digest in which functions and classes count by their names alone."""
    reach: Reach


@dataclass(frozen=True)
class Identity:
    """Three hashes, each covering more than the last, so that `plan` can say what changed."""

    name: str
    recipe: str
    """The function's name and options, and its inputs' recipes."""
    data: str
    """Also the content of the input files."""
    key: str
    """Also the code and the libraries."""
    files: Mapping[Path, str]
    """The input files that the stage reads, with their digests."""
    without_code: str
    """All of the key but the user's code."""
    as_coded: str
    """The key, unless the user has vouched that an earlier one holds for this code."""
    own: OwnCode | None


@dataclass
class _Ingredients:
    """What a walk over one stage's arguments finds beside their plain values."""

    inputs: Mapping[Stage, Identity]
    batched: bool
    files: dict[Path, str] = field(default_factory=dict)
    data: list[str] = field(default_factory=list)
    users_code: list[_Traced] = field(default_factory=list)
    programs: list[RunsProgram] = field(default_factory=list)
    choices: list[str] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)


class Keyer:
    """Keys stages, hashing each input file and each object once."""

    def __init__(self, code: UserCode, editions: Editions | None = None) -> None:
        self._code, self.editions = code, editions
        self._kept = editions.kept if editions else {}
        self._ours = _hash([own_code(), library_versions()])
        self._traced: dict[int, _Traced] = {}
        self._own: dict[Any, OwnCode] = {}
        self._file_digests: dict[Path, dict[Path, str]] = {}
        self.input_hashes: dict[str, str] = {}
        self.users_texts: set[str] = set()
        """The options given to the user's code, some of which may name files."""

    def key(
        self,
        stage: Stage,
        inputs: Mapping[Stage, Identity],
        declared: tuple[Path, ...] | None = None,
    ) -> tuple[Identity, Call]:
        """`declared` is what the experiment's `inputs` names, if it has that key."""
        found = _Ingredients(inputs, batched=stage.items is not None)
        arguments = dict(sorted(stage.arguments.items()))
        recipe = _hash(self._plain([stage.function, found.batched, arguments], found))
        own = self._own_code(found, declared) if found.users_code or found.programs else None
        if found.users_code:
            self.users_texts.update(found.texts)
        if own and self.editions:
            found.data += [self.editions.name()] if found.users_code else []
            found.data += [self.editions.name(own.unseen)] if own.unseen else []
        ordered: list[Identity] = []
        substitute(arguments, Stage, lambda each: ordered.append(inputs[each]))
        data = _hash([recipe, found.data, [each.data for each in ordered]])
        outlines = [each.outline for each in found.users_code]
        without_code = _hash([data, self._ours, outlines, [x.without_code for x in ordered]])
        as_coded = _hash([without_code, own and own.digest, [x.as_coded for x in ordered]])
        key, name = self._kept.get(as_coded, as_coded), _name(stage, found)
        arguments = substitute(
            arguments, Stage, lambda each: Input(inputs[each].key, _rows_read(each, found))
        )
        call = Call(stage.function, arguments, found.batched, bool(found.users_code))
        return Identity(name, recipe, data, key, found.files, without_code, as_coded, own), call

    def _own_code(self, found: _Ingredients, declared: tuple[Path, ...] | None) -> OwnCode:
        digests, programs = [x.digest for x in found.users_code], list(map(str, found.programs))
        if (known := (*digests, *programs, declared)) not in self._own:
            name = (
                ", ".join([*(x.name for x in found.users_code if x.name), *programs]) or "an option"
            )
            reach = Reach()
            for each in found.users_code:
                reach.add(each.reach)
            unseen = self._unseen(name, reach, found.programs, declared)
            self._own[known] = OwnCode(name, _hash(digests), reach, unseen)
        return self._own[known]

    def _unseen(
        self,
        name: str,
        reach: Reach,
        programs: list[RunsProgram],
        declared: tuple[Path, ...] | None,
    ) -> Unseen | None:
        if declared is not None:
            return Unseen(name, "", declared, declared=True)
        if reader := "its own means" if programs else reach.unseen_reader():
            folders = [self._code.folder, *(x for each in programs for x in each.folders())]
            places = {base / text for text in reach.texts for base in (folders[0], self._code.cwd)}
            roots = dict.fromkeys([*folders, *sorted(filter(os.path.isfile, places))])
            return Unseen(name, reader, (*roots,), False, bool(programs) or reach.runs_programs())
        return Unseen(name, "", ()) if reach.reads_environment() else None

    def _plain(self, value: Any, found: _Ingredients) -> Any:
        """The value as JSON data that is equal exactly when the values act alike."""
        if value is None or type(value) in (int, bool):
            return value
        if isinstance(value, str | PurePath):
            found.texts.append(str(value))
        if isinstance(value, PurePath):
            return {"path": str(value)}
        if isinstance(value, float) and value.is_integer():
            return int(value)
        if isinstance(value, str | int | float):
            return value
        if isinstance(value, np.number | np.bool_):
            return value.item()
        if isinstance(value, Stage):
            return ["stage", found.inputs[value].recipe, _rows_read(value, found)]
        if type(value) in (list, tuple):
            return [self._plain(each, found) for each in value]
        if type(value) is dict:
            names = (key if type(key) is str else self._plain(key, found) for key in value)
            return {"items": list(zip(names, self._plain([*value.values()], found), strict=True))}
        if isinstance(value, Options):
            return self._options(value, found)
        if isinstance(value, _DATA):
            found.data.append(self._trace(value).digest)
            return type(value).__name__
        if type(value) is partial and is_ours(getattr(value.func, "__module__", "")):
            return self._plain([value.func, value.args, value.keywords], found)
        if is_ours(home := str(getattr(value, "__module__", ""))) and is_importable(value):
            return f"{home.removeprefix('geodesica.')}:{value.__qualname__}"
        found.users_code.append(self._trace(value))
        return name_of(value) if callable(value) else type(value).__name__

    def _options(self, options: Options, found: _Ingredients) -> Any:
        values = dict(options)
        if isinstance(options, InputFile):
            # The endings choose the format; the rest of the name and the place do not matter.
            values = {key: values[key] for key in values if key not in InputFile.model_fields}
            values["endings"] = Path(options.file_name).suffixes
            self._hash_files(options, found)
        elif isinstance(options, UserCall):
            del values["called"]
            found.choices.append(options.name)
            # A user's function may well tell 1 from 1.0.
            values["kinds"] = substitute(options.arguments, float, lambda _: "real")
        else:
            found.choices.append(type(options).__name__)
            found.programs += [options] if isinstance(options, RunsProgram) else []
            values |= options.__pydantic_private__ or {}
        return self._plain([type(options), values], found)

    def _hash_files(self, file: InputFile, found: _Ingredients) -> None:
        if (main := file.local()) not in self._file_digests:
            self._file_digests[main] = file.digests()
            name = main.name if main in BUNDLED.values() else file.path or str(file.url)
            for path, digest in self._file_digests[main].items():
                self.input_hashes[name if path == main else str(path)] = digest
        found.files |= self._file_digests[main]
        found.data += self._file_digests[main].values()

    def _trace(self, value: Any) -> _Traced:
        if id(value) not in self._traced:
            self._code.enter()
            name = name_of(value).removeprefix("__main__:") if callable(value) else ""
            if isinstance(value, _DATA):
                self._traced[id(value)] = _Traced(name, fingerprint(value), "", Reach())
            else:
                digest, reach = trace(value, self._code)
                self._traced[id(value)] = _Traced(name, digest, fingerprint(value), reach)
            # Sent to each worker once. Being listed also keeps its id from being used again.
            self._code.live.append(value)
        return self._traced[id(value)]


def _name(stage: Stage, found: _Ingredients) -> str:
    """Such as `load graph`, `rank [Geodesic]`, or `sims:f` for a function that is a whole study."""
    if isinstance(stage.arguments.get("call"), UserCall):
        return found.choices[0]
    name = name_of(stage.function).rpartition(":")[2].strip("_").replace("_", " ")
    return f"{name} [{found.choices[0]}]" if found.choices else name


def _rows_read(stage: Stage, found: _Ingredients) -> int | str | None:
    """How a `for_each` arrives: item by item in another one, else as its first so many items."""
    if stage.items is None:
        return None
    return "item" if found.batched else stage.items


def _hash(data: Any) -> str:
    return hashlib.sha256(json.dumps(data).encode()).hexdigest()[:24]
