"""A user's own function, named in a campaign as `module:function` or given as an object.

It carries its source, so what runs is what was keyed: on any worker, and whatever has been edited
or imported under the same name since.
"""

import hashlib
import importlib
import pickle
import sys
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from importlib.abc import MetaPathFinder, SourceLoader
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from tasks.protocol.live_function import freeze
from tasks.protocol.named_files import named_file_digests
from tasks.protocol.user_sources import UserModule, find_sources
from tasks.support.errors import InputError, suggestion


@dataclass
class _Loaded:
    function: Callable[..., Any] | None = None
    modules: dict[str, ModuleType] = field(default_factory=dict)


@lru_cache(16)
def _loaded(token: str) -> _Loaded:
    """Once in a process for each run, so that nothing it has cached outlives a change of data."""
    return _Loaded()


class UserFunction:
    def __init__(self, reference: str, folder: Path, live: Callable[..., Any] | None) -> None:
        self.reference, self.folder = reference, folder.absolute()
        self.__module__, _, self.__name__ = reference.partition(":")
        self._pickled, self._token = b"", uuid.uuid4().hex
        if live is None:
            self._sources, facts = find_sources(self.__module__, folder)
        else:
            self._sources, facts = find_sources("", folder, freeze(live).modules)
            frozen = freeze(live, self._sources)
            self._pickled = frozen.pickled
            facts |= {frozen.digest, *named_file_digests(frozen.texts, [folder])}
        self.digest = hashlib.sha256("\n".join(sorted(facts)).encode()).hexdigest()

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        with self._in_own_modules() as function:
            return function(*arguments, **options)

    def __repr__(self) -> str:
        return self.reference

    @property
    def __wrapped__(self) -> Callable[..., Any]:
        """The function itself, which `inspect.signature` looks for under this name."""
        with self._in_own_modules() as function:
            return function

    def _load(self) -> Callable[..., Any]:
        if self._pickled:
            return pickle.loads(self._pickled)
        module = importlib.import_module(self.__module__)
        if not callable(function := getattr(module, self.__name__, None)):
            names = [name for name, each in vars(module).items() if callable(each)]
            advice = suggestion(self.__name__, names)
            raise InputError(f"{self.__module__} has no function {self.__name__!r}. {advice}")
        return function

    @contextmanager
    def _in_own_modules(self) -> Iterator[Callable[..., Any]]:
        """The function. Meanwhile the carried modules stand in for any others of their names."""
        finder = _Carried(self._sources)
        loaded = _loaded(self._token)
        others = _take_modules(finder.names)
        sys.modules.update(loaded.modules)
        sys.meta_path.insert(0, finder)
        try:
            if loaded.function is None:
                loaded.function = self._load()
            yield loaded.function
        finally:
            sys.meta_path.remove(finder)
            loaded.modules = _take_modules(finder.names)
            sys.modules.update(others)


def _take_modules(names: set[str]) -> dict[str, ModuleType]:
    return {name: sys.modules.pop(name) for name in names if name in sys.modules}


class _Carried(MetaPathFinder, SourceLoader):  # type: ignore[misc]
    def __init__(self, sources: Mapping[str, UserModule]) -> None:
        self._sources = sources
        # Folders with no `__init__.py` are packages too.
        parts = [name.split(".") for name in sources]
        self.names = {".".join(each[: end + 1]) for each in parts for end in range(len(each))}

    def find_spec(self, fullname: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if (source := self._sources.get(fullname)) is None:
            return ModuleSpec(fullname, None, is_package=True) if fullname in self.names else None
        folders = None if source.folders is None else list(source.folders)
        return spec_from_file_location(
            fullname, source.file, loader=self, submodule_search_locations=folders
        )

    def get_filename(self, fullname: str) -> str:
        return self._sources[fullname].file

    def get_data(self, path: str) -> bytes:
        return next(source.text for source in self._sources.values() if source.file == path)


def campaign_function(reference: str, context: dict[str, Any]) -> UserFunction:
    """The function of that name in the campaign being validated: one for all of its cases."""
    imported = context.setdefault("imported", {})
    if reference not in imported:
        live = context.get("live", {}).get(reference)
        imported[reference] = import_function(reference, context.get("folder", Path()), live)
    return imported[reference]


def import_function(
    reference: str, folder: Path, live: Callable[..., Any] | None = None
) -> UserFunction:
    """Find `module:function` in `folder`, the installed packages or the current folder.

    A campaign written in Python may give the `live` function itself.
    """
    if live is None and reference.startswith("__main__:"):
        raise InputError(f"{reference} has no file. Give the function itself, without quotes.")
    try:
        function = UserFunction(reference, folder, live)
        function.__wrapped__  # noqa: B018 - imports it, so that a mistake shows before any work
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        attempt = (
            f"load {reference} from {folder.absolute()} or the installed packages"
            if live is None
            else f"copy {reference} with the globals that it reads (open any file inside it)"
        )
        raise InputError(f"cannot {attempt}: {type(error).__name__}: {error}.") from error
    return function
