"""A stage's key: a hash of its options, its input files' content, its inputs' keys and its code."""

import dataclasses
import hashlib
import inspect
import json
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from runner.planning.call import Call, Input
from runner.provenance import library_versions
from tasks.io.bundled import BUNDLED
from tasks.protocol.named_files import content_digest, named_file_digests
from tasks.protocol.stages import Stage, substitute
from tasks.protocol.user_function import UserFunction
from tasks.support.fingerprint import digest_of, reachable, refuse_changed_code
from tasks.support.input_file import InputFile
from tasks.support.options import Options

FileStamp = tuple[int, int]


def stamp(path: Path) -> FileStamp | None:
    """A file's size and time of change, if it is there."""
    return (path.stat().st_size, path.stat().st_mtime_ns) if path.exists() else None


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
    files: Mapping[Path, FileStamp | None]
    """The input files that the stage reads, as they were when hashed."""


@dataclass
class _Ingredients:
    """What a walk over one stage's arguments finds beside their plain values."""

    inputs: Mapping[Stage, Identity]
    batched: bool
    files: list[Path] = field(default_factory=list)
    code: list[str] = field(default_factory=list)
    choices: list[str] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    user_folders: list[Path] = field(default_factory=list)


class Keyer:
    """Keys stages, hashing each input file and each module once."""

    def __init__(self) -> None:
        self._code_digests: dict[str, str] = {}
        self._stamps: dict[Path, FileStamp | None] = {}
        self.input_hashes: dict[str, str] = {}
        self._file_hashes: dict[Path, str] = {}

    def key(self, stage: Stage, inputs: Mapping[Stage, Identity]) -> tuple[Identity, Call]:
        found = _Ingredients(inputs, batched=stage.items is not None)
        plain = self._plain(
            [stage.function, found.batched, dict(sorted(stage.arguments.items()))], found
        )
        recipe = _hash(plain)
        contents = [self._file_hashes[path] for path in found.files]
        # A user's function may open any file that one of its options names.
        contents += sorted(named_file_digests(found.texts, found.user_folders))
        data = _hash([recipe, contents, [inputs[each].data for each in stage.inputs()]])
        upstream = sorted(identity.key for identity in inputs.values())
        key = _hash([data, sorted(set(found.code)), upstream, library_versions()])
        name = stage.function.__name__.strip("_").replace("_", " ")
        if found.choices:
            name += f" [{found.choices[0]}]"
        arguments = substitute(
            stage.arguments, Stage, lambda each: Input(inputs[each].key, _rows_read(each, found))
        )
        call = Call(stage.function, arguments, found.batched)
        files = {path: self._stamps[path] for path in found.files}
        return Identity(name, recipe, data, key, files), call

    def _plain(self, value: Any, found: _Ingredients) -> Any:
        """The value as JSON data that is equal exactly when the values act alike."""
        if isinstance(value, float) and value.is_integer():
            return int(value)
        if isinstance(value, str):
            found.texts.append(value)
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, np.generic | np.ndarray):
            return value.tolist()
        if isinstance(value, Stage):
            return ["stage", found.inputs[value].recipe, _rows_read(value, found)]
        if isinstance(value, list | tuple):
            return [self._plain(each, found) for each in value]
        if isinstance(value, Mapping):
            return {"items": self._plain(list(value.items()), found)}
        if isinstance(value, Options):
            return self._options(value, found)
        if isinstance(value, UserFunction):
            found.code.append(value.digest)
            found.user_folders += [value.folder, Path()]
            return value.reference
        if isinstance(value, partial):
            return self._plain([value.func, value.args, value.keywords], found)
        if dataclasses.is_dataclass(value) and not isinstance(value, type):
            return self._plain([type(value), vars(value)], found)
        if callable(value) and "<" not in getattr(value, "__qualname__", "<"):
            found.code.append(self._code_digest(value))
            return f"{value.__module__.removeprefix('geodesica.')}:{value.__qualname__}"
        raise TypeError(f"A stage cannot take {value!r}: it has no stable key.")

    def _options(self, options: Options, found: _Ingredients) -> Any:
        values = dict(options)
        if isinstance(options, InputFile):
            # The endings choose the format; the rest of the name and the place do not matter.
            values = {
                key: each for key, each in values.items() if key not in InputFile.model_fields
            }
            values["endings"] = Path(options.file_name).suffixes
            found.files.append(self._hash_file(options))
        else:
            found.choices.append(type(options).__name__)
            values |= options.__pydantic_private__ or {}
        return self._plain([type(options), values], found)

    def _hash_file(self, file: InputFile) -> Path:
        path = file.local()
        if path not in self._file_hashes:
            self._stamps[path] = stamp(path)
            self._file_hashes[path] = content_digest(path)
            name = path.name if path in BUNDLED.values() else file.path or str(file.url)
            self.input_hashes[name] = self._file_hashes[path]
        return path

    def _code_digest(self, definition: Any) -> str:
        """A digest of the file that holds `definition`, and of all our code that it imports."""
        if (module := definition.__module__) not in self._code_digests:
            file = Path(inspect.getfile(sys.modules[module])).resolve()
            sources = reachable(file)
            refuse_changed_code(sources)
            self._code_digests[module] = digest_of(sources)
        return self._code_digests[module]


def _rows_read(stage: Stage, found: _Ingredients) -> int | str | None:
    """How a `for_each` arrives: item by item in another one, else as its first so many items."""
    if stage.items is None:
        return None
    return "item" if found.batched else stage.items


def _hash(data: Any) -> str:
    return hashlib.sha256(json.dumps(data).encode()).hexdigest()[:24]
